"""Buddies that other people drew.

A pack is a folder with a *manifest* and its images. The *shelf* lists the packs on this machine and opens no image.
The *cutter*, a process of its own, cuts images into frames once, and leaves them in a cache with a *survey* of which
cells hold a drawing. Manifest and survey together make a `Pack`, with a *clip* for each pose.
"""

from clippy.model import ClippyError

MIB = 2**20
MOST_ZIP_BYTES, MOST_UNPACKED_BYTES, MOST_FILE_BYTES, MOST_MANIFEST_BYTES = 50 * MIB, 200 * MIB, 100 * MIB, MIB // 4
MOST_FILES, MOST_DEPTH, MOST_PIXELS, MOST_CELLS, MOST_ROWS = 500, 16, 32_000_000, 4096, 128


class BadPack(ClippyError):
    pass
