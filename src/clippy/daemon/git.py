from contextlib import suppress
from pathlib import Path


def git_branch(folder: str) -> str:
    with suppress(OSError, ValueError):
        for parent in (Path(folder), *Path(folder).parents) if folder else ():
            git = parent / ".git"
            if git.is_file():  # a worktree
                git = parent / git.read_text().removeprefix("gitdir:").strip()
            if (git / "HEAD").is_file():
                return (git / "HEAD").read_text().strip().partition("refs/heads/")[2]
    return ""
