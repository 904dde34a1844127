"""Formats context size, token use and plan limits. Times are seconds since the epoch."""

import time
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from clippy.describe.charts import Chart, ChartBar, shares
from clippy.describe.text import one_line
from clippy.describe.usage_forecast import allowance_runs_out, budget_runs_out
from clippy.model.cards import Notice
from clippy.model.settings import Settings
from clippy.model.usage import AgentUsage, ContextUsage, PlanLimit, Tokens, Usage

HOUR, DAY = 60, 24 * 60  # in minutes, as agents give their windows
FIVE_HOURS, WEEK = 5 * HOUR, 7 * DAY
AMBER_PAST, RED_PAST = 0.60, 0.85
COLUMN_HOURS = 3


class UsageLevel(StrEnum):
    CALM = "calm"
    AMBER = "amber"
    RED = "red"


class BarKind(StrEnum):
    ALLOWANCE = "allowance"
    BUDGET = "budget"
    SHARE_OF_WEEK = "share-of-week"  # it measures no limit, so no view draws it as a bar


class UsageBar(NamedTuple):
    label: str
    share: float  # from 0 to 1
    kind: BarKind
    caption: str
    tokens: int | None = None  # spent on this machine; None for a window that is not counted here
    forecast: str = ""
    ends_at: float = 0  # when a limit resets, or else when all that it holds now has left its window
    budget: int = 0

    @property
    def has_limit(self) -> bool:
        return self.kind is not BarKind.SHARE_OF_WEEK

    @property
    def level(self) -> UsageLevel:
        return level(self.share) if self.has_limit else UsageLevel.CALM


def format_tokens(count: int) -> str:
    """`950`, `3.3k`, `660k`, `1.0M`, `120M`."""
    if count < 1000:
        return str(count)
    for unit, size, decimal_below in (("k", 10**3, 9.95), ("M", 10**6, 99.95)):
        if (amount := count / size) < 999.5:
            return f"{amount:.1f}{unit}" if amount < decimal_below else f"{amount:.0f}{unit}"
    return f"{count / 10**9:.1f}B"


def context_left(context: ContextUsage) -> str:
    """`62% of context left`, or "" while that is unknown."""
    return "" if context.share is None else f"{1 - context.share:.0%} of context left"


def context_line(context: ContextUsage) -> str:
    if context.used is None:
        return f"{format_tokens(context.window)} window · not measured yet" if context.window else "Not measured yet"
    if not context.window:
        return f"{format_tokens(context.used)} so far · room left unknown"
    left = format_tokens(max(0, context.window - context.used))
    return f"{context_left(context)} · {left} of {format_tokens(context.window)}"


def level(share: float | None) -> UsageLevel:
    if share is None or share <= AMBER_PAST:
        return UsageLevel.CALM
    return UsageLevel.AMBER if share <= RED_PAST else UsageLevel.RED


def by_profile(usage: Usage) -> list[AgentUsage]:
    """One for each agent, or for each of its profiles if it has several."""
    return [profile for spend in usage.spend for profile in spend.profiles or (spend,)]


def top_models(spend: AgentUsage, limit: int = 3) -> list[tuple[str, int]]:
    """The week's most used models, each with its tokens."""
    ranked = sorted(spend.week.items(), key=lambda each: (-each[1].total, each[0]))
    return [(one_line(model, 60), tokens.total) for model, tokens in ranked[:limit] if tokens.total]


