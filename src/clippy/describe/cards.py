"""Cards for requests. Making an approval reads the disk, so it belongs in a thread."""

from pathlib import PurePath

from msgspec.structs import replace

from clippy.describe.diffs import file_change
from clippy.describe.disk import THIS_DISK, Disk
from clippy.describe.patches import patch_evidence
from clippy.describe.risks import command_risks, secret_risks, write_risks
from clippy.describe.text import as_json, one_line
from clippy.model.actions import Action, Command, Edit, Fetch, McpCall, Patch, ToolCall, Write
from clippy.model.cards import Approval, Evidence, Question, Questions

TITLE_CHARS = 160


def approval(action: Action, cwd: str, project: str, disk: Disk = THIS_DISK) -> Approval:
    card = _approval(action, cwd, project, disk)
    return replace(card, title=one_line(card.title, TITLE_CHARS))


def _approval(action: Action, cwd: str, project: str, disk: Disk) -> Approval:
    match action:
        case Command(text, reason, options):
            evidence = [Evidence(text, "shell", f"in {cwd}" if cwd != project else "")]
            if options:
                evidence.append(Evidence(as_json(options), "json", "with these options"))
            return Approval("Run this command?", tuple(evidence), reason, command_risks(text, project, disk))
        case Edit(path) | Write(path):
            title = f"{'Edit' if isinstance(action, Edit) else 'Write'} {PurePath(path).name}?"
            return Approval(title, (file_change(action, cwd, disk),), risks=write_risks([path], project, disk))
        case Patch(files, reason):
            paths = [str(PurePath(cwd, path)) for file in files for path in (file.path, file.new_path) if path]
            title = f"Change {PurePath(files[0].path).name if len(files) == 1 else f'{len(files)} files'}?"
            return Approval(title, patch_evidence(files, cwd, disk), reason, write_risks(paths, project, disk))
        case Fetch(url, reason):
            return Approval("Fetch this page?", (Evidence(url),), reason)
        case McpCall(server, tool, arguments):
            text = as_json(arguments)
            evidence = [Evidence(text, "json", f"server {server} · tool {tool}")]
            return Approval(f"Call {tool} on {server}?", tuple(evidence), risks=secret_risks([text]))
        case ToolCall(name, arguments):
            text = as_json(arguments)
            return Approval(f"Use {name}?", (Evidence(text, "json"),), risks=secret_risks([text]))


def questions(asked: tuple[Question, ...], raw: object) -> Questions:
    """The card for `asked`, or a read-only one of `raw` where they cannot be answered."""
    texts = {question.text for question in asked if question.text.strip()}
    labels = [option.label for question in asked for option in question.options]
    if not asked or len(texts) != len(asked) or not all(label.strip() for label in labels):
        return Questions("A question that only the terminal can take", as_json(raw), ())
    lines = []
    for question in asked:
        lines.append(question.text + " (one or more)" * question.multiple)
        lines += [f"  - {each.label}" + f": {each.description}" * bool(each.description) for each in question.options]
    title = "A question for you" if len(asked) == 1 else f"{len(asked)} questions for you"
    return Questions(title, "\n".join(lines), asked)
