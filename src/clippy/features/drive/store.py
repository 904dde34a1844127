"""Stores each driven session as two private files: a small one about it, and its transcript with a row on each line.

Secrets are masked in what Clippy itself records: the title, and the rows of tool calls. What the user and the agent
said is stored whole. The agent resumes from its own files, and needs only the thread's id from here.
"""

import codecs
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from clippy.model import ClippyError, Frozen
from clippy.model.cards import subject_of
from clippy.model.drive import DriveInfo, TranscriptRow
from clippy.model.masking import mask_secrets
from clippy.store.files import write_atomically

VERSION = 1


class _Versioned(Frozen, frozen=True):
    version: int


class _Saved(_Versioned, frozen=True):
    drive: DriveInfo


class DriveStore:
    """Everything here blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def drives(self) -> list[DriveInfo]:
        found = []
        for file in self.folder.glob("*.json"):
            with suppress(ClippyError):
                found.append(_masked_drive(self.drive(file.stem)))
        return found

    def drive(self, drive_id: str) -> DriveInfo:
        file = self._file(drive_id, "json")
        try:
            content = file.read_bytes().removeprefix(codecs.BOM_UTF8)
            _check_version(content, file)
            return replace(msgspec.json.decode(content, type=_Saved).drive, id=drive_id, running=False, busy=False)
        except FileNotFoundError:
            raise ClippyError("There is no such driven session: `clippy drive --list` shows them.") from None
        except (OSError, ValueError, RecursionError) as error:
            raise ClippyError(f"{file} cannot be read ({error}): fix it or remove it.") from None

    def rows(self, drive_id: str) -> list[TranscriptRow]:
        """A line that cannot be read, such as one that a crash cut short, is left out with a note."""
        file = self._file(drive_id, "jsonl")
        decoder = msgspec.json.Decoder(TranscriptRow)
        rows = {}
        with suppress(FileNotFoundError):
            lines = file.read_bytes().removeprefix(codecs.BOM_UTF8).strip().splitlines()
            _check_version(b"".join(lines[:1]), file)
            for number, line in enumerate(lines[1:], 2):
                if not line.strip():
                    continue
                try:
                    row = decoder.decode(line)
                except (ValueError, RecursionError):
                    row = TranscriptRow(
                        f"line-{number}", "note", f"Line {number} of {file.name} is damaged, and is left out."
                    )
                rows[row.id] = row
        return list(rows.values())

    def save(self, drive: DriveInfo) -> None:
        self._make_folder()
        write_atomically(self._file(drive.id, "json"), msgspec.json.encode(_Saved(VERSION, _masked_drive(drive))))

    def append(self, drive_id: str, rows: Iterable[TranscriptRow]) -> None:
        self._make_folder()
        with os.fdopen(os.open(self._file(drive_id, "jsonl"), os.O_WRONLY | os.O_CREAT, 0o600), "ab") as file:
            if not file.tell():
                file.write(msgspec.json.encode(_Versioned(VERSION)))
            # Each row starts its own line, so that it never joins one that was cut short.
            file.write(b"".join(b"\n" + msgspec.json.encode(_masked_row(row)) for row in rows))

    def delete(self, drive_id: str) -> None:
        for suffix in ("jsonl", "json"):
            self._file(drive_id, suffix).unlink(missing_ok=True)

    def is_first(self, what: str) -> bool:
        """Return True only for the first call with this name, even across restarts. The name may be any text."""
        self._make_folder()
        with suppress(FileExistsError):
            self._file(re.sub(r"[^\w-]", "-", what)[:100], "seen").touch(0o600, exist_ok=False)
            return True
        return False

    def _make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _file(self, name: str, suffix: str) -> Path:
        if not re.fullmatch(r"[\w-]{1,100}", name):
            raise ClippyError("That is not a driven session's id: `clippy drive --list` shows them.")
        return self.folder / f"{name}.{suffix}"


def _masked_drive(drive: DriveInfo) -> DriveInfo:
    return replace(drive, title=mask_secrets(drive.title))


def _masked_row(row: TranscriptRow) -> TranscriptRow:
    if row.role != "tool":
        return row
    evidence = tuple(replace(piece, text=mask_secrets(piece.text)) for piece in row.evidence)
    text = mask_secrets(row.text)
    if evidence and evidence[0].syntax == "shell" and evidence[0] != row.evidence[0]:
        # The heading holds only the command's start, which may lack the part that marks the secret.
        verb, colon, _ = row.text.partition(": ")
        text = f"{verb}: {subject_of(evidence[0].text)}" if colon else text
    return replace(row, text=text, evidence=evidence)


def _check_version(content: bytes, file: Path) -> None:
    with suppress(ValueError, RecursionError):
        if msgspec.json.decode(content, type=_Versioned).version > VERSION:
            raise ClippyError(f"{file} was written by a newer Clippy: upgrade to open it.")
