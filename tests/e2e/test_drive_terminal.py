"""`clippy drive` with no display."""

import json

import pytest

from tests.kit.codex import escalate, say
from tests.kit.home import CLIPPY
from tests.kit.waiting import until


@pytest.mark.long
def test_a_whole_session_on_a_terminal(home, codex, tmux):
    home.start_daemon(**codex.env)
    pane = tmux.open(["sh", "-c", f"{CLIPPY} drive codex; cat"], home.env, home.project)
    pane.sees("billed like Codex")
    pane.submit(codex.script(escalate("echo made | tee allowed"), say("Done.\n\x1b[2JReally.")))
    pane.sees("Run this command?")
    assert "terminal" not in pane.screen()
    until(lambda: pane.press("a") or "Enter sends it" in pane.screen())
    pane.press("Enter")
    pane.sees("│ ‹U+001B›[2JReally.")
    assert "✓ $ echo made | tee allowed" in pane.screen()
    assert "(echo made | tee allowed) was allowed." in pane.screen()
    assert "┆ made" not in pane.screen()
    pane.press("C-o")
    pane.sees("┆ made")

    for stop in ("C-k", "C-c"):  # the second is the key of release 0.1
        pane.submit(codex.script(escalate("touch never")))
        pane.sees("q quit")
        pane.press("q")
        pane.sees("Ctrl+R shows the card")
        pane.press(stop)
        until(lambda: home.session().state == "idle" and "Ctrl+R shows the card" not in pane.screen())
    pane.sees("Stopped.")
    assert home.client.drafts("console") == []
    pane.press("half a prompt")
    until(lambda: [saved.draft.note for saved in home.client.drafts("console")] == ["half a prompt"])
    again = tmux.open([CLIPPY, "drive", "--resume", "my-app"], home.env, home.project)
    again.sees("❯ half a prompt")
    again.press("C-c", "C-d")
    until(lambda: not home.client.drafts("console"))
    pane.press("C-c", "C-d")
    pane.sees("comes back to it")

    assert home.ok("send", "my-app", codex.script(say("Still here."))) == "Delivered.\n"
    home.item("review")
    home.ok("drive", "--end", home.session().name)
    home.ok("quit")
    (listed,) = json.loads(home.ok("drive", "--list", "--json"))
    assert (listed["title"], listed["running"]) == ("play script-0", False)
    assert all(text in home.ok("drive", "--show", "My-App") for text in ("┆ made", "│ Still here."))
    home.ok("drive", "--delete", listed["id"][:20])
    assert home.ok("drive", "--list", "--json") == "[]\n"


@pytest.mark.long
def test_a_bad_start_says_why_and_leaves_nothing(home, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['claude_agent_sdk'] = None")
    for arguments, env, why in (
        (["claude", "nowhere"], {}, "There is no folder"),
        (["codex"], {}, "`codex` is not on Clippy's PATH"),
        (["openclaw"], {}, "cannot be driven"),
        (["claude"], {"PYTHONPATH": tmp_path}, "pip install claude-agent-sdk"),
        (["--resume", "../up"], {}, "not a driven session's id"),
    ):
        done = home.run("drive", *arguments, **env)
        assert (done.returncode, why in done.stderr, done.stderr.count("\n")) == (1, True, 1), done.stderr
    assert (home.client.is_running(), home.paths.drives.exists()) == (False, False)
