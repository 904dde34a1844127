"""What Always allow would grant, in words. A suggestion that cannot be put in words is never applied."""

from typing import Any, Literal

import msgspec

from clippy.agents.payloads import fitting

SCOPES = {
    "session": "for this session",
    "cliArg": "for this session",
    "localSettings": "saved for you in this project",
    "projectSettings": "saved for everyone in this project",
    "userSettings": "saved for all your projects",
}
MODE_EFFECTS = {"acceptEdits": " (file edits stop asking)", "bypassPermissions": " (nothing asks any more)"}


class _Rule(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    tool_name: str
    rule_content: str | None = None


class _Suggestion(msgspec.Struct, forbid_unknown_fields=True):
    type: str
    destination: str
    behavior: Literal["allow"] = "allow"
    rules: list[_Rule] = []
    directories: list[str] = []
    mode: str = ""


def grants(suggestions: list[Any]) -> list[tuple[str, Any]]:
    """Each suggestion that is understood, after its label."""
    return [(label, suggestion) for suggestion in suggestions if (label := _label(suggestion))]


def _label(raw: Any) -> str | None:
    suggestion = fitting(raw, _Suggestion)
    if suggestion is None or suggestion.destination not in SCOPES:
        return None
    match suggestion:
        case _Suggestion(type="addRules", rules=rules) if rules:
            what = ", ".join(f"{r.tool_name}({r.rule_content})" if r.rule_content else r.tool_name for r in rules)
        case _Suggestion(type="addDirectories", directories=directories) if directories:
            what = f"access to {', '.join(directories)}"
        case _Suggestion(type="setMode", mode=mode) if mode:
            what = f"{mode} mode{MODE_EFFECTS.get(mode, '')}"
        case _:
            return None
    return f"{what}, {SCOPES[suggestion.destination]}"
