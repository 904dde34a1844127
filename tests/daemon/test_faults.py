"""One quick case of each fault that `make soak` injects. Killed and frozen daemons are in hooks/test_script.py."""

import shutil
import signal
import sys

import pytest

from clippy.model import ClippyError
from clippy.model.answers import Allow, Deny
from tests.kit import wire
from tests.kit.faults import ShiftedClock, bound_by_modes, full_disk, read_only, with_limit
from tests.kit.home import CLIPPY, decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until

SETTINGS = "# mine\nnudge_secs = 30\n"


def start(home, argv):
    daemon = home.spawn(argv)
    until(home.client.is_running)
    return daemon


def answers_but_changes_no_setting(home):
    hook, item = home.ask(bash("ls"))
    home.client.answer(item.id, Allow())
    assert decision_of(hook) == {"behavior": "allow"}
    with pytest.raises(ClippyError, match="nothing was changed"):
        home.client.configure({"nudge_secs": 45})
    assert home.paths.settings.read_text() == SETTINGS


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
def test_a_full_disk_stops_no_answer_and_history_catches_up(home):
    home.configure(SETTINGS)
    with full_disk([home.start_daemon().pid]):
        answers_but_changes_no_setting(home)
    home.tell(captured("Stop"))
    until(lambda: "allowed" in home.ok("log"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
def test_a_session_that_changes_on_a_full_disk_is_still_listed_after_a_restart(home, daemon):
    home.tell(captured("UserPromptSubmit", session_id="one"))
    until(lambda: any(home.paths.roster.glob("*")))
    with full_disk([daemon.pid]):
        home.tell(captured("Stop", session_id="one"))
        home.ok("quit")
    home.start_daemon()
    assert home.session().id == "one"


def test_an_install_on_a_full_disk_leaves_the_config_whole(home, daemon):
    home.settings_json.parent.mkdir()
    home.settings_json.write_text('{"model": "opus"}')
    installer = home.spawn(with_limit("-f 0", [CLIPPY, "hooks", "install", "--agent", "claude"]))
    assert (installer.communicate()[1].count("\n"), installer.returncode) == (1, 1)
    assert [file.read_text() for file in home.settings_json.parent.iterdir()] == ['{"model": "opus"}']


def test_a_read_only_home_stops_no_answer(home):
    home.configure(SETTINGS)
    daemon = start(home, bound_by_modes([CLIPPY, "daemon"]))
    with read_only(home.paths.data):
        answers_but_changes_no_setting(home)
        home.client.quit()
        assert daemon.wait() == 0


def test_a_deleted_home_ends_the_holds_and_stays_deleted(home, daemon):
    hook, _ = home.ask(bash("ls"))
    until(lambda: "s1" in home.client.day().stretches)
    shutil.rmtree(home.paths.data)
    assert (reply_of(hook), daemon.wait()) == (None, 0)
    assert not home.paths.data.exists()


def test_an_ousted_daemon_leaves_its_successors_sockets_alone(home, daemon):
    daemon.send_signal(signal.SIGSTOP)
    shutil.rmtree(home.paths.data)
    home.start_daemon()
    daemon.send_signal(signal.SIGCONT)
    assert daemon.wait() == 0
    assert home.ask(bash("ls"))


def test_of_daemons_started_at_once_exactly_one_stays(home):
    daemons = [home.spawn([CLIPPY, "daemon"]) for _ in range(3)]
    until(lambda: [daemon.poll() for daemon in daemons].count(1) == 2, 60)
    assert home.ask(bash("ls"))


@pytest.mark.parametrize("seconds", [-86_400, 86_400])
def test_a_suspend_or_a_clock_jump_neither_ends_nor_answers_a_hold(home, seconds):
    clock = ShiftedClock(home)
    daemon = home.start_daemon()
    home.watch()
    before = home.client.day().at
    hook, item = home.ask(captured("PermissionRequest-Bash-subagent"))
    daemon.send_signal(signal.SIGSTOP)
    clock.set(seconds)
    daemon.send_signal(signal.SIGCONT)
    assert round((home.client.day().at - before) / seconds) == 1
    home.client.answer(item.id, Deny("no"))
    assert decision_of(hook)["message"] == "no"


def test_half_an_answer_is_none(home, daemon):
    hook, item = home.ask(bash("ls"))
    with wire.connect(home.paths.control_socket) as link:
        link.sendall(
            b'POST /items/%b/answer HTTP/1.0\r\nContent-Length: 20\r\n\r\n{"answer": "allow"}' % item.id.encode()
        )
    home.client.answer(item.id, Deny("no"))
    assert decision_of(hook)["message"] == "no"


@pytest.mark.parametrize(("limit", "held"), [("-Sn 128", 150), ("-n 128", 24)])
def test_holds_go_as_far_as_descriptors_allow_and_the_rest_get_no_decision(home, limit, held):
    start(home, with_limit(limit, [CLIPPY, "daemon"]))
    links = {}
    for number in range(150):
        links[f"job {number}"] = wire.post(home.paths, bash(f"job {number}"))
        if number % 100 == 99:  # macOS queues no more than 128 callers
            until(home.items)
    requests = until(lambda: len(items := home.items()) == held and {item.card.detail: item.id for item in items})
    assert not any(wire.decision_on(links.pop(words)) for words in links.keys() - requests.keys())
    for words, item_id in requests.items():
        home.client.answer(item_id, Deny(words))
        assert wire.decision_on(links[words])["message"] == words


def test_an_agents_unreadable_status_file_harms_no_hold(home, daemon):
    transcript = home.root / ".claude" / "projects" / "my-app" / "s1.jsonl"
    (home.root / ".claude" / "sessions").mkdir(parents=True)
    (home.root / ".claude" / "sessions" / f"{daemon.pid}.json").write_text('{"x": ' + "[" * 100_000)
    (home.project / ".git").mkdir()
    (home.project / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    link = wire.post(home.paths, bash("ls", transcript_path=str(transcript), cwd=str(home.project)), daemon.pid)
    item = home.item("approval")
    until(lambda: home.session().branch)  # which the same visit finds
    home.client.answer(item.id, Allow())
    assert wire.decision_on(link) == {"behavior": "allow"}
