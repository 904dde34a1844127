"""The terminal board's box for a session's next prompt."""

from collections.abc import Callable
from functools import partial

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition

from clippy.describe import labels
from clippy.describe.board_list import NO_PROMPTS, short_name
from clippy.features.board.terminal_calls import BackgroundCalls
from clippy.model import ClippyError
from clippy.model.drafts import CHAT
from clippy.model.snapshot import Session
from clippy.tui.key_handler import KeyHandler


class PromptBox:
    def __init__(self, inbox: KeyHandler, calls: BackgroundCalls, report: Callable[[str], None]) -> None:
        """`inbox` has the latest snapshot and the drafts."""
        self._inbox, self._calls, self._report = inbox, calls, report
        self._sending: set[str] = set()
        self.session_id = ""  # empty while the box is closed
        self.buffer = Buffer(on_text_changed=self._save_draft, read_only=Condition(lambda: not self._can_write()))

    def open(self, session: Session) -> None:
        if session.takes_prompts and not session.ended:
            self.session_id = session.id
            self.buffer.reset(Document(self._inbox.drafts[CHAT + session.id].note))
        else:
            self._report("This session has ended." if session.ended else NO_PROMPTS)

    def close(self) -> None:
        self.session_id = ""

    def send(self) -> None:
        def finish(outcome: str | ClippyError) -> None:
            self._sending.discard(session_id)
            self._report(f"{short_name(self._inbox.snapshot, session_id)}: {outcome}")
            if isinstance(outcome, str):
                self._inbox.drafts.set_note(CHAT + session_id, "")
                if self.session_id == session_id:
                    self.close()

        session_id, text = self.session_id, self.buffer.text
        if text.strip() and self._can_write():
            self._sending.add(session_id)
            self._report(labels.SENDING)
            self._calls.start(partial(self._inbox.drafts.send, session_id, text), finish)

    def _can_write(self) -> bool:
        session = self._inbox.snapshot.session(self.session_id)
        return bool(session and not session.ended and session.id not in self._sending)

    def _save_draft(self, buffer: Buffer) -> None:
        self._inbox.drafts.set_note(CHAT + self.session_id, buffer.text)
