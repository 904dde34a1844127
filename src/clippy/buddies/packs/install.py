"""Installs, changes and removes Clippy's own packs. A pack is moved into place only once it is known to play."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from clippy.buddies.built_in import LABELS
from clippy.buddies.packs import BadPack, installed, unpack
from clippy.buddies.packs.frame_cache import cache_of, extract_frames, read_layout
from clippy.buddies.packs.installed import OWN, InstalledPack
from clippy.buddies.packs.manifest import OVERRIDES_FILE, Manifest, PackOverrides, PoseSource, read_manifest
from clippy.buddies.packs.pack import Clip, assemble
from clippy.model import ClippyError
from clippy.model.snapshot import Pose
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

DRAFT = ".clippy-draft"
NOTICES = re.compile(r"licen[cs]e|copying|readme|credits|notice", re.IGNORECASE)
NO_OVERRIDES = PackOverrides()


def install(paths: Paths, source: Path, requested: PackOverrides = NO_OVERRIDES, pack_id: str = "") -> InstalledPack:
    """Installs from a folder or a zip. The id defaults to the one in pet.json, or else to the folder's name."""
    with _plain_errors(), tempfile.TemporaryDirectory(prefix="clippy-") as scratch:
        if source.is_dir():
            folder = unpack.pack_in(source)
        else:
            folder = unpack.unzip(source, Path(scratch, installed.id_for(source.stem)))
        manifest = read_manifest(folder)
        before = manifest.overrides
        overrides = PackOverrides(
            grid=requested.grid or before.grid,
            facing=requested.facing or before.facing,
            poses=before.poses | requested.poses,
        )
        if existing := next((each for each in installed.folders(paths).values() if each.folder.samefile(folder)), None):
            pack_id = existing.id
        elif not (pack_id or manifest.own_id):
            _refuse_name_clash(paths, installed.id_for(folder.name), manifest)
        return _save(paths, installed.id_for(pack_id or manifest.own_id or folder.name), manifest, overrides)


def _refuse_name_clash(paths: Paths, pack_id: str, manifest: Manifest) -> None:
    """Two different packs can both be called Archive.zip. The second must not replace the first."""
    existing = installed.folders(paths).get(pack_id)
    if not (existing and existing.owner == OWN and _was_installed(existing.folder)):
        return
    old = installed.described(paths, existing).manifest
    if old and old.label != manifest.label:
        raise ClippyError(f"Another pack is called {pack_id}: rename this one's file or folder, or remove that one.")


def assign_row(paths: Paths, entry: InstalledPack, pose: Pose, row: Clip) -> InstalledPack:
    with _plain_errors():
        manifest = read_manifest(entry.folder)
        file = row.file.relative_to(entry.folder).as_posix()
        # The fps, facing and frame count that the author set for this row apply to the new pose too.
        same_row = (source for source in manifest.poses.values() if (source.file, source.row) == (file, row.row))
        poses = manifest.overrides.poses | {pose: next(same_row, PoseSource(file, row.row))}
        return _save(paths, entry.id, manifest, replace(manifest.overrides, poses=poses))


def reset_poses(paths: Paths, entry: InstalledPack) -> InstalledPack:
    with _plain_errors():
        manifest = read_manifest(entry.folder)
        return _save(paths, entry.id, manifest, replace(manifest.overrides, poses={}))


def remove(paths: Paths, name: str) -> InstalledPack:
    existing = installed.folders(paths)
    if (name := name.strip().lower()) in LABELS:
        raise ClippyError(f"{name} is built in, and cannot be removed.")
    if not (entry := existing.get(name)):
        raise ClippyError(f"There is no pack {name!r:.80}: `clippy buddies list` gives the ids.")
    if entry.owner != OWN:
        raise ClippyError(f"{name} belongs to {entry.owner}, whose files Clippy leaves alone: delete {entry.folder}.")
    with _plain_errors(), _draft(paths) as draft:
        entry.folder.rename(draft / "old")
    shutil.rmtree(paths.pack_frames / entry.id, ignore_errors=True)
    return entry


def _save(paths: Paths, pack_id: str, manifest: Manifest, overrides: PackOverrides) -> InstalledPack:
    """Copies the pack into Clippy's folder. If it is there already, only the overrides are written."""
    with _draft(paths) as draft:
        existing = installed.folders(paths).get(pack_id)
        old = existing.folder if existing and existing.owner == OWN else None
        home = old or paths.themes / pack_id
        in_place = old is not None and old.samefile(manifest.folder)
        if in_place:
            overrides = replace(overrides, installed=manifest.overrides.installed)
        elif old and not _was_installed(old):
            raise ClippyError(f"{old} was put there by hand: `clippy buddies remove {pack_id}` makes way for this one.")
        else:
            overrides = replace(overrides, installed=True)
            manifest = _copy(manifest, draft / "new")
        cache = _check_playable(paths, pack_id, manifest._replace(overrides=overrides))
        write_atomically(manifest.folder / OVERRIDES_FILE, msgspec.json.format(msgspec.json.encode(overrides)) + b"\n")
        if not in_place:
            _swap(manifest.folder, home, draft / "old")
        installed.drop_other_caches(cache)
        return installed.ready([installed.opened(paths, InstalledPack(pack_id, home, OWN))])[0]


def _was_installed(folder: Path) -> bool:
    try:
        return read_json(folder / OVERRIDES_FILE, PackOverrides).installed
    except (OSError, ValueError):
        return False


def _copy(manifest: Manifest, into: Path) -> Manifest:
    beside = (each for each in manifest.folder.iterdir() if each.is_file() and not each.is_symlink())
    for name in {manifest.file, *manifest.images, *(each.name for each in beside if NOTICES.match(each.name))}:
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(manifest.folder / name, into / name)
    return manifest._replace(folder=into)


def _check_playable(paths: Paths, pack_id: str, manifest: Manifest) -> Path:
    """Extracts the frames and returns their cache. If the pack cannot play, it raises and leaves no new cache."""
    cache = cache_of(paths, pack_id, manifest)
    known = read_layout(cache)
    try:
        assemble(manifest, known or extract_frames({cache: manifest})[cache], cache)
    except BaseException:
        if not known:
            for folder in (cache, *cache.parent.glob(".*")):
                shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                cache.parent.rmdir()
        raise
    return cache


def _swap(new: Path, home: Path, aside: Path) -> None:
    try:
        if home.is_dir():
            home.rename(aside)
        new.rename(home)
    except BaseException:
        if os.path.lexists(aside) and not home.exists():
            aside.rename(home)
        raise


@contextmanager
def _draft(paths: Paths) -> Iterator[Path]:
    """Yields a hidden work folder on the packs' file system, under a lock. Deletes one that a crash left behind."""
    paths.themes.mkdir(parents=True, exist_ok=True)
    draft = paths.themes / DRAFT
    lock = os.open(paths.themes, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    finally:
        os.close(lock)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadPack(f"{error.strerror or error}: check {error.filename or 'the disk'!s:.200}.") from error
