"""What happens in a session, in a form that is the same for every agent."""

from enum import Enum, auto

from clippy.model import Frozen
from clippy.model.actions import Proposal
from clippy.model.cards import RequestCard
from clippy.model.changes import FileEdit
from clippy.model.snapshot import Subagent as Subagent
from clippy.model.snapshot import TaskProgress
from clippy.model.usage import ContextUsage


class Worktree(Frozen, frozen=True):
    """A linked git worktree."""

    name: str
    main_folder: str  # the session's folder, as it is in the repository's main checkout


class SessionInfo(Frozen, frozen=True):
    """The session that an event comes from. Empty fields are unknown."""

    session_id: str
    agent: str
    agent_label: str
    folder: str = ""
    pid: int | None = None  # only a process that lives and dies with the session
    transcript: str = ""
    subagent: str = ""
    attended: bool = True
    takes_prompts: bool = False
    launch: str = ""  # set if Clippy started it in tmux. Until its first hook, this is its session's id too
    host: str = ""  # set if it runs on another machine, where `folder` then is
    driven: bool = False  # Clippy owns it, and it has no terminal
    inner_pid: int | None = None  # set if it runs in a pid namespace, where this is its pid
    worktree: Worktree | None = None  # set by core, if `folder` is in one
    subagent_name: str = ""  # as its hook gives it


# Every item needs a session. Items about Clippy itself belong to this one, which is always marked as ended.
CLIPPY = SessionInfo("clippy", "clippy", "", folder="Clippy")
TEST_CARD_FOLDER = "/test-card"  # of the session that a test card comes from


class ToolUse(Frozen, frozen=True):
    """One use of a tool. A request has no id, so it is matched by the fingerprint of its tool and input."""

    fingerprint: str
    id: str = ""


class Hold(Enum):
    SHARED = auto()  # the terminal shows its own prompt too, and the first answer wins
    BLOCKING = auto()  # the terminal shows nothing until Clippy lets go
    DETACHED = auto()  # the agent goes on, and takes the answer later as a message
    OWNED = auto()  # there is no terminal to hand it back to
    ASIDE = auto()  # Clippy's own question about the session, which the agent knows nothing of


class Request(Frozen, frozen=True):
    card: RequestCard
    call: ToolUse
    hold: Hold
    door: str = ""
    limit_secs: float | None = None  # the longest that the agent waits for a blocking hold
    proposal: Proposal | None = None  # what the card was made from; with it, the card follows the files that it shows


class Heartbeat(Frozen, frozen=True):
    """A hook that only shows that the session is alive."""


class ModelReported(Frozen, frozen=True):
    """The main thread's model, with the size of its context window if the agent says."""

    model: str
    window: int | None = None


class Started(Frozen, frozen=True):
    after_clear: bool = False


class Ended(Frozen, frozen=True):
    cleared: bool = False
    keep_replies: bool = False  # the user was not at the session when it ended, so they may not have read them


class Died(Frozen, frozen=True):
    """The session ended, and not because its user left it."""

    last_words: str = ""
    resume: str = ""  # the command that resumes the conversation


class Prompted(Frozen, frozen=True):
    text: str
    by_person: bool = True
    follows_replies: bool = True  # False if it was written before the latest reply, or on the card of just one


class ActivityChanged(Frozen, frozen=True):
    activity: str


class Compacted(Frozen, frozen=True):
    mid_turn: bool


class ToolStarted(Frozen, frozen=True):
    call: ToolUse
    activity: str
    subagent: Subagent | None = None  # set if the call starts one


class ToolEnded(Frozen, frozen=True):
    call: ToolUse
    failure: str = ""
    command: str = ""  # set if it ran a shell command to its end
    edits: tuple[FileEdit, ...] = ()
    subagent_id: str = ""  # of the subagent that it started, if that goes on in the background
    tasks: TaskProgress | None = None  # set if it wrote the agent's task list


class SubagentEnded(Frozen, frozen=True):
    pass


