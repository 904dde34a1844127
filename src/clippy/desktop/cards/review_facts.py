"""What a review's turn changed, and which of its commands failed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from clippy.describe import keys
from clippy.describe.changes import failed_command_lines, summary_line, summary_notes
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, row
from clippy.desktop.theme import CARD_WIDTH, Theme, font
from clippy.model.cards import Review

MAX_FAILED = 3  # the reader lists them all


class ReviewFacts(QWidget):
    opened = Signal()

    def __init__(self, theme: Theme, colour: str) -> None:
        super().__init__()
        self.button = Button("", Kind.PLAIN_SMALL, theme, colour, keys=keys.CHANGES.letter.upper())
        self.button.setAccessibleDescription("Show the changes")
        self.button.clicked.connect(self.opened)
        self._notes = Text("", font(12), theme.warning)
        self._failed = Text("", font(12, bold=True), theme.danger)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self._notes)
        column.addWidget(self._failed)
        column.addLayout(row(self.button, packed=True))

    def show_review(self, review: Review) -> None:
        failed = [elided(line[:400], self._failed.font(), CARD_WIDTH) for line in failed_command_lines(review)]
        if len(failed) > MAX_FAILED:
            failed[MAX_FAILED - 1 :] = [f"{len(failed) - MAX_FAILED + 1} more commands failed"]
        notes = summary_notes(review.changes) if review.changes else []
        for label, lines in (self._notes, notes), (self._failed, failed):
            label.show_text("\n".join(lines))
            label.setHidden(not lines)
        self.button.set_label(summary_line(review.changes) if review.changes else "Changes")
        self.button.setHidden(review.changes is None)
        self.setHidden(not (review.changes or failed))
        self.updateGeometry()
