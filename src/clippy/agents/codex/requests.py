"""A held hook's card and reply. Codex drops the whole decision, even a deny, on one key that it does not know."""

import json

from msgspec.structs import replace

from clippy.agents.codex.payload import PATCH, QUESTION, Payload
from clippy.agents.codex.questions import blocking_answers, blocking_card
from clippy.agents.payloads import NO_REASON
from clippy.describe.cards import approval
from clippy.describe.disk import THIS_DISK, Disk
from clippy.model.actions import Command
from clippy.model.answers import Choose, Decision, Deny
from clippy.model.cards import RequestCard

HOLD_SECS = 24  # at about 30 s the model goes on without its answer, and no prompt appears any more


def card_of(payload: Payload, disk: Disk = THIS_DISK) -> RequestCard:
    if payload.tool_name == QUESTION:
        return blocking_card(payload.tool_input)
    action = payload.action
    card = approval(action, payload.cwd, payload.cwd, disk)
    if payload.tool_name == PATCH and isinstance(action, Command):
        return replace(card, title="Apply this patch?", risks=("unusual patch, shown as its raw text",))
    return card


def reply_to(payload: Payload, decision: Decision) -> object:
    match decision:
        case Choose():
            # A hook cannot supply an answer, but the reason for a refusal reaches the model. The person sees it too.
            answers = json.dumps(blocking_answers(payload.tool_input, decision), ensure_ascii=False)
            reason = f"Already answered by the user in Clippy, so go on with this: {answers}"
            output = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
            return {"hookSpecificOutput": output}
        case Deny(message):
            verdict = {"behavior": "deny", "message": message or NO_REASON}
        case _:
            verdict = {"behavior": "allow"}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": verdict}}
