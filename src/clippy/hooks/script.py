from pathlib import Path

from clippy.store.files import write_atomically
from clippy.store.paths import Paths


def hook_command(paths: Paths, agent: str, event: str) -> str:
    """The command in an agent's config. It must never change: Codex trusts its hash.

    The ending matters: a missing script exits 2 with text on stderr, which agents read as a deny.
    """
    script = str(paths.hook_script).replace("'", "'\\''")
    return f"sh '{script}' {agent} {event} \"$PPID\" 2>/dev/null || true"


def place_script(paths: Paths) -> None:
    script = Path(__file__).with_name("hook.sh").read_bytes()
    if not paths.hook_script.exists() or paths.hook_script.read_bytes() != script:
        write_atomically(paths.hook_script, script)
