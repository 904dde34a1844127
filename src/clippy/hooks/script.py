from pathlib import Path

from clippy.store.files import write_atomically
from clippy.store.paths import Paths


def hook_command(paths: Paths, agent: str, event: str) -> str:
    """The command in an agent's config. It must never change: Codex trusts its hash.

    The ending matters: a missing script exits 2 with text on stderr, which agents read as a deny.
    """
    return f'sh {quoted(paths.hook_script)} {agent} {event} "$PPID" 2>/dev/null || true'


def quoted(path: Path) -> str:
    """Unlike `shlex.quote`, always in quotes."""
    return "'" + str(path).replace("'", "'\\''") + "'"


def script_text() -> str:
    return Path(__file__).with_name("hook.sh").read_text()


def refresh_scripts(paths: Paths) -> None:
    """This is how an upgrade reaches the hooks, with no change to any agent's config."""
    place_script(paths)
    if paths.status_line_script.exists():
        place_status_line_script(paths)


def place_script(paths: Paths) -> None:
    _place(paths.hook_script)


def place_status_line_script(paths: Paths) -> None:
    _place(paths.status_line_script)


def _place(target: Path) -> None:
    """Copy our script of that name there."""
    script = Path(__file__).with_name(target.name).read_bytes()
    if not target.exists() or target.read_bytes() != script:
        write_atomically(target, script)
