"""Our file in Copilot's `hooks` folder, our extension, and the doctor's checks."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyjson5

from clippy.agents.common.plugin_installer import TEST_COMMAND, PluginInstaller, plugin_source
from clippy.agents.copilot import LAYOUT, NAME
from clippy.agents.hook_checks import run_hook
from clippy.agents.programs import Version
from clippy.agents.protocol import PROBE
from clippy.hooks.change import HookStatus, read_if_present
from clippy.hooks.script import hook_command
from clippy.model.findings import Finding, Severity

# Never permissionRequest: it fires for calls that nobody would be asked about, and a failure of it denies the call.
EVENTS = (
    "sessionStart",
    "sessionEnd",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "notification",
    "agentStop",
)
SETTINGS_FILES = ("settings.json", "config.json")  # older versions keep the user's settings in the second
FIX_JSON = "Make it a valid JSON object, in UTF-8."
WATCHES_ONLY = "Copilot's requests show as notices, and are answered in its terminal"
OPT_IN = "To answer from cards, type `/experimental on` in Copilot, then run `clippy hooks install --agent copilot`."
APPROVAL = "Copilot asks at launch whether the extension “clippy” may handle permission requests"
APPROVAL_CURE = "Say yes, once or for that repository. After a no, its requests show as notices."


class CopilotInstaller(PluginInstaller):
    name, layout = NAME, LAYOUT
    files: Mapping[str, str] = {"hooks": "hooks/clippy.json", "extension": "extensions/clippy/extension.mjs"}
    runs_script = True
    minor_entries = frozenset({"extension"})
    test_request: Mapping[str, object] = {
        "kind": "permission",
        "request": {
            "permissionRequest": {
                "kind": "shell",
                "fullCommandText": TEST_COMMAND["command"],
                "intention": TEST_COMMAND["description"],
            }
        },
    }

    def command(self, event: str) -> str:
        return hook_command(self.paths, NAME, event)

    def wanted(self) -> dict[str, bytes]:
        """The extension is for those who have switched on Copilot's experimental features, without which it is idle."""
        hooks = {event: [{"type": "command", "bash": self.command(event), "timeoutSec": 5}] for event in EVENTS}
        files = {"hooks": f"{json.dumps({'version': 1, 'hooks': hooks}, indent=2)}\n".encode()}
        if self._is_on("experimental") or "extension" in self._ours():
            files["extension"] = plugin_source(self.paths, NAME)
        return files

    def is_ours(self, content: bytes) -> bool:
        return super().is_ours(content) or b"/hook.sh' copilot " in content

    def status(self) -> HookStatus:
        status = super().status()
        is_offered = status.installed and "extension" in self.wanted().keys() - status.installed
        notes = ("To answer Copilot from cards, run `clippy hooks install --agent copilot`.",) if is_offered else ()
        return replace(status, notes=notes)

    def install_notes(self) -> tuple[str, ...]:
        note = f"{APPROVAL}. {APPROVAL_CURE}" if "extension" in self.wanted() else f"{WATCHES_ONLY}. {OPT_IN}"
        return *super().install_notes(), note

    def watched_files(self) -> list[Path]:
        return [*super().watched_files(), self.folder / "settings.json"]

    def switched_off(self) -> list[Finding]:
        if not self._is_on("disableAllHooks"):
            return []
        return [Finding(Severity.BROKEN, "settings", "disableAllHooks is on in Copilot's settings", "Remove it.")]

    def doctor_notes(self, version: Version | None) -> list[Finding]:
        can_answer = self._is_on("experimental") and "extension" in self.entries()
        message, cure = (APPROVAL, APPROVAL_CURE) if can_answer else (WATCHES_ONLY, OPT_IN)
        unreadable = [
            Finding(Severity.NOTE, "settings", f"Copilot's {name} cannot be read, so it may switch hooks off", FIX_JSON)
            for name in SETTINGS_FILES
            if self._settings_in(name) is None
        ]
        return [*unreadable, Finding(Severity.NOTE, "extension", message, cure)]

    def round_trip(self, probe: str) -> bool:
        """`hook.sh` prints a reply only for an event of this name, which Copilot itself is never given."""
        command = self.command("PermissionRequest")
        return run_hook(self.paths, NAME, "", {PROBE: probe}, None, command=command) == {PROBE: probe}

    def _is_on(self, setting: str) -> bool:
        tables = filter(None, map(self._settings_in, SETTINGS_FILES))
        return next((table[setting] is True for table in tables if setting in table), False)

    def _settings_in(self, name: str) -> dict[str, object] | None:
        """None if the file is not a JSON object. A missing or empty file has no settings."""
        with suppress(pyjson5.Json5Exception, ValueError):
            settings = pyjson5.decode((read_if_present(self.folder / name) or b"{}").decode("utf-8-sig"))
            return settings if isinstance(settings, dict) else None
        return None
