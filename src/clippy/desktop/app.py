"""Builds the desktop, and updates the buddies, the card and the tray from each snapshot."""

import signal
import socket
import sys
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, QObject, QPoint, QRect, QSocketNotifier, Qt, QTimer
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QMenu

from clippy.client.calls import Client
from clippy.desktop.buddy.buddy_windows import BuddyWindows
from clippy.desktop.buddy.hover_buttons import HIDE, OPEN, STATS
from clippy.desktop.buddy.layout import capacity
from clippy.desktop.buddy.pack_loader import PackLoader
from clippy.desktop.buddy.perches import Perch, Perches
from clippy.desktop.buddy.view import view_of
from clippy.desktop.buddy.visible_buddies import NO_SESSION, view_for, visible_buddies
from clippy.desktop.buddy.window import below_name_label, window_size
from clippy.desktop.cards.controller import CardController
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.daemon_requests import DaemonRequestHandler
from clippy.desktop.hotkeys import Hotkeys
from clippy.desktop.key_actions import KeyActions
from clippy.desktop.menu_actions import MenuActions
from clippy.desktop.menus import fill_buddy_menu, fill_tray_menu
from clippy.desktop.notifications import Notifications
from clippy.desktop.platform import current_platform
from clippy.desktop.presenting import WindowHider
from clippy.desktop.sounds import announce
from clippy.desktop.theme import menu_style, theme_for
from clippy.desktop.tray import Tray
from clippy.desktop.window_in_use import WindowInUse
from clippy.model import ClippyError
from clippy.model.settings import KeyAction, Settings
from clippy.model.snapshot import Session, Snapshot

if TYPE_CHECKING:
    from clippy.desktop.settings.window import SettingsWindow

GREETING_MS = 3000


