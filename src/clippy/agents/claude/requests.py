"""A PermissionRequest as a card, and a decision as its reply."""

from msgspec.structs import replace

from clippy.agents.claude.grants import grants
from clippy.agents.claude.payload import Payload
from clippy.agents.claude.tools import PLAN, QUESTION, action_of, questions_of
from clippy.agents.payloads import NO_REASON
from clippy.describe import cards
from clippy.describe.disk import THIS_DISK, Disk
from clippy.model.answers import Allow, Always, Choose, Decision, Deny
from clippy.model.cards import Mode, Plan, RequestCard

MODES = (Mode("default", "Ask before edits"), Mode("acceptEdits", "Accept edits"), Mode("auto", "Auto mode"))


def card_of(payload: Payload, disk: Disk = THIS_DISK) -> RequestCard:
    if payload.tool_name == PLAN:
        plan = payload.tool_input.get("plan") if isinstance(payload.tool_input, dict) else None
        return Plan("Go ahead with this plan?", plan if isinstance(plan, str) else "", MODES)
    if payload.tool_name == QUESTION:
        return cards.questions(questions_of(payload.tool_input), payload.tool_input)
    card = cards.approval(action_of(payload.tool_name, payload.tool_input), payload.cwd, payload.project, disk)
    return replace(card, always=tuple(label for label, _ in grants(payload.permission_suggestions)), can_stop=True)


def reply_to(payload: Payload, decision: Decision) -> object:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": verdict(payload, decision)}}


def verdict(payload: Payload, decision: Decision) -> dict[str, object]:
    allow: dict[str, object] = {"behavior": "allow"}
    match decision:
        case Deny(message, stop):
            return {"behavior": "deny", "message": message or NO_REASON, **({"interrupt": True} if stop else {})}
        case Allow(mode) if payload.tool_name == PLAN:
            if mode:
                allow["updatedPermissions"] = [{"type": "setMode", "mode": mode, "destination": "session"}]
            return allow | {"updatedInput": {}}  # without it, the approval is ignored
        case Allow():
            return allow  # with updatedInput, it would be ignored under an `ask` rule
        case Always():
            return allow | {"updatedPermissions": [granted for _, granted in grants(payload.permission_suggestions)]}
        case Choose(choices):
            asked = zip(questions_of(payload.tool_input), choices, strict=True)
            answers = {question.text: _joined(chosen, question.multiple) for question, chosen in asked if chosen}
            return allow | {"updatedInput": payload.tool_input | {"answers": answers}}


def _joined(labels: tuple[str, ...], multiple: bool) -> str:
    """As the terminal does it."""
    return ", ".join(f'"{label}"' if multiple and "," in label else label for label in labels)
