"""What the user reads. All text is raw: whoever draws it spells out the characters that cannot be seen."""

from typing import Literal

import msgspec

from clippy.model import Frozen
from clippy.model.changes import ChangeSummary, FailedCommand
from clippy.model.forms import Form

Syntax = Literal["shell", "diff", "json", "text"]
SUBJECT_CHARS = 80


def subject_of(text: str) -> str:
    """The start of the first line, without secrets. They are masked first, as the cut can remove what marks them."""
    from clippy.model.masking import mask_start  # most commands never need its patterns compiled

    masked = mask_start(text.strip())
    start = masked[:SUBJECT_CHARS].partition("\n")[0]
    return start if start == masked else f"{start}…"


class DetailBlock(Frozen, frozen=True):
    text: str
    syntax: Syntax = "text"
    label: str = ""
    marks: tuple[tuple[int, int], ...] = ()  # the start and end in `text` of each part that a risk cue is about
    path: str = ""  # of a diff's file: relative to the project if it is inside, and otherwise absolute
    source: str = ""  # a diff's whole file before the change, if it is small, so that a view can unfold more lines


class Mode(Frozen, frozen=True):
    id: str
    label: str
    effect: str = ""  # what it lets through, and for how long


class Option(Frozen, frozen=True):
    label: str
    description: str = ""
    preview: str = ""  # a sample of what this option would give, such as code or a mock-up


class Question(Frozen, frozen=True):
    text: str
    options: tuple[Option, ...]
    header: str = ""
    multiple: bool = False


class _Card(msgspec.Struct, frozen=True, tag_field="kind"):
    title: str

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def subject(self) -> str:
        """A few words that tell it from others with the same title. Never a secret, a file's content or a reply."""
        return ""


class Approval(_Card, frozen=True, tag="approval"):
    evidence: tuple[DetailBlock, ...]
    reason: str = ""
    risks: tuple[str, ...] = ()
    always: tuple[str, ...] = ()  # each rule or folder that Always allow can add, with its scope
    can_stop: bool = False
    folder: str | None = None  # absolute, where it runs; None if that is not known
    modes: tuple[Mode, ...] = ()  # those that the session can switch to along with an allow
    can_allow: bool = True  # False where the agent takes an allow from its own terminal only

    @property
    def detail(self) -> str:
        text = "\n".join(piece.text for piece in self.evidence)
        # `patch` rejects a diff whose last line is not ended.
        return text + "\n" if self.evidence and self.evidence[-1].syntax == "diff" else text

    @property
    def subject(self) -> str:
        return next((subject_of(piece.text) for piece in self.evidence if piece.syntax == "shell"), "")


class Plan(_Card, frozen=True, tag="plan"):
    detail: str
    modes: tuple[Mode, ...] = ()
    takes_note: bool = False  # the agent reads a note along with an approval
    previous: str = ""  # the session's last plan, if the user sent that one back


class Questions(_Card, frozen=True, tag="question"):
    detail: str
    questions: tuple[Question, ...]  # empty when they were malformed: only `detail` is shown
    extra: str = ""  # JSON of the request's fields that Clippy does not know
    form: Form | None = None  # `questions` is then empty, so that an older client shows only `detail`

    @property
    def subject(self) -> str:
        return subject_of(self.questions[0].text) if self.questions else ""


class Review(_Card, frozen=True, tag="review"):
    detail: str
    takes_feedback: bool = False
    changes: ChangeSummary | None = None  # of its turn. It is filled in a moment after the card appears
    failed_commands: tuple[FailedCommand, ...] = ()


class Notice(_Card, frozen=True, tag="notice"):
    detail: str
    verbatim: bool = False  # a command or a diff, not a sentence
    can_resend: bool = False  # `detail` is the user's own unsent text, and the session takes prompts
    can_retry: bool = False  # an API error or a limit ended the turn, and the session takes prompts
    risks: tuple[str, ...] = ()  # of the request that its terminal now asks about


RequestCard = Approval | Plan | Questions
Card = RequestCard | Review | Notice


def risks_of(card: Card) -> tuple[str, ...]:
    return card.risks if isinstance(card, Approval | Notice) else ()
