"""Which hooks go into Claude Code's `settings.json`."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from clippy.agents.claude import FOLDER_VARIABLE, NAME
from clippy.agents.claude.checks import policy_files, setting_findings, switched_off
from clippy.agents.hook_checks import INSTALL, hook_findings, hook_round_trip, hook_test_card, version_finding
from clippy.agents.programs import Version, find_program, program_version
from clippy.hooks.change import ConfigChange, HookStatus
from clippy.hooks.hook_file import Hook, HookFile
from clippy.hooks.installs import agent_folder
from clippy.model.findings import Finding, Severity
from clippy.store.paths import Paths

PASSIVE = Hook(timeout=5)
ACTIVITY = Hook(timeout=5, matcher="^(?!(?:Read|Grep|Glob|TodoWrite)$).*")
HELD = Hook(timeout=86400)
FORMS = HELD._replace(old_timeout=PASSIVE.timeout)
NO_FORMS = "an MCP server's form is only a notice, because the Elicitation hook waits just 5 s"

# Each event with a version that is known to have it. An unknown event name makes Claude Code open with a warning,
# and older versions ignore the whole file.
HOOKS: dict[str, tuple[Version, Hook]] = {
    "SessionStart": ((1, 0, 62), PASSIVE),
    "SessionEnd": ((1, 0, 85), PASSIVE),
    "UserPromptSubmit": ((1, 0, 54), PASSIVE),
    "PreToolUse": ((1, 0, 38), ACTIVITY),
    "PostToolUse": ((1, 0, 38), ACTIVITY),
    "PermissionRequest": ((2, 0, 45), HELD),
    "Notification": ((1, 0, 38), PASSIVE),
    "Stop": ((1, 0, 38), PASSIVE),
    "SubagentStop": ((1, 0, 41), PASSIVE),
    "PreCompact": ((1, 0, 48), PASSIVE),
    "PostToolUseFailure": ((2, 1, 17), ACTIVITY),
    "PostCompact": ((2, 1, 76), PASSIVE),
    "Elicitation": ((2, 1, 76), FORMS),
    "ElicitationResult": ((2, 1, 76), PASSIVE),
    "StopFailure": ((2, 1, 78), PASSIVE),
    "PostModelSwitch": ((2, 1, 251), PASSIVE),
    "Interrupt": ((2, 1, 349), PASSIVE),
}
FIRST_WITH_REQUESTS = HOOKS["PermissionRequest"][0]


def hooks_for(version: Version | None) -> dict[str, Hook]:
    return {event: hook for event, (since, hook) in HOOKS.items() if since <= (version or FIRST_WITH_REQUESTS)}


class ClaudeInstaller:
    variable = FOLDER_VARIABLE
    runs_script = True
    minor_entries = frozenset({"Interrupt", "PreCompact", "PostCompact", "PostModelSwitch"})

    def __init__(self, paths: Paths, folder: Path | None = None) -> None:
        self.folder = folder or agent_folder(paths, NAME, self.variable, "~/.claude")
        self.file = HookFile(paths, NAME, self.folder / "settings.json")

    @cached_property
    def version(self) -> Version | None:
        return program_version("claude")

    def found(self) -> bool:
        return self.folder.is_dir() or find_program("claude") is not None

    def at(self, folder: Path) -> "ClaudeInstaller":
        return ClaudeInstaller(self.file.paths, folder)

    def entries(self) -> tuple[str, ...]:
        return tuple(self.file.entries())

    def switched_off(self) -> list[Finding]:
        return switched_off(self.folder)

    def is_trusted(self) -> bool:
        return False

    def watched_files(self) -> list[Path]:
        return [self.file.path, *policy_files(self.folder)]

    def status(self) -> HookStatus:
        notes = (f"For now, {NO_FORMS}.",) if self._lacks_forms() else ()
        return replace(self.file.status(*self._hooks()), status_line=self.file.wraps_status_line(), notes=notes)

    def install(self) -> ConfigChange:
        return self._install(replace_original=False)

    def install_over_original(self) -> ConfigChange:
        return self._install(replace_original=True)

    def _install(self, *, replace_original: bool) -> ConfigChange:
        change = self.file.install(*self._hooks(), replace_original=replace_original)
        if self.version is None:
            return replace(change, notes=("`claude --version` gave no answer, so only the core hooks are included.",))
        if self._lacks_forms():
            return replace(change, notes=("With this change, you can fill in an MCP server's forms in Clippy.",))
        return change

    def uninstall(self) -> ConfigChange:
        return self.file.uninstall()

    def status_line(self, *, wrapped: bool) -> ConfigChange | None:
        return self.file.status_line(wrapped=wrapped)

    def findings(self) -> list[Finding]:
        version = version_finding("claude", self.version)
        if self.version and self.version < FIRST_WITH_REQUESTS:
            version = Finding(
                Severity.BROKEN, "version", f"{version.message} cannot pass requests on", "Update Claude Code."
            )
        return [version, *self._hook_findings(), *setting_findings(self.folder)]

    def _hook_findings(self) -> list[Finding]:
        status = self.status()
        if self._lacks_forms() and (status.missing, status.outdated) == ((), ("Elicitation",)):
            # All that worked with these hooks still does, so nothing is broken.
            _, *others = hook_findings(status)
            return [Finding(Severity.NOTE, "hooks", f"installed, but {NO_FORMS}", INSTALL), *others]
        return hook_findings(status)

    def _lacks_forms(self) -> bool:
        return "Elicitation" in hooks_for(self.version) and self.file.has_old_timeout("Elicitation", FORMS)

    def round_trip(self, probe: str) -> bool:
        return hook_round_trip(self.file.paths, NAME, probe, self.file.command("PermissionRequest"))

    def send_test_card(self) -> str:
        return hook_test_card(self.file.paths, NAME)

    def _hooks(self) -> tuple[dict[str, Hook], frozenset[str]]:
        """The hooks to install, and the events that must have none because this version does not know them."""
        wanted = hooks_for(self.version)
        return wanted, frozenset(HOOKS.keys() - wanted.keys() if self.version else ())
