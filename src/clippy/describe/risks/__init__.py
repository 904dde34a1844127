"""Finds risks in commands and file changes. They are only hints: a request with no warning can still be unsafe.

`walk` turns a command into the *calls* that it makes. `words` expands their arguments, and `wrappers` finds the calls
inside programs such as `sudo`. The tables in `rules` give each call its *cues*, and `paths` judges the files that it
reads, writes or deletes. A cue is a warning: its *phrase* is a headline, a colon, and what would be lost.
"""

from collections.abc import Iterable

from clippy.describe.file_reader import THIS_DISK, FileReader
from clippy.describe.risks.cues import OUTSIDE, SECRETS, Cue, bounded, headline
from clippy.describe.risks.names import mentions_secret_file
from clippy.describe.risks.paths import Paths, Place

__all__ = [
    "OUTSIDE",
    "SCANNED_CHARS",
    "SECRETS",
    "Cue",
    "command_cues",
    "command_risks",
    "file_risks",
    "secret_risks",
    "write_risks",
]

SCANNED_CHARS = 50_000
MAX_FILES = 2_000
TOO_LONG = f"too long to check in full: only the first {SCANNED_CHARS:,} characters were read"
TOO_MANY = f"too many files to check in full: only the first {MAX_FILES:,} were checked"


def command_cues(command: str, folder: str | None, project: str, disk: FileReader = THIS_DISK) -> tuple[Cue, ...]:
    """`folder` is where it runs, or None if that is not known. A phrase comes once for each part that it marks."""
    from clippy.describe.risks.walk import cues_of  # like the shell parser, the rules load with the first command

    cues, unchecked_cue = cues_of(command[:SCANNED_CHARS], Place(folder or None), Paths(project, folder, disk))
    if len(command) > SCANNED_CHARS:
        unchecked_cue = Cue(TOO_LONG)
    return (*bounded(cues), unchecked_cue) if unchecked_cue else bounded(cues)


def file_risks(
    folder: str | None,
    project: str,
    disk: FileReader = THIS_DISK,
    *,
    written: Iterable[str] = (),
    deleted: Iterable[str] = (),
    read: Iterable[str] = (),
) -> tuple[str, ...]:
    paths, place = Paths(project, folder, disk), Place(folder or None)
    checks = [
        *((paths.deleting, path) for path in deleted),
        *((paths.writing, path) for path in written),
        *((paths.reading, path) for path in read),
    ]
    cues = bounded(Cue(phrase) for check, path in checks[:MAX_FILES] for phrase in check(path, place))
    phrases = tuple(cue.phrase for cue in cues)
    return (*phrases, TOO_MANY) if len(checks) > MAX_FILES else phrases


def command_risks(command: str, folder: str, disk: FileReader = THIS_DISK) -> tuple[str, ...]:
    """Only the headlines, for a command that runs in the project's root."""
    return tuple(dict.fromkeys(headline(cue.phrase) for cue in command_cues(command, folder, folder, disk)))


def write_risks(paths: list[str], folder: str, disk: FileReader = THIS_DISK) -> tuple[str, ...]:
    """Only the headlines, for paths that start from the project's root."""
    return tuple(dict.fromkeys(map(headline, file_risks(folder, folder, disk, written=paths))))


def secret_risks(texts: Iterable[str]) -> tuple[str, ...]:
    """For text of no known structure, such as the arguments of an unknown tool."""
    return (SECRETS,) if any(mentions_secret_file(text[:SCANNED_CHARS]) for text in texts) else ()
