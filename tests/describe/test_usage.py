import pytest

from clippy.describe.usage import BarKind, UsageLevel, bars, context_line, format_tokens, level, top_models
from clippy.model.settings import Settings
from clippy.model.usage import AgentUsage, ContextUsage, PlanLimit, Tokens

NOW = 1_800_000_000


def spend(*allowances: PlanLimit) -> AgentUsage:
    week = {"claude-sonnet-5": Tokens(100, 150), "claude-opus-5": Tokens(750), "unused": Tokens()}
    return AgentUsage("claude", "Claude Code", {"claude-opus-5": Tokens(100)}, week, allowances, ("Opus",))


@pytest.mark.parametrize(
    ("count", "text"),
    [(999, "999"), (3280, "3.3k"), (9999, "10k"), (999_499, "999k"), (999_500, "1.0M"), (999_600_000, "1.0B")],
)
def test_tokens_round_into_the_next_unit(count, text):
    assert format_tokens(count) == text


def test_context_has_a_share_only_when_its_window_is_known():
    assert context_line(ContextUsage("m", 340_000, 1_000_000)) == "66% of context left · 660k of 1.0M"
    assert context_line(ContextUsage("m", 340_000)) == "340k so far · room left unknown"
    assert context_line(ContextUsage("m", 210_000, 200_000)) == "0% of context left · 0 of 200k"
    assert [level(share) for share in (None, 0.6, 0.61, 0.85, 0.86)] == ["calm", "calm", "amber", "amber", "red"]


def test_models_are_ranked_by_the_week():
    assert top_models(spend()) == [("claude-opus-5", 750), ("claude-sonnet-5", 250)]


def test_with_no_limit_known_bars_are_calm_shares_of_the_week():
    shown = bars(spend(), Settings(), NOW)
    assert [(bar.label, bar.share) for bar in shown] == [("5 hours", 0.1), ("Week", 1), ("Opus week", 0.75)]
    assert {(bar.kind, bar.level) for bar in shown} == {(BarKind.SHARE_OF_WEEK, UsageLevel.CALM)}
    assert [bar.share for bar in bars(AgentUsage("codex", "Codex"), Settings(), NOW)] == [0, 0]


def test_an_allowance_comes_before_a_budget_until_its_window_resets():
    figures, settings = spend(PlanLimit(300, 90, NOW - 180, NOW + 60)), Settings(five_hour_budget=80)
    bar = bars(figures, settings, NOW)[0]
    assert (bar.kind, bar.share, bar.level, bar.tokens) == (BarKind.ALLOWANCE, 0.9, UsageLevel.RED, 100)
    assert bar.caption.startswith("90% of the plan limit · resets ")
    assert bar.caption.endswith("read 3 min ago")
    bar = bars(figures, settings, NOW + 60)[0]
    assert (bar.kind, bar.share, bar.caption) == (BarKind.BUDGET, 1, "125% of your budget of 80")


def test_other_windows_are_labelled_by_their_minutes():
    others = PlanLimit(43200, 5, NOW), PlanLimit(None, 5, NOW), PlanLimit(60, 5, NOW - 3600)
    assert [bar.label for bar in bars(spend(*others), Settings(), NOW)[3:]] == ["30 days", "Limit"]
