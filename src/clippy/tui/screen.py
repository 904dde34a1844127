"""The terminal inbox's screen."""

import asyncio
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, repeat

from prompt_toolkit import Application
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.layout import BufferControl, ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.utils import get_cwidth

from clippy.client.calls import Client
from clippy.client.drafts import DraftSaver
from clippy.describe import keys, labels
from clippy.describe.card_actions import CardAction, note_hint, note_route
from clippy.describe.card_content import AS_BEFORE, ONLY_TERMINAL, is_too_long
from clippy.describe.highlight import TOO_LONG
from clippy.describe.sessions import PRESENTING_LINE, count_line, countdown, name_and_who, plain_activity, who_asks
from clippy.describe.text import exact_line, one_line, prose, visible
from clippy.model import ClippyError
from clippy.model.cards import Approval, Review, risks_of
from clippy.model.snapshot import Item, Snapshot
from clippy.tui.card_lines import NUMBERED_OPTIONS, Line, fragments, wrapped
from clippy.tui.colours import AMBER, mid_tone
from clippy.tui.key_bindings import Keyboard
from clippy.tui.key_handler import KeyHandler

WARNING, DIM = f"{AMBER} bold", "ansibrightblack"
DANGER = "ansired bold"
NOTE_SHARE = 4  # the note takes at most a quarter of the rows
# The title with its risks, and the rules under the actions, do not scroll if each takes at most a third of the rows.
PINNED_SHARE = 3


@contextmanager
def saving_at_exit(drafts: DraftSaver) -> Iterator[None]:
    """Saves the drafts at exit. If the daemon has stopped, it may have lost them, so they are printed instead."""
    try:
        yield
        drafts.flush()
    except ClippyError:
        for saved in drafts.typed():
            print(f"Not sent:\n{visible(saved.draft.text)}")
        raise


