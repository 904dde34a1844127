"""Hear from the kernel when a file may have changed, so that nothing polls: inotify on Linux, kqueue on macOS."""

import asyncio
import os
import select
import struct
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

ANY = "*"  # as a path's last part: whatever is in that folder


def _places(paths: list[Path]) -> dict[Path, set[str]]:
    """The folders to watch, each with the names in it that matter.

    Editors replace a file, a link may lead elsewhere, and a folder may be missing or be replaced itself.
    """
    places: dict[Path, set[str]] = {}
    for each in (*paths, *(Path(os.path.realpath(path)) for path in paths)):
        while not os.path.isdir(each.parent):  # noqa: PTH112 - Path's own can raise
            each = each.parent
        places.setdefault(each.parent, set()).add(each.name)
    return places


if sys.platform == "linux":
    import ctypes

    ATTRIB, CLOSE_WRITE, MOVED, CREATE, DELETE, SELF_GONE, OVERFLOW = 0x4, 0x8, 0xC0, 0x100, 0x200, 0xC00, 0x4000
    EVENT = struct.Struct("iIII")

    class FileWatch:
        """`aim` must be called before each reading of the file. It and the constructor raise OSError."""

        def __init__(self, paths: Callable[[], list[Path]], changed: Callable[[], object]) -> None:
            self._paths, self._changed = paths, changed
            self._libc = ctypes.CDLL(None, use_errno=True)
            self._queue = _checked(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
            self._names: dict[int, set[str]] = {}
            asyncio.get_running_loop().add_reader(self._queue, self._read)

        def aim(self) -> None:
            # Not MODIFY: a file that is still open for writing is only half saved.
            wanted = ATTRIB | CLOSE_WRITE | MOVED | CREATE | DELETE | SELF_GONE
            names: dict[int, set[str]] = {}
            for folder, inside in _places(self._paths()).items():
                watch = _checked(self._libc.inotify_add_watch(self._queue, bytes(folder), wanted))
                names.setdefault(watch, set()).update(inside)
            for watch in self._names.keys() - names.keys():
                self._libc.inotify_rm_watch(self._queue, watch)
            self._names = names

        def close(self) -> None:
            asyncio.get_running_loop().remove_reader(self._queue)
            os.close(self._queue)

        def _read(self) -> None:
            events, at = b"", 0
            with suppress(BlockingIOError):
                events = os.read(self._queue, 65536)
            while at < len(events):
                watch, kind, _, length = EVENT.unpack_from(events, at)
                at += EVENT.size + length
                name = os.fsdecode(events[at - length : at].rstrip(b"\0"))
                if kind & (SELF_GONE | OVERFLOW) or {name, ANY} & self._names.get(watch, set()):
                    self._changed()

    def _checked(result: int) -> int:
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result

else:

    class FileWatch:
        """The same with kqueue, which watches open files and does not say which name in a folder changed."""

        def __init__(self, paths: Callable[[], list[Path]], changed: Callable[[], object]) -> None:
            self._paths, self._changed = paths, changed
            self._queue, self._watched = select.kqueue(), ExitStack()
            self._stamp: object = None
            asyncio.get_running_loop().add_reader(self._queue.fileno(), self._read)

        def aim(self) -> None:
            self._watched.close()
            wanted = select.KQ_NOTE_WRITE | select.KQ_NOTE_ATTRIB | select.KQ_NOTE_DELETE | select.KQ_NOTE_RENAME
            for each in (*_places(paths := self._paths()), *paths):
                with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                    descriptor = os.open(each, os.O_EVTONLY)
                    self._watched.callback(os.close, descriptor)
                    flags = select.KQ_EV_ADD | select.KQ_EV_CLEAR
                    self._queue.control([select.kevent(descriptor, select.KQ_FILTER_VNODE, flags, wanted)], 0)
            self._stamp = self._look()

        def close(self) -> None:
            asyncio.get_running_loop().remove_reader(self._queue.fileno())
            self._watched.close()
            self._queue.close()

        def _read(self) -> None:
            self._queue.control(None, 16, 0)
            if self._look() != self._stamp:
                self._changed()

        def _look(self) -> object:
            return [self._stamp_of(path) for path in self._paths()]

        def _stamp_of(self, path: Path) -> object:
            try:
                found = (path.parent if path.name == ANY else path).stat()
            except OSError:
                return _places([path])
            return found.st_ino, found.st_ctime_ns, found.st_size
