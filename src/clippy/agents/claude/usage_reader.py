"""Reads token usage from Claude Code's transcripts. A reply has a row for each block; the last has the final counts.

Anthropic's ids are unique, but a relay may give one id to every reply, or none. So an id alone never proves that two
rows belong to one reply.
"""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec

from clippy.agents.claude import NAME
from clippy.agents.claude.plan_limits import read_plan_limits
from clippy.agents.claude.tokens import Usage
from clippy.agents.jsonl import RowDecoder
from clippy.agents.usage_reader import ANY_TIME, UNKNOWN_MODEL, Count, Dollars, Response, TranscriptSummary, UsageParser
from clippy.hooks.installs import profile_folders
from clippy.model.usage import PlanLimit
from clippy.store.paths import Paths

OPEN_REPLIES = 16  # older versions mix the rows of parallel subagents in one file


class _Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    content: msgspec.Raw = msgspec.Raw()

    def has_blocks(self) -> bool:
        """Whether the content is a list. Otherwise it is plain text, which may be long."""
        return bytes(memoryview(self.content)[:1]) == b"["


class _Row(msgspec.Struct, gc=False, rename="camel"):
    type: str = ""
    message: _Message | None = None
    timestamp: datetime | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    request_id: str | None = None  # from the server
    request_ref: str | None = None  # from Claude Code itself, in newer versions
    api_block_index: int | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    forked_from: object = None
    session_id: object = None  # an odd value in these two must not lose the row's tokens
    cwd: object = None
    cost_usd: Dollars | None = msgspec.field(default=None, name="costUSD")  # only in early versions


