"""A reply or a conversation, with tabs for the changes of the turn and of the whole session."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QStackedLayout, QVBoxLayout, QWidget
from shiboken6 import isValid

from clippy.describe.labels import COMPARING, THIS_TURN, WHOLE_SESSION
from clippy.describe.review import changes_card
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Button, Kind, row
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import GAP, Theme, font
from clippy.model import ClippyError
from clippy.model.cards import Review
from clippy.model.changes import Changes, ChangesQuery
from clippy.routes.changes import CHANGES


class ChangeTabs(QWidget):
    """The files are compared each time that a tab of changes is chosen, and at no other time."""

    commented = Signal(str)  # with the quotation

    def __init__(self, first: QWidget, label: str, connection: DaemonConnection, theme: Theme, colour: str) -> None:
        super().__init__()
        self.query = ChangesQuery("")
        self.review: Review | None = None  # whose failed commands go with the turn's changes
        self.current = label
        self._first, self._connection, self._theme, self._colour = first, connection, theme, colour
        self._diff: QWidget | None = None
        self._request = 0
        self._tabs = {name: Button(name, Kind.CHIP, theme, colour) for name in (label, THIS_TURN, WHOLE_SESSION)}
        for name, tab in self._tabs.items():
            tab.setAutoExclusive(True)
            tab.clicked.connect(lambda _=False, name=name: self.choose(name))
        self._tabs[label].setChecked(True)
        self._message = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setFont(font())
        self._message.setStyleSheet(f"color: {theme.faint};")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(GAP)
        column.addLayout(row(*self._tabs.values(), packed=True, gap=4))
        self._stack = QStackedLayout()
        column.addLayout(self._stack, 1)
        self._stack.addWidget(first)
        self._stack.addWidget(self._message)

    def set_colour(self, colour: str) -> None:
        self._colour = colour
        for tab in self._tabs.values():
            tab.set_colour(colour)

    def focus_text(self) -> None:
        (self._stack.currentWidget() or self._first).setFocus()

    def choose_next(self) -> None:
        names = list(self._tabs)
        self.choose(names[(names.index(self.current) + 1) % len(names)])

    def choose(self, name: str) -> None:
        self.current = name
        self._request += 1
        self._tabs[name].setChecked(True)
        if name in (THIS_TURN, WHOLE_SESSION):
            self._say(self._request, COMPARING)
            query = replace(self.query, whole_session=True, item_id="") if name == WHOLE_SESSION else self.query
            fetch = partial(self._connection.client.call, CHANGES, query)
            self._connection.call(fetch, partial(self._show, self._request), partial(self._say, self._request))
        else:
            self._turn_to(self._first)
        if self._diff:
            self._stack.removeWidget(self._diff)
            self._diff.deleteLater()
            self._diff = None

    def _turn_to(self, page: QWidget) -> None:
        shown, focused = self._stack.currentWidget() or self._first, self.window().focusWidget()
        had_focus = focused is not None and shown.isAncestorOf(focused)
        self._stack.setCurrentWidget(page)
        if had_focus:
            page.setFocus()

    def _say(self, request: int, text: str | ClippyError) -> None:
        if isValid(self) and request == self._request:
            self._message.setText(one_line(str(text), 300))
            self._message.setAccessibleName(self._message.text())
            self._turn_to(self._message)

    def _show(self, request: int, changes: Changes) -> None:
        from clippy.desktop.reader.view import ReaderView  # the board opens without the reader's modules

        if isValid(self) and request == self._request:
            card = changes_card(changes, self.review if self.current == THIS_TURN else None)
            view = self._diff = ReaderView(card, self._theme, self._colour)
            view.setAccessibleName(f"{self.current}: {card.title}")
            view.commented.connect(self.commented)
            self._stack.addWidget(view)
            self._turn_to(view)
