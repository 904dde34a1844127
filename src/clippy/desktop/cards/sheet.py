from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from clippy.describe.offers import Draft
from clippy.describe.text import one_line
from clippy.desktop.cards.body import Body
from clippy.desktop.cards.widgets import Button, Kind, Text, rows_of
from clippy.desktop.theme import BODY_HEIGHT, CARD_WIDTH, GAP, Theme, font


class Sheet(QWidget):
    """A column of parts that fills the balloon. Its body gives way when there is little room."""

    reshaped = Signal()

    def __init__(self, theme: Theme, colour: str) -> None:
        super().__init__()
        self.theme, self.colour = theme, colour
        self.body: Body | None = None
        self.tallest_body = BODY_HEIGHT
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(GAP)
        self.setFixedWidth(CARD_WIDTH)
        self.problem = Text("", font(12, bold=True), theme.danger)
        self.problem.hide()
        self.waiting = Text("", font(12, bold=True), theme.warning)  # what this sheet is keeping out of sight

    def fit(self, room: int) -> None:
        if self.body:
            self.body.setFixedHeight(0)
            self.column.invalidate()
            self.body.fit(min(self.tallest_body, room - self.column.sizeHint().height()))
        self.column.invalidate()
        self.setFixedHeight(self.column.sizeHint().height())

    def complain(self, problem: str) -> None:
        """Say why a press did not go through, if it did not, and allow another."""
        self.setEnabled(True)
        self.problem.say(one_line(problem, 300))
        self.problem.setVisible(bool(problem))
        self.reshaped.emit()

    def add_title(self, title: str, explanation: str = "") -> None:
        self.setAccessibleName(title)
        self.column.addWidget(Text(title, font(16, bold=True), self.theme.ink))
        if explanation:
            self.column.addWidget(Text(explanation, font(), self.theme.faint))

    def add_body(self, body: Body) -> None:
        self.body = body
        self.column.addWidget(body)

    def add_chips(self, chips: Sequence[QWidget]) -> None:
        for line in rows_of(chips, CARD_WIDTH):
            self.column.addLayout(line)

    def add_text_box(self, name: str, hint: str, draft: Draft, lines: int = 2) -> QPlainTextEdit:
        box = QPlainTextEdit(draft.note, placeholderText=hint, tabChangesFocus=True)
        box.setAccessibleName(name)
        box.setFont(font())
        box.setFixedHeight(lines * QFontMetrics(font()).lineSpacing() + 18)
        box.textChanged.connect(lambda: setattr(draft, "note", box.toPlainText()))
        self.column.addWidget(box)
        return box

    def button(self, label: str, kind: Kind, action: Callable[[], object], small_print: str = "") -> Button:
        made = Button(label, kind, self.theme, self.colour, small_print)
        made.clicked.connect(lambda: action())
        return made
