import time
from datetime import datetime

import pytest

from clippy.client.daemon_process import stop_daemon
from clippy.features.board.limit_reset import is_usage_limit, reset_in_error, reset_in_limits
from clippy.model import ClippyError
from clippy.model.board import ResumeRequest
from clippy.model.usage import PlanLimit
from clippy.routes.board import ENDED, RESUME
from tests.kit.payloads import captured
from tests.kit.waiting import until

NOW = datetime(2026, 12, 30, 16, 0).timestamp()


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("You've hit your session limit · resets 5:30pm", "2026-12-30T17:30"),
        ("5-hour limit reached ∙ resets 12am", "2026-12-31T00:00"),
        ("You've hit your weekly limit · resets Jan 2, 9am (UTC)", "2027-01-02T09:00+00:00"),
        ("You've hit your usage limit. Try again at Jan 3rd, 2027 3:45 PM.", "2027-01-03T15:45"),
        ("You've hit your usage limit. Try again in 2 hours 5 minutes.", "2026-12-30T18:05"),
        ("You've hit your limit · resets Feb 31, 9am", None),
        ("You've hit your limit · resets 9am (No/Where)", None),
    ],
)
def test_the_reset_is_read_from_the_error(error, expected):
    assert is_usage_limit(error)
    assert reset_in_error(error, NOW) == (expected and datetime.fromisoformat(expected).timestamp())


def test_otherwise_the_last_of_the_used_up_limits_counts():
    limits = [
        PlanLimit(300, 100, NOW, NOW + 60),
        PlanLimit(600, 100, NOW, NOW + 90),
        PlanLimit(900, 40, NOW, NOW + 999),
    ]
    assert reset_in_limits(limits, NOW) == NOW + 90
    assert not is_usage_limit("API Error: 400 context limit reached")


def test_a_limit_is_on_the_notice_and_an_ended_session_outlasts_a_restart(home, daemon):
    home.tell(captured("StopFailure", session_id="one", last_assistant_message="Usage limit: try again in 2 hours"))
    assert until(lambda: home.session().limit_resets_at) > time.time()
    assert home.item("notice").card.title.startswith("Stopped by a usage limit, which resets")
    home.tell(captured("UserPromptSubmit", session_id="one", prompt="private words"))
    assert home.session().limit_resets_at is None
    home.tell(captured("SessionEnd-prompt_input_exit", session_id="one"))
    (before,) = home.client.call(ENDED, None)
    stop_daemon(home.client)
    assert "private words" not in home.paths.ended_sessions.read_text()
    home.paths.ended_sessions.write_text(home.paths.ended_sessions.read_text(), "utf-8-sig")  # as some editors save it
    home.start_daemon()
    (after,) = home.client.call(ENDED, None)
    assert (after.session.id, after.session.ended, after.session.since) == ("one", True, before.session.since)
    with pytest.raises(ClippyError, match="no conversation to resume"):
        home.client.call(RESUME, ResumeRequest("one"))
    home.configure("history = false")
    until(lambda: not home.paths.ended_sessions.exists())
    assert home.client.call(ENDED, None) == []
