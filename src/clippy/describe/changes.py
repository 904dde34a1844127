"""What every view says about a session's changes."""

from clippy.describe.text import exact_line, one_line
from clippy.model.cards import DetailBlock, Review
from clippy.model.changes import Changes, ChangeSummary

LATE = "Clippy first looked at the files after the agent had begun, so changes may be missing."
FROM_HOOKS = "These are only the edits that the agent reported. What its shell commands changed is missing."
MAX_NAMES = 5


def summary_line(summary: ChangeSummary) -> str:
    """The number of files, and the lines added and removed."""
    if summary.problem and not summary.files:
        return "Changes unknown"
    if not summary.files:
        return "No edits reported" if summary.from_hooks else "No files changed"
    files = f"{summary.files:,} {'file' if summary.files == 1 else 'files'}"
    return f"{files}, +{summary.added:,} −{summary.removed:,}"


def summary_notes(summary: ChangeSummary) -> list[str]:
    """A sentence for each reason to doubt the figures."""
    notes = [one_line(summary.problem)] if summary.problem else []
    if summary.from_hooks:
        notes.append(FROM_HOOKS)
    if summary.late:
        notes.append(LATE)
    others = summary.shared_with if summary.files else ()
    if len(others) == 1:
        notes.append(f"Another session ({_names(others)}) shares this folder, so this may hold the work of both.")
    elif others:
        notes.append(f"Other sessions ({_names(others)}) share this folder, so this may hold their work too.")
    return notes


def change_notes(changes: Changes) -> list[str]:
    """`summary_notes`, and what the list of files leaves out."""
    notes = summary_notes(changes.summary)
    if len(changes.files) < changes.summary.files:
        notes.append(f"Only the first {len(changes.files):,} of {changes.summary.files:,} files are listed.")
    if changes.nested:
        notes.append(f"Submodules and other repositories inside it are not compared: {_names(changes.nested)}.")
    return notes


def change_blocks(changes: Changes) -> tuple[DetailBlock, ...]:
    """A block for each file, for `DiffView`."""
    return tuple(
        DetailBlock(
            file.diff, "diff", f"{file.path} ({file.remark})" if file.remark else file.path, (), file.path, file.source
        )
        for file in changes.files
    )


def failed_command_lines(review: Review) -> list[str]:
    return [
        f"{'Failed, then passed' if each.passed_later else 'Failed'}: {exact_line(each.command)}"
        for each in review.failed_commands
    ]


def _names(names: tuple[str, ...]) -> str:
    shown = ", ".join(map(exact_line, names[:MAX_NAMES]))
    return f"{shown} and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else shown
