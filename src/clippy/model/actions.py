"""What an agent wants to do, in no particular agent's words."""

from typing import Any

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


Action = Command | Edit | Write | Fetch | McpCall | ToolCall
