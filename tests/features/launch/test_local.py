"""`clippy new` and `clippy attach`, with real tmux and the real agents."""

import json
import shutil

import pytest

from tests.kit import codex as codex_kit
from tests.kit.claude import say, use
from tests.kit.home import CLIPPY
from tests.kit.launches import trust_hooks
from tests.kit.sshd import script
from tests.kit.tmux import alive
from tests.kit.waiting import until


@pytest.mark.slow
def test_claude_is_started_answered_and_prompted_and_survives_quit(home, daemon, launches, claude, tmux):
    pane = launches.new(
        "claude", "my-app", "--prompt", claude.script([use("Bash", command="touch made")]), **claude.env
    )
    approval = home.item("approval")
    before = home.session()
    assert (before.launch, before.project, len(home.items())) == (pane.id, "my-app", 1)
    home.ok("answer", approval.id, "allow")
    home.item("review")
    assert (home.project / "made").exists()

    home.ok("quit")
    terminal = tmux.open([CLIPPY, "attach", "my-app"], home.env, home.root)
    terminal.sees("Ctrl-b d leaves it running")
    terminal.sees("All done.")
    home.start_daemon()
    assert (home.session().id, home.session().name, home.session().launch) == (before.id, before.name, pane.id)
    assert "Delivered" in home.ok("send", pane.id, claude.script([say("Still here.")]))
    assert home.item("review").card.detail == "Still here."

    pane.submit("/exit")
    until(lambda: not launches.leftovers() and not home.client.snapshot().sessions)


@pytest.mark.long
def test_folder_trust_is_left_to_the_user_and_an_odd_folder_and_prompt_stay_data(home, daemon, launches, install):
    claude = install("claude", home)
    folder = home.root / '-it\'s "$(touch ran)" #{host} ;'
    folder.mkdir()
    pane = launches.new("claude", "--prompt=mcp", "--", folder.name, **claude.env)
    assert "It asks whether you trust this folder" in launches.output and "clippy attach" in launches.output
    notice, placeholder = launches.titled("trust this folder"), home.session()
    assert (placeholder.state, placeholder.project) == ("waiting", folder.name)
    assert "Not sent" in home.run("send", pane.id, "yes").stderr
    assert notice in home.items() and "Trust this " in pane.screen()

    pane.move_down_to("❯ Yes")
    pane.answer_yes()
    home.item("review")
    assert (home.session().name, home.session().prompt) == (placeholder.name, "mcp")
    assert not any("trust" in item.card.title for item in home.items())
    assert not list(home.root.rglob("ran")) and "hooks" not in json.loads(home.settings_json.read_text())


@pytest.mark.long
def test_codex_asks_for_hook_trust_once_and_takes_a_prompt_before_it_has_a_session(home, daemon, launches, install):
    codex = install("codex", home)
    home.watch()
    pane = launches.new("codex", home.project, **codex.env)
    launches.titled("trust Clippy's hooks")
    trust_hooks(pane)
    placeholder = launches.session(activity="ready")
    assert "Delivered" in home.ok("send", "my-app", codex.script(codex_kit.escalate("touch made")))
    home.ok("answer", home.item("approval").id, "allow")
    home.item("review")
    assert (home.project / "made").exists() and not (codex.folder / "hooks.json").exists()
    assert home.session().name == placeholder.name and home.session().id != placeholder.id

    second = launches.new("codex", home.project, "--prompt", "!touch ran", **codex.env)
    assert "It is running" in launches.output
    launches.session(launch=second.id, state="done")
    assert "!touch ran" in codex.last_input() and not (home.project / "ran").exists()


@pytest.mark.long
def test_codex_with_installed_hooks_is_not_given_them_twice(home, daemon, launches, codex):
    pane = launches.new("codex", home.project, **codex.env)
    assert not [word for word in pane.process.children()[0].cmdline() if "hooks." in word]


