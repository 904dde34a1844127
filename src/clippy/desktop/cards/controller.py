"""Chooses what the balloon shows, and sends the answers of its buttons."""

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRect, QTimer, Signal

from clippy.describe.card_actions import GUARD_SECS
from clippy.describe.inbox_cursor import InboxCursor
from clippy.describe.review import is_same_card
from clippy.describe.sessions import countdown
from clippy.describe.text import one_line
from clippy.desktop.cards.answers import AnswerPanel
from clippy.desktop.cards.balloon import Balloon
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.chat import BUDDY_DRAFT, Chat
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.reader_controller import ReaderController
from clippy.desktop.cards.sender import TYPING_SIGNAL_SECS as TYPING_SIGNAL_SECS
from clippy.desktop.cards.sender import AnswerSender
from clippy.desktop.cards.setup import SetupFlow
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.panel.content import PanelContent
from clippy.desktop.panel.usage_loader import UsageLoader
from clippy.desktop.platform import Platform
from clippy.desktop.theme import PAPERCLIP_COLOUR, Theme, theme_for
from clippy.model import ClippyError
from clippy.model.cards import Card
from clippy.model.drafts import CHAT, ITEM
from clippy.model.snapshot import Item, Session, Snapshot

if TYPE_CHECKING:
    from clippy.desktop.reader.window import ReaderWindow

SWALLOW_MS = 500  # for how long keys go nowhere after the last card


