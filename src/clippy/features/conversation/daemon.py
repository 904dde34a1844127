"""The daemon's service for conversations. It reads a transcript only while a client asks, and keeps only the marks."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from aiohttp import web

from clippy.agents.registry import AGENTS
from clippy.daemon.control.handlers import event_stream, handle, handle_stream, send_event
from clippy.daemon.engine import Engine
from clippy.daemon.file_watch import FileWatch
from clippy.model import ClippyError
from clippy.model.conversation import ConversationInfo, ConversationPage, ConversationUpdate
from clippy.model.events import SessionInfo
from clippy.routes import conversation
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.agents.conversation import ConversationReader

T = TypeVar("T")
MAX_MARKS = 1000
BATCH_SECS = 0.05
# Codex keeps its file open, and `FileWatch` reports only a file that is closed. Nor does a file tell that its session
# has ended. So an open stream also looks this often.
CHECK_SECS = 0.5


class ConversationService:
    """The code that reads transcripts is imported on first use, so that it takes no memory until then."""

    def __init__(
        self,
        engine: Engine,
        paths: Paths,
        remote_reader: Callable[[SessionInfo], "ConversationReader | None"] = lambda _: None,
    ) -> None:
        self.engine, self.paths, self._remote_reader = engine, paths, remote_reader
        self._last_read: dict[str, str] = {}  # session id -> row id, the most recent last

    def routes(self) -> list[web.RouteDef]:
        return [
            handle(conversation.INFO, lambda body: self._info(*body)),
            handle(conversation.PAGE, lambda body: self._page(*body)),
            handle(conversation.MARK_READ, lambda body: self._mark_read(*body)),
            handle_stream(conversation.UPDATES, partial(_stream, self._updates)),
            handle_stream(conversation.ALL_ROWS, partial(_stream, self._all_rows)),
        ]

    def _info(self, session_id: str) -> ConversationInfo:
        sender = self._known_sender(session_id)
        return ConversationInfo(bool(sender), bool(sender and sender.driven), self._last_read.get(session_id, ""))

    def _mark_read(self, session_id: str, row_id: str) -> None:
        self._last_read.pop(session_id, None)
        self._last_read[session_id] = row_id
        if len(self._last_read) > MAX_MARKS:
            del self._last_read[next(iter(self._last_read))]

    async def _page(self, session_id: str, cursor: str) -> ConversationPage:
        from clippy.features.conversation.rows import Follower, older_page

        reader = await self._reader(self.engine.core.known_sender(session_id))
        if cursor:
            return await _read(lambda: older_page(reader, cursor))
        last_read, is_live = self._last_read.get(session_id, ""), self._is_live(session_id)
        return await _read(lambda: Follower(reader).latest(last_read, is_live=is_live))

    async def _all_rows(self, session_id: str) -> AsyncGenerator[ConversationPage]:
        from clippy.features.conversation.rows import all_rows

        reader = await self._reader(self.engine.core.known_sender(session_id))
        batches = all_rows(reader, is_live=self._is_live(session_id))
        while (rows := await _read(lambda: next(batches, None))) is not None:
            yield ConversationPage(tuple(rows))

    async def _updates(self, session_id: str) -> AsyncGenerator[ConversationUpdate]:
        sender = self.engine.core.known_sender(session_id)
        while not self.engine.stopping.is_set():
            async with aclosing(self._follow(sender)) as updates:
                async for update in updates:
                    yield update
            sender = self._known_sender(session_id) or sender

    async def _follow(self, sender: SessionInfo) -> AsyncGenerator[ConversationUpdate]:
        """Ends when the session gets another transcript, or this one is rewritten."""
        from clippy.features.conversation.rows import Follower

        session_id, reader = sender.session_id, await self._reader(sender)
        follower = await _read(lambda: Follower(reader))
        last_read = self._last_read.get(session_id, "")
        yield ConversationUpdate(await _read(partial(follower.latest, last_read, is_live=self._is_live(session_id))))
        changed = asyncio.Event()
        async with FileWatch(reader.source.files, changed.set) as watch:
            with suppress(OSError):  # the regular check still works
                await watch.update()
            while not self.engine.stopping.is_set():
                changed.clear()
                is_moved = (self._known_sender(session_id) or sender).transcript != sender.transcript
                if is_moved or await _read(follower.must_start_again):
                    return
                if rows := await _read(partial(follower.more, is_live=self._is_live(session_id))):
                    yield ConversationUpdate(rows=tuple(rows))
                if not follower.is_behind:
                    await asyncio.sleep(BATCH_SECS)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(CHECK_SECS):
                            await changed.wait()

    async def _reader(self, sender: SessionInfo) -> "ConversationReader":
        agent = AGENTS.get(sender.agent)
        if sender.host:
            reader = await _read(lambda: self._remote_reader(sender))
        else:
            reader = await _read(lambda: agent.conversation(sender, self.paths)) if agent else None
        if reader is None:
            label = sender.agent_label or "this agent"
            raise ClippyError(f"Clippy cannot read the conversations of {label}: read it in the agent's own window.")
        return reader

    def _known_sender(self, session_id: str) -> SessionInfo | None:
        with suppress(ClippyError):
            return self.engine.core.known_sender(session_id)
        return None

    def _is_live(self, session_id: str) -> bool:
        return self.engine.core.live_sender(session_id) is not None


async def _read(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except OSError as error:
        raise ClippyError(f"The session's transcript cannot be read: {error}.") from error


async def _stream(events_of: Callable[[str], AsyncGenerator[object]], request: web.Request) -> web.StreamResponse:
    """The stream ends with the event `quit`, so that a client can tell its end from a failure."""
    response = event_stream()
    try:
        async with aclosing(events_of(request.match_info["id"])) as events:
            async for event in events:
                await response.prepare(request)  # not earlier, so that an unknown id can still get an error
                await send_event(response, event)
        await response.prepare(request)
        await response.write(b"event: quit\n\n")
    except ConnectionError:
        pass
    except ClippyError:
        if not response.prepared:
            raise
    return response
