"""A card's whole evidence, with the tools to read it: search, copy, wrap, files, folds and comments."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QStackedLayout, QVBoxLayout, QWidget

from clippy.describe import keys, labels
from clippy.describe.diff_view import plan_changes, totals
from clippy.desktop.cards.markdown import rendered_document
from clippy.desktop.cards.widgets import Button, Kind, with_ctrl
from clippy.desktop.platform import current_platform
from clippy.desktop.reader.content import blocks_of, is_markdown
from clippy.desktop.reader.file_list import FileList
from clippy.desktop.reader.keys import MOVING, Key, has_ctrl
from clippy.desktop.reader.listing import Listing
from clippy.desktop.reader.listing_pane import MAX_MATCHES, ListingPane
from clippy.desktop.reader.markdown_pane import MarkdownPane
from clippy.desktop.reader.search_box import SearchBox
from clippy.desktop.theme import GAP, Theme, font, style_sheet
from clippy.model.cards import Card, Plan

FILES_WIDTH = 220
NARROWEST_WITH_FILES = 720
SEARCH_ROOM = 260  # for the box and its count; with less, only Enter steps through the matches
WIDEST_MARKDOWN = 900  # a plan with a table that needs more is shown as it was written
NOTHING_SELECTED = "Select some lines first."

Pane = ListingPane | MarkdownPane


class ReaderView(QWidget):
    commented = Signal(str)  # with the quotation
    unread_changed = Signal()

    def __init__(self, card: Card, theme: Theme, colour: str) -> None:
        super().__init__()
        self._card, self._theme, self._colour = card, theme, colour
        self._has_unread = True
        self._match = self._match_count = 0
        self._keys: dict[str, Button] = {}
        self._changes: ListingPane | None = None
        self.setAccessibleName("Reader")
        self.setStyleSheet(style_sheet(theme, colour) + _style_sheet(theme))
        self._stack = QStackedLayout()
        self._written = ListingPane(Listing(blocks_of(card)), "Details", theme, colour)
        document = rendered_document(card.detail, theme, WIDEST_MARKDOWN) if is_markdown(card) else None
        self._rendered = MarkdownPane(document, "Details", theme) if document else None
        self._files = self._written.listing.files
        self._file_list = FileList([file.view for file in self._files if file.view], theme, colour)
        tools, self._side = self._tool_row(), self._side_bar()
        whole: list[Pane] = [self._rendered, self._written] if self._rendered else [self._written]
        for pane in whole:
            self._add_pane(pane)
            pane.end_shown.connect(self._note_end)
        self._written.moved.connect(self._show_current_file)
        panes = QHBoxLayout()
        panes.addWidget(self._side)
        panes.addLayout(self._stack, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(GAP)
        column.addLayout(tools)
        column.addLayout(panes, 1)
        self._side.setVisible(len(self._files) > 1)
        self._show_pane()

    @property
    def has_unread(self) -> bool:
        """Whether the end of the evidence has not been in view yet. What changed in a plan is not its evidence."""
        return self._has_unread

    @property
    def pane(self) -> Pane:
        """The one that is shown."""
        if self._changes and self._changed.isChecked():
            return self._changes
        return self._rendered if self._rendered and not self._raw.isChecked() else self._written

    def focus_text(self) -> None:
        self.pane.setFocus()

    def page_down(self) -> None:
        """While there is unread evidence, it first leaves any view in which reading does not count."""
        before = self.pane
        if self._has_unread:
            self._changed.setChecked(False)
            if self.pane is self._rendered and self._rendered.is_cut_off:
                self._raw.setChecked(True)
            if self.pane is self._written and not self._wrap.isChecked():
                self._wrap.setChecked(True)
                self._written.verticalScrollBar().setValue(0)
                return
        if self.pane is before:
            self.pane.page_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        chords: dict[int, Callable[[], None]] = {
            Key.Key_F: self._start_search,
            Key.Key_C: self._copy_text,
            Key.Key_A: self.pane.select_all,
        }
        letters: dict[str, Callable[[], None]] = {
            keys.SEARCH.letter: self._start_search,
            keys.UNFOLD.letter: self._unfold,
            keys.PREVIOUS_FILE.letter: partial(self._step_file, -1),
            keys.NEXT_FILE.letter: partial(self._step_file, 1),
            **{letter: button.click for letter, button in self._keys.items() if not button.isHidden()},
        }
        # Qt's code for a printable key is that of its capital letter.
        alone = {ord(letter.upper()): action for letter, action in letters.items()}
        if key in MOVING:  # from the search box or a button
            self.pane.keyPressEvent(event)
        elif action := (chords if has_ctrl(event) else alone).get(key):
            action()
        else:
            event.ignore()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._side.setVisible(len(self._files) > 1 and self.width() >= NARROWEST_WITH_FILES)
        self._show_count()

    def _tool_row(self) -> QHBoxLayout:
        self._search = SearchBox()
        self._search.textChanged.connect(self._search_and_show)
        self._search.stepped.connect(self._step_match)
        self._search.left.connect(self.focus_text)
        self._steps = [
            self._button("↑", "Shift+Enter", partial(self._step_match, -1), "Previous match"),
            self._button("↓", "Enter", partial(self._step_match, 1), "Next match"),
        ]
        self._status = self._label("", "Status")
        self._changed = self._switch(labels.WHAT_CHANGED, keys.CHANGES.letter)
        self._raw = self._switch(labels.RAW, "r")
        self._wrap = self._switch("Wrap", "w", checked=True)
        self._copy = self._button("Copy all", with_ctrl("C"), self._copy_text)
        comment = self._keys[keys.COMMENT.letter] = self._button("Comment", keys.COMMENT.letter, self._comment)
        row = QHBoxLayout()
        row.setSpacing(4)
        row.addWidget(self._search, 2)
        for step in self._steps:
            row.addWidget(step)
        row.addSpacing(4)
        row.addWidget(self._status, 1)
        for button in self._changed, self._raw, self._wrap, self._copy, comment:
            row.addWidget(button)
        self._changed.setHidden(not (isinstance(self._card, Plan) and self._card.previous and is_markdown(self._card)))
        return row

    def _side_bar(self) -> QWidget:
        side = QWidget()
        side.setFixedWidth(FILES_WIDTH)
        steps = QHBoxLayout()
        steps.setSpacing(4)
        steps.addWidget(
            self._button("Previous", keys.PREVIOUS_FILE.letter, partial(self._step_file, -1), "Previous file")
        )
        steps.addWidget(self._button("Next", keys.NEXT_FILE.letter, partial(self._step_file, 1), "Next file"))
        total = self._label(totals([file.view for file in self._files if file.view]), "Totals")
        total.setFont(font(12, bold=True))
        total.setContentsMargins(12, 4, 0, 0)
        self._file_list.clicked.connect(lambda index: self._show_file(index.row()))
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(total)
        column.addWidget(self._file_list, 1)
        column.addLayout(steps)
        return side

    def _label(self, text: str, name: str) -> QLabel:
        label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
        label.setObjectName(name)
        label.setFont(font(12))
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        return label

    def _button(self, label: str, keys: str, action: Callable[[], None], name: str = "") -> Button:
        button = Button(label, Kind.PLAIN_SMALL, self._theme, self._colour, keys=keys)
        button.setAccessibleName(name or label)
        button.clicked.connect(lambda: action())
        return button

    def _switch(self, label: str, letter: str, *, checked: bool = False) -> Button:
        button = self._keys[letter] = Button(label, Kind.CHIP, self._theme, self._colour, keys=letter)
        button.setChecked(checked)
        button.toggled.connect(self._show_pane)
        return button

    def _add_pane(self, pane: Pane) -> None:
        self._stack.addWidget(pane)
        pane.selection_changed.connect(self._show_selection)
        if isinstance(pane, ListingPane):
            pane.unfolded.connect(self._search_again)

    def _show_pane(self) -> None:
        card, before = self._card, self._stack.currentWidget()
        if self._changed.isChecked() and not self._changes and isinstance(card, Plan) and (diff := plan_changes(card)):
            self._changes = ListingPane(Listing([diff]), labels.WHAT_CHANGED, self._theme, self._colour)
            self._add_pane(self._changes)
        pane, had_focus = self.pane, before is not None and before.hasFocus()
        if isinstance(pane, ListingPane):
            pane.set_wrapped(self._wrap.isChecked())
        self._wrap.setHidden(pane is self._rendered)
        self._raw.setHidden(not self._rendered or pane is self._changes)
        self._stack.setCurrentWidget(pane)
        self.setFocusProxy(pane)
        if had_focus:
            pane.setFocus()
        if pane is not before:
            self._search_again()
        self._show_selection()

    def _note_end(self) -> None:
        if self._has_unread:
            self._has_unread = False
            self.unread_changed.emit()

    def _start_search(self) -> None:
        self._search.setFocus()
        self._search.selectAll()

    def _search_again(self) -> None:
        self._match_count, following = self.pane.search(self._search.text())
        self._match = following % (self._match_count or 1)
        self._show_count()

    def _search_and_show(self) -> None:
        self._search_again()
        self._step_match(0)

    def _step_match(self, step: int) -> None:
        if self._match_count:
            self._match = (self._match + step) % self._match_count
            self.pane.show_match(self._match)
        self._show_count()

    def _show_count(self) -> None:
        count = self._match_count
        tools = [*self._steps, self._copy, *(button for button in self._keys.values() if not button.isHidden())]
        has_room = sum(tool.sizeHint().width() for tool in tools) + SEARCH_ROOM <= self.width()
        for step in self._steps:
            step.setHidden(count < 2 or not has_room)
        if count:
            self._status.setText(f"{self._match + 1:,} of {count:,}{'+' if count == MAX_MATCHES else ''}")
        else:
            self._status.setText("No match" if self._search.text() else "")

    def _show_selection(self) -> None:
        self._copy.set_label("Copy" if self.pane.has_selection else "Copy all")
        self._show_count()

    def _copy_text(self) -> None:
        changes = plan_changes(self._card) if self.pane is self._changes and isinstance(self._card, Plan) else None
        selected = self.pane.selected_text()
        current_platform().copy_text(selected or (changes.text if changes else self._card.detail))
        self._status.setText("Copied." if selected else "Copied all.")

    def _comment(self) -> None:
        if quoted := self.pane.quotation():
            self.commented.emit(quoted)
        else:
            self._status.setText(NOTHING_SELECTED)

    def _unfold(self) -> None:
        if not (isinstance(self.pane, ListingPane) and self.pane.unfold_next()):
            self._status.setText("Nothing to unfold.")

    def _step_file(self, step: int) -> None:
        here = self._written.current_line
        beyond = [number for number, file in enumerate(self._files) if (file.start - here) * step > 0]
        if beyond:
            self._show_file(beyond[0] if step > 0 else beyond[-1])

    def _show_file(self, number: int) -> None:
        self._written.show_line(self._files[number].start)

    def _show_current_file(self, line: int) -> None:
        self._file_list.setCurrentRow(sum(file.start <= line for file in self._files) - 1)


def _style_sheet(theme: Theme) -> str:
    return f"""
        QLabel {{ color: {theme.faint}; }}
        ListingPane {{ background: transparent; }}
        QScrollBar:horizontal {{ background: transparent; height: 10px; margin: 2px 6px; }}
        QScrollBar::handle:horizontal {{ background: {theme.faint}; border-radius: 3px; min-width: 24px; }}
        QScrollBar::handle:vertical:disabled {{ background: transparent; }}
        QScrollBar::add-line:horizontal, QScrollBar::sub-line:horizontal {{ width: 0; }}
        QAbstractScrollArea::corner {{ background: transparent; }}
    """
