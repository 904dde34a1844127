"""Claude Code.

Its *hooks* report sessions and hold requests. The *transcript* and the *status file* show what no hook reports.
"""

from typing import TYPE_CHECKING

from clippy.agents.launching import TerminalLauncher
from clippy.agents.names import NameReader
from clippy.agents.protocol import AgentHost, HookListener
from clippy.agents.spec import AgentSpec
from clippy.agents.usage_reader import UsageReader
from clippy.hooks.installs import Layout
from clippy.model.events import Hold, SessionInfo
from clippy.model.usage import PlanLimit
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.agents.claude.installer import ClaudeInstaller
    from clippy.agents.conversation import ConversationReader
    from clippy.agents.driving import Driver

NAME, LABEL = "claude", "Claude Code"
FOLDER_VARIABLE = "CLAUDE_CONFIG_DIR"


def _installer(paths: Paths) -> "ClaudeInstaller":
    from clippy.agents.claude.installer import ClaudeInstaller

    return ClaudeInstaller(paths)


def _listener(host: AgentHost, paths: Paths) -> HookListener:
    from clippy.agents.claude.listener import ClaudeListener

    return ClaudeListener(host, paths=paths)


def _name_reader(paths: Paths) -> NameReader:
    from clippy.agents.claude.names import ClaudeNameReader

    return ClaudeNameReader(paths)


def _launcher() -> TerminalLauncher:
    from clippy.agents.claude.launcher import ClaudeLauncher

    return ClaudeLauncher()


def _driver(paths: Paths) -> "Driver":
    from clippy.agents.claude.drive import ClaudeDriver

    return ClaudeDriver(_installer(paths).folder)


def _conversation(session: SessionInfo, _: Paths) -> "ConversationReader":
    from clippy.agents.claude.conversation import parse
    from clippy.agents.conversation import ConversationReader
    from clippy.agents.jsonl_records import JsonlRecords

    return ConversationReader(JsonlRecords(session.transcript), parse)


def _usage_reader(paths: Paths) -> UsageReader:
    from clippy.agents.claude.usage_reader import ClaudeUsageReader

    return ClaudeUsageReader(paths)


def _plan_limits(paths: Paths) -> tuple[PlanLimit, ...]:
    from clippy.agents.claude.plan_limits import read_plan_limits

    return read_plan_limits(paths, _installer(paths).folder)


SPEC = AgentSpec(
    name=NAME,
    label=LABEL,
    installer=_installer,
    listener=_listener,
    holds=(Hold.SHARED, Hold.BLOCKING),  # only a subagent's request and a form are blocking
    hold_limit_secs=None,  # it waits as long as the hook's timeout, which the installer sets to a day
    shell_variables=("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION"),
    launcher=_launcher,
    driver=_driver,
    usage_reader=_usage_reader,
    name_reader=_name_reader,
    conversation=_conversation,
    plan_limits=_plan_limits,
    model_families=("Opus",),
    layout=Layout(FOLDER_VARIABLE, "~/.claude", "settings.json"),
    launches_over_ssh=True,
    linkable=True,
    always_listed=True,
)
