"""The text of an `apply_patch` call."""

import re
from itertools import pairwise
from typing import Literal

from clippy.model.actions import FilePatch

KINDS: dict[str, Literal["add", "delete", "edit"]] = {"Add": "add", "Delete": "delete", "Update": "edit"}
_FILE = re.compile(r"\*\*\* (Add|Delete|Update) File: (.+)")
_MOVE = "*** Move to: "


def parse_patch(text: str) -> tuple[FilePatch, ...] | None:
    """None unless every line is accounted for. A patch that Codex might read otherwise is shown as its text."""
    lines = text.strip().split("\n")
    if len(lines) < 3 or (lines[0].strip(), lines[-1].strip()) != ("*** Begin Patch", "*** End Patch"):
        return None
    lines = lines[1:-1]
    headers = {index: header for index, line in enumerate(lines) if (header := _FILE.fullmatch(line.rstrip()))}
    if 0 not in headers:
        return None
    files = [_file(headers[start], lines[start + 1 : end]) for start, end in pairwise([*headers, len(lines)])]
    return None if None in files else tuple(filter(None, files))


def _file(header: re.Match[str], body: list[str]) -> FilePatch | None:
    kind, path, new_path = KINDS[header[1]], header[2], ""
    if kind == "add" and all(line.startswith("+") for line in body):
        return FilePatch(kind, path, "".join(line[1:].removesuffix("\r") + "\n" for line in body))
    if kind == "edit":
        if body and body[0].startswith(_MOVE):
            new_path, body = body[0].removeprefix(_MOVE).rstrip(), body[1:]
        if all(map(_is_hunk_line, body)):
            return FilePatch(kind, path, "\n".join(body), new_path)
    return None if body else FilePatch(kind, path)


def _is_hunk_line(line: str) -> bool:
    if line.strip().startswith("***"):  # Codex trims the lines that it takes for headers
        return line.rstrip() == "*** End of File"
    return line.startswith(("@@", "+", "-", " ")) or not line.strip()
