"""Linked hosts: a real sshd on loopback, and agents that are started there by hand."""

import json
import signal
import threading

import pytest

from tests.kit import codex as codex_kit
from tests.kit.claude import say, use
from tests.kit.home import decision_of, reply_of
from tests.kit.launches import trust_hooks
from tests.kit.payloads import bash, captured
from tests.kit.sshd import script
from tests.kit.waiting import until

UNTIDY = b'\xef\xbb\xbf{\r\n\t"model" : "opus",\r\n\t"hooks": { }\r\n}'


def states(home):
    return {each["host"]: each["state"] for each in json.loads(home.ok("connect", "--list", "--json"))}


def files_in(root):
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in root.rglob("*")}


def has_agents(machine):
    for name in ("claude", "codex"):
        script(machine.home.bin / name, "echo 9.9.9")


def hook_on(machine, payload):
    """Run the command that `clippy connect` installed, as the agent would."""
    settings = json.loads(machine.home.settings_json.read_text("utf-8-sig"))
    command = settings["hooks"][payload["hook_event_name"]][-1]["hooks"][0]["command"]
    (source := machine.keys / f"payload{len(machine.local.processes)}").write_text(json.dumps(payload))
    with source.open() as stdin:
        return machine.local.spawn(["sh", "-c", command], machine.home.env, stdin=stdin)


@pytest.mark.long
def test_an_agent_started_by_hand_through_cuts_in_mid_hold_and_mid_turn(home, daemon, box, launches, install, tmux):
    claude, project = install("claude", box), box.home.project
    (notes := project / "notes").write_text("old words\n")
    assert "+++" in home.ok("connect", "box") and states(home) == {"box": "connected"}
    claude.env |= {"TMUX": f"{tmux.command[3]},1,0", "TMUX_PANE": "%0"}  # the kit clears what tmux sets
    pane = claude.open(tmux)
    write = [use("Read", file_path=str(notes))], [use("Write", file_path=str(notes), content="new\n")]
    pane.submit(claude.script(*write, [say("Rewritten.")]))
    edit = launches.titled("Write notes?")
    assert "-old words\n+new" in edit.card.detail
    assert "a prompt is open" in home.run("send", "my-app", "not now").stderr
    home.ok("answer", launches.titled("Not sent").id, "dismiss")
    home.ok("answer", edit.id, "allow")
    until(lambda: home.item("review").card.changes)
    until(lambda: home.session().context.used == 100)
    assert "my-app · on box · Claude Code" in home.ok("status") and "+new" in home.ok("changes", "my-app")
    assert "Rewritten." in home.ok("show", "my-app")

    pane.press("my draft")
    pane.sees("my draft")
    assert "unsent words" in home.run("send", "my-app", "not now").stderr
    home.ok("answer", launches.titled("Not sent").id, "dismiss")
    pane.press("C-u")
    until(lambda: "my draft" not in pane.screen())

    go_on = threading.Event()
    turns = [use("Bash", command="touch first")], lambda _: go_on.wait(60) and [say("Finished alone.")]
    assert "Delivered by a paste into its pane on box" in home.ok("send", "my-app", claude.script(*turns))
    held = home.item("approval")
    box.go_down()
    launches.titled("I cannot hear box")
    assert states(home) == {"box": "down"} and "Too late" in home.run("answer", held.id, "allow").stderr
    box.start()
    assert launches.titled("It asks in its terminal on box").card.detail == "touch first"
    pane.answer_yes()
    until(lambda: not home.items())

    box.go_down()
    launches.titled("I cannot hear box")
    assert "box is not connected" in home.run("send", "my-app", "never typed").stderr
    go_on.set()
    pane.sees("Finished alone.")
    box.start()
    assert home.item("review").card.detail == "Finished alone."
    assert "never typed" not in pane.screen() + json.dumps(claude.requests)

    home.ok("quit")
    assert states(home) == {"box": "off"}
    home.start_daemon()
    until(lambda: states(home) == {"box": "connected"})
    never = threading.Event()
    home.ok("send", "my-app", claude.script(lambda _: never.wait(60) and [say("Too late.")]))
    assert "Stopped." in home.ok("stop", "my-app")
    never.set()
    assert "Finished alone." in home.ok("show", "my-app")


