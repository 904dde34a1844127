"""Markdown in which nothing is hidden, loaded or run."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QTextDocument

from clippy.describe.text import prose
from clippy.desktop.theme import Theme, font, markdown_style

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

RENDERED_CHARS = 40_000  # Qt lays out long lists in quadratic time, so more is shown as its source


@cache
def _renderer() -> "MarkdownIt":
    """HTML, images, links, link definitions and entities each hide part of their source, so they stay as typed."""
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 1000}).enable("table")
    return renderer.disable(["image", "link", "autolink", "reference", "entity"])


def markdown_document(text: str, theme: Theme) -> QTextDocument:
    document = plain_document(text)
    if len(text) <= RENDERED_CHARS:
        document.setDefaultStyleSheet(markdown_style(theme))
        document.setIndentWidth(22)
        with suppress(RecursionError):
            document.setHtml(_renderer().render(prose(text)).replace("\n</code></pre>", "</code></pre>"))
    return document


def plain_document(text: str) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font())
    document.setPlainText(prose(text))
    return document
