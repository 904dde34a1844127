"""Tab, pressed in the real shells."""

import pytest

from tests.kit.payloads import captured
from tests.kit.tools import require
from tests.kit.waiting import until

SHELLS = {
    "bash": (["--norc"], 'eval "$(clippy completion bash)"'),
    "zsh": (["-f"], 'autoload compinit; compinit -u; eval "$(clippy completion zsh)"'),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; clippy completion fish | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.slow
def test_tab_completes_commands_flags_and_what_is_waiting(home, daemon, tmux, shell):
    (home.bin / "clippy").symlink_to(home.clippy)
    _, item = home.ask(captured("PermissionRequest-Bash") | {"cwd": str(home.project)})
    home.tell(captured("UserPromptSubmit") | {"session_id": "my-$(touch ran)", "cwd": "/my-`touch ran`"})
    options, set_up = SHELLS[shell]
    pane = tmux.open([require(shell), *options], home.env, home.root)
    pane.press(f"{set_up}; echo $TERM is set up", "Enter")
    pane.sees("xterm-256color is set up")

    for typed, completed in {
        "unin": "uninstall",
        "hooks install --dr": "hooks install --dry-run",
        "hooks status --agent cod": "hooks status --agent codex",
        "focus my-": "focus my-app",
        "answer ": f"answer {item.id}",
        "sandbox --screenshots my-a": "sandbox --screenshots my-app/",
    }.items():
        pane.press("C-u", f"clippy {typed}", "Tab")
        until(lambda: f"clippy {completed}" in pane.screen(), explain=pane.screen)  # noqa: B023
    assert not (home.root / "ran").exists()