class Desktop(QObject):
    def __init__(self, application: QApplication, client: Client) -> None:
        super().__init__()
        self.application = application
        self.platform = current_platform()
        self.connection = DaemonConnection(client)
        self.buddy_windows = BuddyWindows(self.platform, client.paths.spots)
        self.card_controller = CardController(self.platform, self.connection)
        self.menu_actions = MenuActions(self.connection, self.card_controller)
        self.tray = Tray(lambda menu: fill_tray_menu(menu, self.menu_actions, self._lacks_access))
        self.perches = Perches(self.platform.windows)
        self.hotkeys = Hotkeys(self.platform.keys)
        self.key_actions = KeyActions(self.card_controller)
        self.notifications = Notifications()
        self.window_hider = WindowHider(application)
        self.window_in_use = WindowInUse(application)
        self.pack_loader = PackLoader(self.connection, self._rearrange)
        self.daemon_requests = DaemonRequestHandler(
            self.connection, self.platform.windows, self.key_actions.command, self.key_actions.lacks_keyboard
        )
        self.settings_window: SettingsWindow | None = None
        self.snapshot: Snapshot | None = None
        self._buddy_sessions: dict[str, Session | None] = {}
        self._menu: QMenu | None = None
        self._error: ClippyError | None = None
        self.has_outlived_daemon = False
        self._greeting = QTimer(self, singleShot=True, interval=GREETING_MS)
        # With no tray, a second start keeps the buddy on screen so that its menu can be reached.
        self._staying = False

        self._greeting.timeout.connect(self._end_greeting)
        self.connection.snapshot.connect(self._receive)
        self.connection.ended.connect(self._end)
        self.card_controller.changed.connect(self._draw)
        self.window_in_use.changed.connect(self._draw)
        self.buddy_windows.clicked.connect(lambda key: self.card_controller.click(self._session_of(key)))
        self.buddy_windows.chosen.connect(self._use_hover_button)
        self.buddy_windows.right_clicked.connect(self._open_menu)
        self.buddy_windows.raised.connect(self.card_controller.balloon.stay_on_top)
        self.buddy_windows.dragged.connect(self._follow)
        self.platform.windows.moved.connect(self._follow)
        self.platform.windows.access_changed.connect(self._show_access)
        self.menu_actions.access_wanted.connect(self._show_access)
        self.menu_actions.settings_wanted.connect(self.open_settings)
        self.daemon_requests.settings_wanted.connect(self.open_settings)
        self.menu_actions.put_away.connect(self._put_away)
        self.menu_actions.quit_wanted.connect(lambda: self.connection.call(client.quit, failed=self._end))
        self.tray.summoned.connect(self.menu_actions.summon)
        self.hotkeys.pressed.connect(self._use_hotkey)
        self.notifications.clicked.connect(self.card_controller.open_item)
        self.platform.compositing_changed.connect(self._rearrange)
        application.styleHints().colorSchemeChanged.connect(self._draw)
        application.screenAdded.connect(self._watch_screen)
        application.screenRemoved.connect(lambda: QTimer.singleShot(0, self._rearrange))
        for screen in application.screens():
            self._watch_screen(screen)

    def greet(self, settings: Settings) -> None:
        """Shows the waving buddy while the daemon is still starting. The first snapshot takes over from there."""
        view = view_for(Snapshot(settings=settings), NO_SESSION, None, speaking=False, waving=True)
        self.buddy_windows.show({NO_SESSION: view}, {}, theme_for(settings), self._reduces_motion(settings))

    def animate(self) -> None:
        """Draws a frame before `run`. Clicks stay in the queue, because they need the daemon."""
        self.application.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def run(self, *, offer_setup: bool = True) -> None:
        """Runs until Clippy quits or the user presses Ctrl-C."""
        # Python handles a signal only when Python code runs, so a socket wakes the idle Qt loop.
        wake, woken = socket.socketpair()
        wake.setblocking(False)
        signal.set_wakeup_fd(wake.fileno())
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM):
            if signal.getsignal(number) is signal.default_int_handler:
                signal.signal(number, lambda *_: self.application.exit())
        QSocketNotifier(woken.fileno(), QSocketNotifier.Type.Read, self).activated.connect(lambda: woken.recv(64))

        self.connection.drafts.load()
        self.daemon_requests.start()
        self.connection.follow()
        QTimer.singleShot(GREETING_MS, self, self.platform.watch_screen_lock)  # its imports would delay the greeting
        if offer_setup:
            self.card_controller.setup.begin(self.platform.addon)
        status = self.application.exec()
        self.connection.drafts.close()
        self.notifications.close()
        self.platform.close()
        signal.set_wakeup_fd(-1)
        if self._error:
            raise self._error
        if status:  # as after a crash, the daemon keeps the requests and starts another desktop
            sys.exit("clippy: The display was lost. `clippy inbox` still shows what is waiting.")

    def _end(self, error: ClippyError | None) -> None:
        self._error = error
        self.has_outlived_daemon = True
        self.application.exit()

    def open_settings(self) -> None:
        from clippy.desktop.settings.page import SettingsContext
        from clippy.desktop.settings.window import SettingsWindow

        if self.settings_window is None:
            context = SettingsContext(self.connection, self.platform, self.hotkeys, self.menu_actions)
            self.settings_window = SettingsWindow(context, self.menu_actions.snapshot)
            self.settings_window.closed.connect(lambda: setattr(self, "settings_window", None))
        self.settings_window.present()

    def _receive(self, snapshot: Snapshot) -> None:
        previous = self.snapshot
        self.snapshot = self.menu_actions.snapshot = snapshot
        if snapshot.presenting and not self.window_hider.is_hiding:
            self.platform.return_keyboard(self.card_controller.balloon)
        self.window_hider.set_hiding(snapshot.presenting)
        if snapshot.presenting:
            self._greeting.stop()
            self._staying = False
        elif previous is None or snapshot.summons != previous.summons:
            self._greeting.start()
            self._staying = previous is not None and not self.tray.isSystemTrayAvailable()
        elif snapshot.items != previous.items:
            self._greeting.stop()
        before = {session.id: session for session in previous.sessions} if previous else {}
        for session in snapshot.sessions:
            if session.id in before and session.perches > before[session.id].perches:
                self.buddy_windows.forget_position(
                    NO_SESSION if snapshot.settings.one_for_all else view_of(session).position_key
                )
        buddies_before = set(self._buddy_sessions)
        self.pack_loader.follow(snapshot)
        self.card_controller.update(snapshot)
        self._draw()
        if self._buddy_sessions.keys() - buddies_before:
            announce(previous, snapshot)
        for session in snapshot.sessions:
            nudged = session.nudges > (before[session.id].nudges if session.id in before else 0)
            if nudged and session.visible:
                self.buddy_windows.nudge(self._key_of(session.id))
        self.tray.update(snapshot)
        self.notifications.update(snapshot)
        self.platform.apply_settings(snapshot.settings)
        self.hotkeys.bind(snapshot.settings.hotkeys)
        self.key_actions.snapshot = snapshot

    def _draw(self) -> None:
        if (snapshot := self.snapshot) is None:
            return
        settings = snapshot.settings
        greeting = self._greeting.isActive()
        speaker = self.card_controller.speaker
        wanted = [s for s in snapshot.sessions if s.visible or s.pointing or s.id == speaker]
        self.perches.seek({s.id: s.place for s in wanted if settings.perch and s.place.pids})
        self._buddy_sessions = visible_buddies(
            snapshot, speaker, self.perches.now(), capacity(window_size(settings.size))
        )
        if not self._buddy_sessions and (greeting or self._staying):
            self._buddy_sessions = {NO_SESSION: None}
        reader = self.card_controller.reader
        is_covering = self.card_controller.is_aside or (reader and reader.isActiveWindow())
        speaking = None if speaker is None else self._key_of(speaker)
        views = {
            key: view_for(snapshot, key, session, speaking=key == speaking, waving=greeting)
            for key, session in self._buddy_sessions.items()
            if not is_covering  # a buddy stands above all windows, and so could hide a button of the board or reader
        }
        theme = theme_for(settings)
        spot = self.buddy_windows.card_spot
        spot.set_speaker(speaking if self.card_controller.item else None)
        in_use = QRect() if self.card_controller.reader else self.window_in_use.frame
        spot.window_in_use = self.card_controller.balloon.window_in_use = in_use
        self.buddy_windows.show(views, self._perched(), theme, self._reduces_motion(settings))
        self.card_controller.show(self._speaker(), theme, has_room=spot.has_room)

    def _reduces_motion(self, settings: Settings) -> bool:
        return self.platform.prefers_reduced_motion() if settings.motion == "system" else settings.motion == "reduced"

    def _use_hotkey(self, action: KeyAction) -> None:
        if not self.window_hider.is_hiding:
            self.key_actions.hotkey(action)

    def _key_of(self, session_id: str) -> str:
        """Returns the key of the buddy that represents a session."""
        return session_id if session_id in self._buddy_sessions else NO_SESSION

    def _session_of(self, key: str) -> str:
        return session.id if (session := self._buddy_sessions.get(key)) else NO_SESSION

    def _perched(self) -> dict[str, Perch]:
        perches = self.perches.now()
        return {key: perch for key in self._buddy_sessions if (perch := perches.get(self._session_of(key)))}

    def _speaker(self) -> QRect:
        home = self.buddy_windows.homes.get(self._key_of(self.card_controller.speaker or NO_SESSION))
        return below_name_label(home) if home else QRect()

    def _end_greeting(self) -> None:
        """Extends the greeting while the pointer is on the buddy or a menu is open."""
        greeter = self.buddy_windows.buddies.get(NO_SESSION)
        if greeter and (greeter.pointer_handler.hovered or QApplication.activePopupWidget()):
            self._greeting.start()
        else:
            self.platform.release_memory_soon()  # most of what the start needed is not used again
        self._draw()

    def _put_away(self) -> None:
        self._staying = False
        self._greeting.stop()
        self._draw()

    def _use_hover_button(self, key: str, button: str) -> None:
        action = {STATS: self.card_controller.open_panel, OPEN: self.menu_actions.go_to, HIDE: self.menu_actions.hide}[
            button
        ]
        action(self._session_of(key))

    def _open_menu(self, key: str, pointer: QPoint) -> None:
        if key not in self.buddy_windows.buddies:  # the buddy is already leaving
            return
        view = self.buddy_windows.buddies[key].view
        rounded = self.platform.composited
        menu = QMenu()
        menu.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, rounded)
        menu.setStyleSheet(menu_style(theme_for(self.menu_actions.snapshot.settings), view.colour, rounded))
        menu.setAccessibleName(f"{view.name}'s menu")
        has_tray = self.tray.isSystemTrayAvailable()
        fill_buddy_menu(
            menu, self.menu_actions, self._session_of(key), view, has_tray=has_tray, lacks_access=self._lacks_access
        )
        self._menu = menu
        self.platform.open_menu(menu, pointer)

    @property
    def _lacks_access(self) -> bool:
        return self.platform.windows.refused is not None

    def _follow(self) -> None:
        self.buddy_windows.arrange(self._perched())
        self.card_controller.balloon.follow(self._speaker())

    def _show_access(self) -> None:
        self.card_controller.setup.show_access(self.platform.windows.refused)

    def _watch_screen(self, screen: QScreen) -> None:
        screen.availableGeometryChanged.connect(self._rearrange)

    def _rearrange(self) -> None:
        """Runs when the screens, the compositor or a pack's frames have changed."""
        self.buddy_windows.arrange(self._perched())
        for buddy in self.buddy_windows.buddies.values():
            buddy.animate()
        self.card_controller.balloon.point_at(self._speaker())
