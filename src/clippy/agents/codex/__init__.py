"""Codex.

Its *hooks* report sessions, and can hold a request briefly. The *rollout* is its transcript, and shows what no hook
reports. If a session runs in the background *server*, Clippy can subscribe to it there for a *shared* hold. The hooks
are then the fallback.
"""

from typing import TYPE_CHECKING

from clippy.agents.codex.context_and_limits import read_plan_limits
from clippy.agents.codex.home import LABEL, NAME, CodexHome
from clippy.agents.launching import TerminalLauncher
from clippy.agents.names import NameReader
from clippy.agents.protocol import AgentHost, HookListener, Installer
from clippy.agents.spec import AgentSpec
from clippy.agents.usage_reader import UsageReader
from clippy.hooks.installs import Layout
from clippy.model.events import Hold, SessionInfo
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.agents.conversation import ConversationReader
    from clippy.agents.driving import Driver

HOLD_SECS = 24  # at about 30 s the model goes on without its answer, and no prompt appears any more


def _installer(paths: Paths) -> Installer:
    from clippy.agents.codex.installer import CodexInstaller

    return CodexInstaller(paths)


def _listener(host: AgentHost, paths: Paths) -> HookListener:
    from clippy.agents.codex.listener import CodexListener

    return CodexListener(host, paths)


def _name_reader(paths: Paths) -> NameReader:
    from clippy.agents.codex.names import CodexNameReader

    return CodexNameReader(paths)


def _launcher() -> TerminalLauncher:
    from clippy.agents.codex.launcher import CodexLauncher

    return CodexLauncher()


def _driver(paths: Paths) -> "Driver":
    from clippy.agents.codex.drive import CodexDriver

    return CodexDriver(CodexHome.find(paths))


def _conversation(session: SessionInfo, _: Paths) -> "ConversationReader":
    from clippy.agents.codex.conversation import parse
    from clippy.agents.conversation import ConversationReader
    from clippy.agents.jsonl_records import JsonlRecords

    return ConversationReader(JsonlRecords(session.transcript), parse)


def _usage_reader(paths: Paths) -> UsageReader:
    from clippy.agents.codex.usage_reader import CodexUsageReader

    return CodexUsageReader(paths)


SPEC = AgentSpec(
    name=NAME,
    label=LABEL,
    installer=_installer,
    listener=_listener,
    # Blocking through a hook, shared through the server, and detached for a question that Codex does not wait for.
    holds=(Hold.BLOCKING, Hold.SHARED, Hold.DETACHED),
    hold_limit_secs=HOLD_SECS,
    shell_variables=("CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID"),
    launcher=_launcher,
    driver=_driver,
    usage_reader=_usage_reader,
    name_reader=_name_reader,
    conversation=_conversation,
    plan_limits=lambda paths: read_plan_limits(CodexHome.find(paths).folder),
    layout=Layout("CODEX_HOME", "~/.codex", "hooks.json"),
    launches_over_ssh=True,
    linkable=True,
    always_listed=True,
)
