"""A thread's items as rows of a transcript, and as cards."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

import msgspec

from clippy.agents.codex.payload import Payload
from clippy.agents.codex.server_requests import SHELLS, Prompt, patch_prompt, prompt_of
from clippy.agents.driving import call_evidence, result_evidence
from clippy.describe.activity import activity
from clippy.describe.cards import approval
from clippy.describe.text import as_json
from clippy.model.actions import Action, Command, FilePatch, McpCall, Patch, ToolCall
from clippy.model.answers import Decision, Deny
from clippy.model.cards import Approval, Evidence
from clippy.model.drive import Row, Status

UNSHOWN = ("userMessage", "hookPrompt", "reasoning", "functionCallOutput")


class _Kind(msgspec.Struct):
    type: Literal["add", "delete", "update"]
    move_path: str | None = None


class _Change(msgspec.Struct):
    path: str
    kind: _Kind
    diff: str


def action_of(item: Mapping[str, Any]) -> Action:
    match item:
        case {"type": "commandExecution", "command": str(command)}:
            return Command(_script_in(command))
        case {"type": "fileChange", "changes": [_, *_] as changes}:
            with suppress(msgspec.ValidationError):
                return Patch(tuple(map(_file, msgspec.convert(changes, list[_Change]))))
        case {"type": "mcpToolCall", "server": str(server), "tool": str(tool)}:
            return McpCall(server, tool, item.get("arguments"))
    return ToolCall(str(item.get("type")), {key: value for key, value in item.items() if key not in ("id", "type")})


def begun_row(item: Mapping[str, Any], folder: str) -> Row:
    """A patch is compared with the disk, so this has to be made before it is applied."""
    action = action_of(item)
    return Row(item["id"], "tool", activity(action), "running", call_evidence(approval(action, folder, folder)))


def ended_row(begun: Row, item: Mapping[str, Any]) -> Row:
    status: Status = "failed" if item.get("status") in ("failed", "declined") or item.get("exitCode") else "done"
    match item:
        case {"status": "declined"}:
            result = "Denied."
        case {"aggregatedOutput": str(result)} | {"error": {"message": str(result)}}:
            pass
        case {"result": {"content": [*parts]}}:
            result = "\n".join(str(part.get("text", f"[{part.get('type')}]")) for part in parts)
        case _:
            result = ""
    return Row(begun.id, "tool", begun.text, status, begun.evidence + result_evidence(result))


def prompt_for(method: str, params: Mapping[str, Any], item: Mapping[str, Any] | None, folder: str) -> Prompt | None:
    """None for a request that no card can show whole. `item` is the one that it names."""
    match method, params:
        case "item/fileChange/requestApproval", _:
            known = item and isinstance(action := action_of(item), Patch) and not params.get("grantRoot")
            return patch_prompt(approval(action, folder, folder), params) if known else None
        case "item/commandExecution/requestApproval", {"command": str(command)}:
            return prompt_of(
                method, params, Payload(tool_name="Bash", tool_input={"command": _script_in(command)}), folder
            )
        case "item/permissions/requestApproval", {"permissions": wanted}:

            def result(decision: Decision) -> object:
                return {"permissions": {} if isinstance(decision, Deny) else wanted, "scope": "turn"}

            evidence = (Evidence(as_json(wanted), "json"),)
            return Prompt(
                Approval("Grant these permissions for this turn?", evidence, params.get("reason") or ""), result
            )
    return prompt_of(method, params, None, folder)


def _script_in(command: str) -> str:
    """Without the shell round it. Quoting that has a backslash could be read in two ways, so it stays."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-lc" | "-c", script] if shell.removeprefix("/usr") in SHELLS and "\\" not in command:
                return script
    return command


def _file(change: _Change) -> FilePatch:
    if change.kind.type != "update":
        return FilePatch(change.kind.type, change.path, change.diff if change.kind.type == "add" else "")
    moved = change.kind.move_path or ""
    return FilePatch("edit", change.path, change.diff.removesuffix(f"\n\nMoved to: {moved}"), moved)
