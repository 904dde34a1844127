"""What the person is told about a launch."""

from typing import NamedTuple

from clippy.launch import tmux
from clippy.launch.launches import Launch, LinkState, Plan
from clippy.launch.prompts import SHOWN_LINES, Prompt
from clippy.model.cards import Notice
from clippy.model.events import LinkChanged


class Fault(NamedTuple):
    title: str
    line: str
    detail: str


def only_a_terminal(launch: Launch, prompt: Prompt) -> str:
    advice = f"Only you can answer this. Attach a terminal, or run\nclippy attach {launch.id}"
    return "\n".join([advice, "", *prompt.lines])


def disconnected(plan: Plan, label: str) -> LinkChanged:
    detail = (
        f"The link dropped, and {label} there ends with it. Any open request got no decision.\n\n"
        "I keep trying to reconnect. To give up, attach a terminal and press Ctrl-C."
    )
    return LinkChanged(False, f"Disconnected from {plan.host}", detail + _untaken(plan))


def reconnected(plan: Plan, label: str, link: LinkState) -> LinkChanged:
    again = (
        "I have started it again in the same conversation. A turn that was running was cut off: tell it how to go on."
        if link.resumed
        else "I have started it again, in a new conversation."
    )
    return LinkChanged(True, f"Reconnected to {plan.host}", f"{label} ended with the link. {again}{_untaken(plan)}")


def fault(launch: Launch, label: str) -> Fault | None:
    """Why it has ended, unless it ended well."""
    if problem := (link := launch.link()).problem:
        also = f" {label} ended with the link." * bool(link.connections)
        return Fault(f"{label} {'has ended' if link.connections else 'did not start'}", problem, problem + also)
    if (lines := tmux.last_screen(launch)) is None:
        return None
    title = f"{label} ended with an error"
    line = f"{title}: {' '.join(lines[-4:]) or 'try it in a terminal.'}"
    return Fault(title, line, "\n".join(lines[-2 * SHOWN_LINES :]) or "It left nothing on its screen.")


def ended(plan: Plan, why: Fault) -> Notice:
    return Notice(why.title, why.detail + _untaken(plan))


def _untaken(plan: Plan) -> str:
    return plan.prompt and f"\n\nYour first prompt may not have arrived:\n{plan.prompt}"
