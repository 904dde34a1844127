"""An installer for hooks that are listed in one config file."""

import json
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from clippy.agents.common.folder_installer import FolderInstaller
from clippy.agents.hook_checks import hook_findings, hook_round_trip, run_hook, version_finding
from clippy.agents.policy_files import read_table
from clippy.agents.programs import Version, program_version
from clippy.client.calls import Client
from clippy.hooks.change import ConfigChange, HookStatus
from clippy.hooks.hook_file import Hook, HookFile
from clippy.hooks.json_edit import without_comments
from clippy.hooks.script import portable_hook_command
from clippy.hooks.toml_hook_file import TomlHookFile
from clippy.model.events import TEST_CARD_FOLDER
from clippy.model.findings import Finding, Severity

TEST_COMMAND = "echo 'Hello from Clippy'"
TEST_NOTICE_SECS = 3


class ConfigInstaller(FolderInstaller, ABC):
    hooks: ClassVar[Mapping[str, Hook]]
    tested: ClassVar[Version]
    how_to_update: ClassVar[str] = "Update it."
    runs_script = True

    @property
    def file(self) -> HookFile | TomlHookFile:
        return HookFile(self.paths, self.name, self.folder / "settings.json", has_comments=True)

    def entries(self) -> tuple[str, ...]:
        return tuple(self.file.entries())

    @abstractmethod
    def switched_off(self) -> list[Finding]: ...

    def notes(self) -> list[Finding]:
        """What the user should know although the hooks work."""
        return []

    def watched_files(self) -> list[Path]:
        return [self.file.path]

    def status(self) -> HookStatus:
        return self.file.status(self.hooks)

    def install(self) -> ConfigChange:
        return self.file.install(self.hooks)

    def uninstall(self) -> ConfigChange:
        return self.file.uninstall()

    def findings(self) -> list[Finding]:
        version = version_finding(self.name, number := program_version(self.name))
        if number and number[:2] < self.tested[:2]:
            message = (
                f"{version.message} is older than the tested {'.'.join(map(str, self.tested))}, and may lack hooks"
            )
            version = Finding(Severity.NOTE, "version", message, self.how_to_update)
        return [version, *hook_findings(self.status()), *self.switched_off(), *self.notes()]

    def round_trip(self, probe: str) -> bool:
        command = portable_hook_command(self.paths, self.name, "PermissionRequest")  # the event that prints a reply
        return hook_round_trip(self.paths, self.name, probe, command)

    @abstractmethod
    def send_test_card(self) -> str: ...

    def _send_test_notice(self, event: str, payload: Mapping[str, object]) -> str:
        """For an agent that takes no answer, the test is whether its notice arrives."""
        session = {"session_id": f"test-{secrets.token_hex(4)}", "cwd": TEST_CARD_FOLDER}
        try:
            run_hook(self.paths, self.name, event, {**session, **payload}, None)
            time.sleep(TEST_NOTICE_SECS)  # so that the user can see it
            arrived = any(item.session_id == session["session_id"] for item in Client(self.paths).snapshot().items)
        finally:
            run_hook(self.paths, self.name, "SessionEnd", session, None)
        if arrived:
            return "The notice reached the inbox. This agent takes its answers in its own terminal."
        return "The notice is not in the inbox. If you saw none, run `clippy doctor`."


def read_settings(path: Path) -> dict[str, Any]:
    """Read JSON that may have comments. A missing or broken file is empty."""
    return read_table(path, lambda content: json.loads(without_comments(content.decode("utf-8-sig"))))
