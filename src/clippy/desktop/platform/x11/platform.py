"""X11. Clippy's windows bypass the window manager: only that puts them over full screen and on every workspace."""

from contextlib import suppress

from PySide6.QtCore import QAbstractEventDispatcher, QSocketNotifier, Qt, QTimer
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QWidget
from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, XError, xerror_class
from Xlib.ext import screensaver, xfixes

from clippy.desktop.platform.base import Platform
from clippy.desktop.platform.keys import Keys
from clippy.desktop.platform.screen_lock import ScreenLock
from clippy.desktop.platform.windows import Windows
from clippy.desktop.platform.x11.input_shape import set_input_shape
from clippy.desktop.platform.x11.keys import X11Keys
from clippy.desktop.platform.x11.windows import X11Windows

OWNER_CHANGES = (
    xfixes.XFixesSetSelectionOwnerNotifyMask
    | xfixes.XFixesSelectionWindowDestroyNotifyMask
    | xfixes.XFixesSelectionClientCloseNotifyMask
)


class X11(Platform):
    flags = Platform.flags | Qt.WindowType.X11BypassWindowManagerHint

    def __init__(self) -> None:
        super().__init__()
        self._display = Display()
        # python-xlib's RandR module replaces the classes of BadRequest and BadValue with ones that crash its parser.
        for code, error_class in xerror_class.items():
            self._display.extension_add_error(code, error_class)
        self._display.set_error_handler(lambda *_: None)  # other programs' windows can close at any moment
        self._screen_lock = ScreenLock()
        self._had_keyboard: int | None = None
        self._compositor = self._display.intern_atom(f"_NET_WM_CM_S{self._display.get_default_screen()}")
        if self._display.has_extension("XFIXES"):
            self._display.xfixes_query_version()
            self._display.xfixes_select_selection_input(self._display.screen().root, self._compositor, OWNER_CHANGES)
        self._windows = X11Windows(self._display)
        self.windows: Windows = self._windows
        self._keys = X11Keys(self._display)
        self.keys: Keys = self._keys
        self._notifier = QSocketNotifier(self._display.fileno(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._take_events)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self._take_queued_events)
        self._check_compositor()

    def _take_queued_events(self) -> None:
        """Waiting for a reply also reads events into the queue, and the socket notifier never fires for those."""
        if self._display.display.event_queue:
            QTimer.singleShot(0, self._take_events)

    def _take_events(self) -> None:
        with suppress(ConnectionClosedError):  # Qt will notice too, and report it
            while self._display.pending_events():
                event = self._display.next_event()
                if event.type >= X.LASTEvent:  # an extension's event; only XFixes sends any
                    self._check_compositor()
                elif event.type in (X.KeyPress, X.KeyRelease, X.MappingNotify):
                    self._keys.handle_event(event)
                else:
                    self._windows.handle_event(event)

    def _check_compositor(self) -> None:
        composited = bool(self._display.get_selection_owner(self._compositor))
        if composited != self.composited:
            self.composited = composited
            self.compositing_changed.emit()

    def watch_screen_lock(self) -> None:
        self._screen_lock.follow()

    def is_screen_off(self) -> bool:
        """The X server also turns its screen saver on when DPMS puts the monitor to sleep."""
        if self._screen_lock.is_locked:
            return True
        with suppress(XError, ConnectionClosedError):
            if self._display.has_extension(screensaver.extname):
                return bool(self._display.screen().root.screensaver_query_info().state == screensaver.StateOn)
        return False

    def set_input_region(self, window: QWidget, region: QRegion) -> None:
        set_input_shape(self._display, int(window.winId()), region, window.devicePixelRatioF())

    def take_keyboard(self, window: QWidget) -> None:
        if (focus := self._focus()) != int(window.winId()):
            self._had_keyboard = focus
        self._focus_directly(window)

    def has_keyboard(self, window: QWidget) -> bool:
        # While a hotkey is down, Qt believes that the window has lost the keyboard.
        return window.isActiveWindow() or self._focus() == window.internalWinId()

    def _focus_directly(self, window: QWidget) -> None:
        window.activateWindow()  # which waits for a window that is not on screen yet
        # Qt stamps its request with the time of its last event, and X ignores a request older than the last focus
        # change.
        self._display.set_input_focus(int(window.winId()), X.RevertToParent, X.CurrentTime)
        self._display.flush()

    def return_keyboard(self, window: QWidget) -> None:
        """Restores the focus directly, because the window manager does not know this window."""
        previous, self._had_keyboard = self._had_keyboard, None
        if previous is not None and self.has_keyboard(window):
            with suppress(XError):
                self._display.set_input_focus(previous, X.RevertToPointerRoot, X.CurrentTime)
                self._display.sync()

    def _focus(self) -> int:
        focus = self._display.get_input_focus().focus
        return focus if isinstance(focus, int) else int(focus.id)
