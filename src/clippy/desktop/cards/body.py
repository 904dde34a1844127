"""The part of a card that scrolls, and says so."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument, QTextOption
from PySide6.QtWidgets import QAbstractScrollArea, QTextEdit, QVBoxLayout, QWidget

from clippy.desktop.cards.widgets import Button, Kind
from clippy.desktop.theme import CARD_WIDTH, Theme

SCROLL_BAR = 10
TEXT_WIDTH = CARD_WIDTH - 2 - SCROLL_BAR
LEAST_HEIGHT = 72
LONG_WORD = 2000


class Body(QWidget):
    def __init__(self, view: QAbstractScrollArea, natural_height: int, theme: Theme) -> None:
        super().__init__()
        self.view, self.natural_height = view, natural_height
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more = Button("▼ More below", Kind.WARNING, theme, theme.warning)
        self.more.clicked.connect(self._turn_page)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(view)
        layout.addWidget(self.more)
        view.verticalScrollBar().valueChanged.connect(self._say_what_is_hidden)
        view.verticalScrollBar().rangeChanged.connect(self._say_what_is_hidden)

    def fit(self, room: int) -> None:
        overflows = self.natural_height > max(room, LEAST_HEIGHT)
        policy = Qt.ScrollBarPolicy
        self.view.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if overflows else policy.ScrollBarAlwaysOff)
        self.more.setVisible(overflows)
        self.setFixedHeight(max(room, LEAST_HEIGHT) if overflows else self.natural_height)

    def _say_what_is_hidden(self) -> None:
        bar = self.view.verticalScrollBar()
        below = bar.maximum() - bar.value()
        lines = math.ceil(below / self.view.fontMetrics().lineSpacing())
        self.more.set_label(f"▼ {lines} more line{'s' * (lines != 1)} below" if below else "▲ The end. More above")

    def _turn_page(self) -> None:
        bar = self.view.verticalScrollBar()
        bar.setValue(0 if bar.value() == bar.maximum() else bar.value() + bar.pageStep() * 9 // 10)


def document_body(document: QTextDocument, name: str, theme: Theme) -> Body:
    option = document.defaultTextOption()
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    option.setTabStopDistance(32)
    document.setDefaultTextOption(option)
    document.setDocumentMargin(10)
    view = QTextEdit(readOnly=True)
    view.setAccessibleName(name)
    view.setFont(document.defaultFont())
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
    # One width, with or without the scroll bar: a long text is laid out once, and never cut off at the side.
    view.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
    view.setLineWrapColumnOrWidth(TEXT_WIDTH)
    # Looking for a word's end is quadratic in a very long word.
    longest_word = max(map(len, document.toRawText().split()), default=0)
    modes = QTextOption.WrapMode
    view.setWordWrapMode(modes.WrapAnywhere if longest_word > LONG_WORD else modes.WrapAtWordBoundaryOrAnywhere)
    document.setParent(view)
    view.setDocument(document)
    return Body(view, math.ceil(document.size().height()) + 2, theme)
