"""The panel and the name label, with real input."""

import json
import time

import pytest

from clippy.desktop.theme import LEVELS
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until


def spend(transcript, message_id, tokens):
    message = {"id": message_id, "model": "claude-opus-5-6", "usage": {"input_tokens": tokens, "output_tokens": 0}}
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 5))
    transcript.parent.mkdir(parents=True, exist_ok=True)
    with transcript.open("a") as file:
        print(json.dumps({"type": "assistant", "timestamp": stamp, "message": message}), file=file)


def shows(screen, *starts):
    return screen.wait(lambda state: all(any(name.startswith(each) for name in state["widgets"]) for each in starts))


@pytest.mark.long
def test_the_panel_is_whole_and_live_and_gives_way_to_escape_and_to_a_request(home, screen):
    transcript = home.root / ".claude/projects/my-app/s1.jsonl"
    spend(transcript, "m1", 340_000)
    home.ok("hooks", "install")
    screen.start_clippy()
    other, here = screen.open_other_window(), {"transcript_path": str(transcript)}
    home.tell(captured("SessionStart-startup", **here))
    home.tell(captured("Stop", context_window={"context_window_size": 1_000_000}, **here))
    screen.find("Looks good")
    buddy = screen.buddy(speaking=True, small_print="Claude Code · claude-opus-5-6", context_share=0.34)

    screen.use_bar("Usage")
    shows(screen, "66% of context left · 660k of 1.0M", "5 hours: 340k · Week: 340k · Opus week: 340k", "Agents waited")
    shows(screen, "Cost of the last 7 days · $", "Tokens over time: 340k")
    assert not any("more line" in name for name in screen.state["widgets"])
    assert screen.buddy()["box"] == buddy["box"]

    spend(transcript, "m2", 900_000)
    home.tell(bash("npm test", "PreToolUse", **here))
    shows(screen, "10% of context left", "5 hours: 1.2M", "Running: npm test")
    until(lambda: bytes.fromhex(LEVELS["red"][1:])[::-1] in screen.pixels(*screen.state["card"]["box"]))
    screen.buddy(pose="stress")

    screen.touch("click", 1)
    screen.wait(lambda state: not state["card"])
    home.ask(bash("ls", **here))
    screen.find("Allow")
    screen.touch("click", 1)
    shows(screen, "1 waiting behind this.")
    until(lambda: screen.focus() == screen.state["card"]["id"])
    screen.xdotool("key", "space", "Escape")
    screen.find("Allow")
    until(lambda: screen.focus() == other)

    screen.use_bar("Usage")
    shows(screen, "5 hours")
    home.ask(bash("second", **here))
    screen.find("Allow")
    assert len(home.items()) == 2
