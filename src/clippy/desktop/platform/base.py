from PySide6.QtCore import QObject, QPoint, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QGuiApplication, QRegion
from PySide6.QtWidgets import QMenu, QWidget

from clippy.desktop.platform.addon import Addon
from clippy.desktop.platform.keys import Keys
from clippy.desktop.platform.memory import release_memory
from clippy.desktop.platform.windows import Windows
from clippy.model.findings import Finding
from clippy.model.settings import Settings

RELEASE_MS = 500  # after a window has closed, for its parts to be deleted too


class Platform(QObject):
    """What Qt can do by itself. Each window system has a subclass that does more."""

    compositing_changed = Signal()
    releasing_memory = Signal()  # a window has closed, so caches should drop what it may have put in them
    flags = Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
    composited = True  # without a compositor, every transparent pixel is black

    places_windows = True  # otherwise a card is an ordinary window, with no buddy beside it
    clicks_pass_through = True  # otherwise the transparent parts of a window catch clicks too
    windows_problem = ""  # why `windows` misses some or all of the terminals
    addon: Addon | None = None

    def __init__(self) -> None:
        super().__init__()
        self.windows = Windows()
        self.keys = Keys()
        self._release = QTimer(self, singleShot=True, interval=RELEASE_MS)
        self._release.timeout.connect(self.releasing_memory)
        self._release.timeout.connect(release_memory)

    def apply_settings(self, settings: Settings) -> None:
        pass

    def keep_on_top(self, window: QWidget) -> None:
        window.raise_()

    def set_input_region(self, window: QWidget, region: QRegion) -> None:
        """Lets clicks outside `region` through to the windows below."""

    def take_keyboard(self, window: QWidget) -> None:
        window.activateWindow()

    def has_keyboard(self, window: QWidget) -> bool:
        return window.isActiveWindow()

    def return_keyboard(self, window: QWidget) -> None:
        if window.isActiveWindow():
            window.hide()  # the window manager then focuses the previous window

    def present(self, window: QWidget) -> None:
        """Shows an ordinary window that the user asked for, in front and with the keyboard."""
        self._release_after(window)
        window.showNormal()
        window.raise_()
        window.activateWindow()

    def _release_after(self, window: QWidget) -> None:
        window.destroyed.connect(self.release_memory_soon, Qt.ConnectionType.UniqueConnection)

    @Slot()
    def release_memory_soon(self) -> None:
        self._release.start()

    def open_menu(self, menu: QMenu, position: QPoint) -> None:
        """Opens a menu from a window that does not have the keyboard. The keyboard goes back when it closes."""
        menu.popup(position)

    def copy_text(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)

    def findings(self) -> list[Finding]:
        """Returns what `clippy doctor` says about this window system, besides the checks that all share."""
        return []

    def close(self) -> None:
        """Undoes whatever would outlast the process."""

    def watch_screen_lock(self) -> None:
        """Starts to listen, where the window system announces a lock and cannot be asked for it."""

    def is_screen_off(self) -> bool:
        """Whether the screen is known to be locked, blanked or asleep."""
        return False

    def prefers_reduced_motion(self) -> bool:
        hints = QGuiApplication.styleHints()
        if not hasattr(Qt, "MotionPreference"):  # before Qt 6.12
            return False
        return hints.accessibility().motionPreference() == Qt.MotionPreference.ReducedMotion
