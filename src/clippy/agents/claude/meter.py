"""Spend in Claude Code's transcripts. A message has a row for each block, and its last row has the final figures."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from clippy.agents.claude.listener import NAME
from clippy.agents.lines import Rows
from clippy.agents.meters import UNKNOWN_MODEL, Count, Reading, Spent
from clippy.hooks.installs import agent_folder
from clippy.store.paths import Paths


class _Usage(msgspec.Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Row(msgspec.Struct, gc=False):
    type: str = ""
    message: _Message | None = None
    timestamp: datetime | None = None
    uuid: str | None = None


class _Reading:
    def __init__(self) -> None:
        self._decode = Rows(_Row, {"assistant"}).decode

    def read(self, line: bytes) -> Spent | None:
        row = self._decode(line)
        if row is None or row.type != "assistant" or not (message := row.message) or not (usage := message.usage):
            return None
        if message.model == "<synthetic>":  # Claude Code's own words, such as an error
            return None
        if not (key := message.id or row.uuid) or row.timestamp is None:
            raise ValueError("a message with no id or no time")
        return (
            key,
            row.timestamp.timestamp(),
            message.model or UNKNOWN_MODEL,
            usage.input_tokens or 0,
            usage.output_tokens or 0,
            usage.cache_read_input_tokens or 0,
            usage.cache_creation_input_tokens or 0,
        )

    def memo(self) -> bytes:
        return b""


class ClaudeMeter:
    suffixes: tuple[str, ...] = (".jsonl",)

    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    def folders(self) -> Sequence[Path]:
        return [agent_folder(self.paths, NAME, "CLAUDE_CONFIG_DIR", "~/.claude") / "projects"]

    def places_of(self, transcript: Path) -> Sequence[Path]:
        if transcript.parent.parent.name == "projects":
            return [transcript.parent.parent]
        return [transcript, transcript.with_suffix("") / "subagents"]

    def reading(self, path: str, memo: bytes) -> Reading:
        return _Reading()
