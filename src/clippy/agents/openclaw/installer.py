"""Installs our plugin in OpenClaw, and removes it.

Clippy uses a plugin because OpenClaw's plain hooks miss webchat replies, and enabling one can switch the others off.
"""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from clippy.agents.hook_checks import INSTALL, hook_findings, version_finding
from clippy.agents.openclaw import NAME
from clippy.agents.openclaw.checks import round_trip, setting_findings, show_test_review
from clippy.agents.openclaw.command_line import MIGRATE, CliCall, CommandLine, patching
from clippy.agents.openclaw.config import PLUGIN_ID, Config
from clippy.agents.openclaw.plugin import NO_FILES, Plugin
from clippy.agents.programs import program_version
from clippy.client.calls import Client
from clippy.hooks.change import ConfigChange, HookStatus, back_up, check_writable
from clippy.hooks.installs import agent_folder, editing_installs, expect_hooks, load_installs, removing_hooks
from clippy.model import ClippyError
from clippy.model.findings import Finding, Severity
from clippy.store.paths import Paths, absolute

TESTED = (2026, 9, 6)
DROPS_COMMENTS = "OpenClaw's own command line edits its config and drops any comments, so the file is backed up first."
MIGRATES = (
    "The original Clippy app's entries make that config invalid. `openclaw doctor` takes them out, "
    "and makes any other migration that OpenClaw has pending."
)
RESTART = "If a gateway is running, restart it to load the plugin: `openclaw gateway restart`."


