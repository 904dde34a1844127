"""Agents on other machines: a real sshd, the real agents, and a scripted model."""

import json
import re
import signal

import psutil
import pytest

from tests.kit import codex as codex_kit
from tests.kit.claude import say, use
from tests.kit.home import reply_of
from tests.kit.launches import trust_hooks
from tests.kit.payloads import bash, captured
from tests.kit.sshd import script
from tests.kit.tmux import alive
from tests.kit.waiting import until

RULE = "─" * 9
IDLE_AGENT = f'[ "$1" = --version ] && exit; printf "{RULE}\\n❯ \\n{RULE}\\n"; read _'


def touch(name):
    return [use("Bash", command=f"touch {name}")]


@pytest.mark.long
def test_without_tmux_an_approval_then_a_link_killed_mid_hold_then_quit(home, daemon, box, launches, install):
    box.hide_tmux()
    claude, project = install("claude", box), box.home.project
    settings = box.home.settings_json.read_bytes()
    pane = launches.new("claude", "~/my-app", "--ssh", "box", "--prompt", claude.script(touch("first")))
    home.ok("answer", home.item("approval").id, "allow")
    assert home.item("review").card.detail == "All done." and (project / "first").exists()
    assert "my-app · on box · Claude Code" in home.ok("status")
    until(lambda: home.session().context.used == 100)
    session = home.session()
    assert box.logins() == 1

    home.ok("send", "my-app", claude.script(touch("second")))
    held, (old_runtime_dir,) = home.item("approval"), box.runtime_dirs()
    agents = [each for each in box.family() if each.name() == "claude"]
    box.go_down()
    assert "no decision" in launches.titled("Disconnected from box").card.detail
    assert home.session().activity == "disconnected"
    assert "Too late" in home.run("answer", held.id, "allow").stderr
    assert "box is not connected" in home.run("send", "my-app", "hello").stderr
    unsent = launches.titled("Not sent")
    assert unsent.card.detail == "hello"
    home.ok("answer", unsent.id, "dismiss")
    until(lambda: re.search("Trying again in (2|4|8|16) s", pane.screen()), explain=pane.screen)
    assert agents and old_runtime_dir.exists()
    until(lambda: not (old_runtime_dir / "run/hook.sock").exists())

    box.start()
    assert "Claude Code ended with the link" in launches.titled("Reconnected to box").card.detail
    assert not old_runtime_dir.exists() and not any(map(alive, agents))
    launches.session(id=session.id, activity="ready")

    home.ok("quit")
    pane.submit(claude.script([say("Nobody listens.")]))
    pane.sees("● Nobody listens.")
    assert ".hook" not in pane.screen()
    home.start_daemon()
    home.ok("answer", home.item("review").id, "dismiss")  # of the turn that it missed
    home.ok("send", "my-app", claude.script(touch("third")))
    home.ok("answer", home.item("approval").id, "allow")
    home.item("review")
    assert "touch first" in json.dumps(claude.requests[-1]) and home.session().id == session.id
    assert sorted(each.name for each in project.iterdir()) == ["first", "third"]

    pane.submit("/exit")
    until(lambda: not launches.leftovers())
    assert not box.runtime_dirs() and not home.items() and box.home.settings_json.read_bytes() == settings


def test_in_tmux_the_agent_works_on_through_a_dropped_link(home, daemon, box, launches, install):
    claude, project = install("claude", box), box.home.project
    pane = launches.new("claude", "my-app", "--ssh", "box")
    assert "its pane on box" in home.ok("send", "my-app", claude.script(touch("first"), touch("second")))
    held = home.item("approval")
    (runtime_dir,) = box.runtime_dirs()
    agent = psutil.Process(int((runtime_dir / "pid").read_text()))
    box.go_down()
    assert "works on there" in launches.titled("Disconnected from box").card.detail
    assert "Too late" in home.run("answer", held.id, "allow").stderr

    box.start()
    assert launches.titled("It asks in its terminal on box").card.detail == "touch first"
    assert alive(agent) and box.runtime_dirs() == [runtime_dir] and not list(project.iterdir())
    pane.answer_yes()
    home.ok("answer", launches.titled("Run this command?", exactly=True).id, "allow")
    assert home.item("review").card.detail == "All done." and len(home.items()) == 1
    assert sorted(each.name for each in project.iterdir()) == ["first", "second"]

    pane.submit("/exit")
    until(lambda: not launches.leftovers())
    assert not box.runtime_dirs() and not alive(agent)


