"""A user who looks at the board, a conversation, changes and cost during the load: at the desk, and on a phone."""

import threading
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPException

from clippy.client.board import board_figures
from clippy.client.conversation import ConversationStream
from clippy.model import ClippyError
from clippy.model.changes import ChangesQuery
from clippy.model.drafts import CHAT, Draft, SavedDraft
from clippy.routes.changes import CHANGES
from scripts.soak.crowd import PATIENCE_SECS, VIEW, Crowd
from tests.kit.browser import Caller, permit
from tests.kit.screen import Screen
from tests.kit.waiting import until

RENEW_SECS = 3


class Phone:
    """A paired page with its stream open."""

    def __init__(self, crowd: Crowd) -> None:
        crowd.home.phone.change_web({"on": True, "port": 0})
        self.caller, self.events, self._closed = Caller.paired(crowd.home), Counter[bytes](), threading.Event()
        permit(crowd.home, can_read=True)
        self.streams = 0
        self._open_stream()
        threading.Thread(target=self._renew, daemon=True).start()

    def _open_stream(self) -> None:
        self.streams += 1
        self.caller.follow()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with suppress(OSError, HTTPException):
            for line in self.caller.events:
                if line.startswith(b"event: "):
                    self.events[line.split()[1]] += 1

    def _renew(self) -> None:
        with suppress(OSError):
            while not self._closed.wait(RENEW_SECS):
                self.caller.call("here", self.caller.stream)

    def look_at(self, session: str) -> bool:
        if not self._reader.is_alive():  # its lease ran out, and the real page opens another too
            self._open_stream()
        calls = {
            "figures": self.caller.stream,
            "conversation/follow": {"stream": self.caller.stream, "session": session},
            "changes": {"session": session, "whole_session": True},
            "usage": None,
        }
        replies = {name: self.caller.call(name, body) for name, body in calls.items()}
        failed = {name: reply for name, reply in replies.items() if reply[0] != 200}
        if failed:
            print(f"       The phone got {failed}", flush=True)
        return not failed and "app.py" in replies["changes"][1]

    def close(self) -> None:
        self._closed.set()


def look_as_a_client(crowd: Crowd, session: str) -> bool:
    """Return whether each view had the latest of this session, which must be one of Claude Code's with files."""
    client, member = crowd.home.client, crowd.members[session]
    client.save_draft(saved := SavedDraft(VIEW, CHAT + session, Draft(crowd.next_text())))
    figures = board_figures(client, crowd.members)
    changes = client.call(CHANGES, ChangesQuery(session, whole_session=True))
    with closing(ConversationStream(crowd.home.paths).follow(session)) as updates:
        last_row = next(updates).latest.rows[-1]
    return (
        bool(figures.ended)
        and changes.summary.files == 1
        and f'"{last_row.text}"' in member.transcript.read_text().splitlines()[-1]
        and saved in client.drafts(VIEW)
    )


def _active_title(screen: Screen) -> str:
    return screen.xdotool("getactivewindow", "getwindowname", check=False)


def _close_when_open(screen: Screen, title_end: str, *keys: str) -> None:
    until(lambda: _active_title(screen).endswith(title_end), PATIENCE_SECS, lambda: f"no {title_end}")
    screen.xdotool("key", *keys, "alt+F4")
    until(lambda: not _active_title(screen).endswith(title_end), PATIENCE_SECS)


def use_windows(crowd: Crowd, screen: Screen) -> None:
    """Opens and closes the board, and then the reader."""
    client = crowd.home.client
    client.press("board")
    _close_when_open(screen, "Clippy board", "Down", "ctrl+n", "ctrl+n")

    def opens_reader() -> bool:
        """A card that has just appeared ignores keys."""
        with suppress(ClippyError):
            client.press("focus")
        screen.xdotool("key", "o")
        return _active_title(screen).endswith("— Clippy")

    until(opens_reader, PATIENCE_SECS, lambda: "no reader")
    _close_when_open(screen, "— Clippy")
