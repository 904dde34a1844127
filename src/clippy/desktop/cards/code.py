"""Commands, diffs and arguments as a coloured document. Text goes in as text, never through markup."""

from collections.abc import Sequence
from itertools import groupby, islice

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument

from clippy.describe.code import MARKED_CHARS, tinted
from clippy.describe.text import SPELLED, exact_line, visible
from clippy.desktop.theme import Theme, code_font, font
from clippy.model.cards import Evidence

HANGING_INDENT = 16  # so that a wrapped line is not read as a new one


def code_document(evidence: Sequence[Evidence], theme: Theme) -> QTextDocument:
    document = QTextDocument()
    document.setUndoRedoEnabled(False)
    document.setDefaultFont(code_font())
    writer = _Writer(QTextCursor(document), theme)
    for piece in evidence:
        if piece.label:
            writer.label(exact_line(piece.label))
        if piece.syntax == "diff":
            writer.diff(piece.text)
        else:
            writer.code(visible(piece.text), piece.syntax)
    return document


class _Writer:
    def __init__(self, cursor: QTextCursor, theme: Theme) -> None:
        self.cursor, self.theme, self.started = cursor, theme, False

    def label(self, text: str) -> None:
        block = QTextBlockFormat()
        block.setTopMargin(12 if self.started else 0)
        block.setBottomMargin(4)
        self._start(block)
        style = self._style(self.theme.ink)
        style.setFont(font(12, bold=True))
        self.cursor.insertText(text, style)

    def diff(self, text: str) -> None:
        theme = self.theme
        inks = {"+": theme.added, "-": theme.removed, "@": theme.faint, "\\": theme.faint}
        papers = {"+": theme.added_paper, "-": theme.removed_paper}
        lines = text.split("\n")[2:]  # the label stands in for the two lines that name the file
        for sign, run in groupby(lines, key=lambda line: line[:1]):
            self._start(self._block(papers.get(sign)))
            self._write(visible("\n".join(run)), inks.get(sign, theme.ink))

    def code(self, text: str, syntax: str) -> None:
        self._start(self._block(None))
        for tint, part in tinted(text, syntax):
            self._write(part, getattr(self.theme, tint))

    def _write(self, text: str, ink: str) -> None:
        style, done = self._style(ink), 0
        marked = self._style(self.theme.warning)
        marked.setBackground(QColor(self.theme.warning_paper))
        for spelled in islice(SPELLED.finditer(text), MARKED_CHARS):
            self.cursor.insertText(text[done : spelled.start()], style)
            self.cursor.insertText(spelled[0], marked)
            done = spelled.end()
        self.cursor.insertText(text[done:], style)

    def _start(self, block: QTextBlockFormat) -> None:
        (self.cursor.insertBlock if self.started else self.cursor.setBlockFormat)(block)
        self.started = True

    @staticmethod
    def _block(paper: str | None) -> QTextBlockFormat:
        block = QTextBlockFormat()
        block.setLeftMargin(HANGING_INDENT)
        block.setTextIndent(-HANGING_INDENT)
        if paper:
            block.setBackground(QColor(paper))
        return block

    @staticmethod
    def _style(ink: str) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setForeground(QColor(ink))
        return style
