"""What an agent wants to do, in a form that is the same for every agent."""

from typing import Any, Literal

from clippy.model import Frozen
from clippy.model.cards import DetailBlock


class _Action(Frozen, frozen=True, tag=True):
    """Tagged, because a driven session's worker sends actions to the daemon."""


class Command(_Action, frozen=True):
    text: str
    reason: str = ""
    options: dict[str, Any] = {}  # any further arguments, which change how it runs
    unsandboxed: bool = False  # it asks to run outside the agent's sandbox
    monitored: bool = False  # it keeps running, and each line that it prints goes to the agent


class Edit(_Action, frozen=True):
    path: str
    old: str
    new: str
    everywhere: bool = False
    uniform: bool = False  # see `describe.edit_rules`


class Write(_Action, frozen=True):
    path: str
    content: str
    uniform: bool = False


class NotebookEdit(_Action, frozen=True):
    path: str
    source: str
    cell_id: str = ""
    cell_type: str = ""
    mode: Literal["replace", "insert", "delete"] = "replace"


class FilePatch(Frozen, frozen=True):
    kind: Literal["add", "delete", "edit"]
    path: str
    text: str = ""  # an added file's content, or an edit's hunks
    new_path: str = ""


class Patch(_Action, frozen=True):
    files: tuple[FilePatch, ...]
    reason: str = ""
    options: dict[str, Any] = {}  # any further arguments


class Read(_Action, frozen=True):
    path: str
    options: dict[str, Any] = {}


class Script(_Action, frozen=True):
    """A workflow script: the file at `path`, or else `text`."""

    path: str = ""
    text: str = ""
    options: dict[str, Any] = {}


class Fetch(_Action, frozen=True):
    url: str
    reason: str = ""


class McpCall(_Action, frozen=True):
    server: str
    tool: str
    arguments: Any


class ToolCall(_Action, frozen=True):
    """Any other tool, or a known one whose arguments are not as expected."""

    name: str
    arguments: Any
    written: tuple[str, ...] = ()  # the files that it is known to write


Action = Command | Edit | Write | NotebookEdit | Patch | Read | Script | Fetch | McpCall | ToolCall


class PlanFile(_Action, frozen=True):
    """A plan that the agent reads from its file once it is approved."""

    path: str
    text: str
    options: dict[str, Any] = {}


class Written(_Action, frozen=True):
    """The agent has worked out a file's new content before it asks, and writes exactly that afterwards."""

    path: str
    content: str


class Deleted(_Action, frozen=True):
    path: str


class Reported(_Action, frozen=True):
    """A change whose result Clippy cannot work out, so the agent's own diff is shown."""

    path: str
    diff: str
    caveat: str = ""
    checksum: int | None = None  # of the file when the agent asked


Outcome = Written | Deleted | Reported


class Steps(_Action, frozen=True):
    """The parts of one request, such as an edit of each of several files."""

    steps: tuple[Action | Outcome, ...]


class Proposal(Frozen, frozen=True):
    """All that a card's evidence is made from, so that it can be made again when a file changes."""

    action: Action | PlanFile | Steps
    folder: str | None  # where it runs, or None if that is not known
    project: str
    above: tuple[DetailBlock, ...] = ()  # evidence that depends on no file, shown before the action's
    below: tuple[DetailBlock, ...] = ()  # the same, shown after it
    risks: tuple[str, ...] = ()  # those that the action does not show

    @property
    def follows_files(self) -> bool:
        """Whether its card shows a file, and so has to be checked against the disk while it waits."""
        return not isinstance(self.action, Command | Fetch | McpCall | ToolCall)
