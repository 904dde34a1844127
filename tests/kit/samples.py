"""Good inputs for `parsers`. Those that are not read from a captured file follow the shapes that the agents write."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from clippy.core.ended import SavedEnding
from clippy.features.board.ended_file import EndedFile
from clippy.features.changes import session_files
from clippy.features.push.subscriptions import Subscriptions
from clippy.features.remote.links import LinkRecord, stored_links
from clippy.model.drafts import Draft, SavedDraft, Unsent, UnsentText
from clippy.model.events import SessionInfo
from clippy.store.paths import Paths
from clippy.store.unsent import load_unsent
from tests.kit.payloads import FOLDER

STAMP, MILLISECONDS = "2026-12-26T12:00:00.000Z", 1_798_286_400_000
JSON_WITH_COMMENTS = b'// mine\n{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]} /**/}'
CONFIGS = {
    ("qwen", "settings.json"): JSON_WITH_COMMENTS,
    ("gemini", "settings.json"): b'{"hooksConfig": {"enabled": true, "disabled": ["a"]}, "hooks": {}}',
    ("copilot", "settings.json"): b'{"experimental": true, "disableAllHooks": false}',
    (
        "kimi",
        "config.toml",
    ): b'# mine\nx = 1\n[[hooks]]\nevent = "Stop"\ncommand = "true"\n[a]\nb = """\n"""\n',
}
FIELDS = {
    "name": {"type": "string", "title": "Name", "minLength": 1, "maxLength": 9, "default": "a"},
    "day": {"type": "string", "format": "date", "default": "2026-12-26"},
    "count": {"type": "integer", "minimum": 0, "maximum": 5, "default": 1},
    "share": {"type": "number", "default": 0.5},
    "sure": {"type": "boolean", "default": True},
    "where": {"type": "string", "oneOf": [{"const": "eu", "title": "Europe"}], "default": "eu"},
    "tags": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}, "minItems": 1, "default": ["a"]},
}
FORMS = [
    json.dumps(
        {"message": "Deploy?", "requestedSchema": {"type": "object", "properties": FIELDS, "required": ["name"]}}
    ).encode(),
    json.dumps({"message": "Sign in", "mode": "url", "url": "https://example.com/a?b=c"}).encode(),
]
MARKDOWN = b"# Done\n\n3. **One** `a`\n   - [two](x) <b>\n\n> quoted\n\n|a|b|\n|-|-|\n|1|2|\n\n```py\nx = 1\n```\n"
TERMINAL_OUTPUT = (
    "\x1b[?1049h\x1b[?2004h\x1b]0;a\x07\x1b[2;9r\x1b[3;4H\x1b[2;38:5:9m日本\x1b[0m\r\n\x1b[2S\x1b[3L> ".encode()
)


def commands():
    """Four scripts, made of the labelled commands. They are parsed, never run."""
    lines = (FOLDER.parent / "describe" / "commands" / "development.jsonl").read_text().splitlines()
    return ["\n".join(json.loads(line)["command"] for line in lines[start::24]).encode() for start in range(0, 24, 6)]


def _lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def _copilot(kind, **data):
    return {"type": kind, "id": kind, "timestamp": STAMP, "data": data}


def _pi(role, content, **fields):
    return {"type": "message", "id": role, "message": {"role": role, "content": content, **fields}}


TRANSCRIPTS = {
    ("qwen", "projects/app/chats/s1.jsonl"): (FOLDER / "qwen/transcript.jsonl").read_bytes(),
    ("gemini", "tmp/app/chats/session-1.jsonl"): (FOLDER / "gemini/transcript.jsonl").read_bytes(),
    ("kimi", "sessions/app/s1/agents/main/wire.jsonl"): (FOLDER / "kimi/transcript.jsonl").read_bytes(),
    ("copilot", "session-state/s1/events.jsonl"): _lines(
        _copilot("session.start", sessionId="s1", context={"cwd": "/app"}),
        _copilot("user.message", content="Go"),
        _copilot("assistant.message", content="Looking."),
        _copilot("session.usage_record", usage={"model": "gpt", "inputTokens": 9, "outputTokens": 2}),
        _copilot("tool.execution_start", toolCallId="a", toolName="bash", arguments={"command": "ls"}),
        _copilot("tool.execution_complete", toolCallId="a", result={"content": "a.txt"}),
        _copilot("permission.requested", requestId="r", permissionRequest={"kind": "shell", "fullCommandText": "ls"}),
    ),
    ("pi", "sessions/app/s1.jsonl"): _lines(
        {"type": "session", "id": "s1", "cwd": "/app"},
        _pi("user", [{"type": "text", "text": "Go"}]),
        _pi(
            "assistant",
            [{"type": "text", "text": "Looking."}, {"type": "toolCall", "id": "a", "name": "bash", "arguments": {}}],
            model="gpt",
            timestamp=MILLISECONDS,
            usage={"input": 9, "output": 2, "cost": {"total": 0.1}},
        ),
        _pi("toolResult", [{"type": "text", "text": "a.txt"}], toolCallId="a"),
    ),
}
_CALL = {"status": "completed", "input": {"command": "ls"}, "output": "a.txt", "metadata": {"exit": 0}}
OPENCODE_ROWS = _lines(
    {"text": "Go"},
    {
        "time": {"created": MILLISECONDS},
        "content": [{"type": "text", "text": "Looking."}, {"type": "tool", "id": "a", "name": "shell", "state": _CALL}],
        "tokens": {"input": 9, "output": 2, "reasoning": 3, "cache": {"read": 20, "write": 5}},
    },
)


class StateFile(NamedTuple):
    content: bytes
    open: Callable[[Paths], object]


def _first_version(**fields):
    return msgspec.json.encode({"version": 1, **fields})


_SENDER = SessionInfo("s1", "claude", "Claude Code", "/app")
_UNSENT = Unsent(
    (UnsentText(_SENDER, "Not sent", "words"),), (SavedDraft("desktop", "form", Draft("a", other={0: "b"})),)
)
_TURNS = session_files.SessionTurns(1, "s1", "/app", turns=[session_files.TurnRecord(1)])
_SUBSCRIPTION = {"endpoint": "https://push.invalid/a", "keys": {"p256dh": "B" * 87, "auth": "a" * 22}}
STATE_FILES = {
    "drafts.json": StateFile(_first_version(unsent=_UNSENT), lambda paths: load_unsent(paths.drafts)),
    "ended-sessions.json": StateFile(
        _first_version(sessions=[SavedEnding(_SENDER, "Ada", MILLISECONDS / 1000)]),
        lambda paths: EndedFile(paths.ended_sessions).load(),
    ),
    f"{session_files.session_folder(Paths.inside(Path()), 's1')}/turns.json": StateFile(
        msgspec.json.encode(_TURNS), lambda paths: session_files.load_all(paths, {"s1"})
    ),
    "links/c1/link.json": StateFile(msgspec.json.encode(LinkRecord(1, "dev", is_container=True)), stored_links),
    "web/subscriptions.json": StateFile(
        _first_version(subscriptions={"d1": _SUBSCRIPTION}),
        lambda paths: asyncio.run(Subscriptions(paths.push_subscriptions).load()),
    ),
}
