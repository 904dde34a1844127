"""Markdown in which nothing is hidden, loaded or run."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QTextDocument

from clippy.describe.text import prose
from clippy.desktop.cards.body import TEXT_WIDTH
from clippy.desktop.theme import Theme, font, markdown_style

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FENCE_LANGUAGE = re.compile(r"(?:(?<=```)|(?<=~~~))[\w+#-]{1,20}$", re.MULTILINE)
RENDERED_CHARS = 40_000  # Qt lays out long lists in quadratic time, so more is shown as its source


@cache
def _renderer() -> "MarkdownIt":
    """HTML, images, links, link definitions and entities each hide part of their source, so they stay as typed."""
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 1000}).enable("table")
    return renderer.disable(["image", "link", "autolink", "reference", "entity"])


def markdown_document(text: str, theme: Theme) -> QTextDocument:
    """Rendered, unless that would lose or cut off any of it, as with a table that has too many cells."""
    if len(text) <= RENDERED_CHARS:
        document, source = plain_document(""), prose(text)
        document.setDefaultStyleSheet(markdown_style(theme))
        document.setIndentWidth(22)
        with suppress(RecursionError):
            document.setHtml(_renderer().render(source).replace("\n</code></pre>", "</code></pre>"))
            document.setTextWidth(TEXT_WIDTH)
            fits = document.size().width() <= TEXT_WIDTH
            if fits and _letters(document.toPlainText()) == _letters(_FENCE_LANGUAGE.sub("", source)):
                return document
    return plain_document(text)


def _letters(text: str) -> list[str]:
    return list(filter(str.isalpha, text))


def plain_document(text: str) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font())
    document.setPlainText(prose(text))
    return document
