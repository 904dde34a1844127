"""A held hook's card and reply. Codex drops the whole decision, even a deny, on one key that it does not know."""

import json
from collections.abc import Sequence
from functools import partial
from urllib.parse import unquote

from msgspec.structs import replace

from clippy.agents.codex.origin import ESCALATED, Execution, command_origin, patch_origin
from clippy.agents.codex.payload import PATCH, QUESTION, SHELL, STDIN, Payload
from clippy.agents.codex.prompts import (
    MAYBE_UNSANDBOXED,
    NETWORK_ACCESS,
    ServerRequest,
    input_card,
    network_card,
    with_remark,
)
from clippy.agents.codex.questions import blocking_card, blocking_result
from clippy.agents.payloads import NO_REASON
from clippy.describe.cards import approval
from clippy.describe.file_reader import THIS_DISK, FileReader
from clippy.model.actions import Command, Patch, Proposal
from clippy.model.answers import Allow, Choose, Decision, Deny
from clippy.model.cards import Approval, RequestCard

_STDIN_KNOWN = ("session_id", "chars", "parent_call_id", "approval_id", "cwd", "tty")
_STDIN_USUAL = {"environment_id": ("local",), "sandbox_permissions": ("use_default", ESCALATED)}


def hook_prompt(
    payload: Payload, project: str, calls: Sequence[Payload] = (), remote: FileReader | None = None
) -> ServerRequest:
    """Reads the rollout and the disk. For a session on another machine, `remote` reads that machine's disk.

    `calls` are the unfinished calls that can have made the request, or for input, the command that gets it.
    """
    action = payload.action
    disk = remote or THIS_DISK
    reply = partial(reply_to, payload)
    if payload.tool_name == SHELL and isinstance(action, Command):
        return ServerRequest(_command_card(action, _execution(payload, copied=bool(remote)), project, disk), reply)
    if payload.tool_name == STDIN and (card := _input_card(payload, calls, project, disk)):
        return ServerRequest(card, reply)
    folder = _patch_folder(payload, calls, copied=bool(remote)) if payload.tool_name == PATCH else payload.cwd
    proposal = Proposal(action, folder, project) if isinstance(action, Patch) else None
    return ServerRequest(_card(payload, folder, project, disk), reply, proposal)


def card_of(payload: Payload, disk: FileReader = THIS_DISK) -> RequestCard:
    """For a caller who knows that the payload's `cwd` is both the project and where the request runs."""
    return _card(payload, payload.cwd, payload.cwd, disk)


def _card(payload: Payload, folder: str | None, project: str, disk: FileReader) -> RequestCard:
    if payload.tool_name == QUESTION:
        return blocking_card(payload.tool_input)
    action = payload.action
    card = approval(action, folder, project, disk)
    if payload.tool_name == PATCH and isinstance(action, Command):
        return replace(card, title="Apply this patch?", risks=("unusual patch, shown as its raw text",))
    return card


def _execution(request: Payload, *, copied: bool) -> Execution | None:
    """The call in the rollout, unless the hook contradicts it.

    A copy of a rollout can lag, and then ends with an earlier call of the same command. So the hook has to confirm it.
    """
    found = command_origin(request.transcript_path, request.turn_id, lambda command: command == request.text)
    if found is None:
        return None
    # Codex 0.167 gives a command's own folder as the hook's `cwd`, but documents it as the session's.
    folders = (found.folder,) if copied else (found.folder, found.turn.folder)
    justification = found.arguments.get("justification") or ""
    reason_fits = request.reason == justification or request.reason.startswith(NETWORK_ACCESS)
    codex_gave_reason = not justification and not copied  # such as the text of a rule that asks for approval
    return found if request.cwd in folders and (reason_fits or codex_gave_reason) else None


def _command_card(command: Command, execution: Execution | None, project: str, disk: FileReader) -> Approval:
    if execution is None:
        return with_remark(approval(command, None, project, disk), MAYBE_UNSANDBOXED)
    command = replace(command, options=execution.options | command.options, unsandboxed=bool(execution.unsandboxed))
    card = approval(command, execution.folder, project, disk)
    # The model could write the same text as its justification, to pass a new command off as a running one.
    if command.reason.startswith(NETWORK_ACCESS) and not execution.arguments.get("justification"):
        return network_card(command.reason.removeprefix(NETWORK_ACCESS), card, {})
    return with_remark(card, MAYBE_UNSANDBOXED) if execution.unsandboxed is None else card


def _patch_folder(request: Payload, calls: Sequence[Payload], *, copied: bool) -> str | None:
    """The hook's `cwd` is the turn's folder, even when a command with a folder of its own carried the patch."""
    origin = patch_origin(request.transcript_path, request.turn_id, request.text)
    if origin and (not copied or _confirms(calls, origin.execution)):
        return origin.folder
    from_patch_tool = bool(calls) and all(call.tool_name == PATCH for call in calls)
    return request.cwd if from_patch_tool else None


def _confirms(calls: Sequence[Payload], execution: Execution | None) -> bool:
    return execution is not None and {(call.text, call.cwd) for call in calls} == {
        (execution.command, execution.folder)
    }


def _input_card(request: Payload, calls: Sequence[Payload], project: str, disk: FileReader) -> Approval | None:
    match request.tool_input:
        case {"chars": str(typed), "cwd": str(folder)} as fields:
            options = {
                name: value
                for name, value in fields.items()
                if name not in _STDIN_KNOWN and value not in (None, *_STDIN_USUAL.get(name, ()))
            }
            command = Command(typed, options=options, unsandboxed=fields.get("sandbox_permissions") == ESCALATED)
            running = calls[0].text if calls else ""
            return input_card(command, unquote(folder.removeprefix("file://")), running, project, disk)
    return None


def reply_to(payload: Payload, decision: Decision) -> object:
    """Returns None, which means no decision, for anything that the card does not offer."""
    is_question = payload.tool_name == QUESTION
    match decision:
        case Choose() if is_question and (answers := blocking_result(payload.tool_input, decision)):
            # A hook cannot supply an answer, but the reason for a refusal reaches the model. The user sees it too.
            text = json.dumps(answers, ensure_ascii=False)
            reason = f"Already answered by the user in Clippy, so go on with this: {text}"
            output = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": output}
        case Allow(mode="") if not is_question:
            result = {"behavior": "allow"}
        case Deny(message, stop=False) if not is_question:
            result = {"behavior": "deny", "message": message or NO_REASON}
        case _:
            return None
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": result}}
