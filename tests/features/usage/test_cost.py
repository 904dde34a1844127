import json
import sqlite3
import time
from argparse import ArgumentTypeError
from contextlib import closing

import pytest

from clippy.features.usage import scan
from clippy.features.usage.prices import PriceList, Rates
from clippy.features.usage.refresh import read_index, refresh_usage
from clippy.model.settings import LongContextPrices, ModelPrice, TokenPrices
from clippy.model.usage import CostQuery
from clippy.routes.usage import COST
from clippy.store.settings import load_settings
from clippy.tui.since import start_time
from tests.kit.transcripts import codex_record, line, write
from tests.kit.waiting import until

AT = time.time() - 600
MILLION = 1_000_000
OPUS, SONNET = "claude-opus-5", "claude-sonnet-4-5-20250929"  # $5 and $25; $3 and $15, more above 200k


def reply(key, model=OPUS, at=AT, row=None, **usage):
    message = {"id": key, "model": model, "usage": usage}
    return line(at, type="assistant", message=message, **{"cwd": "/dev/shop"} | (row or {}))


@pytest.fixture
def transcript(home):
    return lambda name, *rows: write(home.root / f".claude/projects/app/{name}.jsonl", b"".join(rows))


@pytest.fixture
def costs(home, refresh):
    return lambda **prices: refresh_usage(home.paths, prices=prices).costs


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        ({"input_tokens": MILLION, "output_tokens": MILLION}, 30),
        ({"cache_read_input_tokens": MILLION}, 0.5),
        ({"cache_creation_input_tokens": MILLION}, 6.25),
        ({"cache_creation_input_tokens": 2 * MILLION, "cache_creation": {"ephemeral_1h_input_tokens": MILLION}}, 16.25),
        ({"output_tokens": MILLION, "speed": "fast"}, 50),
        ({"output_tokens": MILLION, "speed": "standard", "server_tool_use": {"web_search_requests": 100}}, 26),
        ({"output_tokens": MILLION, "speed": "warp"}, None),
    ],
)
def test_each_kind_of_token_has_its_own_price(transcript, costs, usage, usd):
    transcript("s", reply("a", **usage) * 2)
    assert costs().total.usd == usd


def test_the_long_context_tier_applies_to_each_request_alone(transcript, costs):
    short = [reply(key, SONNET, input_tokens=200_000) for key in "ab"]
    transcript("s", *short)
    assert costs().total.usd == 1.2
    transcript("s", *short, reply("c", SONNET, input_tokens=1, cache_read_input_tokens=200_000, output_tokens=MILLION))
    assert costs().total.usd == pytest.approx(1.2 + 0.000006 + 0.12 + 22.5)


@pytest.mark.parametrize("model", ["claude-opus-4-10", "claude-sonnet-4-5-1", "claude-haiku-4-5-turbo", "opus", ""])
def test_a_new_model_never_gets_the_price_of_an_older_one(model):
    assert PriceList({}).rates(model, "", 0, int(AT)) == Rates()


@pytest.mark.parametrize(
    "model", [SONNET, "Claude-Sonnet-4.5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5[1m]"]
)
def test_a_model_is_known_by_its_other_spellings(model):
    assert PriceList({}).rates(model, "", 0, int(AT)).output == 15 / MILLION


def test_settings_add_and_override_prices_with_no_new_scan(transcript, costs):
    transcript("old", reply("a", input_tokens=MILLION, output_tokens=MILLION), reply("b", "new", output_tokens=MILLION))
    transcript("long", reply("c", "new", input_tokens=1001))
    transcript("fast", reply("d", "new", output_tokens=MILLION, speed="fast"))
    total = costs().total
    assert (total.usd, total.known_usd, total.unpriced) == (None, 30, {"new": MILLION + 1001, "new (fast)": MILLION})
    assert costs(new=ModelPrice(output=2)).total.unpriced == {"new (fast)": MILLION, "new": 1001}
    new = ModelPrice(output=2, fast=TokenPrices(output=4), long=LongContextPrices(input=1000, above=1000))
    found = costs(new=new, **{OPUS: ModelPrice(input=1)}).sessions
    assert {key: cost.usd for key, cost in found.items()} == {"old": 28, "fast": 4, "long": 1.001}


def test_a_bad_price_is_named_and_the_rest_are_kept(tmp_path):
    text = '[prices."a.b"]\nInput = "3"\noutput = -1\ncache_read = nan\nfast = { output = 9, oops = 1 }\n'
    settings, problems = load_settings(write(tmp_path / "settings.toml", text.encode()), {})
    assert settings.prices == {"a.b": ModelPrice(input=3, fast=TokenPrices(output=9))}
    assert len(problems) == 3
    assert "prices.a.b.output = -1 is ignored: give a number from 0" in problems[0]


