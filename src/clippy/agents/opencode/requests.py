"""Turns opencode's prompts into cards, and decisions into its replies."""

import posixpath
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from clippy.agents.common.file_outcomes import proposal_of
from clippy.agents.common.plugin_listener import Asked, Posted
from clippy.agents.opencode.edits import outcomes_of
from clippy.agents.opencode.tools import SHELLS, action_of
from clippy.agents.payloads import NO_REASON, fitting, lenient
from clippy.describe import cards
from clippy.describe.proposals import approval_for
from clippy.describe.text import as_json
from clippy.model.actions import Command, Edit, Proposal, ToolCall, Write
from clippy.model.answers import Allow, Always, Choose, Decision, Deny
from clippy.model.cards import DetailBlock, Option, Question, Questions

DENIES_OTHERS = "Deny also denies this session's other open requests."
QUESTION_KEYS = ("question", "header", "options", "multiple", "custom")


class _Permission(msgspec.Struct):
    """Each pair has version 1's name, then version 2's."""

    permission: str = ""
    action: str = ""
    patterns: list[str] = []
    resources: list[str] = []
    always: list[str] = []
    save: list[str] = []
    metadata: dict[str, Any] = {}


class _Question(msgspec.Struct):
    question: str
    options: tuple[Option, ...] = ()
    header: str = ""
    multiple: bool = False


def describe(posted: Posted) -> Asked:
    if posted.kind == "permission":
        return _permission(posted)
    raw = posted.request.get("questions") or posted.input.get("questions") or []
    asked = fitting(raw, list[_Question]) or []
    questions = tuple(Question(each.question, each.options, each.header, each.multiple) for each in asked)
    extra = {key: value for each in (raw if asked else ()) for key, value in each.items() if key not in QUESTION_KEYS}
    card = cards.questions(questions, posted.request, extra)
    # A plugin of version 2 has no call that answers a form.
    return Asked(card, partial(_answers, card) if posted.kind == "question" else None)


def _answers(card: Questions, decision: Decision) -> object:
    if isinstance(decision, Choose) and card.questions and len(decision.choices) == len(card.questions):
        return {"answers": decision.choices}
    return None


def _permission(posted: Posted) -> Asked:
    request = lenient(posted.request, _Permission)
    name, patterns = request.permission or request.action, request.patterns or request.resources
    folder: str | None = posted.folder
    action = action_of(posted.tool, posted.input)
    if not posted.tool:  # the plugin saw no call that it belongs to
        command, folder = request.metadata.get("command"), None
        action = Command(command) if isinstance(command, str) else ToolCall(name or "an unnamed tool", posted.request)
    elif isinstance(action, Command) and isinstance(workdir := posted.input.get("workdir"), str):
        folder = None if workdir.startswith("~") else posixpath.normpath(posixpath.join(posted.folder, workdir))
    if (name == "edit" or isinstance(action, Edit | Write)) and (outcomes := outcomes_of(posted, action)):
        proposal = proposal_of(outcomes, posted.folder)
        # When it asks about the file's folder, it has not read the file yet. It edits the file as it will be then.
        as_asked = Proposal(action, folder, posted.folder)
        if name != "edit" and approval_for(as_asked).evidence == approval_for(proposal).evidence:
            proposal = as_asked
    else:
        if isinstance(action, Edit):  # Clippy's rules for an `Edit` are Claude Code's
            action = ToolCall(posted.tool, posted.input, (action.path,))
        proposal = Proposal(action, folder, posted.folder)
    if name not in ("edit", posted.tool, *SHELLS):
        block = DetailBlock("\n".join(patterns) or as_json(request.metadata), label=f"needs the permission {name} for")
        proposal = replace(proposal, above=(block,))
    card = approval_for(proposal)
    granted = request.always or request.save
    always = (_grant(name, granted, posted.version),) if granted else ()
    card = replace(card, always=always, reason=" · ".join(filter(None, (card.reason, DENIES_OTHERS))))
    return Asked(card, partial(_reply, can_grant=bool(always)), proposal if proposal.follows_files else None)


def _grant(name: str, patterns: list[str], version: int) -> str:
    """opencode grants all of the patterns or none, so they share one button."""
    listed = ", ".join(patterns)
    if name == "edit":
        what = "every edit to any file" if "*" in patterns else f"edits to {listed}"
    elif name in SHELLS:
        what = "every command" if "*" in patterns else f"commands that match {listed}"
    elif name == "external_directory":
        what = f"access outside the project to {listed}"
    else:
        what = f"every use of {name}" if "*" in patterns else f"{name} for {listed}"
    scope = "in all sessions of this opencode until it quits" if version == 1 else "in this project from now on"
    return f"{what}, {scope}"


def _reply(decision: Decision, *, can_grant: bool) -> object:
    match decision:
        case Allow(mode=""):
            return {"reply": "once"}
        case Always(grant=None | 0, mode="") if can_grant:
            return {"reply": "always"}
        case Deny(message, stop=False):
            return {"reply": "reject", "message": message or NO_REASON}  # with no message, the turn would end
    return None