@pytest.mark.long
def test_a_title_a_refusal_in_the_terminal_and_a_death_are_noticed(home, daemon, box, launches, install, tmux):
    claude = install("claude", box)
    home.ok("connect", "box")
    pane = claude.open(tmux, "--name", "Login work")
    pane.submit(claude.script([use("Bash", command="touch never")]))
    home.item("approval")
    launches.session(title="Login work")
    pane.sees("1. Yes")
    pane.answer_dialog("Escape")
    until(lambda: not home.items())
    assert not list((box.home.root / ".clippy-link/missed").iterdir())

    pane.submit(claude.script([use("Bash", command="touch later")]))
    home.item("approval")
    assert "does not run in tmux on box" in home.run("send", "my-app", "hello").stderr
    box.go_down()
    pane.process.kill()
    box.start()
    launches.titled("died in the middle of a turn")


@pytest.mark.long
def test_codex_started_by_hand(home, daemon, box, launches, install, tmux):
    codex = install("codex", box)
    home.watch()
    home.ok("connect", "box")
    pane = tmux.open([codex_kit.BINARY], codex.env, box.home.project)
    pane.sees("Hooks need review", 60)
    trust_hooks(pane)
    until(lambda: "Hooks need review" not in pane.screen() and "›" in pane.screen())
    pane.submit(codex.script(codex_kit.escalate("touch made")))
    home.ok("answer", launches.titled("Run this command?").id, "allow")
    home.item("review")
    assert (box.home.project / "made").exists() and "touch made" in home.ok("show", "my-app")
    assert "own queue" in home.ok("send", "my-app", codex.script(codex_kit.say("Heard you.")))
    until(lambda: any(item.card.detail == "Heard you." for item in home.items()))


@pytest.mark.long
@pytest.mark.parametrize("in_tmux", [True, False])
def test_a_prompt_to_codex_after_escape_is_pasted_or_refused(home, daemon, box, install, tmux, hang, in_tmux):
    codex = install("codex", box)
    home.watch()
    home.ok("connect", "box")
    if in_tmux:
        codex.env |= {"TMUX": f"{tmux.command[3]},1,0", "TMUX_PANE": "%0"}  # the kit clears what tmux sets
    pane = tmux.open([codex_kit.BINARY, "--no-daemon"], codex.env, box.home.project)
    pane.sees("Hooks need review", 60)
    trust_hooks(pane)
    until(lambda: "Hooks need review" not in pane.screen() and "›" in pane.screen())
    pane.submit(codex.script(hang))
    assert hang.began.wait(60)
    pane.press("Escape")
    until(lambda: home.session().state == "idle", 30, pane.screen)

    prompt = codex.script(codex_kit.say("Going on."))
    sent = home.run("send", "my-app", prompt)
    if in_tmux:
        assert "Delivered by a paste into its pane on box" in sent.stdout, sent.stderr
    else:
        assert "Not sent: Codex has paused its queue after an interrupt, and it does not run in tmux" in sent.stderr
        pane.submit(prompt)
    until(lambda: any(item.card.detail == "Going on." for item in home.items()))
    assert "own queue" in home.ok("send", "my-app", codex.script(codex_kit.say("Heard you.")))


@pytest.mark.long
def test_disconnect_undoes_connect_to_the_byte(home, daemon, box):
    has_agents(box)
    (real := box.home.root / "dotfiles.json").write_bytes(UNTIDY)
    real.chmod(0o640)
    box.home.settings_json.parent.mkdir()
    box.home.settings_json.symlink_to(real)
    before = files_in(box.home.root)
    shown = home.ok("connect", "box", "--dry-run")
    assert f"{box.home.root}/.codex/hooks.json" in shown and "Interrupt" in shown
    assert files_in(box.home.root) == before and states(home) == {}

    home.ok("connect", "box")
    assert b".clippy-link/hook.sh" in real.read_bytes() and box.home.settings_json.is_symlink()
    assert (box.home.root / ".clippy-link").stat().st_mode & 0o77 == 0
    assert "`clippy disconnect`" in home.run("uninstall", "--purge").stderr
    assert list(home.paths.backups.iterdir())
    home.ok("disconnect", "box", "--purge")
    assert files_in(box.home.root) == before and states(home) == {}
    assert not list(home.paths.backups.iterdir()) and not list(home.paths.links.iterdir())
    until(lambda: not box.connections())


