"""`make screenshots`: the manual's pictures, from the sandbox."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from tests.kit.home import Home

DOCS = Path(__file__).parents[1] / "docs"
PICTURES = {"crowd-light": "card", "codex-patch-dark": "patch", "question-light": "question", "panel-dark": "panel"}


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="clippy-") as root, closing(Home(Path(root))) as home:
        home.ok("sandbox", "--screenshots", root)
        for state, name in PICTURES.items():
            shutil.copyfile(Path(root, f"{state}.png"), DOCS / f"{name}.png")
        home.ok("art", "--sheet", str(DOCS / "cast.png"))


if __name__ == "__main__":
    main()