class Screen:
    def __init__(self, client: Client, reason: str = "", controls: KeyHandler | None = None) -> None:
        self.client = client
        self.reason = reason
        self.leave_hint = "q quit"
        self.key_handler = controls or KeyHandler(client)
        self.keyboard = Keyboard(self.key_handler)
        self.input = self.keyboard.input
        self.has_box = self.keyboard.writing | self.keyboard.searching
        self.card_window = Window(FormattedTextControl(self._draw, focusable=True, show_cursor=False))
        prompt = BeforeInput(lambda: "/" if self.keyboard.searching() else "" if "\n" in self.input.text else "> ")
        box = Window(BufferControl(self.input, input_processors=[prompt]), height=self._box_rows, wrap_lines=True)
        layout = Layout(HSplit([self.card_window, ConditionalContainer(box, self.has_box)]))
        self.app: Application[None] = Application(layout, key_bindings=self.keyboard.bindings, full_screen=True)
        self.app.timeoutlen = 0.1  # the two keys of Alt+Enter arrive together
        self.app.key_processor.after_key_press += lambda _: self._move_focus()
        self._laid_out: object = None
        self._last_choice: tuple[int, int] | None = None
        self._redraw: asyncio.TimerHandle | None = None

    def run(self) -> None:
        def follow_in_thread() -> None:
            threading.Thread(target=self._follow, args=[asyncio.get_running_loop()], daemon=True).start()

        self.key_handler.drafts.load()
        with saving_at_exit(self.key_handler.drafts):
            self.app.run(pre_run=follow_in_thread)

    def _follow(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the user left first, and the loop has closed
            try:
                for snapshot in self.client.watch():
                    loop.call_soon_threadsafe(self.update, snapshot)
                loop.call_soon_threadsafe(self.app.exit)
            except ClippyError as error:
                loop.call_soon_threadsafe(lambda error: self.app.exit(exception=error), error)

    def update(self, snapshot: Snapshot) -> None:
        nudged = {session.id: session.nudges for session in self.key_handler.snapshot.sessions}
        is_nudged = any(session.nudges > nudged.get(session.id, 0) for session in snapshot.sessions)
        if is_nudged and not snapshot.presenting:
            self.app.output.bell()
        self.key_handler.update(snapshot)
        self._move_focus()
        self.app.invalidate()

    def _move_focus(self) -> None:
        self.app.layout.focus(self.input if self.has_box() else self.card_window)

    def _box_rows(self) -> int:
        size = self.app.output.get_size()
        rows = sum((get_cwidth(line) + 2) // size.columns + 1 for line in self.input.document.lines)
        return max(1, min(rows, size.rows // PINNED_SHARE))

    def _draw(self) -> StyleAndTextTuples:
        handler, reader = self.key_handler, self.key_handler.reader
        size = self.app.output.get_size()
        item = handler.queue.current

        def fitted(lines: Iterable[Line]) -> list[Line]:
            return [part for line in lines if line.text or line.margin for part in wrapped(line, size.columns - 1)]

        head = fitted([Line(f" Clippy · {count_line(handler.snapshot)} ", "reverse")])[:1]
        if handler.snapshot.presenting:
            lines = (*head, *fitted([Line(PRESENTING_LINE, DIM), Line("q quit", DIM)]))
            return [part for line in lines for part in fragments(line, None)]
        # A part that is too long to pin scrolls with the card's details, so nothing is cut off.
        title, small_print = fitted(_title(item, size.columns - 1)), fitted(_small_print(handler.actions))
        pins_title, pins_small_print = (len(part) <= size.rows // PINNED_SHARE for part in (title, small_print))
        draft = handler.draft
        key = (item.id, item.card, size, repr((draft.picked, draft.other, draft.values))) if item else None
        if key is None or key != self._laid_out or not reader.rows:  # a long diff is wrapped once, not at every key
            self._laid_out = key
            before = [*(() if pins_title else title), *(_caveats(item) if item else self._sessions())]
            reader.lay_out(before, draft, () if pins_small_print else small_print, size.columns - 1)
        guard_secs = handler.guard_secs_left if handler.queue.replaced else 0
        head += fitted(self._heading(item, size.columns) if item else ())
        head += title if pins_title else ()
        message = Line(one_line(handler.message), WARNING)
        notices = [Line(handler.last_outcome, WARNING), message]
        rules = small_print if pins_small_print else _small_print([handler.armed] if handler.armed else [])
        input_rows = self._box_rows() if self.has_box() else 0
        free = size.rows - len(head) - input_rows - 1  # one row says how much is scrolled out of view
        foot = fitted([*notices, *self._hints(item, rules, is_end_seen=True)])
        room = free - len(foot)
        end_in_view = room > 0 and max(0, reader.top) + room >= len(reader.rows) and not reader.shows_changes
        if not (end_in_view or handler.is_end_seen):
            foot = fitted([*notices, *self._hints(item, rules, is_end_seen=False)])
            room = min(room, free - len(foot))  # more room could bring the end into view after all
        handler.is_too_small = room < 1
        reader.room = max(1, room)
        if handler.is_too_small:  # show only the message and the answer keys
            head = []
            foot = fitted([message, self._answers(is_end_seen=True)])
        handler.drawn(end_in_view)
        self._redraw_when_due(item, guard_secs)
        return [part for line in (*head, *self._in_view(), *foot) for part in fragments(line, handler.choice)]

    def _in_view(self) -> list[Line]:
        handler, reader = self.key_handler, self.key_handler.reader
        if handler.choice not in (None, self._last_choice):  # the cursor has moved, so scroll its option into view
            rows = [number for number, line in enumerate(reader.rows) if line.choice == handler.choice]
            if rows:
                reader.top = min(max(reader.top, rows[-1] - reader.room + 1), rows[0] - 1)
        self._last_choice = handler.choice
        shown = reader.visible_rows()
        below = len(reader.rows) - reader.top - reader.room
        marks = (
            f"▲ {reader.top} more lines above" if reader.top > 0 else "",
            f"▼ {below} more lines below (↓, PgDn, End)" if below > 0 else "",
        )
        return [*shown, Line("  ".join(filter(None, marks)), WARNING)]

    def _redraw_when_due(self, item: Item | None, guard_secs: float) -> None:
        """Schedules a redraw for the next second of a countdown, or for when a replacing card starts to accept keys."""
        handler = self.key_handler
        if self._redraw:
            self._redraw.cancel()
        if item and (guard_secs or any(each.deadline is not None for each in handler.snapshot.items)):
            delay = min(guard_secs, 1) if guard_secs else 1
            self._redraw = asyncio.get_running_loop().call_later(delay, self.app.invalidate)

    def _heading(self, item: Item, columns: int) -> Iterable[Line]:
        handler = self.key_handler
        session = handler.snapshot.session_of(item)
        yield Line(
            one_line(f"{handler.queue.position} · {who_asks(session, item)}", 2 * columns - 2), mid_tone(session.colour)
        )
        yield Line(countdown(handler.snapshot, item, time.monotonic() - handler.received_at), WARNING)
        if handler.review_view != labels.REPLY and handler.reader.card:
            yield Line(f"{handler.review_view}: {handler.reader.card.title}", "bold")
        if handler.queue.replaced:
            warning = labels.PRESSES_IGNORED if handler.guard_secs_left else labels.DIFFERENT_REQUEST
            yield Line(f" {warning} ", f"{WARNING} reverse")

    def _sessions(self) -> Iterable[Line]:
        yield Line(self.reason, DIM)
        has_snapshot = self.key_handler.snapshot.now > 0
        yield Line("Nothing is waiting for you." if has_snapshot else "Connecting…")
        for session in self.key_handler.snapshot.live_sessions:
            yield Line(f"{name_and_who(session)} · {plain_activity(session)}", mid_tone(session.colour))
            if session.prompt:
                yield Line(f"“{one_line(session.prompt, 70)}”", DIM, "  ")

    def _hints(self, item: Item | None, small_print: Iterable[Line], is_end_seen: bool) -> Iterable[Line]:
        handler, reader = self.key_handler, self.key_handler.reader
        route = note_route(item.card) if item and handler.draft.note.strip() else ""
        if self.keyboard.writing():
            yield Line(route)
            new_line = "" if handler.choice else " Alt+Enter starts a new line."
            yield Line(f"Enter keeps the text and sends nothing.{new_line}", DIM)
        elif reader.is_searching:
            yield Line(f"{reader.search_status} · ↑↓ other matches · Enter stays here · Esc clears", DIM)
        elif reader.cursor is not None:
            space = "space starts a range" if reader.anchor is None else "space drops the range"
            yield Line(f"↑↓ move · {space} · Enter comments · Esc cancels", "bold")
        elif item is None:
            yield Line("q quit", DIM)
        else:
            yield from self._note_lines()
            yield Line(route, DIM)
            yield Line(one_line(handler.receipt), WARNING)
            yield from self._mode_lines()
            yield from small_print
            yield self._answers(is_end_seen)
            yield Line(" · ".join(key.replace(" ", "\u00a0") for key in self._key_hints(item) if key), DIM)

    def _note_lines(self) -> Iterable[Line]:
        """The end of the note, which is what was written last."""
        note = self.key_handler.draft.note
        size = self.app.output.get_size()
        lines = prose(note).strip().split("\n") if note.strip() else []
        margins = chain([f"{labels.NOTE}: "], repeat("      "))
        rows = [
            row._replace(margin="      ") if row.start else row
            for text, margin in zip(lines, margins, strict=False)
            for row in wrapped(Line(text, margin=margin), size.columns - 1)
        ]
        limit = max(2, size.rows // NOTE_SHARE)
        if len(rows) > limit:
            rows[: 1 - limit] = [
                Line(f"▲ {len(rows) - limit + 1} more lines ({keys.NOTE.label})", DIM, f"{labels.NOTE}: ")
            ]
        return rows

    def _mode_lines(self) -> Iterable[Line]:
        if modes := self.key_handler.modes:
            mode = next((each for each in modes if each.id == self.key_handler.draft.mode), AS_BEFORE)
            yield Line(exact_line(f"{labels.CHOOSE_MODE} {': '.join(filter(None, (mode.label, mode.effect)))}"))
            numbered = enumerate(modes[:NUMBERED_OPTIONS], 1)
            yield Line("  ".join(f"{number} {exact_line(each.label)}" for number, each in numbered), DIM, "Modes: ")

    def _key_hints(self, item: Item) -> list[str]:
        handler, reader = self.key_handler, self.key_handler.reader
        picking = "space type" if handler.is_on_typed_field else "space or 1-9 pick"
        changes = "the whole plan" if reader.shows_changes else labels.WHAT_CHANGED.lower()
        return [
            "a letter, then Enter, answers",
            f"↑↓ move · {picking}" if handler.choice else "",
            keys.NOTE.hint if note_hint(item.card) or handler.draft.note else "",
            keys.COMMENT.hint if reader.quotable else "",
            f"{keys.CHANGES.label} {changes}" if reader.has_changes else "",
            f"{keys.CHANGES.label} {handler.next_review_view.lower()}" if isinstance(item.card, Review) else "",
            keys.UNFOLD.hint if reader.folds else "",
            f"{keys.PREVIOUS_FILE.label} {keys.NEXT_FILE.label} files" if len(reader.files) > 1 else "",
            keys.SEARCH.hint if len(reader.rows) > reader.room or reader.quotable else "",
            "←→ other cards",
            self.leave_hint,
        ]

    def _answers(self, is_end_seen: bool) -> Line:
        handler = self.key_handler
        if handler.armed:
            return Line(f" {handler.armed.label}? Enter sends it; any other key does not. ", "reverse bold")
        scrolling = [action.letter for action in handler.actions if action.approves and not is_end_seen]
        answers = [f"[{action.letter}] {action.label}" for action in handler.actions if action.letter not in scrolling]
        if scrolling:
            place = next(number for number, action in enumerate(handler.actions) if action.approves)
            answers.insert(place, f"[{'/'.join(scrolling)}] {labels.SHOW_THE_REST}")
        text = "  ".join(answer.replace(" ", "\u00a0") for answer in answers)
        primary = len(answers[0]) if answers else 0
        return Line(text, "bold", styles=("bold reverse",) * primary + ("bold",) * (len(text) - primary))


def _title(item: Item | None, width: int) -> Iterable[Line]:
    """A risky request gets a frame, which also shows on a terminal that has no colour."""
    if item is None:
        return
    card = item.card
    if not risks_of(card):
        yield Line(one_line(card.title), "bold")
        return
    yield Line("╔═ RISKY ".ljust(width, "═"), DANGER)
    yield Line(one_line(card.title), DANGER, "║ ")
    yield from (Line(f"[! {exact_line(risk)}]", DANGER, "║ ") for risk in risks_of(card))
    yield Line("╚".ljust(width, "═"), DANGER)


def _caveats(item: Item) -> Iterable[Line]:
    if is_too_long(item.card):
        yield Line(TOO_LONG, WARNING)
    elif isinstance(item.card, Approval) and not item.card.can_allow:
        yield Line(ONLY_TERMINAL, WARNING)


def _small_print(actions: Iterable[CardAction]) -> Iterable[Line]:
    return (Line(f"[{action.letter}] {action.label}: {rule}") for action in actions for rule in action.small_print)
