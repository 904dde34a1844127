"""Builds the cards for requests. Building an approval reads the disk, so do it in a thread."""

import posixpath
from collections.abc import Mapping
from pathlib import PurePath

from msgspec.structs import replace

from clippy.describe.diff_view_files import in_project
from clippy.describe.diffs import file_change
from clippy.describe.edit_rules import Unpredictable, decoded, text_after
from clippy.describe.file_reader import THIS_DISK, FileReader, Unreadable, read_text
from clippy.describe.notebooks import cell_change
from clippy.describe.patches import patch_evidence
from clippy.describe.risks import command_cues, file_risks, secret_risks
from clippy.describe.text import as_json, one_line
from clippy.model.actions import (
    Action,
    Command,
    Edit,
    Fetch,
    McpCall,
    NotebookEdit,
    Patch,
    Read,
    Script,
    ToolCall,
    Write,
)
from clippy.model.cards import Approval, DetailBlock, Plan, Question, Questions

TITLE_CHARS = 160
UNKNOWN_FOLDER = "in a folder that is not known"
UNSANDBOXED = "runs outside the sandbox, so it can reach all your files and the network"
MONITORED = "keeps running, and each line that it prints goes to the agent"
UNKNOWN_RESULT = "Clippy cannot tell exactly what this edit writes. The agent's terminal shows it."
WORKFLOW = "runs a script that starts more agents"


def approval(action: Action, cwd: str | None, project: str, disk: FileReader = THIS_DISK) -> Approval:
    """`cwd` is where the action runs, or None if that is not known."""
    folder = cwd or None
    card = _approval(action, folder, project, disk)
    if isinstance(action, Edit) and action.uniform and not _is_predictable(action, folder or project, disk):
        # A uniform edit may match lines that differ in their spaces, and no card can show that result.
        card = replace(card, reason=UNKNOWN_RESULT, can_allow=False)
    risks = tuple(dict.fromkeys(card.risks))
    evidence = in_project(card.evidence, project, disk)
    return replace(card, title=one_line(card.title, TITLE_CHARS), evidence=evidence, risks=risks, folder=folder)


def plan(text: str, options: Mapping[str, object]) -> Plan:
    """`options` are the request's other fields, which are shown raw."""
    if options and text.strip():
        text = f"{text}\n\nThe request also has these fields:\n\n```json\n{as_json(options)}\n```"
    return Plan("Go ahead with this plan?" if text.strip() else "This plan is empty", text)


def _is_predictable(edit: Edit, folder: str, disk: FileReader) -> bool:
    try:
        content = disk.read(posixpath.join(folder, edit.path))
        text_after(edit, None if content is None else decoded(content))
    except (Unreadable, Unpredictable):
        return False
    return True


def _approval(action: Action, folder: str | None, project: str, disk: FileReader) -> Approval:
    match action:
        case Command():
            return _command(action, folder, project, disk)
        case Edit(path) | Write(path) | NotebookEdit(path):
            title = f"{'Write' if isinstance(action, Write) else 'Edit'} {PurePath(path).name}?"
            base = folder or project
            change = (
                cell_change(action, base, disk) if isinstance(action, NotebookEdit) else file_change(action, base, disk)
            )
            return Approval(title, (change,), risks=file_risks(folder, project, disk, written=[path]))
        case Patch():
            return _patch(action, folder, project, disk)
        case Read(path, options):
            evidence = (DetailBlock(path, label=_link_remark(path, folder or project, disk)), *_options(options))
            return Approval(
                f"Read {PurePath(path).name}?", evidence, risks=file_risks(folder, project, disk, read=[path])
            )
        case Script():
            evidence = (*_script(action, folder or project, disk), *_options(action.options))
            return Approval("Run this workflow?", evidence, risks=(WORKFLOW,))
        case Fetch(url, reason):
            return Approval("Fetch this page?", (DetailBlock(url),), reason)
        case McpCall(server, tool, arguments):
            text = as_json(arguments)
            evidence = (DetailBlock(text, "json", f"server {server} · tool {tool}"),)
            return Approval(f"Call {tool} on {server}?", evidence, risks=secret_risks([text]))
        case ToolCall(name, arguments, written):
            text = as_json(arguments)
            evidence = (DetailBlock(text, "json", _where(folder, project)),)
            risks = file_risks(folder, project, disk, written=written) + secret_risks([text])
            return Approval(f"Use {name}?", evidence, risks=risks)


