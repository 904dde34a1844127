"""OpenClaw, watched through a plugin in its gateway. Nothing can be answered."""

from clippy.agents.meters import Meter
from clippy.agents.openclaw.listener import LABEL, NAME, OpenClawListener
from clippy.agents.protocol import Host, Listener, Setup
from clippy.model.usage import Allowance
from clippy.store.paths import Paths


class OpenClaw:
    name = NAME
    label = LABEL
    shell_variables: tuple[str, ...] = ("OPENCLAW_SHELL",)
    families: tuple[str, ...] = ()

    def setup(self, paths: Paths) -> Setup:
        from clippy.agents.openclaw.setup import OpenClawSetup  # listening needs none of it

        return OpenClawSetup(paths)

    def listener(self, host: Host, paths: Paths) -> Listener:
        return OpenClawListener(host)

    def starter(self) -> None:
        return None

    def driver(self, paths: Paths) -> None:
        return None

    def meter(self, paths: Paths) -> Meter | None:
        return None

    def allowances(self, paths: Paths) -> tuple[Allowance, ...]:
        return ()
