"""Context, token use, cost and waiting time as a list of rows, for both the desktop panel and the page."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from clippy.describe.charts import Chart
from clippy.describe.cost import LIST_PRICE, cost_text, day_chart, left_out, project_chart
from clippy.describe.sessions import duration
from clippy.describe.text import one_line
from clippy.describe.usage import (
    UsageLevel,
    bars,
    by_profile,
    context_line,
    format_tokens,
    level,
    top_models,
    use_over_time,
)
from clippy.model.history import DayTimeline
from clippy.model.settings import Settings
from clippy.model.snapshot import Session
from clippy.model.usage import AgentUsage, Costs, Usage


class UsageRow(NamedTuple):
    label: str
    caption: str
    share: float | None
    level: UsageLevel | None


class Heading(NamedTuple):
    text: str


Part = UsageRow | Heading | Chart | str


def context_row(session: Session) -> UsageRow:
    context = session.context
    about = f"Context of {one_line(context.model, 60)}" if context.model else "Context"
    left = None if context.share is None else 1 - context.share
    return UsageRow(context_line(context), about, left, level(context.share))


def spend_parts(session: Session | None, usage: Usage | None, settings: Settings) -> Iterator[Part]:
    if usage is None or usage.progress is not None:
        yield Heading("Spent on this machine")
        yield UsageRow("Counting…", "Only the first count is slow", usage.progress if usage else 0, UsageLevel.CALM)
        return
    if usage.costs and usage.costs.total.tokens:
        yield from _cost_totals(usage.costs, session)
    agent = session.agent if session else None
    for spend in sorted(by_profile(usage), key=lambda spend: (not _is_own(spend, session), spend.agent != agent)):
        own = _is_own(spend, session)
        if own or spend.week or spend.allowances:
            yield Heading(f"{spend.agent_label}, {'this profile' if own and spend.folder else 'all sessions'}")
            yield from _token_parts(spend, settings, usage.at)
    if rows := usage.unreadable_rows:
        noun = "row" if rows == 1 else "rows"
        yield f"{rows:,} unreadable {noun} left out."


def _cost_totals(costs: Costs, session: Session | None) -> Iterator[Part]:
    if session and (own := costs.sessions.get(session.id)):
        label = f"Cost of this session · {cost_text(own)}"
        yield UsageRow(label, f"{format_tokens(own.tokens)} tokens, with any subagents", None, None)
    yield _cost_heading(costs)
    yield from filter(None, (left_out(costs.total), f"{LIST_PRICE} The board has it by day and by project."))


def _cost_heading(costs: Costs) -> Heading:
    return Heading(f"Cost of the last 7 days · {cost_text(costs.total)}")


def cost_parts(costs: Costs) -> Iterator[Part]:
    """For the board."""
    yield _cost_heading(costs)
    if costs.total.known_usd:
        yield day_chart(costs)
        yield project_chart(costs)
    yield from filter(None, (left_out(costs.total), LIST_PRICE))


def _token_parts(spend: AgentUsage, settings: Settings, now: float) -> Iterator[Part]:
    """A bar for each real limit. The windows that have none share one line, above a chart of use over time."""
    shown = bars(spend, settings, now)
    for bar in shown:
        if bar.has_limit:
            label = bar.label if bar.tokens is None else f"{bar.label} · {format_tokens(bar.tokens)} tokens"
            yield UsageRow(label, bar.caption, bar.share, bar.level)
            if bar.forecast:
                yield bar.forecast
    if unlimited := [f"{bar.label}: {format_tokens(bar.tokens or 0)}" for bar in shown if not bar.has_limit]:
        yield UsageRow(" · ".join(unlimited), "Tokens, with no limit known", None, None)
        if spend.hourly and not any(bar.has_limit for bar in shown):
            yield use_over_time(spend, now)
    if models := top_models(spend):
        yield "Most used: " + ", ".join(f"{model} {format_tokens(tokens)}" for model, tokens in models)


def _is_own(spend: AgentUsage, session: Session | None) -> bool:
    if session is None or session.agent != spend.agent:
        return False
    if not spend.folder:
        return True
    return not session.host and any(PurePath(session.transcript).is_relative_to(place) for place in spend.places)


def waiting_parts(day: DayTimeline) -> Iterator[Part]:
    if day.problem:
        yield day.problem
    elif day.at:
        yield Heading(f"Agents waited {duration(day.waited_secs)} on you today")
