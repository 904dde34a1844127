"""The sessions and their inbox entries, with the basic operations that the rules use."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from clippy.core.drafts import Drafts
from clippy.core.inbox import Inbox, InboxEntry
from clippy.core.pet_names import pet_name, project_of
from clippy.core.records import SessionRecord
from clippy.core.turns import TurnEvent
from clippy.model.answers import Decision
from clippy.model.cards import Notice, Questions, RequestCard, Review, risks_of
from clippy.model.drafts import CHAT, ITEM, UnsentText
from clippy.model.events import CLIPPY, Hold, SessionInfo
from clippy.model.history import ClosedBy, ClosedRequest
from clippy.model.settings import DEFAULT_CHARACTER, Settings
from clippy.model.snapshot import State

BRIEF_POSE_SECS = 6
FIRST_LOOK_SECS = 1
MAX_HOLDS = 1000
MAX_ENDED = 200


class HoldResult(NamedTuple):
    """The end of a hold. `None` is no decision."""

    request_id: str
    decision: Decision | None


class CloseReason(NamedTuple):
    outcome: str  # completes the sentence "It was …"
    via: ClosedBy = ClosedBy.AGENT
    device: str = ""


IN_TERMINAL = CloseReason("answered in the terminal", ClosedBy.TERMINAL)
SWITCHED_OFF = CloseReason("handed back to the terminal, as its switch is off", ClosedBy.CLIPPY)
ASLEEP = CloseReason("handed back to the terminal, as Clippy was asleep", ClosedBy.CLIPPY)


class CoreState:
    def __init__(self, settings: Settings, new_id: Callable[[], str]) -> None:
        self.settings, self.new_id = settings, new_id
        self.records: dict[str, SessionRecord] = {}
        self.cleared: deque[SessionRecord] = deque(maxlen=16)  # ended by /clear, and about to start again
        self.gone: deque[SessionRecord] = deque(maxlen=16)  # recently ended; a send to one can still fail
        self.ended: dict[str, SessionRecord] = {}  # the sessions that ended today
        self.ended_revision = 0  # grows whenever one of those comes or goes
        self.turn_events: list[TurnEvent] = []
        self.epoch_offset = 0.0  # added to `now`, it gives the seconds since the epoch
        self.inbox = Inbox()
        self.hold_results: list[HoldResult] = []
        self.closed_requests: list[ClosedRequest] = []
        self.drafts = Drafts()
        self.now = 0.0  # the latest time given, for the notices that closing an entry can create
        self._change_sets: list[set[str]] = []
        self.touched = self.new_change_set()  # the sessions that need to be saved again
        self.cast: Sequence[str] = (DEFAULT_CHARACTER,)
        self.asleep_until: float | None = None  # infinite while the user presents
        self.max_holds = MAX_HOLDS
        self.watched = False
        self.dropped_pages: dict[str, float] = {}  # by device: until when its page may still come back
        self.can_tell_phone = False  # a message can reach the user, and a paired device can answer
        self.sees_windows = False  # a desktop is running, and can report which window is active

    @property
    def presenting(self) -> bool:
        return self.asleep_until == math.inf

    @property
    def has_watcher(self) -> bool:
        return self.watched or bool(self.dropped_pages)

    @property
    def epoch_secs(self) -> float:
        return self.now + self.epoch_offset

    def time_state(self, record: SessionRecord) -> None:
        """Call this after anything that can change the state that a session shows."""
        if not record.ended:
            is_waiting = self.inbox.of(record.sender.session_id, lambda e: e.blocks_agent)
            record.show_state(State.WAITING if is_waiting else record.state, self.now, self.epoch_secs)

    def remember_ended(self, record: SessionRecord) -> None:
        sender = record.sender
        if self.settings.history and sender != CLIPPY and sender.session_id != sender.launch and not record.is_test:
            self.ended[sender.session_id] = record
            self.ended_revision += 1
            if len(self.ended) > MAX_ENDED:
                self.forget_ended(min(self.ended, key=lambda each: self.ended[each].since))

    def forget_ended(self, session_id: str) -> None:
        if self.ended.pop(session_id, None):
            self.ended_revision += 1
            self.touch(session_id)

    def touch(self, session_id: str) -> None:
        """Call this after every change to a session or its entries. Only touched sessions are recomputed."""
        for changed in self._change_sets:
            changed.add(session_id)

    def new_change_set(self) -> set[str]:
        """A set that starts with every session, and gains each one that changes. Its owner empties it."""
        self._change_sets.append(changed := set(self.records))
        return changed

    @contextmanager
    def tracking_changes(self) -> Iterator[set[str]]:
        changed = self.new_change_set()
        try:
            yield changed
        finally:
            self._change_sets = [each for each in self._change_sets if each is not changed]

    def add(self, entry: InboxEntry) -> InboxEntry:
        self.inbox.add(entry)
        self.touch(entry.session_id)
        if entry.blocks_agent:
            record = self.records[entry.session_id]
            record.unexplained_since = None
            if not record.ended:
                record.show_state(State.WAITING, self.now, self.epoch_secs)
        if entry.has_unsent_text:
            self.drafts.revision += 1
        return entry

    def open(self, entry: InboxEntry, now: float) -> None:
        self.announce(self.add(entry), now)

    def is_attended(self, record: SessionRecord) -> bool:
        """Whether the session gets cards. One that runs with no user, such as `claude -p`, is only listed."""
        return record.sender.attended or self.settings.hold_unattended

    def add_notice(self, sender: SessionInfo, card: Notice, *, has_unsent_text: bool = False) -> InboxEntry:
        """A notice that stays until the user dismisses it. A session that has gone is listed again, as ended."""
        if sender.session_id not in self.records:
            name = "Clippy" if sender == CLIPPY else pet_name(sender.session_id)
            gone = (each for each in self.gone if each.sender.session_id == sender.session_id)
            record = self.records[sender.session_id] = next(gone, SessionRecord(sender, name, self.now))
            record.end()
        entry = InboxEntry(
            self.new_id(), sender.session_id, card, self.now, sticky=True, has_unsent_text=has_unsent_text
        )
        self.announce(self.add(entry), self.now)
        return entry

    def keep_text(self, unsent: UnsentText) -> InboxEntry:
        """Put the user's text in a notice."""
        record = self.records.get(unsent.sender.session_id)
        can_resend = record is not None and not record.ended and record.sender.takes_prompts
        card = Notice(unsent.title, unsent.text, verbatim=True, can_resend=can_resend)
        return self.add_notice(unsent.sender, card, has_unsent_text=True)

    def close(self, entries: Iterable[InboxEntry], reason: CloseReason, decision: Decision | None = None) -> None:
        for entry in entries:
            self.inbox.remove(entry, reason.outcome)
            self.touch(entry.session_id)
            if entry.has_unsent_text:
                self.drafts.revision += 1
            sender = self.records[entry.session_id].sender
            title = f"Not sent: your note on “{entry.card.subject or entry.card.title}”, which was {reason.outcome}"
            for text in self.drafts.close(ITEM + entry.id, sender, title):
                self.keep_text(UnsentText(sender, title, text))
            if entry.request:
                self.hold_results.append(HoldResult(entry.request_id, decision))
            if entry.request and not entry.is_aside:
                self.add_closed_request(sender, entry.request.card, reason)
            if entry.blocks_agent:
                self.time_state(self.records[entry.session_id])
            self._forget_if_ended(entry.session_id)

    def add_closed_request(self, sender: SessionInfo, card: RequestCard, reason: CloseReason) -> None:
        about = sender.session_id, sender.agent, project_of(sender)
        self.closed_requests.append(ClosedRequest(*about, card.kind, card.title, card.subject, *reason))

    def drop(self, session_id: str, *, keep_reviews: bool = False) -> None:
        """End a session. It stays in the snapshot, marked as ended, for as long as an item belongs to it."""
        record = self.records[session_id]
        if not record.ended:
            record.since = self.epoch_secs
        record.end()
        self.gone.appendleft(record)
        self.remember_ended(record)
        self.touch(session_id)
        title = "Not sent: your draft for a session that has ended"
        for text in self.drafts.close(CHAT + session_id, record.sender, title):
            self.keep_text(UnsentText(record.sender, title, text))
        for entry in self.inbox.of(session_id):
            if isinstance(entry.card, Review) and (keep_reviews or entry.sticky):
                entry.card, entry.sticky = replace(entry.card, takes_feedback=False), True
            elif isinstance(entry.card, Notice):
                entry.card = replace(entry.card, can_resend=False, can_retry=False)
        self.close(self.inbox.of(session_id, lambda e: not e.sticky), CloseReason("ended with its session"))
        self._forget_if_ended(session_id)

    def _forget_if_ended(self, session_id: str) -> None:
        if (record := self.records.get(session_id)) and record.ended and not self.inbox.of(session_id):
            del self.records[session_id]

    def why_not_held(self, entry: InboxEntry) -> CloseReason | None:
        if entry.request is None or entry.is_owned:
            return None
        settings = self.settings
        if not (settings.answer_questions if isinstance(entry.card, Questions) else settings.answer_permissions):
            return SWITCHED_OFF
        # Only a blocking hold stalls the agent's own prompt. Any other costs nothing to keep.
        return ASLEEP if self.asleep_until is not None and entry.request.hold is Hold.BLOCKING else None

    def hand_back(self, held: InboxEntry, reason: CloseReason, now: float) -> InboxEntry:
        """End a hold with no decision. Its notice has a new id, so a late answer to the request is refused."""
        self.close([held], reason)
        title = f"Waiting in the terminal: {held.card.title}"
        card = Notice(title, held.card.detail, verbatim=True, risks=risks_of(held.card))
        notice = InboxEntry(self.new_id(), held.session_id, card, now, call=held.call, subagent=held.subagent)
        notice.handed_back_from = held.request_id
        if not held.is_detached:
            notice.dialog_since = now if held.dialog_since is None else held.dialog_since
        return self.add(notice)

    def announce(self, entry: InboxEntry, now: float) -> None:
        """Show a new entry. With `stay_quiet`, first check whether the user is already in that terminal."""
        always_shows = entry.sticky or entry.is_owned or self.records[entry.session_id].is_test
        if self.sees_windows and self.settings.stay_quiet and not always_shows:
            self.await_presence(entry, now + FIRST_LOOK_SECS)
        else:
            self.nudge(entry, now)

    def await_presence(self, entry: InboxEntry, until: float) -> None:
        """Hide the entry while the user's location is checked. With no result by `until`, the buddy appears."""
        entry.listed = entry.hidden = entry.awaiting_presence = True
        entry.nudge_at = until
        self.touch(entry.session_id)

    def nudge(self, entry: InboxEntry, now: float, *, asked_for: bool = False) -> None:
        self.touch(entry.session_id)
        if self.presenting or (self.asleep_until is not None and not (asked_for or entry.is_owned)):
            entry.listed = entry.hidden = True
            entry.awaiting_presence = False
            entry.nudge_at = self.asleep_until
            return
        # Also show the session's other hidden entries.
        for each in (entry, *self.inbox.of(entry.session_id, lambda e: e.listed and e.hidden and e.nudge_at is None)):
            each.listed = True
            each.hidden = each.awaiting_presence = False
            each.nudge_at = self.next_nudge(each, now)
        record = self.records[entry.session_id]
        if not record.muted:
            record.nudges += 1
        if isinstance(entry.card, Review):
            record.brief_pose_until = now + BRIEF_POSE_SECS

    def next_nudge(self, entry: InboxEntry, now: float) -> float | None:
        once_only = isinstance(entry.card, Review) and not self.settings.repeat_review_nudges
        return None if once_only or self.records[entry.session_id].muted else now + self.settings.nudge_secs
