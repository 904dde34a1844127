"""One line that says what an agent is doing."""

from pathlib import PurePath

from clippy.describe.text import one_line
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

ACTIVITY_CHARS = 80
RUNNING = "Running: "


def activity(action: Action) -> str:
    match action:
        case Command(text):
            line = f"{RUNNING}{text}"
        case Edit(path) | NotebookEdit(path):
            line = f"Editing {PurePath(path).name}"
        case Write(path):
            line = f"Writing {PurePath(path).name}"
        case Patch(files):
            line = f"Editing {', '.join(PurePath(file.path).name for file in files)}"
        case Read(path):
            line = f"Reading {PurePath(path).name}"
        case Script():
            line = "Running a workflow"
        case Fetch(url):
            line = f"Fetching {url}"
        case McpCall(server, tool):
            line = f"Calling {server}: {tool}"
        case ToolCall(name):
            line = f"Using {name}"
    return one_line(line, ACTIVITY_CHARS)
