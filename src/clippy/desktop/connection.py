"""Calls the daemon in threads, so that the GUI thread never blocks."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from clippy.client.calls import Client
from clippy.client.drafts import DraftSaver
from clippy.desktop.prompt_sender import PromptSender
from clippy.desktop.threads import emit_from_thread
from clippy.model import ClippyError

T = TypeVar("T")


class DaemonConnection(QObject):
    snapshot = Signal(object)
    ended = Signal(object)  # carries the error, or None if Clippy quit
    _finished = Signal(object, object)

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self.drafts = DraftSaver(client, "desktop")
        self.prompts = PromptSender(self)
        self._finished.connect(self._deliver)

    def follow(self) -> None:
        def forward_snapshots() -> None:
            for snapshot in self.client.watch():
                emit_from_thread(self.snapshot, snapshot)

        self.call(forward_snapshots, self.ended.emit, self.ended.emit)

    def call(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] = lambda _: None,
        failed: Callable[[ClippyError], object] = lambda _: None,
    ) -> None:
        """Runs `work` in a thread, then calls `then` or `failed` on the GUI thread."""

        def run() -> None:
            try:
                emit_from_thread(self._finished, then, work())
            except ClippyError as error:
                emit_from_thread(self._finished, failed, error)

        threading.Thread(target=run, daemon=True).start()

    def _deliver(self, receiver: Callable[[object], object], result: object) -> None:
        receiver(result)
