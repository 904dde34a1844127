"""What an agent wants to do, in no particular agent's words."""

from typing import Any, Literal

from clippy.model import Frozen


class Command(Frozen, frozen=True):
    text: str
    reason: str = ""
    options: dict[str, Any] = {}  # any further arguments, which change how it runs


class Edit(Frozen, frozen=True):
    path: str
    old: str
    new: str
    everywhere: bool = False


class Write(Frozen, frozen=True):
    path: str
    content: str


class FilePatch(Frozen, frozen=True):
    kind: Literal["add", "delete", "edit"]
    path: str
    text: str = ""  # an added file's content, or an edit's hunks
    new_path: str = ""


class Patch(Frozen, frozen=True):
    files: tuple[FilePatch, ...]
    reason: str = ""


class Fetch(Frozen, frozen=True):
    url: str
    reason: str = ""


class McpCall(Frozen, frozen=True):
    server: str
    tool: str
    arguments: Any


class ToolCall(Frozen, frozen=True):
    """Any other tool, or a known one whose arguments are not as expected."""

    name: str
    arguments: Any


Action = Command | Edit | Write | Patch | Fetch | McpCall | ToolCall
