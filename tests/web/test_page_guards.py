"""What the page shows before it lets the user approve, in Chromium at phone size."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

from clippy.model.answers import Deny
from tests.kit import rich_cards
from tests.kit.browser import Caller, button, is_live
from tests.kit.home import decision_of
from tests.kit.payloads import bash, captured

LONG = "echo hi\n" * 80 + "rm -rf build"
# Presses are made inside the page, so that a busy machine cannot stretch the time between them.
PRESS_SOON_AFTER = """words => new Promise((done) => {
  const timer = setInterval(() => {
    if (!document.querySelector(".card .code")?.textContent.includes(words)) return;
    clearInterval(timer);
    const press = () => document.querySelector(".card .approves").click();
    for (const ms of [0, 600, 1500]) setTimeout(press, ms);
    setTimeout(() => done(document.querySelector(".different")?.textContent), 1501);
  }, 5);
})"""
PRESS_REPEATEDLY = """async () => {
  for (let count = 0; count < 8; count++) {
    document.querySelector(".card .approves").click();
    await new Promise((done) => setTimeout(done, 250));
  }
}"""
BROKEN_WORDS = """() => {
  const broken = [], texts = document.createTreeWalker(document.querySelector(".markdown"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1 || range.getBoundingClientRect().right > 360) broken.push(word[0]);
  }
  return broken;
}"""


def rule(content):
    rules = [{"toolName": "Bash", "ruleContent": content}]
    return {"type": "addRules", "rules": rules, "behavior": "allow", "destination": "session"}


def plan(text):
    return captured("PermissionRequest-ExitPlanMode", tool_input={"plan": text})


def answers_sent(page):
    sent = []
    page.on("request", lambda request: request.url.endswith("/answer") and sent.append(request.post_data_json["key"]))
    return sent


@pytest.mark.slow
def test_until_the_end_has_been_in_view_the_primary_button_only_shows_it(home, page):
    # The grants are taller than the screen, so the last button and the end of the command are never seen together.
    hook, _ = home.ask(bash(LONG, permission_suggestions=[rule(f"{n} " + "word " * 100) for n in range(4)]))
    sent, primary, end = answers_sent(page), page.locator(".card .approves").first, page.locator(".line").last
    expect(primary).to_have_text("Show the rest")
    expect(primary).to_be_enabled()
    button(page, "More").evaluate("button => button.click()")  # a tap would scroll the end into view on its way
    button(page, "Answer in terminal").focus()
    expect(end).not_to_be_in_viewport()
    expect(page.get_by_role("button", name=re.compile("allow", re.IGNORECASE))).to_have_count(0)

    page.evaluate(PRESS_REPEATEDLY)
    expect(end).to_be_in_viewport()
    assert sent == []

    button(page, "Allow").tap()
    assert decision_of(hook) == {"behavior": "allow"}


@pytest.mark.long
def test_skipping_shows_the_end_a_held_key_is_one_press_and_deny_always_works(home, page):
    grants = [rule(f"{n} " + "word " * 100) for n in range(4)]
    first, _ = home.ask(bash(LONG, permission_suggestions=grants))
    sent, primary = answers_sent(page), page.locator(".card .approves").first
    page.get_by_role("button", name="Skip to the buttons").tap()
    expect(page.locator(".line").last).to_be_in_viewport()
    button(page, "More").tap()
    page.get_by_role("button", name="Always allow").nth(2).tap()
    (granted,) = decision_of(first)["updatedPermissions"]
    assert granted["rules"] == grants[2]["rules"]

    second, _ = home.ask(bash(LONG))
    expect(primary).to_have_text("Show the rest")
    expect(primary).to_be_enabled()
    primary.evaluate("button => button.focus({ preventScroll: true })")
    page.keyboard.down("Enter")
    expect(button(page, "Allow")).to_be_enabled()
    page.keyboard.down("Enter")  # a repeat, as the key has not been let go
    page.keyboard.up("Enter")
    button(page, "Deny").tap()
    assert decision_of(second)["behavior"] == "deny"

    third, _ = home.ask(bash(LONG + " again"))
    expect(primary).to_have_text("Show the rest")
    expect(button(page, "Deny")).to_be_enabled()
    button(page, "Deny").evaluate("button => button.click()")
    assert decision_of(third)["behavior"] == "deny"
    assert sent == ["C", "d", "d"]


@pytest.mark.parametrize(
    "way", ["queued", *(pytest.param(way, marks=pytest.mark.slow) for way in ("after a gap", "after a reconnect"))]
)
def test_a_tap_meant_for_a_card_that_has_gone_does_not_answer_the_next(home, page, way):
    _, first = home.ask(bash("git status"))
    sent = answers_sent(page)
    expect(button(page, "Allow")).to_be_enabled()
    page.evaluate(f"() => {{ window.said = ({PRESS_SOON_AFTER})('git push') }}")
    if way == "after a gap":
        home.client.answer(first.id, Deny())
    elif way == "after a reconnect":
        page.context.set_offline(True)
        expect(page.locator("#state")).to_have_text("Reconnecting…")
    hook, _ = home.ask(bash("git push origin main"))
    if way != "after a gap":
        home.client.answer(first.id, Deny())
    if way == "after a reconnect":
        page.context.set_offline(False)
        is_live(page)

    expect(page.locator("#toast")).to_have_text("“Run this command?” (git status) was denied.")
    assert page.evaluate("window.said") == "A different request. Presses are ignored for a moment."
    assert sent == []
    button(page, "Allow").tap()
    assert decision_of(hook)["behavior"] == "allow"


def test_a_card_whose_file_changes_under_a_tap_comes_back_as_a_different_request(home, page):
    home.ask(rich_cards.edit(home))
    page.route("**/api/answer", lambda _: None)  # the tap stays on its way
    page.locator(".buttons").scroll_into_view_if_needed()
    button(page, "Allow").tap()
    page.evaluate("() => { const now = performance.now(); performance.now = () => now }")  # it was a moment ago
    file = home.project / "src/client.py"
    file.write_text(rich_cards.SOURCE.replace("try again", "try once more"))
    expect(page.locator(".card h2")).to_contain_text("changed on disk")
    expect(page.locator(".different")).to_be_visible()


def test_a_plan_keeps_its_signs_and_whole_words_and_has_a_raw_view(home, page):
    literals = ["2*60*1000", "build/*/cache/*", "src/__init__.py", r"rm \*.log"]
    source = (
        f"# Plan\n\nUse **{literals[0]}** ms, {', '.join(literals[1:])}\n\n3. three\n7. seven\n7) again\n\n"
        "| a | b |\n|---|---|\n| one | two | extra cell |\n\n"
        "| Step | Do | Risk | Mins |\n|---|---|---|---|\n| 10 | git push --force now | loses work | 15 |\n\n"
        "| Step | Command | Consequence | Responsible |\n|---|---|---|---|\n"
        "| 11 | `kubectl --force-with-lease` | irreversible | infrastructure |\n"
    )
    home.ask(plan(source))
    rendered = page.locator(".markdown")
    for kept in (*literals, "3. three", "7. seven", "extra cell"):
        expect(rendered).to_contain_text(kept)
    expect(rendered.locator("ol[start='7']")).to_have_text("again")
    expect(rendered.locator("table")).to_have_class(["", "stacked named"])
    for cell in rendered.locator("td").all():
        expect(cell).to_be_visible()
    assert page.evaluate(BROKEN_WORDS) == []

    button(page, "Raw").tap()
    assert page.locator(".line").all_text_contents() == source.split("\n")
    button(page, "Raw").tap()
    expect(rendered).to_be_visible()


def test_a_label_must_name_one_button_and_a_tap_expires(home, url):
    hook, item = home.ask(bash("ls", permission_suggestions=[rule("ls *"), rule("cat *")]))
    caller = Caller.paired(home)
    caller.follow()
    tap = {"stream": caller.stream, "item": item.id, "key": "B"}
    assert "Several buttons" in caller.tap(item, "Always allow")[1]
    assert "nothing was sent" in caller.call("answer", tap | {"expires": time.time() - 0.1})[1]
    assert home.items() == (item,)
    assert caller.call("answer", tap | {"expires": time.time() + 60})[0] == 200
    assert decision_of(hook)["updatedPermissions"] == [rule("cat *")]


@pytest.mark.long
def test_a_tap_that_the_network_holds_back_does_nothing_after_it_was_reported_as_failed(home, url, page):
    _, item = home.ask(bash("ls"))
    held = []
    page.route("**/api/answer", lambda route: held.append(route.request.post_data))
    button(page, "Allow").tap()
    expect(page.locator(".card .problem")).to_contain_text("nothing was sent")

    # On a stalled network the server does not see the old stream close, so the tap is given one that is open.
    caller = Caller(url, page.evaluate("localStorage.token"))
    caller.follow()
    tap = json.loads(held[0])
    assert "never reached" in caller.call("answer", tap)[1]
    assert "took too long" in caller.call("answer", tap | {"stream": caller.stream, "id": ""})[1]
    assert home.items() == (item,)
