"""The installer for an agent that loads whole files of ours, so that none of its own is edited."""

import json
import os
import secrets
import socket
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic

from clippy.agents.common.folder_installer import FolderInstaller
from clippy.agents.hook_checks import TEST_CARD_SECS, hook_findings, version_finding
from clippy.agents.programs import Version, program_version
from clippy.agents.protocol import PROBE
from clippy.describe.diffs import unified
from clippy.hooks.change import ConfigChange, HookStatus, check_writable, read_if_present, rewrite
from clippy.hooks.installs import (
    OriginalFileState,
    editing_installs,
    expect_hooks,
    load_installs,
    removing_hooks,
)
from clippy.hooks.script import place_script
from clippy.model import ClippyError
from clippy.model.events import TEST_CARD_FOLDER
from clippy.model.findings import Finding
from clippy.store.paths import Paths

SIGNATURE = b"// Clippy's plugin:"
PROBE_SECS = 5
TEST_COMMAND = {"command": "echo 'Hello from Clippy'", "description": "Only a test: nothing runs, whatever you answer."}


def plugin_source(paths: Paths, agent: str) -> bytes:
    """One file: the link to the daemon, which all plugins share, then the agent's own part."""
    here = Path(__file__).parent
    link = (here / "plugin_link.js").read_text().replace("@AGENT@", agent)
    link = link.replace('"@SOCKET@"', json.dumps(str(paths.hook_socket)))
    return f"{link}\n{(here.parent / agent / 'plugin.js').read_text()}".encode()


