"""`AgentSpec` describes one agent: its parts, and how Clippy may hold its requests."""

import os
import threading
from collections.abc import Callable, Collection, Coroutine, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from clippy.agents.launching import TerminalLauncher
from clippy.agents.names import NameReader
from clippy.agents.programs import find_program
from clippy.agents.protocol import (
    AgentHost,
    FindsSessions,
    FindsTerminals,
    HookCall,
    HookListener,
    Installer,
    ListsSessions,
    MessageChannels,
    NamesFiles,
    ObservesFiles,
    PendingHook,
    ReadsConversations,
    TakesMessages,
)
from clippy.agents.usage_reader import UsageReader
from clippy.hooks.installs import Layout, declare_layout, profile_folders
from clippy.model import ClippyError
from clippy.model.answers import Decision
from clippy.model.cards import Approval
from clippy.model.events import ConversationEnd, DialogOpened, Event, Hold, Observation, Request, SessionInfo
from clippy.model.settings import Settings
from clippy.model.usage import PlanLimit
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from asyncio import Future

    from clippy.agents.conversation import ConversationReader
    from clippy.agents.driving import Driver  # only Drive mode needs to load this module


@dataclass(frozen=True, kw_only=True, eq=False)
class AgentSpec:
    """Each part is given as a function that makes it, so that a command imports only the parts that it uses.

    Leave out the parts that the agent does not have. Their functions then return None.
    """

    name: str  # in commands, routes and stored files
    label: str  # as the user sees it
    installer: Callable[[Paths], Installer]
    listener: Callable[[AgentHost, Paths], HookListener]  # call `listen`, which applies the next two fields

    # The kinds of hold in which the agent takes an answer. With none, Clippy only watches it.
    # A request with any other kind of hold is shown as a notice, and the user answers in the terminal.
    holds: Collection[Hold]
    hold_limit_secs: float | None = None  # the longest blocking hold that the agent tolerates

    shell_variables: tuple[str, ...] = ()  # the agent sets these in its own shell tool
    shell_parents: tuple[str, ...] = ()  # if it sets none: the names of its process
    launcher: Callable[[], TerminalLauncher | None] = lambda: None  # starts it in a terminal
    driver: Callable[[Paths], "Driver | None"] = lambda _: None  # runs it without a terminal
    usage_reader: Callable[[Paths], UsageReader | None] = lambda _: None  # counts its tokens
    name_reader: Callable[[Paths], NameReader | None] = lambda _: None  # finds titles and subagents' tasks
    conversation: Callable[[SessionInfo, Paths], "ConversationReader | None"] = lambda *_: None  # reads a transcript
    # The latest readings of the plan's limits, which may be out of date. It blocks briefly, and needs no daemon.
    plan_limits: Callable[[Paths], tuple[PlanLimit, ...]] = lambda _: ()
    model_families: tuple[str, ...] = ()  # the models whose weekly usage is shown separately

    # With a layout, Clippy can tell that the agent is absent without loading any of its code.
    layout: Layout | None = None
    program: str = ""  # its command, if that is not `name`
    launches_over_ssh: bool = False  # its launcher passes hooks on the command line, so a remote start works too
    linkable: bool = False  # its hooks need only `hook.sh`, and its launcher has a listener for another machine
    always_listed: bool = False  # the doctor, the usage and the forms name it even where it is absent

    def __post_init__(self) -> None:
        if self.layout:
            declare_layout(self.name, self.layout)

    def is_left_out(self, paths: Paths) -> bool:
        """Whether this machine has no trace of the agent, so that nothing should probe, watch or list it."""
        if self.always_listed or find_program(self.program or self.name):
            return False
        try:
            if any(map(os.path.isdir, profile_folders(paths, self.name))):
                return False
            return self.layout is not None or not self.installer(paths).found()
        except ClippyError:  # the doctor reports a damaged list of installs
            return True

    def listen(self, host: AgentHost, paths: Paths) -> "CompleteListener":
        def make() -> HookListener:
            return self.listener(HoldCheckingHost(host, self), paths)

        return DeferredListener(make) if self.is_left_out(paths) else CompleteListener(make())


class HoldCheckingHost:
    """Wraps the host, and keeps a listener's requests within the holds and the time limit of its `AgentSpec`."""

    def __init__(self, host: AgentHost, agent: AgentSpec) -> None:
        self._host, self._agent = host, agent
        self._sessions = host if isinstance(host, ListsSessions) else None

    @property
    def settings(self) -> Settings:
        return self._host.settings

    def report(self, sender: SessionInfo, event: Event) -> None:
        self._host.report(sender, event)

    def ask(self, sender: SessionInfo, request: Request) -> "Future[Decision | None]":
        import asyncio  # only the daemon needs it, and it is slow to import

        if request.hold not in self._agent.holds:
            self._host.report(sender, _as_notice(request))
            no_decision: Future[Decision | None] = asyncio.get_running_loop().create_future()
            no_decision.set_result(None)
            return no_decision
        if request.hold is Hold.BLOCKING and (limit := self._agent.hold_limit_secs) is not None:
            request = replace(request, limit_secs=min(limit, request.limit_secs or limit))
        return self._host.ask(sender, request)

    def spawn(self, work: Coroutine[object, object, None]) -> object:
        return self._host.spawn(work)

    def live_sender(self, session_id: str) -> SessionInfo | None:
        return self._sessions.live_sender(session_id) if self._sessions else None


def _as_notice(request: Request) -> DialogOpened:
    card = request.card
    return DialogOpened(card.title, card.detail, request.call, verbatim=isinstance(card, Approval))


class CompleteListener:
    """Wraps an agent's listener, and supplies a default for each optional method that it lacks."""

    def __init__(self, listener: HookListener) -> None:
        self._listener = listener
        # `isinstance` is slow for a protocol, so each is checked only once.
        self._observer = listener if isinstance(listener, ObservesFiles) else None
        self._files = listener if isinstance(listener, NamesFiles) else None
        self._terminals = listener if isinstance(listener, FindsTerminals) else None
        self._messages = listener if isinstance(listener, TakesMessages) else None
        self._conversations = listener if isinstance(listener, ReadsConversations) else None
        self._sessions = listener if isinstance(listener, FindsSessions) else None

    async def hear(self, call: HookCall) -> PendingHook | None:
        return await self._listener.hear(call)

    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        return self._observer.look(sender, dialogs) if self._observer else ()

    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        return self._files.files_of(sender) if self._files else ()

    def terminals(self, sender: SessionInfo) -> list[int]:
        return self._terminals.terminals(sender) if self._terminals else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        return self._messages.ways(sender) if self._messages else MessageChannels()

    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        return self._conversations.conversation_end(sender) if self._conversations else ConversationEnd()

    def waiting_sessions(self) -> Sequence[SessionInfo]:
        return self._sessions.waiting_sessions() if self._sessions else ()


class DeferredListener(CompleteListener):
    """Stands for the listener of an absent agent, and loads it if that agent is heard from after all."""

    def __init__(self, make: Callable[[], HookListener]) -> None:
        self._make = make
        self._lock = threading.Lock()  # the poller's threads may be the first to need it

    def __getattr__(self, name: str) -> object:
        """Python calls this only for an attribute that is missing, as all are until the listener is loaded."""
        with self._lock:
            if "_listener" not in vars(self):
                super().__init__(self._make())
        return object.__getattribute__(self, name)

    def waiting_sessions(self) -> Sequence[SessionInfo]:
        return ()
