"""Our wrapper in `{"statusLine": {"type": "command", "command": ...}}`. Each edit takes JSON text and returns more.

The person's own command stays in the file, as they spelled it, so neither it nor an uninstall needs anything of ours.
"""

import json

from clippy.hooks import splice
from clippy.hooks.script import quoted
from clippy.store.paths import Paths

KEY = "statusLine"
COMMAND = (KEY, "command")
CLOSING = "\n\n)"  # their last line may end in a comment or a backslash


def is_wrapped(paths: Paths, text: str) -> bool:
    command = _command(text) or ""
    return command == _alone(paths) or (command.startswith(_opening(paths)) and command.endswith(CLOSING))


def wrap(paths: Paths, text: str) -> str:
    """Raises ValueError if there is a status line that is not a command."""
    if is_wrapped(paths, text):
        return text
    if KEY not in _root(text):
        return splice.append(text, (), {"type": "command", "command": _alone(paths)}, KEY)
    if not (_command(text) or "").strip():
        raise ValueError(f'key "{KEY}": it has no command to wrap')
    theirs = splice.source(text, COMMAND)[1:-1]
    return splice.overwrite(text, COMMAND, f'"{_escaped(_opening(paths))}{theirs}{_escaped(CLOSING)}"')


def unwrap(paths: Paths, text: str) -> str:
    if not is_wrapped(paths, text):
        return text
    if (command := _command(text) or "") == _alone(paths):
        return splice.remove(text, (KEY,))
    spelled, opening, closing = splice.source(text, COMMAND)[1:-1], _escaped(_opening(paths)), _escaped(CLOSING)
    if not (spelled.startswith(opening) and spelled.endswith(closing)):  # another program has rewritten the file
        spelled = _escaped(command)
    return splice.overwrite(text, COMMAND, f'"{spelled.removeprefix(opening).removesuffix(closing)}"')


def _opening(paths: Paths) -> str:
    """If the script has gone, the input is still unread, and `cat` passes it on."""
    return f"{{ sh {quoted(paths.status_line_script)}; cat; }} 2>/dev/null | ( "


def _alone(paths: Paths) -> str:
    return f"sh {quoted(paths.status_line_script)} >/dev/null 2>&1 || true"


def _root(text: str) -> dict[str, object]:
    return dict(json.loads(text.removeprefix("\ufeff")))


def _command(text: str) -> str | None:
    match _root(text).get(KEY):
        case {"type": "command", "command": str(command)}:
            return command
    return None


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
