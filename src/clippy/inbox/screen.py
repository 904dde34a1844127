"""The terminal inbox's screen and key bindings."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput

from clippy.client.calls import Client
from clippy.describe.offers import note_hint
from clippy.describe.sessions import count_line, countdown, who
from clippy.describe.text import one_line
from clippy.inbox.controls import Controls
from clippy.inbox.page import Line, card_lines, wrapped
from clippy.model import ClippyError
from clippy.model.cards import Approval, Plan
from clippy.model.snapshot import Item, Snapshot

WARNING, DIM = "ansiyellow bold", "ansibrightblack"


class Screen:
    def __init__(self, client: Client, reason: str = "") -> None:
        self.client, self.reason = client, reason
        self.controls = Controls(client)
        self.words = Buffer(multiline=False, on_text_changed=lambda buffer: self.controls.write(buffer.text))
        self.writing = Condition(lambda: self.controls.writing_for is not None)
        self.page = Window(FormattedTextControl(self._draw, focusable=True, show_cursor=False))
        box = Window(BufferControl(self.words, input_processors=[BeforeInput("> ")]), height=1)
        layout = Layout(HSplit([self.page, ConditionalContainer(box, self.writing)]))
        self.app: Application[None] = Application(layout, key_bindings=self._keys(), full_screen=True)
        self._room = 1
        self._body: tuple[object, list[Line]] = None, []
        self._followed: tuple[int, int] | None = None
        self._next_second: asyncio.TimerHandle | None = None

    def run(self) -> None:
        def follow_in_thread() -> None:
            threading.Thread(target=self._follow, args=[asyncio.get_running_loop()], daemon=True).start()

        self.app.run(pre_run=follow_in_thread)

    def _follow(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the person left first, and the loop has closed
            try:
                for snapshot in self.client.watch():
                    loop.call_soon_threadsafe(self.update, snapshot)
                loop.call_soon_threadsafe(self.app.exit)
            except ClippyError as error:
                loop.call_soon_threadsafe(lambda error: self.app.exit(exception=error), error)

    def update(self, snapshot: Snapshot) -> None:
        nudged = {session.id: session.nudges for session in self.controls.snapshot.sessions}
        if any(session.nudges > nudged.get(session.id, 0) for session in snapshot.sessions):
            self.app.output.bell()
        self.controls.update(snapshot)
        self.app.invalidate()

    def _keys(self) -> KeyBindings:
        controls, bindings = self.controls, KeyBindings()

        def scroll(pages: int) -> None:
            controls.top += pages * self._room

        def write_if(wanted: object) -> None:
            if wanted:
                self.words.text = controls.start_writing()
                self.words.cursor_position = len(self.words.text)
                self.app.layout.focus(self.words)

        def stop_writing(_: KeyPressEvent) -> None:
            controls.writing_for, controls.message = None, ""
            self.app.layout.focus(self.page)

        actions: dict[str, Callable[[], object]] = {
            "right": lambda: controls.step(+1),
            "tab": lambda: controls.step(+1),
            "left": lambda: controls.step(-1),
            "down": lambda: controls.move(+1),
            "up": lambda: controls.move(-1),
            "pagedown": lambda: scroll(+1),
            "pageup": lambda: scroll(-1),
            "space": lambda: write_if(controls.pick()),
            "n": lambda: write_if(controls.card and note_hint(controls.card)),
            "m": controls.next_mode,
            "q": lambda: None if controls.is_mid_line else self.app.exit(),
        }

        def bind(key: str, action: Callable[[], object]) -> None:
            @bindings.add(key, filter=~self.writing)
            def _(event: KeyPressEvent) -> None:
                controls.arm(event.data)
                action()

        for key, action in {"<any>": lambda: None, **actions}.items():
            bind(key, action)
        bindings.add("enter", filter=~self.writing)(lambda _: controls.confirm())
        bindings.add("enter", filter=self.writing)(stop_writing)
        bindings.add("escape", filter=self.writing, eager=True)(stop_writing)
        bindings.add("c-c")(lambda _: self.app.exit())
        return bindings

    def _draw(self) -> StyleAndTextTuples:
        size, item = self.app.output.get_size(), self.controls.queue.current

        def fitted(lines: Iterable[Line]) -> list[Line]:
            return [part for line in lines if line.text or line.margin for part in wrapped(line, size.columns - 1)]

        head = [
            Line(f" Clippy · {count_line(self.controls.snapshot)} ", "reverse"),
            *(self._heading(item) if item else ()),
        ]
        head = [part for line in head for part in fitted([line])[: 3 if line.style == WARNING else 1]]
        foot = fitted([Line(one_line(self.controls.message), WARNING), *self._hints(item)])
        room = size.rows - len(head) - len(foot) - 1 - self.writing()
        self.controls.cramped, self._room = room < 1, max(1, room)
        if self.controls.cramped:  # the keys and what they answer come before all else
            head, foot = [], fitted([Line(one_line(self.controls.message), WARNING), *self._hints(item, brief=True)])
        key = item and (item.id, size.columns, repr(self.controls.draft))
        if key is None or key != self._body[0]:  # a long diff is wrapped once, not at every key
            self._body = key, fitted(card_lines(item.card, self.controls.draft) if item else self._sessions())
        return [
            (
                line.style + " reverse" * bool(line.choice and line.choice == self.controls.choice),
                f"{line.margin}{line.text}\n".replace("\u00a0", " "),
            )
            for line in (*head, *self._in_view(self._body[1]), *foot)
        ]

    def _in_view(self, body: list[Line]) -> list[Line]:
        controls = self.controls
        if controls.choice != self._followed and (
            at := [n for n, line in enumerate(body) if line.choice == controls.choice]
        ):
            controls.top = min(max(controls.top, at[-1] - self._room + 1), at[0] - 1)
        self._followed = controls.choice
        top = controls.top = max(0, min(controls.top, len(body) - self._room))
        below = len(body) - top - self._room
        marks = [f"▲ {top} more lines above"] * (top > 0) + [f"▼ {below} more lines below (↓, PgDn)"] * (below > 0)
        return [*body[top : top + self._room], Line("  ".join(marks), WARNING)]

    def _heading(self, item: Item) -> list[Line]:
        controls, session = self.controls, self.controls.snapshot.session_of(item)
        left = countdown(controls.snapshot, item, time.monotonic() - controls.received_at)
        if self._next_second:
            self._next_second.cancel()
        if left:
            self._next_second = asyncio.get_running_loop().call_later(1, self.app.invalidate)
        risks = item.card.risks if isinstance(item.card, Approval) else ()
        return [
            Line(f"{controls.queue.position} · {session.name} · {who(session)}", session.colour),
            Line(session.prompt and f"“{one_line(session.prompt, 70)}”", DIM),
            Line(one_line(item.card.title), "bold"),
            Line(" ".join(f"[! {risk}]" for risk in risks), WARNING),
            Line(left, WARNING),
        ]

    def _sessions(self) -> Iterable[Line]:
        yield Line(self.reason, DIM)
        yield Line("Nothing is waiting for you.")
        for session in self.controls.snapshot.sessions:
            yield Line(f"{session.name} · {who(session)} · {session.activity}", session.colour)
            if session.prompt:
                yield Line(f"“{one_line(session.prompt, 70)}”", DIM, "  ")

    def _hints(self, item: Item | None, brief: bool = False) -> Iterable[Line]:
        controls = self.controls
        if self.writing():
            yield Line("Enter keeps the words and sends nothing.", DIM)
            return
        if item is None:
            yield Line("q quit", DIM)
            return
        card, draft = item.card, controls.draft
        keys = ["↑↓ move · space pick"] * bool(controls.choice) + ["n note"] * bool(note_hint(card))
        answers = Line(
            "  ".join(f"[{offer.key}] {offer.label}".replace(" ", "\u00a0") for offer in controls.offers), "bold"
        )
        if controls.armed:
            answers = Line(f" {controls.armed.label}? Enter sends it; any other key does not. ", "reverse bold")
        if brief:
            yield answers
            return
        if draft.note:
            yield Line(f"Note: {one_line(draft.note, 200)}")
        if isinstance(card, Plan) and card.modes:
            yield Line(f"Then go on in: {next((m.label for m in card.modes if m.id == draft.mode), 'As before')}")
            keys.append("m mode")
        for offer in controls.offers:
            yield from (Line(f"{offer.label}: {rule}", DIM) for rule in offer.small_print)
        yield answers
        yield Line(" · ".join(["a letter, then Enter, answers", *keys, "←→ other items", "q quit"]), DIM)