@pytest.mark.long
def test_an_agent_that_ends_in_tmux_while_the_link_is_down_is_not_started_again(home, daemon, box, launches):
    script(box.home.bin / "claude", IDLE_AGENT)
    launches.new("claude", "--ssh", "box")
    (runtime_dir,) = box.runtime_dirs()
    box.go_down()
    launches.titled("Disconnected from box")
    home.spawn(["tmux", "-S", runtime_dir / "tmux", "send-keys", "Enter"]).wait()
    until((runtime_dir / "status").exists)
    box.start()
    until(lambda: not launches.leftovers(), 60)
    assert not box.runtime_dirs() and not home.items()


def test_the_last_screen_of_an_agent_that_fails_in_tmux_there_is_shown(home, daemon, box, launches):
    script(box.home.bin / "claude", '[ "$1" = --version ] && exit; echo "out of cheese"; exit 3')
    assert "out of cheese" in home.run("new", "claude", "--ssh", "box").stderr
    assert not launches.leftovers() and not box.runtime_dirs()


@pytest.mark.parametrize("where", [(), ("--ssh", "box")])
def test_shift_enter_reaches_the_agent_through_an_attached_terminal(home, daemon, box, launches, tmux, where):
    keys = home.root / "keys"
    record = IDLE_AGENT.replace("read _", f"stty raw -echo; exec cat > {keys}")
    for each in (home, box.home):
        script(each.bin / "claude", record)
    launch = launches.new("claude", *where)
    terminal = tmux.open([home.clippy, "attach", launch.id], home.env, home.root)
    terminal.sees("❯")
    terminal.press("-l", "\x1b[13;2u\r")
    assert until(lambda: keys.read_bytes().endswith(b"\r") and keys.read_bytes()) == b"\x1b[13;2u\r"


@pytest.mark.long
def test_two_links_at_once_each_get_their_own_answer(home, daemon, box, machines, launches, install):
    other = machines("other")
    other.hide_tmux()
    claude, codex = install("claude", box), install("codex", other)
    home.watch()
    (box.home.project / "notes").write_text("old words\n")
    write = [use("Read", file_path=str(box.home.project / "notes"))], [use("Write", file_path="notes", content="new\n")]
    launches.new("claude", "my-app", "--ssh", "box", "--prompt", claude.script(*write, [say("Left alone.")]))
    edit = launches.titled("Write notes?")
    assert "-old words\n+new" in edit.card.detail
    pane = launches.new("codex", other.home.project, "--ssh", "other", "--prompt", "hello")
    launches.titled("trust Clippy's hooks")
    trust_hooks(pane)
    session = launches.session(host="other", state="done")
    assert "own queue" in home.ok("send", session.id, codex.script(codex_kit.escalate("touch made")))
    home.ok("answer", launches.titled("Run this command?").id, "allow")
    until((other.home.project / "made").exists)
    assert edit.id in [item.id for item in home.items()]
    home.ok("answer", edit.id, "deny", "--message", "not that one")
    until(lambda: "not that one" in claude.tool_results())
    until(lambda: launches.session(host="other", state="done").context.used == 10)

    psutil.Process(other.connections()[-1].pid).kill()
    assert "same conversation" in launches.titled("Reconnected to other").card.detail
    pane.sees("touch made")
    home.ok("send", session.id, codex.script(codex_kit.say("Back again.")))
    until(lambda: any(item.card.detail == "Back again." for item in home.items()))
    assert (box.logins(), other.logins()) == (1, 2)


@pytest.mark.long
def test_a_silent_link_is_noticed_and_the_agent_left_behind_is_ended(home, daemon, box, launches):
    box.hide_tmux()
    script(box.home.bin / "claude", IDLE_AGENT)
    pane = launches.new("claude", "--ssh", "box")
    (agent,) = [each for each in box.family() if each.name() == "claude"]
    for connection in box.connections():
        connection.send_signal(signal.SIGSTOP)
    assert "new conversation" in launches.titled("Reconnected", 60).card.detail
    assert not alive(agent) and len(box.runtime_dirs()) == 1
    pane.tmux.run("kill-server")
    until(lambda: not box.runtime_dirs())


