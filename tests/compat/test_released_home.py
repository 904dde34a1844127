"""The release itself fills a home, and today's code replaces it there. This needs the git history."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from clippy.client.drives import DriveClient
from scripts.bench_against import install
from scripts.capture_release import COMMIT
from tests.kit.browser import button, chromium, invite, is_live, open_page
from tests.kit.claude import say, use
from tests.kit.codex import escalate
from tests.kit.installers import CHECKOUT
from tests.kit.launches import Launches
from tests.kit.packs import pet, put
from tests.kit.ports import free_port
from tests.kit.waiting import until

SETTINGS = """\
# my own words
nudge_secs = 45  # sooner
character = "miso"

[hotkeys]
allow = "ctrl+alt+super+y"

[projects.my-app]
size = "l"
"""


@pytest.fixture
def installed(home):
    """The folder of the release, which `home.clippy` now runs. It comes first, so that it installs the hooks."""
    archive = subprocess.run(["git", "archive", COMMIT, "src"], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout has no commit {COMMIT}")
    (folder := home.root / "installed").mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    home.clippy = install(folder, folder / "venv")
    return folder


def listed(home, *command):
    return json.loads(home.ok(*command, "--json"))


def wait_for(home, kind, detail):
    """Reads the inbox through `home.clippy`, because that is the same version as the daemon."""

    def find():
        return next((each for each in listed(home, "inbox") if (each["kind"], each["detail"]) == (kind, detail)), None)

    return until(find, 60, lambda: listed(home, "inbox"))["id"]


def finish_turn(home):
    home.ok("answer", wait_for(home, "review", "All done."), "dismiss")


def allow_on_the_phone(home, phone, command):
    expect(phone.locator(".card")).to_contain_text(command, timeout=60_000)
    button(phone, "Allow").tap()
    until((home.project / command.removeprefix("touch ")).exists, 60)
    finish_turn(home)


def what_is_kept(home):
    """What the user has made, in the JSON keys that the release has."""
    log = "at", "session_id", "agent", "project", "kind", "title", "subject", "outcome", "via"
    return {
        "settings": home.paths.settings.read_text(),
        "history": [[entry[key] for key in log] for entry in listed(home, "log")],
        "buddies": [buddy["id"] for buddy in listed(home, "buddies", "list")],
        "phones": [(phone["id"], phone["name"]) for phone in listed(home, "web", "--devices")],
        "certificate": invite(home)["fingerprint"],
        "drives": [(drive["id"], drive["title"]) for drive in listed(home, "drive", "--list")],
        "sessions": {each["id"]: each["name"] for each in listed(home, "status")["sessions"]},
    }


@pytest.mark.long
@pytest.mark.timeout(600)
@pytest.mark.parametrize("is_running", [True, False], ids=["restart", "cold start"])
def test_nothing_is_lost_and_nothing_is_trusted_or_paired_again(
    home, installed, screen, claude, codex, tmux, is_running
):
    home.env |= claude.env
    home.configure(SETTINGS)
    home.ok("buddies", "add", put(home.root / "pet", pet()))
    old = home.spawn([home.clippy])
    assert old.stdout.readline().startswith("Clippy is running")
    link = invite(home, "--port", str(free_port()), "--listen", "127.0.0.1")["pair_url"]
    with chromium() as browser, closing(Launches(home)) as launches:
        phone = open_page(browser, link, ignore_https_errors=True)
        is_live(phone)
        trusted = codex.open(tmux)
        trusted.submit(codex.script(escalate("touch codex-before")))
        allow_on_the_phone(home, phone, "touch codex-before")
        launch = launches.new("claude", "my-app", "--prompt", claude.script([use("Bash", command="touch before")]))
        allow_on_the_phone(home, phone, "touch before")
        drive = listed(home, "drive", "claude", "my-app", "--prompt", claude.script([say("Remember me.")]))["id"]
        home.ok("answer", wait_for(home, "review", "Remember me."), "dismiss")
        home.ok("drive", "--end", drive)
        kept, trust = what_is_kept(home), [codex.folder / "hooks.json", codex.folder / "config.toml"]
        assert "miso" in kept["buddies"] and len(kept["sessions"]) == 2 and len(kept["history"]) >= 2
        codex_files = [file.read_text() for file in trust]

        if not is_running:
            home.ok("quit")
            old.wait(30)
        shutil.rmtree(installed / "src")
        (installed / "src").symlink_to(CHECKOUT / "src")
        if is_running:
            assert home.ok("restart") == "Clippy has restarted.\n"
        else:
            assert home.spawn([home.clippy]).stdout.readline().startswith("Clippy is running")
        assert old.wait(30) == 0

        until(lambda: home.client.snapshot().phone.listening)
        assert what_is_kept(home) == kept
        snapshot = home.client.snapshot()
        assert (snapshot.settings.nudge_secs, snapshot.settings_problems, snapshot.items) == (45, (), ())
        assert "Remember me." in home.ok("drive", "--show", drive)

        # The page that the release served is still open, and the agents still have the release's hooks.
        assert "Delivered" in home.ok("send", launch.id, claude.script([use("Bash", command="touch launched")]))
        allow_on_the_phone(home, phone, "touch launched")
        trusted.submit(codex.script(escalate("touch codex-running")))
        allow_on_the_phone(home, phone, "touch codex-running")

        (repair,) = home.client.setup_offers()
        assert repair.title == "Repair my hooks in Claude Code?"
        home.client.accept(repair)
        assert home.client.setup_offers() == []
        phone.reload()
        is_live(phone)
        claude.open(tmux).submit(claude.script([use("Bash", command="touch repaired")]))
        allow_on_the_phone(home, phone, "touch repaired")
        codex.open(tmux).submit(codex.script(escalate("touch codex-new")))  # it would not answer a trust screen
        allow_on_the_phone(home, phone, "touch codex-new")
        assert [file.read_text() for file in trust] == codex_files

        DriveClient(home.paths).prompt(drive, claude.script([use("Bash", command="touch driven")]))
        allow_on_the_phone(home, phone, "touch driven")
        assert "Remember me." in str(claude.requests[-1]["messages"])
        assert phone.errors == []
        assert "Traceback" not in home.paths.log.read_text()
