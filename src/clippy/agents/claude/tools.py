"""Claude Code's tool calls, as neutral actions."""

from typing import Any

import msgspec

from clippy.agents.payloads import fingerprint, fitting, other_tool
from clippy.describe.activity import activity
from clippy.model.actions import Action, Command, Edit, Fetch, Write
from clippy.model.cards import Option, Question
from clippy.model.events import Call

PLAN, QUESTION = "ExitPlanMode", "AskUserQuestion"
ACTIVITIES = {PLAN: "Presenting a plan", QUESTION: "Asking a question", "Agent": "Starting a subagent"}


# An argument that a card would not show makes the call an unknown one, whose card shows them all.
class _Edit(msgspec.Struct, forbid_unknown_fields=True):
    file_path: str
    old_string: str
    new_string: str
    replace_all: bool = False


class _Write(msgspec.Struct, forbid_unknown_fields=True):
    file_path: str
    content: str


class _Fetch(msgspec.Struct, forbid_unknown_fields=True):
    url: str
    prompt: str = ""


class _Question(msgspec.Struct, rename="camel"):
    question: str
    options: tuple[Option, ...]
    header: str = ""
    multi_select: bool = False


class _Questions(msgspec.Struct):
    questions: list[_Question]


def action_of(tool: str, arguments: Any) -> Action:
    match tool, arguments:
        case "Bash", {"command": str(command), **options}:
            reason = options.pop("description") if isinstance(options.get("description"), str) else ""
            return Command(command, str(reason), {str(name): value for name, value in options.items()})
        case "Edit", _ if edit := fitting(arguments, _Edit):
            return Edit(edit.file_path, edit.old_string, edit.new_string, edit.replace_all)
        case "Write", _ if write := fitting(arguments, _Write):
            return Write(write.file_path, write.content)
        case "WebFetch", _ if fetch := fitting(arguments, _Fetch):
            return Fetch(fetch.url, fetch.prompt)
    return other_tool(tool, arguments)


def activity_of(tool: str, arguments: Any) -> str:
    return ACTIVITIES.get(tool) or activity(action_of(tool, arguments))


def call_of(tool: str, arguments: Any, call_id: str = "") -> Call:
    # By the time these two end, a plan's input is empty and a question's has gained its answers.
    if tool == PLAN:
        arguments = None
    elif tool == QUESTION and isinstance(arguments, dict):
        arguments = arguments.get("questions")
    return Call(fingerprint(tool, arguments), call_id)


def questions_of(arguments: Any) -> tuple[Question, ...]:
    asked = fitting(arguments, _Questions)
    if not asked or not all(each.options for each in asked.questions):
        return ()
    return tuple(Question(each.question, each.options, each.header, each.multi_select) for each in asked.questions)
