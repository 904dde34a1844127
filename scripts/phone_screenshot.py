"""Capture docs/images/phone.png from the real page: a diff to allow, the board, and a conversation."""

import base64
import json
import time
from pathlib import Path

from playwright.sync_api import expect

from clippy.model.answers import Allow
from clippy.model.history import ClosedBy
from scripts.scratch import scratch_home
from tests.kit.browser import button, chromium, invite, is_live, open_page, permit
from tests.kit.conversations import append, call, prompt, reply, result
from tests.kit.home import Home
from tests.kit.payloads import bash, captured

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "phone.png"
SCREEN = {"width": 390, "height": 780}
SOURCE = "for attempt in range(3):\n    try:\n        return get(url)\n    except Timeout:\n        sleep(1)\n"
FRAME = """<body style="margin:0;background:#50739b;display:flex;gap:32px;padding:32px">
<style>img {{ width: 390px; border: 8px solid #17132b; border-radius: 34px }}</style>{}"""


def buddy_windows(home: Home) -> None:
    def at_work(session_id: str, project: str, tokens: int) -> dict[str, object]:
        transcript = home.root / ".claude/projects" / project / f"{session_id}.jsonl"
        transcript.parent.mkdir(parents=True)
        message = {
            "id": session_id,
            "model": "claude-sonnet-4-5",
            "usage": {"input_tokens": tokens, "output_tokens": 0},
        }
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        row = {"type": "assistant", "timestamp": stamp, "message": message, "sessionId": session_id}
        transcript.write_text(json.dumps(row | {"cwd": str(home.root / project)}) + "\n")
        return {"session_id": session_id, "cwd": str(home.root / project), "transcript_path": str(transcript)}

    here = at_work("s1", "my-app", 240_000)
    said = prompt("Make the retries back off") + reply("I will run the tests first.") + call("c1", command="pytest")
    said += result("c1", "12 passed") + reply("They pass. Each retry waits **1 s**, so I will double that each time.")
    append(Path(str(here["transcript_path"])), said)
    home.tell(captured("UserPromptSubmit", prompt="Make the retries back off", **here))
    home.tell(bash("pytest", "PreToolUse", **here))
    time.sleep(3)
    home.client.answer(home.ask(bash("pytest", **here))[1].id, Allow(), ClosedBy.CARD)
    time.sleep(2)
    (home.project / "client.py").write_text(SOURCE)
    change = {"file_path": "client.py", "old_string": "sleep(1)", "new_string": "sleep(2 ** attempt)"}
    home.ask(captured("PermissionRequest-Edit", tool_input=change, **here))
    home.tell(captured("Stop", **at_work("s2", "docs", 90_000)))


def main() -> None:
    with scratch_home() as home, chromium() as browser:
        home.configure('[projects.docs]\ncharacter = "cat"')
        home.start_daemon()
        buddy_windows(home)
        page = open_page(browser, invite(home, "--port", "0")["pair_url"], viewport=SCREEN, device_scale_factor=2)
        is_live(page)
        expect(button(page, "Allow")).to_be_enabled()
        shots = [page.screenshot()]
        button(page, "Board").tap()
        expect(page.get_by_role("img", name="Cost by day")).to_be_visible()
        time.sleep(1)  # for the buddies' frames
        shots.append(page.screenshot())
        permit(home, can_read=True)
        page.emulate_media(color_scheme="dark")
        page.locator(".session .summary").first.tap()
        button(page, "Conversation").tap()
        page.get_by_label("Prompt for").first.fill("Then add a test for the third try")
        expect(page.get_by_text("You left off here")).to_be_visible()
        page.evaluate("document.activeElement.blur()")
        time.sleep(1)
        shots.append(page.screenshot())

        both = browser.new_page(viewport={"width": 1346, "height": 860}, device_scale_factor=1.5)
        pictures = (f'<img src="data:image/png;base64,{base64.b64encode(shot).decode()}">' for shot in shots)
        both.set_content(FRAME.format("".join(pictures)))
        both.screenshot(path=PICTURE)
    print(PICTURE)


if __name__ == "__main__":
    main()