class Finished(Frozen, frozen=True):
    reply: str
    title: str = "Done. Your turn"
    seen: bool = False  # the user watched the reply come
    continued: bool = False  # this turn had stopped before, and another tool's hook made it go on


class Paused(Frozen, frozen=True):
    """The turn stopped, but background tasks will start it again."""

    tasks: int


class Failed(Frozen, frozen=True):
    message: str
    can_retry: bool = True  # False if the prompt never reached the conversation


class Interrupted(Frozen, frozen=True):
    activity: str = "interrupted"


class WentIdle(Frozen, frozen=True):
    message: str


class DialogOpened(Frozen, frozen=True):
    """The terminal asks something that Clippy cannot answer. With no `call`, it may be one that is already known."""

    title: str
    detail: str
    call: ToolUse | None = None
    verbatim: bool = False  # the detail is a command or a tool's arguments, not a sentence


class DialogClosed(Frozen, frozen=True):
    call: ToolUse


class Overruled(Frozen, frozen=True):
    """The user allowed this request, but another tool's hook denied it."""

    card: RequestCard


class Undelivered(Frozen, frozen=True):
    """The user's text did not reach the agent."""

    why: str
    words: str


class ConnectionChanged(Frozen, frozen=True):
    """The connection to the session's machine has dropped, or is back."""

    up: bool
    title: str
    detail: str


class SeenFailure(Frozen, frozen=True):
    """The agent's own files say that its turn failed `seconds` ago."""

    message: str
    seconds: float
    can_retry: bool = True


class SeenFinished(Frozen, frozen=True):
    """The agent's own files say that its turn ended with this reply `seconds` ago."""

    reply: str
    seconds: float
    began_secs: float | None = None  # the age of its prompt, which reveals a turn whose hooks were all lost


class SeenDialog(Frozen, frozen=True):
    """The agent's own files say that its terminal has shown a dialog for `seconds`."""

    title: str
    detail: str  # verbatim, such as the command that it asks about
    seconds: float
    call: ToolUse | None = None
    risks: tuple[str, ...] = ()


class SeenNoDialog(Frozen, frozen=True):
    """The agent's own files say that its terminal has shown no dialog for `seconds`."""

    seconds: float


class SeenCallProgress(Frozen, frozen=True):
    """The agent's own files or processes show that a call was running, or had ended, `seconds` ago."""

    call: ToolUse
    seconds: float


class SeenIdle(Frozen, frozen=True):
    """The agent's own files say that its turn has been over for `seconds`."""

    seconds: float


class SeenWorking(Frozen, frozen=True):
    """The agent's own files say that it started working `seconds` ago."""

    seconds: float


class SeenContext(Frozen, frozen=True):
    """The agent's own files say how full the conversation is. They named its model `seconds` ago."""

    context: ContextUsage
    seconds: float


class SeenTasks(Frozen, frozen=True):
    """The agent's own files show its task list."""

    tasks: TaskProgress
    seconds: float = 0


class ConversationEnd(Frozen, frozen=True):
    """What an agent's own files say about the end of a conversation."""

    replies: tuple[str, ...] = ()  # the agent's latest messages, newest first
    resume: str = ""  # the command that resumes it

    @property
    def death(self) -> Died:
        return Died(self.replies[0] if self.replies else "", self.resume)


Observation = (
    SeenContext
    | SeenDialog
    | SeenNoDialog
    | SeenCallProgress
    | SeenIdle
    | SeenWorking
    | SeenFinished
    | SeenFailure
    | SeenTasks
)
Event = (
    Heartbeat
    | ModelReported
    | Started
    | Ended
    | Died
    | Prompted
    | ActivityChanged
    | Compacted
    | ToolStarted
    | ToolEnded
    | SubagentEnded
    | Finished
    | Paused
    | Failed
    | Interrupted
    | WentIdle
    | DialogOpened
    | DialogClosed
    | Overruled
    | Undelivered
    | ConnectionChanged
)
