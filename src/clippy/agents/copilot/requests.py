"""Turns Copilot's prompts into cards, and decisions into the results that the extension passes on."""

from functools import partial
from typing import Any

from msgspec.structs import replace

from clippy.agents.common.file_outcomes import proposal_of
from clippy.agents.common.plugin_listener import Asked, Posted
from clippy.agents.elicitations import elicitation_card, elicitation_result
from clippy.agents.payloads import NO_REASON
from clippy.describe import cards
from clippy.describe.proposals import approval_for
from clippy.describe.text import as_json
from clippy.model.actions import (
    Action,
    Command,
    Deleted,
    Edit,
    Fetch,
    McpCall,
    Outcome,
    Proposal,
    Read,
    Reported,
    ToolCall,
    Write,
    Written,
)
from clippy.model.answers import Allow, Always, Decision, Deny
from clippy.model.cards import DetailBlock, Mode, Plan

SCOPE = "for the rest of this session"
PLAN_MODES = (
    Mode("interactive", "interactive", "it carries out the plan, and asks as usual"),
    Mode("autopilot", "autopilot", "it works on by itself until it thinks the task is done"),
    Mode("exit_only", "exit only", "it leaves plan mode, and waits for your next prompt"),
)
# The fields that a card shows in its own way, or that only repeat them. Any other is shown raw.
_KNOWN = {
    *("kind", "toolCallId", "intention", "canOfferSessionApproval", "resolvedPath", "resolvedPaths"),
    *("fullCommandText", "shellType", "commands", "commandSegments", "possiblePaths", "possibleUrls"),
    *("hasWriteFileRedirection", "resolvedWorkingDirectory", "fileName", "diff", "newFileContents", "fileEdits"),
    *("path", "url", "serverName", "toolName", "toolTitle", "args", "readOnly"),
}


def action_of(tool: str, arguments: dict[str, Any]) -> Action:
    match tool, arguments:
        case "bash", {"command": str(command)}:
            return Command(command)
        case "edit", {"path": str(path), "old_str": str(old), "new_str": str(new)}:
            return Edit(path, old, new)
        case "create", {"path": str(path), "file_text": str(content)}:
            return Write(path, content)
        case "view", {"path": str(path)}:
            return Read(path)
        case "web_fetch", {"url": str(url)}:
            return Fetch(url)
    return ToolCall(tool or "an unnamed tool", arguments)


def describe(posted: Posted) -> Asked:
    request = {key: value for key, value in posted.request.items() if key not in ("requestId", "toolCallId")}
    match posted.kind, request:
        case "permission", {"permissionRequest": dict(permission)}:
            prompt = request.get("promptRequest")
            return _permission(posted, permission, prompt if isinstance(prompt, dict) else {})
        case "elicitation", _:
            card = elicitation_card(str(request.pop("elicitationSource", None) or "Copilot"), request)
            return Asked(card, partial(elicitation_result, card))
        case "exit_plan_mode", {"summary": str(summary), **rest}:
            return _plan(summary, rest)
    return Asked(cards.questions((), posted.request))


def _plan(summary: str, rest: dict[str, Any]) -> Asked:
    content, actions = rest.pop("planContent", ""), rest.pop("actions", None)
    offered = actions if isinstance(actions, list) else []
    extra = {key: value for key, value in rest.items() if key not in ("recommendedAction", "model")}
    card = cards.plan("\n\n".join(dict.fromkeys(filter(None, (summary, str(content or ""))))), extra)
    card = replace(card, modes=tuple(mode for mode in PLAN_MODES if mode.id in offered))
    return Asked(card, partial(_plan_reply, card))


def _plan_reply(card: Plan, decision: Decision) -> object:
    match decision:
        case Allow(mode) if not mode or mode in (each.id for each in card.modes):
            return {"approved": True, "selectedAction": mode or "interactive", "autoApproveEdits": False}
        case Deny(message, stop=False):
            return {"approved": False, "feedback": message or NO_REASON}
    return None


