"""Every way of installing, and a real upgrade. `make test-install` builds the bundle first."""

import json
import tarfile
from contextlib import suppress

import psutil
import pytest

from clippy.client.calls import NotRunning
from clippy.model.answers import Allow
from tests.kit.claude import use
from tests.kit.codex import escalate
from tests.kit.drives import Driven
from tests.kit.installers import CHECKOUT, TOOLS, build_wheel, install, passes_the_demo_and_a_real_approval, run_tool
from tests.kit.packs import pet, put
from tests.kit.tmux import alive
from tests.kit.waiting import until

pytestmark = pytest.mark.timeout(900)
UPGRADES = {"uv": ["tool", "upgrade", "--reinstall", "clippy-buddy"], "pipx": ["reinstall", "clippy-buddy"]}


def clone(home):
    """A clone of the last commit."""
    run_tool(home, "git", "clone", "--quiet", CHECKOUT, source := home.root / "source")
    return source


@pytest.mark.parametrize("installer", ["uv", "pipx"])
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_works(home, screen, claude, tmux, installer, origin):
    install(home, installer, build_wheel(home) if origin == "wheel" else f"git+{clone(home).as_uri()}")
    passes_the_demo_and_a_real_approval(home, claude, tmux)
    assert f"itself: {installer} " in home.ok("uninstall")


@pytest.mark.parametrize("installer", UPGRADES)
def test_hooks_work_and_stay_trusted_after_an_upgrade(home, codex, tmux, installer):
    source = clone(home)
    install(home, installer, f"git+{source.as_uri()}")
    home.start_daemon()
    codex.open(tmux).process.terminate()  # it has trusted the hooks
    hooks = (codex.folder / "hooks.json").read_bytes()
    with (source / "src/clippy/hooks/hook.sh").open("a") as script:
        script.write("# newer\n")
    run_tool(home, "git", "-c", "user.name=Test", "-c", "user.email=test@localhost", "commit", "-qam", "Up", cwd=source)

    run_tool(home, TOOLS / installer, *UPGRADES[installer])

    assert "`clippy restart`" in home.run("status").stderr
    home.ok("restart")
    assert home.run("status").stderr == ""
    assert home.paths.hook_script.read_text().endswith("# newer\n")
    assert "already installed" in home.ok("hooks", "install", "--agent", "codex")
    assert (codex.folder / "hooks.json").read_bytes() == hooks
    home.watch()
    codex.open(tmux).submit(codex.script(escalate("touch allowed")))  # this time it would not answer a trust screen
    home.ok("answer", home.item("approval").id, "allow")
    until((home.project / "allowed").exists)


@pytest.fixture
def bundle(home):
    newest = max(CHECKOUT.glob("dist/clippy-*.tar.gz"), key=lambda path: path.stat().st_mtime)
    with tarfile.open(newest) as archive:
        archive.extractall(home.root / "some where", filter="data")
    (home.bin / "clippy").symlink_to(home.root / "some where/clippy/clippy")
    home.clippy = str(home.bin / "clippy")


def test_the_bundle_works(home, bundle, screen, claude, tmux):
    passes_the_demo_and_a_real_approval(home, claude, tmux)
    assert json.loads(home.ok("usage", "--json"))["claude"]["5h"]


def test_the_bundle_starts_its_own_children_and_keeps_its_libraries_to_itself(home, bundle, claude):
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


def test_the_bundle_serves_the_page_extracts_a_pack_and_drives_claude(home, bundle, claude):
    home.start_daemon(**claude.env)
    url = json.loads(home.ok("web", "--port", "0", "--listen", "127.0.0.1", "--json"))["url"]
    page = home.spawn(["curl", "--silent", "--fail", "--cacert", home.paths.certificate, url]).communicate()[0]
    assert "<script" in page

    home.ok("buddies", "add", put(home.root / "pet", pet()))
    assert {"cat", "loopy", "miso"} <= {each["id"] for each in json.loads(home.ok("buddies", "list", "--json"))}

    Driven(home, "claude", claude.script([use("Bash", command="touch driven")])).answer("approval", Allow())
    until((home.project / "driven").exists)


def test_the_bundles_two_processes_bring_each_other_back(home, bundle, screen):
    def shows_a_buddy():
        return screen.xdotool("search", "--onlyvisible", "--name", "Clippy", check=False)

    def summons_one():
        with suppress(NotRunning):  # a dying daemon's socket can outlast its main thread
            home.client.summon()
        return shows_a_buddy()

    desktop = home.spawn([home.clippy])
    until(lambda: shows_a_buddy() and home.client.is_running(), 60)
    (first := daemon_of(home)).kill()
    until(lambda: not alive(first) and home.client.is_running() and summons_one(), 60)
    desktop.kill()
    until(lambda: not shows_a_buddy())
    until(summons_one, 60)
    home.ok("quit")


def daemon_of(home):
    """Whichever process listens on this home's socket."""
    socket = str(home.paths.control_socket)
    return psutil.Process(
        next(each.pid for each in psutil.net_connections("unix") if each.laddr == socket and each.pid)
    )
