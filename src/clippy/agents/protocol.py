from asyncio import Future
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from clippy.hooks.change import Change, HookStatus
from clippy.model.answers import Decision
from clippy.model.events import Event, Request, Sender, Sighting
from clippy.model.findings import Finding
from clippy.model.settings import Settings
from clippy.store.paths import Paths

PROBE = "clippy_probe"  # a body with this key alone is echoed, and touches no session


@dataclass(frozen=True)
class HookCall:
    event: str
    session_id: str
    payload: Mapping[str, Any]
    headers: Mapping[str, str]
    pid: int | None
    door: str


class Host(Protocol):
    """The daemon, as a listener sees it."""

    settings: Settings

    def report(self, sender: Sender, event: Event) -> None: ...

    def ask(self, sender: Sender, request: Request) -> Future[Decision | None]:
        """Open a request. Cancelling the result withdraws it."""


class Listener(Protocol):
    async def hear(self, call: HookCall) -> "Held | None":
        """Pass a hook call on to the host. The session's next call waits for this, so never wait on a person."""

    def look(self, sender: Sender, dialogs: int) -> Sequence[Sighting]:
        """What the agent's own files show that no hook reports, given how many dialogs are open. Runs in a thread."""


@dataclass(frozen=True)
class Held:
    """A hook call that waits for a person."""

    decision: Future[Decision | None]
    reply: Callable[[Decision], object]  # the JSON that the agent reads


class Setup(Protocol):
    def found(self) -> bool: ...

    def status(self) -> HookStatus: ...

    def install(self, *, replace_original: bool) -> Change: ...

    def uninstall(self) -> Change: ...

    def findings(self) -> list[Finding]:
        """The agent's version, our hooks, and its settings that bear on them. Changes nothing."""

    def round_trip(self, probe: str) -> bool:
        """Whether a body of `{PROBE: probe}`, sent by the installed hook, comes back from the daemon."""

    def send_test_card(self) -> str:
        """Make a harmless card through the installed hook, and say what came of it. May wait for the answer."""


class Agent(Protocol):
    name: str
    label: str
    shell_variables: tuple[str, ...]  # set by the agent in its own shell tool

    def setup(self, paths: Paths) -> Setup: ...

    def listener(self, host: Host, paths: Paths) -> Listener: ...