class PluginInstaller(FolderInstaller, ABC):
    """Implements `Installer` and `Profile`."""

    files: Mapping[str, str]  # the path in the config folder, by the name that the user sees
    test_request: Mapping[str, object] | None = None  # as the plugin would post it, if the agent can be answered
    runs_script = False

    @abstractmethod
    def doctor_notes(self, version: Version | None) -> list[Finding]:
        """What the doctor says about this agent in particular."""

    def wanted(self) -> dict[str, bytes]:
        return dict.fromkeys(self.files, plugin_source(self.paths, self.name))

    def install_notes(self) -> tuple[str, ...]:
        return (f"If `{self.name}` is already running, restart it to load this.",)

    def is_ours(self, content: bytes) -> bool:
        return SIGNATURE in content[:100]

    def entries(self) -> tuple[str, ...]:
        """A file that reports to another Clippy's folder, as synced dotfiles may bring, does not count."""
        places = (self.paths.hook_socket, self.paths.hook_script)
        marks = [json.dumps(str(place).rpartition("'")[2])[1:-1].encode() for place in places]
        return tuple(entry for entry, content in self._ours().items() if any(mark in content for mark in marks))

    def switched_off(self) -> list[Finding]:
        return []

    def watched_files(self) -> list[Path]:
        return [self._path(entry) for entry in self.files]

    def status(self) -> HookStatus:
        ours, wanted = self._ours(), self.wanted()
        return HookStatus(
            self.watched_files()[0],
            installed=tuple(ours),
            missing=tuple(entry for entry in wanted if entry not in ours and entry not in self.minor_entries),
            outdated=tuple(entry for entry in ours if not _is_same_text(ours[entry], wanted[entry])),
        )

    def install(self) -> ConfigChange:
        ours, wanted = self._ours(), self.wanted()
        for entry in wanted:
            if entry not in ours and read_if_present(self._path(entry)):
                raise ClippyError(f"{self._path(entry)} is not Clippy's, so it was left untouched: move it away.")
        diff, edits = self._plan(wanted)

        def apply() -> Path | None:
            parents = {parent for path in edits for parent in path.parents}
            made = {str(parent): OriginalFileState(existed=False) for parent in parents if not parent.exists()}
            load_installs(self.paths)  # so that a damaged list stops the install before it writes
            if self.runs_script:
                place_script(self.paths)
            backup = self._write(edits)
            with editing_installs(self.paths) as installs:
                installs.folders[self.name] = str(self.folder)
                installs.files |= made
            expect_hooks(self.paths, self.name, self.folder, self.entries())
            return backup

        return ConfigChange(self.watched_files()[0], diff, apply, self.install_notes() if diff else ())

    def uninstall(self) -> ConfigChange:
        diff, edits = self._plan(dict.fromkeys(self._ours()))

        def apply() -> Path | None:
            with removing_hooks(self.paths, self.name, self.folder):
                backup = self._write(edits)
            if edits:
                self._remove_made_folders({parent for path in edits for parent in path.parents})
            return backup

        return ConfigChange(self.watched_files()[0], diff, apply)

    def findings(self) -> list[Finding]:
        version = program_version(self.name)
        hooks = hook_findings(self.status())
        return [version_finding(self.name, version), *hooks, *self.switched_off(), *self.doctor_notes(version)]

    def round_trip(self, probe: str) -> bool:
        """Only the agent can run its plugin, so this posts to the socket that the installed file names."""
        return bool(self.entries()) and self._post("Probe", {PROBE: probe}, PROBE_SECS) == {PROBE: probe}

    def send_test_card(self) -> str:
        session = {"session_id": f"test-{secrets.token_hex(4)}", "folder": TEST_CARD_FOLDER, "request_id": "test"}
        if not self.test_request:  # the session ends with this process, and its review stays
            self._post("TurnEnd", session | {"text": "Hello from Clippy. This is only a test."}, PROBE_SECS)
            return "A test review was sent. If you see no card, run `clippy doctor`."
        try:
            reply = self._post("PermissionRequest", {**session, **self.test_request}, TEST_CARD_SECS)
        finally:
            self._post("SessionEnd", session, PROBE_SECS)
        if isinstance(reply, dict):
            return f"Your answer came back: {reply.get('answer')}."
        return "No decision came back. If you saw no card, run `clippy doctor`."

    def _post(self, event: str, payload: Mapping[str, object], seconds: float) -> object:
        body, response, deadline = json.dumps(payload), b"", monotonic() + seconds
        head = f"POST /hook/{event}?source={self.name} HTTP/1.0\r\nX-Clippy-Pid: {os.getpid()}\r\n"
        with suppress(OSError, ValueError), socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PROBE_SECS)  # a daemon that holds a request sends spaces more often than this
            connection.connect(str(self.paths.hook_socket))
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            while monotonic() < deadline and (chunk := connection.recv(65536)):
                response += chunk
            return json.loads(response.partition(b"\r\n\r\n")[2])
        return None

    def _path(self, entry: str) -> Path:
        return self.folder / self.files[entry]

    def _ours(self) -> dict[str, bytes]:
        present = {entry: read_if_present(self._path(entry)) for entry in self.files}
        return {entry: content for entry, content in present.items() if content and self.is_ours(content)}

    def _plan(self, files: Mapping[str, bytes | None]) -> tuple[str, dict[Path, tuple[bytes | None, bytes | None]]]:
        edits = {}
        for entry, after in files.items():
            before = read_if_present(path := self._path(entry))
            if before is None or after is None or not _is_same_text(before, after):
                check_writable(path)
                edits[path] = before, after
        diffs = (unified(_text(before), _text(after), str(path)) for path, (before, after) in edits.items())
        return "\n".join(diffs), edits

    def _write(self, edits: Mapping[Path, tuple[bytes | None, bytes | None]]) -> Path | None:
        backups = [rewrite(self.paths, path, before, after) for path, (before, after) in edits.items()]
        for path in edits:
            if path.is_symlink() and not path.exists():  # the agent would fail to load it
                path.unlink()
        return next(filter(None, backups), None)

    def _remove_made_folders(self, folders: set[Path]) -> None:
        with editing_installs(self.paths) as installs:
            for folder in sorted(folders, reverse=True):
                if installs.files.pop(str(folder), None):
                    with suppress(OSError):  # it is no longer empty
                        folder.rmdir()


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")


def _is_same_text(present: bytes, wanted: bytes) -> bool:
    return present.replace(b"\r\n", b"\n") == wanted
