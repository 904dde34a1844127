"""The entry point of the rules: every event, answer and timer goes through `StateMachine`."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from msgspec.structs import replace

from clippy.core.answers import outcome_of
from clippy.core.appearance import assign_slot, give_first_character
from clippy.core.countdowns import POINTING_SECS as POINTING_SECS
from clippy.core.countdowns import TYPING_GRACE_SECS as TYPING_GRACE_SECS
from clippy.core.countdowns import UNANSWERED as UNANSWERED
from clippy.core.countdowns import Countdowns
from clippy.core.event_handler import EventHandler
from clippy.core.inbox import InboxEntry
from clippy.core.limit_resets import announce_reset
from clippy.core.observations import ObservationHandler
from clippy.core.pet_names import project_of
from clippy.core.plans import follow_plan
from clippy.core.records import NAME_CHARS, SavedSession
from clippy.core.restart import CONFIRM_SECS, restore_session, saved_session
from clippy.core.snapshot_cache import SWEEP_WAITING_SECS as SWEEP_WAITING_SECS
from clippy.core.snapshot_cache import SWEEP_WORKING_SECS as SWEEP_WORKING_SECS
from clippy.core.snapshot_cache import SnapshotCache, sweep_at
from clippy.core.state import BRIEF_POSE_SECS, CloseReason, CoreState, HoldResult
from clippy.core.unsent import UnsentTexts
from clippy.core.user_location import apply_presence
from clippy.core.visibility import Visibility
from clippy.model import ClippyError
from clippy.model.answers import Allow, Answer, Decision, Deny, Dismiss, Feedback, HandBack
from clippy.model.cards import Approval, Card, Notice, Plan, RequestCard
from clippy.model.drafts import ITEM, UnsentText
from clippy.model.events import ConversationEnd, Died, Hold, Request, SessionInfo, Subagent, Worktree
from clippy.model.history import ClosedBy, ClosedRequest
from clippy.model.places import Presence, TerminalLocation
from clippy.model.settings import Settings
from clippy.model.snapshot import Snapshot, State

RESUME_GRACE_SECS = 3
WATCH_SECS = 120
# An answer or Esc in the terminal ends the hook, which withdraws its request.
WITHDRAWN = CloseReason("withdrawn by the agent", ClosedBy.TERMINAL)


class StateMachine:
    """Every request given to `ask` ends in exactly one `HoldResult`, and only `answer` can put a decision in it."""

    def __init__(self, settings: Settings, new_id: Callable[[], str]) -> None:
        self.state = CoreState(settings, new_id)
        self._records, self._inbox = self.state.records, self.state.inbox
        self.visibility, self.unsent = Visibility(self.state), UnsentTexts(self.state)
        self._cache = SnapshotCache(self.state)
        self._handler = EventHandler(self.state)
        self.report, self.ask, self.alert = self._handler.report, self._handler.ask, self._handler.alert
        self.observe = ObservationHandler(self._handler).observe
        countdowns = self._countdowns = Countdowns(self.state)
        self.extend, self.set_away = countdowns.extend, countdowns.set_away
        self.page_dropped, self.forget_pages = countdowns.page_dropped, countdowns.forget_pages
        self.set_can_tell_phone, self.review_away_holds = countdowns.set_can_tell_phone, countdowns.review_away_holds
        self.depends_on_desk, self.away_differs = countdowns.depends_on_desk, countdowns.away_differs

    # From agents

    def withdraw(self, request_id: str, reason: CloseReason = WITHDRAWN) -> None:
        if entry := self._inbox.holding(request_id):
            self.state.close([entry], reason)

    def release_all(self, reason: CloseReason, now: float) -> None:
        """End every hold. An agent that now asks in its terminal is still waiting, which the next start must know."""
        for entry in self._inbox.requests():
            if entry.is_detached or entry.is_owned:
                self.state.close([entry], reason)
            else:
                self.state.hand_back(entry, reason, now)

    def proposals(self) -> dict[str, tuple[SessionInfo, Request]]:
        """The open requests whose cards show files, by item."""
        held = self._inbox.requests()
        return {e.id: (self._records[e.session_id].sender, e.request) for e in held if e.request and e.request.proposal}

    def replace_card(self, item_id: str, card: RequestCard) -> None:
        """The request stays open under a new id, so that an answer meant for the old card is refused."""
        if (old := self._inbox.get(item_id)) and old.request:
            self._inbox.remove(old, "replaced by a new card, as its file changed on disk")
            request, new_id = replace(old.request, card=card), self.state.new_id()
            self.state.drafts.move(ITEM + old.id, ITEM + new_id)
            new = dataclasses.replace(
                old, id=new_id, card=card, request=request, replaces=old.id, first_id=old.request_id
            )
            follow_plan(self._records[old.session_id], new, old.card)
            self.state.add(new)

    def restore(
        self, saved: SavedSession, seconds_ago: float, now: float, conversation: ConversationEnd | None = None
    ) -> None:
        """List a session from before a restart. Its holds ended with the old daemon."""
        restore_session(self._handler, saved, seconds_ago, now, conversation or ConversationEnd())
        self.tick(now)  # a session with no known process may already have been silent for too long

    def set_branch(self, session_id: str, branch: str) -> None:
        if (record := self._records.get(session_id)) and record.branch != branch:
            record.branch = branch
            self.state.touch(session_id)

    def set_names(self, session_id: str, title: str, subagents: Mapping[str, Subagent]) -> None:
        """An empty title keeps the last one, which may only have moved out of the part of a file that is read."""
        if (record := self._records.get(session_id)) is None:
            return
        title = title[:NAME_CHARS] or record.title
        if subagents or title != record.title:
            record.title = title
            for subagent_id, found in subagents.items():
                record.name_subagent(subagent_id, found)
            self.state.touch(session_id)

    def asking_subagents(self, session_id: str) -> set[str]:
        return {entry.subagent for entry in self._inbox.of(session_id) if entry.subagent}

    def set_worktree(self, session_id: str, worktree: Worktree) -> None:
        if (record := self._records.get(session_id)) and record.sender.worktree != worktree:
            record.sender = replace(record.sender, worktree=worktree)
            assign_slot(record, self._records.values())  # among the sessions of its real project
            self.state.touch(session_id)

    def set_receipt(self, session_id: str, receipt: str) -> None:
        if record := self._records.get(session_id):
            record.receipt = receipt
            self.state.touch(session_id)

    def process_died(self, sender: SessionInfo, now: float, death: Died | None = None) -> None:
        """A session that has just been heard from may be resuming in a new process, so it gets a moment.

        One with an open request gets none, because nobody is left to take the answer.
        """
        record = self._records.get(sender.session_id)
        if record is None or record.ended or record.sender.pid != sender.pid:
            return
        if now - record.heard_at >= RESUME_GRACE_SECS or self._inbox.of(sender.session_id, lambda e: bool(e.request)):
            self.report(record.sender, death or Died(), now)

    # From Clippy itself

    def notify(self, sender: SessionInfo, card: Notice, now: float) -> str:
        """Open a notice that stays until it is dismissed or cleared, and return its id."""
        self.state.now = now
        return self.state.add_notice(sender, card).id

    def keep_text(self, unsent: UnsentText, now: float) -> str:
        self.state.now = now
        return self.state.keep_text(unsent).id

    def clear(self, item_id: str, outcome: str) -> None:
        if entry := self._inbox.get(item_id):
            self.state.close([entry], CloseReason(outcome, ClosedBy.CLIPPY))

    # From the user

    def answer(
        self,
        item_id: str,
        answer: Answer,
        now: float,
        via: ClosedBy = ClosedBy.COMMAND_LINE,
        device: str = "",
        view: str = "",
    ) -> str:
        """Take the user's answer, and return the item's outcome. `view` names the client that it was typed in."""
        entry, outcome = self._answerable(item_id, answer, now)
        reason = CloseReason(outcome, via, device)
        if isinstance(answer, Decision | Feedback):
            self.state.drafts.mark_sent(ITEM + item_id, view)
        if isinstance(answer, Allow) and isinstance(entry.card, Plan):
            self._records[entry.session_id].unapproved_plan = ""
        if isinstance(answer, Deny) and isinstance(entry.card, Approval):
            self._records[entry.session_id].turn.note_denial(entry.card)
        if isinstance(answer, Decision):
            self.state.close([entry], reason, answer)
        elif entry.is_detached or not entry.blocks_agent:
            self.state.close([entry], reason)
        else:
            # The agent is still blocked, so the notice comes back at the next nudge.
            notice = self.state.hand_back(entry, reason, now) if entry.request else entry
            notice.listed = notice.awaiting_presence = False
            notice.nudge_at = now + self.state.settings.nudge_secs
            self.state.touch(notice.session_id)
        return outcome

    def begin_feedback(self, item_id: str, feedback: Feedback, now: float) -> SessionInfo:
        """Return the session to send it to. The item stays until `end_feedback` says that the text has gone out."""
        entry, _ = self._answerable(item_id, feedback, now)
        sender = self.sender(entry.session_id)
        entry.sending = True
        return sender

    def end_feedback(self, item_id: str, view: str, *, sent: bool) -> None:
        if entry := self._inbox.get(item_id):
            entry.sending = False
            if sent:
                self.state.drafts.mark_sent(ITEM + item_id, view)
                self.state.close([entry], CloseReason(outcome_of(Feedback(""), entry.card)))

    def _answerable(self, item_id: str, answer: Answer, now: float) -> tuple[InboxEntry, str]:
        self.tick(now)
        entry = self._inbox.get(item_id)
        if entry is None or not entry.listed:
            if outcome := "dismissed" if entry else self._inbox.outcome(item_id):
                raise ClippyError(f"Too late: it was {outcome}.")
            raise ClippyError("No such item: `clippy inbox` lists what is waiting.")
        if entry.sending:
            raise ClippyError("Your feedback on this is still being sent: wait a moment.")
        if entry.request and entry.request.hold is Hold.OWNED and isinstance(answer, HandBack | Dismiss):
            raise ClippyError("A driven session has no terminal to hand this to: answer it, or stop the turn.")
        return entry, outcome_of(answer, entry.card)

    def put_first(self, session_id: str) -> str:
        """Give this session its project's own character. Returns the project's name."""
        project = project_of(self.sender(session_id))
        give_first_character(self._records[session_id], self._records.values())
        for each in self._records:
            self.state.touch(each)
        return project

    def set_watched(self, watched: bool, now: float) -> None:
        self.state.watched, self.state.now = watched, now
        self._countdowns.settle_unwatched(UNANSWERED, now)
        self.tick(now)

    # Terminals and windows

    def has_place(self, session_id: str, place: TerminalLocation) -> bool:
        return session_id in self._records and self._records[session_id].place == place

    def set_place(self, session_id: str, place: TerminalLocation) -> None:
        if record := self._records.get(session_id):
            record.place = place
            self.state.touch(session_id)

    def arrive(self, session_id: str, now: float, *, stay: bool, sure: bool) -> None:
        """The user was taken to a session's terminal: to stay there, or to answer a request that they handed back."""
        if record := self._records.get(session_id):
            if stay:
                record.pinned = True
                record.perches += 1
                record.shown_at = now
            else:
                record.pointing_until = now + POINTING_SECS
            record.unsure_until = 0 if sure else now + BRIEF_POSE_SECS
            self.state.touch(session_id)

    def set_presence(self, session_ids: Iterable[str], presence: Presence, now: float) -> None:
        apply_presence(self.state, session_ids, self.places(), presence, now)

    def places(self) -> dict[str, TerminalLocation]:
        return {session_id: record.place for session_id, record in self._records.items() if record.place}

    def location_key(self, session_id: str) -> object:
        """A value that changes whenever the session's terminal should be located again."""
        record = self._records[session_id]
        return record.sender.pid, record.prompts, record.nudges

    def awaiting_presence(self, session_ids: Iterable[str] | None = None) -> dict[str, str]:
        """The entries that depend on the user's location, each with its session's id."""
        if not (self.state.sees_windows and self.state.settings.stay_quiet):
            return {}
        entries = self._inbox if session_ids is None else chain.from_iterable(map(self._inbox.of, session_ids))
        return {
            e.id: e.session_id
            for e in entries
            if e.awaiting_presence or (e.is_review and e.is_turn_result and not e.hidden)
        }

    # Time

    def tick(self, now: float) -> None:
        state = self.state
        state.now = now
        if state.asleep_until is not None and now >= state.asleep_until:
            state.asleep_until = None
        self.forget_pages([device_id for device_id, until in state.dropped_pages.items() if now >= until], now)
        for session_id in self._cache.due_sessions(now):
            for entry in self._inbox.of(session_id):
                if entry.deadline is not None and now >= entry.deadline:
                    self._countdowns.time_out(entry, now)
                elif entry.nudge_at is not None and now >= entry.nudge_at:
                    if entry.listed:
                        state.nudge(entry, now)
                    elif self._records[session_id].muted:  # it returns to the inbox, but not to the screen
                        entry.listed, entry.hidden, entry.nudge_at = True, True, None
                        state.touch(session_id)
                    else:
                        state.announce(entry, now)
            if record := self._records.get(session_id):
                announce_reset(state, record, now)
                if now >= sweep_at(state, record):
                    state.drop(session_id, keep_reviews=True)

    def next_tick(self, now: float) -> float | None:
        state = self.state
        due = min(self._cache.next_due(now), state.asleep_until or math.inf, *state.dropped_pages.values())
        return due if due < math.inf else None

    # For the daemon

    def take_hold_results(self) -> list[HoldResult]:
        replies, self.state.hold_results = self.state.hold_results, []
        return replies

    def take_closed_requests(self) -> list[ClosedRequest]:
        closed, self.state.closed_requests = self.state.closed_requests, []
        return closed

    def take_changed_sessions(self) -> dict[str, SavedSession | None]:
        """The sessions whose state or process has changed, with None for those that have gone."""
        changed: dict[str, SavedSession | None] = {}
        while self.state.touched:
            session_id = self.state.touched.pop()
            if (record := self._records.get(session_id)) is None:
                changed[session_id] = None
                continue
            saved = saved_session(self.state, record)
            if saved is None or saved != record.last_saved:
                changed[session_id] = record.last_saved = saved
        return changed

    def live_sender(self, session_id: str) -> SessionInfo | None:
        record = self._records.get(session_id)
        return record.sender if record and not record.ended else None

    def known_sender(self, session_id: str) -> SessionInfo:
        """Like `sender`, but it also finds a session that ended today, or a moment ago."""
        gone = (each for each in self.state.gone if each.sender.session_id == session_id)
        if (record := self._records.get(session_id) or self.state.ended.get(session_id) or next(gone, None)) is None:
            raise ClippyError("Clippy does not know that session: `clippy status` lists those that it knows.")
        return record.sender

    def senders(self) -> list[SessionInfo]:
        return [record.sender for record in self._records.values() if not record.ended]

    def sender(self, session_id: str) -> SessionInfo:
        if (sender := self.live_sender(session_id)) is None:
            raise ClippyError("That session has ended.")
        return sender

    def session_of(self, item_id: str) -> str:
        """Empty if the item has gone, or is only Clippy's own question."""
        return entry.session_id if (entry := self._inbox.get(item_id)) and not entry.is_aside else ""

    def card_or_outcome(self, item_id: str) -> Card | str:
        """The item's card, or its outcome if it has gone. Empty if the item is unknown."""
        if entry := self._inbox.get(item_id):
            return entry.card if entry.listed else "dismissed"
        return self._inbox.outcome(item_id) or ""

    def is_at_rest(self, session_id: str) -> bool:
        """No turn is running, and no prompt is known to be open."""
        record = self._records.get(session_id)
        working = record is not None and record.state is State.WORKING
        return not working and not self._inbox.of(session_id, lambda e: e.blocks_agent and not e.is_detached)

    def dialogs(self, session_id: str) -> int:
        """How many dialogs the session's terminal is known to show."""
        return len(self._inbox.of(session_id, lambda e: e.dialog_since is not None))

    def needs_quick_poll(self, session_id: str, now: float) -> bool:
        """Whether the session may soon change without a hook, as when a dialog is answered in the terminal."""
        if (record := self._records.get(session_id)) is None or record.ended:
            return False
        dialogs = self._inbox.of(session_id, lambda e: e.dialog_since is not None)
        return (
            any(entry.listed or now - entry.opened_at < WATCH_SECS for entry in dialogs)
            or (record.state is State.DONE and now - record.heard_at < 1)
            or (record.unexplained_since is not None and now - record.unexplained_since < CONFIRM_SECS)
        )

    def snapshot(self, now: float) -> Snapshot:
        return self._cache.snapshot(now)

    def revision(self, now: float) -> int:
        """A number that grows whenever a session or an item changes."""
        return self._cache.revision(now)
