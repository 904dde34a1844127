"""The desk with a clock that tests move by hand."""

import itertools

from msgspec.structs import replace

from clippy.core.desk import Desk
from clippy.model.cards import Approval, Evidence
from clippy.model.events import Call, Hold, Request, Sender
from clippy.model.settings import Settings

SENDER = Sender("s1", "claude", "Claude Code", "/work/my-app", pid=100)


class Timeline:
    def __init__(self, **settings):
        numbers = itertools.count()
        self.desk = Desk(Settings(**settings), lambda: f"id{next(numbers)}")
        self.now = 1000.0
        self.desk.set_watched(True, self.now)

    def tell(self, *events, **sender):
        for event in events:
            self.desk.report(replace(SENDER, **sender), event, self.now)

    def ask(self, command="ls", hold=Hold.SHARED, card=None, door="socket", **sender):
        card = card or Approval("Run?", (Evidence(command),), can_stop=True)
        return self.desk.ask(replace(SENDER, **sender), Request(card, Call(command), hold, door), self.now)

    def answer(self, item_id, answer):
        return self.desk.answer(item_id, answer, self.now)

    def see(self, sighting):
        self.desk.observe("s1", sighting, self.now)

    def wait(self, seconds):
        """Tick only when the desk asks to be ticked, as the daemon does."""
        end = self.now + seconds
        while (due := self.desk.next_tick(self.now)) is not None and due <= end:
            self.now = max(self.now, due)
            self.desk.tick(self.now)
        self.now = end

    @property
    def snapshot(self):
        return self.desk.snapshot(self.now)

    @property
    def session(self):
        return self.snapshot.sessions[0]

    @property
    def ids(self):
        return [item.id for item in self.snapshot.items]

    @property
    def kinds(self):
        return [item.card.kind for item in self.snapshot.items]

    def replies(self):
        return self.desk.take_replies()
