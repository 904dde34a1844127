"""Drafts and receipts on the page: Chromium, through a relay that drops connections."""

import json
import signal

import pytest
from playwright.sync_api import expect

from clippy.model.answers import Deny, Dismiss
from tests.kit.browser import Caller, button, is_live, note, open_session
from tests.kit.claude import blocks, say, use
from tests.kit.home import decision_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until


@pytest.fixture
def page(home, relay, visit):
    page = visit(home.phone.invite().pair_url)
    is_live(page)
    assert page.url.startswith(relay.url)
    return page


def saved(home):
    (device,) = home.client.snapshot().phone.devices
    return sorted(each.draft.text for each in home.client.drafts(f"page:{device.id}"))


def kept(home):
    return sorted(item.card.detail for item in home.items() if item.card.title.startswith("Not sent"))


def composer(page):
    open_session(page)
    return page.get_by_label("Prompt for")


@pytest.mark.long
def test_a_prompt_whose_reply_is_lost_reaches_the_real_claude_once_and_its_receipt_follows(
    home, page, relay, claude, tmux
):
    def times_sent(words):
        prompts = [each for each in claude.requests[-1]["messages"] if each["role"] == "user"]
        return sum(block.get("text", "").count(words) for each in prompts for block in blocks(each))

    def wait_for_rest(turns):
        until(lambda: len(claude.requests) >= turns and home.session().state == "done")
        until(lambda: all('"idle"' in file.read_text() for file in (home.root / ".claude/sessions").glob("*.json")))

    pane = claude.open(tmux)
    pane.submit(claude.script([say("Ready.")]))
    wait_for_rest(1)
    box, receipt = composer(page), page.locator(".composer .receipt")

    relay.lose_reply_to("send")
    box.fill("First errand")
    button(page, "Send").tap()
    expect(receipt).to_contain_text("“First errand”: Delivered")
    expect(box).to_have_value("")
    assert relay.count("send") + relay.count("send/result") == 2
    wait_for_rest(2)

    relay.lose_reply_to("send", go_down=True)
    box.fill("Second errand")
    button(page, "Send").tap()
    expect(receipt).to_contain_text("Finding out whether that arrived")
    relay.is_down = False
    expect(receipt).to_contain_text("“Second errand”: Delivered")
    expect(box).to_have_value("")
    expect(page.locator(".composer .problem")).to_be_empty()
    wait_for_rest(3)
    assert (times_sent("First errand"), times_sent("Second errand"), saved(home), kept(home)) == (1, 1, [], [])

    wait = "until [ -e go ]; do sleep 0.1; done"
    box.fill(claude.script([use("Bash", command=wait)], [say("Over.")]))
    button(page, "Send").tap()
    expect(page.locator("#session .summary")).to_contain_text("Running: until")
    expect(box).to_have_value("")
    box.fill("Third errand")
    button(page, "Send").tap()
    expect(receipt).to_contain_text("“Third errand”: Sent")
    (home.project / "go").touch()
    expect(receipt).to_contain_text("“Third errand”: Delivered")


