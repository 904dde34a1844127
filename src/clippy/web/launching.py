"""Starts and resumes agents for the page. A device only picks from what the desk has used before."""

from pathlib import Path

from clippy.client import board
from clippy.client.calls import Client
from clippy.client.drives import DriveClient
from clippy.describe.text import exact_line, legible, one_line
from clippy.model import ClippyError, Frozen
from clippy.model.launches import LaunchRequest, RecentFolder
from clippy.routes.board import ENDED


class Start(Frozen, frozen=True, forbid_unknown_fields=True):
    stream: str
    id: str
    agent: str
    folder: str
    text: str = ""


class Resume(Frozen, frozen=True, forbid_unknown_fields=True):
    stream: str
    id: str
    session: str
    text: str = ""  # only for a driven session, which resumes with its next prompt


def choices_view(daemon: Client) -> object:
    """Folders on other hosts are left out, because SSH may ask something that only a terminal can answer."""
    options = daemon.launch_choices()
    folders = [each.folder for each in options.recents if not each.host]
    return {
        "agents": [{"value": each.name, "label": each.label} for each in options.agents if each.found],
        "folders": [
            {"value": each, "label": exact_line(Path(each).name or each), "description": exact_line(each)}
            for each in folders
        ],
    }


def start(daemon: Client, request: Start) -> str:
    if RecentFolder(request.folder) not in daemon.launch_choices().recents:
        raise ClippyError("That is not a recent folder: start an agent there from your desk first.")
    return one_line(daemon.launch(LaunchRequest(request.agent, request.folder, prompt=_prompt(request.text))).news)


def resume(daemon: Client, request: Resume) -> str:
    ended = next((each for each in daemon.call(ENDED, None) if each.session.id == request.session), None)
    if ended is None:
        raise ClippyError("That session is running already, or did not end today.")
    if not ended.session.driven:
        return one_line(board.resume(daemon, request.session))
    if not request.text.strip():
        raise ClippyError("Write its next prompt, then press Resume.")
    return one_line(DriveClient(daemon.paths).prompt(request.session, _prompt(request.text)))


def _prompt(text: str) -> str:
    if legible(text).startswith(("/", "!")):  # Clippy and the agents drop invisible characters
        raise ClippyError("The agent could take that for a command: start the prompt with a word.")
    return text
