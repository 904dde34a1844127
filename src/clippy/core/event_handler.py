"""What an agent's events and requests do to the sessions and the inbox."""

import math

from msgspec.structs import replace

from clippy.core.appearance import assign_slot
from clippy.core.away import can_hold_for_away, hold_for_away, usual_secs
from clippy.core.inbox import InboxEntry
from clippy.core.pet_names import pet_name
from clippy.core.plans import follow_plan
from clippy.core.records import SessionRecord
from clippy.core.reviews import add_review, mark_as_earlier
from clippy.core.state import BRIEF_POSE_SECS, IN_TERMINAL, CloseReason, CoreState, HoldResult
from clippy.core.turns import TurnEvent
from clippy.model import events
from clippy.model.cards import Notice, Review
from clippy.model.drafts import CHAT, UnsentText
from clippy.model.events import CLIPPY, Died, Event, Hold, Request, SessionInfo, ToolUse
from clippy.model.history import ClosedBy
from clippy.model.snapshot import State

BETWEEN_TURNS = events.Started | events.Finished | events.Failed | events.Interrupted
BACK_AT_WORK = CloseReason("cleared when the agent went back to work")
NEW_PROMPT = CloseReason("cleared by a new prompt", ClosedBy.TERMINAL)
OVERRULED = CloseReason("denied by another tool's hook, which overruled the allow")
MORE_EXACT = CloseReason("replaced by a card that says more")
CROWDED = CloseReason("handed back to the terminal, as too many requests were open", ClosedBy.CLIPPY)
UNWATCHED = CloseReason("handed back to the terminal, as nobody was watching", ClosedBy.CLIPPY)


