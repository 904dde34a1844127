"""`make screenshots`: capture the README's picture from the real desktop."""

import time
from pathlib import Path

from scripts.scratch import scratch_desktop
from tests.kit.payloads import captured

PICTURE = Path(__file__).parents[1] / "docs" / "card.png"


def main() -> None:
    with scratch_desktop((2400, 1600)) as (home, screen):
        screen.start_compositor()
        screen.start_clippy(QT_SCALE_FACTOR=2)
        home.tell(captured("UserPromptSubmit", prompt="Get the build green again"))
        command = {"command": "rm -rf dist && npm run build", "description": "Rebuild from a clean folder"}
        rule = {"toolName": "Bash", "ruleContent": "npm run build"}
        suggestion = {"type": "addRules", "rules": [rule], "behavior": "allow", "destination": "localSettings"}
        home.ask(captured("PermissionRequest-Bash", tool_input=command, permission_suggestions=[suggestion]))
        home.tell(captured("Stop", session_id="s2", cwd="/home/dev/docs"))
        screen.find("1 of 2")
        time.sleep(1.5)  # for the bounce to end
        left, top, _, _ = screen.state["card"]["box"]
        screen.save(PICTURE, (left - 20, top - 20, screen.size[0] - left + 20, screen.size[1] - top + 20))
    print(PICTURE)


if __name__ == "__main__":
    main()
