"""What agents' hook payloads have in common."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from clippy.model.actions import McpCall, ToolCall

Shape = TypeVar("Shape", bound=msgspec.Struct)
T = TypeVar("T")
NO_REASON = "The user denied this in Clippy."
PROMPT_NOTIFICATIONS = ("permission_prompt", "elicitation_dialog", "ToolPermission")


def lenient(raw: Mapping[str, Any], shape: type[Shape]) -> Shape:
    """Decode a struct whose fields all have defaults. An invalid value is dropped, and the rest is kept."""
    if (whole := fitting(raw, shape)) is not None:
        return whole
    return msgspec.convert(
        {key: value for key, value in raw.items() if fitting({key: value}, shape) is not None}, shape
    )


def fitting(raw: object, shape: type[T]) -> T | None:
    """Convert `raw` to `shape`, or return None if it does not fit."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(raw, shape)
    return None


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


def announces_prompt(event: str, payload: Mapping[str, Any]) -> bool:
    """Whether a hook of any agent says that the agent now waits for its user."""
    return event in ("PermissionRequest", "Elicitation") or payload.get("notification_type") in PROMPT_NOTIFICATIONS


def other_tool(name: str, arguments: object) -> McpCall | ToolCall:
    match name.split("__", 2):
        case ["mcp", server, tool]:
            return McpCall(server, tool, arguments)
    return ToolCall(name or "an unnamed tool", arguments)
