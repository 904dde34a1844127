"""Turns Qwen Code's tool calls into actions and requests, and a decision into the hook's reply."""

import posixpath
from typing import Any

from msgspec.structs import replace

from clippy.agents.claude.tools import action_of as claude_action_of
from clippy.agents.claude.tools import questions_of, unknown_question_fields
from clippy.agents.common.tools import command_in
from clippy.agents.payloads import NO_REASON, fingerprint, other_tool
from clippy.describe import cards
from clippy.describe.file_reader import THIS_DISK, FileReader
from clippy.model.actions import Action, Edit, Proposal, Read, ToolCall, Write
from clippy.model.answers import Allow, Choose, Decision, Deny
from clippy.model.events import Hold, Request, ToolUse

SHELL, QUESTION, PLAN = "run_shell_command", "ask_user_question", "exit_plan_mode"
SAME_AS_CLAUDES = {"edit": "Edit", "write_file": "Write", "read_file": "Read", "web_fetch": "WebFetch"}
ANSWERED = "The user answered in Clippy, so the dialog was skipped. This is not a refusal. The answers:"


def action_of(tool: str, arguments: Any) -> Action:
    match arguments:
        case {"command": str()} if tool == SHELL:
            return command_in(arguments, *(["directory"] if isinstance(arguments.get("directory"), str) else []))
        case {"file_path": str(path)} if "\\" in path or path != path.strip():
            # Qwen Code trims and unescapes such a path, so a diff could show the wrong file.
            return ToolCall(tool, arguments, written=(path.strip(),) if tool in ("edit", "write_file") else ())
    if tool not in SAME_AS_CLAUDES:
        return other_tool(tool, arguments)
    match action := claude_action_of(SAME_AS_CLAUDES[tool], arguments):
        case Edit() | Write():
            return replace(action, uniform=True)
        case ToolCall():
            return replace(action, name=tool)
    return action


def call_of(tool: str, arguments: Any) -> ToolUse:
    """A request has no id. The input of a question or a plan changes when it is answered."""
    return ToolUse(fingerprint(tool, None if tool in (QUESTION, PLAN) else arguments))


def request_of(tool: str, arguments: Any, project: str, door: str, disk: FileReader = THIS_DISK) -> Request:
    """This blocks."""
    call = call_of(tool, arguments)
    if tool == QUESTION:
        asked = cards.questions(questions_of(arguments), arguments, unknown_question_fields(arguments))
        return Request(asked, call, Hold.BLOCKING, door)
    action, folder = action_of(tool, arguments), project
    match arguments:
        case {"directory": str(directory)} if tool == SHELL and directory:
            folder = posixpath.join(project, directory)
    card = cards.approval(action, folder, project, disk)
    proposal = Proposal(action, folder or None, project) if isinstance(action, Edit | Write | Read) else None
    return Request(card, call, Hold.BLOCKING, door, proposal=proposal)


def reply_to(tool: str, arguments: Any, decision: Decision) -> object:
    """Returns None, which means no decision, for an answer that this request cannot take."""
    match decision:
        case Deny(message):
            verdict = {"behavior": "deny", "message": message or NO_REASON}
        case Choose(choices) if tool == QUESTION:  # an allow is ignored, but the message of a deny reaches the model
            asked = zip(questions_of(arguments), choices, strict=True)
            answers = (f"{question.text} {', '.join(chosen) or '(no answer)'}" for question, chosen in asked)
            verdict = {"behavior": "deny", "message": "\n".join([ANSWERED, *answers])}
        case Allow() if tool != QUESTION:
            verdict = {"behavior": "allow"}
        case _:
            return None
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": verdict}}
