"""macOS: panels that never activate the app, on every Space and over full screen. Not yet run on a Mac."""

import AppKit
import Quartz
from Foundation import NSActivityUserInitiatedAllowingIdleSystemSleep, NSProcessInfo
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QRegion
from PySide6.QtWidgets import QMenu, QWidget

from clippy.desktop.platform.base import Platform
from clippy.desktop.platform.macos import checks
from clippy.desktop.platform.macos.activation import Activation
from clippy.desktop.platform.macos.hover import HoverTracker
from clippy.desktop.platform.macos.keys import MacKeys
from clippy.desktop.platform.macos.panels import prevent_activation, view_of
from clippy.desktop.platform.macos.windows import MacWindows
from clippy.model.findings import Finding


class MacOS(Platform):
    def __init__(self) -> None:
        super().__init__()
        self.windows = MacWindows()
        self.keys = MacKeys()
        self._activation = Activation()
        self._hover = HoverTracker()
        self._menu_keyboard: QWidget | None = None
        AppKit.NSApplication.sharedApplication().setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)
        # App Nap delays the timers and the I/O of an app with no window on screen, which would delay a card.
        self._activity = NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
            NSActivityUserInitiatedAllowingIdleSystemSleep, "Waiting for an agent's request"
        )

    def keep_on_top(self, window: QWidget) -> None:
        panel = view_of(window).window()
        prevent_activation(panel)
        # Replace Qt's behaviour: its MoveToActiveSpace cannot be combined with CanJoinAllSpaces.
        panel.setCollectionBehavior_(
            AppKit.NSWindowCollectionBehaviorCanJoinAllSpaces
            | AppKit.NSWindowCollectionBehaviorFullScreenAuxiliary
            | AppKit.NSWindowCollectionBehaviorIgnoresCycle
        )
        panel.setLevel_(AppKit.NSStatusWindowLevel)
        panel.setBecomesKeyOnlyIfNeeded_(True)
        panel.setCanHide_(False)  # or another app's Hide Others would take every card away
        panel.setAnimationBehavior_(AppKit.NSWindowAnimationBehaviorNone)
        panel.setHasShadow_(False)
        panel.orderFrontRegardless()
        self._hover.track(window)

    def set_input_region(self, window: QWidget, region: QRegion) -> None:
        self._hover.set_region(window, region)  # clicks pass through transparent pixels by themselves

    def take_keyboard(self, window: QWidget) -> None:
        self._activation.keep()
        view = view_of(window)
        view.window().makeFirstResponder_(view)  # Qt receives keys only through its view
        view.window().makeKeyWindow()

    def return_keyboard(self, window: QWidget) -> None:
        if not window.isVisible():  # asking for its view would make one
            return
        panel = view_of(window).window()
        if not panel.isKeyWindow():
            return
        panel.orderOut_(None)  # Apple forbids calling resignKeyWindow
        panel.orderFrontRegardless()
        self._activation.give_back()  # in case a click activated Clippy after all

    def present(self, window: QWidget) -> None:
        self._release_after(window)
        self._activation.present(window)

    def open_menu(self, menu: QMenu, position: QPoint) -> None:
        for each in (menu, *menu.findChildren(QMenu)):
            each.installEventFilter(self)
        if AppKit.NSApplication.sharedApplication().keyWindow() is None:
            self._activation.note_front_app()
            self._take_keyboard_for_menu(position)
            menu.aboutToHide.connect(self._end_menu)
        menu.popup(position)

    def eventFilter(self, menu: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(menu, QMenu):
            prevent_activation(view_of(menu).window())
            self._hover.track(menu)
        return False

    def findings(self) -> list[Finding]:
        return checks.findings()

    def is_screen_off(self) -> bool:
        session = Quartz.CGSessionCopyCurrentDictionary() or {}
        return bool(session.get("CGSSessionScreenIsLocked") or Quartz.CGDisplayIsAsleep(Quartz.CGMainDisplayID()))

    def prefers_reduced_motion(self) -> bool:
        return bool(AppKit.NSWorkspace.sharedWorkspace().accessibilityDisplayShouldReduceMotion())

    def _take_keyboard_for_menu(self, position: QPoint) -> None:
        """A popup cannot be the key window, so an invisible panel is, and Qt passes its keys to the open menu.

        Otherwise an Escape that is meant for the menu would reach the terminal, and interrupt the agent.
        """
        if self._menu_keyboard is None:
            self._menu_keyboard = QWidget(None, self.flags)
            self._menu_keyboard.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
            self._menu_keyboard.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            self._menu_keyboard.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._menu_keyboard.setGeometry(position.x(), position.y(), 1, 1)
        self._menu_keyboard.show()
        self.keep_on_top(self._menu_keyboard)
        self.take_keyboard(self._menu_keyboard)

    def _end_menu(self) -> None:
        """Runs before the chosen action, which may open a window or take the keyboard."""
        if self._menu_keyboard is not None:
            self._menu_keyboard.hide()
        self._activation.give_back_soon()
