"""Keeps the strip of the selected session's day up to date."""

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

from clippy.desktop.connection import DaemonConnection
from clippy.features.board.desktop.day_strip import DayStrip
from clippy.model import ClippyError
from clippy.model.history import DayTimeline
from clippy.model.snapshot import Session, State

WRITTEN_MS = 300  # a change of state is in the history after this long
STALE_MS = 60_000


class DayLoader(QObject):
    def __init__(self, connection: DaemonConnection, strip: DayStrip) -> None:
        super().__init__(strip)
        self._connection, self._strip = connection, strip
        self._followed: tuple[str, State] | None = None
        self._day = DayTimeline()
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._ask)

    def follow(self, session: Session | None) -> None:
        """With no session, it has no timer."""
        if session is None:
            self._followed = None
            self._timer.stop()
        elif (session.id, session.state) != self._followed:
            self._followed = session.id, session.state
            self._strip.show_session(session)
            self._show(self._day)
            self._timer.start(WRITTEN_MS)

    def _ask(self) -> None:
        self._timer.start(STALE_MS)
        self._connection.call(self._connection.client.day, self._show, self._fail)

    def _fail(self, error: ClippyError) -> None:
        self._show(DayTimeline(problem=str(error)))

    def _show(self, day: DayTimeline) -> None:
        self._day = day
        if isValid(self) and self._followed:
            self._strip.show_day(day.stretches.get(self._followed[0], ()), day.at, day.problem)
