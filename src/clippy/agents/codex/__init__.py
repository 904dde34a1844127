"""Codex.

Its *hooks* tell of sessions and can hold a request briefly. The *rollout* has what no hook reports. A session that
runs in the background *server* can be joined there for a *shared* hold, with the hooks as the fallback.
"""

from typing import TYPE_CHECKING

from clippy.agents.codex.gauges import allowances
from clippy.agents.codex.home import LABEL, NAME, Home
from clippy.agents.codex.listener import CodexListener
from clippy.agents.codex.setup import CodexSetup
from clippy.agents.meters import Meter
from clippy.agents.protocol import Host, Listener, Setup
from clippy.agents.starting import Starter
from clippy.model.usage import Allowance
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.agents.driving import Driver


class Codex:
    name = NAME
    label = LABEL
    shell_variables: tuple[str, ...] = ("CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID")
    families: tuple[str, ...] = ()

    def setup(self, paths: Paths) -> Setup:
        return CodexSetup(paths)

    def listener(self, host: Host, paths: Paths) -> Listener:
        return CodexListener(host, paths)

    def starter(self) -> Starter | None:
        from clippy.agents.codex.starter import CodexStarter

        return CodexStarter()

    def driver(self, paths: Paths) -> "Driver | None":
        from clippy.agents.codex.drive import CodexDriver

        return CodexDriver(Home.find(paths))

    def meter(self, paths: Paths) -> Meter | None:
        from clippy.agents.codex.meter import CodexMeter

        return CodexMeter(paths)

    def allowances(self, paths: Paths) -> tuple[Allowance, ...]:
        return allowances(Home.find(paths).folder)
