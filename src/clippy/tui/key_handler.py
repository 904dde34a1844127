"""The terminal inbox's state and its keys. An answer takes two keys: a letter arms it, and Enter sends it."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from clippy.client.calls import Client
from clippy.client.drafts import DraftSaver
from clippy.client.phone import PhoneClient
from clippy.describe.card_actions import REPLACED_SECS, CardAction, Draft
from clippy.describe.card_content import AS_BEFORE, card_name, named_outcome, shown_offers
from clippy.describe.card_layout import primary_first
from clippy.describe.inbox_cursor import InboxCursor
from clippy.describe.labels import REPLY, THIS_TURN, WHOLE_SESSION
from clippy.describe.review import changes_card, is_same_card
from clippy.model import ClippyError
from clippy.model.answers import STILL_SENDING, Feedback
from clippy.model.cards import Card, Mode, Plan, Questions, Review
from clippy.model.changes import ChangesQuery
from clippy.model.drafts import ITEM
from clippy.model.snapshot import Item, Snapshot
from clippy.routes.changes import CHANGES
from clippy.tui.card_lines import OTHER, choices_of, fields_of
from clippy.tui.reader import Reader

PAUSE_SECS = 1


class KeyHandler:
    def __init__(self, client: Client, clock: Callable[[], float] = time.monotonic, view: str = "inbox") -> None:
        self.client = client
        self._clock = clock
        self.drafts = DraftSaver(client, view)
        self.drafts.on_refused = lambda error: setattr(self, "message", str(error))
        self.queue = InboxCursor(clock)
        self.snapshot = Snapshot()
        self.received_at = clock()
        self.shown_at = math.inf  # when the current item was first drawn
        self.message = ""
        self.last_outcome = ""  # how the last item closed, if it was not answered here
        self.armed: CardAction | None = None  # the action that Enter will send
        self.reader = Reader()
        self.cursor = 0  # the highlighted option of a question or form
        self.writing_for: str | None = None  # the item whose note, Other or field is being typed
        self.is_too_small = False  # the screen has no room for the card's details
        self.review_view = REPLY  # what the reader shows of a review
        self._in_reader: Card | None = None
        self._shown: str | None = None
        self._actions: list[CardAction] = []
        self._actions_card: Card | None = None
        self._answered = ""
        self._sending: set[str] = set()  # the items whose feedback was still on its way when the daemon replied
        self._ends_seen: set[str] = set()
        self._scrolled_at = -math.inf  # when an approving key last scrolled, or was repeated too soon after that
        self._typed: set[str] = set()  # the different characters typed since the last pause
        self._typed_at = 0.0

    @property
    def card(self) -> Card | None:
        return self.queue.current.card if self.queue.current else None

    @property
    def actions(self) -> list[CardAction]:
        return self._actions

    @property
    def guard_secs_left(self) -> float:
        """How much longer a new card ignores keys, which may have been meant for the previous one."""
        return max(0, self.queue.guard_secs - max(0, self._clock() - self.shown_at))

    @property
    def is_end_seen(self) -> bool:
        return self._shown in self._ends_seen

    @property
    def draft(self) -> Draft:
        return self.drafts[ITEM + self._shown] if self._shown else Draft()

    @property
    def receipt(self) -> str:
        """The delivery status of the feedback that was sent from this card, while the card is still open."""
        item = self.queue.current
        return self.snapshot.session_of(item).receipt if item and item.id in self._sending else ""

    @property
    def is_about_to_prompt(self) -> bool:
        """Whether `confirm` will send a prompt, which can take a few seconds."""
        with suppress(ClippyError):
            return self.armed is not None and isinstance(self.armed.answer(self.draft), Feedback)
        return False

    @property
    def choice(self) -> tuple[int, int] | None:
        choices = choices_of(self.card) if self.card else []
        return choices[self.cursor] if choices else None

    @property
    def is_on_typed_field(self) -> bool:
        return bool(fields_of(self.card)) and self.choice is not None and self.choice[1] == OTHER

    @property
    def modes(self) -> tuple[Mode, ...]:
        """What a plan can go on in, if it can be approved and offers a choice."""
        can_approve = any(action.approves for action in self.actions)
        return (AS_BEFORE, *self.card.modes) if isinstance(self.card, Plan) and self.card.modes and can_approve else ()

    def update(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.received_at = self._clock()
        before = self.queue.current
        waiting = {item.id for item in snapshot.items}
        if self.writing_for:
            self.queue.touch()
        self.queue.update(snapshot.items)
        self.drafts.follow(snapshot)
        self._ends_seen &= waiting
        self._sending &= waiting
        if before and before.id not in waiting and before.id != self._answered:
            self.last_outcome = self._outcome_of(before)
            self.message = ""
        elif before is None and self.queue.current and not self.queue.replaced:
            self.last_outcome = ""
        self._show_current_item()
        if snapshot.presenting:  # nothing is drawn, so nothing can be armed
            self.reopen()

    def drawn(self, end_in_view: bool) -> None:
        """Records that the screen has drawn the current item."""
        self.shown_at = min(self.shown_at, self._clock())
        if end_in_view and self._shown and not self.reader.shows_changes:
            self._ends_seen.add(self._shown)

    def reopen(self) -> None:
        """Resets the input state before a new screen shows the current item."""
        self.shown_at = math.inf
        self.armed = None
        self.writing_for = None
        self.message = ""
        self._typed = set()
        self.reader.stop_searching(keep=False)
        self.reader.stop_selecting()

    def open(self, item: Item) -> None:
        self.queue.choose(item)
        self.last_outcome = ""
        self._show_current_item()
        self.reopen()

    @property
    def next_review_view(self) -> str:
        return {REPLY: THIS_TURN, THIS_TURN: WHOLE_SESSION}.get(self.review_view, REPLY)

    def show_changes(self) -> None:
        """Goes from a review's reply to its turn's changes, and on to the session's. A plan shows what was revised."""
        item, view = self.queue.current, self.next_review_view
        if not (item and isinstance(item.card, Review)):
            self.reader.toggle_changes()
            return
        self.forget_typed_keys()
        try:
            if view == THIS_TURN:
                card: Card = changes_card(self.client.call(CHANGES, ChangesQuery(item.session_id, item.id)), item.card)
            elif view == WHOLE_SESSION:
                card = changes_card(self.client.call(CHANGES, ChangesQuery(item.session_id, whole_session=True)))
            else:
                card = item.card
        except ClippyError as error:
            self.message, card, view = str(error), item.card, REPLY
        self.review_view, self.reader.top = view, 0
        self.reader.open(card)

    def step(self, by: int) -> None:
        self.queue.step(by)
        self.last_outcome = ""
        self._show_current_item()

    def move(self, by: int) -> None:
        if self.card and (choices := choices_of(self.card)):
            self.cursor = (self.cursor + by) % len(choices)
        else:
            self.reader.top += by

    @property
    def is_mid_line(self) -> bool:
        """Whether the user seems to be typing a line of text, not pressing a single key."""
        return len(self._typed) > 1

    def arm(self, key: str) -> None:
        """Selects the action for `key`. Only a lone letter counts, so a line meant for a shell answers nothing."""
        now = self._clock()
        self.queue.touch()
        if now - self._typed_at > PAUSE_SECS or (not key.isprintable() and len(self._typed) == 1):
            self._typed = set()
        if key.isprintable():
            # `yy` and `11` are lines too. A letter of an earlier release may still be repeated.
            is_repeat = key in self._typed and self.armed is not None and key != self.armed.key
            self._typed.add(key * 2 if is_repeat else key)
            self._typed_at = now
        accepts_key = not self.guard_secs_left and self._typed == {key}
        named = (action for action in self.actions if key in (action.letter, action.key))
        self.armed = next(named, None) if accepts_key else None
        self.message = ""
        if not (self.armed and self.armed.approves):
            return
        if self.is_too_small:
            self.armed = None
            self.message = "Too small to show this: enlarge the terminal."
        elif not self.is_end_seen:
            self.armed = None
            self._scrolled_at = now
            if self.reader.shows_changes:
                self.reader.toggle_changes()
            else:
                self.reader.scroll(+1)
            self.forget_typed_keys()
        elif now - self._scrolled_at < PAUSE_SECS:
            self.message = f"That was the end. Wait a second, then press {key} for {self.armed.label}."
            self.armed = None
            self._scrolled_at = now

    def confirm(self) -> None:
        """Sends the armed action, if there is one."""
        action = self.armed
        self.armed = None
        self._typed = set()
        if not (action and self._shown and self.card):
            return
        began = self._clock()
        try:
            outcome = self.drafts.answer(self._shown, action.answer(self.draft))
        except ClippyError as error:
            self.message = str(error)
        else:
            if outcome == STILL_SENDING:
                self._sending.add(self._shown)
                self.message = ""
            else:
                self._answered = self._shown
                self.last_outcome = ""
                self.message = named_outcome(self.card, outcome)
        if self._clock() - began >= REPLACED_SECS:
            # The call was slow, so the user may have pressed keys again. Those keys arrive next, and must not count.
            self.shown_at = math.inf
        elif self._answered == self._shown:
            self.queue.pressed(self._shown)

    def pick(self) -> bool:
        """Picks the option at the cursor. Returns True if the user must type text for it."""
        if self.is_mid_line or not (self.choice and isinstance(self.card, Questions)):
            return False
        self.forget_typed_keys()
        index, option = self.choice
        if option == OTHER:
            return True
        if fields := fields_of(self.card):
            self.draft.toggle(fields[index], fields[index].choices[option].value)
        else:
            self.draft.pick(index, self.card.questions[index], option)
        self._changed()
        return False

    def pick_number(self, number: int) -> bool:
        """Picks a plan's mode, or an option of the question that the cursor is in. Returns what `pick` does."""
        if self.is_mid_line or (self.queue.replaced and self.guard_secs_left):
            return False
        if 0 < number <= len(self.modes):
            self._set_mode(self.modes[number - 1])
        if not (self.choice and isinstance(self.card, Questions)):
            return False
        index = self.choice[0]
        places = [place for place, choice in enumerate(choices_of(self.card)) if choice[0] == index]
        if not 0 < number <= len(places):
            return False
        self.cursor = places[number - 1]
        if self._is_only_choice_already():
            self.forget_typed_keys()
        elif self.pick():
            return True
        self._go_to_next_question()
        return False

    def next_mode(self) -> None:
        if self.modes and not self.is_mid_line:
            ids = [mode.id for mode in self.modes]
            self._set_mode(self.modes[(ids.index(self.draft.mode) + 1) % len(ids)])

    def start_writing(self) -> str:
        """Starts editing the note, the text of Other or a field, and returns the text so far."""
        self.forget_typed_keys()
        self.writing_for = self._shown
        if self.choice and (fields := fields_of(self.card)):
            return "".join(self.draft.value_of(fields[self.choice[0]]))
        return self.draft.other.get(self.choice[0], "") if self.choice else self.draft.note

    def write(self, text: str) -> None:
        item = self.queue.current
        if item is None or item.id != self.writing_for:
            return  # the item has closed, and the rest of the sentence must not go to the next one
        if self.choice and (fields := fields_of(item.card)):
            self.draft.fill(fields[self.choice[0]], text)
        elif self.choice and isinstance(item.card, Questions):
            self.draft.write_other(self.choice[0], item.card.questions[self.choice[0]], text)
        else:
            self.draft.note = text
        self._changed()

    def stop_writing(self) -> None:
        if self.writing_for == self._shown and self.is_on_typed_field:
            self._go_to_next_question()
        self.writing_for = None
        self.message = ""

    def forget_typed_keys(self) -> None:
        """The last key was meant for this card, so a letter that follows still counts as a lone letter."""
        self._typed = set()

    def _set_mode(self, mode: Mode) -> None:
        self.forget_typed_keys()
        self.draft.mode = mode.id
        self._changed()

    def _is_only_choice_already(self) -> bool:
        """Picking such an option again takes it back, and the digit of a form's default must not do that."""
        if not (self.choice and (fields := fields_of(self.card))):
            return False
        field = fields[self.choice[0]]
        is_single = field.type != "choices" and bool(field.choices)
        return is_single and field.choices[self.choice[1]].value in self.draft.value_of(field)

    def _go_to_next_question(self) -> None:
        """The cursor stays in a question that takes several options, and in the last one."""
        if not (self.choice and isinstance(self.card, Questions)):
            return
        index, choices, fields = self.choice[0], choices_of(self.card), fields_of(self.card)
        if not (fields[index].type == "choices" if fields else self.card.questions[index].multiple):
            self.cursor = next((place for place, choice in enumerate(choices) if choice[0] > index), self.cursor)

    def _changed(self) -> None:
        item = self.queue.current
        if item and not fields_of(item.card):  # a form has only values, which are never saved
            self.drafts.changed(ITEM + item.id)
        if item and item.deadline is not None:
            with suppress(ClippyError):  # the stream reports a lost daemon
                self.client.typing(item.id)

    def _outcome_of(self, item: Item) -> str:
        with suppress(ClippyError):  # the stream reports a lost daemon
            if isinstance(outcome := PhoneClient(self.client.paths).card_or_outcome(item.id), str):
                return named_outcome(item.card, outcome)
        return f"{card_name(item.card)} has gone."

    def _show_current_item(self) -> None:
        item = self.queue.current
        showing = item.id if item else None
        if item and item.card is not self._actions_card:  # a card can change under the same id
            self._actions_card = item.card
            actions = primary_first(item.card, shown_offers(item.card, driven=item.driven))
            if [action.key for action in actions] != [action.key for action in self._actions]:
                self.armed = None
            self._actions = actions
        elif item is None:
            self._actions_card = None
            self._actions = []
        keeps_diff = self.review_view != REPLY and item is not None and is_same_card(self._in_reader, item.card)
        if showing != self._shown or (self.card != self.reader.card and not keeps_diff):
            self._in_reader, self.review_view = self.card, REPLY
            self.reader.open(self.card)
        if showing != self._shown:
            if item and item.replaces and item.replaces == self.writing_for:
                self.writing_for = item.id
            elif self.writing_for:
                self.message = "The card that you were writing on has gone. Press Enter."
            self._shown = showing
            self.shown_at = math.inf
            self._scrolled_at = -math.inf
            self.armed = None
            self.reader.top = 0
            self.cursor = 0
