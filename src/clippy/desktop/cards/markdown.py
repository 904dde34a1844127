"""Plans and replies as documents."""

from contextlib import suppress

from PySide6.QtGui import QTextDocument

from clippy.describe.markdown import RENDERED_CHARS, loses_nothing, renderer
from clippy.describe.text import prose
from clippy.desktop.cards.body import TEXT_WIDTH
from clippy.desktop.theme import Theme, font, markdown_style


def markdown_document(text: str, theme: Theme) -> QTextDocument:
    """Rendered, unless that would lose or cut off any of it, as with a table that has too many cells."""
    if len(text) <= RENDERED_CHARS:
        document, source = plain_document(""), prose(text)
        document.setDefaultStyleSheet(markdown_style(theme))
        document.setIndentWidth(22)
        with suppress(RecursionError):
            document.setHtml(renderer().render(source).replace("\n</code></pre>", "</code></pre>"))
            document.setTextWidth(TEXT_WIDTH)
            fits = document.size().width() <= TEXT_WIDTH
            if fits and loses_nothing(document.toPlainText(), source):
                return document
    return plain_document(text)


def plain_document(text: str) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font())
    document.setPlainText(prose(text))
    return document
