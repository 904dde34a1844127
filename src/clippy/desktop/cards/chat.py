"""The chat: a row of chips for the buddy and the running sessions, and a prompt box for the chosen one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from clippy.describe import labels
from clippy.describe.sessions import named_receipt, who
from clippy.describe.text import one_line
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, row
from clippy.desktop.composer import Composer
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import CARD_WIDTH, PAPERCLIP_COLOUR, Theme, font
from clippy.model import ClippyError
from clippy.model.drafts import CHAT
from clippy.model.snapshot import Snapshot

MAX_SESSIONS = 18
BUDDY = "the buddy"  # the chat target that is not a session
BUDDY_DRAFT = "buddy"
ENDED = "This session has ended. Anything that you had typed is kept in a notice."


class BuddyConversation(Protocol):
    """The part of the chat in which the buddy answers. Each method returns the primary button."""

    def fill(self, content: BalloonContent, character: str) -> Button: ...

    def fill_consent(self, content: BalloonContent) -> Button: ...


class _PromptForm(NamedTuple):
    session_id: str
    content: BalloonContent
    box: Composer
    receipt: Text
    send: Button


class Chat(QObject):
    changed = Signal()
    failed = Signal(object)  # a prompt failed after the chat was closed
    keyboard_wanted = Signal()  # the user has chosen whom to talk to

    def __init__(self, connection: DaemonConnection) -> None:
        super().__init__()
        self.connection = connection
        self.speaker: str | None = None  # the buddy that it is open on
        self.target = ""
        self.buddy_conversation: Callable[[], BuddyConversation] | None = None  # Drive mode supplies it
        self._form: _PromptForm | None = None
        self._prompts = connection.prompts
        self._prompts.finished.connect(self._finish_sending)

    def open(self, speaker: str | None) -> None:
        self.speaker = speaker
        if speaker:
            self.target = speaker
        self.changed.emit()

    def make_content(self, snapshot: Snapshot, theme: Theme) -> BalloonContent:
        sessions = [session for session in snapshot.sessions if session.takes_prompts]
        sessions = sorted(sessions, key=lambda session: session.id != self.speaker)[:MAX_SESSIONS]
        target = next((session for session in sessions if session.id == self.target), sessions[0] if sessions else None)
        if self.target == BUDDY:
            target = None
        self._form = None
        content = BalloonContent(theme, target.colour if target else PAPERCLIP_COLOUR)
        buttons = [content.button("Close", Kind.PLAIN, partial(self.open, None))]
        chips = [content.button("Clippy", Kind.CHIP, partial(self._choose_target, BUDDY))] + [
            content.button(f"{s.name} · {one_line(s.project, 16)}", Kind.CHIP, partial(self._choose_target, s.id))
            for s in sessions
        ]
        chips[sessions.index(target) + 1 if target else 0].setChecked(True)
        for chip in chips:
            chip.setAutoExclusive(True)
        if target is None:
            content.add_title("Talk to Clippy")
            content.add_chips(chips)
            if self.buddy_conversation:
                conversation = self.buddy_conversation()
                if snapshot.settings.buddy_chat:
                    primary = conversation.fill(content, snapshot.settings.character)
                else:
                    primary = conversation.fill_consent(content)
                buttons.insert(0, primary)
        else:
            about = (who(target), f"“{one_line(target.prompt)}”" if target.prompt else "")
            content.add_title(
                f"Talk to {target.name}", "\n".join(elided(line, font(), CARD_WIDTH) for line in about if line)
            )
            content.add_chips(chips)
            box = self._add_box(content, target.id)
            buttons.insert(0, content.button(labels.SEND, Kind.PRIMARY, partial(self._send, target.id)))
            self._form = _PromptForm(target.id, content, box, content.add_line(theme.faint), buttons[0])
        content.column.addWidget(content.problem)
        content.column.addLayout(row(*buttons))
        content.column.addWidget(content.waiting)
        return content

    def _add_box(self, content: BalloonContent, session_id: str) -> Composer:
        """The same box as on the board, with the same draft."""
        drafts, box = self.connection.drafts, Composer()
        box.setPlainText(drafts[CHAT + session_id].note)
        box.textChanged.connect(lambda: drafts.set_note(CHAT + session_id, box.toPlainText()))
        box.textChanged.connect(content.reshaped_by_typing)
        box.submitted.connect(partial(self._send, session_id))
        content.column.addWidget(box)
        content.text_box = box
        return box

    def refresh(self, snapshot: Snapshot) -> None:
        if not (shown := self._shown()):
            return
        session = snapshot.session(shown.session_id)
        has_ended, is_sending = session is None or session.ended, shown.session_id in self._prompts.sending
        # The box keeps the keyboard, so that the rest of a sentence does not go to a terminal.
        shown.box.setReadOnly(has_ended or is_sending)
        shown.send.setVisible(not has_ended)
        shown.send.set_dimmed(is_sending)
        receipt = ENDED if session is None or session.ended else one_line(session.receipt, 300)
        if (problem := shown.content.problem.accessibleName()) and receipt.endswith(problem):
            receipt = ""  # the line below says so already
        shown.content.show_text(shown.receipt, labels.SENDING if is_sending else receipt)

    def _shown(self) -> _PromptForm | None:
        return self._form if self._form and isValid(self._form.content) else None

    def _choose_target(self, session_id: str) -> None:
        self.target = session_id
        self.changed.emit()
        self.keyboard_wanted.emit()

    def _send(self, session_id: str) -> None:
        def report_if_closed(problem: str) -> None:
            if not self._shown_for(session_id):
                self.failed.emit(ClippyError(f"{named_receipt(text, problem)} It is still in the chat."))

        text = self.connection.drafts[CHAT + session_id].note
        if shown := self._shown():
            shown.content.show_error("")
        self._prompts.send(session_id, report_if_closed)
        self.changed.emit()

    def _finish_sending(self, session_id: str, problem: str) -> None:
        if shown := self._shown_for(session_id):
            shown.content.show_error(problem)
            if not self.connection.drafts[CHAT + session_id].note:
                shown.box.clear()
            shown.box.setFocus()
        self.changed.emit()

    def _shown_for(self, session_id: str) -> _PromptForm | None:
        shown = self._shown()
        return shown if shown and shown.session_id == session_id else None
