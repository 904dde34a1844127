"""What the release defined still imports by its old path, and its interfaces keep their members and arguments."""

import inspect
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from clippy._moved import MODULES
from tests.compat.reflection import parameters
from tests.compat.scene import RELEASE

SIGNATURES = (RELEASE / "signatures.txt").read_text().splitlines()
# Internal constants that moved or went with the code that used them.
# Never add a class, a function, or a constant of a module in signatures.txt.
REMOVED_CONSTANTS = {
    "clippy.daemon.posts:CURL",
    "clippy.daemon.buddy_routes:Nap",
    "clippy.desktop.settings.pages:PAGES",
    "clippy.desktop.settings.session_row:LEFT",
    "clippy.desktop.settings.session_row:STRIP",
}


def test_every_released_name_imports(home):
    script = Path(__file__).with_name("import_names.py")
    process = home.spawn([sys.executable, "-P", script, RELEASE / "names.txt"], {"QT_QPA_PLATFORM": "offscreen"})
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert [name for name in output.splitlines() if name not in REMOVED_CONSTANTS] == []


def split(listed):
    """The positional and the keyword-only parameters."""
    star = listed.index("*") if "*" in listed else len(listed)
    return listed[:star], listed[star + 1 :]


def accepts(today, released):
    """Whether every call that fitted the released parameters still fits."""
    positional, keywords = split(today)
    old_positional, old_keywords = split(released)
    in_order = [name.rstrip("=") for name in positional[: len(old_positional)]]
    return (
        in_order == [name.rstrip("=") for name in old_positional]
        and all(name in today or f"{name}=" in today for name in (*old_positional, *old_keywords))
        and all(name.endswith("=") or name in released for name in (*positional, *keywords))
    )


def problem_with(line):
    path, bracket, released = line.removesuffix(")").partition("(")
    try:
        value = resolve_name(path)
    except AttributeError:
        owner, _, name = path.rpartition(".")
        is_member = ":" in owner and not bracket
        is_declared = is_member and any(name in inspect.get_annotations(each) for each in resolve_name(owner).__mro__)
        return "" if is_declared else f"{line} is gone"
    if bracket and not accepts(parameters(value), released.replace(",", " ").split()):
        return f"{line} now takes ({', '.join(parameters(value))})"
    return ""


@pytest.mark.parametrize("module", sorted({line.partition(":")[0] for line in SIGNATURES}))
def test_an_interface_keeps_its_members_and_arguments(module):
    problems = [problem_with(line) for line in SIGNATURES if line.startswith(f"{module}:")]
    assert list(filter(None, problems)) == []


@pytest.mark.parametrize(
    ("today", "fits"),
    [
        ("a b= * c=", True),
        ("a= b= new= * c= other=", True),
        ("a b= c=", True),
        ("renamed b= * c=", False),
        ("a new= b= * c=", False),
        ("a b * c=", False),
        ("a * b= c=", False),
        ("a b=", False),
        ("a b= * c= required", False),
    ],
)
def test_only_additions_with_defaults_fit(today, fits):
    assert accepts(today.split(), ["a", "b=", "*", "c="]) is fits


@pytest.mark.parametrize(
    "code",
    [
        "from clippy.core.desk import *; Desk",
        "from clippy.model.events import *; Sender, Finished",
        "import clippy.features.launch.launches; from clippy.launch import launches; launches.Plan",
        "import pickle; pickle.loads(b'cclippy.model.events\\nSender\\n.')",
    ],
)
def test_other_ways_to_import_find_the_old_names(home, code):
    process = home.spawn([sys.executable, "-P", "-c", code])
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors


@pytest.mark.parametrize("module", ["launch.link", "launch.drive.worker", "usage.worker", "buddies.packs.cutter"])
def test_a_released_process_can_start_a_worker_by_its_old_path(home, module):
    process = home.spawn([sys.executable, "-P", "-m", f"clippy.{module}"])
    _, errors = process.communicate("", timeout=60)
    # With no arguments and no input, the worker fails in the main block of its new file.
    assert f'{MODULES[module].replace(".", "/")}.py", line' in errors
