"""The small card of one inbox item. From top to bottom: who asks, the title, the details, and the answers."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent
from PySide6.QtWidgets import QAbstractSlider, QVBoxLayout, QWidget

from clippy.describe.card_actions import Draft
from clippy.describe.keys import CHANGES
from clippy.describe.labels import COPY_THE_TEXT, DIFFERENT_REQUEST, GO_TO_TERMINAL, NO_TEXT, PRESSES_IGNORED
from clippy.describe.sessions import is_reachable, who_asks
from clippy.describe.text import one_line, prose
from clippy.desktop.cards.answers import AnswerPanel
from clippy.desktop.cards.body import document_body
from clippy.desktop.cards.code import paged_code
from clippy.desktop.cards.heading import fitted_parts, line_count, risk_box, risks_that_fit
from clippy.desktop.cards.markdown import paged_plain
from clippy.desktop.cards.review_facts import ReviewFacts
from clippy.desktop.cards.widgets import Button, Kind, RoundedBox, Text, key_name, row
from clippy.desktop.platform import current_platform
from clippy.desktop.theme import CARD_WIDTH, GAP, Theme, font
from clippy.model.answers import Dismiss
from clippy.model.cards import Approval, Card, DetailBlock, Notice, Plan, Questions, Review, risks_of
from clippy.model.snapshot import Item, Session

REVISED = "Revised. Open shows what changed."
REASON_LINES = 4  # a longer one moves into the scrolling details
Scroll = QAbstractSlider.SliderAction
SCROLL_KEYS = {
    "up": Scroll.SliderSingleStepSub,
    "down": Scroll.SliderSingleStepAdd,
    "pgup": Scroll.SliderPageStepSub,
    "pgdown": Scroll.SliderPageStepAdd,
    "home": Scroll.SliderToMinimum,
    "end": Scroll.SliderToMaximum,
}


class ItemCard(AnswerPanel):
    changes_wanted = Signal()
    title_font_size = 14

    def __init__(
        self,
        card: Card,
        session: Session,
        draft: Draft,
        theme: Theme,
        *,
        replaced: bool = False,
        item: Item | None = None,
        hidden_parts: bool = True,
        parent: QWidget | None = None,
    ) -> None:
        """`replaced` means that this card took the place of other content without any action by the user.

        Without `hidden_parts`, the card is quicker to make. The balloon adds those parts once it has painted it.
        """
        super().__init__(card, session, draft, theme, parent)
        self._item = item or Item("", session.id, card)
        self._banner: Text | None = None
        if replaced:
            self._add_banner()
        self._who = Text("", font(12, bold=True), theme.faint)
        self.column.addWidget(self._who)
        self._countdown = self.add_line(theme.danger)
        self._add_details(card)
        assert self.body
        self._facts: ReviewFacts | None = None
        if isinstance(card, Review):  # a card grows upward, so figures that arrive here move no answer
            self._facts = ReviewFacts(theme, self.colour)
            self._facts.opened.connect(self.changes_wanted)
            self.column.insertWidget(self.column.indexOf(self.body), self._facts)
            self._facts.show_review(card)
        self._go: Button | None = None
        if isinstance(card, Notice):
            self._add_notice_buttons(card)
        self.add_answers(self.body, hidden_parts=hidden_parts)

    def set_session(self, session: Session) -> None:
        super().set_session(session)
        if self._go and self._go.isHidden() == is_reachable(session):
            self._go.setVisible(is_reachable(session))
            self.reshaped.emit()
        if (line := who_asks(session, self._item)) != self._who.accessibleName():
            self._who.setText(fitted_parts(line, self._who.font(), CARD_WIDTH))
            self._who.setAccessibleName(line)

    def show_facts(self, card: Card) -> None:
        """Shows the figures of a review, which arrive after its card."""
        if self._facts and isinstance(card, Review) and card != self._card:
            self._card = card
            self._facts.show_review(card)
            self.reshaped_by_typing.emit()

    def show_countdown(self, countdown: str) -> None:
        self.show_text(self._countdown, countdown, by_typing=True)  # it is above every button, and so moves none

    def show_accepts_presses(self, accepts: bool) -> None:
        super().show_accepts_presses(accepts)
        if self._banner:
            self._banner.show_text(DIFFERENT_REQUEST if accepts else PRESSES_IGNORED)

    def handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        if super().handle_key(event, in_text_box=in_text_box):
            return True
        if self._facts and self._facts.button.isVisible() and not in_text_box and key_name(event) == CHANGES.letter:
            self._facts.button.click()
            return True
        if in_text_box or not self.body or (scroll := SCROLL_KEYS.get(key_name(event))) is None:
            return False
        self.body.view.verticalScrollBar().triggerAction(scroll)
        return True

    def _add_notice_buttons(self, card: Notice) -> None:
        if self._item.blocking:  # only its terminal can take the answer, so the way there is not left behind More
            self._go = self.button(GO_TO_TERMINAL, Kind.PLAIN, self._leave_for_terminal)
            self._go.hide()
        if buttons := [*filter(None, (self._copy_button(card.detail) if card.verbatim else None, self._go))]:
            self.column.addLayout(row(*buttons))

    def _leave_for_terminal(self) -> None:
        """The card could cover the dialog, so it goes. It returns at the next nudge if that is still open."""
        self.terminal_wanted.emit()
        self.answered.emit(Dismiss())

    def _copy_button(self, text: str) -> Button:
        def copy() -> None:
            current_platform().copy_text(text)
            button.set_label("Copied")

        assert self.body
        # A click in the text takes the keyboard, or Ctrl+C would interrupt the agent in the terminal.
        self.body.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        button = self.button(COPY_THE_TEXT, Kind.QUIET, copy)
        return button

    def _add_banner(self) -> None:
        self._banner = Text(PRESSES_IGNORED, font(12, bold=True), self.theme.paper, CARD_WIDTH - 20)
        self._banner.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # So that no button moves when its text changes.
        self._banner.setFixedHeight(self._banner.sizeHint().height())
        box = RoundedBox(self.theme.ink, 9)
        layout = QVBoxLayout(box)
        layout.setContentsMargins(4, 5, 4, 5)
        layout.addWidget(self._banner)
        self.column.addWidget(box)

    def _add_details(self, card: Card) -> None:
        theme, title = self.theme, one_line(card.title, 400)
        match card:
            case Approval():
                evidence = self._add_approval_heading(card, title)
                document = paged_code([DetailBlock(self._start)] if self._start else evidence, theme)
            case _ if self._start:
                self.add_title(title)
                document = paged_code([DetailBlock(self._start)], theme)
            case Plan() | Review() if card.detail.strip():
                self.add_markdown(title, card.detail)
                if isinstance(card, Plan) and card.previous:
                    self.show_text(self.add_line(theme.faint), REVISED)
                return
            case Questions() | Notice(verbatim=True):
                self.add_title(title)
                if self.add_options():
                    return
                document = paged_code([DetailBlock(card.detail), *self._add_risks(risks_of(card))], theme)
            case _:
                self.add_title(title)
                document = paged_plain(card.detail.strip() or NO_TEXT)
        self.add_body(document_body(document, "Details", theme))

    def _add_approval_heading(self, card: Approval, title: str) -> list[DetailBlock]:
        """Adds the title, the reason and the risks. Returns the details, with whatever of those did not fit."""
        evidence, reason = [*card.evidence], prose(card.reason).strip()
        title_font = font(self.title_font_size, bold=True)
        beside_title = CARD_WIDTH - QFontMetrics(title_font).horizontalAdvance(title) - GAP
        if reason and beside_title > 0 and line_count(reason, font(12), beside_title) == 1:
            self.setAccessibleName(title)
            labels = Text(title, title_font, self.theme.ink), Text(reason, font(12), self.theme.faint)
            self.column.addLayout(row(*labels, packed=True))
        elif line_count(reason, font(), CARD_WIDTH) <= REASON_LINES:
            self.add_title(title, reason)
        else:
            self.add_title(title)
            evidence.append(DetailBlock(card.reason, label="the agent's words with this request"))
        return evidence + self._add_risks(card.risks)

    def _add_risks(self, risks: tuple[str, ...]) -> list[DetailBlock]:
        """Returns those that did not fit, for the details."""
        if risks:
            self.column.addWidget(risk_box(risks, self.theme))
        rest = risks[len(risks_that_fit(risks)) :]
        return [DetailBlock("\n".join(f"⚠ {risk}" for risk in rest), label="more warnings")] if rest else []
