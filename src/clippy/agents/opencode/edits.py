"""What an edit leaves in its files. Version 1's own diff will not do: it drops the indentation that all lines share."""

import posixpath
import re
from contextlib import suppress

import msgspec

from clippy.agents.common.plugin_listener import Posted
from clippy.agents.payloads import fitting
from clippy.describe.edit_rules import BOM
from clippy.describe.file_reader import THIS_DISK, Unreadable, read_text
from clippy.model.actions import Action, Deleted, Edit, Outcome, Reported, Write, Written

DEDENTED = "indentation that all its lines share is left out, and line ends may differ"
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\S+ @@.*\n", re.MULTILINE)


class _File(msgspec.Struct, rename="camel"):
    patch: str
    file: str = ""
    file_path: str = ""
    move_path: str = ""
    status: str = ""
    type: str = ""


def outcomes_of(posted: Posted, action: Action) -> list[Outcome]:
    """Empty if the request says too little."""
    match posted.request.get("metadata"):
        case {"files": listed}:
            files = fitting(listed, list[_File]) or []
        case {"filepath": str(path), "diff": str(diff)}:
            files = [_File(diff, path)]
        case _:
            files = []
    if isinstance(action, Edit | Write) and len(files) < 2:
        files = [_File(files[0].patch if files else "", action.path)]
    outcomes = [outcome for file in files for outcome in _outcomes(file, action, posted)]
    return [] if any(isinstance(each, Reported) and not each.diff for each in outcomes) else outcomes


def _outcomes(file: _File, action: Action, posted: Posted) -> list[Outcome]:
    path = file.file_path or file.file
    if file.type == "delete" or file.status == "deleted":
        return [Deleted(path)]
    after = None
    with suppress(Unreadable):
        before = read_text(THIS_DISK, "/", posixpath.normpath(posixpath.join(posted.folder, path))) or ""
        text = _text_after(before.removeprefix(BOM), file.patch, action, posted.version)
        if text is not None:
            after = BOM + text.removeprefix(BOM) if before.startswith(BOM) else text
    target = file.move_path or path
    caveat = DEDENTED if posted.version == 1 else ""
    change = Reported(target, file.patch, caveat) if after is None else Written(target, after)
    return [Deleted(path), change] if file.move_path else [change]


def _text_after(text: str, diff: str, action: Action, version: int) -> str | None:
    if isinstance(action, Write):
        return action.content
    if version != 1:
        return _patched(text, diff)
    if isinstance(action, Edit):
        if not action.old:
            return action.new
        ending = "\r\n" if "\r\n" in text else "\n"
        old, new = (each.replace("\r\n", "\n").replace("\n", ending) for each in (action.old, action.new))
        # With `replaceAll`, JavaScript expands `$&` and the like in the new text.
        if (old in text and not re.search(r"\$[$&`']", new)) if action.everywhere else text.count(old) == 1:
            return text.replace(old, new)
        if ending != "\n":  # the diff was made after the line ends were changed to LF
            return None
    # If an old line with some text in it fits the file as it stands, no indentation was dropped.
    return _patched(text, diff) if re.search(r"^[ -][ \t]*\S", diff.partition("\n@@")[2], re.MULTILINE) else None


def _patched(text: str, diff: str) -> str | None:
    """None unless every hunk fits exactly."""
    lines, result, at = re.findall(r"[^\n]*\n|[^\n]+", text), [], 0
    parts = _HUNK.split(diff)[1:]
    for first, count, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        start = int(first) if count == "0" else int(first) - 1
        rows = re.findall(r"^([ +-])([^\n]*)\n?(\\[^\n]*)?", body, re.MULTILINE)
        old, new = (
            [line if unended else f"{line}\n" for sign, line, unended in rows if sign != other] for other in "+-"
        )
        if start < at or lines[start : start + len(old)] != old:
            return None
        result += [*lines[at:start], *new]
        at = start + len(old)
    return "".join([*result, *lines[at:]]) if parts else None
