"""A command imports only what it needs, because a status bar or a Tab press starts a new process each time."""

import sys

import pytest

SLOW = ("PySide6", "aiohttp", "asyncio", "prompt_toolkit", "pygments", "clippy.agents.registry", "clippy.daemon")
LIST_MODULES_AT_EXIT = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"


def modules_after(home, code, *arguments):
    process = home.spawn([sys.executable, "-c", f"{LIST_MODULES_AT_EXIT}\n{code}", *arguments])
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    return set(errors.split())


def test_status_imports_no_feature_and_no_other_command(home, daemon):
    modules = modules_after(home, "from clippy.cli import main; main()", "status")
    assert modules.isdisjoint((*SLOW, "msgspec"))
    ours = [name.split(".")[1:] for name in modules if name.startswith("clippy.")]
    assert {parts[0] for parts in ours} == {"_moved", "cli", "client", "describe", "errors", "routes", "store", "tui"}
    assert {parts[-1] for parts in ours if parts[0] == "cli"} == {"cli", "arguments", "commands", "restart", "status"}


def test_no_command_imports_a_slow_package_to_declare_its_arguments(home):
    modules = modules_after(home, "from clippy.cli.arguments import parser; parser()")
    assert "clippy.features.drive.cli" in modules
    assert modules & set(SLOW) == set()


@pytest.mark.parametrize(
    ("line", "completions"),
    [
        ("clippy unin", ["uninstall"]),
        ("clippy hooks install --dr", ["--dry-run"]),
        ("clippy 'drive' --re", ["--resume"]),
        ("clippy buddies add log --fa", ["--facing"]),
        ("clippy hooks status --agent cod", ["codex"]),
    ],
)
def test_tab_loads_the_arguments_of_the_typed_command(home, line, completions):
    reply = home.root / "completions"
    home.ok(_ARGCOMPLETE=1, COMP_LINE=line, COMP_POINT=len(line), _ARGCOMPLETE_STDOUT_FILENAME=reply)
    assert reply.read_text().split() == completions
