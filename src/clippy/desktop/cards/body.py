"""The scrolling part of a card. It shows how much is hidden, and tracks whether its end has been in view."""

import math

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QTextDocument, QTextOption
from PySide6.QtWidgets import QAbstractScrollArea, QScrollArea, QTextEdit, QVBoxLayout, QWidget

from clippy.desktop.cards.pages import LONG_WORD as LONG_WORD
from clippy.desktop.cards.pages import PagedDocument, has_long_word
from clippy.desktop.cards.widgets import Button, Kind, wrap_mode
from clippy.desktop.theme import CARD_WIDTH, Theme

SCROLL_BAR = 10
TEXT_WIDTH = CARD_WIDTH - 2 - SCROLL_BAR
MIN_HEIGHT = 72
EVIDENCE_ROOM = 150  # the least height in which long details can be read with ease


class Body(QWidget):
    unread_changed = Signal()

    def __init__(self, view: QAbstractScrollArea, natural_height: int, theme: Theme) -> None:
        super().__init__()
        self.view, self.natural_height = view, natural_height
        self._overflows = self._has_shown_end = False
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more = Button("▼ More below", Kind.WARNING, theme, theme.warning)
        self.more.clicked.connect(self._turn_page)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(view)
        layout.addWidget(self.more)
        view.verticalScrollBar().valueChanged.connect(self._scrolled)
        view.verticalScrollBar().rangeChanged.connect(self._update_more_button)
        view.viewport().installEventFilter(self)

    @property
    def has_unread(self) -> bool:
        """Whether there is more than fits, and its end has not been in view yet."""
        return self._overflows and not self._has_shown_end

    @property
    def is_cramped(self) -> bool:
        return self.height() < min(self.natural_height, EVIDENCE_ROOM)

    @property
    def _is_incomplete(self) -> bool:
        """Whether there is text that the view does not hold yet."""
        return False

    def fit(self, room: int) -> None:
        self._overflows = overflows = self._is_incomplete or self.natural_height > max(room, MIN_HEIGHT)
        policy = Qt.ScrollBarPolicy
        self.view.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if overflows else policy.ScrollBarAlwaysOff)
        self.more.setVisible(overflows)
        self.setFixedHeight(max(room, MIN_HEIGHT) if overflows else self.natural_height)
        self.unread_changed.emit()

    def page_down(self) -> None:
        bar = self.view.verticalScrollBar()
        bar.setValue(bar.value() + self.view.viewport().height() * 9 // 10)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._note_end()
        return False

    def _scrolled(self) -> None:
        self._update_more_button()
        if self.view.verticalScrollBar().value() > 0:
            self._note_end()

    def _note_end(self) -> None:
        bar = self.view.verticalScrollBar()
        if self.isVisible() and bar.value() == bar.maximum() and not (self._has_shown_end or self._is_incomplete):
            self._has_shown_end = True
            self.unread_changed.emit()

    def _update_more_button(self) -> None:
        bar = self.view.verticalScrollBar()
        lines = math.ceil((bar.maximum() - bar.value()) / self.view.fontMetrics().lineSpacing())
        if self._is_incomplete:
            self.more.set_label(f"▼ Over {lines} more lines below" if lines > 1 else "▼ More below")
        elif lines:
            self.more.set_label(f"▼ {lines} more {'line' if lines == 1 else 'lines'} below")
        else:
            self.more.set_label("▲ The end. More above")

    def _turn_page(self) -> None:
        bar = self.view.verticalScrollBar()
        if bar.value() == bar.maximum() and not self._is_incomplete:
            bar.setValue(0)
        else:
            self.page_down()


class DocumentBody(Body):
    """Loads the next page of a `PagedDocument` when the user scrolls near the end of the loaded text."""

    def __init__(self, document: QTextDocument, name: str, theme: Theme) -> None:
        self._editor = QTextEdit(readOnly=True)
        self._document = document
        self._is_changing = False
        super().__init__(self._editor, 0, theme)
        self._editor.setAccessibleName(name)
        self._editor.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        # One width, with or without the scroll bar: a long text is laid out once, and never cut off at the side.
        self._editor.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        self._editor.setLineWrapColumnOrWidth(TEXT_WIDTH)
        self._loader = QTimer(self, singleShot=True, interval=0)
        self._loader.timeout.connect(self._add_page)
        self.show_document(document)

    @property
    def _is_incomplete(self) -> bool:
        return self._is_changing or (isinstance(self._document, PagedDocument) and bool(self._document.next_page))

    def show_document(self, document: QTextDocument) -> None:
        """Shows the document from its top. A shorter document would otherwise open at its end, which counts as read."""
        self._document = document
        self._is_changing = True
        self._editor.verticalScrollBar().setValue(0)
        option = document.defaultTextOption()
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        option.setTabStopDistance(32)
        document.setDefaultTextOption(option)
        document.setDocumentMargin(10)
        document.setParent(self)
        self._editor.setFont(document.defaultFont())
        self._editor.setWordWrapMode(wrap_mode(document.toRawText()))
        self._editor.setDocument(document)
        self.natural_height = math.ceil(document.size().height()) + 2
        self._is_changing = False

    def _scrolled(self) -> None:
        super()._scrolled()
        bar = self.view.verticalScrollBar()
        if self._is_incomplete and not self._is_changing and bar.maximum() - bar.value() < 3 * bar.pageStep():
            self._loader.start()

    def _add_page(self) -> None:
        """Keeps a user who jumped to the end at the end, which in turn loads the next page."""
        document, bar = self._document, self.view.verticalScrollBar()
        if not (isinstance(document, PagedDocument) and document.next_page):
            return
        was_at_end = bar.value() == bar.maximum()
        self._is_changing = True
        if has_long_word("".join(f"\n{run.text}" if run.starts_line else run.text for run in document.next_page)):
            self._editor.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        document.add_page()
        self.natural_height = math.ceil(document.size().height()) + 2
        self._is_changing = False
        if was_at_end:
            bar.setValue(bar.maximum())
        self._update_more_button()


def document_body(document: QTextDocument, name: str, theme: Theme) -> DocumentBody:
    return DocumentBody(document, name, theme)


def widgets_body(content: QWidget, name: str, theme: Theme) -> Body:
    content.setObjectName("options")  # which the style sheet makes transparent
    view = QScrollArea(widgetResizable=True)
    view.setAccessibleName(name)
    view.setWidget(content)
    return Body(view, content.sizeHint().height(), theme)
