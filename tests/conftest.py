import json
import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from clippy.buddies import registry
from clippy.sandbox.home import fence_off
from tests.kit.catalog import CatalogServer
from tests.kit.claude import BINARY, Claude
from tests.kit.codex import BINARY as CODEX_BINARY
from tests.kit.codex import Codex
from tests.kit.home import Home
from tests.kit.installers import installer_settings
from tests.kit.screen import Screen
from tests.kit.tmux import Tmux

MAX_TMPDIR_CHARS = 24  # scratch homes hold sockets, and a socket's whole path must fit in about 100 bytes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--desktops", default="x11,sway", help="those that tests/desktops runs on: x11, sway, gnome, kwin")


def pytest_configure(config):
    """Give code that runs inside pytest a scratch home and a cleared environment too."""
    if len(os.path.realpath(tempfile.gettempdir())) > MAX_TMPDIR_CHARS:
        tempfile.tempdir = "/tmp"
    scratch = Path(tempfile.mkdtemp(prefix="clippy-"))
    config.add_cleanup(lambda: shutil.rmtree(scratch, ignore_errors=True))
    fence_off(scratch)
    config.option.basetemp = config.option.basetemp or scratch / "pytest"
    kept = {name: value for name, value in os.environ.items() if name in ("PATH", "CI", "TERM", "LANG")}
    kept["INSTALLER_SETTINGS"] = json.dumps(installer_settings())
    os.environ.clear()
    os.environ.update(kept, HOME=str(scratch), TMPDIR=tempfile.gettempdir())
    os.environ.update(CLIPPY_CATALOG_URL="off", QT_QPA_PLATFORM="offscreen")


@pytest.fixture
def home():
    # pytest's own folders are too long a path for a socket.
    with tempfile.TemporaryDirectory(prefix="clippy-", ignore_cleanup_errors=True) as root:
        home = Home(Path(root).resolve())
        yield home
        home.close()


@pytest.fixture
def daemon(home):
    return home.start_daemon()


@pytest.fixture
def paths(home, monkeypatch):
    """The scratch home, for code that runs inside pytest."""
    for name in ("HOME", "CLIPPY_HOME", "CODEX_HOME"):
        monkeypatch.setenv(name, home.env[name])
    monkeypatch.setattr(tempfile, "tempdir", home.env["TMPDIR"])
    registry.forget_packs()
    return home.paths


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return tmp_path_factory.mktemp("certificates")


@pytest.fixture
def catalog(home, certificates, monkeypatch):
    """26 pets, on three pages and two search pages."""
    names = ["Miso Soup", "Miso", "Nori", "Cat", *(f"Blob {number}" for number in range(22))]
    server = CatalogServer(certificates).stock(names)
    home.env |= server.env
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    yield server
    server.close()


@pytest.fixture
def tmux(home):
    tmux = Tmux(home.root)
    yield tmux
    tmux.close()


@pytest.fixture
def screen(home):
    screen = Screen(home)
    yield screen
    screen.close()


@pytest.fixture
def claude(home):
    """The real Claude Code, with Clippy's hooks installed."""
    (home.bin / "claude").symlink_to(BINARY)
    claude = Claude(home.env, home.project)
    home.ok("hooks", "install", "--agent", "claude")
    yield claude
    claude.model.close()


@pytest.fixture
def codex(home, request):
    """The real Codex, with Clippy's hooks installed but not yet trusted. The parameter turns its server on."""
    (home.bin / "codex").symlink_to(CODEX_BINARY)
    codex = Codex(home.env, home.project, server=getattr(request, "param", False))
    home.ok("hooks", "install", "--agent", "codex")
    yield codex
    codex.close()


@pytest.fixture
def hang():
    """A step of a script in which the model does not answer."""
    over = threading.Event()

    def step(_):
        step.began.set()
        over.wait(120)
        return 500

    step.began = threading.Event()
    yield step
    over.set()
