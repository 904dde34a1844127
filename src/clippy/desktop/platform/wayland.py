from PySide6.QtCore import Qt

from clippy.desktop.platform.portable import Platform


class Wayland(Platform):
    """Without XWayland, a window can neither place itself nor stay on top."""

    flags = Qt.WindowType.Window
    places_windows = False
