"""Payloads captured from the real agents, all moved into one session."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "payloads"


def captured(name, agent="claude", **changes):
    return json.loads((FOLDER / agent / f"{name}.json").read_text()) | {"session_id": "s1"} | changes


def bash(command, event="PermissionRequest", **changes):
    return captured(f"{event}-Bash", tool_input={"command": command}, **changes)