def _permission(posted: Posted, request: dict[str, Any], prompt: dict[str, Any]) -> Asked:
    extra = {key: value for key, value in request.items() if key not in _KNOWN and value not in (None, False)}
    blocks = []
    if prompt.get("kind") == "path":
        blocks.append(DetailBlock(as_json(prompt.get("paths")), "json", "needs access outside the allowed folders to"))
    if extra and request.get("kind") in ("shell", "write", "read", "url", "mcp"):
        blocks.append(DetailBlock(as_json(extra), "json", "the request also has these fields"))
    risks = (cards.UNSANDBOXED,) if request.get("requestSandboxBypass") else ()
    effect, approval = _grant(prompt)
    proposal = replace(_proposal(posted, request), above=tuple(blocks), risks=risks)
    card = replace(approval_for(proposal), always=(effect,) if approval else ())
    return Asked(card, partial(_permission_reply, approval), proposal if proposal.follows_files else None)


def _proposal(posted: Posted, request: dict[str, Any]) -> Proposal:
    folder: str | None = posted.folder
    action: Action
    match request:
        case {"kind": "shell", "fullCommandText": str(command)}:
            options = {key: value for key, value in posted.input.items() if key not in ("command", "description")}
            action = Command(command, str(request.get("intention") or ""), options)
            if isinstance(resolved := request.get("resolvedWorkingDirectory"), str):
                folder = resolved
            elif "shellId" in options:  # a shell that is still open may have changed its folder
                folder = None
        case {"kind": "write", "fileName": str(path), "diff": str(diff)}:
            return proposal_of(_outcomes(request.get("fileEdits")) or [Reported(path, diff)], posted.folder)
        case {"kind": "read", "path": str(path)}:
            action = Read(path)
        case {"kind": "url", "url": str(url)} if posted.tool in ("", "web_fetch"):
            action = Fetch(url, str(request.get("intention") or ""))
        case {"kind": "mcp", "serverName": str(server), "toolName": str(tool)}:
            action = McpCall(server, tool.removeprefix(f"{server}-"), request.get("args"))
        case _:
            call = {"during the call": {posted.tool: posted.input}} if posted.tool else {}
            action = ToolCall(str(request.get("kind") or "an unnamed tool"), request | call)
    return Proposal(action, folder, posted.folder)


def _outcomes(edits: object) -> list[Outcome]:
    """Empty unless every edit is understood."""
    outcomes: list[Outcome] = []
    for edit in edits if isinstance(edits, list) else ():
        match edit:
            case {"before": {"path": str(old)}, "after": {"path": str(new), "content": str(content)}} if old != new:
                outcomes += [Deleted(old), Written(new, content)]
            case {"after": {"path": str(new), "content": str(content)}}:
                outcomes.append(Written(new, content))
            case {"before": {"path": str(old)}} if edit.get("after") is None:
                outcomes.append(Deleted(old))
            case _:
                return []
    return outcomes


def _grant(prompt: dict[str, Any]) -> tuple[str, dict[str, object] | None]:
    """What Always allow lets through, in words and as Copilot's approval."""
    match prompt:
        case {"managedApprovalRequired": True} | {"requestSandboxBypass": True}:
            pass
        case {"kind": "commands", "canOfferSessionApproval": True, "commandIdentifiers": [_, *_] as names}:
            effect = f"{', '.join(map(str, names))} with any arguments, {SCOPE}"
            return effect, {"kind": "commands", "commandIdentifiers": names}
        case {"kind": "write", "canOfferSessionApproval": True}:
            return f"every edit to any file in its allowed folders, {SCOPE}", {"kind": "write"}
    return "", None


def _permission_reply(approval: dict[str, object] | None, decision: Decision) -> object:
    match decision:
        case Allow(mode=""):
            return {"kind": "approve-once"}
        case Always(grant=None | 0, mode="") if approval:
            return {"kind": "approve-for-session", "approval": approval}
        case Deny(message, stop=False):
            return {"kind": "reject", "feedback": message or NO_REASON}
    return None
