from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QPlainTextEdit

from clippy.about import feedback
from clippy.about.feedback import Thumb
from clippy.describe import labels
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Kind
from clippy.desktop.keyboard_hint import KeyboardHint
from clippy.desktop.platform import current_platform
from clippy.desktop.settings.controls import ROW_WIDTH, PaintedButton, side_by_side
from clippy.desktop.settings.page import Page
from clippy.desktop.theme import ON_SESSION_COLOUR, PAPERCLIP_COLOUR, Theme, font
from clippy.model import ClippyError

THUMBS: dict[Thumb, str] = {"up": "Thumbs up", "down": "Thumbs down"}
NOWHERE = "This copy has no feedback address, so nothing is sent. The button copies the text for you to pass on."


@dataclass
class Draft:
    thumb: Thumb | None = None
    text: str = ""


draft = Draft()  # outlives the page and the window


class ThumbButton(PaintedButton):
    """Drawn, since not every computer has an emoji font."""

    def __init__(self, thumb: Thumb, theme: Theme) -> None:
        super().__init__(THUMBS[thumb], theme)
        self.thumb = thumb
        self.setCheckable(True)
        self.setFixedSize(ROW_WIDTH // 2 - 3, 56)

    def paintEvent(self, _: QPaintEvent) -> None:
        theme, chosen = self.theme, self.isChecked()
        resting = theme.hover if self.underMouse() else theme.button
        painter = self.backdrop(PAPERCLIP_COLOUR if chosen else resting)
        painter.setPen(QPen(QColor(ON_SESSION_COLOUR if chosen else theme.ink), 2, j=Qt.PenJoinStyle.RoundJoin))
        painter.setFont(font(13, bold=True))
        painter.drawText(QRect(132, 0, 160, self.height()), Qt.AlignmentFlag.AlignVCenter, self.accessibleName())
        hand = QPainterPath()
        hand.moveTo(-6, -2)
        hand.cubicTo(-2, -5, -1, -9, 0, -13)
        hand.cubicTo(6, -14, 6, -8, 4, -3)
        hand.lineTo(11, -3)
        hand.cubicTo(16, -3, 14, 3, 12, 9)
        hand.quadTo(11, 12, 8, 12)
        hand.lineTo(-6, 12)
        hand.closeSubpath()
        hand.addRoundedRect(QRectF(-13, -2, 7, 14), 2, 2)
        painter.translate(104, self.height() / 2)
        if self.thumb == "down":
            painter.rotate(180)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawPath(hand)


class FeedbackPage(Page):
    about = "How is Clippy doing?"

    def build(self) -> None:
        self._sending, self._url = False, ""
        self._thumbs = [ThumbButton(thumb, self.theme) for thumb in THUMBS]
        self._box = QPlainTextEdit(draft.text, placeholderText="What works, what does not, what is missing")
        self._box.setAccessibleName("Your words")
        KeyboardHint(self._box)
        self._box.setFont(font())
        self._box.setFixedHeight(120)
        self._box.setTabChangesFocus(True)
        group = self.group()
        group.add(side_by_side(*self._thumbs))
        group.add(self._box)

        group = self.group("The whole message")
        self._preview = group.add_code()
        self._where = group.add_note("")
        self._button = self.button(labels.SEND, self._press, kind=Kind.PRIMARY)
        group.add(self._button)
        self._outcome = group.add_note("")

        for button in self._thumbs:
            button.clicked.connect(lambda _=False, thumb=button.thumb: self._pick(thumb))
        self._box.textChanged.connect(self._show_draft)
        self._packaged = feedback.packaged_address()
        self.follow("feedback_url", self._show_address)
        self._show_draft()

    def _show_address(self, url: str) -> None:
        self._url = url or self._packaged
        self._where.show_text(f"It goes to {one_line(self._url, 2000)} when you press Send." if self._url else NOWHERE)
        if self._sending:
            self._button.set_label(labels.SENDING)
        else:
            self._button.set_label(labels.SEND if self._url else labels.COPY_THE_TEXT)

    def _pick(self, thumb: Thumb) -> None:
        draft.thumb = None if draft.thumb == thumb else thumb
        self._show_draft()

    def _show_draft(self) -> None:
        draft.text = self._box.toPlainText()
        for button in self._thumbs:
            button.setChecked(button.thumb == draft.thumb)
        self._show_outcome("")
        try:
            self._preview.show_text(feedback.payload(draft.thumb, draft.text))
        except ClippyError as error:
            self._preview.show_text(str(error))

    def _press(self) -> None:
        if self._sending:
            return
        try:
            payload = feedback.payload(draft.thumb, draft.text)
        except ClippyError as error:
            self._show_outcome(str(error))
            return
        if not (draft.thumb or draft.text.strip()):
            self._show_outcome("Pick a thumb, or write a few words first.")
        elif self._url:
            self._set_sending(True)
            self.error_changed.emit("")
            self.call(partial(feedback.send, self._url, payload), partial(self._sent, Draft(draft.thumb, draft.text)))
        else:
            current_platform().copy_text(payload)
            self._show_outcome("Copied to the clipboard. Nothing was sent.", good=True)

    def _sent(self, sent: Draft, _: None) -> None:
        self._set_sending(False)
        if draft == sent:
            draft.thumb = None
            self._box.clear()
            self._show_draft()
        self._show_outcome("Sent. Thank you!", good=True)

    def undo(self) -> None:
        self._set_sending(False)
        self._show_outcome("That did not go through. Your words are still here.")

    def _set_sending(self, sending: bool) -> None:
        self._sending = sending
        self._show_address(self._url)

    def _show_outcome(self, text: str, *, good: bool = False) -> None:
        self._outcome.show_text(f"✓ {text}" if good else text)
        self._outcome.setStyleSheet(f"color: {self.theme.added if good else self.theme.warning}")
        self._outcome.setVisible(bool(text))
