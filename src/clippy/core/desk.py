"""The one place where sessions, requests and answers meet."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from clippy.core.answers import outcome_of
from clippy.core.identity import pet_name
from clippy.core.inbox import Entry, Inbox
from clippy.core.records import Record
from clippy.core.view import view
from clippy.core.whereabouts import Whereabouts, whereabouts
from clippy.model import ClippyError, events
from clippy.model.answers import Answer, Decision, Terminal
from clippy.model.cards import Approval, Card, Notice, Review
from clippy.model.events import Call, Event, Hold, Request, Sender, Sighting
from clippy.model.places import Place, Presence
from clippy.model.settings import Settings
from clippy.model.snapshot import Item, Snapshot, State

FLOURISH_SECS = 6
TYPING_GRACE_SECS = 30
RESUME_GRACE_SECS = 3
WATCH_SECS = 120
POINTING_SECS = 5.5
FIRST_LOOK_SECS = 1
QUIET_LEASE_SECS = 3
SWEEP_WORKING_SECS = 30 * 60
SWEEP_WAITING_SECS = 6 * 60 * 60
BACK_AT_WORK = "cleared when the agent went back to work"
IN_TERMINAL = "answered in the terminal"


class Reply(NamedTuple):
    """The end of a hold. `None` is no decision."""

    request_id: str
    decision: Decision | None


class Desk:
    """Every request given to `ask` ends in exactly one `Reply`, and only `answer` can put a decision in it."""

    def __init__(self, settings: Settings, new_id: Callable[[], str]) -> None:
        self.settings = settings
        self._new_id = new_id
        self._records: dict[str, Record] = {}
        self._inbox = Inbox()
        self._replies: list[Reply] = []
        self._cleared: deque[Record] = deque(maxlen=16)
        self._watched = False
        self.sees_windows = False  # a desktop is there to say where the person is

    # From agents

    def report(self, sender: Sender, event: Event, now: float) -> None:
        record = self._hear(sender, now)
        session_id = sender.session_id
        match event:
            case events.Started(after_clear):
                record.flourish_until = now + FLOURISH_SECS
                if after_clear:
                    self._inherit(record)
            case events.Ended(cleared):
                if cleared:
                    self._cleared.appendleft(record)
                self._drop(session_id)
            case events.Prompted(by_person=True):
                # Held requests stay: a prompt can be queued behind an open dialog.
                self._close(self._inbox.of(session_id, lambda e: e.is_news or e.is_detached), "cleared by a new prompt")
            case events.ToolStarted() | events.Worked() if not sender.subagent:
                self._clear_news(record, BACK_AT_WORK)
            case events.ToolEnded(call):
                self._close(self._about(record, call, sender.subagent), IN_TERMINAL)
            case events.SubagentEnded() if sender.subagent:
                self._close(self._inbox.of(session_id, lambda e: e.subagent == sender.subagent), "ended with its task")
            case events.Paused() | events.Interrupted():
                self._end_turn(record)
            case events.Finished(reply, title):
                self._end_turn(record)
                self._tell(record, Review(title, reply, sender.takes_prompts), now)
            case events.Failed(message):
                self._end_turn(record)
                self._tell(record, Notice("Stopped by an error", message), now)
            case events.WentIdle(message):
                if record.state in (State.DONE, State.FAILED) or self._inbox.of(session_id):
                    return  # it says nothing that the person has not been told
                self._tell(record, Notice("Waiting for your input", message), now)
            case events.DialogOpened():
                self._note_dialog(record, event, sender.subagent, now)
            case events.DialogClosed(call):
                self._close(self._inbox.of(session_id, lambda e: e.call == call), IN_TERMINAL)
            case events.Undelivered(why, words):
                self.alert(session_id, Notice(f"Your words did not arrive: {why}", words, verbatim=True), now)
        record.move(event, by_subagent=bool(sender.subagent))

    def ask(self, sender: Sender, request: Request, now: float) -> str:
        """Open a request and return its id."""
        record = self._hear(sender, now)
        entry = Entry(self._new_id(), sender.session_id, request.card, now, request=request, subagent=sender.subagent)
        if not self._attended(record) or self._is_twin(entry, request):
            self._replies.append(Reply(entry.id, None))
            return entry.id
        if request.hold is not Hold.ASIDE:
            working = events.Worked(record.activity if record.state is State.WORKING else "working…")
            record.move(working, by_subagent=bool(sender.subagent))
            if not sender.subagent:
                self._clear_news(record, BACK_AT_WORK)
        if not entry.is_detached:
            entry.call = record.claim(request.call)
        if request.hold is Hold.SHARED:
            entry.dialog_since = now
            notices = self._inbox.of(sender.session_id, lambda e: e.call == entry.call and not e.request)
            self._close(notices if request.call.id else (), "replaced by a card that can answer it")
        elif request.hold is Hold.BLOCKING:
            is_approval = isinstance(request.card, Approval)
            seconds = self.settings.approval_hold_secs if is_approval else self.settings.question_hold_secs
            entry.last_deadline = now + (request.limit_secs or math.inf)
            entry.deadline = min(now + seconds, entry.last_deadline)
        self._inbox.add(entry)
        if request.hold is Hold.BLOCKING and not self._watched:
            self._nudge(self._hand_back(entry, "handed back to the terminal, as nobody was watching", now), now)
        else:
            self._announce(entry, now)
        return entry.id

    def withdraw(self, request_id: str) -> None:
        if entry := self._inbox.get(request_id):
            self._close([entry], "withdrawn by the agent")

    def observe(self, session_id: str, sighting: Sighting, now: float) -> None:
        """Act on what an agent's files show, unless hooks have told of something later."""
        if not (record := self._records.get(session_id)):
            return
        then = now - sighting.seconds
        dialogs = self._inbox.of(session_id, lambda e: e.dialog_since is not None and e.dialog_since < then)
        match sighting:
            case events.SeenNoDialog():
                self._close(dialogs, IN_TERMINAL)
            case events.SeenPastDialog(call):
                # Of two identical requests, only a hook can tell which one ended.
                if len(same := [e for e in dialogs if e.call in (call, Call(call.fingerprint))]) == 1:
                    self._close(same, IN_TERMINAL)
            case events.SeenAtRest() if record.state is State.WORKING and not record.paused and record.heard_at < then:
                self.report(record.sender, events.Interrupted("ready"), now)
            case events.SeenFailure(message) if record.state is State.WORKING and record.heard_at < then:
                self.report(record.sender, events.Failed(message), now)
            case events.SeenAtWork() if record.state is State.DONE and record.heard_at < then:
                self.report(record.sender, events.Worked("thinking…"), now)  # on a prompt that was queued

    def set_branch(self, session_id: str, branch: str) -> None:
        if record := self._records.get(session_id):
            record.branch = branch

    def process_died(self, sender: Sender, now: float) -> None:
        """A session that has just been heard from may be resuming in a new process, so it gets a moment."""
        record = self._records.get(sender.session_id)
        if record and record.sender.pid == sender.pid and now - record.heard_at >= RESUME_GRACE_SECS:
            self._drop(sender.session_id)

    # From people

    def answer(self, item_id: str, answer: Answer, now: float) -> str:
        """Take a person's answer and say what became of the item."""
        self.tick(now)
        entry = self._inbox.get(item_id)
        if entry is None or not entry.listed:
            if outcome := "dismissed" if entry else self._inbox.outcome(item_id):
                raise ClippyError(f"Too late: it was {outcome}.")
            raise ClippyError("No such item: `clippy inbox` lists what is waiting.")
        outcome = outcome_of(answer, entry.card)
        if isinstance(answer, Decision):
            self._close([entry], outcome, answer)
        elif entry.is_detached or not entry.blocks_agent:
            self._close([entry], outcome)
        else:
            notice = self._hand_back(entry, outcome, now) if entry.request else entry
            notice.listed = notice.veiled = False
            # Someone who meant to go to the terminal can still be distracted on the way.
            notice.nudge_at = now + self.settings.nudge_secs if isinstance(answer, Terminal) else None
        return outcome

    def extend(self, item_id: str, now: float) -> None:
        """The person is typing on this card."""
        if (entry := self._inbox.get(item_id)) and entry.deadline is not None and now < entry.deadline:
            entry.deadline = min(max(entry.deadline, now + TYPING_GRACE_SECS), entry.last_deadline)

    def later(self, session_id: str, now: float) -> None:
        """Hide a buddy until its next nudge. Nothing may count down behind a hidden card."""
        if record := self._records.get(session_id):
            record.pinned = False
        for entry in self._inbox.of(session_id, lambda e: e.listed):
            if entry.deadline is not None:
                entry = self._hand_back(entry, "handed back to the terminal", now)
            entry.tucked, entry.veiled = True, False
            entry.nudge_at = self._next_nudge(entry, now)

    def recall(self, now: float) -> None:
        """Bring back every buddy that has something waiting."""
        for entry in self._inbox.listed():
            self._nudge(entry, now)

    def set_watched(self, watched: bool, now: float) -> None:
        self._watched = watched
        self.tick(now)

    def alert(self, session_id: str, card: Notice, now: float) -> None:
        """Something that the person must act on, which stays until they dismiss it."""
        if session_id in self._records:
            self._open(Entry(self._new_id(), session_id, card, now, lasting=True), now)

    # Places

    def set_place(self, session_id: str, place: Place) -> None:
        if record := self._records.get(session_id):
            record.place = place

    def arrive(self, session_id: str, now: float, *, stay: bool, sure: bool) -> None:
        """The person was taken to a session: to stay, or to answer a request that they sent there."""
        if record := self._records.get(session_id):
            record.pinned |= stay
            record.pointing_until = record.pointing_until if stay else now + POINTING_SECS
            record.unsure_until = 0 if sure else now + FLOURISH_SECS

    def set_presence(self, session_ids: Iterable[str], presence: Presence, now: float) -> None:
        """Only a veiled entry is kept quiet: a card on screen must not vanish under the pointer."""
        for record in filter(None, map(self._records.get, session_ids)):
            session_id = record.sender.session_id
            where = whereabouts(session_id, self.places(), presence, self.settings.idle_secs)
            there, came_back = where is Whereabouts.THERE, record.was_away
            record.was_away = where is Whereabouts.AWAY
            for entry in self._inbox.of(session_id):
                if there and isinstance(entry.card, Review) and (entry.veiled or came_back):
                    self._close([entry], "read in the terminal")
                elif there and entry.veiled:
                    held = entry.deadline is not None
                    quiet = (
                        self._hand_back(entry, "handed back to the terminal, where you were", now) if held else entry
                    )
                    self._veil(quiet, now + QUIET_LEASE_SECS)
                elif entry.veiled:
                    self._nudge(entry, now)

    def places(self) -> dict[str, Place]:
        return {session_id: record.place for session_id, record in self._records.items() if record.place}

    def occasions(self) -> dict[str, object]:
        """For each session, something that changes whenever its place is worth finding again."""
        return {key: (record.sender.pid, record.prompts, record.nudges) for key, record in self._records.items()}

    def awaiting_presence(self) -> dict[str, str]:
        """The entries whose fate depends on where the person is, each with its session."""
        if not (self.sees_windows and self.settings.stay_quiet):
            return {}
        return {e.id: e.session_id for e in self._inbox if e.veiled or (isinstance(e.card, Review) and not e.tucked)}

    # Time

    def tick(self, now: float) -> None:
        for entry in self._inbox:
            if entry.deadline is not None and (now >= entry.deadline or not self._watched):
                self._nudge(self._hand_back(entry, "handed back to the terminal, unanswered", now), now)
                self._records[entry.session_id].pointing_until = now + POINTING_SECS
            elif entry.nudge_at is not None and now >= entry.nudge_at:
                (self._nudge if entry.listed else self._announce)(entry, now)
        for record in list(self._records.values()):
            if record.sender.pid is None and now >= self._sweep_at(record):
                self._drop(record.sender.session_id)

    def next_tick(self, now: float) -> float | None:
        times = [at for entry in self._inbox for at in (entry.deadline, entry.nudge_at) if at is not None]
        times += [self._sweep_at(record) for record in self._records.values() if record.sender.pid is None]
        moments = (at for r in self._records.values() for at in (r.flourish_until, r.pointing_until, r.unsure_until))
        times += [at for at in moments if at > now]
        return min(times, default=None)

    # Out

    def take_replies(self) -> list[Reply]:
        replies, self._replies = self._replies, []
        return replies

    def senders(self) -> list[Sender]:
        return [record.sender for record in self._records.values()]

    def sender(self, session_id: str) -> Sender:
        if session_id not in self._records:
            raise ClippyError("That session has ended.")
        return self._records[session_id].sender

    def session_of(self, item_id: str) -> str:
        """Empty if the item has gone, or is only Clippy's own question."""
        return entry.session_id if (entry := self._inbox.get(item_id)) and not entry.is_aside else ""

    def is_at_rest(self, session_id: str) -> bool:
        """No turn is running, and no prompt is known to be open."""
        record = self._records.get(session_id)
        working = record is not None and record.state is State.WORKING
        return not working and not self._inbox.of(session_id, lambda e: e.blocks_agent and not e.is_detached)

    def dialogs(self) -> Counter[str]:
        """For each session, how many dialogs its terminal is known to show."""
        return Counter(entry.session_id for entry in self._inbox if entry.dialog_since is not None)

    def sessions_to_watch(self, now: float) -> set[str]:
        """Those that may be about to move on with no hook to say so."""
        answerable = (
            e for e in self._inbox if e.dialog_since is not None and (e.listed or now - e.opened_at < WATCH_SECS)
        )
        just_done = (r for r in self._records.values() if r.state is State.DONE and now - r.heard_at < 1)
        return {entry.session_id for entry in answerable} | {record.sender.session_id for record in just_done}

    def snapshot(self, now: float) -> Snapshot:
        entries = defaultdict(list)
        for entry in self._inbox:
            entries[entry.session_id].append(entry)
        sessions = tuple(view(record, entries[session_id], now) for session_id, record in self._records.items())
        items = tuple(Item(e.id, e.session_id, e.card, e.deadline, e.tucked, e.is_aside) for e in self._inbox.listed())
        return Snapshot(now, sessions, items, self.settings)

    # Sessions

    def _hear(self, sender: Sender, now: float) -> Record:
        if sender.session_id not in self._records:
            self._records[sender.session_id] = Record(sender, pet_name(sender.session_id), now)
        record = self._records[sender.session_id]
        record.hear(sender, now)
        return record

    def _drop(self, session_id: str) -> None:
        self._close(self._inbox.of(session_id), "ended with its session")
        del self._records[session_id]

    def _inherit(self, record: Record) -> None:
        """`/clear` ends a session and starts another in the same process. To the person it is the same buddy."""
        if old := next((old for old in self._cleared if old.sender.pid == record.sender.pid), None):
            self._cleared.remove(old)
            record.name = old.name
            record.sender = replace(record.sender, folder=old.sender.folder)

    def _attended(self, record: Record) -> bool:
        return record.sender.attended or self.settings.hold_unattended

    def _sweep_at(self, record: Record) -> float:
        working = record.state is State.WORKING and not self._inbox.of(record.sender.session_id)
        return record.heard_at + (SWEEP_WORKING_SECS if working else SWEEP_WAITING_SECS)

    def _end_turn(self, record: Record) -> None:
        """Subagents outlive their parent's turn, and so do their requests."""
        over = self._inbox.of(record.sender.session_id, lambda e: e.blocks_agent and not (e.subagent or e.is_detached))
        self._close(over, "ended with its turn")

    # Entries

    def _is_twin(self, entry: Entry, request: Request) -> bool:
        """With the original app's hooks installed beside ours, each request comes once through each door."""
        return any(
            other.request and other.request.call == request.call and other.request.door != request.door
            for other in self._inbox.of(entry.session_id, lambda e: e.subagent == entry.subagent)
        )

    def _about(self, record: Record, call: Call, subagent: str) -> list[Entry]:
        """The one entry, if any, that waited on a call which has now ended."""
        entries = self._inbox.of(record.sender.session_id, lambda e: e.subagent == subagent)
        if call.id in record.asked_about:
            return [e for e in entries if e.call and e.call.id == call.id]
        return [e for e in entries if e.call and e.call.fingerprint == call.fingerprint][:1]

    def _tell(self, record: Record, card: Card, now: float) -> None:
        """A session has at most one review or notice of how its turn ended."""
        if not self._attended(record):
            return
        session_id = record.sender.session_id
        earlier = self._inbox.of(session_id, lambda e: e.is_news)
        if record.state is not State.WORKING and any(entry.card == card for entry in earlier):
            return  # the same event, through a second door
        self._close(earlier, "replaced by a newer one")
        self._open(Entry(self._new_id(), session_id, card, now), now)

    def _clear_news(self, record: Record, outcome: str) -> None:
        self._close(self._inbox.of(record.sender.session_id, lambda e: e.is_news), outcome)

    def _note_dialog(self, record: Record, dialog: events.DialogOpened, subagent: str, now: float) -> None:
        session_id = record.sender.session_id
        known = self._inbox.of(
            session_id, lambda e: e.blocks_agent and not e.is_detached and dialog.call in (None, e.call)
        )
        if self._attended(record) and not known:
            card = Notice(dialog.title, dialog.detail)
            self._open(
                Entry(self._new_id(), session_id, card, now, dialog_since=now, call=dialog.call, subagent=subagent), now
            )

    def _open(self, entry: Entry, now: float) -> None:
        self._inbox.add(entry)
        self._announce(entry, now)

    def _announce(self, entry: Entry, now: float) -> None:
        """A first nudge waits a moment, to learn whether the person is in that pane already."""
        if self.sees_windows and self.settings.stay_quiet and not (entry.lasting or entry.is_aside):
            self._veil(entry, now + FIRST_LOOK_SECS)
        else:
            self._nudge(entry, now)

    def _veil(self, entry: Entry, until: float) -> None:
        """If no word of the person comes by then, the buddy appears."""
        entry.listed = entry.tucked = entry.veiled = True
        entry.nudge_at = until

    def _hand_back(self, held: Entry, outcome: str, now: float) -> Entry:
        """Let go with no decision. The notice has a new id, so a late answer to the request cannot land on it."""
        self._close([held], outcome)
        card = Notice(f"The prompt is in the terminal: {held.card.title}", held.card.detail, verbatim=True)
        notice = Entry(self._new_id(), held.session_id, card, now, call=held.call, subagent=held.subagent)
        notice.dialog_since = now if held.dialog_since is None else held.dialog_since
        self._inbox.add(notice)
        return notice

    def _close(self, entries: Iterable[Entry], outcome: str, decision: Decision | None = None) -> None:
        for entry in entries:
            self._inbox.remove(entry, outcome)
            if entry.request:
                self._replies.append(Reply(entry.id, decision))

    def _nudge(self, entry: Entry, now: float) -> None:
        entry.listed, entry.tucked, entry.veiled = True, False, False
        entry.nudge_at = self._next_nudge(entry, now)
        record = self._records[entry.session_id]
        record.nudges += 1
        if isinstance(entry.card, Review):
            record.flourish_until = now + FLOURISH_SECS

    def _next_nudge(self, entry: Entry, now: float) -> float | None:
        once_only = isinstance(entry.card, Review) and not self.settings.repeat_review_nudges
        return None if once_only else now + self.settings.nudge_secs
