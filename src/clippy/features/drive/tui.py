"""Drive mode in a terminal. The transcript scrolls above a prompt, and a request opens the terminal inbox."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace
from prompt_toolkit import PromptSession, print_formatted_text
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import FormattedText, StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from clippy.client.conversation import ConversationClient, ConversationStream
from clippy.client.drives import DriveClient
from clippy.describe.keys import STOP
from clippy.describe.text import one_line
from clippy.features.drive.labels import drive_line, status_text
from clippy.model import ClippyError
from clippy.model.cards import RequestCard
from clippy.model.conversation import ConversationUpdate
from clippy.model.drafts import DRIVE
from clippy.model.drive import DriveInfo
from clippy.model.snapshot import Snapshot
from clippy.tui.card_lines import Line
from clippy.tui.colours import mid_tone
from clippy.tui.key_bindings import is_at_end_of_text
from clippy.tui.key_handler import KeyHandler
from clippy.tui.screen import DIM, WARNING, Screen, saving_at_exit
from clippy.tui.transcript_printer import MARK_LINES, TranscriptPrinter, evidence_lines

T = TypeVar("T")
KEYS = (
    f"Enter sends · Alt+Enter new line · {STOP.label} stops the turn · Shift+Tab plan first · "
    "Ctrl+O unfolds the last tool call · Ctrl+R shows a waiting card · Ctrl+D leaves"
)
PAUSE_SECS = 1  # a card opens only after the user stops typing for this long


class _CardInterrupt(Exception):
    """Closes the prompt, so that a card can be shown."""


class DriveConsole:
    def __init__(self, client: DriveClient, drive: DriveInfo) -> None:
        self.client = client
        self.drive = drive
        self.snapshot = Snapshot()
        self.printer = TranscriptPrinter()
        self.prompt: PromptSession[str] = PromptSession(
            self._prompt_text, key_bindings=self._keys(), erase_when_done=True
        )
        self.prompt.default_buffer.on_text_changed += lambda buffer: self._on_text_changed(buffer.text)
        self._card_screen: Screen | None = None
        # Every screen shares this handler, so that it knows when one card replaces another.
        self._key_handler = KeyHandler(client, view="console")
        self._drafts = self._key_handler.drafts
        self._draft_key = DRIVE + drive.id
        self._last_printed = ""  # the id of a row
        self._shown_ids: set[str] = set()
        self._unprinted = [Line(drive_line(drive), "bold"), Line(KEYS, DIM)]
        self._card_timer: asyncio.TimerHandle | None = None
        self._exit_reason: BaseException | None = None

    async def run(self) -> None:
        self._drafts.load()
        with saving_at_exit(self._drafts):
            await self._prompt_loop()

    async def _prompt_loop(self) -> None:
        self._follow(ConversationStream(self.client.paths).follow(self.drive.id), self._on_transcript_update)
        self._follow(self.client.watch(), self._on_snapshot)
        draft = self._drafts[self._draft_key].note
        with suppress(EOFError):
            while not self._exit_reason:
                try:
                    draft = await self.prompt.prompt_async(default=draft, pre_run=self._on_prompt_opened)
                    if draft.strip():
                        await asyncio.to_thread(self.client.prompt, self.drive.id, draft)
                    draft = ""
                    self._drafts.set_note(self._draft_key, "")
                except _CardInterrupt:
                    draft = self.prompt.default_buffer.text
                    await self._show_cards()
                except ClippyError as error:
                    self._unprinted.append(Line(one_line(str(error)), WARNING))
        self._print()
        if self._last_printed:
            with suppress(ClippyError):
                ConversationClient(self.client.paths).mark_read(self.drive.id, self._last_printed)
        if isinstance(self._exit_reason, ClippyError):
            raise self._exit_reason

    def _follow(self, stream: Iterator[T], handle: Callable[[T], None]) -> None:
        loop = asyncio.get_running_loop()

        def forward() -> None:
            with suppress(RuntimeError):  # the user left first, and the loop has closed
                try:
                    for each in stream:
                        loop.call_soon_threadsafe(handle, each)
                    loop.call_soon_threadsafe(self._end, EOFError())
                except ClippyError as error:
                    loop.call_soon_threadsafe(self._end, error)

        threading.Thread(target=forward, daemon=True).start()

    def _end(self, why: BaseException) -> None:
        self._exit_reason = why
        app = self._card_screen.app if self._card_screen else self.prompt.app
        if app.is_running and not app.is_done:
            app.exit(exception=EOFError())

    def _on_transcript_update(self, update: ConversationUpdate) -> None:
        self.drive = update.drive or self.drive
        rows, mark = (update.latest.rows, update.latest.mark) if update.latest else (update.rows, "")
        lines = []
        for row in rows:
            lines += self.printer.take([row])
            if row.id == mark and row is not rows[-1]:
                lines += MARK_LINES
            if row.text and row.status not in ("queued", "running"):
                self._last_printed = row.id
        self._add_lines(lines)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        own = (item for item in snapshot.items if item.session_id == self.drive.id)
        self.snapshot = replace(snapshot, items=tuple(item for item in own if isinstance(item.card, RequestCard)))
        if self._card_screen and self.snapshot.items:
            self._shown_ids |= {item.id for item in self.snapshot.items}
            self._card_screen.update(self.snapshot)
        else:
            self._key_handler.update(self.snapshot)
            if self._card_screen and self._card_screen.app.is_running and not self._card_screen.app.is_done:
                self._card_screen.app.exit()
        self.prompt.app.invalidate()
        self._schedule_card()

    def _on_text_changed(self, text: str) -> None:
        self._drafts.set_note(self._draft_key, text)
        self._schedule_card()

    def _on_prompt_opened(self) -> None:
        asyncio.get_running_loop().call_soon(self._add_lines, ())
        self._schedule_card()

    def _schedule_card(self) -> None:
        if self._card_timer:
            self._card_timer.cancel()
        if not self.snapshot.presenting and any(item.id not in self._shown_ids for item in self.snapshot.items):
            wait = PAUSE_SECS if self.prompt.default_buffer.text else 0.1
            self._card_timer = asyncio.get_running_loop().call_later(wait, self._interrupt_prompt)

    def _interrupt_prompt(self) -> None:
        if self.snapshot.items and self.prompt.app.is_running and not self.prompt.app.is_done:
            self.prompt.app.exit(exception=_CardInterrupt())

    async def _show_cards(self) -> None:
        self._key_handler.reopen()
        self._card_screen = Screen(self.client, controls=self._key_handler)
        try:
            await self._card_screen.app.run_async(pre_run=lambda: self._on_snapshot(self.snapshot))
        finally:
            self._card_screen = None
        outcome = self._key_handler.last_outcome or self._key_handler.message
        if outcome and not self.snapshot.items:
            self._unprinted.append(Line(one_line(outcome), WARNING))

    def _add_lines(self, lines: Iterable[Line]) -> None:
        self._unprinted += lines
        if self._unprinted and self.prompt.app.is_running:
            self._print()
        self.prompt.app.invalidate()

    def _print(self) -> None:
        lines, self._unprinted = self._unprinted, []
        text = FormattedText([(line.style, f"{line.margin}{line.text}\n") for line in lines])
        print_formatted_text(text, end="", output=self.prompt.output)

    def _prompt_text(self) -> StyleAndTextTuples:
        unfinished: StyleAndTextTuples = [
            (line.style, f"{line.margin}{line.text}\n") for line in self.printer.pending()
        ]
        session = self.snapshot.session(self.drive.id)
        if session and session.receipt:
            unfinished.append((DIM, f"\n{one_line(session.receipt)}"))
        return [
            *unfinished,
            (DIM, f"\n{self._status()}\n"),
            (f"{mid_tone(self.drive.colour)} bold", "plan ❯ " if self.drive.planning else "❯ "),
        ]

    def _status(self) -> str:
        session = self.snapshot.session(self.drive.id)
        hint = ""
        if self.snapshot.items:
            hint = "Ctrl+R shows the card"
        elif self.drive.busy:
            hint = f"{STOP.label} stops it"
        return " · ".join(filter(None, (session.name if session else "", status_text(self.drive, session), hint)))

    def _keys(self) -> KeyBindings:
        keys = KeyBindings()
        client = self.client

        can_stop = Condition(lambda: self.drive.busy or bool(self.snapshot.items))

        @keys.add(STOP.in_terminal, filter=can_stop & is_at_end_of_text)
        def _(event: KeyPressEvent) -> None:
            self._call(lambda: client.stop(self.drive.id))

        @keys.add("c-c")
        def _(event: KeyPressEvent) -> None:
            if can_stop():
                self._call(lambda: client.stop(self.drive.id))
            elif event.current_buffer.text:
                event.current_buffer.reset(append_to_history=True)
                self._on_text_changed("")
            else:
                event.app.exit(exception=EOFError())

        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add("s-tab")(lambda _: self._call(lambda: client.plan(self.drive.id, not self.drive.planning)))
        keys.add("c-o")(lambda _: self._add_lines(evidence_lines(self.printer.last_call)))
        keys.add("c-r")(lambda _: self._interrupt_prompt())
        return keys

    def _call(self, call: Callable[[], None]) -> None:
        try:
            call()
        except ClippyError as error:
            self._add_lines([Line(one_line(str(error)), WARNING)])
