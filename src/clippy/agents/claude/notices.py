"""The notice for a dialog that no hook reported, such as one that opened while Clippy was off. This blocks."""

from collections.abc import Sequence

from clippy.agents.claude.tools import PLAN, QUESTION, action_of, questions_of
from clippy.agents.claude.transcript import OpenCall
from clippy.agents.remembered import remember
from clippy.describe import cards
from clippy.model.cards import Approval, Notice, RequestCard, risks_of
from clippy.model.events import ToolUse

WAITING = "Waiting in the terminal"
MAX_DETAIL_CHARS = 10_000
REMEMBERED_NOTICES = 64
# Every poll of an open dialog asks for its notice, and a card has to read files and parse commands.
_notices: dict[tuple[str, tuple[ToolUse, ...]], Notice] = {}


def notice_about(calls: Sequence[OpenCall], project: str) -> Notice:
    """Shows what the card of each call would show. The dialog is about one of them."""
    key = project, tuple(each.call for each in calls)
    notice = _notices.get(key) or _notice_of([_card_of(each, project) for each in calls])
    return remember(_notices, key, notice, REMEMBERED_NOTICES)


def _notice_of(candidates: Sequence[RequestCard]) -> Notice:
    title = WAITING
    if len(candidates) == 1:
        title = f"{WAITING}: {candidates[0].title}"
    elif candidates:
        title = f"{WAITING}, about one of these"
    detail = "\n\n".join(_text_of(card, is_alone=len(candidates) == 1) for card in candidates)
    if len(detail) > MAX_DETAIL_CHARS:
        detail = f"{detail[:MAX_DETAIL_CHARS]}…"
    risks = dict.fromkeys(risk for card in candidates for risk in risks_of(card))
    return Notice(title, detail, verbatim=True, risks=tuple(risks))


def _text_of(card: RequestCard, *, is_alone: bool) -> str:
    """In a list, a tool's arguments need the title that names the tool. A command does not."""
    needs_title = not is_alone and isinstance(card, Approval) and not card.subject
    return f"{card.title}\n{card.detail}" if needs_title else card.detail


def _card_of(call: OpenCall, project: str) -> RequestCard:
    if call.tool == QUESTION:
        return cards.questions(questions_of(call.arguments), call.arguments)
    if call.tool == PLAN:
        plan = call.arguments.get("plan") if isinstance(call.arguments, dict) else None
        return cards.plan(plan if isinstance(plan, str) else "A plan waits for your approval.", {})
    return cards.approval(action_of(call.tool, call.arguments), call.folder or project, project)
