"""The top of a card or of the reader: who asks, and the risks."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QVBoxLayout, QWidget

from clippy.describe.text import prose
from clippy.desktop.cards.widgets import RoundedBox, Text, elided, wrap
from clippy.desktop.theme import CARD_WIDTH, Theme, font

RISK_LINES = 7  # more move into the scrolling details, so that the card fits a small screen and nothing is cut off
MEASURED_CHARS = 2000
SEPARATOR = " · "


def fitted_parts(line: str, face: QFont, width: int) -> str:
    """Shortens the longest parts of a line, so that every part keeps its start."""
    parts = line.split(SEPARATOR)
    for limit in range(width, 20, -8):
        shortened = SEPARATOR.join(elided(part, face, limit) for part in parts)
        if QFontMetrics(face).horizontalAdvance(shortened) < width:
            return shortened
    return elided(line, face, width)


def line_count(text: str, face: QFont, width: int) -> float:
    """Returns the number of wrapped lines. A very long text counts as infinite, because measuring it is slow."""
    return wrap(text, face, width).count("\n") + 1 if len(text) <= MEASURED_CHARS else math.inf


def risks_that_fit(risks: Sequence[str]) -> Sequence[str]:
    lines = 0.0
    for count, risk in enumerate(risks):
        lines += line_count(f"⚠ {prose(risk)}", font(12), CARD_WIDTH - 20)
        if lines > RISK_LINES:
            return risks[:count]
    return risks


def risk_box(risks: Sequence[str], theme: Theme, width: int = CARD_WIDTH) -> QWidget:
    shown = risks_that_fit(risks)
    phrases = [prose(risk) for risk in shown]
    if rest := len(risks) - len(shown):
        phrases.append(f"{rest} more at the end of the details")
    box = RoundedBox(theme.warning_paper, 4)
    layout = QVBoxLayout(box)
    layout.setContentsMargins(8, 5, 8, 5)
    layout.setSpacing(3)
    for phrase in phrases:
        layout.addWidget(Text(f"⚠ {phrase}", font(12), theme.warning, width - 20))
    return box
