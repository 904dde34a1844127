import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.kit.home import Home
from tests.kit.screen import Screen


@contextmanager
def scratch_desktop(size: tuple[int, int] = (1280, 900)) -> Iterator[tuple[Home, Screen]]:
    """A throwaway home with the hooks installed, and a private X server."""
    with (
        tempfile.TemporaryDirectory(prefix="clippy-") as root,
        closing(Home(Path(root))) as home,
        closing(Screen(home, size)) as screen,
    ):
        home.ok("hooks", "install", "--agent", "claude")
        yield home, screen