class EventHandler:
    def __init__(self, state: CoreState) -> None:
        self.state, self.inbox = state, state.inbox

    def report(self, sender: SessionInfo, event: Event, now: float) -> None:
        state, record, session_id = self.state, self.record_for(sender, now), sender.session_id
        self._follow_turn(record, sender, event)
        match event:
            case events.Started(after_clear):
                record.brief_pose_until = now + BRIEF_POSE_SECS
                if after_clear:
                    self._inherit(record)
                state.close(
                    self.inbox.of(session_id, lambda e: e.reports_death), CloseReason("cleared when it was resumed")
                )
                for review in self.inbox.of(session_id, lambda e: e.is_review):
                    review.sticky = False  # it outlived the session's end, and a prompt can clear it again
            case events.Ended(cleared):
                if cleared:
                    state.cleared.appendleft(record)
                state.drop(session_id, keep_reviews=event.keep_replies)
            case events.Died():
                self._end_unexpectedly(record, event)
            case events.Prompted(by_person=True, follows_replies=True):
                # Held requests stay: a prompt can be queued behind an open dialog.
                state.close(self.inbox.of(session_id, lambda e: e.is_turn_result or e.is_detached), NEW_PROMPT)
            case events.Prompted() if not sender.subagent:
                mark_as_earlier(state, record)
                self._withdraw_early_result(record)
            case events.ToolStarted() | events.ActivityChanged() if not sender.subagent:
                self._withdraw_early_result(record)
            case events.ToolEnded(call):
                state.close(self._entries_waiting_on(record, call, sender.subagent), IN_TERMINAL)
                if not sender.subagent:
                    state.close(self.inbox.of(session_id, lambda e: e.inferred and e.call is None), IN_TERMINAL)
            case events.SubagentEnded() if sender.subagent:
                its_own = self.inbox.of(session_id, lambda e: e.subagent == sender.subagent)
                state.close(its_own, CloseReason("ended with its task"))
            case events.Paused() | events.Interrupted():
                self._end_turn(record)
            case events.Finished(reply, title, seen, continued):
                self._end_turn(record)
                if continued and not self._is_repeat(record, Review(title, reply, sender.takes_prompts)):
                    self._withdraw_early_result(record)
                if state.settings.review_on_finish and not (seen or record.muted):
                    card = Review(title, reply, sender.takes_prompts, failed_commands=record.turn.failed_commands)
                    self._show_turn_result(record, card, now)
            case events.Failed(message):
                self._end_turn(record)
                can_retry = event.can_retry and sender.takes_prompts
                self._show_turn_result(record, Notice("Stopped by an error", message, can_retry=can_retry), now)
            case events.WentIdle(message):
                if record.state in (State.DONE, State.FAILED) or self.inbox.of(session_id, lambda e: not e.is_earlier):
                    return  # the user already knows
                if not record.muted:
                    self._show_turn_result(record, Notice("Waiting for your input", message), now)
            case events.DialogOpened():
                self._note_dialog(record, event, sender.subagent, now)
            case events.DialogClosed(call):
                state.close(self.inbox.of(session_id, lambda e: e.call == call), IN_TERMINAL)
            case events.ConnectionChanged(_, title, detail):
                state.close(
                    self.inbox.of(session_id, lambda e: e.blocks_agent),
                    CloseReason("lost with its link", ClosedBy.CLIPPY),
                )
                self._show_turn_result(record, Notice(title, detail), now)
            case events.Overruled(card):
                state.add_closed_request(record.sender, card, OVERRULED)
            case events.Undelivered(why, text):
                state.keep_text(UnsentText(record.sender, f"Your words did not arrive: {why}", text))
        record.apply(event, by_subagent=bool(sender.subagent))
        if isinstance(event, BETWEEN_TURNS) and not sender.subagent:
            record.turn_ended_at = state.epoch_secs
        state.time_state(record)

    def _follow_turn(self, record: SessionRecord, sender: SessionInfo, event: Event) -> None:
        if not sender.subagent:
            is_working, is_queued = record.state is State.WORKING, record.has_queued_prompt
            record.turn.follow(event, self.state.epoch_secs, is_working=is_working, has_queued_prompt=is_queued)
        if isinstance(event, events.ToolEnded):
            record.turn.note_command(event)
        record.running_subagents.follow(sender, event)
        self.state.turn_events.append(TurnEvent(record.sender, event, record.turn.id))

    def ask(self, sender: SessionInfo, request: Request, now: float) -> str:
        """Open a request and return its id."""
        state, record = self.state, self.record_for(sender, now)
        entry = InboxEntry(
            state.new_id(), sender.session_id, request.card, now, request=request, subagent=sender.subagent
        )
        if not self.state.is_attended(record) or self._is_duplicate(entry, request):
            state.hold_results.append(HoldResult(entry.id, None))
            return entry.id
        if request.hold is not Hold.ASIDE:
            working = events.ActivityChanged(record.activity if record.state is State.WORKING else "working…")
            record.apply(working, by_subagent=bool(sender.subagent))
            if not sender.subagent:
                self._withdraw_early_result(record)
        if not entry.is_detached:
            entry.call = record.claim(request.call)
            if not sender.subagent:
                state.close(self.inbox.of(sender.session_id, lambda e: e.inferred), MORE_EXACT)
        if request.hold is Hold.SHARED:
            entry.dialog_since = now
            if request.call.id:
                notices = self.inbox.of(sender.session_id, lambda e: e.call == entry.call and not e.request)
                state.close(notices, MORE_EXACT)
        elif request.hold is Hold.BLOCKING:
            entry.last_deadline = now + (request.limit_secs or math.inf)
            entry.deadline = min(now + usual_secs(state, entry), entry.last_deadline)
            # If there is a desktop, the daemon asks it whether the user is there.
            if can_hold_for_away(state) and not (state.sees_windows and state.watched):
                hold_for_away(state, entry)
        follow_plan(record, entry)
        state.add(entry)
        self._hold_or_hand_back(entry, request, now)
        return entry.id

    def _hold_or_hand_back(self, entry: InboxEntry, request: Request, now: float) -> None:
        state = self.state
        if self.inbox.holds > state.max_holds and not entry.is_owned:
            if len(self.inbox.of(entry.session_id)) > 1:  # the session already has an item, which is enough
                state.close([entry], CROWDED)
            else:
                state.announce(state.hand_back(entry, CROWDED, now), now)
        elif reason := state.why_not_held(entry):
            state.announce(state.hand_back(entry, reason, now), now)
        elif request.hold is Hold.BLOCKING and not (state.has_watcher or entry.held_for_away):
            state.nudge(state.hand_back(entry, UNWATCHED, now), now)
        else:
            state.announce(entry, now)

    def alert(self, session_id: str, card: Notice, now: float) -> None:
        """Open a notice that stays until the user dismisses it."""
        self.state.now = now
        gone = (each for each in self.state.gone if each.sender.session_id == session_id)
        if record := self.state.records.get(session_id) or next(gone, None):
            self.state.add_notice(record.sender, card)

    def report_death(self, record: SessionRecord, death: Died) -> None:
        last_words = f"Its last words:\n{death.last_words}" if death.last_words else "It left no last words."
        resume = f"To resume it:\n{death.resume}" if death.resume else "Start it again in its terminal to go on."
        title = f"{record.sender.agent_label} died in the middle of a turn"
        entry = self.state.add_notice(record.sender, Notice(title, f"{resume}\n\n{last_words}", verbatim=True))
        entry.reports_death = True

    def record_for(self, sender: SessionInfo, now: float) -> SessionRecord:
        """The session's record, which is created if need be, updated with what a hook says about it."""
        records = self.state.records
        self.state.now = now
        if sender.session_id not in records:
            taken = {each.name for each in records.values()}
            name = "Clippy" if sender == CLIPPY else pet_name(sender.session_id, taken)
            records[sender.session_id] = SessionRecord(sender, name, now)
            assign_slot(records[sender.session_id], records.values())
            self._replace_placeholder(records[sender.session_id], now)
            if (before := self.state.ended.get(sender.session_id)) and before.name not in taken:
                records[sender.session_id].name = before.name  # it has been resumed
        record = records[sender.session_id]
        record.update(sender, now)
        if record.shown_state is None:  # it is new, or has been resumed
            self.state.time_state(record)
            self.state.forget_ended(sender.session_id)
        self.state.touch(sender.session_id)
        return record

    def _replace_placeholder(self, record: SessionRecord, now: float) -> None:
        """A launch is listed under its own id until its agent's first hook. It keeps the same buddy afterwards."""
        if (old := self.state.records.get(record.sender.launch)) and old is not record and not old.ended:
            record.name, record.slot, record.character_offset = old.name, old.slot, old.character_offset
            record.pinned, record.shown_at, record.place = old.pinned, old.shown_at, old.place
            record.muted = old.muted
            for entry in self.inbox.of(old.sender.session_id, lambda e: not e.blocks_agent):
                self.state.close([entry], CloseReason("passed on to the session itself"))
                moved = InboxEntry(self.state.new_id(), record.sender.session_id, entry.card, now, sticky=entry.sticky)
                moved.has_unsent_text = entry.has_unsent_text
                self.state.open(moved, now)
            self.state.drafts.move(CHAT + old.sender.session_id, CHAT + record.sender.session_id)
            self.state.drop(old.sender.session_id)

    def _inherit(self, record: SessionRecord) -> None:
        """`/clear` ends a session and starts another in the same process. The new one keeps the same buddy."""
        if old := next((old for old in self.state.cleared if old.sender.pid == record.sender.pid), None):
            self.state.cleared.remove(old)
            record.name, record.slot, record.character_offset = old.name, old.slot, old.character_offset
            record.muted = old.muted
            if record.context.model in ("", old.context.model):
                record.context = replace(old.context, used=None)
            record.sender = replace(record.sender, folder=old.sender.folder, worktree=old.sender.worktree)

    def _end_unexpectedly(self, record: SessionRecord, death: Died) -> None:
        session_id = record.sender.session_id
        is_blocked = self.inbox.of(session_id, lambda e: e.blocks_agent and not e.is_detached)
        # A driven session opens a notice of its own, with the reason.
        if (
            (record.state is State.WORKING or is_blocked)
            and self.state.is_attended(record)
            and not record.sender.driven
        ):
            self.report_death(record, death)
        self.state.drop(session_id, keep_reviews=True)

    def _end_turn(self, record: SessionRecord) -> None:
        """Subagents outlive their parent's turn, and so do their requests."""
        over = self.inbox.of(record.sender.session_id, lambda e: e.blocks_agent and not (e.subagent or e.is_detached))
        self.state.close(over, CloseReason("ended with its turn", ClosedBy.TERMINAL))

    def _is_duplicate(self, entry: InboxEntry, request: Request) -> bool:
        """With the original app's hooks installed beside ours, each request arrives twice: by port and by socket."""
        return any(
            other.request and other.request.call == request.call and other.request.door != request.door
            for other in self.inbox.of(entry.session_id, lambda e: e.subagent == entry.subagent)
        )

    def _entries_waiting_on(self, record: SessionRecord, call: ToolUse, subagent: str) -> list[InboxEntry]:
        """The one entry, if any, that waited on a call which has now ended."""
        entries = self.inbox.of(record.sender.session_id, lambda e: e.subagent == subagent)
        if call.id in record.asked_about:
            return [e for e in entries if e.call and e.call.id == call.id]
        return [e for e in entries if e.call and e.call.fingerprint == call.fingerprint][:1]

    def _show_turn_result(self, record: SessionRecord, card: Review | Notice, now: float) -> None:
        """Show how a turn ended. This replaces an older notice of that kind, but never an unread reply."""
        if not self.state.is_attended(record) or self._is_repeat(record, card):
            return
        session_id = record.sender.session_id
        older = self.inbox.of(session_id, lambda e: e.is_turn_result and not e.is_review)
        self.state.close(older, CloseReason("replaced by a newer one"))
        if isinstance(card, Review):
            add_review(self.state, record, card, now)
        else:
            mark_as_earlier(self.state, record)
            self.state.open(InboxEntry(self.state.new_id(), session_id, card, now), now)

    def _is_repeat(self, record: SessionRecord, card: Review | Notice) -> bool:
        """Whether the same event has just arrived a second time, by the other of port and socket."""
        latest = self.inbox.of(record.sender.session_id, lambda e: e.is_turn_result)[-1:]
        return record.state is not State.WORKING and any(
            (entry.card.kind, entry.card.detail) == (card.kind, card.detail) for entry in latest
        )

    def _withdraw_early_result(self, record: SessionRecord) -> None:
        """The agent is at work. Unless a prompt has started a new turn, its latest review came too early."""
        if record.has_queued_prompt:
            mark_as_earlier(self.state, record)
        stale = self.inbox.of(record.sender.session_id, lambda e: e.is_turn_result and not e.is_earlier)
        self.state.close(stale, BACK_AT_WORK)

    def _note_dialog(self, record: SessionRecord, dialog: events.DialogOpened, subagent: str, now: float) -> None:
        session_id = record.sender.session_id
        if dialog.call is not None:
            self.state.close(self.inbox.of(session_id, lambda e: e.inferred and e.call is None), MORE_EXACT)
        known = self.inbox.of(
            session_id, lambda e: e.blocks_agent and not e.is_detached and dialog.call in (None, e.call)
        )
        if self.state.is_attended(record) and not known:
            card, entry_id = Notice(dialog.title, dialog.detail, dialog.verbatim), self.state.new_id()
            self.state.open(
                InboxEntry(entry_id, session_id, card, now, dialog_since=now, call=dialog.call, subagent=subagent), now
            )
