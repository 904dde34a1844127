"""The board, a session's screen and links, in Chromium at phone size against the real daemon."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from clippy.model.answers import Deny
from clippy.model.changes import ChangesQuery
from clippy.routes.changes import CHANGES
from clippy.routes.conversation import INFO
from tests.kit.browser import button, is_live, open_session, permit
from tests.kit.conversations import append, prompt, reply, start_session, turns
from tests.kit.payloads import bash, captured
from tests.kit.repository import Repository
from tests.kit.waiting import until

MARKUP = "<img src=x onerror=hit()>"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= 360")


def work(home, project, tokens=0):
    transcript = home.root / f".claude/projects/{project}/{project}.jsonl"
    transcript.parent.mkdir(parents=True)
    message = {"id": project, "model": "claude-sonnet-4-5", "usage": {"input_tokens": tokens, "output_tokens": 0}}
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 5))
    here = {"session_id": project, "cwd": str(home.root / project), "transcript_path": str(transcript)}
    row = {"type": "assistant", "timestamp": stamp, "message": message, "sessionId": project, "cwd": here["cwd"]}
    transcript.write_text(json.dumps(row) + "\n")
    home.tell(captured("UserPromptSubmit", **here))
    return here


@pytest.mark.slow
def test_the_board_has_figures_a_filter_and_ended_sessions_and_keeps_still_under_a_finger(home, page):
    work(home, "api", 100_000)
    docs, old = work(home, "docs"), work(home, "old")
    home.tell(captured("SessionEnd-prompt_input_exit", **old))
    rows = page.locator("#board > .group > .session")
    expect(rows).to_contain_text(["api", "docs"])
    expect(rows.first).to_contain_text(re.compile(r"Working.*100k tokens · \$0\.30"))
    for chart in ("Cost by day", "Cost by project"):
        expect(page.get_by_role("img", name=chart)).to_be_visible()
    assert fits(page)

    rows.first.scroll_into_view_if_needed()
    box, touch = rows.first.bounding_box(), page.context.new_cdp_session(page)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": 180, "y": box["y"] + 20}]})
    home.ask(bash("make docs", **docs))
    expect(page.locator("#count")).to_have_text("1")
    assert (rows.first.bounding_box(), "api" in rows.first.inner_text()) == (box, True)
    touch.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
    expect(rows).to_contain_text(["docs", "api"])
    expect(rows.first.locator(".waits")).to_contain_text("make docs")
    expect(page.locator("#board").get_by_text("make docs")).to_have_count(1)

    page.get_by_label("Filter").fill("API working")
    expect(rows).to_have_count(1)
    page.get_by_label("Filter").fill("")
    page.get_by_text("Ended today (1)").tap()
    expect(page.locator(".ended .session")).to_contain_text("old")
    expect(page.locator(".ended")).to_contain_text("clippy web --allow-start")

    rows.first.locator(".summary").tap()
    expect(page.locator("#session").get_by_text("make docs")).to_have_count(1)
    page.get_by_role("button", name="Open its card").tap()
    expect(page.locator(".card .code")).to_be_visible()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for _ in range(2):  # a page renews its stream at each heartbeat, which is also when it would ask for figures
        page.wait_for_event("request", lambda request: request.url.endswith("/here"))
    assert not [url for url in asked if url.endswith("/figures")]
    page.go_back()
    expect(button(page, "Overview")).to_be_visible()
    button(page, "Back").tap()
    expect(rows.first).to_be_visible()


@pytest.mark.long
def test_a_link_opens_its_own_item_or_says_what_became_of_it(home, url, page):
    (_, first), (_, second) = home.ask(bash("first")), home.ask(bash("second", session_id="s2"))
    _, third = home.ask(bash("third", session_id="s3"))
    page.goto("about:blank")
    page.goto(f"{url}#item={second.id}")
    expect(page.locator(".card .code")).to_have_text("second")

    home.client.answer(third.id, Deny())
    expect(page.locator(".queue")).to_contain_text("2 of 2")
    page.goto(f"{url}#item={third.id}")
    expect(page.locator("#board")).to_contain_text("The card that you opened was denied.")
    expect(page.locator(".gone").first).to_be_visible()
    expect(page.locator(".card")).to_be_hidden()
    home.client.answer(first.id, Deny())
    for name in ("first", "third"):
        expect(page.locator("#board")).to_contain_text(f"“Run this command?” ({name}) was denied.")

    page.context.set_offline(True)  # as a tab that was in the background, it has not heard of the next item
    expect(page.locator("#state")).to_have_text("Reconnecting…")
    _, fourth = home.ask(bash("fourth", session_id="s4"))
    page.evaluate("id => { location.hash = `item=${id}` }", fourth.id)
    page.context.set_offline(False)
    expect(page.locator(".card .code")).to_have_text("fourth")
    expect(page.locator(".card")).to_be_visible()

    page.goto(f"{url}#session=nobody")
    expect(page.locator("#session")).to_contain_text("Clippy no longer has it")


@pytest.mark.long
def test_the_conversation_is_live_once_allowed_and_leaves_the_page_when_that_is_withdrawn(home, page):
    file = start_session(home, turns(60) + prompt("last prompt") + reply(f"**so** {MARKUP}"))
    open_session(page)
    button(page, "Conversation").tap()
    expect(page.locator("#session .refusal")).to_contain_text("clippy web --allow-read")

    permit(home, can_read=True)
    expect(page.locator(".left-off + .message")).to_contain_text(f"so {MARKUP}")
    expect(page.locator(".left-off")).to_be_in_viewport()
    assert (page.locator("main img").count(), fits(page)) == (0, True)
    append(file, reply("and more"))
    expect(page.get_by_text("and more")).to_be_in_viewport()
    until(lambda: home.client.call(INFO, ("s1",)).last_read)
    expect(page.get_by_text("made 59")).to_have_count(0)
    page.get_by_text("$ make 59").tap()
    expect(page.get_by_text("made 59")).to_be_visible()

    count = page.locator(".message").count()
    button(page, "Show earlier").tap()
    until(lambda: page.locator(".message").count() > count)
    count = page.locator(".message").count()
    page.evaluate("dispatchEvent(new Event('online'))")  # it reconnects
    append(file, reply("after a gap"))
    expect(page.locator(".message")).to_have_count(count + 1)

    permit(home, can_read=False)
    expect(page.locator("#session .refusal")).to_be_visible()
    assert "after a gap" not in page.content()


@pytest.mark.long
def test_a_review_opens_its_diff_and_a_comment_goes_into_the_next_prompt(home, page):
    lines = [f"line {number}\n" for number in range(1, 41)]
    repo, here = Repository(home.project, {"app.py": "".join(lines)}), {"cwd": str(home.project), "transcript_path": ""}
    permit(home, can_read=True)
    for files in ({"earlier.txt": "1\n"}, {"app.py": "".join([*lines[:-1], "changed\n"])}):
        home.tell(captured("UserPromptSubmit", **here))
        home.client.call(CHANGES, ChangesQuery("s1"))  # it waits for the baseline
        repo.write(files)
        home.tell(captured("PostToolUseFailure-Bash", **here))
        home.tell(captured("Stop", **here))
        until(lambda: home.item("review").card.changes)
    expect(page.locator(".card")).to_contain_text("Failed: ls missing-dir")
    page.get_by_role("button", name="1 file, +1 −1").tap()
    expect(page.locator(".changes .added")).to_have_text("+changed")
    page.locator("button.fold").tap()
    expect(page.locator("[data-old='2']")).to_contain_text("line 2")

    repo.write({"app.py": "rewritten meanwhile\n"})
    page.locator(".changes .added").tap()
    page.get_by_role("textbox", name="Comment").fill("Why?")
    button(page, "Add to the prompt").tap()
    expect(page.get_by_label("Prompt for")).to_have_value("app.py:40\n> +changed\nWhy?")
    button(page, "Whole session").tap()
    expect(page.locator(".changes .label")).to_contain_text(["app.py", "earlier.txt"])
    assert fits(page)
    page.reload()
    is_live(page)
    expect(page.locator(".changes .label")).to_have_count(2)
    button(page, "Back").tap()
    expect(button(page, "Looks good")).to_be_visible()