def bars(spend: AgentUsage, settings: Settings, now: float) -> list[UsageBar]:
    """The five hours, the week and each family's week, then any other window that the agent reports."""
    week = _total(spend.week)
    counted = [
        (FIVE_HOURS, "", _total(spend.five_hours), settings.five_hour_budget),
        (WEEK, "", week, settings.week_budget),
        *((WEEK, family, _total(spend.week, family), settings.family_week_budget) for family in spend.families),
    ]
    current = sorted((each for each in spend.allowances if _is_current(each, now)), key=lambda each: each.read_at)
    allowances = {(each.minutes, each.family.lower()): each for each in current}
    shown = []
    for minutes, family, tokens, budget in counted:
        label = _label(minutes, family)
        if allowance := allowances.pop((minutes, family.lower()), None):
            shown.append(_allowance_bar(allowance, now, tokens))
        elif budget:
            caption = f"{tokens / budget:.0%} of your budget of {format_tokens(budget)}"
            hourly = spend.hourly.get(family, ())[-minutes // HOUR :]
            forecast = _forecast(budget_runs_out(budget - tokens, _total(spend.last_hour, family), hourly, now), now)
            share, ends_at = min(1, tokens / budget), now + 60 * minutes
            shown.append(UsageBar(label, share, BarKind.BUDGET, caption, tokens, forecast, ends_at, budget))
        else:
            share = min(1, tokens / week) if week else 0
            shown.append(UsageBar(label, share, BarKind.SHARE_OF_WEEK, "no limit known", tokens))
    return shown + [_allowance_bar(each, now) for each in allowances.values()]


def use_over_time(spend: AgentUsage, now: float) -> Chart:
    """The week's tokens, a few hours to a column."""
    hourly = spend.hourly.get("", ())
    sums = [sum(hourly[start : start + COLUMN_HOURS]) for start in range(0, len(hourly), COLUMN_HOURS)]
    first_hour = int(now / 3600) - len(hourly) + 1
    columns = []
    for number, (tokens, share) in enumerate(zip(sums, shares(sums), strict=True)):
        label = time.strftime("%a %H:%M", time.localtime(3600 * (first_hour + number * COLUMN_HOURS)))
        detail = f"{format_tokens(tokens)} tokens in the {COLUMN_HOURS} hours from {label}" if tokens else ""
        columns.append(ChartBar(label, format_tokens(tokens), share, detail))
    return Chart("Tokens over time", tuple(columns), ends=("7 days ago", "now"))


def limit_notice(spend: AgentUsage, bar: UsageBar) -> Notice:
    state = "has used up" if bar.share >= 1 else f"has used {bar.share:.0%} of"
    title = f"{spend.agent_label} {state} {'your budget' if bar.budget else 'its plan limit'}"
    return Notice(title, f"{bar.label}: {bar.caption}. {bar.forecast}".rstrip())


def _forecast(runs_out_at: float | None, now: float) -> str:
    if runs_out_at is None:
        return ""
    when = "any moment now" if runs_out_at < now + 60 else f"around {_moment(runs_out_at, now)}"
    return f"At this pace it runs out {when}."


def _total(by_model: Mapping[str, Tokens], family: str = "") -> int:
    return sum(tokens.total for model, tokens in by_model.items() if family.lower() in model.lower())


def _is_current(allowance: PlanLimit, now: float) -> bool:
    """Whether the window has not reset yet. With no reset time, it has surely reset after its own length."""
    return now < _end(allowance)


def _end(allowance: PlanLimit) -> float:
    if allowance.resets_at is not None:
        return allowance.resets_at
    return allowance.read_at + 60 * (allowance.minutes or DAY)


def _allowance_bar(allowance: PlanLimit, now: float, tokens: int | None = None) -> UsageBar:
    parts = [f"{allowance.used_percent:.0f}% of the plan limit"]
    if allowance.resets_at is not None:
        parts.append(f"resets {_moment(allowance.resets_at, now)}")
    parts.append(f"read {ago(now - allowance.read_at)}")
    share = max(0, min(1, allowance.used_percent / 100))
    label, forecast = _label(allowance.minutes, allowance.family), _forecast(allowance_runs_out(allowance, now), now)
    return UsageBar(label, share, BarKind.ALLOWANCE, " · ".join(parts), tokens, forecast, _end(allowance))


def _label(minutes: int | None, family: str) -> str:
    window = _window(minutes) if minutes else "limit"
    return f"{one_line(family, 30)} {window}" if family else window.capitalize()


def _window(minutes: int) -> str:
    units = (("week", WEEK), ("day", DAY), ("hour", HOUR), ("minute", 1))
    unit, count = next((unit, minutes // size) for unit, size in units if minutes % size == 0)
    return unit if count == 1 else f"{count} {unit}s"


def _moment(at: float, now: float) -> str:
    try:
        then = time.localtime(at)
    except (OverflowError, OSError, ValueError):
        return "at an unknown time"
    if then[:3] == time.localtime(now)[:3]:
        return time.strftime("%H:%M", then)
    return time.strftime("%a %H:%M" if at - now < 6 * DAY * 60 else "%d %b %H:%M", then)


def ago(seconds: float) -> str:
    minutes = int(seconds // 60)
    if minutes < 1:
        return "just now"
    if minutes < HOUR:
        return f"{minutes} min ago"
    return f"{minutes // HOUR} h ago" if minutes < 2 * DAY else f"{minutes // DAY} days ago"
