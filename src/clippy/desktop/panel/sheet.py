from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from clippy.describe.sessions import duration, who
from clippy.describe.text import one_line
from clippy.describe.usage import BarKind, Level, bars, context_line, format_tokens, level, top_models
from clippy.desktop.cards.body import Body
from clippy.desktop.cards.sheet import Sheet
from clippy.desktop.cards.widgets import Kind, Text, elided, row
from clippy.desktop.panel.meter import Meter
from clippy.desktop.theme import CARD_WIDTH, PAPERCLIP_COLOUR, Theme, font
from clippy.model.history import Day
from clippy.model.settings import Settings
from clippy.model.snapshot import Session
from clippy.model.usage import Usage


class _Gauge(NamedTuple):
    label: str
    caption: str
    share: float | None
    level: Level | None


class _Heading(NamedTuple):
    text: str


_Part = _Gauge | _Heading | str


class PanelSheet(Sheet):
    def __init__(self, session: Session | None, theme: Theme, close: Callable[[], object]) -> None:
        super().__init__(theme, session.colour if session else PAPERCLIP_COLOUR)
        self.setAccessibleName("How it is going")
        self._who = Text("", font(12, bold=True), theme.ink)
        self._state = Text("", font(16, bold=True), theme.ink)
        self._activity = Text("", font(), theme.faint)
        top = row(self._who)
        top.addWidget(self.button("Close", Kind.PLAIN_SMALL, close))
        self.column.addLayout(top)
        self.column.addWidget(self._state)
        self.column.addWidget(self._activity)
        self._parts: list[_Part] = []
        self._area = QScrollArea()  # it scrolls only on a screen too small for it
        self._area.setAccessibleName("Figures")
        self._figures = Body(self._area, 0, theme)
        self.tallest_body = 10_000
        self.add_body(self._figures)
        self.column.addWidget(self.waiting)

    def show_figures(
        self, session: Session | None, usage: Usage | None, day: Day, settings: Settings, problem: str
    ) -> None:
        self._who.say(elided(who(session) if session else "Clippy", self._who.font(), CARD_WIDTH - 64))
        self._state.say(f"{session.name} · {session.state}" if session else "All sessions")
        self._activity.say(elided(session.activity if session else "on this machine", font(), CARD_WIDTH))
        parts = [*_context(session), *_spend(session, usage, settings), *_waiting(day), *filter(None, [problem])]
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

    def _widget(self, part: _Part) -> QWidget:
        match part:
            case _Gauge():
                return Meter(*part, self.theme)
            case _Heading(text):
                rule = f"border-top: 1px solid {self.theme.line}; padding-top: 7px; margin-top: 3px;"
                heading = Text(text, font(13, bold=True), self.theme.ink, style=rule)
                heading.setIndent(0)
                return heading
        return Text(one_line(part, 300), font(11), self.theme.faint)


def _context(session: Session | None) -> Iterator[_Part]:
    if session:
        context = session.context
        about = f"Context of {one_line(context.model, 60)}" if context.model else "Context"
        yield _Gauge(context_line(context), about, context.share, level(context.share))


def _spend(session: Session | None, usage: Usage | None, settings: Settings) -> Iterator[_Part]:
    if usage is None or usage.progress is not None:
        yield _Heading("Spent on this machine")
        yield _Gauge("Counting…", "Only the first count is slow", usage.progress if usage else 0, Level.CALM)
        return
    own = session and session.agent
    for spend in sorted(usage.spend, key=lambda spend: spend.agent != own):
        if spend.agent == own or spend.week or spend.allowances:
            yield _Heading(f"{spend.agent_label}, all sessions")
            for bar in bars(spend, settings, usage.at):
                label = bar.label if bar.tokens is None else f"{bar.label} · {format_tokens(bar.tokens)} tokens"
                yield _Gauge(label, bar.caption, bar.share, None if bar.kind is BarKind.SHARE_OF_WEEK else bar.level)
            if models := top_models(spend):
                yield "Most used: " + ", ".join(f"{model} {format_tokens(tokens)}" for model, tokens in models)
    if rows := usage.unreadable_rows:
        yield f"{rows:,} unreadable row{'s' * (rows != 1)} left out."


def _waiting(day: Day) -> Iterator[_Part]:
    if day.problem:
        yield day.problem
    elif day.at:
        yield _Heading(f"Agents waited {duration(day.waited_secs)} on you today")
