"""Gives the memory of closed windows back to the system."""

import ctypes
import gc
import sys

from PySide6.QtGui import QPixmapCache


def release_memory() -> None:
    gc.collect()  # a window's parts refer to each other, and an idle process would not collect them for hours
    QPixmapCache.clear()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)  # glibc keeps freed memory otherwise
