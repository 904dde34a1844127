"""OpenClaw. Clippy watches it through a *plugin* in its *gateway*, and cannot answer it."""

from clippy.agents.protocol import AgentHost, HookListener, Installer
from clippy.agents.spec import AgentSpec
from clippy.hooks.installs import Layout
from clippy.store.paths import Paths

NAME, LABEL = "openclaw", "OpenClaw"


def _installer(paths: Paths) -> Installer:
    from clippy.agents.openclaw.installer import OpenClawInstaller

    return OpenClawInstaller(paths)


def _listener(host: AgentHost, _: Paths) -> HookListener:
    from clippy.agents.openclaw.listener import OpenClawListener

    return OpenClawListener(host)


SPEC = AgentSpec(
    name=NAME,
    label=LABEL,
    installer=_installer,
    listener=_listener,
    holds=(),
    shell_variables=("OPENCLAW_SHELL",),
    layout=Layout("OPENCLAW_STATE_DIR", "~/.openclaw"),
    always_listed=True,
)
