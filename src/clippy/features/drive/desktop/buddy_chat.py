"""The part of the chat in which the buddy itself answers."""

from functools import partial

from PySide6.QtCore import Qt
from shiboken6 import isValid

from clippy.client.drives import DriveClient
from clippy.describe import labels
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.widgets import Button, Kind, Text, raw_switch
from clippy.desktop.composer import Composer
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import CARD_WIDTH, CONTROL_RADIUS, font
from clippy.desktop.transcript.view import TranscriptView
from clippy.model import ClippyError
from clippy.model.drive import ChatTurn, TranscriptRow

NAME = "Clippy"
HEIGHT = 230
GREETING = "It looks like you're herding agents. Ask me what everyone is doing!"
WHAT_IS_SENT = (
    "My replies come from Claude, on Claude Code's own sign-in, so each one costs tokens.\n\n"
    "Each time, I send your message, our last ten exchanges and, for every session: its name, project, agent and "
    "state, what it is doing (which may quote a command), the first line of its prompt, and its cards' titles.\n\n"
    "I have no tools here, so I cannot answer a request or prompt an agent."
)


class BuddyChatView:
    def __init__(self, connection: DaemonConnection, draft_key: str) -> None:
        self.connection = connection
        self.client = DriveClient(connection.client.paths)
        self.draft = connection.drafts[draft_key]
        self._save = partial(connection.drafts.set_note, draft_key)
        self._rows = [TranscriptRow("greeting", "agent", GREETING)]
        self._waiting = False
        self._shown: tuple[BalloonContent, TranscriptView, Composer] | None = None

    def fill_consent(self, content: BalloonContent) -> Button:
        """Explains what the chat sends, and returns the button that agrees to it."""

        def agree() -> None:
            self.connection.call(partial(self.client.configure, {"buddy_chat": True}), failed=refused)

        def refused(error: ClippyError) -> None:
            if isValid(content):
                content.show_error(str(error))

        style = f"background: {content.theme.well}; border-radius: {CONTROL_RADIUS}px; padding: 10px;"
        content.column.addWidget(Text(WHAT_IS_SENT, font(), content.theme.ink, CARD_WIDTH - 32, style))
        return content.button("Agree and chat", Kind.PRIMARY, agree)

    def fill(self, content: BalloonContent, character: str) -> Button:
        view = TranscriptView(content.theme, content.colour, CONTROL_RADIUS)
        box = Composer("What is everyone doing?")
        send = partial(self._send, character)
        view.setFixedHeight(HEIGHT)
        box.setAccessibleName("Message")
        box.setPlainText(self.draft.note)
        box.textChanged.connect(lambda: self._save(box.toPlainText()))
        box.textChanged.connect(content.reshaped)
        box.submitted.connect(send)
        raw = raw_switch(content.theme, content.colour)
        raw.toggled.connect(view.show_raw)
        content.column.addWidget(raw, 0, Qt.AlignmentFlag.AlignRight)
        content.column.addWidget(view)
        content.column.addWidget(box)
        content.text_box = box
        self._shown = content, view, box
        view.update_rows(self._rows)
        return content.button(labels.SEND, Kind.PRIMARY, send)

    def _send(self, character: str) -> None:
        if self._waiting:
            return
        text = self.draft.note
        number = len(self._rows)
        said = TranscriptRow(f"said{number}", "person", text.strip())
        reply = TranscriptRow(f"reply{number}", "agent", "…", "running")

        def answered(talk: list[ChatTurn]) -> None:
            self._waiting = False
            self._rows[number:] = said, TranscriptRow(reply.id, "agent", talk[-1].reply)
            self._show(self._rows[number:], self.draft.note)

        def failed(error: ClippyError) -> None:
            self._waiting = False
            del self._rows[number:]
            self._show(
                [TranscriptRow(row.id, row.role, "") for row in (said, reply)], text + self.draft.note, str(error)
            )

        self._waiting = True
        self._rows += said, reply
        self._show([said, reply], "")
        self.connection.call(partial(self.client.tell_buddy, text, NAME, character), answered, failed)

    def _show(self, rows: list[TranscriptRow], draft: str, problem: str = "") -> None:
        self._save(draft)
        if self._shown and isValid(self._shown[0]):
            content, view, box = self._shown
            view.update_rows(rows)
            view.go_to_end()
            if box.toPlainText() != draft:
                box.setPlainText(draft)
            content.show_error(problem)
