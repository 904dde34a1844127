"""The real OpenClaw and the real daemon. A gateway is slow to start, so each test tells a long story."""

import json
import os
import signal
import threading

import pytest

from tests.kit.openclaw import OpenClaw, call, say
from tests.kit.waiting import until

pytestmark = pytest.mark.timeout(600)
FEW_PLUGINS = {"allow": ["device-pair"], "slots": {"memory": "none"}}


@pytest.fixture
def openclaw(home):
    openclaw = OpenClaw(home)
    yield openclaw
    openclaw.model.close()


def test_a_webchat_conversation_has_a_buddy(home, daemon, openclaw):
    def wait(check):
        return until(check, 60, lambda: f"{home.client.snapshot()}\n{openclaw.log.read_text()}")

    def activities():
        return [session.activity for session in home.client.snapshot().sessions]

    def cards():
        return [(item.card.kind, item.card.detail) for item in home.items()]

    def heartbeat(*script):
        openclaw.script[:] = script
        openclaw.run("system", "event", "--text", "look around", "--mode", "now")
        wait(lambda: not openclaw.script)

    openclaw.configure(plugins=FEW_PLUGINS)
    home.ok("hooks", "install", "--agent", "openclaw")
    gateway = openclaw.start()

    command = f"until [ -e {home.root}/go ]; do sleep 0.1; done"
    openclaw.chat("Tidy up", call("exec", command=command, yieldMs=60000), say("All **tidy**."))
    wait(lambda: any(line.startswith("Running: until") for line in activities()))
    session = home.session()
    assert (session.id, session.agent, session.project) == ("agent:main:main", "openclaw", "workspace")
    assert (session.state, session.prompt) == ("working", "Tidy up")
    (home.root / "go").touch()
    wait(lambda: cards() == [("review", "All **tidy**.")])

    heartbeat(say("NO_REPLY"))
    assert cards() == [("review", "All **tidy**.")]

    openclaw.chat("Fail", 400)
    wait(lambda: home.session().state == "failed")
    assert "400" in home.item("notice").card.detail

    openclaw.chat("Stumble", 500, say("Second try."))
    wait(lambda: cards() == [("review", "Second try.")])
    assert home.session().prompt == "Stumble"

    released = threading.Event()
    openclaw.chat("Dawdle", lambda: released.wait(120) and say("Too late."))
    wait(lambda: not openclaw.script)
    openclaw.ask("chat.abort", sessionKey="agent:main:main")
    wait(lambda: activities() == ["interrupted"])
    released.set()
    assert cards() == []

    daemon.send_signal(signal.SIGSTOP)
    openclaw.chat("Frozen?", call("exec", command="true"), say("Still going."))
    until(lambda: "Still going." in openclaw.ask("chat.history", sessionKey="agent:main:main"), 60)
    daemon.send_signal(signal.SIGCONT)

    openclaw.chat("Thawed?", say("Back again."))
    wait(lambda: cards() == [("review", "Back again.")])

    heartbeat(say("The disk is full."))
    wait(lambda: cards() == [("review", "The disk is full.")])

    job = ["--name", "backup", "--every", "24h", "--session", "isolated", "--message", "Back up", "--no-deliver"]
    job_id = json.loads(openclaw.run("cron", "add", *job, "--json"))["id"]
    openclaw.script[:] = [say("Backed up.")]
    openclaw.ask("cron.run", id=job_id, mode="force")
    wait(lambda: ("review", "Backed up.") in cards())
    assert {session.id for session in home.client.snapshot().sessions} == {session.id, f"agent:main:cron:{job_id}"}

    os.killpg(gateway.pid, signal.SIGKILL)
    wait(lambda: not activities())


def test_the_install_replaces_the_original_and_leaves_the_rest(home, openclaw):
    old = {"event": "message", "module": str(openclaw.state / "hooks" / "clippy-hook.mjs")}
    mine = {"enabled": True, "entries": {"session-memory": {"enabled": True}}}
    openclaw.configure(plugins=FEW_PLUGINS, hooks={"internal": mine | {"handlers": [old]}})
    before = openclaw.file.read_text()

    home.ok("hooks", "install", "--agent", "openclaw")
    config = openclaw.config()
    assert config["hooks"] == {"internal": mine}
    assert config["plugins"]["allow"] == ["device-pair", "clippy"]
    assert "skills" not in config
    assert [backup.read_text() for backup in home.paths.backups.iterdir()] == [before]
    assert "already installed" in home.ok("hooks", "install", "--agent", "openclaw")

    home.ok("hooks", "uninstall", "--agent", "openclaw")
    assert "clippy" not in json.dumps(openclaw.config()["plugins"])
    assert openclaw.config()["plugins"]["allow"] == ["device-pair"]
    assert openclaw.config()["hooks"] == {"internal": mine}
    assert not (openclaw.state / "extensions" / "clippy").exists()
    assert json.loads(openclaw.run("config", "validate", "--json"))["valid"]


def test_with_no_config_yet_the_plugin_loads_and_no_allowlist_is_made(home, openclaw):
    home.ok("hooks", "install", "--agent", "openclaw")
    assert "allow" not in openclaw.config()["plugins"]
    report = json.loads(openclaw.run("plugins", "inspect", "clippy", "--runtime", "--json"))
    assert report["plugin"]["status"] == "loaded"
    assert {hook["name"] for hook in report["typedHooks"]} == {"before_agent_run", "agent_end", "session_end"}
    home.ok("hooks", "uninstall", "--agent", "openclaw")
    assert "clippy" not in json.dumps(openclaw.config().get("plugins"))
