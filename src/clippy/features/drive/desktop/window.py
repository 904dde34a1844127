"""A driven session's window: a header, the transcript and the composer. Closing it leaves the session running."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QGuiApplication,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShortcut,
    QTextCursor,
)
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget
from shiboken6 import isValid

from clippy.client.drives import DriveClient
from clippy.describe import keys, labels
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, raw_switch, with_ctrl
from clippy.desktop.composer import Composer
from clippy.desktop.geometry import leave_room_for_cards
from clippy.desktop.menu_actions import MenuActions
from clippy.desktop.settings.buddy_preview import BuddyPreview
from clippy.desktop.settings.controls import discard
from clippy.desktop.theme import GAP, PADDING, font, style_sheet, theme_for
from clippy.desktop.transcript.conversation import ConversationView
from clippy.features.drive.labels import status_text
from clippy.model import ClippyError
from clippy.model.conversation import ConversationUpdate
from clippy.model.drafts import DRIVE
from clippy.model.drive import DriveInfo
from clippy.model.snapshot import Pose, Snapshot

SIZE, MIN_SIZE = (720, 760), (520, 380)


class DriveWindow(QWidget):
    def __init__(self, drive: DriveInfo, menu_actions: MenuActions) -> None:
        super().__init__()
        self.drive, self.menu_actions, self.snapshot = drive, menu_actions, menu_actions.snapshot
        self.client = DriveClient(menu_actions.client.paths)
        self.theme = theme_for(self.snapshot.settings)
        self.view = ConversationView(menu_actions.connection, self.theme, drive.colour)
        self.view.empty_text = "What shall we do?"
        self.composer = Composer()
        self._error_text = ""
        self._deleting = self._in_view = False
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setMinimumSize(*MIN_SIZE)
        self.resize(SIZE[0], min(SIZE[1], self.screen().availableGeometry().height() - 60))
        leave_room_for_cards(self)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addWidget(self.view, 1)
        self._build()

        self._drafts = menu_actions.connection.drafts
        self._draft_key = DRIVE + drive.id
        self.composer.setPlainText(self._drafts[self._draft_key].note)
        self.composer.moveCursor(QTextCursor.MoveOperation.End)
        self.composer.textChanged.connect(lambda: self._drafts.set_note(self._draft_key, self.composer.toPlainText()))
        self.composer.submitted.connect(self._send)
        QShortcut(QKeySequence("Ctrl+W"), self, self.close)
        QShortcut(QKeySequence(keys.STOP.label), self, self._stop_turn)
        QShortcut(QKeySequence("Ctrl+."), self, self._stop_turn)  # the key of release 0.1
        self.view.updated.connect(self._apply_update)
        self.view.ended.connect(self._on_stream_ended)
        menu_actions.connection.snapshot.connect(self._show_snapshot)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._refresh)
        self.view.follow(drive.id)
        self.composer.setFocus()

    def _on_stream_ended(self, error: ClippyError | None) -> None:
        if error:
            self._show_error(error)
        else:
            self.close()

    def _apply_update(self, update: ConversationUpdate) -> None:
        self.drive = update.drive or self.drive
        self._report_in_view()
        self._refresh()

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._refresh()

    def _build(self) -> None:
        """Builds all but the transcript and the composer, which keep their state when the theme changes."""
        theme, drive_id = self.theme, self.drive.id
        self.setStyleSheet(style_sheet(theme, self.drive.colour))
        self._preview = BuddyPreview("xs")
        self._title = Text("", font(16, bold=True), theme.ink, 4000)
        self._status = Text("", font(12), theme.faint, 4000)
        self._end = self._button(
            "End session", Kind.PLAIN_SMALL, lambda: self._call(partial(self.client.end, drive_id))
        )
        self._delete = self._button("Delete…", Kind.QUIET, partial(self._ask_to_delete, True))
        self._really = self._button(
            "Delete for good", Kind.WARNING, lambda: self._call(partial(self.client.delete, drive_id))
        )
        self._keep = self._button("Keep it", Kind.PLAIN_SMALL, partial(self._ask_to_delete, False))
        text_column = QVBoxLayout()
        text_column.setSpacing(2)
        text_column.addStretch()
        for label in (self._title, self._status):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            text_column.addWidget(label)
        text_column.addStretch()
        self._head = QWidget()
        head = QHBoxLayout(self._head)
        head.setContentsMargins(PADDING - 4, GAP, PADDING, GAP + 3)
        head.addWidget(self._preview)
        head.addLayout(text_column, 1)
        for button in (self._end, self._really, self._keep, self._delete):
            head.addWidget(button)

        self._waiting = self._button("", Kind.WARNING, partial(self.menu_actions.show, drive_id))
        self._problem = Text("", font(12, bold=True), theme.danger, MIN_SIZE[0] - 2 * PADDING)
        self._receipt = Text("", font(12), theme.faint, MIN_SIZE[0] - 2 * PADDING)
        self._plan = self._button("Plan first", Kind.CHIP, self._switch_planning)
        self._stop = self._button(labels.STOP, Kind.PLAIN, self._stop_turn, with_ctrl(keys.STOP.letter))
        send = self._button(labels.SEND, Kind.PRIMARY, self._send)
        buttons = QHBoxLayout()
        raw = raw_switch(theme, self.drive.colour)
        raw.setChecked(self.view.is_raw)
        raw.toggled.connect(self.view.show_raw)
        buttons.addWidget(self._plan)
        buttons.addWidget(raw)
        buttons.addWidget(Text("Shift+Enter for a new line", font(12), theme.faint), 1)
        send.setFixedWidth(92)
        buttons.addWidget(self._stop)
        buttons.addWidget(send)
        self._foot = QWidget()
        foot = QVBoxLayout(self._foot)
        foot.setContentsMargins(PADDING, 12, PADDING, 12)
        foot.setSpacing(GAP)
        for widget in (self._waiting, self._problem, self.composer, self._receipt):
            foot.addWidget(widget)
        foot.addLayout(buttons)
        self._column.insertWidget(0, self._head)
        self._column.addWidget(self._foot)
        order = (
            self.view,
            self._waiting,
            self.composer,
            send,
            self._stop,
            self._plan,
            raw,
            self._end,
            self._really,
            self._keep,
            self._delete,
        )
        for before, after in pairwise(order):
            self.setTabOrder(before, after)
        self._refresh()

    def _button(self, label: str, kind: Kind, action: Callable[[], object], shortcut: str = "") -> Button:
        made = Button(label, kind, self.theme, self.drive.colour, keys=shortcut)
        made.clicked.connect(lambda: action())
        return made

    def _refresh(self) -> None:
        drive, session, settings = self.drive, self.snapshot.session(self.drive.id), self.snapshot.settings
        if (theme := theme_for(settings)) is not self.theme:
            self.theme = theme
            old = (self._head, self._foot)
            was_typing = self.focusWidget() is self.composer
            self.view.restyle(theme, drive.colour)
            self._build()
            for widget in old:
                discard(widget)
            if was_typing:
                self.composer.setFocus()
            self.update()
            return
        title = " · ".join(
            filter(None, (session.name if session else "", one_line(drive.project, 40), drive.agent_label))
        )
        self.setWindowTitle(f"{title} — Clippy")
        room = self.width() - 300
        self._title.show_text(elided(title, self._title.font(), room))
        self._status.show_text(elided(status_text(drive, session), self._status.font(), room))
        character = session.outfit.character if session else settings.character
        self._preview.show_character(character, session.pose if session else Pose.SLEEP, drive.colour)
        self._end.setVisible(drive.running and not self._deleting)
        self._delete.setVisible(not self._deleting)
        self._really.setVisible(self._deleting)
        self._keep.setVisible(self._deleting)
        is_asking = session is not None and session.urgent
        self._waiting.setVisible(is_asking)
        self._waiting.set_label(f"{session.name} {session.activity}: show the card" if session and is_asking else "")
        self._problem.show_text(self._error_text)
        self._problem.setVisible(bool(self._error_text))
        self._receipt.show_text(one_line(session.receipt, 300) if session else "")
        self._receipt.setVisible(bool(self._receipt.text()))
        self._plan.setChecked(drive.planning)
        self._stop.setVisible(drive.busy or is_asking)

    def _send(self) -> None:
        def put_back(error: ClippyError) -> None:
            text = prompt + self._drafts[self._draft_key].note
            if isValid(self):
                self._show_error(error)
                self.composer.setPlainText(text)
            else:
                self._drafts.set_note(self._draft_key, text)
                self.menu_actions.card_controller.setup.show_error(error)

        prompt = self.composer.toPlainText()
        self.composer.clear()
        self.view.go_to_end()
        self._call(partial(self.client.prompt, self.drive.id, prompt), put_back)

    def _stop_turn(self) -> None:
        self._call(partial(self.client.stop, self.drive.id))

    def _switch_planning(self) -> None:
        self._call(partial(self.client.plan, self.drive.id, self._plan.isChecked()))

    def _ask_to_delete(self, deleting: bool) -> None:
        self._deleting = deleting
        self._refresh()
        (self._keep if deleting else self.composer).setFocus()

    def _call(self, work: Callable[[], object], failed: Callable[[ClippyError], None] | None = None) -> None:
        self._error_text = ""
        self.menu_actions.connection.call(work, failed=failed or self._show_error)

    def _show_error(self, error: ClippyError) -> None:
        if isValid(self):
            self._error_text = one_line(str(error), 300)
            self._refresh()

    def _report_in_view(self) -> None:
        in_view = self.isVisible() and self.isActiveWindow()
        if in_view != self._in_view:
            self._in_view = in_view
            self.menu_actions.connection.call(partial(self.client.set_in_view, self.drive.id, in_view))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._report_in_view()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._refresh()

    def paintEvent(self, _: QPaintEvent) -> None:
        painter, middle = QPainter(self), self.view.geometry()
        painter.fillRect(self.rect(), QColor(self.theme.paper))
        painter.fillRect(middle, QColor(self.theme.well))
        painter.fillRect(0, middle.top() - 3, self.width(), 3, QColor(self.drive.colour))
        painter.fillRect(0, middle.bottom() + 1, self.width(), 1, QColor(self.theme.line))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.view.stop()
        super().closeEvent(event)
