"""The cache of extracted frames, and the layout that says which cells of a pack's images hold a drawing."""

import subprocess
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from clippy.buddies.packs import BadPack
from clippy.buddies.packs.manifest import Manifest
from clippy.model import Frozen
from clippy.store.executable import module_command
from clippy.store.files import read_json
from clippy.store.paths import Paths

LAYOUT_FILE = "survey.json"
SECS_FOR_A_PACK = 60


class Row(Frozen, frozen=True):
    file: str
    number: int  # from 0, within that file
    cells: tuple[int, ...]  # the columns that hold a drawing


class SheetLayout(Frozen, frozen=True):
    frame: tuple[int, int] = (0, 0)
    grid: tuple[int, int] = (0, 0)  # of the first image
    rows: tuple[Row, ...] = ()
    problem: str = ""


class ExtractJob(Frozen, frozen=True):
    """The extractor's input for one pack. Paths are bytes, because a folder's name may not be valid UTF-8."""

    folder: bytes
    into: bytes
    images: tuple[str, ...]
    frame: tuple[int, int] | None
    grid: tuple[int, int] | None
    pet_rows: int


def cache_of(paths: Paths, pack_id: str, manifest: Manifest) -> Path:
    """Returns the cache folder. Its name changes with anything that affects the frames, but not if the pack moves."""
    try:
        found = [(manifest.folder / name).stat() for name in manifest.images]
    except OSError as error:
        raise BadPack(f"It cannot be read ({error.strerror}): check {error.filename}.") from error
    stamps = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found]
    inputs = manifest.images, stamps, manifest.frame, manifest.overrides.grid, manifest.pet_rows
    return paths.pack_frames / pack_id / f"{zlib.crc32(repr(inputs).encode()):08x}"


def frame_name(row: int, cell: int) -> str:
    """`row` is an index into `SheetLayout.rows`."""
    return f"{row}-{cell}.png"


def read_layout(cache: Path) -> SheetLayout | None:
    try:
        return read_json(cache / LAYOUT_FILE, SheetLayout)
    except (OSError, ValueError):
        return None


def extract_frames(wanted: Mapping[Path, Manifest]) -> dict[Path, SheetLayout]:
    """Fills these caches, and blocks. A subprocess decodes, so a large image or a decoder's crash cannot harm us."""
    layouts: dict[Path, SheetLayout] = {}
    while left := {cache: manifest for cache, manifest in wanted.items() if cache not in layouts}:
        jobs = [
            ExtractJob(bytes(m.folder), bytes(to), m.images, m.frame, m.overrides.grid, m.pet_rows)
            for to, m in left.items()
        ]
        why = _run_extractor(jobs)
        layouts |= {cache: layout for cache in left if (layout := read_layout(cache))}
        if stopped_at := next((cache for cache in left if cache not in layouts), None):
            layouts[stopped_at] = SheetLayout(problem=f"Its frames could not be cut out ({why}): try again.")
    return layouts


def _run_extractor(jobs: list[ExtractJob]) -> str:
    """Returns the reason to report if a job was not done, which is usually the last line of stderr."""
    argv = module_command("clippy.buddies.packs.frame_extractor")
    stdin = msgspec.json.encode(jobs)
    try:
        done = subprocess.run(argv, input=stdin, capture_output=True, timeout=SECS_FOR_A_PACK * len(jobs))
    except OSError as error:
        return error.strerror or "no process"
    except subprocess.TimeoutExpired:
        return "it took too long"
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or "the decoder stopped"