class CardController(QObject):
    changed = Signal()  # the position in the queue or in the set-up changed

    def __init__(self, platform: Platform, connection: DaemonConnection) -> None:
        super().__init__()
        self.platform, self.connection = platform, connection
        self.queue = InboxCursor()
        self.setup = SetupFlow(connection)
        self.setup.changed.connect(self.changed)
        connection.drafts.on_refused = self._show_error
        self.chat = Chat(connection)
        self.chat.changed.connect(self.changed)
        self.chat.failed.connect(self.setup.show_error)
        self.chat.keyboard_wanted.connect(self._give_chat_the_keyboard)
        self.panel: str | None = None  # the buddy that it is open on
        self.usage_loader = UsageLoader(connection)
        self.usage_loader.changed.connect(self.changed)
        self.balloon = Balloon(platform)
        self.balloon.escaped.connect(self.close_popup)
        self.balloon.used.connect(lambda: self.queue.touch())
        self.balloon.closed.connect(self.setup.put_off)
        self.balloon.closed.connect(self.close_popup)
        self._snapshot = Snapshot()
        self.received_at = 0.0  # when the latest snapshot came, for its countdowns
        self._showing: object = None
        # The card as drawn, because an item's card can change while its id stays.
        self._card: Card | None = None
        self._footer: Footer | None = None  # the balloon's
        self._sought = ""
        self.answer_sender = AnswerSender(connection, self._panel_of, self.setup.show_error, self.changed.emit)
        self._reader = ReaderController(connection, self.balloon, lambda: self.item is None or self.queue.replaced)
        self._reader.closed.connect(self.changed)
        self._is_asked_for = False  # the user asked for a card, so it may cover a window
        self._is_board_in_use = False
        self._swallowing = QTimer(self, singleShot=True)
        self._swallowing.timeout.connect(self._end_swallowing)
        self._next_second = QTimer(self, singleShot=True, interval=500)
        self._next_second.timeout.connect(self._refresh_footer)

    def update(self, snapshot: Snapshot) -> None:
        known = {item.id for item in self.queue.items}
        showed_other_content = (
            self.balloon.content is not None and self.item is None and not self._swallowing.isActive()
        )
        self._snapshot, self.received_at = snapshot, time.monotonic()
        if self.item and self.balloon.is_typing:
            self.queue.touch()
        self.queue.update([item for item in snapshot.items if not item.tucked])
        self.connection.drafts.follow(snapshot)
        self.answer_sender.sending &= {item.id for item in snapshot.items}
        # The panel contains no text that the user typed, and it would hide new cards if it stayed open.
        if any(item.id not in known for item in self.queue.items) or (self.panel and not snapshot.session(self.panel)):
            self.panel = None
        if showed_other_content and self.item:
            self.queue.replaced = True
        if self._sought and (found := self._first_of(self._sought)):
            self.queue.choose(found)
            self._sought = ""

    @property
    def speaker(self) -> str | None:
        """The id of the session whose buddy the balloon points at: "" for no session, and None with no balloon."""
        if self.panel is not None:
            return self.panel
        if self.chat.speaker is not None:
            return self.chat.speaker
        if self.queue.current:
            return self.queue.current.session_id
        return "" if self._setting_up else None

    @property
    def _setting_up(self) -> bool:
        return bool(self.setup.steps) and self._snapshot.asleep_until is None

    def click(self, session_id: str) -> None:
        """Handles a click on a buddy.

        It opens a waiting card that is not shown, else a saved chat draft, else the panel. If the chat or the panel is
        already open on this buddy, it closes.
        """
        waits = any(item.session_id == session_id for item in self._snapshot.items)
        is_shown = self.item and self.item.session_id == session_id and isinstance(self.balloon.content, ItemCard)
        if waits and not is_shown:
            self.seek(session_id)
            self.connection.call(lambda: self.connection.client.show(session_id))
        elif session_id in (self.panel, self.chat.speaker):
            self.close_popup()
        elif self.connection.drafts[CHAT + session_id if session_id else BUDDY_DRAFT].text:
            self.open_chat(session_id)
        else:
            self.open_panel(session_id)

    @property
    def item(self) -> Item | None:
        """The item whose card is in the balloon."""
        return self.queue.current if self.panel is None and self.chat.speaker is None else None

    @property
    def is_aside(self) -> bool:
        """Whether the board shows the cards, and the user has asked for nothing else since."""
        return self._is_board_in_use and not self._is_asked_for and self.panel is None and self.chat.speaker is None

    def set_board_in_use(self, in_use: bool) -> None:
        """The board edits the same drafts as the reader and the chat, so those close."""
        if in_use:
            self._reader.close()
            self._is_asked_for = self._reader.passes_keyboard = False
        elif self._is_board_in_use:
            self.queue.replaced = False  # the card that it replaced was never in the balloon
        self._is_board_in_use = in_use
        (self.close_popup if in_use else self.changed.emit)()

    def open_item(self, item: Item) -> None:
        self.queue.choose(item)
        self._is_asked_for = True
        self.close_popup()
        self._reader.present()

    def seek(self, session_id: str) -> None:
        """Opens this session's first card, now or as soon as the daemon has made it visible."""
        if item := self._first_of(session_id):
            self.open_item(item)
        elif any(item.session_id == session_id for item in self._snapshot.items):
            self._sought = session_id
            self.close_popup()

    def _first_of(self, session_id: str) -> Item | None:
        return next((item for item in self.queue.items if item.session_id == session_id), None)

    def open_chat(self, session_id: str) -> None:
        self.panel = None
        self.chat.open(session_id)
        self._give_chat_the_keyboard()

    def _give_chat_the_keyboard(self) -> None:
        self.balloon.take_keyboard()
        self.balloon.focus_text_box()

    def open_panel(self, session_id: str) -> None:
        self.panel = session_id
        self.chat.open(None)
        self.balloon.take_keyboard()  # for Escape

    def close_popup(self) -> None:
        self.queue.replaced = False  # the user asked for whichever card comes next
        self.panel = None
        self.chat.open(None)

    def take_keyboard(self) -> bool:
        """Gives the keyboard to the card, or to the reader if that is open. Returns False if neither is there."""
        if self.reader and self.item:
            self._reader.present()
            return True
        if self.item and not self.shown_card:
            self.open_item(self.item)
        if self.balloon.content:
            self.balloon.take_keyboard()
        return self.balloon.content is not None

    @property
    def shown_card(self) -> AnswerPanel | None:
        """The buttons of the current item, in the reader or in the balloon."""
        if self.reader:
            return self.reader.panel
        return self.balloon.content if isinstance(self.balloon.content, ItemCard) else None

    @property
    def reader(self) -> "ReaderWindow | None":
        return self._reader.window

    def open_reader(self) -> None:
        if not (item := self.item) or self.reader:
            return
        self.queue.replaced = False  # the user has chosen to read this one
        self._showing = self._footer = None
        reader = self._reader.open(item, self._snapshot, self._make_footer(item, theme_for(self._snapshot.settings)))
        self.answer_sender.connect(reader.panel, item, self.queue)
        self.changed.emit()

    def _open_changes(self) -> None:
        self.open_reader()
        self._reader.show_changes()

    def show(self, buddy: QRect, theme: Theme, *, has_room: bool = True) -> None:
        """Updates the balloon. Without `has_room`, a card would cover a window in use, so it waits to be asked for.

        So that no hold goes unseen, cards come before set-up steps, and the chat and the panel say how many cards wait.
        """
        item = self.item
        self._reader.close_unless_showing(item)
        if item is None:
            self._is_asked_for = False
        is_wanted = self._is_asked_for or self.balloon.is_used_by_keys or self._reader.passes_keyboard
        if self.reader:
            self.queue.touch()
            self._refresh_content(self.reader.panel)
        elif self.is_aside or (item and not (has_room or is_wanted)):
            self._showing = self._footer = None
            self.balloon.dismiss()
        elif not (self._swallowing.isActive() and self.speaker in (None, "") and item is None):
            self._show_in_balloon(item, buddy, theme)
        self.usage_loader.want(self.panel is not None)
        self._refresh_footer()

    def _show_in_balloon(self, item: Item | None, buddy: QRect, theme: Theme) -> None:
        chatting = self.chat.speaker is not None
        showing = (
            self.panel,
            (self.chat.speaker, self.chat.target, self._snapshot.settings.buddy_chat) if chatting else None,
            item.id if item else None,
            self.setup.steps[:1] if self.speaker == "" else None,
            theme,
        )
        if showing != self._showing:
            self._showing = showing
            self._present(item, buddy, theme)
        elif item and not is_same_card(self._card, item.card):
            card = self._item_card(item, theme)
            self._refresh_content(card)
            self.balloon.redraw(card, self._footer, buddy)
        elif self.balloon.content:
            self._refresh_content(self.balloon.content)
            self.balloon.follow(buddy)

    def _present(self, item: Item | None, buddy: QRect, theme: Theme) -> None:
        chatting = self.chat.speaker is not None
        from_reader, self._reader.passes_keyboard = self._reader.passes_keyboard, False
        in_queue = isinstance(self.balloon.content, ItemCard) or self._swallowing.isActive()
        # The next keys must not go to a terminal, where Enter may approve something.
        keeps_keys = from_reader or (in_queue and self.balloon.is_used_by_keys)
        self._swallowing.stop()
        self._footer = None
        if keeps_keys and item is None and self.panel is None and not chatting and not self._snapshot.presenting:
            self._showing = None
            self._swallowing.start(SWALLOW_MS)
            self.balloon.present(_queue_is_empty(theme), None, QRect(), keep_keyboard=True)
        elif content := self._make_content(theme):
            self._refresh_content(content)
            guard_secs = self.queue.guard_secs if item else GUARD_SECS
            keep_keyboard = chatting or keeps_keys
            self.balloon.present(content, self._footer, buddy, guard_secs=guard_secs, keep_keyboard=keep_keyboard)
        else:
            self.balloon.dismiss()
        if from_reader and self.balloon.content:
            self.balloon.take_keyboard()
        if chatting:
            self.balloon.focus_text_box()

    def _end_swallowing(self) -> None:
        """A held Ctrl+D would go on repeating in the terminal, and end its shell."""
        if self.balloon.is_key_down and self.platform.has_keyboard(self.balloon):
            self._swallowing.start(50)
        else:
            self.balloon.dismiss()
            self.changed.emit()

    def _make_content(self, theme: Theme) -> BalloonContent | None:
        if self.panel is not None:
            return PanelContent(self._panel_session(), theme, self.close_popup)
        if self.chat.speaker is not None:
            return self.chat.make_content(self._snapshot, theme)
        if self.item:
            return self._item_card(self.item, theme)
        return self.setup.make_content(theme) if self._setting_up else None

    def _refresh_content(self, content: BalloonContent) -> None:
        snapshot, usage_loader = self._snapshot, self.usage_loader
        if isinstance(content, PanelContent):
            content.show_figures(
                self._panel_session(), usage_loader.usage, usage_loader.day, snapshot.settings, usage_loader.problem
            )
        elif isinstance(content, AnswerPanel) and self.item:
            session = snapshot.session_of(self.item)
            content.set_session(session)
            if isinstance(content, ItemCard):
                content.show_facts(self.item.card)
            if self.item.id in self.answer_sender.sending:
                content.show_receipt(session.receipt)
        elif self.chat.speaker is not None:
            self.chat.refresh(snapshot)

    def _panel_session(self) -> Session | None:
        session = self._snapshot.session(self.panel or "")
        return None if session is None or session.ended else session

    def _show_error(self, error: ClippyError) -> None:
        if self.balloon.content and self.balloon.is_typing:
            self.balloon.content.show_error(str(error))
        else:
            self.setup.show_error(error)

    def _panel_of(self, item: Item) -> AnswerPanel | None:
        return self.shown_card if self.item and self.item.id == item.id else None

    def _item_card(self, item: Item, theme: Theme) -> ItemCard:
        """Makes the item's card, and a new footer for it."""
        self._card = item.card
        draft, session = self.connection.drafts[ITEM + item.id], self._snapshot.session_of(item)
        card = ItemCard(
            item.card,
            session,
            draft,
            theme,
            replaced=self.queue.replaced,
            item=item,
            hidden_parts=False,
            parent=self.balloon,
        )
        card.show_countdown(self._countdown())
        card.changes_wanted.connect(self._open_changes)
        self.answer_sender.connect(card, item, self.queue)
        self._footer = self._make_footer(item, theme, self.balloon)
        card.connect_footer(self._footer)
        return card

    def _make_footer(self, item: Item, theme: Theme, parent: Balloon | None = None) -> Footer:
        def step(by: int) -> None:
            self.queue.step(by)
            self.changed.emit()

        def put_off() -> None:
            self.queue.pressed(item.id)
            self.connection.call(lambda: self.connection.client.later(item.session_id))

        hotkey = self._snapshot.settings.hotkeys.focus if self.platform.keys.everywhere else ""
        footer = Footer(theme, one_line(hotkey, 40), parent)
        footer.previous.clicked.connect(lambda: step(-1))
        footer.next.clicked.connect(lambda: step(+1))
        footer.reader.clicked.connect(self.open_reader)
        footer.later.clicked.connect(put_off)
        return footer

    def _countdown(self) -> str:
        item = self.queue.current
        return countdown(self._snapshot, item, time.monotonic() - self.received_at) if item else ""

    def _refresh_footer(self) -> None:
        left, count, content = self._countdown(), len(self.queue.items), self.balloon.content
        if footer := self.reader.footer if self.reader else self._footer:
            footer.show_queue(self.queue.position, count > 1)
        if self.reader:
            self.reader.show_countdown(left)
        elif isinstance(content, ItemCard):
            content.show_countdown(left)
        elif content:
            content.waiting.show_text(f"{count} waiting behind this. {left}".strip() if count else "")
        if left:
            self._next_second.start()


def _queue_is_empty(theme: Theme) -> BalloonContent:
    content = BalloonContent(theme, PAPERCLIP_COLOUR)
    content.add_title("That was the last one", "The keyboard goes back to your window.")
    return content
