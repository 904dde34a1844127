"""Sends the prompts of the chat and of the board. They share their drafts, so neither may send one a second time."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from clippy.model.drafts import CHAT

if TYPE_CHECKING:
    from clippy.desktop.connection import DaemonConnection


class PromptSender(QObject):
    finished = Signal(str, str)  # the session's id, and the problem if there was one

    def __init__(self, connection: "DaemonConnection") -> None:
        super().__init__()
        self._connection = connection
        self.sending: set[str] = set()

    def send(self, session_id: str, failed: Callable[[str], object]) -> None:
        """The text stays a draft until the daemon has taken it. `failed` runs even after a window has closed."""

        def finish(problem: str) -> None:
            self.sending.discard(session_id)
            if not problem and drafts[CHAT + session_id].note == text:
                drafts.set_note(CHAT + session_id, "")
            self.finished.emit(session_id, problem)
            if problem:
                failed(problem)

        drafts = self._connection.drafts
        text = drafts[CHAT + session_id].note
        if text.strip() and session_id not in self.sending:
            self.sending.add(session_id)
            work = partial(drafts.send, session_id, text)
            self._connection.call(work, lambda _: finish(""), lambda error: finish(str(error)))
