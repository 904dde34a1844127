"""The board's window: the filter and the cost on top, the sessions on the left, and the selected one on the right."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QGuiApplication, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QStackedLayout, QVBoxLayout, QWidget
from shiboken6 import isValid

from clippy.client.board import REFRESH_SECS, board_figures
from clippy.describe import keys
from clippy.describe.board_list import FILTER_HINT, HEADING, BoardList, forecasts, headline
from clippy.desktop.cards.widgets import Text, key_name, with_ctrl
from clippy.desktop.menu_actions import MenuActions
from clippy.desktop.theme import GAP, PADDING, PAPERCLIP_COLOUR, font, style_sheet, theme_for
from clippy.features.board.desktop.cost_strip import CostStrip
from clippy.features.board.desktop.detail import SessionDetail
from clippy.features.board.desktop.label import Label
from clippy.features.board.desktop.session_list import SessionList
from clippy.features.board.desktop.waits_button import WaitsButton
from clippy.model import ClippyError
from clippy.model.board import BoardFigures
from clippy.model.snapshot import Item, Snapshot

TITLE = "Clippy board"
SIZE, FRAME = QSize(1440, 860), QSize(16, 48)  # the frame is room for the window manager's title bar
LIST_WIDTHS = (300, 460)
PAGE_ROWS = 5


class BoardWindow(QWidget):
    """It is deleted when it closes, along with its timers and its stream."""

    closed = Signal()
    detail: SessionDetail

    def __init__(self, menu_actions: MenuActions) -> None:
        super().__init__()
        self._connection, self._cards = menu_actions.connection, menu_actions.card_controller
        self._snapshot = menu_actions.snapshot
        self.board, self.figures = BoardList(), BoardFigures()
        self._problem = ""
        self._is_painted = self._is_closed = self._is_asking = False
        self._content: QWidget | None = None
        self._refresh_timer = QTimer(self, singleShot=True, interval=1000 * REFRESH_SECS)
        self._refresh_timer.timeout.connect(self._ask_for_figures)
        self.setWindowTitle(TITLE)
        self.setAccessibleName(TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._outer = QVBoxLayout(self)
        self._outer.setContentsMargins(PADDING, 14, PADDING, GAP)
        self.resize(SIZE.boundedTo(self.screen().availableGeometry().size() - FRAME))
        self._build()
        self._connection.snapshot.connect(self._show_snapshot)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)

    def _build(self) -> None:
        theme = self._theme = theme_for(self._snapshot.settings)
        if self._content:
            self.detail.conversation.stop()
            self._content.hide()
            self._content.deleteLater()
        self.setStyleSheet(style_sheet(theme, PAPERCLIP_COLOUR))
        self._headline, self._count = Label(font(24, bold=True), theme.ink), Label(font(13), theme.faint)
        self._waits = WaitsButton(theme)
        self._waits.clicked.connect(self._go_to_wait)
        self.filter = QLineEdit(self.board.query, placeholderText=FILTER_HINT)
        self.filter.setAccessibleName("Filter")
        self.filter.setFont(font())
        self.filter.setFixedHeight(34)
        self.filter.installEventFilter(self)
        self.filter.textChanged.connect(self._set_query)
        self.sessions = SessionList(self.board, theme)
        self.sessions.setMinimumWidth(LIST_WIDTHS[0])
        self.sessions.pressed.connect(self._press_row)
        self.sessions.pointer_left.connect(self._refresh)
        self._costs = CostStrip(theme)
        self.detail = SessionDetail(self._connection, theme, self._cards.setup.show_error)
        self.detail.left.connect(self.filter.setFocus)
        self.detail.composer.installEventFilter(self)  # a text box would take Ctrl+K and Ctrl+E for editing
        self.detail.card_pane.reader_wanted.connect(self._open_reader)
        self._empty = Text("", font(14), theme.faint)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._lay_out()
        self.filter.setFocus()
        self._refresh()

    def _lay_out(self) -> None:
        self._content = QWidget()
        head, grid, self._right = QVBoxLayout(), QGridLayout(self._content), QStackedLayout()
        head.setSpacing(2)
        head.addWidget(self._headline)
        head.addWidget(self._count)
        head.addStretch()
        head.addWidget(self._waits, 0, Qt.AlignmentFlag.AlignLeft)
        head.addWidget(self.filter)
        for widget in (self.filter, self.sessions):
            widget.setMaximumWidth(LIST_WIDTHS[1])
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(PADDING)
        grid.setVerticalSpacing(GAP)
        grid.addLayout(head, 0, 0)
        grid.addWidget(self._costs, 0, 1)
        grid.addWidget(self.sessions, 1, 0)
        grid.addLayout(self._right, 1, 1)
        self._right.addWidget(self._empty)
        self._right.addWidget(self.detail)
        chords = [f"{with_ctrl(key.letter)} {key.action}" for key in (keys.PROMPT, keys.NEXT_VIEW, keys.ENDED_TODAY)]
        hints = "   ·   ".join(["↑↓ select", "Enter answer", *chords, "Esc back"])
        grid.addWidget(Label(font(11), self._theme.faint, hints), 2, 0, 1, 2)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 2)
        self._outer.addWidget(self._content)

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._follow_theme()
        self._refresh()
        self._resume_figures()

    @property
    def _is_hidden(self) -> bool:
        return self._is_closed or self._snapshot.presenting or self.isMinimized()

    def _resume_figures(self) -> None:
        if self._is_painted and not self._refresh_timer.isActive():
            self._ask_for_figures()

    def _follow_theme(self) -> None:
        if not self._is_closed and theme_for(self._snapshot.settings) is not self._theme:
            self._build()
            self.update()

    def _refresh(self) -> None:
        if not self._is_hidden:
            self.board.update(self._snapshot, self.figures, time.time(), self.sessions.pointed)
        self._draw()

    def _draw(self) -> None:
        if self._is_closed:
            return
        snapshot, received_at, board = self._snapshot, self._cards.received_at, self.board
        if self._is_hidden:  # this ends the conversation's stream and the countdowns
            self._waits.show_waits(Snapshot(), received_at, "")
            self.detail.show_row(None, snapshot, received_at)
            return
        self._waits.show_waits(snapshot, received_at, board.selected)
        for label, text in zip((self._headline, self._count), headline(snapshot), strict=True):
            label.show_text(text)
        self._costs.show_figures(self.figures, forecasts(self.figures, snapshot, time.time()), self._problem)
        self.sessions.refresh()
        if self._is_painted:
            is_on_heading = board.selected == HEADING
            self._empty.show_text(
                "Enter shows or hides the sessions that ended." if is_on_heading else board.empty_text
            )
            self._right.setCurrentWidget(self.detail if board.row else self._empty)
            self.detail.show_row(board.row, snapshot, received_at)

    def _ask_for_figures(self) -> None:
        if self._is_hidden or self._is_asking:
            return
        self._is_asking = True
        fetch = partial(board_figures, self._connection.client, [each.id for each in self._snapshot.sessions])
        self._connection.call(fetch, self._show_figures, self._show_figures)

    def _show_figures(self, figures: BoardFigures | ClippyError) -> None:
        self._is_asking = False
        if isValid(self) and not self._is_closed:
            self._problem = str(figures) if isinstance(figures, ClippyError) else ""
            self.figures = figures if isinstance(figures, BoardFigures) else self.figures
            self._refresh()
            self._refresh_timer.start()

    def _set_query(self, query: str) -> None:
        self.board.set_query(query, self._snapshot, self.figures, time.time())
        self._draw()
        self.sessions.reveal_selection()

    def _press_row(self, index: QModelIndex) -> None:
        self.filter.setFocus()
        if self.board.entries[index.row()] is None:
            self._fold()
        else:
            self.board.select(index.row())
            self._draw()

    def _step(self, by: int) -> None:
        self.board.step(by)
        self._draw()
        self.sessions.reveal_selection()

    def _go_to_wait(self) -> None:
        self.filter.setFocus()
        self.board.go_to_wait(self._snapshot, self.figures, time.time())
        self.filter.setText(self.board.query)
        self._draw()
        self.sessions.reveal_selection()

    def _fold(self) -> None:
        self.board.is_unfolded = not self.board.is_unfolded
        self.board.update(self._snapshot, self.figures, time.time())
        self._draw()

    def _enter(self) -> None:
        if self.board.selected == HEADING:
            self._fold()
        elif self.board.row:
            self.detail.enter()

    def _next_view(self) -> None:
        self.detail.tabs.choose_next()
        self.detail.tabs.focus_text()

    def _go_back(self) -> None:
        if self.focusWidget() is not self.filter:
            self.filter.setFocus()
        elif self.filter.text():
            self.filter.clear()
        else:
            self.close()

    def _open_reader(self, item: Item) -> None:
        self._cards.open_item(item)
        self._cards.open_reader()

    def _handle_key(self, event: QKeyEvent) -> bool:
        key, detail = key_name(event), self.detail
        steps = {"up": -1, "down": 1, "pgup": -PAGE_ROWS, "pgdown": PAGE_ROWS}
        actions: dict[str, Callable[[], object]] = {
            "esc": self._go_back,
            "ctrl+w": self.close,
            keys.ENDED_TODAY.on_desktop: self._fold,
            keys.NEXT_WAITING.on_desktop: self._go_to_wait,
        }
        if self.board.row:
            actions |= {
                keys.PROMPT.on_desktop: detail.write_prompt,
                keys.NEXT_VIEW.on_desktop: self._next_view,
                keys.GO_TO.on_desktop: detail.go_or_resume,
                keys.STOP.on_desktop: detail.stop.click,
            }
            if detail.tabs.isAncestorOf(self.focusWidget() or self):
                actions[keys.CHANGES.on_desktop] = self._next_view
        if self.focusWidget() is self.filter:
            actions |= {"return": self._enter, "enter": self._enter}
            if key in steps:
                self._step(steps[key])
                return True
        if key in actions and not event.isAutoRepeat():
            actions[key]()
        return key in actions

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        return event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._handle_key(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that the focused part did not use."""
        self._handle_key(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and not self._is_closed:
            # This hides the card, and Qt crashes if the window that had the keyboard is destroyed during this event.
            QTimer.singleShot(0, self, self._report_use)
            self.detail.card_pane.set_in_use(self.isActiveWindow())
            self.detail.load_draft()
        elif event.type() == QEvent.Type.WindowStateChange:
            self._show_snapshot(self._snapshot)

    def _report_use(self) -> None:
        self._cards.set_board_in_use(self.isActiveWindow() and not self._is_closed)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._theme.paper))
        if not self._is_painted:  # the rows appear first, and the slower parts follow
            self._is_painted = True
            QTimer.singleShot(0, self, self._draw)
            QTimer.singleShot(0, self, self._ask_for_figures)

    def closeEvent(self, _: QCloseEvent) -> None:
        self._is_closed = True
        self._refresh_timer.stop()
        self.detail.conversation.stop()
        self._cards.set_board_in_use(False)
        self.closed.emit()
