"""Starting Claude Code in a terminal."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from clippy.agents.claude import NAME
from clippy.agents.claude.channels import as_words, why_not_on_screen
from clippy.agents.claude.installer import ClaudeInstaller, hooks_for
from clippy.agents.claude.listener import ClaudeListener
from clippy.agents.claude.sessions import resume_command
from clippy.agents.claude.status import conversation_id
from clippy.agents.launching import FOLDER_TRUST, SIGN_IN, LaunchOptions, RemoteShell
from clippy.agents.protocol import AgentHost, Listener, PasteRules, Resumption
from clippy.hooks.script import hook_command
from clippy.model import ClippyError
from clippy.model.events import SessionInfo
from clippy.store.paths import Paths, absolute


class ClaudeLauncher:
    program = NAME
    mascot = "clod"
    keyboard = PasteRules(lambda: "", why_not_on_screen, as_words)
    questions: Mapping[str, str] = {
        r"trust this (?:folder|repository)|Do you trust the files": FOLDER_TRUST,
        r"Select login method|Paste code here": SIGN_IN,
        r"Do you want to use this API key": "It asks whether to use your API key",
        r"Choose the text style": "It asks its first-run questions",
    }

    def hook_command(self, paths: Paths, environment: Mapping[str, str], event: str) -> str:
        """The same text as its settings have, or will have after an install, so that the hook does not run twice."""
        if not environment.get("HOME"):
            return hook_command(paths, NAME, event)
        home = absolute(environment["HOME"])
        folder = absolute(environment.get(ClaudeInstaller.variable) or str(home / ".claude"))
        try:
            return ClaudeInstaller(paths, folder).file.command(event, home)
        except ClippyError:  # Claude Code cannot read the file either
            return hook_command(paths, NAME, event)

    def installed(self, paths: Paths, environment: Mapping[str, str]) -> Collection[str]:
        return ()  # all hooks can be passed, as Claude Code runs identical commands only once

    def arguments(self, start: LaunchOptions) -> list[str]:
        hooks = {event: [hook.group(start.hook(event))] for event, hook in hooks_for(start.version).items()}
        resume = [f"--resume={start.resume}"] if start.resume else []
        # Even after `--`, a prompt of one word can be a subcommand. The space that `as_words` adds prevents that.
        prompt = ["--", as_words(start.prompt)] if start.prompt else []
        return ["--settings", json.dumps({"hooks": hooks}), *resume, *prompt]

    def resumption(self, paths: Paths, sender: SessionInfo) -> Resumption:
        projects = Path(sender.transcript).parent.parent
        profile = projects.parent if projects.name == "projects" else None
        command = resume_command(sender)
        return Resumption(conversation_id(sender), command, ClaudeInstaller.variable, profile, Path.home() / ".claude")

    def remote_listener(self, host: AgentHost, paths: Paths, machine: RemoteShell) -> Listener:
        return ClaudeListener(host, machine)
