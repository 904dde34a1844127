"""What is inside the balloon. Top to bottom: who asks, what for, the evidence, a note box, the buttons."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout

from clippy.describe.code import TOO_LONG, too_long_start
from clippy.describe.offers import Draft, Offer, note_hint, offers
from clippy.describe.sessions import who
from clippy.describe.text import one_line
from clippy.desktop.cards.body import Body, document_body
from clippy.desktop.cards.code import code_document
from clippy.desktop.cards.markdown import markdown_document, plain_document
from clippy.desktop.cards.questions import questions_body
from clippy.desktop.cards.sheet import Sheet
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, row
from clippy.desktop.theme import BODY_HEIGHT, CARD_WIDTH, GAP, Theme, font
from clippy.model import ClippyError
from clippy.model.cards import Approval, Card, Evidence, Mode, Notice, Plan, Questions, Review
from clippy.model.history import Via
from clippy.model.snapshot import Session


class ItemCard(Sheet):
    answered = Signal(object)
    edited = Signal()
    going = Signal()

    def __init__(self, card: Card, session: Session, draft: Draft, theme: Theme) -> None:
        super().__init__(theme, session.colour)
        self.via = Via.CARD  # how its button was pressed
        self._draft = draft
        self._start = too_long_start(card)
        self._too_long = bool(self._start)
        self._add_heading(session)
        self.add_title(one_line(card.title, 400), one_line(card.reason, 300) if isinstance(card, Approval) else "")
        if isinstance(card, Approval):
            self._add_risks(card.risks)
        self.add_body(self._body_of(card))
        if isinstance(card, Plan) and card.modes:
            self._add_modes(card.modes)
        if hint := note_hint(card):
            self.add_text_box("Note", hint, draft).textChanged.connect(self.edited)
        self.column.addWidget(self.problem)
        if self._too_long:
            self.complain(TOO_LONG)
        offered = offers(card, driven=session.driven)
        self._add_buttons([offer for offer in offered if not (self._too_long and offer.approves)])

    def _add_heading(self, session: Session) -> None:
        self._who = Text("", font(12, bold=True), self.theme.ink)
        self._prompt = Text("", font(12), self.theme.faint)
        self._go = self.button("", Kind.PLAIN_SMALL, self.going.emit)
        self.column.addWidget(self._who)
        below = QHBoxLayout()
        below.addWidget(self._prompt, 1)
        below.addWidget(self._go)
        self._prompt.setFixedHeight(self._go.sizeHint().height())  # the place can become known later
        self.column.addLayout(below)
        self.set_session(session)

    def set_session(self, session: Session) -> None:
        app, reachable = one_line(session.place.app, 24), bool(session.place.app or session.launch)
        self._go.set_label(f"go to {app} ↗" if app else "attach a terminal ↗")
        self._go.setVisible(reachable)
        room = CARD_WIDTH - (self._go.sizeHint().width() + GAP if reachable else 0)
        self._who.say(elided(who(session), self._who.font(), CARD_WIDTH))
        self._prompt.say(elided(session.prompt and f"“{one_line(session.prompt)}”", self._prompt.font(), room))

    def _add_risks(self, risks: Sequence[str]) -> None:
        style = f"background: {self.theme.warning_paper}; border-radius: 9px; padding: 3px 6px;"
        self.add_chips([Text(f"⚠ {risk}", font(12), self.theme.warning, style=style) for risk in risks])

    def _body_of(self, card: Card) -> Body:
        theme = self.theme
        match card:
            case _ if self._too_long:
                document = code_document([Evidence(self._start)], theme)
            case Approval(evidence=evidence):
                document = code_document(evidence, theme)
            case Questions(questions=questions) if questions:
                self.tallest_body = 2 * BODY_HEIGHT
                return questions_body(questions, self._draft, theme, self.colour, self.edited.emit)
            case Questions() | Notice(verbatim=True):
                document = code_document([Evidence(card.detail)], theme)
            case Plan() | Review() if card.detail.strip():
                document = markdown_document(card.detail, theme)
            case _:
                document = plain_document(card.detail.strip() or "The agent gave no text. See its terminal.")
        return document_body(document, "Details", theme)

    def _add_modes(self, modes: tuple[Mode, ...]) -> None:
        group = QButtonGroup(self)
        for mode in (Mode("", "As before"), *modes):
            chip = self.button(mode.label, Kind.CHIP, partial(setattr, self._draft, "mode", mode.id))
            chip.setChecked(mode.id == self._draft.mode)
            group.addButton(chip)
        self.column.addWidget(Text("Once approved, go on in this mode:", font(12), self.theme.faint))
        self.column.addLayout(row(*group.buttons(), packed=True, gap=4))

    def _add_buttons(self, offered: list[Offer]) -> None:
        def button(offer: Offer, kind: Kind) -> Button:
            return self.button(offer.label, kind, partial(self._press, offer), "\n".join(offer.small_print))

        self._offered = offered
        first, *rest = offered
        self.column.addLayout(row(button(first, Kind.PRIMARY), *(button(offer, Kind.PLAIN) for offer in rest[:1])))
        for offer in rest[1:]:
            if offer.small_print:
                self.column.addWidget(button(offer, Kind.PLAIN))
        if quiet := [button(offer, Kind.QUIET) for offer in rest[1:] if not offer.small_print]:
            self.column.addLayout(row(*quiet))

    def press_by_key(self, *, approve: bool) -> str:
        """Press Allow or Approve, or else Deny or Revise, if this card has that button. Gives its label."""
        keys = ("a",) if approve else ("d", "r")
        if not (offer := next((offer for offer in self._offered if offer.key in keys), None)):
            raise ClippyError(f"This card has no button to {'allow' if approve else 'deny'} with.")
        if not self.isEnabled():
            raise ClippyError("This card has been answered already.")
        self._press(offer, Via.HOTKEY)
        if self.isEnabled():
            raise ClippyError(self.problem.accessibleName())
        return offer.label

    def _press(self, offer: Offer, via: Via = Via.CARD) -> None:
        try:
            answer = offer.answer(self._draft)
        except ClippyError as error:
            self.complain(str(error))
            return
        self.setEnabled(False)
        self.via = via
        self.answered.emit(answer)
