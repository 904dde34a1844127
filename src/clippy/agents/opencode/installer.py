"""Our file in opencode's `plugins` folder, and the doctor's checks."""

import os
from collections.abc import Mapping

from clippy.agents.common.plugin_installer import TEST_COMMAND, PluginInstaller
from clippy.agents.opencode import LAYOUT, NAME
from clippy.agents.programs import Version
from clippy.hooks.change import read_if_present
from clippy.model.findings import Finding, Severity

SLOW_START = (
    "With any plugin present, opencode 1 runs an npm install of its own as it starts. Offline, that delays the start "
    "by about 70 s"
)
SLOW_START_CURE = "Start it once while you are online, or set npm_config_offline=true."


class OpencodeInstaller(PluginInstaller):
    name, layout = NAME, LAYOUT
    files: Mapping[str, str] = {"plugin": "plugins/clippy.js"}
    test_request: Mapping[str, object] = {
        "kind": "permission",
        "tool": "bash",
        "tool_input": TEST_COMMAND,
        "request": {"permission": "bash"},
    }

    def install_notes(self) -> tuple[str, ...]:
        if self.status().installed:  # a repair changes nothing about how it starts
            return super().install_notes()
        return *super().install_notes(), f"{SLOW_START}. {SLOW_START_CURE}"

    def switched_off(self) -> list[Finding]:
        if os.environ.get("OPENCODE_PURE", "").lower() not in ("1", "true"):
            return []
        return [Finding(Severity.BROKEN, "settings", "OPENCODE_PURE keeps opencode from loading plugins", "Unset it.")]

    def doctor_notes(self, version: Version | None) -> list[Finding]:
        found = []
        configs = (read_if_present(self.folder / name) or b"" for name in ("opencode.json", "opencode.jsonc"))
        if not any(b'"ask"' in config for config in configs):
            message = "no rule in opencode's own config says to ask, so commands and edits may run with no card"
            cure = 'Add "permission": {"bash": "ask", "edit": "ask"} to opencode.json.'
            found.append(Finding(Severity.NOTE, "permissions", message, cure))
        if version and version >= (2,):
            message = "Clippy cannot type into a session of opencode 2's background server, or answer its questions"
            found.append(Finding(Severity.NOTE, "server", message, "To send prompts, run `opencode --standalone`."))
        elif not (self.folder / "node_modules").is_dir():
            found.append(Finding(Severity.NOTE, "start", SLOW_START, SLOW_START_CURE))
        return found
