from collections.abc import Callable

from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from clippy.describe import labels
from clippy.describe.charts import Chart
from clippy.describe.sessions import plain_activity, who
from clippy.describe.text import one_line
from clippy.describe.usage_rows import Heading, Part, UsageRow, context_row, spend_parts, waiting_parts
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.body import Body
from clippy.desktop.cards.widgets import Kind, Text, elided, row
from clippy.desktop.chart import ChartWidget
from clippy.desktop.panel.usage_bar import UsageBarWidget
from clippy.desktop.theme import CARD_WIDTH, PAPERCLIP_COLOUR, Theme, font
from clippy.model.history import DayTimeline
from clippy.model.settings import Settings
from clippy.model.snapshot import Session
from clippy.model.usage import Usage


class PanelContent(BalloonContent):
    def __init__(self, session: Session | None, theme: Theme, close: Callable[[], object]) -> None:
        super().__init__(theme, session.colour if session else PAPERCLIP_COLOUR)
        self.setAccessibleName(f"{labels.USAGE} panel")
        self._who = Text("", font(12, bold=True), theme.ink)
        self._state = Text("", font(16, bold=True), theme.ink)
        self._activity = Text("", font(), theme.faint)
        top = row(self._who)
        top.addWidget(self.button("Close", Kind.PLAIN_SMALL, close))
        self.column.addLayout(top)
        self.column.addWidget(self._state)
        self.column.addWidget(self._activity)
        self._parts: list[Part] = []
        self._area = QScrollArea()  # it scrolls only on a screen too small for it
        self._area.setAccessibleName("Figures")
        self._figures = Body(self._area, 0, theme)
        self.tallest_body = 10_000
        self.add_body(self._figures)
        self.column.addWidget(self.waiting)

    def show_figures(
        self, session: Session | None, usage: Usage | None, day: DayTimeline, settings: Settings, problem: str
    ) -> None:
        self._who.show_text(elided(who(session) if session else "Clippy", self._who.font(), CARD_WIDTH - 64))
        self._state.show_text(f"{session.name} · {labels.STATES[session.state]}" if session else "All sessions")
        self._activity.show_text(elided(plain_activity(session) if session else "on this machine", font(), CARD_WIDTH))
        context = [context_row(session)] if session else []
        parts: list[Part] = [
            *context,
            *spend_parts(session, usage, settings),
            *waiting_parts(day),
            *filter(None, [problem]),
        ]
        if parts != self._parts:
            self._parts = parts
            content = QWidget()
            content.setObjectName("options")
            column = QVBoxLayout(content)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(5)
            for part in parts:
                column.addWidget(self._widget(part))
            self._area.setWidget(content)
            self._figures.natural_height = column.sizeHint().height()
            self.reshaped.emit()

    def _widget(self, part: Part) -> QWidget:
        match part:
            case UsageRow():
                return UsageBarWidget(*part, self.theme)
            case Chart():
                return ChartWidget(part, self.theme)
            case Heading(text):
                rule = f"border-top: 1px solid {self.theme.line}; padding-top: 7px; margin-top: 3px;"
                heading = Text(text, font(13, bold=True), self.theme.ink, style=rule)
                heading.setIndent(0)
                return heading
        return Text(one_line(part, 300), font(11), self.theme.faint)
