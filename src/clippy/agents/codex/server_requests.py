"""A request from the background server as a card, and a decision as its result."""

import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from clippy.agents.codex.payload import PATCH, Payload
from clippy.agents.codex.questions import blocking_answers, blocking_card
from clippy.agents.codex.requests import card_of
from clippy.agents.codex.server import Surprise
from clippy.describe.cards import approval
from clippy.model.actions import Command, McpCall
from clippy.model.answers import Always, Choose, Decision, Deny
from clippy.model.cards import Approval, RequestCard

SHELLS = ("/bin/bash", "/bin/zsh", "/bin/sh")


@dataclass(frozen=True)
class Prompt:
    card: RequestCard
    result: Callable[[Decision], object]


class _Command(msgspec.Struct, rename="camel"):
    command: str
    cwd: str
    kind: str = "command"
    reason: str | None = None
    environment_id: str | None = None
    network_approval_context: Any = None
    additional_permissions: Any = None
    available_decisions: list[Any] | None = None


class _McpMeta(msgspec.Struct):
    tool_name: str
    tool_params: Any = {}
    persist: list[str] | str = []


def prompt_of(method: str, params: Mapping[str, Any], hook: Payload | None, folder: str) -> Prompt | None:
    """None for a request that only the terminal can answer. `hook` is its PermissionRequest, if that is known.

    Reads the disk. Raises ValidationError or Surprise if a known request has changed its shape.
    """
    match method, params:
        case "item/commandExecution/requestApproval", _:
            return _command(msgspec.convert(params, _Command), hook, folder)
        case "item/fileChange/requestApproval", _:
            return _patch(params, hook)
        case "mcpServer/elicitation/request", {
            "_meta": {"codex_approval_kind": "mcp_tool_call"},
            "serverName": str(server),
        }:
            return _mcp(server, msgspec.convert(params["_meta"], _McpMeta), folder)
        case "item/tool/requestUserInput", _:
            asked = {"questions": params.get("questions")}
            return Prompt(blocking_card(asked), lambda a: blocking_answers(asked, a) if isinstance(a, Choose) else None)
    return None


def _command(request: _Command, hook: Payload | None, folder: str) -> Prompt:
    offered = request.available_decisions or ["accept", "cancel"]
    if "accept" not in offered:
        raise Surprise("a command cannot be accepted")
    extras = {
        "kind": None if request.kind == "command" else request.kind,
        "environment": None if request.environment_id == "local" else request.environment_id,
        "network": request.network_approval_context,
        "permissions": request.additional_permissions,
    }
    options = {name: value for name, value in extras.items() if value}
    card = approval(Command(_unwrapped(request.command, hook), request.reason or "", options), request.cwd, folder)
    card, always = replace(card, can_stop="cancel" in offered), None
    for decision in offered:
        match decision:
            case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": [*words]}} if words:
                rule = f"commands that start with {shlex.join(map(str, words))}, saved for all your projects"
                card, always = replace(card, always=(rule,)), decision
    return Prompt(card, partial(_verdict, always))


def _unwrapped(command: str, hook: Payload | None) -> str:
    """The server quotes a command for its shell. The model's own text is shown where both surely mean the same."""
    action = hook and hook.action
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-lc" | "-c", text] if isinstance(action, Command) and text == action.text:
                return text if shell.removeprefix("/usr") in SHELLS else command
    return command


def _patch(params: Mapping[str, Any], hook: Payload | None) -> Prompt | None:
    """The server's request names a patch without holding it."""
    card = card_of(hook) if hook and hook.tool_name == PATCH and not params.get("grantRoot") else None
    return patch_prompt(card, params) if isinstance(card, Approval) else None


def patch_prompt(card: Approval, params: Mapping[str, Any]) -> Prompt:
    always = ("further changes to these files, for this session",)
    card = replace(card, reason=str(params.get("reason") or card.reason), always=always, can_stop=True)
    return Prompt(card, partial(_verdict, "acceptForSession"))


def reason_items(reason: str) -> list[object]:
    """A result has no field for a denial's reason, so it goes into the history that the model reads next."""
    words = [{"type": "input_text", "text": f"I denied that request. My reason: {reason}"}]
    return [{"type": "message", "role": "user", "content": words}]


def _verdict(always: object, decision: Decision) -> object:
    match decision:
        case Deny(stop=stop):
            return {"decision": "cancel" if stop else "decline"}
        case Always():
            return {"decision": always}
    return {"decision": "accept"}


def _mcp(server: str, meta: _McpMeta, folder: str) -> Prompt:
    def result(decision: Decision) -> object:
        if isinstance(decision, Deny):
            return {"action": "decline"}
        return {"action": "accept", "content": {}} | ({"_meta": {"persist": "session"}} if decision == Always() else {})

    card = approval(McpCall(server, meta.tool_name, meta.tool_params), folder, folder)
    always = (f"{meta.tool_name} on {server} with any arguments, for this session",) * ("session" in meta.persist)
    return Prompt(replace(card, always=always), result)
