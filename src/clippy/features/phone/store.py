"""Stores the paired browsers, each under the hash of its token."""

from pathlib import Path

import msgspec

from clippy.model import ClippyError, Frozen
from clippy.model.phone import Device
from clippy.store.files import read_json, write_atomically

VERSION = 1


class _File(Frozen, frozen=True):
    version: int
    devices: dict[str, Device] = {}


def load_devices(path: Path) -> dict[str, Device]:
    try:
        file = read_json(path, _File)
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise ClippyError(f"{path} cannot be read ({error}): delete it, and pair your devices again.") from None
    if file.version != VERSION:
        raise ClippyError(f"{path} has version {file.version}, and this Clippy knows {VERSION}: upgrade, or delete it.")
    return file.devices


def save_devices(path: Path, devices: dict[str, Device]) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(_File(VERSION, devices))))
