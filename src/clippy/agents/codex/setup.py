"""Which hooks go into Codex's `hooks.json`."""

from dataclasses import replace

from clippy.agents.codex.checks import config_findings, trust_findings
from clippy.agents.codex.home import NAME, Home
from clippy.agents.hook_checks import hook_findings, hook_round_trip, hook_test_card, version_finding
from clippy.agents.programs import program_version
from clippy.hooks.change import Change, HookStatus
from clippy.hooks.hook_file import Hook, HookFile
from clippy.model.findings import Finding
from clippy.store.paths import Paths

# Codex trusts a hash of each entry, so a change to any of this makes everyone review the hooks again.
PASSIVE, CLOSING = Hook(timeout=5), Hook(timeout=3)
HOOKS = {
    "SessionStart": PASSIVE,
    "SessionEnd": CLOSING,
    "UserPromptSubmit": PASSIVE,
    "PreToolUse": Hook(timeout=60),  # it holds questions
    "PermissionRequest": Hook(timeout=60, extra={"statusMessage": "Waiting for your answer in Clippy"}),
    "PostToolUse": PASSIVE,
    "Stop": PASSIVE,
    "Interrupt": CLOSING,
    "SubagentStop": PASSIVE,
    "PreCompact": PASSIVE,
    "PostCompact": PASSIVE,
}


class CodexSetup:
    def __init__(self, paths: Paths) -> None:
        self.home = Home.find(paths)
        self.file = HookFile(paths, NAME, self.home.folder / "hooks.json")

    def found(self) -> bool:
        return self.home.folder.is_dir() or self.home.program() is not None

    def status(self) -> HookStatus:
        return self.file.status(HOOKS)

    def install(self, *, replace_original: bool) -> Change:
        return _with_cost(self.file.install(HOOKS, replace_original=replace_original))

    def uninstall(self) -> Change:
        return _with_cost(self.file.uninstall())

    def status_line(self, *, wrapped: bool) -> Change | None:
        return None

    def findings(self) -> list[Finding]:
        status = self.status()
        trust = trust_findings(self.home, self.file, status.installed) if status.installed else []
        version = version_finding("codex", program_version(self.home.program() or "codex"))
        return [version, *hook_findings(status), *config_findings(self.home), *trust]

    def round_trip(self, probe: str) -> bool:
        return hook_round_trip(self.file.paths, NAME, probe)

    def send_test_card(self) -> str:
        return hook_test_card(self.file.paths, NAME)


def _with_cost(change: Change) -> Change:
    """Codex records trust by a hook's position in the file."""
    if not change.moved:
        return change
    note = (
        f"This moves {change.moved} of your own hooks up in the file. Codex then stops running them until you trust "
        "them again, on the “Hooks need review” screen at its next start."
    )
    return replace(change, notes=(note,))
