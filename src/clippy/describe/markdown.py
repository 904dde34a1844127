"""Markdown in which nothing is hidden, loaded or run."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FENCE_LANGUAGE = re.compile(r"(?:(?<=```)|(?<=~~~))[\w+#-]{1,20}$", re.MULTILINE)
RENDERED_CHARS = 40_000  # Qt lays out long lists in quadratic time, so more is shown as its source


@cache
def renderer() -> "MarkdownIt":
    """HTML, images, links, link definitions and entities each hide part of their source, so they stay as typed."""
    from markdown_it import MarkdownIt

    made = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 1000}).enable("table")
    return made.disable(["image", "link", "autolink", "reference", "entity"])


def loses_nothing(rendered: str, source: str) -> bool:
    return list(filter(str.isalpha, rendered)) == list(filter(str.isalpha, _FENCE_LANGUAGE.sub("", source)))