def _where(folder: str | None, project: str) -> str:
    """A label for evidence. Every view draws labels, so every view names the folder."""
    if folder is None:
        return UNKNOWN_FOLDER
    return "" if PurePath(folder) == PurePath(project) else f"in {folder}"


def _options(options: Mapping[str, object]) -> tuple[DetailBlock, ...]:
    return (DetailBlock(as_json(options), "json", "with these options"),) if options else ()


def _command(command: Command, folder: str | None, project: str, disk: FileReader) -> Approval:
    cues = command_cues(command.text, folder, project, disk)
    risks = [cue.phrase for cue in cues]
    if command.unsandboxed:
        risks.append(UNSANDBOXED)
    if command.monitored:
        risks.append(MONITORED)
    text = DetailBlock(command.text, "shell", _where(folder, project), tuple(cue.span for cue in cues if cue.span))
    return Approval("Run this command?", (text, *_options(command.options)), command.reason, tuple(risks))


def _patch(patch: Patch, folder: str | None, project: str, disk: FileReader) -> Approval:
    files = patch.files
    deleted = [file.path for file in files if file.kind == "delete"]
    written = [path for file in files if file.kind != "delete" for path in (file.path, file.new_path) if path]
    first, *rest = patch_evidence(files, folder, disk)
    first = replace(first, label=" · ".join(filter(None, (first.label, _where(folder, project)))))
    title = f"Change {PurePath(files[0].path).name if len(files) == 1 else f'{len(files)} files'}?"
    risks = file_risks(folder, project, disk, written=written, deleted=deleted)
    return Approval(title, (first, *rest, *_options(patch.options)), patch.reason, risks)


def _link_remark(path: str, folder: str, disk: FileReader) -> str:
    real = disk.resolve(folder, path)
    return "" if real == path else f"which is {real}"


def _script(script: Script, folder: str, disk: FileReader) -> tuple[DetailBlock, ...]:
    if not script.path:
        return (DetailBlock(script.text),) if script.text else ()
    label = f"{script.path} {_link_remark(script.path, folder, disk)}".strip()
    try:
        text = read_text(disk, folder, script.path)
        file = (
            DetailBlock("", label=f"{label} (no such file on disk)") if text is None else DetailBlock(text, label=label)
        )
    except Unreadable as why:
        file = DetailBlock("", label=f"{label} (cannot be shown: {why})")
    if script.text in ("", file.text):
        return (file,)
    return file, DetailBlock(script.text, label="the request also holds this script, which differs from the file")


def questions(asked: tuple[Question, ...], raw: object, extra: Mapping[str, object] | None = None) -> Questions:
    """The card for `asked`, or a read-only one of `raw` where they cannot be answered. `extra` is shown raw."""
    texts = {question.text for question in asked if question.text.strip()}
    labels = [option.label for question in asked for option in question.options]
    if not asked or len(texts) != len(asked) or not all(label.strip() for label in labels):
        return Questions("A question that only the terminal can take", as_json(raw), ())
    lines = []
    for question in asked:
        lines.append(f"{question.text} (one or more)" if question.multiple else question.text)
        for option in question.options:
            lines.append(f"  - {option.label}: {option.description}" if option.description else f"  - {option.label}")
            lines += [f"      {line}" for line in option.preview.split("\n") if option.preview]
    unknown = as_json(extra) if extra else ""
    title = "A question for you" if len(asked) == 1 else f"{len(asked)} questions for you"
    return Questions(title, "\n".join([*lines, unknown] if unknown else lines), asked, unknown)
