"""macOS: panels that never activate the app, on every Space and over full screen. Not yet run on a Mac."""

from typing import Any

import AppKit
import objc
from PySide6.QtWidgets import QWidget

from clippy.desktop.platform.portable import Platform


class MacOS(Platform):
    def __init__(self) -> None:
        super().__init__()
        AppKit.NSApplication.sharedApplication().setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)

    def keep_on_top(self, window: QWidget) -> None:
        panel = _panel(window)
        panel.setStyleMask_(panel.styleMask() | AppKit.NSWindowStyleMaskNonactivatingPanel)
        if panel.respondsToSelector_("_setPreventsActivation:"):  # the style alone is too late once a panel exists
            panel._setPreventsActivation_(True)
        # Replace Qt's behaviour: its MoveToActiveSpace cannot be combined with CanJoinAllSpaces.
        panel.setCollectionBehavior_(
            AppKit.NSWindowCollectionBehaviorCanJoinAllSpaces | AppKit.NSWindowCollectionBehaviorFullScreenAuxiliary
        )
        panel.setLevel_(AppKit.NSStatusWindowLevel)
        panel.setBecomesKeyOnlyIfNeeded_(True)
        panel.setHasShadow_(False)
        panel.orderFrontRegardless()

    def take_keyboard(self, window: QWidget) -> None:
        _panel(window).makeKeyWindow()

    def prefers_reduced_motion(self) -> bool:
        return bool(AppKit.NSWorkspace.sharedWorkspace().accessibilityDisplayShouldReduceMotion())


def _panel(window: QWidget) -> Any:
    return objc.objc_object(c_void_p=int(window.winId())).window()  # the id is an NSView