def test_a_sign_in_is_reported(home, daemon, launches, install):
    codex = install("codex", home)
    config = codex.folder / "config.toml"
    config.write_text(config.read_text().replace('env_key = "DUMMY_KEY"', "requires_openai_auth = true"))
    launches.new("codex", home.project, **codex.env)
    assert "clippy attach" in launches.titled("sign in").card.detail


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["claude", "nowhere"], "nowhere is not a folder"),
        (["codex"], "`codex` is not on the PATH"),
        (["openclaw"], "choose from claude, codex"),
        (["claude"], "Claude Code ended with an error: bad config"),
        (["claude", "--ssh=-oProxyCommand=touch ran"], "is not a host"),
        (["claude", "--ssh", "it's a host"], "is not a host"),
        (["claude", "--prompt", "x" * 30_001], "over 30,000 characters"),
    ],
)
def test_a_launch_that_cannot_work_says_why_and_leaves_nothing(home, daemon, launches, arguments, cause):
    script(home.bin / "claude", "echo bad config; exit 3")
    done = home.run("new", *arguments, PATH=f"{home.bin}:/bin")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cause in done.stderr
    assert not launches.leftovers() and not home.client.snapshot().sessions and not home.paths.recents.exists()


def test_without_tmux_the_error_says_how_to_get_it(home, daemon, launches):
    if shutil.which("tmux", path="/opt/homebrew/bin"):
        pytest.skip("Clippy always looks in Homebrew's folder")
    assert "tmux is not installed" in home.run("new", "claude", PATH=home.bin).stderr
    assert not launches.leftovers()


def test_an_agent_that_died_while_clippy_was_away_is_reported_with_its_prompt(home, daemon, launches):
    script(home.bin / "claude", '[ "$1" = --version ] && exit; echo Select login method; read _; echo no luck; exit 1')
    pane = launches.new("claude", "--prompt", "my long words")
    home.ok("quit")
    pane.press("Enter")
    until(lambda: not alive(pane.process))
    home.start_daemon()
    detail = launches.titled("ended with an error").card.detail
    assert "no luck" in detail and "my long words" in detail
    until(lambda: not launches.leftovers())


@pytest.mark.long
def test_a_prompt_that_opened_while_clippy_was_away_is_reported(home, daemon, launches, codex):
    home.watch()
    pane = launches.new("codex", "my-app", "--prompt", codex.script(codex_kit.escalate("touch made")), **codex.env)
    trust_hooks(pane)
    home.item("approval")
    home.ok("quit")
    home.start_daemon()
    assert "touch made" in launches.titled("waiting in its terminal").card.detail
    pane.answer_yes()
    home.item("review")
    until(lambda: len(home.items()) == 1)


@pytest.mark.long
def test_a_wait_that_the_transcript_explains_gets_no_second_notice_after_a_restart(home, daemon, launches, claude):
    prompt = claude.script([use("Write", file_path=str(home.project / "made"), content="x")])
    # Claude Code's last hook about a dialog comes some seconds after it opens. The new daemon must hear none.
    notified, settings = home.root / "notified", json.loads(home.settings_json.read_text())
    settings["hooks"]["Notification"].append({"hooks": [{"type": "command", "command": f"touch {notified}"}]})
    home.settings_json.write_text(json.dumps(settings))
    launches.new("claude", "my-app", "--prompt", prompt, **claude.env)
    home.item("approval")
    until(notified.exists, 60)
    home.ok("quit")
    # The patched daemon says when it has looked at a screen that has not changed for long enough to count as stuck.
    looked = home.root / "looked"
    home.start_daemon(
        patch=f"""
from pathlib import Path
from clippy.features.launch import monitor
check = monitor.LaunchMonitor._check_screen
async def check_and_tell(self):
    was_stuck, goes_on = self._unchanged_secs > monitor.STUCK_SECS, await check(self)
    if was_stuck:
        Path({str(looked)!r}).touch()
    return goes_on
monitor.LaunchMonitor._check_screen = check_and_tell"""
    )
    until(looked.exists, 60, home.items)
    assert [item.card.title for item in home.items()] == ["Waiting in the terminal: Write made?"]


def test_a_daemon_with_no_tmux_monitors_it_and_attach_finds_it_among_other_sessions(home, launches, install, tmux):
    home.start_daemon(PATH=home.bin)
    pane = launches.new("claude", "my-app", **install("claude", home).env)
    pane.tmux.run("new-session", "-d", "-s", "dev", "sleep 600")
    tmux.open([CLIPPY, "attach", pane.id], home.env, home.root)
    assert until(lambda: pane.tmux.run("list-clients", "-F", "#{session_name}").strip()) == "clippy"
    assert "Agents that Clippy started are running" in home.run("uninstall", "--purge").stderr
    assert home.session().launch == pane.id
