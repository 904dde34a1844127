"""Where each of Clippy's files and folders is."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from clippy.errors import ClippyError

MAX_SOCKET_PATH_BYTES = 103  # macOS's limit; Linux allows 107
ENDED_SESSIONS = "ended-sessions.json"


class Paths(NamedTuple):
    data: Path
    config: Path
    logs: Path

    @classmethod
    def inside(cls, home: Path) -> "Paths":
        return cls(home, home, home)

    @classmethod
    def find(cls) -> "Paths":
        if home := os.environ.get("CLIPPY_HOME"):
            return cls.inside(absolute(home))
        if sys.platform == "darwin":
            # platformdirs would obey XDG variables, which a shell has and a start from Finder or at login lacks.
            support = Path.home() / "Library" / "Application Support" / "clippy"
            return cls(support, support, Path.home() / "Library" / "Logs" / "clippy")
        from platformdirs import PlatformDirs

        dirs = PlatformDirs("clippy", appauthor=False)
        return cls(dirs.user_data_path, dirs.user_config_path, dirs.user_log_path)

    @property
    def hook_script(self) -> Path:
        return self.data / "hook.sh"

    @property
    def status_line_script(self) -> Path:
        return self.data / "status-line.sh"

    @property
    def status_lines(self) -> Path:
        """What the status line script saves. The agent decides the files' format, so the folder has the version."""
        return self.data / "status-lines-v1"

    @property
    def run(self) -> Path:
        """Sockets and locks. It is next to hook.sh, which must find it whatever the agent's environment is."""
        return self.data / "run"

    @property
    def hook_socket(self) -> Path:
        return self.run / "hook.sock"

    @property
    def control_socket(self) -> Path:
        return self.run / "control.sock"

    @property
    def daemon_lock(self) -> Path:
        return self.run / "daemon.lock"

    @property
    def desktop_lock(self) -> Path:
        return self.run / "desktop.lock"

    @property
    def settings(self) -> Path:
        return self.config / "settings.toml"

    @property
    def installs(self) -> Path:
        return self.data / "installs.json"

    @property
    def history(self) -> Path:
        return self.data / "history.sqlite3"

    @property
    def ended_sessions(self) -> Path:
        return self.data / ENDED_SESSIONS

    @property
    def baselines(self) -> Path:
        """A folder for each session, with its files as they were at each turn. Git decides the format."""
        return self.data / "baselines-v1"

    @property
    def drafts(self) -> Path:
        return self.data / "drafts.json"

    @property
    def presenting(self) -> Path:
        """It exists while presenting is on."""
        return self.data / "presenting"

    @property
    def roster(self) -> Path:
        return self.run / "sessions"

    @property
    def launches(self) -> Path:
        return self.run / "launches"

    @property
    def links(self) -> Path:
        """A folder for each linked host and each container."""
        return self.data / "links"

    @property
    def recents(self) -> Path:
        return self.data / "recents.json"

    @property
    def drives(self) -> Path:
        return self.data / "drives"

    @property
    def spots(self) -> Path:
        return self.data / "spots.json"

    @property
    def usage(self) -> Path:
        return self.data / "usage"

    @property
    def usage_places(self) -> Path:
        return self.data / "transcripts.json"

    @property
    def themes(self) -> Path:
        return absolute(os.environ.get("CLIPPY_THEMES_DIR") or str(self.data / "themes"))

    @property
    def pack_frames(self) -> Path:
        return self.data / "frames-v1"

    @property
    def catalog(self) -> Path:
        return self.data / "catalog-v1"

    @property
    def devices(self) -> Path:
        return self.data / "web" / "devices.json"

    @property
    def certificate(self) -> Path:
        return self.data / "web" / "certificate.pem"

    @property
    def certificate_key(self) -> Path:
        return self.data / "web" / "key.pem"

    @property
    def push_key(self) -> Path:
        return self.data / "web" / "push-key.pem"

    @property
    def push_subscriptions(self) -> Path:
        return self.data / "web" / "subscriptions.json"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def log(self) -> Path:
        return self.logs / "daemon.log"

    def make_run_folder(self) -> None:
        if len(bytes(self.control_socket)) > MAX_SOCKET_PATH_BYTES:
            raise ClippyError(f"{self.data} is too long a path to hold a socket: set CLIPPY_HOME to a shorter one.")
        self.run.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.run.chmod(0o700)


def absolute(path: str) -> Path:
    """Normalises the path but does not resolve links, because it goes into hook commands that must not change."""
    return Path(os.path.normpath(Path(path).expanduser().absolute()))