class _ModelCost(msgspec.Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    usd: Dollars = msgspec.field(default=0, name="costUSD")

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_input_tokens + self.cache_creation_input_tokens


class _CostState(msgspec.Struct, rename="camel"):
    """The session's running cost."""

    model_usage: dict[str, _ModelCost] = {}
    has_unknown_model_cost: bool = False  # Claude Code has then guessed a price


_COST_STATES = RowDecoder(_CostState, {"cost-state"})


class _Block(msgspec.Struct, gc=False, array_like=True):
    """The fields of one row that show which reply it belongs to."""

    model: str
    request_id: str | None
    request_ref: str | None
    index: int | None
    uuid: str | None
    parent_uuid: str | None
    stop_reason: str | None
    prompt_size: int
    output: int
    iterations: int
    prompts: int  # how many the file had before this row
    results: int  # the same, for tool results
    at: float
    began: float  # the time of the reply's first row
    reply: int = 0  # the reply's number in its file
    reused: bool = False  # an earlier reply in the file had the same id

    def continues(self, last: "_Block") -> bool:
        """Whether this row belongs to the same reply as `last`, the latest row with the same message id."""
        if self.uuid and self.uuid == last.uuid and self.at == last.at and self.prompt_size == last.prompt_size:
            return self.output >= last.output
        if self.prompts != last.prompts or self.output < last.output or self.at < last.began:
            return False
        if self.request_ref != last.request_ref:
            return False
        if self.request_id and last.request_id and self.request_id != last.request_id:
            return False
        if self.index is not None and last.index is not None:
            if self.index > last.index:
                return True
            if self.results != last.results:
                return False
        # A tool can end while its reply still streams, so a result between two rows proves nothing. But a new
        # request has a longer prompt.
        if self.prompt_size == last.prompt_size:
            return self.model == last.model or self.iterations > 0
        return last.stop_reason is None and self._corrects(last)

    def _corrects(self, last: "_Block") -> bool:
        """Until a reply ends, its prompt's size may be zero, a relay's estimate, or that of the first iteration."""
        if self.results != last.results:
            return self.stop_reason == "tool_use"
        follows = self.parent_uuid is not None and self.parent_uuid == last.uuid
        return follows or self.stop_reason is not None or not last.prompt_size or self.iterations > last.iterations


class _ParserState(msgspec.Struct):
    replies: int = 0
    prompts: int = 0
    results: int = 0
    latest: dict[str, _Block] = {}  # by message id, oldest first
    summary: TranscriptSummary = msgspec.field(default_factory=TranscriptSummary)


class _Parser:
    def __init__(self, path: str, memo: bytes) -> None:
        self._path = path
        self._decode = RowDecoder(_Row, {"assistant"}).decode
        self.state = msgspec.json.decode(memo, type=_ParserState) if memo else _ParserState()

    def read(self, line: bytes) -> list[Response] | None:
        row = self._decode(line)
        if row is None or not (message := row.message):
            if row and row.type == "cost-state":
                self._note_cost(line)
            return None
        if row.type == "user":
            if row.is_meta or (message.has_blocks() and b'"tool_result"' in line):
                self.state.results += 1
            else:
                self.state.prompts += 1
            return None
        if row.type != "assistant" or not (usage := message.usage):
            return None
        if message.model == "<synthetic>":  # written by Claude Code itself, such as an error
            return None
        if not self.state.summary.session:
            self._note_place(row)
        block = self._block(row, message, usage)
        # Behind a relay that reports no input, the time keeps thousands of replies from sharing one fingerprint.
        size = block.began if block.reused and not block.prompt_size else block.prompt_size
        fingerprint = f"{message.id or ''} {size} {row.request_ref or ''}"
        # A fork and a side question replay earlier replies, and can give them new times and new request ids.
        began = ANY_TIME if row.forked_from or (row.is_sidechain and row.request_id) else block.began
        origin = row.uuid or ""
        if row.request_id and not block.reused:
            origin = f"{row.request_id} {zlib.crc32(message.content)}"
        key, mode, searches, usd = str(block.reply), usage.mode(), usage.searches(), row.cost_usd or None
        if not usage.iterations:
            billing = usage.hour_writes(), mode, searches, usd
            return [(key, block.at, block.model, *usage.figures(), fingerprint, began, origin, *billing)]
        (model, figures, hour_writes), *others = usage.by_inference(block.model)
        responses: list[Response] = [
            (key, block.at, model, *figures, fingerprint, began, origin, hour_writes, mode, searches, usd)
        ]
        for number, (model, figures, hour_writes) in enumerate(others):
            billing = hour_writes, mode if model == block.model else "", 0, None
            responses.append(
                (f"{key} {number}", block.at, model, *figures, f"{fingerprint} {number}", began, origin, *billing)
            )
        return responses

    def memo(self) -> bytes:
        return msgspec.json.encode(self.state)

    def summary(self) -> TranscriptSummary:
        return self.state.summary

    def _note_place(self, row: _Row) -> None:
        """The path names the session, because the rows that a fork has copied may name the original."""
        summary = self.state.summary
        folder, named = (value if isinstance(value, str) else "" for value in (row.cwd, row.session_id))
        path = Path(self._path.encode(errors="replace").decode())
        summary.session = path.stem
        summary.folder = folder.partition("/.claude/worktrees/")[0]  # a worktree is soon deleted
        if session := next((each.parent.name for each in path.parents[:3] if each.name == "subagents"), ""):
            summary.session, summary.parent = f"{session}/{path.stem}", session
        elif path.stem.startswith("agent-"):  # older versions keep subagents beside the sessions
            summary.parent = named

    def _note_cost(self, line: bytes) -> None:
        with suppress(ValueError):
            if (cost := _COST_STATES.decode(line)) and not cost.has_unknown_model_cost:
                reported: dict[str, tuple[int, float]] = {}
                for name, each in cost.model_usage.items():
                    model = name.partition("[")[0]  # replies name their model without "[1m]"
                    tokens, usd = reported.get(model, (0, 0))
                    reported[model] = tokens + each.tokens, usd + each.usd
                self.state.summary.reported = reported

    def _block(self, row: _Row, message: _Message, usage: Usage) -> _Block:
        if row.timestamp is None:
            raise ValueError("a message with no time")
        state = self.state
        at = row.timestamp.timestamp()
        message_id = message.id or ""
        block = _Block(
            message.model or UNKNOWN_MODEL,
            row.request_id,
            row.request_ref,
            row.api_block_index,
            row.uuid,
            row.parent_uuid,
            message.stop_reason,
            usage.prompt_size() or usage.context_size(),
            usage.output_tokens or sum(each.output_tokens or 0 for each in usage.iterations or ()),
            len(usage.iterations or ()),
            state.prompts,
            state.results,
            at,
            at,
        )
        last = state.latest.pop(message_id, None)
        if last and block.continues(last):
            block.reply, block.began, block.reused = last.reply, last.began, last.reused
        else:
            state.replies += 1
            block.reply = state.replies
            block.reused = last is not None and at > last.at
        state.latest[message_id] = block
        if len(state.latest) > OPEN_REPLIES:
            del state.latest[next(iter(state.latest))]
        return block


class ClaudeUsageReader:
    suffixes: tuple[str, ...] = (".jsonl",)
    transcript_folders: tuple[str, ...] = ("projects",)

    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    def folders(self) -> Sequence[Path]:
        return [profile / "projects" for profile in self.profiles()]

    def profiles(self) -> Sequence[Path]:
        return profile_folders(self.paths, NAME)

    def allowances(self, profile: Path, others: Sequence[Path]) -> tuple[PlanLimit, ...]:
        return read_plan_limits(self.paths, profile, only_profile=not others)

    def places_of(self, transcript: Path) -> Sequence[Path]:
        if transcript.parent.parent.name == "projects":
            return [transcript.parent.parent]
        return [transcript, transcript.with_suffix("") / "subagents"]

    def reading(self, path: str, memo: bytes) -> UsageParser:
        return _Parser(path, memo)
