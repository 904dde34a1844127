"""Opens and closes the reader's window. While it is open, it shows the current item in place of the balloon."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, QTimer, Signal

from clippy.describe.labels import THIS_TURN
from clippy.desktop.cards.balloon import Balloon
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.widgets import TEXT_BOXES
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.geometry import screen_around
from clippy.desktop.theme import theme_for
from clippy.model.drafts import ITEM
from clippy.model.snapshot import Item, Snapshot

if TYPE_CHECKING:
    from clippy.desktop.reader.window import ReaderWindow

SCREEN_SHARE = 0.92  # the most of the screen's width and height that it opens with


class ReaderController(QObject):
    closed = Signal()

    def __init__(self, connection: DaemonConnection, balloon: Balloon, is_item_gone: Callable[[], bool]) -> None:
        """`is_item_gone` returns whether the current item left, or was replaced, without any action by the user."""
        super().__init__()
        self._connection, self._balloon, self._is_item_gone = connection, balloon, is_item_gone
        self.window: ReaderWindow | None = None
        self.passes_keyboard = False  # it closed with the keyboard, which the next card must take
        self._size: QSize | None = None
        self._was_opened_by_keys = False

    def open(self, item: Item, snapshot: Snapshot, footer: Footer) -> "ReaderWindow":
        from clippy.desktop.reader.window import SIZE, ReaderWindow

        balloon, connection = self._balloon, self._connection
        self._was_opened_by_keys = balloon.is_used_by_keys
        size = (self._size or SIZE).boundedTo(screen_around(balloon.box.center()).size() * SCREEN_SHARE)
        session, draft = snapshot.session_of(item), connection.drafts[ITEM + item.id]
        self.window = ReaderWindow(item, session, draft, theme_for(snapshot.settings), footer, size, connection)
        self.window.closed.connect(self._forget)
        balloon.dismiss()
        self.present()
        return self.window

    def present(self) -> None:
        """Raises the window and gives it the keyboard, if it is open."""
        if self.window:
            self._balloon.platform.present(self.window)

    def show_changes(self) -> None:
        if self.window and self.window.tabs:
            self.window.tabs.choose(THIS_TURN)

    def close(self) -> None:
        if self.window:
            self.window.close()

    def close_unless_showing(self, item: Item | None) -> None:
        if self.window and not (item and self.window.shows(item)):
            self.window.close()

    def _forget(self) -> None:
        if window := self.window:
            # The user may be in mid-sentence, or about to press the next key, and neither must reach a terminal.
            is_typing = isinstance(window.focusWidget(), TEXT_BOXES)
            keeps_keys = self._was_opened_by_keys or is_typing or self._is_item_gone()
            self.passes_keyboard = window.isActiveWindow() and keeps_keys
            self._size, self.window = window.size(), None
            QTimer.singleShot(0, self, self.closed.emit)
