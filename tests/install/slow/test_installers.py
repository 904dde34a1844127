"""Installing with uv and pipx, and a real upgrade with each."""

import pytest

from tests.kit.codex import escalate
from tests.kit.installers import CHECKOUT, TOOLS, build_wheel, install, passes_the_demo_and_a_real_approval, run_tool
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
