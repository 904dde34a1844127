"""The daemon's service for what sessions have changed. An event only starts work here: no hook waits for git."""

import asyncio
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from aiohttp import web

from clippy.core.annotations import reviews_without_changes, set_changes
from clippy.core.turns import TurnEvent
from clippy.daemon.control.handlers import handle
from clippy.daemon.engine import Engine
from clippy.features.changes import git, session_files
from clippy.features.changes.session_files import SessionTurns
from clippy.features.changes.tracker import Tracker
from clippy.model import ClippyError, events
from clippy.model.changes import Changes, ChangesQuery, ChangeSummary
from clippy.model.events import SessionInfo
from clippy.routes.changes import CHANGES, SUMMARIES
from clippy.store.paths import Paths

THREADS = 4
FRESH_SECS = 3  # a working session's figures are reused for this long
SUMMARIES_WAIT_SECS = 1


class _Figures(NamedTuple):
    key: object  # what they were worked out from
    at: float
    summary: ChangeSummary | None


class ChangesService:
    def __init__(self, engine: Engine, paths: Paths) -> None:
        self.engine, self.paths, self._state = engine, paths, engine.core.state
        self._trackers: dict[str, Tracker] = {}
        self._threads = ThreadPoolExecutor(THREADS)  # of its own, because hooks wait for the daemon's usual ones
        self._figures: dict[str, _Figures] = {}
        self._counting: asyncio.Task[None] | None = None
        engine.turn_observers.append(self._follow)

    def routes(self) -> list[web.RouteDef]:
        return [
            handle(CHANGES, lambda query: self.engine.run_shielded(self.changes(query))),
            handle(SUMMARIES, lambda _: self.summaries()),
        ]

    async def restore(self) -> None:
        """Call this once all sessions are restored."""
        for kept in await asyncio.to_thread(
            session_files.load_all, self.paths, {*self._state.records, *self._state.ended}
        ):
            is_local = not self.engine.core.known_sender(kept.session_id).host
            tracker = self._trackers[kept.session_id] = Tracker(self.paths, kept, self._threads, is_local=is_local)
            self.engine.spawn(self._fill_reviews(tracker))

    async def run(self) -> None:
        """Deletes a session's files once Clippy has forgotten the session."""
        try:
            with self.engine.following() as changed, self._state.tracking_changes() as touched:
                while True:
                    await changed.wait()
                    changed.clear()
                    gone = [each for each in touched if each in self._trackers and not self.engine.live_sender(each)]
                    touched.clear()
                    for session_id in gone:
                        await self._after_end(self._trackers[session_id])
        finally:
            if self.engine.stopping.is_set():
                git.stop_all()  # the threads stay, for the jobs that still have to save their turns

    async def _after_end(self, tracker: Tracker) -> None:
        session_id = tracker.kept.session_id
        if session_id not in self._state.records and session_id not in self._state.ended:
            del self._trackers[session_id]
            self._figures.pop(session_id, None)
            await tracker.delete()
        elif (turn := tracker.latest) and turn.is_open and not self.engine.live_sender(session_id):
            self.engine.spawn(self._fill_reviews(tracker, after=tracker.end(turn)))

    # Events

    def _follow(self, happened: TurnEvent) -> None:
        sender, event, turn_id = happened
        if not sender.folder or self.engine.stopping.is_set() or not (turn_id or isinstance(event, events.Started)):
            return
        tracker = self._trackers.get(sender.session_id) or self._add_tracker(sender)
        turn = tracker.latest
        if turn_id and (turn is None or turn_id > turn.id):
            baseline = tracker.begin(turn_id, prompted=isinstance(event, events.Prompted))
            self.engine.spawn(self._find_sharers(tracker, after=baseline))
            turn = tracker.latest
        match event:
            case events.Started():
                self.engine.spawn(self._find_sharers(tracker, after=tracker.prepare()))
            case events.ToolStarted() | events.ToolEnded():
                tracker.activity += 1
                if isinstance(event, events.ToolEnded):
                    tracker.add_edits(event.edits)
                if turn and (record := self._state.records.get(sender.session_id)) and not record.turn.is_over:
                    turn.is_open = True
            case events.Finished() | events.Failed() | events.Interrupted() if turn and turn.id == turn_id:
                if turn.is_open or isinstance(event, events.Finished):
                    self.engine.spawn(self._fill_reviews(tracker, after=tracker.end(turn)))

    def _add_tracker(self, sender: SessionInfo) -> Tracker:
        kept = SessionTurns(1, sender.session_id, sender.folder)
        tracker = self._trackers[sender.session_id] = Tracker(self.paths, kept, self._threads, is_local=not sender.host)
        return tracker

    async def _find_sharers(self, tracker: Tracker, after: Awaitable[None]) -> None:
        await after
        records, checkout = self._state.records, tracker.kept.checkout
        if checkout and (own := records.get(tracker.kept.session_id)):
            for session_id, other in self._trackers.items():
                is_same = other is not tracker and other.kept.checkout and other.kept.checkout.top == checkout.top
                if is_same and (record := records.get(session_id)) and not record.ended:
                    tracker.share_with(record.name)
                    other.share_with(own.name)

    async def _fill_reviews(self, tracker: Tracker, after: Awaitable[None] | None = None) -> None:
        if after:
            await after
        for item_id, turns in reviews_without_changes(self._state, tracker.kept.session_id).items():
            if any(turn.id in turns for turn in tracker.kept.turns) and (summary := await _summary(tracker, turns)):
                with self.engine.changing_maybe():
                    set_changes(self._state, item_id, summary)

    # Routes

    async def changes(self, query: ChangesQuery) -> Changes:
        self.engine.core.known_sender(query.session_id)
        tracker = self._trackers.get(query.session_id)
        turns: tuple[int, ...] | None = None
        if query.item_id and not query.whole_session:
            entry = self._state.inbox.get(query.item_id)
            if not entry or entry.session_id != query.session_id or not entry.turns:
                raise ClippyError("That review is closed: ask for the session's changes instead.")
            turns = entry.turns
        if not (tracker and tracker.latest):
            return Changes(ChangeSummary(late=turns is not None))
        if not (turns or query.whole_session):
            turns = (tracker.latest.id,)
        return await tracker.changes(turns, sources=query.sources)

    async def summaries(self) -> dict[str, ChangeSummary]:
        """A slow repository does not hold up the reply: its figures come with a later one."""
        if self._counting is None or self._counting.done():
            self._counting = self.engine.spawn(self._count_all())
        await asyncio.wait([self._counting], timeout=SUMMARIES_WAIT_SECS)
        return {session_id: each.summary for session_id, each in self._figures.items() if each.summary}

    async def _count_all(self) -> None:
        """One session at a time, so that threads stay free for baselines."""
        for session_id, tracker in list(self._trackers.items()):
            if not (turn := tracker.latest):
                continue
            key, known = (
                (turn.id, turn.is_open, tracker.activity, len(tracker.kept.shared_with)),
                self._figures.get(session_id),
            )
            if known and known.key == key and (not turn.is_open or time.monotonic() - known.at < FRESH_SECS):
                continue
            summary = await _summary(tracker, None)
            if session_id in self._trackers:
                self._figures[session_id] = _Figures(key, time.monotonic(), summary)


async def _summary(tracker: Tracker, turns: tuple[int, ...] | None) -> ChangeSummary | None:
    """None if there is nothing to say: git does not apply, and the agent has reported no edit."""
    try:
        summary = (await tracker.changes(turns, diffs=False)).summary
    except ClippyError as error:
        return ChangeSummary(problem=str(error))
    return None if summary.from_hooks and not (summary.files or summary.problem) else summary