@pytest.mark.long
def test_each_agent_on_a_host_is_linked_or_named_as_unheard(home, daemon, box):
    for name in ("qwen", "gemini", "kimi", "opencode", "copilot"):
        script(box.home.bin / name, "echo 9.9.9")
    box.log_in_with(box.home.env | {"GEMINI_CLI_HOME": str(box.home.project)})
    before = files_in(box.home.root)
    assert "found opencode and Copilot CLI on box, which it will not hear" in home.ok("connect", "box")
    for config in (".qwen/settings.json", ".kimi-code/config.toml", box.home.project / ".gemini/settings.json"):
        assert ".clippy-link/hook.sh" in (box.home.root / config).read_text()
    home.ok("disconnect", "box")
    assert files_in(box.home.root) == before


@pytest.mark.slow
def test_two_accounts_on_one_host_stay_apart(home, daemon, machines):
    """Two scratch homes, each behind its own sshd, stand in for the accounts."""
    ann, bob = machines("ann"), machines("bob")
    hooks = {}
    for account in (ann, bob):
        has_agents(account)
        home.ok("connect", account.alias)
        hooks[account.alias] = hook_on(account, bash(f"echo {account.alias}"))  # both use one session id
    items = {item.card.detail: item for item in until(lambda: len(home.items()) == 2 and home.items())}
    assert {session.host for session in home.client.snapshot().sessions} == {"ann", "bob"}
    answer = ["curl", "-qs", "--unix-socket", ann.home.root / ".clippy-link/run/hook.sock", "-d", '{"answer":"allow"}']
    assert "404" in home.spawn([*answer, f"http://localhost/items/{items['echo bob'].id}/answer"]).communicate()[0]
    home.ok("disconnect", "ann")
    assert reply_of(hooks["ann"]) is None and states(home) == {"bob": "connected"}
    home.ok("answer", items["echo bob"].id, "allow")
    assert decision_of(hooks["bob"])["behavior"] == "allow"

    bob.go_down()
    too_large = {"session_id": "", "tool_name": "Bash"} | bash("x" * 5_000_000, session_id="third")
    for payload in (bash("answered there"), captured("Stop"), bash("still open", session_id="second"), too_large):
        assert reply_of(hook_on(bob, payload)) is None
    bob.start()
    until(
        lambda: {item.card.detail for item in home.items() if item.blocking} == {"still open", "Bash"}, 40, home.items
    )
    until(lambda: not list((bob.home.root / ".clippy-link/missed").iterdir()))


@pytest.mark.long
def test_a_host_removes_the_socket_of_a_desk_that_has_gone_silent(home, daemon, box):
    has_agents(box)
    home.ok("connect", "box")
    socket = box.home.root / ".clippy-link/run/hook.sock"
    until(lambda: any(each.name() == "sleep" for each in box.family()))
    daemon.send_signal(signal.SIGSTOP)
    until(lambda: not socket.exists(), 60)
    assert reply_of(hook_on(box, bash("while asleep"))) is None
    daemon.send_signal(signal.SIGCONT)
    until(lambda: [item for item in home.items() if item.card.detail == "while asleep"], 60)


@pytest.mark.parametrize("fault", ["name", "no agent", "config", "key", "forwarding"])
@pytest.mark.slow
def test_a_host_that_cannot_be_linked_says_why_and_is_left_as_it_was(home, daemon, box, fault):
    if fault != "no agent":
        has_agents(box)
    if fault == "config":
        box.home.settings_json.parent.mkdir()
        box.home.settings_json.write_text("{oops")
    if fault == "key":
        (box.keys / "client.pub").write_text("")
    if fault == "forwarding":
        box.go_down()
        box.config.write_text(box.config.read_text() + "AllowStreamLocalForwarding no\n")
        box.start()
    before = files_in(box.home.root)
    done = home.run("connect", "two words" if fault == "name" else "box")
    cause = {
        "name": "is not a host",
        "no agent": "box has no Claude Code, Codex",
        "config": f"{box.home.settings_json}, line 1",
        "key": "Permission denied",
        "forwarding": "AllowStreamLocalForwarding",
    }[fault]
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and cause in done.stderr
    assert files_in(box.home.root) == before and states(home) == {}
