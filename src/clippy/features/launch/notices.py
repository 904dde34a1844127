"""The notices about a launch."""

from typing import NamedTuple

from clippy.features.launch import tmux
from clippy.features.launch.launches import ConnectionState, Launch, LaunchSpec
from clippy.features.launch.prompts import SHOWN_LINES, StartupPrompt
from clippy.features.remote.runtime_dir import tmux_socket
from clippy.model.cards import Notice
from clippy.model.events import ConnectionChanged


class LaunchFailure(NamedTuple):
    title: str
    line: str
    detail: str


def attach_advice(launch: Launch, prompt: StartupPrompt) -> str:
    advice = f"Only you can answer this. Go to its terminal, or run\nclippy attach {launch.id}"
    return "\n".join([advice, "", *prompt.lines])


def disconnected(spec: LaunchSpec, label: str) -> ConnectionChanged:
    detail = (
        f"The link dropped, and {label} there ends with it. Any open request got no decision.\n\n"
        "I keep trying to reconnect. To give up, go to its terminal and press Ctrl-C."
    )
    return ConnectionChanged(False, f"Disconnected from {spec.host}", detail + _unsent_prompt(spec))


def out_of_reach(spec: LaunchSpec, label: str, connection_state: ConnectionState) -> Notice:
    """For an agent that runs in tmux on its host."""
    detail = (
        f"The link dropped. {label} works on there, and asks in its own terminal. Any open request got no decision.\n\n"
        f"I keep trying to reconnect, and will then show what it waits on. {_way_back(spec, connection_state)}"
    )
    return Notice(f"Disconnected from {spec.host}", detail)


def _way_back(spec: LaunchSpec, connection_state: ConnectionState) -> str:
    return f"To reach it on {spec.host} yourself:\ntmux -S {tmux_socket(connection_state.runtime_dir)} attach"


def reconnected(spec: LaunchSpec, label: str, connection_state: ConnectionState) -> ConnectionChanged:
    again = (
        "I have started it again in the same conversation. A turn that was running was cut off: tell it how to go on."
        if connection_state.resumed
        else "I have started it again, in a new conversation."
    )
    return ConnectionChanged(
        True, f"Reconnected to {spec.host}", f"{label} ended with the link. {again}{_unsent_prompt(spec)}"
    )


def failure_of(launch: Launch, label: str) -> LaunchFailure | None:
    """Return why the launch has ended, or None if it ended normally."""
    connection_state = launch.connection_state()
    if connection_state.problem and connection_state.tmux:
        detail = f"{connection_state.problem} {label} may still run. {_way_back(launch.spec(), connection_state)}"
        return LaunchFailure(f"I have lost {label}", connection_state.problem, detail)
    if connection_state.problem and connection_state.connections:
        return LaunchFailure(
            f"{label} has ended", connection_state.problem, f"{connection_state.problem} {label} ended with the link."
        )
    if connection_state.problem:
        return LaunchFailure(f"{label} did not start", connection_state.problem, connection_state.problem)
    if (lines := tmux.last_screen(launch)) is None:
        return None
    title = f"{label} ended with an error"
    line = f"{title}: {' '.join(lines[-4:]) or 'try it in a terminal.'}"
    return LaunchFailure(title, line, "\n".join(lines[-2 * SHOWN_LINES :]) or "It left nothing on its screen.")


def ended(spec: LaunchSpec, why: LaunchFailure) -> Notice:
    return Notice(why.title, why.detail + _unsent_prompt(spec))


def _unsent_prompt(spec: LaunchSpec) -> str:
    return f"\n\nYour first prompt may not have arrived:\n{spec.prompt}" if spec.prompt else ""
