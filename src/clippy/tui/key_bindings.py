"""The terminal inbox's key bindings, and the box in which the user types."""

from collections.abc import Callable
from functools import partial

from prompt_toolkit.application import get_app
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, Filter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from clippy.describe import keys, labels
from clippy.describe.card_actions import note_hint
from clippy.describe.comments import with_comment
from clippy.tui.key_handler import KeyHandler

KeyActions = dict[str, Callable[[], object]]


@Condition
def is_at_end_of_text() -> bool:
    """Elsewhere in a text, Ctrl+K deletes the rest of the line, as in a shell. Here it is free to stop a turn."""
    return get_app().current_buffer.document.is_cursor_at_the_end


class Keyboard:
    """The keys go to one of four places: the text being written, the search, the selection, or the card."""

    def __init__(self, handler: KeyHandler) -> None:
        self.handler = handler
        self.input = Buffer(on_text_changed=self._on_text_changed)
        self.bindings = KeyBindings()
        self.leave: Callable[[], object] = lambda: get_app().exit()
        self.writing = Condition(lambda: handler.writing_for is not None)
        self.searching = Condition(lambda: handler.reader.is_searching)
        self._in_note = self.writing & Condition(lambda: handler.choice is None)
        self._selecting = Condition(lambda: handler.reader.cursor is not None)
        self._bind_card_keys()
        self._bind_box_keys()
        self._bind_selection_keys()
        self.bindings.add("c-c")(lambda event: event.app.exit())

    def _bind_card_keys(self) -> None:
        handler, reader = self.handler, self.handler.reader
        presenting = Condition(lambda: handler.snapshot.presenting)
        on_card = ~(self.writing | self.searching | self._selecting)

        def lone(action: Callable[[], object]) -> Callable[[], object]:
            return lambda: None if handler.is_mid_line else action()

        def bind(key: str, action: Callable[[], object]) -> None:
            @self.bindings.add(key, filter=on_card)
            def _(event: KeyPressEvent) -> None:
                handler.arm(event.data)
                if key == "q" or not presenting():
                    action()

        actions: KeyActions = {
            "<any>": lambda: None,
            "right": lambda: handler.step(+1),
            "tab": lambda: handler.step(+1),
            "left": lambda: handler.step(-1),
            "down": lambda: handler.move(+1),
            "up": lambda: handler.move(-1),
            "pagedown": lambda: reader.scroll(+1),
            "pageup": lambda: reader.scroll(-1),
            "home": lambda: reader.jump(0),
            "end": lambda: reader.jump(len(reader.rows)),
            "space": self._pick,
            **{digit: partial(self._pick_number, digit) for digit in "0123456789"},
            keys.NOTE.in_terminal: self._write_note,
            "m": handler.next_mode,  # the key of release 0.1; the hints name the digits
            keys.SEARCH.in_terminal: lone(self._search),
            keys.COMMENT.in_terminal: lone(self._select_lines),
            keys.UNFOLD.in_terminal: lone(reader.unfold),
            keys.CHANGES.in_terminal: lone(handler.show_changes),
            keys.NEXT_FILE.in_terminal: lambda: reader.step_file(+1),
            keys.PREVIOUS_FILE.in_terminal: lambda: reader.step_file(-1),
            "q": lone(lambda: self.leave()),
        }
        for key, action in actions.items():
            bind(key, action)
        self._bind({"enter": self._confirm}, on_card)

    def _bind_box_keys(self) -> None:
        handler, reader = self.handler, self.handler.reader
        self._bind({"enter": handler.stop_writing, "escape": handler.stop_writing}, self.writing)
        self.bindings.add("escape", "enter", filter=self._in_note)(lambda _: self.input.insert_text("\n"))
        actions: KeyActions = {
            "enter": lambda: reader.stop_searching(keep=True),
            "escape": lambda: reader.stop_searching(keep=False),
            "down": lambda: reader.step_match(+1),
            "up": lambda: reader.step_match(-1),
        }
        self._bind(actions, self.searching)

    def _bind_selection_keys(self) -> None:
        handler, reader = self.handler, self.handler.reader

        # Any other key ends the selection, and counts as typed, so that `cd` and Enter denies nothing.
        @self.bindings.add("<any>", filter=self._selecting)
        def _(event: KeyPressEvent) -> None:
            reader.stop_selecting()
            handler.arm(event.data)
            handler.armed = None

        actions: KeyActions = {
            "down": lambda: reader.move_cursor(+1),
            "up": lambda: reader.move_cursor(-1),
            "s-down": lambda: reader.move_cursor(+1, extend=True),
            "s-up": lambda: reader.move_cursor(-1, extend=True),
            "pagedown": lambda: reader.move_cursor(+reader.room),
            "pageup": lambda: reader.move_cursor(-reader.room),
            "space": reader.toggle_anchor,
            "escape": reader.stop_selecting,
            "enter": self._comment,
        }
        self._bind(actions, self._selecting)

    def _bind(self, actions: KeyActions, when: Filter) -> None:
        def run(action: Callable[[], object], _: KeyPressEvent) -> None:
            self.handler.queue.touch()
            action()

        for key, action in actions.items():
            # In a note, Escape may be the start of Alt+Enter.
            self.bindings.add(key, filter=when, eager=~self._in_note)(partial(run, action))

    def _on_text_changed(self, buffer: Buffer) -> None:
        if self.searching():
            self.handler.reader.search(buffer.text)
        else:
            self.handler.write(buffer.text)

    def _start_writing(self) -> None:
        self.input.reset(Document(self.handler.start_writing()))  # also forgets what could be undone in the last text

    def _replace_text(self, text: str) -> None:
        self.input.document = Document(text)

    def _pick(self) -> None:
        if self.handler.pick():
            self._start_writing()

    def _pick_number(self, digit: str) -> None:
        if self.handler.is_on_typed_field and not self.handler.is_mid_line:
            self._start_writing()
            self._replace_text(digit)
        elif self.handler.pick_number(int(digit)):
            self._start_writing()

    def _write_note(self) -> None:
        card = self.handler.card
        if card and (note_hint(card) or self.handler.draft.note):
            self._start_writing()

    def _select_lines(self) -> None:
        if self.handler.card and note_hint(self.handler.card):
            self.handler.reader.start_selecting()

    def _comment(self) -> None:
        quoted = self.handler.reader.quotation()
        self.handler.reader.stop_selecting()
        self._start_writing()
        self._replace_text(with_comment(self.input.text, quoted))

    def _search(self) -> None:
        reader = self.handler.reader
        self.input.reset(Document(reader.query))
        reader.is_searching = True
        self.handler.forget_typed_keys()

    def _confirm(self) -> None:
        if self.handler.is_about_to_prompt:  # draw now, because the call blocks the screen until the daemon replies
            self.handler.message = labels.SENDING
            app = get_app()
            app.render_counter += 1
            app.renderer.render(app, app.layout)
        self.handler.confirm()
