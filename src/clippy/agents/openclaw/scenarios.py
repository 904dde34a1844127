"""The sandbox's OpenClaw state."""

from pathlib import Path

from clippy.agents.openclaw import NAME
from clippy.model.scenarios import Scenario, Step


def scenarios(home: Path) -> list[Scenario]:
    run = {"run": "r1", "folder": str(home / "workspace")}
    steps = (
        Step("before_agent_run", run | {"prompt": "What is on today?"}),
        Step("agent_end", run | {"reply": "A dentist at **three**, and the release at five."}),
    )
    behaviour = "OpenClaw's replies are shown. It asks for nothing."
    return [Scenario("openclaw-reply", "News", "OpenClaw reply", behaviour, NAME, steps, Step("session_end"))]
