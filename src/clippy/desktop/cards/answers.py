"""The part of a card that answers. The small card and the reader both have it, below their own view of the details."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from clippy.describe import labels
from clippy.describe.card_actions import CardAction, Draft, is_risky, note_hint, note_route, offers
from clippy.describe.card_content import AS_BEFORE
from clippy.describe.comments import with_comment
from clippy.describe.highlight import MAX_SHOWN_CHARS, TOO_LONG, too_long_start
from clippy.describe.sessions import is_clippy
from clippy.describe.text import one_line, prose, visible
from clippy.desktop.cards import grants
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.body import EVIDENCE_ROOM, MIN_HEIGHT, SCROLL_BAR
from clippy.desktop.cards.confirmation import Confirmation
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.form import form_body, form_fits_in_a_card
from clippy.desktop.cards.more_panel import MorePanel
from clippy.desktop.cards.option_keys import OptionGroup, OptionKeys, digit_for
from clippy.desktop.cards.questions import TOO_MANY, fits_in_a_card, questions_body
from clippy.desktop.cards.read_guard import Details, ReadGuard
from clippy.desktop.cards.widgets import Button, Kind, Text, key_name, row, with_ctrl
from clippy.desktop.theme import BODY_HEIGHT, CARD_WIDTH, Theme, font, style_sheet
from clippy.model import ClippyError
from clippy.model.cards import Approval, Card, Mode, Plan, Questions
from clippy.model.history import ClosedBy
from clippy.model.snapshot import Session

NO_MODE = Mode(AS_BEFORE.id, AS_BEFORE.label, "Clippy asks for no change of mode.")
CONFIRM_RISK = "This is risky. Enter allows it, and any other key does not."
NO_HOTKEY = "Nothing was allowed: this request is risky. Click Allow, or give the card the keyboard."
NOTE_LINES = (2, 8)  # the note's box grows with its text, between these


class AnswerPanel(BalloonContent):
    """Whatever opens does so above the two main buttons, so they never move."""

    answered = Signal(object)
    terminal_wanted = Signal()

    def __init__(self, card: Card, session: Session, draft: Draft, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(theme, session.colour, parent)
        self.column.setSpacing(6)
        self.via = ClosedBy.CARD  # how its button was pressed
        self.is_risky = is_risky(card)
        self._card, self._session, self._draft = card, session, draft
        self._start = too_long_start(card) or _too_long_with_remarks(
            card
        )  # all that is shown of a card that is too long
        self._option_keys = OptionKeys()
        self._buttons: dict[str, Button] = {}  # by the action's letter
        self._more: MorePanel | None = None
        self._footer: Footer | None = None
        self._accepts_presses = True
        self._confirmation = Confirmation(self)
        self._confirmation.ended.connect(self._hide_confirmation)
        self._is_incomplete = False  # the error on the card says what the draft lacks
        self.edited.connect(self._clear_what_was_missing)
        self._has_too_many = isinstance(card, Questions) and not (
            form_fits_in_a_card(card.form, card) if card.form else fits_in_a_card(card.questions, card.extra)
        )

    def add_options(self) -> bool:
        """Adds a question's options or a form's fields. Returns False if the card has none that can be shown."""
        card, edited = self._card, self.edited.emit
        if self._start or self._has_too_many or not (isinstance(card, Questions) and (card.form or card.questions)):
            return False
        look = (self._draft, self.theme, self.colour, edited)
        if card.form:
            body = form_body(card.form, card.extra, *look, self._option_keys)
        else:
            body = questions_body(card.questions, *look, card.extra, self._option_keys)
        self._option_keys.scroll_area = body.view  # type: ignore[assignment]
        self.tallest_body = 2 * BODY_HEIGHT
        self.add_body(body)
        return True

    def add_answers(self, details: Details, *, hidden_parts: bool = True) -> None:
        """Nothing can be approved until the end of `details` has been in view.

        Without `hidden_parts`, the empty note and what is behind More are left for `add_hidden_parts`.
        """
        card, session = self._card, self._session
        actions = offers(card, driven=session.driven or is_clippy(session))
        if isinstance(card, Questions) and (self._start or self._has_too_many):
            actions = [action for action in actions if action.key in ("t", "d")]
        self._actions = [action for action in actions if not (self._start and action.approves)]
        self._guard = ReadGuard(details, self)
        if isinstance(card, Plan) and card.modes:
            self._add_modes(card.modes)
        self._takes_note = bool(note_hint(card) or self._draft.note)  # a review keeps its note when its session ends
        self._receipt = self.add_line(self.theme.ink)
        self.column.addWidget(self.problem)
        if self._start or self._has_too_many:
            self.show_error(TOO_LONG if self._start else TOO_MANY)
        self._add_main_buttons(self._actions[:2])
        if hidden_parts or self._draft.note:
            self.add_hidden_parts()
        self.set_session(session)

    def add_hidden_parts(self) -> None:
        if self._more:
            return
        actions = self._actions[2:]
        granting = [self._button(action, Kind.PLAIN) for action in actions if action.small_print]
        others = [self._button(action, Kind.PLAIN_SMALL) for action in actions if not action.small_print]
        self._more = MorePanel(granting, others, self.theme, self.colour)
        self._more.terminal_wanted.connect(self.terminal_wanted)
        self._more.set_session(self._session)
        self._more.hide()
        self.column.insertWidget(self.column.indexOf(self._receipt), self._more)
        for part in self._make_note() if self._takes_note else ():
            self.column.insertWidget(self.column.indexOf(self._receipt), part)
        self._order_tab_stops(self._more)
        if self._input_filter:  # the card is on screen already
            self.apply_style()
            self.filter_input(self._input_filter)
            super().show_accepts_presses(self._accepts_presses)

    def _order_tab_stops(self, more: MorePanel) -> None:
        """Qt orders them by when they were added, but Tab should go from top to bottom."""
        main = [self._buttons[action.letter] for action in self._actions[:2]]
        footer = self._footer.findChildren(Button) if self._footer else []
        stops = [self.text_box or more.last_tab_stop, *main, *footer]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)

    def apply_style(self) -> None:
        """Only these parts use the style sheet, and it slows down every widget that it covers."""
        for part in (self.body and self.body.view, self._more and self._more.grants, self.text_box):
            if part and not part.styleSheet():
                part.setStyleSheet(style_sheet(self.theme, self.colour))

    def show_accepts_presses(self, accepts: bool) -> None:
        self._accepts_presses = accepts
        super().show_accepts_presses(accepts)

    def connect_footer(self, footer: Footer) -> None:
        self._footer = footer
        footer.note.setVisible(self._takes_note)
        footer.note.clicked.connect(self.focus_text_box)
        footer.more.clicked.connect(self.toggle_more)

    def set_session(self, session: Session) -> None:
        self._session = session
        if self._more:
            self._more.set_session(session)

    def show_receipt(self, receipt: str) -> None:
        self.show_text(self._receipt, one_line(receipt, 300))

    def toggle_more(self) -> None:
        self.add_hidden_parts()
        assert self._more
        self._more.setVisible(self._more.isHidden())
        self.reshaped_by_typing.emit()

    def focus_text_box(self) -> None:
        self.add_hidden_parts()
        if self.text_box:
            self.text_box.show()
            self.reshaped_by_typing.emit()
            self.keyboard_wanted.emit()
        super().focus_text_box()

    def start_comment(self, quotation: str) -> None:
        self.add_hidden_parts()
        if self.text_box:
            self.text_box.setPlainText(with_comment(self._draft.note, quotation))
            self.focus_text_box()

    def fit(self, room: int) -> None:
        if (more := self._more) and more.grants and not more.isHidden():
            more.grants.setFixedHeight(0)
            if self.body:
                self.body.setFixedHeight(0)
            more.column.invalidate()
            self.column.invalidate()
            kept = min(self.body.natural_height, EVIDENCE_ROOM) if self.body else 0
            spare = room - self.column.sizeHint().height() - kept
            more.grants.fit(max(2 * MIN_HEIGHT, min(grants.TALLEST, spare)))
            more.column.activate()
        super().fit(room)

    def _make_note(self) -> tuple[QWidget, QWidget]:
        """Returns the box, and the line below it that says where the note goes."""

        def follow_text() -> None:
            lines = max(NOTE_LINES[0], min(box.document().lineCount(), NOTE_LINES[1]))
            height = lines * QFontMetrics(box.font()).lineSpacing() + 18
            if height != box.height():
                box.setFixedHeight(height)
                self.reshaped_by_typing.emit()
            self.show_text(line, note_route(self._card) if self._draft.note.strip() else "", by_typing=True)

        box = self.add_text_box(labels.NOTE, note_hint(self._card) or "", self._draft)
        box.setVisible(bool(self._draft.note))
        line = self.add_line(self.theme.faint)
        box.textChanged.connect(follow_text)
        follow_text()
        return box, line

    def _add_modes(self, modes: tuple[Mode, ...]) -> None:
        def choose(mode: Mode) -> None:
            self._draft.mode = mode.id
            self.edited.emit()
            effect.show_text(prose(mode.effect))

        group = QButtonGroup(self)
        effect = Text("", font(12), self.theme.ink)
        chips, tallest = [], 0
        for number, mode in enumerate((NO_MODE, *modes)):
            chip = Button(mode.label, Kind.CHIP, self.theme, self.colour, keys=digit_for(number))
            chip.clicked.connect(lambda _=False, mode=mode: choose(mode))
            chip.setChecked(mode.id == self._draft.mode)
            chip.setAccessibleDescription(mode.effect)
            group.addButton(chip)
            chips.append(chip)
            effect.show_text(prose(mode.effect))
            tallest = max(tallest, effect.sizeHint().height())
        choose(next((mode for mode in modes if mode.id == self._draft.mode), NO_MODE))
        effect.setFixedHeight(tallest)  # so that choosing a mode moves no button
        effect.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.column.addWidget(heading := Text(labels.CHOOSE_MODE, font(12), self.theme.faint))
        self.add_chips(chips)
        self.column.addWidget(effect)
        self._option_keys.add(OptionGroup(heading, chips))

    def _add_main_buttons(self, actions: list[CardAction]) -> None:
        # A risky Allow is narrow, so a click from habit lands on Deny.
        is_demoted = self.is_risky and actions[0].approves if actions else False
        kinds = (Kind.DANGER, Kind.PRIMARY) if is_demoted else (Kind.PRIMARY, Kind.PLAIN)
        line = row(*map(self._button, actions, kinds))
        if is_demoted:
            line.setStretch(0, 0)
        self.column.addLayout(line)

    def _button(self, action: CardAction, kind: Kind) -> Button:
        def approve() -> None:
            shown_in = self._more.grants if self._more and action.small_print else None
            if not (shown_in and grants.scroll_to_end_of(made, shown_in)):
                self._press(action)

        has_key = action.letter.islower() or action.letter.isdigit()
        keys = with_ctrl(action.letter.upper()) if has_key else ""
        small_print = "\n".join(action.small_print)
        made = Button(action.label, kind, self.theme, self.colour, small_print, CARD_WIDTH - SCROLL_BAR, keys=keys)
        made.needs_ctrl = True
        if action.approves:
            self._guard.add(made, approve, primary=action is self._actions[0])
        else:
            made.clicked.connect(partial(self._press_unguarded, action))
        self._buttons[action.letter] = made
        return made

    def handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        key = key_name(event)
        if event.key() in (Qt.Key.Key_Control, Qt.Key.Key_Shift) or not self.isEnabled():
            return False
        if self._confirmation.handle_key(event):
            return True
        if key.startswith("ctrl+"):
            action = next((each for each in self._actions if f"ctrl+{each.letter}" == key), None)
            if action and not event.isAutoRepeat():
                self._press_letter(action)
            return action is not None
        if in_text_box and self.window().focusWidget() is self.text_box:
            return False
        return self._option_keys.handle_key(key, self.window().focusWidget())

    def _press_letter(self, action: CardAction) -> None:
        self.add_hidden_parts()
        assert self._more
        button = self._buttons[action.letter]
        if action.small_print and self._more.isHidden():
            self.toggle_more()  # a grant is given only while its small print is on screen
        elif action.approves and self.is_risky and self._guard.is_open:
            self._confirmation.ask(button)
            self.show_text(self._receipt, CONFIRM_RISK, by_typing=True)
        else:
            button.click()

    def _hide_confirmation(self) -> None:
        self.show_text(self._receipt, "", by_typing=True)

    def press_by_key(self, *, approve: bool) -> str:
        """For a global hotkey: presses Allow or Approve, or else Deny, Decline or Revise. Returns the label.

        While some of the details are unread, approving only scrolls, and raises ClippyError.
        """
        keys = ("a",) if approve else ("d", "r")
        if not (action := next((action for action in self._actions if action.key in keys), None)):
            raise ClippyError(f"This card has no button to {'allow' if approve else 'deny'} with.")
        if not self.isEnabled():
            raise ClippyError("This card has been answered already.")
        if action.approves and self.is_risky:
            self.show_error(NO_HOTKEY)
            raise ClippyError(NO_HOTKEY)
        if action.approves:
            self._guard.check_key()
        self._press(action, ClosedBy.HOTKEY)
        if self.isEnabled():
            raise ClippyError(self.problem.accessibleName())
        return action.label

    def _press_unguarded(self, action: CardAction, _checked: bool = False) -> None:
        self._press(action)
        if self.isEnabled() and self._takes_note:  # the answer lacks its note
            self.focus_text_box()

    def _clear_what_was_missing(self) -> None:
        if self._is_incomplete:
            self._is_incomplete = False
            self.show_text(self.problem, "", by_typing=True)

    def _press(self, action: CardAction, via: ClosedBy = ClosedBy.CARD) -> None:
        try:
            answer = action.answer(self._draft)
        except ClippyError as error:
            self.show_error(str(error))
            self._is_incomplete = True
            return
        self.window().setFocus()  # or disabling the card would pass the focus on to a button in the footer
        self.setEnabled(False)
        self.via = via
        self.answered.emit(answer)


def _too_long_with_remarks(card: Card) -> str:
    """Like `too_long_start`, but counts an approval's labels, reason and risks too, since they must be read as well."""
    if not isinstance(card, Approval):
        return ""
    parts = [part for piece in card.evidence for part in (piece.label, piece.text) if part]
    whole = "\n".join(filter(None, [*parts, card.reason, *card.risks]))
    start = visible(whole[: MAX_SHOWN_CHARS + 1])
    return start[:MAX_SHOWN_CHARS] if len(start) > MAX_SHOWN_CHARS else ""
