"""The reader's window: a card's details at any size, with the card's own buttons."""

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from clippy.describe import keys
from clippy.describe.card_actions import GUARD_SECS, Draft
from clippy.describe.labels import REPLY
from clippy.describe.review import is_same_card
from clippy.describe.sessions import who_asks
from clippy.describe.text import one_line
from clippy.desktop.cards.answers import AnswerPanel
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.heading import fitted_parts, risk_box
from clippy.desktop.cards.outline import BAND, paint_stripes
from clippy.desktop.cards.widgets import TEXT_BOXES, Text, key_name
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.reader.changes import ChangeTabs
from clippy.desktop.reader.view import ReaderView
from clippy.desktop.theme import GAP, PADDING, Theme, font, style_sheet
from clippy.model.cards import Review, risks_of
from clippy.model.changes import ChangesQuery
from clippy.model.snapshot import Item, Session

SIZE, MIN_SIZE = QSize(1040, 760), QSize(640, 440)


class ReaderWindow(QWidget):
    closed = Signal()

    def __init__(
        self,
        item: Item,
        session: Session,
        draft: Draft,
        theme: Theme,
        footer: Footer,
        size: QSize,
        connection: DaemonConnection | None = None,
    ) -> None:
        """With a `connection`, a review has tabs for its changes."""
        super().__init__()
        self.item, self.theme, self.footer = item, theme, footer
        card, self._colour = item.card, session.colour
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setStyleSheet(style_sheet(theme, session.colour))
        self.setWindowTitle(f"{one_line(card.title, 80)} · {one_line(session.project, 40)} — Clippy")
        self.view = ReaderView(card, theme, session.colour)
        panel = self.panel = AnswerPanel(card, session, draft, theme)
        has_options = panel.add_options()
        self.setMinimumSize(MIN_SIZE + QSize(panel.width() if has_options else 0, 0))
        panel.add_answers(self.view)
        panel.connect_footer(footer)
        footer.reader.hide()
        self.view.commented.connect(panel.start_comment)
        self.tabs: ChangeTabs | None = None
        if connection and isinstance(card, Review):
            self.tabs = ChangeTabs(self.view, REPLY, connection, theme, session.colour)
            self.tabs.query, self.tabs.review = ChangesQuery(session.id, item.id), card
            self.tabs.commented.connect(panel.start_comment)
        panel.reshaped.connect(self._fit)
        panel.reshaped_by_typing.connect(self._fit)
        self._who_asks = who_asks(session, item)
        self._who = Text("", font(12, bold=True), theme.faint)
        self._title = Text("", font(16, bold=True), theme.ink)
        self._countdown = Text("", font(12, bold=True), theme.danger)

        column = QVBoxLayout(self)
        column.setContentsMargins(PADDING, BAND + GAP if panel.is_risky else 14, PADDING, GAP)
        column.setSpacing(6)
        for label in (self._who, self._title):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            column.addWidget(label)
        if risks := risks_of(card):
            column.addWidget(risk_box(risks, theme, MIN_SIZE.width() - 2 * PADDING))
        answers = QVBoxLayout()
        answers.setSpacing(GAP // 2)
        answers.addStretch()
        for widget in (self._countdown, panel, footer):
            answers.addWidget(widget, 0, Qt.AlignmentFlag.AlignRight)
        # Options need height, so they stand beside the text.
        middle = QBoxLayout(QBoxLayout.Direction.LeftToRight if has_options else QBoxLayout.Direction.TopToBottom)
        middle.setSpacing(PADDING if has_options else GAP)
        middle.addWidget(self.tabs or self.view, 1)
        middle.addLayout(answers)
        column.addLayout(middle, 1)
        self._has_options = has_options
        self.show_countdown("")
        self.resize(size)
        for control in (*panel.findChildren(QWidget), *footer.findChildren(QWidget)):
            control.installEventFilter(self)
        # The second click of a double click on Open could land on a button here.
        self._guard = QTimer(self, singleShot=True)
        self._guard.start(round(1000 * GUARD_SECS))
        self.view.focus_text()

    @property
    def ignores_presses(self) -> bool:
        return self._guard.isActive()

    def shows(self, item: Item) -> bool:
        return item.id == self.item.id and is_same_card(self.item.card, item.card)

    def show_countdown(self, countdown: str) -> None:
        self._countdown.show_text(countdown)
        self._countdown.setVisible(bool(countdown))

    def _fit(self) -> None:
        self.panel.fit(self.height() - 150 if self._has_options else self.height() // 2)

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._handle_key(event, in_text_box=isinstance(target, TEXT_BOXES))
        return event.type() == QEvent.Type.MouseButtonPress and self.ignores_presses

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets the keys that the text did not use."""
        focused = self.focusWidget()
        if key_name(event) == "esc" and isinstance(focused, TEXT_BOXES):
            (self.tabs or self.view).focus_text()
        elif key_name(event) == keys.CHANGES.on_desktop and self.tabs:
            self.tabs.choose_next()
        elif key_name(event) in ("esc", "ctrl+w"):
            if not event.isAutoRepeat():
                self.close()
        elif not (focused and (self.panel.isAncestorOf(focused) or self.footer.isAncestorOf(focused))):
            self._handle_key(event, in_text_box=isinstance(focused, TEXT_BOXES))

    def _handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        if self.ignores_presses and key_name(event).startswith("ctrl+"):
            return not in_text_box
        return any(part.handle_key(event, in_text_box=in_text_box) for part in (self.panel, self.footer))

    def resizeEvent(self, _: QResizeEvent) -> None:
        room = self.width() - 2 * PADDING
        self._who.setText(fitted_parts(self._who_asks, self._who.font(), room))
        self._who.setAccessibleName(self._who_asks)
        self._title.set_width(room)
        self._title.show_text(one_line(self.item.card.title, 400))
        self._fit()

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor(self.theme.paper))
        if self.panel.is_risky:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self.rect())
            paint_stripes(painter, QRect(0, 0, self.width(), BAND))
        else:
            painter.fillRect(0, 0, self.width(), 4, QColor(self._colour))

    def closeEvent(self, _: QCloseEvent) -> None:
        self.closed.emit()
