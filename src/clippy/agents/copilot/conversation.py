"""The rows of Copilot's transcript, as entries of a conversation."""

from collections.abc import Iterable

from clippy.agents.conversation import (
    COMPACTED,
    INTERRUPTED,
    ConversationReader,
    Entry,
    Message,
    Result,
    TurnBoundary,
    past_call,
)
from clippy.agents.copilot.requests import action_of
from clippy.agents.copilot.transcript import Row, transcript_of
from clippy.agents.jsonl import RowDecoder
from clippy.agents.jsonl_records import JsonlRecords
from clippy.model.events import SessionInfo
from clippy.store.paths import Paths

_MESSAGES = ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
_DECODER = RowDecoder(Row, (*_MESSAGES, "abort", "session.error", "session.compaction_complete"))


def reader_of(session: SessionInfo, paths: Paths) -> ConversationReader:
    return ConversationReader(JsonlRecords(session.transcript or transcript_of(paths, session.session_id)), parse)


def parse(record: bytes) -> Iterable[Entry]:
    if (row := _DECODER.decode(record)) is None:
        return []
    match row.type, row.data:
        case _ if row.agent_id:
            pass
        case "user.message", {"content": str(text)}:
            return [Message("person", text)]
        case "assistant.message", {"content": str(text)} if text.strip():
            return [Message("agent", text)]
        case "tool.execution_start", {"toolCallId": str(call_id), "toolName": str(tool), **rest}:
            arguments = rest.get("arguments")
            return [
                past_call(call_id, action_of(tool, arguments if isinstance(arguments, dict) else {"input": arguments}))
            ]
        case "tool.execution_complete", {"toolCallId": str(call_id), "error": {"message": str(text)}}:
            return [Result(call_id, text, failed=True)]
        case "tool.execution_complete", {"toolCallId": str(call_id), "result": {"content": str(text)}, **rest}:
            shell = rest.get("shellExecution")
            return [Result(call_id, text, isinstance(shell, dict) and bool(shell.get("exitCode")))]
        case "abort", _:
            return [TurnBoundary(), Message("note", INTERRUPTED)]
        case "session.error", {"message": str(text)}:
            return [TurnBoundary(), Message("problem", text)]
        case "session.compaction_complete", {"success": True}:
            return [Message("note", COMPACTED)]
    return []
