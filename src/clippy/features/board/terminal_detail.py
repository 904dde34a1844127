"""The lower half of the terminal board: the selected session's conversation or changes, or the cost."""

import time
from collections.abc import Callable
from functools import partial

from clippy.client.calls import Client
from clippy.describe import board_list
from clippy.describe.labels import COMPARING, CONVERSATION, WHOLE_SESSION
from clippy.describe.review import changes_card
from clippy.describe.text import one_line
from clippy.features.board.terminal_calls import BackgroundCalls
from clippy.features.board.terminal_lines import DIM, cost_report
from clippy.model import ClippyError
from clippy.model.board import BoardFigures
from clippy.model.changes import Changes, ChangesQuery
from clippy.model.drafts import Draft
from clippy.model.snapshot import Snapshot
from clippy.routes.changes import CHANGES
from clippy.tui.card_lines import Line
from clippy.tui.conversation_pane import ConversationPane
from clippy.tui.reader import Reader

COST = "Cost"
VIEWS = (*board_list.VIEWS, COST)


class DetailPane:
    def __init__(self, client: Client, calls: BackgroundCalls, redraw: Callable[[], None]) -> None:
        self._client, self._calls = client, calls
        self.conversation = ConversationPane(client.paths, redraw)
        self._view, self._session_id = CONVERSATION, ""
        self._is_in_turn = False
        self._reader = Reader()
        self._note = ""  # a line above the changes, or in place of them
        self._laid_out: object = None

    @property
    def shows_conversation(self) -> bool:
        return self._view == CONVERSATION and bool(self._session_id)

    @property
    def tabs(self) -> str:
        return "──".join(f"[{view}]" if view == self._view else f" {view} " for view in VIEWS)

    def follow(self, session_id: str, *, is_in_turn: bool) -> None:
        """With an empty id, it follows no session."""
        was_in_turn, self._is_in_turn = self._is_in_turn, is_in_turn
        if session_id != self._session_id:
            self._session_id = session_id
            self.conversation.stop()
            if session_id:
                self.conversation.follow(session_id)
            self._load()
        elif is_in_turn != was_in_turn and self._view != COST:
            self._load()

    def next_view(self) -> None:
        self._view = VIEWS[(VIEWS.index(self._view) + 1) % len(VIEWS)]
        self._load()

    def scroll(self, pages: int, height: int) -> None:
        if self._view == CONVERSATION:
            self.conversation.scroll(pages * max(1, height - 1))
        else:
            self._reader.scroll(pages)

    def lines(self, figures: BoardFigures, snapshot: Snapshot, width: int, height: int) -> list[Line]:
        """For every view but the conversation, which draws itself."""
        key = width, figures if self._view == COST else None
        if key != self._laid_out:  # a long diff is wrapped once, not at every key
            self._laid_out = key
            before = [Line(self._note, DIM)]
            if self._view == COST:
                before = list(cost_report(figures, board_list.forecasts(figures, snapshot, time.time())))
            self._reader.lay_out(before, Draft(), (), width)
        self._reader.room = height
        return self._reader.visible_rows()

    def _load(self) -> None:
        def show(changes: Changes | ClippyError) -> None:
            if wanted == (self._view, self._session_id, self._is_in_turn):
                self._note = one_line(str(changes), 300) if isinstance(changes, ClippyError) else ""
                self._reader.open(changes_card(changes) if isinstance(changes, Changes) else None)
                self._laid_out = None

        wanted = self._view, self._session_id, self._is_in_turn
        self._reader.open(None)
        self._reader.top, self._note, self._laid_out = 0, "", None
        if self._session_id and self._view not in (CONVERSATION, COST):
            self._note = COMPARING
            query = ChangesQuery(self._session_id, whole_session=self._view == WHOLE_SESSION, sources=False)
            self._calls.start(partial(self._client.call, CHANGES, query), show)
