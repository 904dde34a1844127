"""Handles a client's answer: checks that its card is still up to date, then delivers any text that came with it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from clippy.daemon.engine import Engine
from clippy.daemon.sessions.card_refresh import CardRefresher
from clippy.daemon.sessions.channels import cleaned
from clippy.daemon.sessions.message_sender import MessageSender
from clippy.daemon.sessions.poller import SessionPoller
from clippy.daemon.sessions.terminal_locator import TerminalLocator
from clippy.describe.sessions import is_reachable
from clippy.model.answers import RETRY, STILL_SENDING, Allow, Always, Answer, Decision, Deny, Feedback, HandBack
from clippy.model.cards import Plan, Questions
from clippy.model.drafts import UnsentText
from clippy.model.events import CLIPPY
from clippy.model.history import ClosedBy

FEEDBACK_WAIT_SECS = 4  # released clients give up on an answer after 5 s


class AnswerSource(NamedTuple):
    via: ClosedBy
    device: str
    view: str  # the client whose draft this answer carries


@dataclass
class AnswerService:
    engine: Engine
    locator: TerminalLocator
    message_sender: MessageSender
    refresher: CardRefresher
    poller: SessionPoller

    async def answer(
        self, item_id: str, answer: Answer, source: AnswerSource, check_in_time: Callable[[], None]
    ) -> str:
        """Return the item's outcome. `check_in_time` raises if the client has already reported a failure."""
        core = self.engine.core
        session_id = core.session_of(item_id)
        if isinstance(answer, Decision):
            await self.poller.poll_now(session_id)
        if isinstance(answer, Allow | Always):
            await self.refresher.refresh(item_id)
        check_in_time()
        if isinstance(answer, Feedback):
            return await self._send_feedback(item_id, Feedback(cleaned(answer.text)), source)
        answer, next_prompt = self._split_note(item_id, answer)
        with self.engine.changing() as now:
            outcome = core.answer(item_id, answer, now, *source)
        if sender := core.live_sender(session_id):
            if next_prompt:
                self.engine.spawn(
                    self.message_sender.send(
                        sender, next_prompt, unwatched=True, no_clipboard=True, from_card=True, after_turn=True
                    )
                )
            elif answer == HandBack() and source.via is not ClosedBy.WEB and self._can_go_to(session_id):
                self.engine.spawn(self.locator.go_to(sender, stay=False))
        elif next_prompt:  # the card was Clippy's own question
            self.engine.keep_text(UnsentText(CLIPPY, "Your note had no agent to go to", next_prompt))
        return outcome

    def _split_note(self, item_id: str, answer: Answer) -> tuple[Answer, str]:
        """Return the answer in the form that the agent accepts, and any text that must follow as a prompt."""
        card = self.engine.core.card_or_outcome(item_id)
        if isinstance(answer, Deny) and isinstance(card, Questions) and card.form:  # MCP has no field for a reason
            return replace(answer, message=""), cleaned(answer.message) if answer.message.strip() else ""
        if not isinstance(answer, Allow | Always) or not answer.note:
            return answer, ""
        note = cleaned(answer.note) if answer.note.strip() else ""
        if isinstance(card, Plan) and card.takes_note:
            return replace(answer, note=note), ""
        return replace(answer, note=""), note

    async def _send_feedback(self, item_id: str, feedback: Feedback, source: AnswerSource) -> str:
        """If nothing could be sent, the card stays open. The client gets an error, and keeps the text."""
        core = self.engine.core
        is_awaited = True

        def end(*, sent: bool) -> None:
            with self.engine.changing():
                core.end_feedback(item_id, source.view, sent=sent)

        with self.engine.changing() as now:
            sender = core.begin_feedback(item_id, feedback, now)
        sending = self.engine.spawn(
            self.message_sender.send(
                sender,
                feedback.text,
                unwatched=True,
                no_clipboard=source.via is ClosedBy.WEB,
                from_card=True,
                on_sent=lambda: end(sent=True),
                # A view keeps its draft on the card, or the daemon has made a notice of it already.
                caller_keeps_text=lambda: is_awaited or bool(source.view),
            )
        )
        sending.add_done_callback(lambda _: end(sent=False))
        try:
            await asyncio.wait([sending], timeout=FEEDBACK_WAIT_SECS)
        finally:
            is_awaited = False
        outcome = "retried" if feedback == RETRY else "answered with feedback"
        if sending.done() and sending.result().is_confirmed:
            return outcome
        if isinstance(core.card_or_outcome(item_id), str):
            return f"{outcome}, {'but' if feedback == RETRY else 'whose'} delivery is not confirmed yet"
        return STILL_SENDING

    def _can_go_to(self, session_id: str) -> bool:
        session = self.engine.snapshot().session(session_id)
        return self.locator.desktop.has_desktop and session is not None and is_reachable(session)
