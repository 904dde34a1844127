"""What the daemon needs from an agent's listener and installer, and what it offers to them."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

from clippy.hooks.change import ConfigChange, HookStatus
from clippy.model.answers import Decision
from clippy.model.events import ConversationEnd, Event, Observation, Request, SessionInfo
from clippy.model.findings import Finding
from clippy.model.settings import Settings
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from asyncio import Future  # asyncio is slow to import, and most commands do not need it

PROBE = "clippy_probe"  # the daemon echoes a body that has only this key, and changes no session


@dataclass(frozen=True)
class HookCall:
    event: str
    session_id: str
    payload: Mapping[str, Any]
    headers: Mapping[str, str]
    pid: int | None  # of the agent, as this machine numbers it
    door: str  # where the call arrived, such as "socket"
    inner_pid: int | None = None  # the agent's pid inside its pid namespace, if it runs in one


class AgentHost(Protocol):
    """The daemon, as a listener sees it."""

    @property
    def settings(self) -> Settings: ...

    def report(self, sender: SessionInfo, event: Event) -> None: ...

    def ask(self, sender: SessionInfo, request: Request) -> "Future[Decision | None]":
        """Open a request. Cancelling the result withdraws it."""

    def spawn(self, work: Coroutine[object, object, None]) -> object:
        """Run a task that goes on after the hook call has ended."""


@runtime_checkable
class ListsSessions(Protocol):
    """A host that can also say which sessions it has, including those from before a restart."""

    def live_sender(self, session_id: str) -> SessionInfo | None: ...


@dataclass(frozen=True)
class PasteRules:
    """When and how to paste into this agent's terminal. Each `why_not` returns "" if pasting is safe."""

    why_not_now: Callable[[], str]
    why_not_on_screen: Callable[[str, bool], str]  # takes the screen, and whether our text is already pasted
    as_words: Callable[[str], str]  # escapes the text, so that the agent reads none of it as a command
    agent: str = ""  # if set, a receipt offers `clippy run AGENT` where the terminal is the obstacle


@dataclass(frozen=True)
class StopRules:
    """For an agent whose turn one Escape interrupts, and that keeps a draft when it does."""

    why_not: Callable[[str], str]  # takes the screen, and returns "" if Escape would do nothing but interrupt


@dataclass(frozen=True)
class FallbackChannel:
    send: Callable[[str], None]
    caveat: str


@dataclass(frozen=True)
class MessageChannels:
    """How a message can reach a session. Sending blocks, and raises ClippyError when nothing was sent."""

    queue: Callable[[str], None] | None = None
    keyboard: PasteRules | None = None
    side_door: FallbackChannel | None = None
    why_none: str = "this agent takes no messages from Clippy"
    interrupt: Callable[[], Awaitable[None]] | None = None  # stops the turn without a key; it runs on the event loop
    stop_key: StopRules | None = None
    why_no_queue: str = ""  # set if the agent has a queue that cannot be used now


class HookListener(Protocol):
    """The one method that every agent's listener has."""

    async def hear(self, call: HookCall) -> "PendingHook | None":
        """Pass a hook call on to the host. The session's next call waits for this, so never wait for the user."""


# A listener may also have any of the next six methods. Each runs in a thread.


@runtime_checkable
class ObservesFiles(Protocol):
    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        """Return what the agent's own files show and no hook reports. `dialogs` is the number of open dialogs."""


@runtime_checkable
class NamesFiles(Protocol):
    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        """Return the files that `look` reads, or none if unknown. `look` is called again only when one changes."""


@runtime_checkable
class FindsTerminals(Protocol):
    def terminals(self, sender: SessionInfo) -> list[int]:
        """Return the pids of processes in terminals. One of these terminals shows the session."""


@runtime_checkable
class TakesMessages(Protocol):
    def ways(self, sender: SessionInfo) -> MessageChannels:
        """Return the channels through which a message can reach the session."""


@runtime_checkable
class ReadsConversations(Protocol):
    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        """Used for the notice that a session died, and for the reviews that were unread at a restart."""


@runtime_checkable
class FindsSessions(Protocol):
    def waiting_sessions(self) -> Sequence[SessionInfo]:
        """Return the sessions that wait for the user. Called once, to find those that began while Clippy was off."""


class Listener(HookListener, ObservesFiles, FindsTerminals, TakesMessages, Protocol):
    """A listener as the daemon calls it. `AgentSpec.listen` adds the methods that an agent's own listener lacks."""


@dataclass(frozen=True)
class PendingHook:
    """A hook call that waits for the user."""

    decision: "Future[Decision | None]"
    reply: Callable[[Decision], object]  # returns the JSON that the agent reads, or None for no decision


class Resumption(NamedTuple):
    conversation: str  # the agent's own id for it
    command: str  # for a shell
    variable: str  # the environment variable that selects a profile
    profile: Path | None  # the session's profile, if it is known
    default_profile: Path  # the one that the agent uses when the variable is not set


@runtime_checkable
class ResumesSessions(Protocol):
    """A launcher that can resume a session on this machine."""

    def resumption(self, paths: Paths, sender: SessionInfo) -> Resumption: ...


class Installer(Protocol):
    def found(self) -> bool:
        """Whether the agent is on this machine."""

    def status(self) -> HookStatus: ...

    def install(self) -> ConfigChange:
        """Plan the install. Nothing is written until the change is applied."""

    def uninstall(self) -> ConfigChange: ...

    def findings(self) -> list[Finding]:
        """Check the agent's version, our hooks, and the settings that affect them. Changes nothing."""

    def round_trip(self, probe: str) -> bool:
        """Whether a body of `{PROBE: probe}`, sent by the installed hook, comes back from the daemon."""

    def send_test_card(self) -> str:
        """Raise a harmless card through the installed hook, and describe the result. May wait for the answer."""


# An installer may also have either of the next two methods, and those of `profiles.Profile`.


@runtime_checkable
class ReplacesOriginalHooks(Protocol):
    def install_over_original(self) -> ConfigChange:
        """Like `install`, but also remove the hooks of the original Clippy app."""


@runtime_checkable
class WrapsStatusLine(Protocol):
    def status_line(self, *, wrapped: bool) -> ConfigChange | None:
        """Put our wrapper around the agent's status line, or remove it. Returns None if there is none to wrap."""


def plan_install(installer: Installer, *, replace_original: bool) -> ConfigChange:
    if replace_original and isinstance(installer, ReplacesOriginalHooks):
        return installer.install_over_original()
    return installer.install()


@runtime_checkable
class FindsConversations(Protocol):
    """The launcher of an agent that keeps no transcript file for each session."""

    def has_conversation(self, sender: SessionInfo) -> bool: ...
