"""Our file in Pi's `extensions` folder, and the doctor's checks."""

from collections.abc import Mapping

from clippy.agents.common.plugin_installer import PluginInstaller
from clippy.agents.pi import LAYOUT, NAME
from clippy.agents.programs import Version
from clippy.model.findings import Finding, Severity

NEVER_ASKS = "Pi runs commands and edits without asking, so Clippy shows no approvals for it"


class PiInstaller(PluginInstaller):
    name, layout = NAME, LAYOUT
    files: Mapping[str, str] = {"extension": "extensions/clippy.js"}

    def doctor_notes(self, version: Version | None) -> list[Finding]:
        found = [Finding(Severity.NOTE, "permissions", NEVER_ASKS)]
        if version and version < (1,):
            cure = "Install the npm package @earendil-works/pi-coding-agent, which replaces the old one."
            found.append(Finding(Severity.NOTE, "version", "this Pi may not report a turn's end or a dialog", cure))
        return found
