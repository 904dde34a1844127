"""The selected session: its conversation or changes, its card, its next prompt, and what can be done to it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget
from shiboken6 import isValid

from clippy.client.board import resume
from clippy.client.drives import DriveClient
from clippy.describe import keys, labels
from clippy.describe.board_list import (
    NO_PROMPTS,
    has_history,
    has_terminal,
    is_in_turn,
    short_name,
    title_of,
)
from clippy.describe.board_rows import BoardRow
from clippy.describe.comments import with_comment
from clippy.describe.sessions import name_and_who
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Button, Kind, with_ctrl
from clippy.desktop.composer import Composer
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.reader.changes import ChangeTabs
from clippy.desktop.theme import GAP, PAPERCLIP_COLOUR, RADIUS, Theme, font
from clippy.desktop.transcript.conversation import ConversationView
from clippy.features.board.desktop.card_pane import CardPane
from clippy.features.board.desktop.day_loader import DayLoader
from clippy.features.board.desktop.day_strip import DayStrip
from clippy.features.board.desktop.label import Label
from clippy.model import ClippyError
from clippy.model.cards import Review
from clippy.model.changes import ChangesQuery
from clippy.model.drafts import CHAT
from clippy.model.snapshot import Snapshot


class SessionDetail(QWidget):
    left = Signal()  # the focus needs another place

    def __init__(self, connection: DaemonConnection, theme: Theme, warn: Callable[[ClippyError], None]) -> None:
        """`warn` shows an error that arrives after the window has closed."""
        super().__init__()
        self._warn, self._snapshot = warn, Snapshot()
        self._connection, self._client, self._theme = connection, connection.client, theme
        self._prompts = connection.prompts
        self._row: BoardRow | None = None
        self._session_id = ""
        self._outcomes: dict[str, tuple[str, bool]] = {}  # by session: what its last action said, and if it failed
        self._title, self._who = Label(font(16, bold=True), theme.ink), Label(font(12), theme.faint)
        self._status = Label(font(12), theme.faint)
        self.stop = self._button(labels.STOP, Kind.PLAIN_SMALL, self._stop, keys.STOP.letter)
        self.go = self._button(labels.GO_TO_TERMINAL, Kind.PLAIN_SMALL, self._go, keys.GO_TO.letter)
        self._resume = self._button(labels.RESUME, Kind.PRIMARY, self._resume_session, keys.GO_TO.letter)
        self._send_button = self._button(labels.SEND, Kind.PRIMARY, self._send)
        self._send_button.setFixedWidth(84)
        self.conversation = ConversationView(connection, theme, PAPERCLIP_COLOUR)
        self.tabs = ChangeTabs(self.conversation, labels.CONVERSATION, connection, theme, PAPERCLIP_COLOUR)
        self.card_pane = CardPane(connection, theme, lambda error: self._report(self._session_id, error))
        self.composer = Composer(f"{labels.PROMPT_HINT} ({with_ctrl(keys.PROMPT.letter)})")
        self._day_strip = DayStrip(None, theme)
        self._day_strip.setMaximumWidth(300)
        self._day_loader = DayLoader(connection, self._day_strip)
        self._lay_out()
        self.composer.textChanged.connect(self._save_draft)
        self.composer.submitted.connect(self._send)
        self.tabs.commented.connect(self._comment)
        self.card_pane.changes_wanted.connect(partial(self.tabs.choose, labels.THIS_TURN))
        self.card_pane.left.connect(self.left)
        self._prompts.finished.connect(self._finish_sending)

    def _lay_out(self) -> None:
        names, head, middle, foot = QVBoxLayout(), QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        names.setSpacing(3)
        names.addWidget(self._title)
        names.addWidget(self._who)
        head.addLayout(names, 3)
        head.addWidget(self._day_strip, 2)
        for button in (self.stop, self.go, self._resume):
            head.addWidget(button)
        middle.addWidget(self.tabs, 1)
        middle.addWidget(self.card_pane)
        foot.addWidget(self.composer, 1)
        foot.addWidget(self._send_button, 0, Qt.AlignmentFlag.AlignBottom)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 12, 14, GAP)
        column.setSpacing(GAP)
        column.addLayout(head)
        column.addLayout(middle, 1)
        column.addLayout(foot)
        column.addWidget(self._status)

    def _button(self, label: str, kind: Kind, action: Callable[[], object], letter: str = "") -> Button:
        made = Button(label, kind, self._theme, PAPERCLIP_COLOUR, keys=with_ctrl(letter) if letter else "")
        made.clicked.connect(lambda: action())
        return made

    def show_row(self, row: BoardRow | None, snapshot: Snapshot, received_at: float) -> None:
        was_in_turn = is_in_turn(self._row)
        self._row, self._snapshot, before = row, snapshot, self._session_id
        self._session_id = row.session.id if row else ""
        self.card_pane.show_session(snapshot, received_at, self._session_id)
        self._day_loader.follow(row.session if row else None)
        item = self.card_pane.item
        review = item.card if item and isinstance(item.card, Review) else None
        self.tabs.query, self.tabs.review = ChangesQuery(self._session_id, item.id if item and review else ""), review
        if self._session_id != before:
            self.conversation.stop()
            self.conversation.replace_rows(())
            self.load_draft()
            for part in (self.tabs, self._send_button, self._resume):
                part.set_colour(row.session.colour if row else PAPERCLIP_COLOUR)
            if row and has_history(row):
                self.conversation.restyle(self._theme, row.session.colour)
                self.conversation.follow(self._session_id)
            self.tabs.choose(self.tabs.current if row and has_history(row) else labels.CONVERSATION)
        elif is_in_turn(row) != was_in_turn:
            self.tabs.choose(self.tabs.current)
        self._refresh()

    def load_draft(self) -> None:
        note = self._connection.drafts[CHAT + self._session_id].note
        if note != self.composer.toPlainText():
            self.composer.setPlainText(note)
            self.composer.moveCursor(QTextCursor.MoveOperation.End)

    def enter(self) -> None:
        """Moves the focus to what the session waits for: its card, or else its next prompt."""
        if self.card_pane.item:
            self.card_pane.setFocus()
        else:
            self.write_prompt()

    def write_prompt(self) -> None:
        if self.composer.isVisible():
            self.composer.setFocus()

    def go_or_resume(self) -> None:
        for button in (self.go, self._resume):
            if button.isVisible():
                button.click()

    def _refresh(self) -> None:
        if (row := self._row) is None:
            return
        session, is_sending = row.session, row.session.id in self._prompts.sending
        takes_prompts = session.takes_prompts and not session.ended
        self._title.show_text(title_of(row) or one_line(session.project or session.name))
        self._who.show_text(name_and_who(session))
        self.stop.setVisible(session.can_stop)
        self.go.setVisible(has_terminal(row))
        self.go.set_label(labels.go_to(driven=session.driven))
        self._resume.setVisible(bool(row.ended and not row.ended.why_not_resumable))
        # The box stays while it is in use, so that the rest of a sentence goes nowhere else.
        self.composer.setVisible(takes_prompts or self.composer.hasFocus() or bool(self.composer.toPlainText()))
        self.composer.setReadOnly(is_sending or session.ended)
        self._send_button.setVisible(takes_prompts)
        self._send_button.set_dimmed(is_sending)
        text, has_failed = self._outcomes.get(session.id, ("", False))
        if is_sending:
            text = labels.SENDING
        elif row.ended and not text:
            text = row.ended.why_not_resumable or f"In a shell: {row.ended.resume_command}"
        elif not text and not session.ended:
            text = session.receipt if takes_prompts else NO_PROMPTS
        self._status.show_text(one_line(text, 300), self._theme.danger if has_failed else self._theme.faint)

    def _save_draft(self) -> None:
        key, text = CHAT + self._session_id, self.composer.toPlainText()
        if self._session_id and text != self._connection.drafts[key].note:
            self._connection.drafts.set_note(key, text)

    def _comment(self, quotation: str) -> None:
        card = self.card_pane.card
        if card and card.text_box and self.tabs.review:
            card.start_comment(quotation)
        elif self.composer.isVisible() and not self.composer.isReadOnly():
            self.composer.setPlainText(with_comment(self.composer.toPlainText(), quotation))
            self.composer.moveCursor(QTextCursor.MoveOperation.End)
            self.composer.setFocus()
        else:
            self._report(self._session_id, ClippyError(NO_PROMPTS))

    def _send(self) -> None:
        def report_if_closed(problem: str) -> None:
            if not (isValid(self) and self.isVisible()):
                self._warn(ClippyError(f"The board has kept your prompt. {problem}"))

        self._outcomes.pop(self._session_id, None)
        self._prompts.send(self._session_id, report_if_closed)
        self._refresh()

    def _finish_sending(self, session_id: str, problem: str) -> None:
        self._report(session_id, ClippyError(problem) if problem else "")
        if session_id == self._session_id and not problem:
            self.load_draft()
            self.conversation.go_to_end()
            if self.composer.hasFocus():
                self.left.emit()

    def _stop(self) -> None:
        """Its key works without the button too, so that the daemon can say why it stops nothing."""
        if self._row:
            self._call(self._client.stop_turn)

    def _go(self) -> None:
        self._call(self._client.focus)

    def _resume_session(self) -> None:
        if self._row and self._row.session.driven:  # its next prompt resumes it
            self._call(DriveClient(self._client.paths).open_window)
        else:
            self._call(partial(resume, self._client))

    def _call(self, work: Callable[[str], object]) -> None:
        report = partial(self._report, self._session_id)
        report("")
        self._connection.call(partial(work, self._session_id), report, report)

    def _report(self, session_id: str, outcome: object) -> None:
        if not isValid(self):
            if isinstance(outcome, ClippyError):
                self._warn(outcome)
            return
        text = str(outcome) if isinstance(outcome, str | ClippyError) else ""
        self._outcomes[session_id] = text, isinstance(outcome, ClippyError)
        if isinstance(outcome, ClippyError) and session_id != self._session_id:  # the user has gone on to another row
            self._outcomes[self._session_id] = f"{short_name(self._snapshot, session_id)}: {text}", True
        self._refresh()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._theme.well))
            painter.drawRoundedRect(QRectF(self.rect()), RADIUS, RADIUS)