def test_a_remote_event_stays_apart_from_this_machine(home, daemon, box, launches):
    script(box.home.bin / "claude", IDLE_AGENT)
    (box.home.root / "-it's $(touch ran) x").mkdir()
    pane = launches.new("claude", "--ssh", "box", "--", "-it's $(touch ran) x")
    (runtime_dir,) = box.runtime_dirs()
    assert runtime_dir.stat().st_mode & 0o77 == 0 and not list(home.root.rglob("ran"))
    local_hook, local = home.ask(bash("ls"))

    def remote_hook(payload):
        command = ["sh", runtime_dir / "hook.sh", "claude", payload["hook_event_name"], str(daemon.pid)]
        (source := home.root / "payload").write_text(json.dumps(payload))
        with source.open() as stdin:
            return home.spawn(command, stdin=stdin)

    transcript = box.home.root / "elsewhere/s.jsonl"
    assert reply_of(remote_hook(captured("Stop", transcript_path=str(transcript), cwd=str(home.project)))) is None
    remote = launches.session(id=f"{local.session_id}@{pane.id}", state="done")
    assert (remote.project, remote.host) == ("-it's $(touch ran) x", "box")
    traces = [json.loads(file.read_text())["trace"]["sender"] for file in until(lambda: roster(home, remote.id))]
    assert [(each["pid"], each["transcript"]) for each in traces] == [(pane.process.pid, "")]
    assert reply_of(remote_hook(captured("SessionEnd-prompt_input_exit"))) is None
    assert [item.id for item in home.items()] == [local.id] and local_hook.poll() is None

    answer = ["curl", "-qs", "--unix-socket", runtime_dir / "run/hook.sock", "-d", '{"answer": "allow"}']
    assert "404" in home.spawn([*answer, f"http://localhost/items/{local.id}/answer"]).communicate()[0]


def roster(home, session_id):
    return [file for file in home.paths.roster.glob("*") if session_id in file.read_text()]


@pytest.mark.slow
def test_a_jump_host_is_gone_through(home, daemon, box, machines, launches):
    script(box.home.bin / "claude", IDLE_AGENT)
    gate = machines("gate")
    config = home.root / ".ssh/config"
    config.write_text("Host box\n  ProxyJump gate\nHost gate\n  ControlPath none\n" + config.read_text())
    launches.new("claude", "--ssh", "box")
    assert "It is running" in launches.output and (gate.logins(), box.logins()) == (1, 1)


@pytest.mark.slow
def test_a_host_key_and_a_passphrase_are_left_to_the_user(home, daemon, box, launches):
    script(box.home.bin / "claude", IDLE_AGENT)
    box.known_hosts.unlink()
    box.make_key("client", "open sesame")
    pane = launches.new("claude", "--ssh", "box")
    assert "SHA256:" in launches.titled("trust this host's key").card.detail and not box.known_hosts.exists()
    pane.press("yes", "Enter")
    launches.titled("passphrase")
    pane.press("open sesame", "Enter")
    launches.session(activity="ready", project="box")
    assert not home.items()


@pytest.mark.parametrize("fault", ["folder", "agent", "key", "down", "forwarding"])
@pytest.mark.slow
def test_a_link_that_cannot_work_says_why_and_leaves_nothing_on_either_side(home, daemon, box, launches, fault):
    if fault != "agent":
        script(box.home.bin / "claude", IDLE_AGENT)
    if fault == "key":
        (box.keys / "client.pub").write_text("")
    if fault in ("down", "forwarding"):
        box.go_down()
    if fault == "forwarding":
        box.config.write_text(box.config.read_text() + "AllowStreamLocalForwarding no\n")
        box.start()
    done = home.run("new", "claude", "nowhere" if fault == "folder" else "my-app", "--ssh", "box")
    cause = {
        "folder": "'nowhere' is not a folder on box",
        "agent": "`claude` is not on the PATH of a login shell on box",
        "key": "Permission denied",
        "down": "Connection refused",
        "forwarding": "AllowStreamLocalForwarding",
    }[fault]
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cause in done.stderr
    assert not launches.leftovers() and not box.runtime_dirs() and not home.client.snapshot().sessions


@pytest.mark.slow
def test_shift_enter_makes_a_new_line_in_claude_code(home, daemon, box, launches, install, tmux):
    claude = install("claude", box)
    launch = launches.new("claude", "my-app", "--ssh", "box")
    terminal = tmux.open([home.clippy, "attach", launch.id], home.env, home.root)
    terminal.sees("❯")
    terminal.press("-l", "one")
    terminal.sees("one")
    terminal.press("-l", "\x1b[13;2u")
    terminal.press("-l", "two")
    until(lambda: re.search(r"❯.one\s*\n\s+two", terminal.screen()), 30, terminal.screen)
    assert not claude.requests


@pytest.mark.long
@pytest.mark.parametrize("has_tmux", [True, False])
def test_codex_takes_a_prompt_after_escape(home, daemon, box, launches, install, hang, has_tmux):
    if not has_tmux:
        box.hide_tmux()
    codex = install("codex", box)
    home.watch()
    pane = launches.new("codex", box.home.project, "--ssh", "box", "--prompt", codex.script(hang))
    launches.titled("trust Clippy's hooks")
    trust_hooks(pane)
    assert hang.began.wait(60)
    pane.press("Escape")
    session = launches.session(host="box", state="idle")
    assert "Delivered by a paste" in home.ok("send", session.id, codex.script(codex_kit.say("Going on.")))
    until(lambda: any(item.card.detail == "Going on." for item in home.items()))
