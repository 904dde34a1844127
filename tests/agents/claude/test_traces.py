import json
from datetime import UTC, datetime

import pytest

from clippy.agents.claude.traces import sightings
from clippy.model.events import SeenAtRest, SeenAtWork, SeenNoDialog, Sender


@pytest.fixture
def sender(tmp_path):
    (tmp_path / "sessions").mkdir()
    (tmp_path / "projects" / "app").mkdir(parents=True)
    return Sender("s1", "claude", "", pid=7, transcript=str(tmp_path / "projects" / "app" / "s1.jsonl"))


@pytest.mark.parametrize(
    ("status", "seen"),
    [
        ({"status": "waiting"}, []),
        ({"status": "busy"}, [SeenNoDialog, SeenAtWork]),
        ({"status": "idle"}, [SeenNoDialog, SeenAtRest]),
        ({"status": "something new"}, []),
        ({"status": "idle", "sessionId": "another"}, []),
        ({"status": None}, []),
    ],
)
def test_the_status_file(sender, tmp_path, status, seen):
    (tmp_path / "sessions" / "7.json").write_text(json.dumps({"sessionId": "s1", "statusUpdatedAt": 1000} | status))
    assert list(map(type, sightings(sender))) == seen


def test_an_interrupt_in_the_transcript_counts_until_the_next_message(sender):
    def add(content):
        with open(sender.transcript, "a") as file:  # noqa: PTH123
            row = {"message": {"content": content}, "timestamp": datetime.now(UTC).isoformat()}
            file.write(json.dumps(row) + '\n{"type": "other"}\nnot json\n')

    add([{"type": "text", "text": "[Request interrupted by user]"}])
    assert list(map(type, sightings(sender))) == [SeenAtRest]
    add("go on")
    assert sightings(sender) == []
