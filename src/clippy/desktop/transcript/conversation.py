"""The widget that follows one session's conversation. Drive mode's window and other windows embed it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QTimer, Signal
from shiboken6 import isValid

from clippy.client.conversation import ConversationClient, ConversationStream
from clippy.describe.text import one_line
from clippy.describe.transcript import EMPTY, LOADING, last_settled
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import Theme
from clippy.desktop.threads import emit_from_thread
from clippy.desktop.transcript.view import TranscriptView
from clippy.model import ClippyError
from clippy.model.conversation import ConversationPage, ConversationUpdate
from clippy.model.drive import TranscriptRow

T = TypeVar("T")
LOAD_AHEAD_ROWS = 20  # older rows are fetched when the top of the view is this close to the first row
READ_MS = 700  # rows count as read when they are still in view this much later


class ConversationView(TranscriptView):
    """Call `follow` with a session's id, and `stop` when the widget is no longer shown."""

    updated = Signal(object)  # a ConversationUpdate, after its rows are shown
    ended = Signal(object)  # a ClippyError, or None if Clippy quit or the session was deleted
    _received = Signal(object, object)

    def __init__(self, connection: DaemonConnection, theme: Theme, colour: str, radius: int = 0) -> None:
        self.session_id = ""
        self.empty_text = EMPTY
        self._connection = connection
        self._client = ConversationClient(connection.client.paths)
        self._stream: ConversationStream | None = None
        self._older = self._last_read = ""
        self._is_loading = False
        super().__init__(theme, colour, radius)
        self.placeholder = ""
        self._read_timer = QTimer(self, singleShot=True, interval=READ_MS)
        self._read_timer.timeout.connect(self._report_read)
        self._received.connect(self._apply)
        self.moved.connect(self._on_moved)

    def follow(self, session_id: str) -> None:
        """Shows this session in place of the current one, and opens at its mark."""
        self.stop()
        self.session_id, self.placeholder = session_id, LOADING
        self.replace_rows(())
        self._stream = stream = ConversationStream(self._client.paths)
        self.destroyed.connect(stream.hang_up)

        def forward() -> None:
            for update in stream.follow(session_id):
                emit_from_thread(self._received, stream, update)

        self._call(forward, self.ended.emit, self._fail)

    def stop(self) -> None:
        """Closes the stream, after which the conversation costs nothing. The rows stay."""
        if self._stream:
            self._stream.hang_up()
            self.destroyed.disconnect(self._stream.hang_up)
        self._stream, self._older, self._is_loading = None, "", False
        self._read_timer.stop()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._on_moved()
        super().changeEvent(event)

    def _apply(self, stream: ConversationStream, update: ConversationUpdate) -> None:
        if stream is not self._stream:
            return
        if page := update.latest:
            self._older, self._last_read, self._is_loading = page.older, page.mark, False
            self.placeholder = LOADING if page.older else self.empty_text
            self.replace_rows(page.rows, page.mark)
        elif update.rows:
            if not self._is_watched() and self.index_of(self._last_read) is not None:
                self.set_mark(self._last_read)
            self.update_rows(update.rows)
        self.updated.emit(update)

    def _on_moved(self) -> None:
        if not self._stream:
            return
        if self._is_watched() and not self._read_timer.isActive():
            self._read_timer.start()
        if self._older and not self._is_loading and self.first_visible < LOAD_AHEAD_ROWS:
            self._is_loading = True
            fetch = partial(self._client.page, self.session_id, self._older)
            self._call(fetch, partial(self._add_older, self._older), partial(self._fail_older, self._older))

    def _add_older(self, cursor: str, page: ConversationPage) -> None:
        if cursor == self._older:  # otherwise the transcript was rewritten meanwhile
            self._older, self._is_loading = page.older, False
            self.placeholder = LOADING if page.older else self.empty_text
            self.prepend_rows(page.rows)

    def _fail_older(self, cursor: str, error: ClippyError) -> None:
        self._add_older(cursor, ConversationPage((TranscriptRow("no-older", "problem", str(error)),)))

    def _fail(self, error: ClippyError) -> None:
        self.placeholder = one_line(str(error), 300)
        self.update_rows([TranscriptRow("no-newer", "problem", str(error), "failed")] if self.rows else ())
        self.stop()
        self.ended.emit(error)

    def _is_watched(self) -> bool:
        return self.isVisible() and self.isActiveWindow()

    def _report_read(self) -> None:
        room = self.viewport().height()
        whole = [at for at, top, layout in self.visible_rows() if top + layout.box.bottom() <= room]
        at = last_settled(self.rows, whole[-1]) if whole and self._is_watched() else None
        before = self.index_of(self._last_read)
        if at is not None and (before is None or at > before):
            self._last_read = self.rows[at].id
            self._connection.call(partial(self._client.mark_read, self.session_id, self._last_read))

    def _call(
        self, work: Callable[[], T], then: Callable[[T], object], failed: Callable[[ClippyError], object]
    ) -> None:
        """The outcome is dropped if the widget is gone by then, or follows another session."""
        stream = self._stream

        def is_current() -> bool:
            return isValid(self) and stream is self._stream

        self._connection.call(
            work, lambda result: is_current() and then(result), lambda error: is_current() and failed(error)
        )
