"""What an agent's events and requests do to the board."""

import math

from msgspec.structs import replace

from clippy.core.board import FLOURISH_SECS, IN_TERMINAL, Board, Fate, Reply
from clippy.core.identity import pet_name
from clippy.core.inbox import Entry
from clippy.core.records import Record
from clippy.core.wardrobe import take_seat
from clippy.model import events
from clippy.model.cards import Approval, Card, Notice, Review
from clippy.model.events import Call, Event, Hold, Request, Sender, Sighting
from clippy.model.history import Via
from clippy.model.snapshot import State

CLOCK_SLACK_SECS = 2
BACK_AT_WORK = Fate("cleared when the agent went back to work")
NEW_PROMPT = Fate("cleared by a new prompt", Via.TERMINAL)
CROWDED = Fate("handed back to the terminal, as too many requests were open", Via.CLIPPY)
UNWATCHED = Fate("handed back to the terminal, as nobody was watching", Via.CLIPPY)


class Hearing:
    def __init__(self, board: Board) -> None:
        self.board, self.inbox = board, board.inbox

    def report(self, sender: Sender, event: Event, now: float) -> None:
        board, record, session_id = self.board, self.hear(sender, now), sender.session_id
        match event:
            case events.Started(after_clear):
                record.flourish_until = now + FLOURISH_SECS
                if after_clear:
                    self._inherit(record)
            case events.Ended(cleared):
                if cleared:
                    board.cleared.appendleft(record)
                board.drop(session_id)
            case events.Prompted(by_person=True):
                # Held requests stay: a prompt can be queued behind an open dialog.
                board.close(self.inbox.of(session_id, lambda e: e.is_news or e.is_detached), NEW_PROMPT)
            case events.ToolStarted() | events.Worked() if not sender.subagent:
                self._clear_news(record)
            case events.ToolEnded(call):
                board.close(self._about(record, call, sender.subagent), IN_TERMINAL)
            case events.SubagentEnded() if sender.subagent:
                its_own = self.inbox.of(session_id, lambda e: e.subagent == sender.subagent)
                board.close(its_own, Fate("ended with its task"))
            case events.Paused() | events.Interrupted():
                self._end_turn(record)
            case events.Finished(reply, title, seen):
                self._end_turn(record)
                if board.settings.review_on_finish and not seen:
                    self._tell(record, Review(title, reply, sender.takes_prompts), now)
            case events.Failed(message):
                self._end_turn(record)
                self._tell(record, Notice("Stopped by an error", message), now)
            case events.WentIdle(message):
                if record.state in (State.DONE, State.FAILED) or self.inbox.of(session_id):
                    return  # it says nothing that the person has not been told
                self._tell(record, Notice("Waiting for your input", message), now)
            case events.DialogOpened():
                self._note_dialog(record, event, sender.subagent, now)
            case events.DialogClosed(call):
                board.close(self.inbox.of(session_id, lambda e: e.call == call), IN_TERMINAL)
            case events.LinkChanged(_, title, detail):
                board.close(self.inbox.of(session_id, lambda e: e.blocks_agent), Fate("lost with its link", Via.CLIPPY))
                self._tell(record, Notice(title, detail), now)
            case events.Undelivered(why, words):
                self.alert(session_id, Notice(f"Your words did not arrive: {why}", words, verbatim=True), now)
        record.move(event, by_subagent=bool(sender.subagent))

    def ask(self, sender: Sender, request: Request, now: float) -> str:
        """Open a request and return its id."""
        board, record = self.board, self.hear(sender, now)
        entry = Entry(board.new_id(), sender.session_id, request.card, now, request=request, subagent=sender.subagent)
        if not self._attended(record) or self._is_twin(entry, request):
            board.replies.append(Reply(entry.id, None))
            return entry.id
        if request.hold is not Hold.ASIDE:
            working = events.Worked(record.activity if record.state is State.WORKING else "working…")
            record.move(working, by_subagent=bool(sender.subagent))
            if not sender.subagent:
                self._clear_news(record)
        if not entry.is_detached:
            entry.call = record.claim(request.call)
        if request.hold is Hold.SHARED:
            entry.dialog_since = now
            notices = self.inbox.of(sender.session_id, lambda e: e.call == entry.call and not e.request)
            board.close(notices if request.call.id else (), Fate("replaced by a card that can answer it"))
        elif request.hold is Hold.BLOCKING:
            is_approval = isinstance(request.card, Approval)
            seconds = board.settings.approval_hold_secs if is_approval else board.settings.question_hold_secs
            entry.last_deadline = now + (request.limit_secs or math.inf)
            entry.deadline = min(now + seconds, entry.last_deadline)
        board.add(entry)
        if self.inbox.holds > board.most_holds and not entry.is_owned:
            if len(self.inbox.of(sender.session_id)) > 1:  # its buddy is already calling, and notices must not pile up
                board.close([entry], CROWDED)
            else:
                board.announce(board.hand_back(entry, CROWDED, now), now)
        elif fate := board.why_not_held(entry):
            board.announce(board.hand_back(entry, fate, now), now)
        elif request.hold is Hold.BLOCKING and not board.watched:
            board.nudge(board.hand_back(entry, UNWATCHED, now), now)
        else:
            board.announce(entry, now)
        return entry.id

    def observe(self, session_id: str, sighting: Sighting, now: float) -> None:
        """Act on what an agent's files show, unless hooks have told of something later."""
        if not (record := self.board.records.get(session_id)):
            return
        if sighting.seconds < -CLOCK_SLACK_SECS and not isinstance(sighting, events.SeenContext):
            return  # the clock was set back, so this may be older than any request
        then = now - sighting.seconds
        dialogs = self.inbox.of(session_id, lambda e: e.dialog_since is not None and e.dialog_since < then)
        match sighting:
            case events.SeenContext(context):
                record.measure(context, then)
            case events.SeenNoDialog():
                self.board.close(dialogs, IN_TERMINAL)
            case events.SeenPastDialog(call):
                # Of two identical requests, only a hook can tell which one ended.
                if len(same := [e for e in dialogs if e.call in (call, Call(call.fingerprint))]) == 1:
                    self.board.close(same, IN_TERMINAL)
            case events.SeenAtRest() if record.state is State.WORKING and not record.paused and record.heard_at < then:
                self.report(record.sender, events.Interrupted("ready"), now)
            case events.SeenFailure(message) if record.state is State.WORKING and record.heard_at < then:
                self.report(record.sender, events.Failed(message), now)
            case events.SeenAtWork() if record.state is State.DONE and record.heard_at < then:
                self.report(record.sender, events.Worked("thinking…"), now)  # on a prompt that was queued

    def alert(self, session_id: str, card: Notice, now: float) -> None:
        """Something that the person must act on, which stays until they dismiss it."""
        if gone := next((each for each in self.board.gone if each.sender.session_id == session_id), None):
            self.board.records.setdefault(session_id, gone)
        if session_id in self.board.records:
            self._open(Entry(self.board.new_id(), session_id, card, now, lasting=True), now)

    def hear(self, sender: Sender, now: float) -> Record:
        records = self.board.records
        if sender.session_id not in records:
            records[sender.session_id] = Record(sender, pet_name(sender.session_id), now)
            take_seat(records[sender.session_id], records.values())
            self._relieve_stand_in(records[sender.session_id], now)
        records[sender.session_id].hear(sender, now)
        self.board.touched.add(sender.session_id)
        return records[sender.session_id]

    def _relieve_stand_in(self, record: Record, now: float) -> None:
        """A launch is listed under its own id until its agent's first hook. To the person it is the same buddy."""
        if (old := self.board.records.get(record.sender.launch)) and old is not record and not old.ended:
            record.name, record.seat, record.turn = old.name, old.seat, old.turn
            record.pinned, record.shown_at, record.place = old.pinned, old.shown_at, old.place
            for news in self.inbox.of(old.sender.session_id, lambda e: not e.blocks_agent):
                self.board.close([news], Fate("passed on to the session itself"))
                moved = Entry(self.board.new_id(), record.sender.session_id, news.card, now, lasting=news.lasting)
                self._open(moved, now)
            self.board.drop(old.sender.session_id)

    def _inherit(self, record: Record) -> None:
        """`/clear` ends a session and starts another in the same process. To the person it is the same buddy."""
        if old := next((old for old in self.board.cleared if old.sender.pid == record.sender.pid), None):
            self.board.cleared.remove(old)
            record.name, record.seat, record.turn = old.name, old.seat, old.turn
            if record.context.model in ("", old.context.model):
                record.context = replace(old.context, used=None)
            record.sender = replace(record.sender, folder=old.sender.folder)

    def _attended(self, record: Record) -> bool:
        return record.sender.attended or self.board.settings.hold_unattended

    def _end_turn(self, record: Record) -> None:
        """Subagents outlive their parent's turn, and so do their requests."""
        over = self.inbox.of(record.sender.session_id, lambda e: e.blocks_agent and not (e.subagent or e.is_detached))
        self.board.close(over, Fate("ended with its turn", Via.TERMINAL))

    def _is_twin(self, entry: Entry, request: Request) -> bool:
        """With the original app's hooks installed beside ours, each request comes once through each door."""
        return any(
            other.request and other.request.call == request.call and other.request.door != request.door
            for other in self.inbox.of(entry.session_id, lambda e: e.subagent == entry.subagent)
        )

    def _about(self, record: Record, call: Call, subagent: str) -> list[Entry]:
        """The one entry, if any, that waited on a call which has now ended."""
        entries = self.inbox.of(record.sender.session_id, lambda e: e.subagent == subagent)
        if call.id in record.asked_about:
            return [e for e in entries if e.call and e.call.id == call.id]
        return [e for e in entries if e.call and e.call.fingerprint == call.fingerprint][:1]

    def _tell(self, record: Record, card: Card, now: float) -> None:
        """A session has at most one review or notice of how its turn ended."""
        if not self._attended(record):
            return
        session_id = record.sender.session_id
        earlier = self.inbox.of(session_id, lambda e: e.is_news)
        if record.state is not State.WORKING and any(entry.card == card for entry in earlier):
            return  # the same event, through a second door
        self.board.close(earlier, Fate("replaced by a newer one"))
        self._open(Entry(self.board.new_id(), session_id, card, now), now)

    def _clear_news(self, record: Record) -> None:
        self.board.close(self.inbox.of(record.sender.session_id, lambda e: e.is_news), BACK_AT_WORK)

    def _note_dialog(self, record: Record, dialog: events.DialogOpened, subagent: str, now: float) -> None:
        session_id = record.sender.session_id
        known = self.inbox.of(
            session_id, lambda e: e.blocks_agent and not e.is_detached and dialog.call in (None, e.call)
        )
        if self._attended(record) and not known:
            card, entry_id = Notice(dialog.title, dialog.detail), self.board.new_id()
            self._open(
                Entry(entry_id, session_id, card, now, dialog_since=now, call=dialog.call, subagent=subagent), now
            )

    def _open(self, entry: Entry, now: float) -> None:
        self.board.announce(self.board.add(entry), now)
