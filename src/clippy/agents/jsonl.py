"""Reading a JSON Lines transcript forwards, in bounded memory. Everything here blocks."""

import json
import sys
from collections.abc import Container, Iterator
from io import BufferedIOBase, BufferedReader, FileIO
from typing import Generic, TypeVar

import msgspec

Row = TypeVar("Row")
BLOCK_BYTES = 256 * 1024
LONGEST_LINE_BYTES = 8 * 1024 * 1024
LONGEST_KEPT_TEXT_BYTES = 256
COMPRESSED = ".zst"


def open_transcript(path: str) -> BufferedIOBase:
    """Reading raises one of `read_errors()`."""
    if not path.endswith(COMPRESSED):
        return BufferedReader(FileIO(path), BLOCK_BYTES)
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdFile
    else:
        from backports.zstd import ZstdFile
    return ZstdFile(path)


def read_errors() -> tuple[type[Exception], ...]:
    if sys.version_info >= (3, 14):
        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError
    return OSError, EOFError, ZstdError


class LineReader:
    """Yields the complete lines from `offset` on, and moves `offset` past each.

    In a line over `LONGEST_LINE_BYTES`, the long strings are emptied.
    """

    def __init__(self, file: BufferedIOBase, offset: int = 0, searched: int = 0) -> None:
        self.file, self.offset = file, offset
        self.searched = searched  # how far we have searched for the end of a very long last line

    def __iter__(self) -> Iterator[bytes]:
        if self.searched > self.offset and not self._finds_end(self.searched):
            return
        self.file.seek(self.offset)
        while line := self.file.readline(LONGEST_LINE_BYTES):
            if line == b"\n":
                self.offset += 1
            elif line.endswith(b"\n") or (len(line) < LONGEST_LINE_BYTES and is_json(line)):
                self.offset += len(line)
                yield line
            elif len(line) == LONGEST_LINE_BYTES and self._finds_end(self.offset + len(line)):
                self.file.seek(self.offset)
                self.offset = self.searched
                yield _outline(self._rest_of_line())
                self.file.seek(self.offset)
            else:
                return  # it is still being written

    def _finds_end(self, start: int) -> bool:
        self.file.seek(start)
        ended = False
        for block in self._rest_of_line():
            ended = block.endswith(b"\n")
        self.searched = self.file.tell()
        return ended

    def _rest_of_line(self) -> Iterator[bytes]:
        while block := self.file.readline(BLOCK_BYTES):
            yield block
            if block.endswith(b"\n"):
                return


def is_json(line: bytes) -> bool:
    try:
        json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return False
    return True


def _outline(blocks: Iterator[bytes]) -> bytes:
    """Return the JSON with its long strings emptied. If that is still too long, return only its start."""
    outline = bytearray()
    text = b""  # of the current string
    in_string = False
    backslash = b""  # an escape that the end of the previous block cut in two
    for block in blocks:
        # With these two escapes out of the way, every quote opens or closes a string.
        plain = (backslash + block).replace(b"\\\\", b"__").replace(b'\\"', b"__")
        backslash = b"\\" if plain.endswith(b"\\") else b""
        for number, piece in enumerate(plain.removesuffix(backslash).split(b'"')):
            if number:
                if in_string:
                    outline += b'"%b"' % (text if len(text) <= LONGEST_KEPT_TEXT_BYTES else b"")
                text = b""
                in_string = not in_string
            if not in_string:
                outline += piece
            elif len(text) <= LONGEST_KEPT_TEXT_BYTES:
                text += piece
        if len(outline) > LONGEST_LINE_BYTES:
            break
    return bytes(outline)


class RowDecoder(Generic[Row]):
    """Decodes lines into `shape`. Only rows whose `type` is among `kinds` have to fit it."""

    def __init__(self, shape: type[Row], kinds: Container[str]) -> None:
        self.shape, self.kinds = shape, kinds
        self._decode = msgspec.json.Decoder(shape).decode

    def decode(self, line: bytes) -> Row | None:
        """Returns None for a blank or irrelevant line. Raises ValueError or RecursionError if it is unreadable."""
        if line.isspace():
            return None
        try:
            return self._decode(line)
        except ValueError:
            # The slower parser accepts a byte order mark, and the lone surrogate that JavaScript leaves in cut text.
            text = line.decode("utf-8-sig", "replace").strip()
        if not text:
            return None
        if not isinstance(row := json.loads(text), dict):
            raise ValueError("not an object")
        if str(row.get("type")) not in self.kinds:
            return None
        return msgspec.json.decode(_without_lone_surrogates(row), type=self.shape, strict=False)


def decode_row(line: bytes | str, shape: type[Row]) -> Row:
    """Like `RowDecoder`, for a caller that skips each row which does not fit. Raises ValueError or RecursionError."""
    try:
        return msgspec.json.decode(line, type=shape)
    except msgspec.ValidationError:
        raise
    except ValueError:
        return msgspec.json.decode(_without_lone_surrogates(json.loads(line)), type=shape)


def _without_lone_surrogates(row: object) -> bytes:
    """Neither msgspec nor SQLite accepts one."""
    return json.dumps(row, ensure_ascii=False).encode(errors="replace")
