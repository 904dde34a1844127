"""A linked host or a container, and the files that let it outlive the daemon."""

import hashlib
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from clippy.model import Frozen
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

FOLDER_NAME = ".clippy-link"  # in the home folder on the host. It is in the hook commands, so it must never change


class LinkRecord(Frozen, frozen=True):
    version: Literal[1]
    host: str
    is_container: bool = False
    home: str = ""
    agent_socket: str = ""
    profiles: dict[str, str] = {}  # by agent: the config folder on the host that has our hooks
    made_folders: tuple[str, ...] = ()  # those that the host did not have before
    installs: str = ""  # what the agents' installers must remember for an exact uninstall

    @property
    def folder(self) -> str:
        return self.home

    @property
    def hook_folder(self) -> str:
        return f"{self.home.rstrip('/')}/{FOLDER_NAME}" if self.home else ""


class Link(NamedTuple):
    paths: Paths
    id: str
    record: LinkRecord

    @classmethod
    def of(cls, paths: Paths, record: LinkRecord) -> "Link":
        """The id has seven characters, so that it is never a launch's."""
        digest = hashlib.sha256(record.host.encode()).hexdigest()
        return cls(paths, ("c" if record.is_container else "h") + digest[:6], record)

    @property
    def folder(self) -> Path:
        return self.paths.links / self.id

    def socket(self, kind: Literal["ssh", "hook"]) -> Path:
        return self.paths.run / f"{self.id}.{kind}"

    def connection_state(self) -> LinkRecord:
        return self.record

    def save(self) -> None:
        self.paths.links.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self.folder / "link.json", msgspec.json.encode(self.record))

    def remove(self) -> None:
        for path in (self.socket("ssh"), self.socket("hook")):
            path.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def stored_links(paths: Paths, problems: list[str] | None = None) -> list[Link]:
    links = []
    for file in sorted(paths.links.glob("*/link.json")):
        try:
            links.append(Link.of(paths, read_json(file, LinkRecord)))
        except FileNotFoundError:
            pass  # it has just been disconnected
        except (OSError, ValueError, RecursionError) as error:
            if problems is not None:
                problems.append(f"{file} is damaged, or from another version ({error}): connect that host again.")
    return sorted(links, key=lambda link: link.record.host)


def linked_hosts(paths: Paths) -> list[str]:
    return [link.record.host for link in stored_links(paths) if not link.record.is_container]
