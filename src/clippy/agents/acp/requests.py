"""Turns a permission request into a card, and the user's decision into the reply. Making a card reads the disk."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from clippy.agents.acp.calls import WRITING_KINDS, Call, CallUpdate, intent_of
from clippy.describe.cards import TITLE_CHARS, approval, plan, questions
from clippy.describe.file_reader import THIS_DISK, Unreadable, read_text
from clippy.describe.proposals import approval_for
from clippy.describe.risks import file_risks, secret_risks
from clippy.describe.text import as_json, one_line
from clippy.model.actions import Command, PlanFile, Proposal, Steps, ToolCall
from clippy.model.answers import Allow, Always, Choose, Decision, Deny
from clippy.model.cards import Approval, DetailBlock, Mode, Option, Plan, Question, Questions, RequestCard

CANCELLED: Mapping[str, Any] = {"outcome": {"outcome": "cancelled"}}
NO_ARGUMENTS = "the agent did not give the arguments, so this is only its own description"
GEMINI_PLAN = "Requesting plan approval for: "
# The protocol does not say what "always" covers. In opencode, for one edit, it is every edit.
WIDEST_GRANTS = {"edit": "every later edit, to any file", "execute": "other commands too"}


class Choice(msgspec.Struct, rename="camel"):
    option_id: str
    name: str
    kind: str


class PermissionRequest(msgspec.Struct, rename="camel"):
    session_id: str
    tool_call: CallUpdate
    options: list[Choice]

    def of_kind(self, kind: str) -> list[Choice]:
        return [each for each in self.options if each.kind == kind]


class _Option(msgspec.Struct):
    label: str
    description: str = ""


class _Question(msgspec.Struct, rename="camel"):
    question: str
    options: list[_Option]
    header: str = ""
    multi_select: bool = False


class Reply(NamedTuple):
    result: Mapping[str, Any]
    allowed: bool = False
    words: str = ""  # what the user wrote, which no option can carry


@dataclass
class Asking:
    request: PermissionRequest
    card: RequestCard
    allow: Choice | None = None
    proposal: Proposal | None = None

    def reply(self, decision: Decision | None) -> Reply:
        """Whatever the card did not offer is a refusal."""
        grants = self.request.of_kind("allow_always")
        match self.card, decision:
            case Approval() | Plan(), Allow(mode="") if self.allow:
                return _selected(self.allow)
            case Plan(), Allow(mode) if chosen := [each for each in grants if each.option_id == mode]:
                return _selected(chosen[0])
            case Approval(always=always), Always(grant) if 0 <= (grant or 0) < len(always):
                return _selected(grants[grant or 0])
            case Questions(), Choose(choices) if self.allow:
                answers = {str(index): ", ".join(chosen) for index, chosen in enumerate(choices)}
                return Reply({**_selected(self.allow).result, "answers": answers}, allowed=True)
            case Questions(), Choose(((label,),)):
                choice = _by_label(self.request.options).get(label)
                return _selected(choice) if choice else self._refusal(label)
            case _, Deny(message):
                return self._refusal(message)
        return Reply(CANCELLED)

    def _refusal(self, words: str) -> Reply:
        """This never picks `reject_always`, which would refuse more than was shown."""
        once = self.request.of_kind("reject_once")
        return Reply(_selected(once[0]).result if once else CANCELLED, words=words)


def asking_for(request: PermissionRequest, call: Call, project: str, label: str) -> Asking:
    once, grants = request.of_kind("allow_once"), request.of_kind("allow_always")
    allow = once[0] if len(once) == 1 else None
    if allow and (request.tool_call.meta or {}).get("qwenInteractionKind") == "user_question":
        return Asking(request, _qwen_questions(call), allow)
    if found := _plan(call, project):
        card, proposal = found
        # Of Qwen Code's two ways to approve, this one goes on asking about each edit.
        allow = next((each for each in once if each.option_id == "proceed_once"), allow)
        modes = tuple(Mode(each.option_id, each.name, f"{label}'s own option") for each in grants)
        if allow:
            return Asking(request, replace(card, modes=modes), allow, proposal)
        return Asking(request, _pick_one(request, card.detail))
    if "questions" in call.arguments and call.kind in ("", "other") and len(once) > 1:
        return Asking(request, _pick_one(request, "\n".join(call.texts)))
    shown, proposal = approval_of(call, project)
    if not allow:
        evidence = (f"{block.label}\n{block.text}".strip() for block in shown.evidence)
        risks = (f"Risk: {risk}" for risk in shown.risks)
        return Asking(request, _pick_one(request, "\n".join([shown.title, *evidence, *risks])))
    kind = request.tool_call.kind or call.kind
    if kind != call.kind:  # it asks about one side of the call, such as a folder outside the project
        shown = replace(shown, reason=" · ".join(filter(None, (call.title, shown.reason))))
    widest = WIDEST_GRANTS.get(kind, "other calls too")
    always = tuple(f"“{each.name}”, as {label} defines it. That can cover {widest}" for each in grants)
    return Asking(request, replace(shown, always=always, can_stop=True), allow, proposal)


def approval_of(call: Call, project: str) -> tuple[Approval, Proposal | None]:
    """There is a proposal only if the card shows a file."""
    actions, folder, others = intent_of(call, project)
    if not actions:
        return _without_arguments(call, project), None
    proposal = Proposal(actions[0] if len(actions) == 1 else Steps(actions), folder, project)
    if isinstance(actions[0], ToolCall) and call.kind == "edit" and (diff := call.text("diff")):
        proposal = replace(proposal, above=(DetailBlock(diff.strip("\n"), "diff", "as the agent sent it"),))
    if others:
        options = DetailBlock(as_json(others), "json", "with these options")
        proposal = replace(proposal, below=(options,), risks=secret_risks([options.text]))
    return approval_for(proposal), proposal if proposal.follows_files else None


def _without_arguments(call: Call, project: str) -> Approval:
    text = "\n".join(filter(None, [call.title, *call.texts, *call.paths])) or "(no description)"
    written, read = (call.paths, ()) if call.kind in WRITING_KINDS else ((), call.paths)
    risks = [NO_ARGUMENTS, *file_risks(project, project, THIS_DISK, written=written, read=read), *secret_risks([text])]
    if call.kind == "execute":  # the title is often the command
        risks += approval(Command(call.title), None, project).risks
    title = one_line(f"Allow “{one_line(call.title, 80)}”?" if call.title else "Allow this call?", TITLE_CHARS)
    return Approval(title, (DetailBlock(text, label="as the agent describes it"),), risks=tuple(dict.fromkeys(risks)))


def _plan(call: Call, project: str) -> tuple[Plan, Proposal | None] | None:
    if call.id.startswith("exit_plan_mode") and call.title.startswith(GEMINI_PLAN):
        path = call.title.removeprefix(GEMINI_PLAN)
        with suppress(Unreadable):
            if text := read_text(THIS_DISK, project, path):
                return plan(text, {}), Proposal(PlanFile(path, text), project, project)
    elif call.kind == "switch_mode" and (text := call.text("plan")):
        return plan(text, call.others("plan")), None
    elif (call.kind, call.title) == ("other", "ExitPlanMode") and call.texts:  # Kimi Code
        return plan(call.texts[0], {}), None
    return None


def _qwen_questions(call: Call) -> Questions:
    asked = tuple(
        Question(
            each.question,
            tuple(Option(option.label, option.description) for option in each.options),
            each.header,
            each.multi_select,
        )
        for each in msgspec.convert(call.arguments.get("questions"), list[_Question])
    )
    return questions(asked, call.arguments, call.others("questions"))


def _pick_one(request: PermissionRequest, text: str) -> Questions:
    """No single option means "allow", so the user picks among the agent's own."""
    options = tuple(
        Option(label, "The agent remembers this choice" if choice.kind.endswith("_always") else "")
        for label, choice in _by_label(request.options).items()
    )
    return questions((Question(text, options),), text)


def _by_label(choices: Sequence[Choice]) -> dict[str, Choice]:
    if len({each.name for each in choices}) == len(choices):
        return {each.name: each for each in choices}
    return {f"{number}. {each.name}": each for number, each in enumerate(choices, 1)}


def _selected(choice: Choice) -> Reply:
    return Reply({"outcome": {"outcome": "selected", "optionId": choice.option_id}}, choice.kind.startswith("allow"))