@pytest.mark.parametrize("go_down", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_an_allow_whose_reply_is_lost_is_called_allowed(home, page, relay, go_down):
    hook, _ = home.ask(bash("make dist"))
    relay.lose_reply_to("answer", go_down=go_down)
    button(page, "Allow").tap()
    assert decision_of(hook) == {"behavior": "allow"}
    if go_down:
        expect(page.locator("#state")).to_have_text("Reconnecting…")
        relay.is_down = False
    expect(page.locator("#toast")).to_have_text("“Run this command?” (make dist) was allowed.")


@pytest.mark.long
def test_drafts_outlast_a_reload_and_only_what_was_neither_sent_nor_deleted_becomes_a_notice(home, page):
    _, first = home.ask(bash("first"))
    box, route = note(page), page.locator(".route")
    expect(route).to_be_empty()
    box.press_sequentially("use rg")
    expect(route).to_contain_text("Allow sends this as the next prompt")
    composer(page).fill("a prompt")
    page.reload()
    expect(page.get_by_label("Prompt for")).to_have_value("a prompt")
    page.get_by_role("button", name="Inbox").tap()
    expect(box).to_be_visible()
    expect(box).to_have_value("use rg")
    expect(route).to_contain_text("Allow sends this")
    assert page.evaluate("[...Object.keys(localStorage), ...Object.keys(sessionStorage)]") == ["token"]

    home.client.answer(first.id, Deny())
    expect(page.locator(".card .code")).to_have_text("use rg")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Copy the text").tap()
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert (page.evaluate("navigator.clipboard.readText()"), kept(home)) == ("use rg", ["use rg"])
    button(page, "Got it").tap()

    hook, _ = home.ask(captured("PermissionRequest-AskUserQuestion"))
    page.get_by_label("Lint").check()
    page.get_by_label("Other answer to Which store?").fill("Files")
    page.reload()
    button(page, "Submit answer").tap()
    assert decision_of(hook)["updatedInput"]["answers"] == {"Which store?": "Files", "Which checks?": "Lint"}

    home.ask(bash("third"))
    note(page).fill("never mind")
    box.fill("")
    button(page, "More").tap()
    button(page, "Answer in terminal").tap()
    until(lambda: not home.items())
    home.tell(captured("SessionEnd-prompt_input_exit"))
    expect(page.locator(".card .code")).to_have_text("a prompt")
    expect(page.get_by_label("Prompt for")).to_have_count(0)
    assert (saved(home), kept(home)) == ([], ["a prompt"])


def test_feedback_with_no_route_stays_on_its_review_through_a_redraw(home, page):
    _, review = home.ask(captured("Stop"))
    box = page.get_by_label("Note")
    box.fill("more tests")
    button(page, "Send feedback").tap()
    expect(page.locator(".card .problem")).to_contain_text("Not sent")
    assert (home.items(), saved(home)) == ((review,), ["more tests"])

    box.press("End")
    home.tell(captured("Stop", last_assistant_message="Another reply."))
    home.ask(bash("ls", session_id="s2"))
    expect(page.locator(".card h2")).to_have_text("An earlier reply, still unread")
    expect(page.locator(".queue")).to_contain_text("2 of 3")
    page.keyboard.type(", please")
    expect(box).to_have_value("more tests, please")


@pytest.mark.long
def test_a_review_that_is_not_in_use_gives_way_to_a_blocked_agent(home, page):
    home.ask(captured("Stop"))
    expect(button(page, "Looks good")).to_be_visible()
    home.ask(bash("make dist", session_id="s2"))
    expect(page.locator(".card .code")).to_have_text("make dist")
    expect(page.locator(".different")).to_be_visible()


@pytest.mark.long
def test_with_history_off_the_page_gives_its_drafts_to_a_new_daemon_once(home, daemon, page, relay):
    home.client.configure({"history": False})
    home.ask(bash("ls"))
    note(page).fill("use rg")
    until(lambda: saved(home))
    daemon.send_signal(signal.SIGKILL)
    daemon.wait()
    home.start_daemon()
    until(lambda: page.wait_for_timeout(50) or kept(home) == ["use rg"], 30)
    assert not home.paths.drafts.exists()
    for item in home.items():
        home.client.answer(item.id, Dismiss())
    relay.go_down()
    expect(page.locator("#state")).to_have_text("Reconnecting…")
    relay.is_down = False
    is_live(page)
    assert kept(home) == []


def test_ids_belong_to_one_device_and_a_late_edit_changes_nothing(home, url):
    hook, item = home.ask(bash("ls"))
    one, other = Caller.paired(home), Caller.paired(home)
    one.follow()
    tap = {"stream": one.stream, "item": item.id, "key": "d", "id": "1"}
    assert "never reached" in other.call("answer/result", tap)[1]
    assert "cannot tell" in other.call("answer/result", tap | {"id": "2", "stream": "of an earlier server"})[1]
    first = one.call("answer", tap)
    assert json.loads(first[1])["said"] == "“Run this command?” (ls) was denied."
    assert one.call("answer", tap) == one.call("answer/result", tap) == first
    assert "another request" in one.call("answer", tap | {"key": "a"})[1]
    assert decision_of(hook)["behavior"] == "deny"

    for number, text in (2, "newer"), (1, "older"):
        one.call("draft", {"key": "chat:s1", "draft": {"note": text}, "version": {"page": "p", "number": number}})
    assert [draft["note"] for draft in one.follow()["drafts"]["saved"].values()] == ["newer"]
    assert other.follow()["drafts"]["saved"] == {}


def test_a_prompt_for_an_agent_that_is_starting_follows_it_to_its_session(page):
    script = """async () => {
      const { composers, showComposers } = await import("./composer.js");
      const session = (id) => ({ id, launch: "launch", name: "Fig", takes_prompts: true, receipt: "" });
      showComposers([session("launch")]);
      composers.get("launch").write("hello");
      showComposers([session("s1")]);
      return [...composers].map(([id, composer]) => [id, composer.read()]);
    }"""
    assert page.evaluate(script) == [["s1", "hello"]]
