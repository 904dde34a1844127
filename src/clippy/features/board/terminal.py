"""The board in a terminal. Enter on a waiting session hands the screen to the terminal inbox, with all its guards."""

import asyncio
import subprocess
import time
from collections.abc import Callable, Iterable
from functools import partial

from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import ConditionalKeyBindings, KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.dimension import Dimension
from prompt_toolkit.layout.processors import BeforeInput

from clippy.client.board import REFRESH_SECS, board_figures, resume
from clippy.client.calls import Client
from clippy.describe import board_list as words
from clippy.describe import keys
from clippy.describe.board_list import HEADING, BoardList
from clippy.describe.sessions import count_line
from clippy.describe.text import one_line
from clippy.features.board.terminal_calls import BackgroundCalls
from clippy.features.board.terminal_detail import DetailPane
from clippy.features.board.terminal_lines import DIM, cut, hint_line, list_lines
from clippy.features.board.terminal_prompt import PromptBox
from clippy.model import ClippyError
from clippy.model.board import BoardFigures
from clippy.model.drafts import CHAT
from clippy.model.snapshot import Snapshot
from clippy.store.executable import module_command
from clippy.tui.card_lines import Line, fragments, wrapped
from clippy.tui.key_bindings import is_at_end_of_text
from clippy.tui.key_handler import KeyHandler
from clippy.tui.screen import WARNING, Screen


