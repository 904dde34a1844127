"""The bundle that `make test-install` builds. PyInstaller misses what no import leads to, so each library is used."""

import json
import subprocess
import sys
import tarfile
import time
from contextlib import closing, suppress

import psutil
import pytest

from clippy.client.calls import NotRunning
from clippy.model.answers import Allow, Dismiss
from clippy.store.executable import RUN_MODULE
from tests.agents.acp import test_session as acp
from tests.features.remote.test_links import has_agents, hook_on
from tests.features.usage.test_cost import MILLION, reply
from tests.features.usage.test_index import zstd
from tests.kit.browser import Caller
from tests.kit.claude import use
from tests.kit.drives import Driven
from tests.kit.home import CLIPPY, decision_of
from tests.kit.installers import CHECKOUT, passes_the_demo_and_a_real_approval
from tests.kit.launches import Launches
from tests.kit.packs import pet, put
from tests.kit.payloads import bash, captured
from tests.kit.push_service import PushStandIn
from tests.kit.receiver import Receiver
from tests.kit.sshd import Sshd, script
from tests.kit.tmux import alive
from tests.kit.transcripts import codex_meta, codex_record, write
from tests.kit.waiting import until

pytestmark = pytest.mark.timeout(900)
READ_DESKTOP_SCRIPTS = """
from importlib.resources import files
from clippy.desktop.gnome_extension import extension_files
print(extension_files(43)["extension.js"], extension_files(48)["extension.js"])
print((files("clippy.desktop.platform.wayland") / "kwin.js").read_text())
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    newest = max(CHECKOUT.glob("dist/clippy-*.tar.gz"), key=lambda path: path.stat().st_mtime)
    with tarfile.open(newest) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("bundle") / "some where", filter="data")
    return folder / "clippy"


@pytest.fixture
def bundle(home, unpacked):
    (home.bin / "clippy").symlink_to(unpacked / "clippy")
    home.clippy = str(home.bin / "clippy")


def test_it_holds_every_script_plugin_and_page_file(unpacked):
    tracked = subprocess.check_output(["git", "ls-files"], cwd=CHECKOUT / "src", text=True).splitlines()
    assert [name for name in tracked if not (unpacked / "_internal" / name).is_file()] == []


def test_it_reads_the_scripts_for_gnome_and_kde(home, bundle, unpacked):
    """Only those desktops make Clippy read them, so the test adds a module that does."""
    (module := unpacked / "_internal/clippy/read_scripts.py").write_text(READ_DESKTOP_SCRIPTS)
    printed = home.run(*RUN_MODULE, "clippy.read_scripts")
    module.unlink()
    assert printed.stderr == ""
    scripts = (CHECKOUT / "src/clippy/desktop").rglob("*.js")
    assert [script.name for script in scripts if script.read_text() not in printed.stdout] == []


def test_it_works(home, bundle, screen, claude, tmux):
    passes_the_demo_and_a_real_approval(home, claude, tmux)
    assert json.loads(home.ok("usage", "--json"))["claude"]["5h"]


def test_it_starts_its_own_children_and_keeps_its_libraries_to_itself(home, bundle, claude):
    assert claude.print_mode(claude.script([use("Bash", command="true")])).returncode == 0
    (home.bin / "claude").unlink()
    (home.bin / "claude").write_text("#!/bin/sh\nenv > seen\n")
    (home.bin / "claude").chmod(0o755)
    home.start_daemon()
    home.ok("restart")

    home.client.connections()  # the daemon runs `claude --version`

    assert not [line for line in (home.root / "seen").read_text().splitlines() if "some where" in line]
    until(lambda: "claude-" in repr(home.client.usage()), explain=home.paths.log.read_text)  # the usage worker's
    assert not [each.path for each in daemon_of(home).memory_maps() if "Qt" in each.path]


def test_it_serves_the_page_extracts_a_pack_and_drives_claude(home, bundle, claude):
    home.start_daemon(**claude.env)
    url = json.loads(home.ok("web", "--port", "0", "--listen", "127.0.0.1", "--json"))["url"]
    page = home.spawn(["curl", "--silent", "--fail", "--cacert", home.paths.certificate, url]).communicate()[0]
    assert "<script" in page

    home.ok("buddies", "add", put(home.root / "pet", pet()))
    assert {"cat", "loopy", "miso"} <= {each["id"] for each in json.loads(home.ok("buddies", "list", "--json"))}

    Driven(home, "claude", claude.script([use("Bash", command="touch driven")])).answer("approval", Allow())
    until((home.project / "driven").exists)


def test_its_two_processes_bring_each_other_back(home, bundle, screen):
    def shows_a_buddy():
        return screen.xdotool("search", "--onlyvisible", "--name", "Clippy", check=False)

    def summons_one():
        with suppress(NotRunning):  # a dying daemon's socket can outlast its main thread
            home.client.summon()
        return shows_a_buddy()

    def takes_a_key():
        """A buddy is no proof that the two have met, because it waves while the daemon starts."""
        return home.run("key", "board").returncode == 0

    desktop = home.spawn([home.clippy])
    until(takes_a_key, 60)
    (first := daemon_of(home)).kill()
    until(lambda: not alive(first) and takes_a_key(), 60)
    desktop.kill()
    until(lambda: not shows_a_buddy())
    until(summons_one, 60)
    home.ok("quit")


def test_it_finds_risks_and_colours_a_diff(home, bundle, daemon):
    (file := home.project / "app.py").write_text("".join(f"old = {number}\n" for number in range(300)))
    content = "import os\n" + "".join(f"new = {number}\n" for number in range(300))
    home.phone.change_web({"on": True, "port": 0})
    home.ask(captured("PermissionRequest-Write", tool_input={"file_path": str(file), "content": content}))
    assert "keyword" in json.dumps(Caller.paired(home).follow())

    home.ask(bash("ls && git push --force", session_id="other"))
    (risks,) = [item["risks"] for item in json.loads(home.ok("inbox", "--json")) if item["session_id"] == "other"]
    assert len(risks) == 1


def test_it_prices_tokens_and_reads_a_compressed_transcript(home, bundle):
    write(home.root / ".claude/projects/app/a.jsonl", reply("a", output_tokens=MILLION))
    rollout = codex_meta(at := time.time(), "t") + codex_record("r", at, (1, 2, 3, 4))
    write(home.root / ".codex/sessions/2026/01/01/rollout-t.jsonl.zst", zstd.compress(rollout))
    assert "$25.00" in home.ok("cost", "--by", "model")
    assert json.loads(home.ok("usage", "--json"))["codex"]["5h"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads SSL_CERT_FILE")
def test_it_sends_web_push_a_webhook_and_an_apprise_message(home, bundle):
    with closing(PushStandIn(home.root)) as service, closing(Receiver()) as receiver:
        home.start_daemon(SSL_CERT_FILE=service.certificate)
        assert "#pair=" in home.ok("web", "--port", "0")  # with its QR code
        phone = Caller.paired(home)
        service.server_key = json.loads(phone.call("push/key")[1])
        phone.call("push/subscribe", service.subscription)
        apprise = f"{receiver.url.replace('http', 'json')}/apprise"
        home.client.configure({"messages": {"webhook": f"{receiver.url}/webhook", "apprise": [apprise]}})

        home.ok("web", "--test-message")

        assert sorted(path for path, _, _ in receiver.posts) == ["/apprise", "/webhook"]
        assert (len(service.messages), service.refused) == (1, [])


def test_it_drives_an_acp_agent(home, bundle):
    acp.script(home, [acp.say("Hello."), acp.END])
    home.start_daemon()
    assert Driven(home, "kimi", "Go").answer("review", Dismiss()).detail == "Hello."


def test_it_types_into_an_agent_under_clippy_run_and_shows_the_terminal_board(home, bundle, daemon, claude, tmux):
    tmux.open([home.clippy, "run", "claude"], claude.env, home.project).sees("for shortcuts", 60)
    until(lambda: any(each.takes_prompts for each in home.client.snapshot().sessions))
    assert "a paste into its pane" in home.ok("send", "my-app", claude.script([use("Bash", command="touch sent")]))
    tmux.open([home.clippy, "board", "--here"], home.env, home.root).sees("touch sent", 60)


@pytest.mark.parametrize("agent", ["copilot", "gemini", "kimi", "opencode", "pi", "qwen"])
def test_it_installs_what_the_checkout_would(home, bundle, agent):
    home.ok("hooks", "install", "--agent", agent)
    home.clippy = CLIPPY
    assert "already installed" in home.ok("hooks", "install", "--agent", agent)


def test_it_links_a_host_and_launches_an_agent_there(home, bundle):
    with closing(Sshd(home)) as box, closing(Launches(home)) as launches:
        has_agents(box)
        home.start_daemon()
        home.ok("connect", "box")
        hook = hook_on(box, bash("ls"))
        home.ok("answer", home.item("approval").id, "allow")
        assert decision_of(hook)["behavior"] == "allow"

        script(box.home.bin / "claude", '[ "$1" = --version ] && echo 9.9.9 || { echo Here I am; exec cat; }')
        launches.new("claude", box.home.project, "--ssh", "box").sees("Here I am")


def test_it_draws_every_card(home, bundle):
    home.ok("sandbox", "--screenshots", home.root / "pictures")
    assert list((home.root / "pictures").rglob("*.png"))


def test_it_completes_a_command(home, bundle):
    for shell in ("bash", "zsh"):
        assert "clippy" in home.ok("completion", shell)
    fish = home.spawn(["fish", "-c", "clippy completion fish | source; complete -C 'clippy boa'"])
    assert fish.communicate()[0].startswith("board")


def daemon_of(home):
    """Whichever process listens on this home's socket."""
    socket = str(home.paths.control_socket)
    return psutil.Process(
        next(each.pid for each in psutil.net_connections("unix") if each.laddr == socket and each.pid)
    )
