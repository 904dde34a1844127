import psutil
import pytest

from clippy.agents.codex.process import Runner, runner_of


@pytest.mark.parametrize(
    ("command", "runner"),
    [
        ("codex", Runner.TERMINAL),
        ("codex -p review", Runner.TERMINAL),
        ("codex --cd app-server", Runner.TERMINAL),
        ("codex resume review", Runner.TERMINAL),
        ("codex -p review exec resume", Runner.EXEC),
        ("codex -c a=b app-server", Runner.SERVER),
    ],
)
def test_a_profile_folder_or_session_named_like_a_command_is_not_one(monkeypatch, command, runner):
    monkeypatch.setattr(psutil.Process, "cmdline", lambda _: command.split())
    assert runner_of(psutil.Process().pid) is runner
