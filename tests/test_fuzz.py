"""A small sample of what `make soak` gives each parser. Any error but a ClippyError fails."""

import json
import random
from contextlib import suppress
from itertools import count

import pytest

from clippy.agents.openclaw.config import parse_json5
from clippy.hooks.change import MAX_BYTES
from clippy.model import ClippyError
from tests.kit.mutations import mutated, oversized
from tests.kit.parsers import acp_messages, config, parsers

PARSERS = parsers()


@pytest.mark.parametrize("name", sorted(PARSERS.keys() - {"pack image"}))
def test_damaged_and_deeply_nested_input_is_read_or_refused(name, tmp_path):
    chance, cases, numbers = random.Random(name), PARSERS[name], count()
    for parse, good in chance.sample(cases, min(len(cases), 16)):
        parse(tmp_path / str(next(numbers)), good)
        for data in (*(mutated(good, chance) for _ in range(30 // len(cases) + 1)), *oversized(good, 16_000)):
            with suppress(ClippyError):
                parse(tmp_path / str(next(numbers)), data)


def test_an_oversized_config_is_refused_and_left_alone(tmp_path):
    data = b"{%b}" % (b" " * MAX_BYTES)
    with pytest.raises(ClippyError, match="over the limit of 2 MiB"):
        config(tmp_path, data)
    assert (tmp_path / "settings.json").read_bytes() == data


def test_a_run_of_unclosed_comments_is_refused_without_a_search_from_each():
    with pytest.raises(ValueError, match="Unclosed"):
        parse_json5("/* " * 500_000)


def test_an_acp_usage_that_is_no_table_is_ignored(tmp_path):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"text": ""}, "_meta": {"usage": "a lot"}}
    opened = {"result": {"sessionId": "1"}}
    chunk = {"method": "session/update", "params": {"sessionId": "1", "update": update}}
    assert acp_messages(tmp_path, "\n".join(map(json.dumps, [opened, chunk])).encode()) == "1"
