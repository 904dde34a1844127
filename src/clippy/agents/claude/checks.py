"""Claude Code's settings that switch hooks off, or mean that few requests come."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec

from clippy.agents.payloads import lenient
from clippy.model.findings import Finding, Level

MANAGED = (
    Path("/etc/claude-code/managed-settings.json"),
    Path("/Library/Application Support/ClaudeCode/managed-settings.json"),
)
ASK_MORE = 'Shift+Tab changes it for a session, and "defaultMode": "default" under "permissions" for all.'
QUIET_MODES = {
    "auto": "auto mode decides most requests by itself, so expect few approval cards",
    "bypassPermissions": "bypassPermissions mode asks nothing, so no approval cards will come",
    "dontAsk": "dontAsk mode refuses without asking, so no approval cards will come",
    "acceptEdits": "acceptEdits mode does not ask about file edits, so they make no cards",
    "": "no mode is set, and current versions then start in auto mode, which asks little: expect few approval cards",
}


class _Settings(msgspec.Struct, rename="camel"):
    disable_all_hooks: bool | None = None
    allow_managed_hooks_only: bool = False
    permissions: dict[str, object] = {}


def setting_findings(folder: Path) -> list[Finding]:
    project = Path.cwd() / ".claude"
    layers = [  # the strongest first
        *(("the managed settings", _read(path)) for path in MANAGED),
        ("this project's settings.local.json", _read(project / "settings.local.json")),
        *[("this project's settings.json", _read(project / "settings.json"))] * (project != folder),
        ("your settings.json", _read(folder / "settings.json")),
    ]
    switch = Finding(Level.OK, "settings", "hooks are switched on")
    place, off = next(((p, s.disable_all_hooks) for p, s in layers if s.disable_all_hooks is not None), ("", False))
    if off:
        switch = Finding(
            Level.BROKEN, "settings", f"disableAllHooks is set in {place}", f"Remove disableAllHooks from {place}."
        )
    elif any(settings.allow_managed_hooks_only for _, settings in layers[: len(MANAGED)]):
        message = "allowManagedHooksOnly keeps your own hooks from running"
        switch = Finding(Level.BROKEN, "settings", message, "Ask your administrator to allow hooks.")
    mode = next((str(mode) for _, settings in layers if (mode := settings.permissions.get("defaultMode"))), "")
    if mode in QUIET_MODES:
        return [switch, Finding(Level.NOTE, "mode", QUIET_MODES[mode], ASK_MORE)]
    return [switch, Finding(Level.OK, "mode", "it asks before it acts")]


def _read(path: Path) -> _Settings:
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(root := json.loads(path.read_bytes()), dict):
            return lenient(root, _Settings)
    return _Settings()
