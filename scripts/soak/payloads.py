"""Each agent's captured payloads with a text of their own in them, and the reply that an answer must bring."""

import json
from functools import cache
from typing import Literal, NamedTuple

from tests.kit.payloads import captured

Step = Literal["prompt", "tool", "request", "stop", "end"]
TEXT_KEYS = ("prompt", "submitted_prompt", "text", "last_assistant_message", "prompt_response")
ID_KEYS = ("tool_use_id", "tool_call_id", "call_id", "request_id", "id")


class Files(NamedTuple):
    prompt: str
    tool: str
    request: str
    stop: str


_PLUGIN = Files("prompt", "tool", "request", "stop")
FILES = {
    "claude": Files("UserPromptSubmit", "PreToolUse-Bash", "PermissionRequest-Bash", "Stop"),
    "codex": Files("user-prompt-submit", "pre-tool-use-shell", "permission-request-shell", "stop"),
    "qwen": Files("prompt", "pre-tool-shell", "permission-shell", "stop"),
    "gemini": Files("prompt", "before-tool-shell", "notification-shell", "stop"),
    "kimi": Files("prompt", "pre-tool-shell", "permission-shell", "stop"),
    "opencode": _PLUGIN,
    "copilot": _PLUGIN,
    "pi": _PLUGIN,
}
WITHOUT_REPLY = ("kimi", "copilot")  # the end of their turn does not carry its text
_template = cache(captured)


def payload(agent: str, step: Step, text: str, session: str, folder: str, transcript: str = "") -> dict:
    """`text` becomes the prompt, the command or the reply, and every id."""
    template = _template(getattr(FILES[agent], "prompt" if step == "end" else step), agent)
    if arguments := template.get("tool_input") or template.get("toolArgs") or template.get("details"):
        template = json.loads(json.dumps(template).replace(json.dumps(arguments["command"]), json.dumps(text)))
    own = dict.fromkeys(TEXT_KEYS + ID_KEYS, text) | dict.fromkeys(("cwd", "folder"), folder)
    own |= dict.fromkeys(("transcript", "transcript_path", "transcriptPath"), transcript) | {"session_id": session}
    own |= {"hook_event_name": "SessionEnd"} if step == "end" else {}
    return {key: own.get(key, value) for key, value in template.items()}


def reply(agent: str, allow: bool, message: str) -> dict:
    match agent:
        case "opencode":
            result = {"reply": "once"} if allow else {"reply": "reject", "message": message}
        case "copilot":
            result = {"kind": "approve-once"} if allow else {"kind": "reject", "feedback": message}
        case _:
            decision = {"behavior": "allow"} if allow else {"behavior": "deny", "message": message}
            return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
    return {"answer": "allow" if allow else "deny", "result": result}
