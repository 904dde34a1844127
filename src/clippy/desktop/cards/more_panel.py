"""What a card shows behind More: its session, the way to its terminal, and the answers that are rarely used."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from clippy.describe import labels
from clippy.describe.sessions import is_reachable, who
from clippy.describe.text import one_line
from clippy.desktop.cards.grants import grants_body
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, row
from clippy.desktop.theme import CARD_WIDTH, GAP, Theme, font
from clippy.model.snapshot import Session


class MorePanel(QWidget):
    terminal_wanted = Signal()

    def __init__(self, granting: Sequence[Button], others: Sequence[Button], theme: Theme, colour: str) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(6)
        self._about = [Text("", font(12), theme.faint) for _ in range(2)]
        self._go = Button("", Kind.PLAIN_SMALL, theme, colour)
        self._go.clicked.connect(self.terminal_wanted)
        about, beside = QVBoxLayout(), QHBoxLayout()
        about.setSpacing(1)
        for label in self._about:
            about.addWidget(label)
        beside.addLayout(about, 1)
        beside.addWidget(self._go)
        self.column.addLayout(beside)
        self.grants = grants_body(granting, theme) if granting else None
        if self.grants:
            self.column.addWidget(self.grants)
        if others:
            self.column.addLayout(row(*others))
        self.last_tab_stop = others[-1] if others else self.grants.more if self.grants else self._go

    def set_session(self, session: Session) -> None:
        reachable = is_reachable(session)
        self._go.set_label(labels.go_to(driven=session.driven))
        self._go.setVisible(reachable)
        room = CARD_WIDTH - (self._go.sizeHint().width() + GAP if reachable else 0)
        lines = (who(session), f"“{one_line(session.prompt)}”" if session.prompt else "")
        for label, line in zip(self._about, lines, strict=True):
            label.show_text(elided(line, label.font(), room))
