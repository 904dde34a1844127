"""What keys do in the terminal inbox. An answer takes two: its letter, then Enter."""

import time
from contextlib import suppress

from clippy.client.calls import Client
from clippy.describe.offers import DEAF_SECS, Draft, Offer, offers
from clippy.describe.queue import Queue
from clippy.inbox.page import OTHER, choices_of
from clippy.model import ClippyError
from clippy.model.cards import Card, Plan, Questions
from clippy.model.snapshot import Snapshot

PAUSE_SECS = 1


class Controls:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.queue = Queue()
        self.snapshot = Snapshot()
        self.received_at = self.shown_at = time.monotonic()
        self.message = ""
        self.armed: Offer | None = None
        self.top = self.cursor = 0
        self.writing_for: str | None = None  # the item whose note, or Other, is being typed
        self.cramped = False  # the screen has no room for the evidence
        self._shown: str | None = None
        self._typed: set[str] = set()
        self._typed_at = 0.0

    @property
    def card(self) -> Card | None:
        return self.queue.current.card if self.queue.current else None

    @property
    def offers(self) -> list[Offer]:
        item = self.queue.current
        return offers(item.card, driven=item.driven) if item else []

    @property
    def draft(self) -> Draft:
        return self.queue.drafts[self._shown] if self._shown else Draft()

    @property
    def choice(self) -> tuple[int, int] | None:
        choices = choices_of(self.card) if self.card else []
        return choices[self.cursor] if choices else None

    def update(self, snapshot: Snapshot) -> None:
        self.snapshot, self.received_at = snapshot, time.monotonic()
        self.queue.update(snapshot.items)
        self._turn_page()

    def step(self, by: int) -> None:
        self.queue.step(by)
        self._turn_page()

    def move(self, by: int) -> None:
        if self.card and (choices := choices_of(self.card)):
            self.cursor = (self.cursor + by) % len(choices)
        else:
            self.top += by

    @property
    def is_mid_line(self) -> bool:
        return len(self._typed) > 1

    def arm(self, key: str) -> None:
        """A letter counts only when it stands alone, so that a line meant for a shell answers nothing."""
        now = time.monotonic()
        if now - self._typed_at > PAUSE_SECS or (not key.isprintable() and len(self._typed) == 1):
            self._typed = set()
        if key.isprintable():
            self._typed, self._typed_at = self._typed | {key}, now
        listening = self.card and now - self.shown_at >= DEAF_SECS and self._typed == {key}
        self.armed = next((offer for offer in self.offers if offer.key == key), None) if listening else None
        self.message = ""
        if self.armed and self.armed.approves and self.cramped:
            self.armed, self.message = None, "Too small to show this: enlarge the terminal."

    def confirm(self) -> None:
        offer, self.armed, self._typed = self.armed, None, set()
        if offer and self._shown:
            try:
                self.message = f"{self.client.answer(self._shown, offer.answer(self.draft)).capitalize()}."
            except ClippyError as error:
                self.message = str(error)

    def pick(self) -> bool:
        """Pick the option at the cursor. True if it is Other, which needs words."""
        if self.is_mid_line or not (self.choice and isinstance(self.card, Questions)):
            return False
        self._took_key()
        index, option = self.choice
        if option != OTHER:
            self.draft.pick(index, self.card.questions[index], option)
        return option == OTHER

    def next_mode(self) -> None:
        if isinstance(self.card, Plan) and not self.is_mid_line:
            self._took_key()
            modes = ["", *(mode.id for mode in self.card.modes)]
            self.draft.mode = modes[(modes.index(self.draft.mode) + 1) % len(modes)]

    def start_writing(self) -> str:
        """Gives the words so far."""
        self._took_key()
        self.writing_for = self._shown
        return self.draft.other.get(self.choice[0], "") if self.choice else self.draft.note

    def write(self, words: str) -> None:
        item = self.queue.current
        if item is None or item.id != self.writing_for:
            return  # it has gone; the rest of the sentence must not land on the next one
        if self.choice and isinstance(item.card, Questions):
            self.draft.write_other(self.choice[0], item.card.questions[self.choice[0]], words)
        else:
            self.draft.note = words
        if item.deadline is not None:
            with suppress(ClippyError):  # the stream reports a lost daemon
                self.client.typing(item.id)

    def _took_key(self) -> None:
        """It was meant for this card, so a letter may follow at once."""
        self._typed = set()

    def _turn_page(self) -> None:
        showing = self.queue.current.id if self.queue.current else None
        if showing != self._shown:
            if self.writing_for:
                self.message = "The item that you were writing on has gone. Press Enter."
            self._shown, self.shown_at = showing, time.monotonic()
            self.armed, self.top, self.cursor = None, 0, 0