class TerminalBoard(Screen):
    def __init__(self, client: Client) -> None:
        super().__init__(client, controls=KeyHandler(client, view="board"))
        self.board, self.figures, self.message = BoardList(), BoardFigures(), ""
        self.leave_hint, self.keyboard.leave = "Esc or q board", self._leave_card
        self._open_item = ""
        self._is_asking = False
        self._next_second: asyncio.TimerHandle | None = None
        self._calls = BackgroundCalls(self._refresh)
        self._detail = DetailPane(client, self._calls, self.app.invalidate)
        self._prompt = PromptBox(self.key_handler, self._calls, self._report)
        self._filter = Buffer(multiline=False, on_text_changed=self._set_query)
        on_card = Condition(lambda: bool(self._open_item) or self.key_handler.snapshot.presenting)
        inbox = ConditionalContainer(self.app.layout.container, on_card)
        self.app.layout = Layout(HSplit([inbox, ConditionalContainer(self._make_layout(), ~on_card)]), self._filter)
        self.app.key_bindings = merge_key_bindings(
            [ConditionalKeyBindings(self.keyboard.bindings, on_card), self._make_keys(on_card)]
        )

    def _make_layout(self) -> HSplit:
        def lines(make: Callable[[], Iterable[Line]]) -> Window:
            def text() -> StyleAndTextTuples:
                parts = [part for line in make() for part in fragments(line, None)]
                return [*parts[:-1], (parts[-1][0], parts[-1][1].removesuffix("\n"))] if parts else []

            return Window(FormattedTextControl(text), dont_extend_height=True)

        hint = BeforeInput(lambda: [(DIM, "Filter: " if self._filter.text else f"{words.FILTER_HINT}: ")])
        prompt = BufferControl(self._prompt.buffer, input_processors=[BeforeInput("> ")])
        box = Window(prompt, height=Dimension(1, 5), wrap_lines=True, dont_extend_height=True)
        shows_conversation = Condition(lambda: self._detail.shows_conversation)
        return HSplit(
            [
                lines(self._head),
                Window(BufferControl(self._filter, input_processors=[hint]), height=1),
                lines(self._rows),
                ConditionalContainer(self._detail.conversation, shows_conversation),
                ConditionalContainer(HSplit([lines(self._details), Window()]), ~shows_conversation),
                ConditionalContainer(box, Condition(lambda: bool(self._prompt.session_id))),
                lines(self._foot),
            ]
        )

    def _make_keys(self, on_card: Condition) -> KeyBindings:
        bindings = KeyBindings()
        listing, writing = ~on_card & has_focus(self._filter), ~on_card & has_focus(self._prompt.buffer)
        actions: dict[str, Callable[[], object]] = {
            "up": partial(self._step, -1),
            "down": partial(self._step, 1),
            "pageup": partial(self._scroll, -1),
            "pagedown": partial(self._scroll, 1),
            "enter": self._enter,
            "escape": self._go_back,
            keys.PROMPT.in_terminal: self._write_prompt,
            keys.NEXT_VIEW.in_terminal: self._detail.next_view,
            keys.ENDED_TODAY.in_terminal: self._fold,
            keys.GO_TO.in_terminal: self._go_or_resume,
            keys.STOP.in_terminal: self._stop,
            keys.NEXT_WAITING.in_terminal: self._go_to_wait,
        }

        def run(action: Callable[[], object], _: KeyPressEvent) -> None:
            self.message = ""
            action()

        for key, action in actions.items():
            bindings.add(key, filter=listing, eager=True)(partial(run, action))
        bindings.add("enter", filter=writing)(partial(run, self._prompt.send))
        bindings.add(keys.STOP.in_terminal, filter=writing & is_at_end_of_text)(partial(run, self._stop))
        bindings.add("escape", filter=writing)(lambda _: self._prompt.close())
        bindings.add("escape", "enter", filter=writing)(lambda _: self._prompt.buffer.insert_text("\n"))
        is_only_reading = on_card & ~self.has_box & Condition(lambda: self.key_handler.reader.cursor is None)
        bindings.add("escape", filter=is_only_reading, eager=True)(lambda _: self._leave_card())
        bindings.add("c-c")(lambda event: event.app.exit())
        return bindings

    def run(self) -> None:
        try:
            super().run()
        finally:
            self._detail.conversation.stop()

    def update(self, snapshot: Snapshot) -> None:
        super().update(snapshot)
        # A card that has gone keeps the screen while its note is typed, so that the rest reaches no other box.
        current = self.key_handler.queue.current
        if current and self._open_item and current.replaces == self._open_item:
            self._open_item = current.id
        if not (self.has_box() or (current and current.id == self._open_item)):
            self._close_card()
        self._refresh()
        if not self._is_asking:
            self._ask_for_figures()

    def _move_focus(self) -> None:
        if self._open_item or self.key_handler.snapshot.presenting:
            current = self.key_handler.queue.current
            if self._open_item and current and not self.key_handler.queue.replaced and self._is_waiting():
                self._open_item = current.id  # the user has stepped to another card
            super()._move_focus()
        else:
            self.app.layout.focus(self._prompt.buffer if self._prompt.session_id else self._filter)

    def _is_waiting(self) -> bool:
        return any(item.id == self._open_item for item in self.key_handler.snapshot.items)

    def _refresh(self) -> None:
        self.board.update(self.key_handler.snapshot, self.figures, time.time())
        row = self.board.row
        is_in_view = not (self._open_item or self.key_handler.snapshot.presenting)
        session_id = row.session.id if row and words.has_history(row) and is_in_view else ""
        self._detail.follow(session_id, is_in_turn=words.is_in_turn(row))
        self._move_focus()
        self.app.invalidate()

    def _ask_for_figures(self) -> None:
        def show(figures: BoardFigures | ClippyError) -> None:
            if isinstance(figures, ClippyError):
                self._report(figures)
            else:
                self.figures = figures
            asyncio.get_running_loop().call_later(REFRESH_SECS, self._ask_for_figures)

        snapshot = self.key_handler.snapshot
        self._is_asking = not snapshot.presenting  # the snapshot that ends presenting starts it again
        if self._is_asking:
            self._calls.start(partial(board_figures, self.client, [each.id for each in snapshot.sessions]), show)

    def _report(self, outcome: str | ClippyError) -> None:
        self.message = one_line(str(outcome), 300)

    # Keys

    def _set_query(self, buffer: Buffer) -> None:
        self.board.set_query(buffer.text, self.key_handler.snapshot, self.figures, time.time())
        self._refresh()

    def _step(self, by: int) -> None:
        self.board.step(by)
        self._refresh()

    def _go_to_wait(self) -> None:
        self.board.go_to_wait(self.key_handler.snapshot, self.figures, time.time())
        self._filter.text = self.board.query
        self._refresh()

    def _scroll(self, pages: int) -> None:
        self._detail.scroll(pages, self._detail_rows())

    def _fold(self) -> None:
        self.board.is_unfolded = not self.board.is_unfolded
        self._refresh()

    def _go_back(self) -> None:
        if self._filter.text:
            self._filter.text = ""
        else:
            self.app.exit()

    def _enter(self) -> None:
        if self.board.selected == HEADING:
            self._fold()
        elif self.board.row and (item := self.board.row.item):
            self._open_item = item.id
            self.key_handler.open(item)
            self._refresh()
        elif self.key_handler.drafts[CHAT + self.board.selected].text:
            # A terminal cannot tell a held key from a new press, and the next Enter would send the draft.
            self._report(f"It has an unsent prompt: {keys.PROMPT.label} opens it.")
        else:
            self._write_prompt()

    def _leave_card(self) -> None:
        if self._open_item:
            self._close_card()
            self._refresh()
        else:  # the screen only says that the user is presenting
            self.app.exit()

    def _close_card(self) -> None:
        if self._open_item:
            self.message = self.key_handler.last_outcome or self.key_handler.message
            self._open_item = ""
            self.key_handler.reopen()

    def _go_or_resume(self) -> None:
        if (row := self.board.row) is None:
            return
        if row.session.driven:
            run_in_terminal(partial(self._chat_here, row.session.id), in_executor=True)
        elif row.ended and row.ended.why_not_resumable:
            self._report(row.ended.why_not_resumable)
        else:
            work = partial(resume, self.client) if row.ended else self.client.focus
            self._calls.start(partial(work, row.session.id), self._report)

    def _chat_here(self, session_id: str) -> None:
        """Gives the terminal to Drive mode's chat until the user leaves it. A prompt there resumes an ended session."""
        command = [*module_command("clippy"), "drive", f"--resume={session_id}", "--here"]
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
        self._report(done.stderr.strip().rpartition("\n")[2] if done.returncode else "")

    def _write_prompt(self) -> None:
        if self.board.row:
            self._prompt.open(self.board.row.session)

    def _stop(self) -> None:
        if row := self.board.row:  # if it cannot be stopped, the daemon says why
            self._calls.start(partial(self.client.stop_turn, row.session.id), self._report)

    # Lines

    def _width(self) -> int:
        return self.app.output.get_size().columns - 1

    def _head(self) -> list[Line]:
        text = f" Clippy board · {count_line(self.key_handler.snapshot)} · {words.spend_line(self.figures)} "
        return [Line(cut(text, self._width()), "reverse"), Line(cut(self._waits_line(), self._width()), WARNING)]

    def _waits_line(self) -> str:
        snapshot = self.key_handler.snapshot
        waits = words.other_waits(snapshot, self.board.selected)
        if self._next_second:
            self._next_second.cancel()
        if waits and waits[0].deadline is not None:
            self._next_second = asyncio.get_running_loop().call_later(1, self.app.invalidate)
        line = words.waits_line(snapshot, waits, time.monotonic() - self.key_handler.received_at)
        return f"{line} ({keys.NEXT_WAITING.label})" if line else ""

    def _rows(self) -> list[Line]:
        rows = list_lines(self.board, self._width(), self.app.output.get_size().rows // 2 - 1)
        tabs = self._detail.tabs
        if self.board.row and self.board.index is None:  # it has ended, and its group is folded
            tabs += f"── {words.place_of(self.board.row)}, ended "
        return [*rows, Line(cut(f"──{tabs}".ljust(self._width(), "─"), self._width()), "bold")]

    def _detail_rows(self) -> int:
        taken = 3 + len(self._rows()) + len(self._foot()) + bool(self._prompt.session_id)
        return max(1, self.app.output.get_size().rows - taken)

    def _details(self) -> list[Line]:
        return self._detail.lines(self.figures, self.key_handler.snapshot, self._width(), self._detail_rows())

    def _foot(self) -> list[Line]:
        row = self.board.row
        message = Line(self.message or one_line(row.session.receipt if row else "", 300), WARNING)
        hints = hint_line(self.board, is_writing=bool(self._prompt.session_id))
        return [part for line in (message, hints) if line.text for part in wrapped(line, self._width())]
