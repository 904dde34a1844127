"""Turns a line of Claude Code's transcript into the entries of a conversation."""

import re
from collections.abc import Iterator
from typing import Any

from clippy.agents.claude.tools import PLAN, action_of, activity_of, subject_of
from clippy.agents.claude.transcript import STOPPED_BY_HOOK
from clippy.agents.conversation import (
    COMPACTED,
    INTERRUPTED,
    Call,
    Entry,
    Message,
    Result,
    TurnBoundary,
    past_call,
    text_of,
)
from clippy.agents.jsonl import RowDecoder
from clippy.describe.text import one_line
from clippy.model.actions import ToolCall
from clippy.model.cards import DetailBlock

INTERRUPTION = "[Request interrupted by user"
# Claude Code writes its own text into user messages, inside these tags.
_INJECTED = re.compile(
    r"\s*<(system-reminder|local-command-\w+|ide_\w+|user-prompt-submit-hook|bash-std\w+)>.*?</\1>\s*", re.DOTALL
)
_PASTED = re.compile(r'\n*<pasted_content (id="\w+")>\n(.*?)\n</pasted_content \1>', re.DOTALL)
_PEER = re.compile(r"Another Claude session sent a message:\n(.*)\n\nThis came from another Claude session", re.DOTALL)
_DECODER = RowDecoder(dict[str, Any], ("user", "assistant", "system", "attachment"))


def parse(line: bytes) -> Iterator[Entry]:
    row = _DECODER.decode(line) or {}
    match row:
        case {"isSidechain": True} | {"isCompactSummary": True} | {"isVisibleInTranscriptOnly": True}:
            pass
        case {"type": "assistant", "isApiErrorMessage": True, "message": {"content": content}}:
            yield Message("problem", text_of(content))
        case {"type": "assistant", "message": {"model": "<synthetic>"}}:
            pass  # filler that no model wrote, such as "No response requested."
        case {"type": "assistant", "message": {"content": content}}:
            yield from _reply(_blocks(content))
        case {"type": "user", "message": {"content": content}}:
            yield from _user_row(row, _blocks(content))
        case {"type": "attachment", "attachment": {"type": "queued_command", "prompt": content} as queued}:
            yield from _prompt(queued, _blocks(content))  # it was typed during a turn
        case {"type": "system", "subtype": "compact_boundary"}:
            yield Message("note", COMPACTED)
        case {"type": "system", "subtype": "turn_duration"}:
            yield TurnBoundary()
        case {"type": "system", "subtype": "local_command", "content": str(text)} if command := _command(text):
            yield Message("person", command)
        case {"type": "system", "content": str(text)} if text.startswith(STOPPED_BY_HOOK):
            yield Message("problem", text)


def _blocks(content: object) -> list[Any]:
    return content if isinstance(content, list) else [{"type": "text", "text": text_of(content)}]


def _reply(blocks: list[Any]) -> Iterator[Entry]:
    for block in blocks:
        match block:
            case {"type": "text", "text": str(text)}:
                yield Message("agent", text)
            case {"type": "tool_use", "id": str(call_id), "name": str(tool)}:
                yield _call(call_id, tool, block.get("input"))


def _call(call_id: str, tool: str, arguments: Any) -> Call:
    action, title = action_of(tool, arguments), activity_of(tool, arguments)
    if isinstance(action, ToolCall) and isinstance(arguments, dict):
        if tool == PLAN and isinstance(plan := arguments.get("plan"), str):
            return Call(call_id, title, (DetailBlock(plan),))
        if subject := subject_of(arguments):
            title = f"{title}: {one_line(subject, 80)}"
    return past_call(call_id, action, title)


def _user_row(row: dict[str, Any], blocks: list[Any]) -> Iterator[Entry]:
    results, others = [], []
    for block in blocks:
        match block:
            case {"type": "tool_result", "tool_use_id": str(call_id)}:
                results.append(Result(call_id, text_of(block.get("content")), bool(block.get("is_error"))))
            case _:
                others.append(block)
    text = text_of(others)
    if text.startswith(INTERRUPTION):
        yield from results
        yield TurnBoundary()
        yield Message("note", INTERRUPTED)
    elif results:
        # Text beside a result may be the user's note or Claude Code's own, so it stays with the result.
        yield from results[:-1]
        yield results[-1]._replace(text=f"{results[-1].text}\n{text}")
    elif messages := list(_prompt(row, others)):
        yield TurnBoundary()
        yield from messages


def _prompt(row: dict[str, Any], blocks: list[Any]) -> Iterator[Message]:
    origin = row["origin"].get("kind") if isinstance(row.get("origin"), dict) else None
    texts = [text_of([block]) for block in blocks]
    if origin != "human" or len(texts) > 1:  # otherwise any tags were typed
        texts = [_without_injected(text) for text in texts]
    text = _without_paste_tags("\n".join(filter(None, texts)))
    if command := _command(text):
        yield Message("person", command)
    elif origin != "human" and text.startswith("<task-notification>"):
        yield Message("note", one_line(_inside("summary", text) or "A background task has ended.", 300))
    elif origin != "human" and text.startswith("Stop hook feedback:"):
        yield Message("note", one_line(text, 300))
    elif origin == "peer" and (sent := _PEER.match(text)):  # the rest is Claude Code's advice to its model
        yield Message("note", one_line(f"Message from another session, or from Clippy: {sent[1]}", 1000))
    elif origin not in (None, "human") and text:
        yield Message("note", one_line(f"Message from {origin}: {text}", 1000))
    elif text and not row.get("isMeta"):
        yield Message("person", text)


def _without_paste_tags(text: str) -> str:
    """Claude Code wraps a paste of four or more lines, which most comments on a diff are."""
    return _PASTED.sub(r"\n\2", text).strip("\n") if "<pasted_content " in text else text


def _without_injected(text: str) -> str:
    start = 0
    while injected := _INJECTED.match(text, start):
        start = injected.end()
    return text[start:]


def _command(text: str) -> str:
    """A slash command or a `!` command, as the user typed it. Empty for any other text."""
    if text.startswith(("<command-name>", "<command-message>")):
        return f"{_inside('command-name', text)} {_inside('command-args', text)}".strip()
    return f"! {_inside('bash-input', text)}" if text.startswith("<bash-input>") else ""


def _inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
