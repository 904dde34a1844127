from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from clippy.describe.card_actions import Draft
from clippy.describe.text import one_line
from clippy.desktop.cards.body import Body, document_body
from clippy.desktop.cards.code import paged_code
from clippy.desktop.cards.markdown import paged_plain, rendered_document
from clippy.desktop.cards.widgets import Button, Kind, Text, raw_switch, rows_of
from clippy.desktop.keyboard_hint import KeyboardHint
from clippy.desktop.theme import BODY_HEIGHT, CARD_WIDTH, GAP, Theme, font, style_sheet
from clippy.model.cards import DetailBlock

RAW_ROOM = 56  # the width of the Raw switch beside the title


class BalloonContent(QWidget):
    """A column of widgets that fills the balloon. Its body shrinks when there is little room."""

    reshaped = Signal()
    reshaped_by_typing = Signal()  # the user expects this change, so the next press still counts
    edited = Signal()  # its draft has changed
    keyboard_wanted = Signal()  # for a text box that has just opened
    is_risky = False  # the balloon then has another shape
    title_font_size = 16

    def __init__(self, theme: Theme, colour: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.theme, self.colour = theme, colour
        self.body: Body | None = None
        self.text_box: QPlainTextEdit | None = None
        self.tallest_body = BODY_HEIGHT
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(GAP)
        self.setFixedWidth(CARD_WIDTH)
        self.problem = Text("", font(12, bold=True), theme.danger)
        self.problem.hide()
        self._input_filter: QObject | None = None

    @cached_property
    def waiting(self) -> Text:
        """Says how many cards wait behind this content."""
        return Text("", font(12, bold=True), self.theme.warning)

    def add_hidden_parts(self) -> None:
        """Adds whatever was left out so that the content could appear sooner. A second call does nothing."""

    def filter_input(self, input_filter: QObject) -> None:
        """Sends the events of each of its widgets through the filter. That includes the hidden parts, once added."""
        self._input_filter = input_filter
        for widget in self.findChildren(QWidget):
            widget.installEventFilter(input_filter)

    def apply_style(self) -> None:
        self.setStyleSheet(style_sheet(self.theme, self.colour))

    def fit(self, room: int) -> None:
        if self.body:
            self.body.setFixedHeight(0)
            self.column.invalidate()
            self.body.fit(min(self.tallest_body, room - self.column.sizeHint().height()))
        self.column.invalidate()
        self.setFixedHeight(self.column.sizeHint().height())

    def show_accepts_presses(self, accepts: bool) -> None:
        """Dims the buttons while presses are ignored."""
        for button in self.findChildren(Button):
            button.show_accepts_presses(accepts)

    def handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        """Returns whether the key was used. It gets each key before the focused widget does."""
        return False

    def focus_text_box(self) -> None:
        if self.text_box:
            self.text_box.setFocus()
            self.text_box.moveCursor(QTextCursor.MoveOperation.End)

    def show_error(self, problem: str) -> None:
        """Shows why a press failed, or clears the message if `problem` is empty. Enables the buttons again."""
        self.setEnabled(True)
        self.problem.show_text(one_line(problem, 300))
        self.problem.setVisible(bool(problem))
        self.reshaped.emit()

    def add_line(self, colour: str) -> Text:
        """Adds a line of small text for `show_text`. It takes no room while it is empty."""
        line = Text("", font(12), colour)
        line.hide()
        self.column.addWidget(line)
        return line

    def show_text(self, line: Text, text: str, *, by_typing: bool = False) -> None:
        if text != line.accessibleName():
            line.show_text(text)
            line.setVisible(bool(text))
            if by_typing:
                self.reshaped_by_typing.emit()
            else:
                self.reshaped.emit()

    def add_title(self, title: str, explanation: str = "") -> None:
        self.setAccessibleName(title)
        self.column.addWidget(Text(title, font(self.title_font_size, bold=True), self.theme.ink))
        if explanation:
            self.column.addWidget(Text(explanation, font(), self.theme.faint))

    def add_markdown(self, title: str, source: str) -> None:
        """Adds a title, the rendered text, and a switch that shows the source."""

        def switch(is_raw: bool) -> None:
            body.show_document(raw() if is_raw else rendered)
            self.reshaped.emit()

        rendered = rendered_document(source, self.theme) or paged_plain(source)
        raw = cache(partial(paged_code, [DetailBlock(source)], self.theme))
        body = document_body(rendered, "Details", self.theme)
        button = raw_switch(self.theme, self.colour)
        button.toggled.connect(switch)
        self.setAccessibleName(title)
        heading = QHBoxLayout()
        heading.addWidget(Text(title, font(self.title_font_size, bold=True), self.theme.ink, CARD_WIDTH - RAW_ROOM), 1)
        heading.addWidget(button, 0, Qt.AlignmentFlag.AlignBottom)
        self.column.addLayout(heading)
        self.add_body(body)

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
        box.textChanged.connect(self.edited)
        box.moveCursor(QTextCursor.MoveOperation.End)
        KeyboardHint(box)
        self.column.addWidget(box)
        self.text_box = box
        return box

    def button(self, label: str, kind: Kind, action: Callable[[], object], small_print: str = "") -> Button:
        made = Button(label, kind, self.theme, self.colour, small_print)
        made.clicked.connect(lambda: action())
        return made