def test_the_agents_own_cost_fills_in_only_for_an_unknown_price(transcript, costs):
    def running_cost(tokens, guessed=False):
        by_model = {"new[1m]": {"outputTokens": tokens, "costUSD": 3}}
        return line(AT, type="cost-state", modelUsage=by_model, hasUnknownModelCost=guessed)

    transcript("listed", reply("a", output_tokens=MILLION, row={"costUSD": 7}))
    transcript("row", reply("b", "new", output_tokens=5, row={"costUSD": 7}))
    transcript("running", reply("c", "new", output_tokens=10), running_cost(10))
    transcript("outdated", running_cost(5), reply("d", "new", output_tokens=10))
    transcript("guessed", reply("e", "new", output_tokens=10), running_cost(10, guessed=True))
    found = {key: cost.usd for key, cost in costs().sessions.items()}
    assert found == {"listed": 25, "row": 7, "running": 3, "outdated": None, "guessed": None}


def test_a_session_has_its_subagents_and_its_earlier_days(transcript, costs):
    transcript("s", reply("a", at=AT - 20 * 86_400, output_tokens=MILLION), reply("b", output_tokens=MILLION))
    transcript("s/subagents/agent-1", reply("c", output_tokens=MILLION, row={"cwd": "/dev/elsewhere"}))
    transcript("t", reply("d", input_tokens=MILLION, row={"cwd": "/dev/shop/.claude/worktrees/fix"}))
    found = costs()
    assert {key: cost.usd for key, cost in found.sessions.items()} == {"s": 75, "t": 5}
    assert [(cost.key, cost.usd) for cost in found.projects] == [("shop", 55)]
    assert (len(found.days), sum(day.usd for day in found.days)) == (7, 55)


def test_codex_follows_its_service_tier_and_its_subagents(home, costs):
    def record(key):
        return codex_record(key, AT, (100_000, 0, 0, 0)).replace(b'"gpt"', b'"gpt-5.4"')

    def tier(name):
        payload = {"type": "thread_settings_applied", "thread_settings": {"service_tier": name}}
        return line(AT, type="event_msg", payload=payload)

    folder, spawn = home.root / ".codex/sessions/2026/01/01", {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}
    meta = line(AT, type="session_meta", payload={"id": "p", "cwd": "/dev/api"})
    write(folder / "rollout-p.jsonl", meta + tier("priority") + record("a") + tier(None) + record("b"))
    write(folder / "rollout-c.jsonl", line(AT, type="session_meta", payload={"id": "c", "source": spawn}) + record("c"))
    found = costs()
    assert [(cost.key, cost.usd) for cost in (*found.sessions.values(), *found.projects)] == [("p", 1), ("api", 1)]


def test_a_deleted_transcript_leaves_the_cost(transcript, costs):
    gone = transcript("s", reply("a", output_tokens=MILLION))
    assert costs().total.usd == 25
    gone.unlink()
    assert costs().total.tokens == 0


def test_an_index_of_version_2_is_upgraded(home, transcript, costs):
    transcript("s", reply("a", output_tokens=MILLION, speed="fast"))
    costs()
    (index,) = home.paths.usage.glob("*.sqlite")
    with closing(sqlite3.connect(index)) as db:
        db.executescript("""DROP TABLE costs; DROP TABLE stale_costs; DROP TABLE cost_rule;
            ALTER TABLE files DROP COLUMN summary; UPDATE responses SET mode = ''; PRAGMA user_version = 2""")
    assert costs().total.usd == 50


def test_a_longer_range_reads_older_files_once(home, transcript, refresh, monkeypatch):
    transcript("s", reply("a", output_tokens=1))
    later = time.time() + 30 * 86_400

    def files(**options):
        return read_index(home.paths, lambda index, *_: len(index.summaries()), lambda _: None, later, **options)

    assert (files(), files(since=0)) == (0, 1)
    monkeypatch.delattr(scan, "open_transcript")
    assert (files(), files(since=0)) == (1, 1)


def test_since_takes_an_age_or_a_date():
    assert start_time(" 2D ") == pytest.approx(time.time() - 2 * 86_400, abs=60)
    assert time.localtime(start_time("2026-01-31"))[:5] == (2026, 1, 31, 0, 0)
    assert start_time("all") == start_time("999999w") == 0
    for bad in ("7", "-1d", "2026-13-01", ""):
        with pytest.raises(ArgumentTypeError):
            start_time(bad)


def test_the_command_needs_no_daemon_and_says_what_it_leaves_out(home, transcript):
    old = reply("z", at=AT - 9 * 86_400, output_tokens=MILLION)
    transcript("s", old, reply("a", output_tokens=MILLION), reply("b", "new\x1b[2J", output_tokens=5))
    assert json.loads(home.ok("cost", "--by", "model", "--since", "all", "--json")) == [
        {"key": OPUS, "tokens": 2 * MILLION, "usd": 50},
        {"key": "new\x1b[2J", "tokens": 5, "usd": None},
    ]
    shown = home.ok("cost", "--by", "project")
    assert all(text in shown for text in ("shop", "$25.00+", "█", "leaves out 5 tokens of new", "list prices"))
    assert "\x1b" not in shown


def test_the_daemon_prices_the_sessions_that_are_asked_for(home, daemon, transcript):
    transcript("s", reply("a", output_tokens=MILLION))
    transcript("other", reply("b", input_tokens=MILLION))
    found = until(lambda: home.client.call(COST, CostQuery(("s", "absent"))).costs, 60)
    assert (found.total.usd, {key: cost.usd for key, cost in found.sessions.items()}) == (30, {"s": 25})
    assert home.client.usage().costs is None
