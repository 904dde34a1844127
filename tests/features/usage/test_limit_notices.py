import asyncio
import time

from clippy.daemon.engine import Engine
from clippy.features.usage import limit_notices
from clippy.features.usage.limit_notices import LimitNotices, due_notices
from clippy.model.settings import Settings
from clippy.model.usage import AgentUsage, PlanLimit, Tokens, Usage
from tests.kit.payloads import captured
from tests.kit.transcripts import claude_row, line, write
from tests.kit.waiting import until

NOW = 1_800_000_000


def titles(told, at, percent, resets_at):
    spend = AgentUsage("codex", "Codex", allowances=(PlanLimit(300, percent, at, resets_at),))
    return [notice.title for notice in due_notices(Usage(at, (spend,)), Settings(), told)]


def test_an_allowance_is_told_once_in_each_window():
    told = {}
    assert titles(told, NOW, 79, NOW + 3600) == []
    assert titles(told, NOW + 60, 80, NOW + 3600) == ["Codex has used 80% of its plan limit"]
    assert titles(told, NOW + 120, 100, NOW + 3602) == titles(told, NOW + 3601, 100, NOW + 3602) == []
    assert titles(told, NOW + 9000, 100, NOW + 21_600) == ["Codex has used up its plan limit"]


def test_a_budget_is_told_once_and_no_limit_never():
    usage, told = Usage(NOW, (AgentUsage("claude", "Claude Code", {"m": Tokens(90)}, {"m": Tokens(90)}),)), {}
    assert due_notices(usage, Settings(), told) == []
    assert [len(due_notices(usage, Settings(week_budget=size), told)) for size in (100, 100, 110)] == [1, 0, 1]


def test_a_restart_does_not_repeat_a_notice_and_checks_end_with_the_activity(home, refresh, monkeypatch):
    now = time.time()
    limits = {"primary": {"used_percent": 85, "window_minutes": 300, "resets_at": now + 3600}}
    row = line(now, type="event_msg", payload={"type": "token_count", "rate_limits": limits})
    write(home.root / f".codex/sessions/{time.strftime('%Y/%m/%d')}/rollout-t.jsonl", row)
    monkeypatch.setattr(limit_notices, "SETTLE_SECS", 0)
    monkeypatch.setattr(limit_notices, "PAUSE_SECS", 0)

    async def run_daemon():
        engine = Engine(Settings())
        LimitNotices(engine, home.paths, count=None).check_soon()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        return [item.card for item in engine.snapshot().items]

    (card,) = asyncio.run(run_daemon())
    assert "At this pace it runs out around" in card.detail
    assert asyncio.run(run_daemon()) == []


def test_a_hook_brings_the_notice_for_a_budget(home):
    write(home.paths.settings, b"five_hour_budget = 100\n")
    transcript = write(home.root / ".claude/projects/app/s.jsonl", claude_row("a", time.time() - 5, (85, 0, 0, 0)))
    home.start_daemon()
    home.tell(captured("UserPromptSubmit", transcript_path=str(transcript)))
    (item,) = until(lambda: home.client.snapshot().items, 60)
    assert item.card.title == "Claude Code has used 85% of your budget"
