"""Pi's tool calls, and the rows of its session file as entries of a conversation."""

from collections.abc import Iterator
from typing import Any

from clippy.agents.conversation import (
    COMPACTED,
    INTERRUPTED,
    ConversationReader,
    Entry,
    Message,
    Result,
    TurnBoundary,
    past_call,
    text_of,
)
from clippy.agents.jsonl import RowDecoder
from clippy.agents.jsonl_records import JsonlRecords
from clippy.model.actions import Action, Command, Edit, Read, ToolCall, Write
from clippy.model.events import SessionInfo

_DECODER = RowDecoder(dict[str, Any], ("message", "compaction"))


def action_of(tool: str, arguments: dict[str, Any]) -> Action:
    match tool, arguments:
        case "bash", {"command": str(command)}:
            return Command(command)
        case "edit", {"path": str(path), "edits": [{"oldText": str(old), "newText": str(new)}]}:
            return Edit(path, old, new)
        case "write", {"path": str(path), "content": str(content)}:
            return Write(path, content)
        case "read", {"path": str(path)}:
            return Read(path)
    return ToolCall(tool or "an unnamed tool", arguments)


def reader_of(session: SessionInfo) -> ConversationReader:
    return ConversationReader(JsonlRecords(session.transcript), lambda record: list(_entries(record)))


def _entries(record: bytes) -> Iterator[Entry]:
    match _DECODER.decode(record):
        case {"type": "compaction"}:
            yield Message("note", COMPACTED)
        case {"message": {"role": "user", "content": content}}:
            yield Message("person", text_of(content))
        case {"message": {"role": "toolResult", "toolCallId": str(call_id), **result}}:
            yield Result(call_id, text_of(result.get("content")), result.get("isError") is True)
        case {"message": {"role": "assistant", "content": list(parts), **message}}:
            for part in parts:
                match part:
                    case {"type": "text", "text": str(text)} if text.strip():
                        yield Message("agent", text)
                    case {"type": "toolCall", "id": str(call_id), "name": str(tool), "arguments": dict(arguments)}:
                        yield past_call(call_id, action_of(tool, arguments))
            if message.get("stopReason") == "aborted":
                yield from (TurnBoundary(), Message("note", INTERRUPTED))
            elif message.get("stopReason") == "error":
                yield from (TurnBoundary(), Message("problem", text_of(message.get("errorMessage"))))
