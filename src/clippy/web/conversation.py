"""Reads a session's conversation for the page, as rows that are ready to draw."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor

from clippy.client.conversation import ConversationClient, ConversationStream
from clippy.describe.text import one_line
from clippy.describe.transcript import EMPTY, LEFT_OFF, MARKS, call_title, remark
from clippy.model import Frozen
from clippy.model.conversation import ConversationPage
from clippy.model.drive import TranscriptRow
from clippy.model.phone import Device
from clippy.store.paths import Paths
from clippy.web.elements import code_nodes, markdown_nodes, plain_nodes


class OlderPage(Frozen, frozen=True, forbid_unknown_fields=True):
    session: str
    cursor: str


class ReadMark(Frozen, frozen=True, forbid_unknown_fields=True):
    session: str
    row: str


class Conversations:
    def __init__(self, paths: Paths) -> None:
        self._daemon = ConversationClient(paths)

    async def older(self, request: OlderPage, _: Device) -> object:
        return await asyncio.to_thread(lambda: _page_view(self._daemon.page(request.session, request.cursor)))

    async def mark_read(self, mark: ReadMark, _: Device) -> None:
        await asyncio.to_thread(self._daemon.mark_read, mark.session, mark.row)


async def conversation_updates(paths: Paths, session_id: str) -> AsyncGenerator[dict[str, object]]:
    """Closing this closes the daemon's stream, so that the daemon stops watching the transcript."""
    stream = ConversationStream(paths)
    updates = stream.follow(session_id)
    thread = ThreadPoolExecutor(1)  # of its own, because it waits for as long as the agent is silent

    def read() -> dict[str, object] | None:
        if (update := next(updates, None)) is None:
            return None
        return {"latest": update.latest and _page_view(update.latest), "rows": [_row_view(row) for row in update.rows]}

    try:
        while view := await asyncio.wrap_future(thread.submit(read)):
            yield view
    finally:
        stream.hang_up()
        thread.submit(updates.close)
        thread.shutdown(wait=False)


def _page_view(page: ConversationPage) -> object:
    rows = [_row_view(row) for row in page.rows]
    return {"rows": rows, "older": page.older, "mark": page.mark, "mark_label": LEFT_OFF, "empty_label": EMPTY}


def _row_view(row: TranscriptRow) -> object:
    if not row.text:
        return {"id": row.id, "removed": True}
    view = {"id": row.id, "role": row.role, "status": row.status}
    if row.role == "tool":
        return view | {
            "line": f"{MARKS[row.status]} {one_line(call_title(row), 300)}",
            "body": code_nodes(row.evidence),
        }
    body = markdown_nodes(row.text) if row.role == "agent" else plain_nodes(row.text)
    return view | {"remark": remark(row), "body": body}