class OpenClawInstaller:
    variable = "OPENCLAW_STATE_DIR"
    runs_script = False
    minor_entries = frozenset[str]()

    def __init__(self, paths: Paths, folder: Path | None = None) -> None:
        self.paths = paths
        self.folder = folder or _state_folder(paths)
        self._config_key = f"{NAME} config for {self.folder}"
        usual = str(self.folder / "openclaw.json")
        if folder:  # OPENCLAW_CONFIG_PATH belongs to another profile
            self.file = absolute(load_installs(paths).folders.get(self._config_key, usual))
        else:
            self.file = agent_folder(paths, self._config_key, "OPENCLAW_CONFIG_PATH", usual)
        self.plugin = Plugin(paths, self.folder)

    @cached_property
    def command_line(self) -> CommandLine:
        return CommandLine(self.folder, self.file)

    def found(self) -> bool:
        return self.folder.is_dir()

    def at(self, folder: Path) -> "OpenClawInstaller":
        return OpenClawInstaller(self.paths, folder)

    def entries(self) -> tuple[str, ...]:
        config = Config.read(self.file)
        return () if self.plugin.is_from_another_clippy() else self._status(config).installed

    def switched_off(self) -> list[Finding]:
        config = Config.read(self.file)
        found = [finding for finding in setting_findings(config) if finding.level is Severity.BROKEN]
        if not config.allowed:
            found.append(Finding(Severity.BROKEN, "settings", "plugins.allow leaves out Clippy's plugin", INSTALL))
        return found

    def is_trusted(self) -> bool:
        return False

    def watched_files(self) -> list[Path]:
        files = [self.file, self.plugin.handler]
        with suppress(ClippyError):
            files += Config.read(self.file).files
        return files

    def status(self) -> HookStatus:
        return self._status(Config.read(self.file))

    def install(self) -> ConfigChange:
        """This always removes the original Clippy app's entries, because they no longer load and block any edit."""
        config = Config.read(self.file)
        wanted = self.plugin.wanted()
        if self.plugin.is_another_plugin():
            raise ClippyError(f"{self.plugin.folder} holds another plugin, so it was left untouched: move it away.")
        if config.handlers != config.original_handlers:
            raise ClippyError(
                f"{self.file} has hooks of yours in hooks.internal.handlers, which OpenClaw has retired: "
                "move them into hook folders, run `openclaw doctor`, then try again."
            )
        steps = [MIGRATE] if config.handlers else []
        if patch := config.install_patch():
            steps.append(patching(patch))
        if steps and not self.command_line.program:
            raise ClippyError("`openclaw` is not on the PATH, and only it may edit its config: add it, then try again.")
        diffs = self.plugin.diffs(wanted)

        def apply() -> Path | None:
            backup = self._back_up(config, steps)
            before = self.plugin.present()
            try:
                self.plugin.write(wanted)  # first, so that OpenClaw knows the plugin that the patch names
                for step in steps:
                    self.command_line.run(step)
            except BaseException:
                self.plugin.write(before)
                raise
            self._remember()
            return backup

        notes = [DROPS_COMMENTS] if steps and config.files else []
        if config.handlers:
            notes.append(MIGRATES)
        if diffs:
            notes.append(RESTART)
        notes += [f"{f.message}. {f.cure}" for f in setting_findings(config) if f.level is Severity.BROKEN]
        return ConfigChange(self.folder, _shown(diffs, steps), apply, tuple(notes))

    def uninstall(self) -> ConfigChange:
        if self.plugin.is_another_plugin() or self.plugin.is_from_another_clippy():
            return ConfigChange(self.folder, "", lambda: None)
        config = Config.read(self.file)
        patch = config.uninstall_patch()
        steps = [patching(patch)] if patch else []
        notes = [DROPS_COMMENTS] if steps else []
        if steps and not self.command_line.program:  # OpenClaw may be uninstalled, but our files can still be removed
            left = (
                f"`openclaw` is not on the PATH, so one step is left: take {PLUGIN_ID} out of plugins in {self.file}."
            )
            steps = []
            notes = [left]

        def apply() -> Path | None:
            backup = self._back_up(config, steps)
            with removing_hooks(self.paths, NAME, self.folder):
                for step in steps:
                    self.command_line.run(step)
                self.plugin.write(NO_FILES)
            return backup

        return ConfigChange(self.folder, _shown(self.plugin.diffs(NO_FILES), steps), apply, tuple(notes))

    def findings(self) -> list[Finding]:
        version = program_version(self.command_line.program or "openclaw")
        found = [version_finding("openclaw", version)]
        if version and version < TESTED:
            message = f"{found[0].message} is older than the version tested, {'.'.join(map(str, TESTED))}"
            found = [Finding(Severity.NOTE, "version", message, "If no buddy appears, update OpenClaw.")]
        try:
            config = Config.read(self.file)
            return [*found, *hook_findings(self._status(config)), *setting_findings(config)]
        except ClippyError:  # its message contains a path, which may be private
            message = "openclaw.json or the plugin's folder cannot be read"
            return [*found, Finding(Severity.BROKEN, "settings", message, "Run `openclaw config validate`.")]

    def round_trip(self, probe: str) -> bool:
        return self._has_handler() and round_trip(self.command_line.find_node(), self.plugin.handler, probe)

    def send_test_card(self) -> str:
        if not self._has_handler():
            return "The plugin is not installed: run `clippy hooks install`."
        return show_test_review(self.command_line.find_node(), self.plugin.handler, Client(self.paths))

    def _has_handler(self) -> bool:
        return self.plugin.handler.is_file() and not self.plugin.is_another_plugin()

    def _status(self, config: Config) -> HookStatus:
        parts = {"plugin": self._has_handler(), "plugins.entries": config.enabled}
        if not config.allowed:
            parts["plugins.allow"] = False
        stale = {
            "plugin": parts["plugin"] and self.plugin.present() != self.plugin.wanted(),
            "hooks.internal.handlers": bool(config.original_handlers),
        }
        return HookStatus(
            self.folder,
            installed=tuple(part for part, there in parts.items() if there),
            missing=tuple(part for part, there in parts.items() if not there),
            outdated=tuple(part for part, is_stale in stale.items() if is_stale),
        )

    def _back_up(self, config: Config, steps: list[CliCall]) -> Path | None:
        if not steps:
            return None
        check_writable(self.file)
        if Config.read(self.file).files != config.files:
            raise ClippyError(f"{self.file} changed in the meantime, so it was left untouched: try again.")
        try:
            backups = {path: back_up(self.paths, path.name, content) for path, content in config.files.items()}
        except OSError as error:
            raise ClippyError(f"{self.file} was left untouched, because backing it up failed: {error}") from error
        return backups.get(self.file)

    def _remember(self) -> None:
        with editing_installs(self.paths) as installs:
            installs.folders |= {NAME: str(self.folder), self._config_key: str(self.file)}
        expect_hooks(self.paths, NAME, self.folder, self.entries())


def _state_folder(paths: Paths) -> Path:
    if (home := os.environ.get("OPENCLAW_HOME")) and not os.environ.get("OPENCLAW_STATE_DIR"):
        return absolute(home) / ".openclaw"
    return agent_folder(paths, NAME, "OPENCLAW_STATE_DIR", "~/.openclaw")


def _shown(diffs: list[str], steps: list[CliCall]) -> str:
    return "\n".join([*diffs, *(f"$ {step}" for step in steps)])
