"""The real page in Chromium at phone size, against the real daemon."""

import json
import re
import signal
import time
from dataclasses import asdict
from pathlib import Path

import pytest
from playwright.sync_api import expect

import clippy.web
from clippy.describe.highlight import MAX_SHOWN_CHARS
from clippy.describe.text import exact_line
from clippy.desktop.theme import DARK, LIGHT
from clippy.model.answers import Choose, Deny, HandBack
from tests.kit import packs
from tests.kit.browser import button, invite, is_live, note, open_session
from tests.kit.claude import blocks, say, use
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.ports import free_port
from tests.kit.waiting import until

CHILD = captured("PermissionRequest-Bash-subagent")
MARKUP = "<script>hit()</script><img src=x onerror=hit()>"
SET_HIDDEN = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def tap(page, name):
    page.get_by_role("button", name=re.compile(f"^{name}(?!,? and)")).tap()


def shows(page, words):
    expect(page.locator(".card")).to_contain_text(words)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= 360")


@pytest.mark.slow
def test_from_the_real_claude_to_a_tap_and_the_next_prompt(home, page, claude, tmux):
    made = home.project / "notes.txt"
    pane = claude.open(tmux)
    pane.submit(claude.script([use("Write", file_path=str(made), content="one\ntwo\n")], [say("It is **written**.")]))
    expect(page.locator(".added")).to_have_text(["+one", "+two"])
    assert not made.exists()

    tap(page, "Allow")

    expect(page.locator(".card strong")).to_have_text("written")
    assert made.read_text() == "one\ntwo\n"
    until(lambda: all('"idle"' in file.read_text() for file in (home.root / ".claude/sessions").glob("*.json")))
    open_session(page)
    page.get_by_label("Prompt for").fill("Now add 'three' $(and) four")
    tap(page, "Send")
    expect(page.locator(".composer .receipt")).to_contain_text("“Now add 'three' $(and) four”: Delivered")
    until(lambda: len(claude.requests) == 3)
    prompt = [message for message in claude.requests[-1]["messages"] if message["role"] == "user"][-1]
    assert blocks(prompt)[-1]["text"].strip() == "Now add 'three' $(and) four"
    expect(page.get_by_role("list", name="Timeline")).to_contain_text("Allowed · Chrome on Android")
    (ending,) = json.loads(home.ok("log", "--json"))
    assert (ending["via"], ending["device"]) == ("web", "Chrome on Android")


@pytest.mark.long
def test_every_kind_of_card_is_answered(home, page):
    hook, item = home.ask(bash("rm -rf dist\u202e && " + "x" * 300))
    expect(page.locator(".code")).to_have_text("rm -rf dist‹U+202E› && " + "x" * 300)
    expect(page.locator(".risks li")).to_have_text([f"⚠ {exact_line(risk)}" for risk in item.card.risks])
    assert item.card.risks
    assert fits(page)
    expect(page.locator(".dangerous .primary")).to_have_text("Deny")
    expect(page.locator(".card").get_by_role("button")).to_have_text(["Deny", "Allow", "Note", "More"])
    note(page).fill("keep dist")
    tap(page, "More")
    tap(page, "Deny and stop")
    assert decision_of(hook) == {"behavior": "deny", "message": "keep dist", "interrupt": True}

    hook, item = home.ask(captured("PermissionRequest-Bash-rule"))
    shows(page, item.card.always[0])
    expect(page.locator(".card:not(.dangerous) .who")).to_have_text("my-app · Claude Code")
    tap(page, "More")
    tap(page, "Always allow")
    assert decision_of(hook)["updatedPermissions"]

    hook, item = home.ask(captured("PermissionRequest-ExitPlanMode"))
    expect(page.locator(".markdown li")).to_have_text(["Add cache.py", "Test it"])
    expect(page.get_by_label("Note")).to_be_visible()
    tap(page, "Revise")
    shows(page, "Write what should change")
    page.get_by_label(item.card.modes[0].label).check()
    tap(page, "Approve")
    assert decision_of(hook)["updatedPermissions"][0]["mode"] == item.card.modes[0].id

    hook, _ = home.ask(captured("PermissionRequest-AskUserQuestion"))
    page.get_by_label("Redis").check()
    tap(page, "Submit answer")
    shows(page, "“Which checks?” has no answer yet.")
    page.get_by_label("Other answer to Which store?").fill("Files")
    for label in ("Lint", "Unit tests"):
        page.get_by_label(label).check()
    tap(page, "Submit answer")
    assert decision_of(hook)["updatedInput"]["answers"] == {"Which store?": "Files", "Which checks?": "Lint, Tests"}

    hook, _ = home.ask(CHILD)
    expect(page.get_by_role("timer")).to_contain_text("Back to the terminal in")
    tap(page, "More")
    tap(page, "Answer in terminal")
    assert reply_of(hook) is None

    for payload, label in (("Stop", "Looks good"), ("StopFailure", "Got it")):
        home.ask(captured(payload, session_id=payload))
        tap(page, label)
        expect(page.get_by_text("Nothing needs you")).to_be_visible()


@pytest.mark.long
def test_a_patch_shows_every_file_and_what_is_too_long_cannot_be_allowed(home, page):
    files = "".join(f"*** Add File: part{n}.txt\n" + f"+line of {n}\n" * 30 for n in range(3))
    patch = captured(
        "permission-request-patch", "codex", tool_input={"command": f"*** Begin Patch\n{files}*** End Patch"}
    )
    hook, _ = home.ask(patch, agent="codex")
    expect(page.locator(".label")).to_contain_text([f"part{n}.txt" for n in range(3)])
    expect(page.locator(".added")).to_have_count(90)
    expect(page.locator(".card .primary")).not_to_be_in_viewport()
    page.get_by_role("button", name="Skip to the buttons").tap()
    expect(button(page, "Allow")).to_be_in_viewport()
    tap(page, "Allow")
    assert decision_of(hook)["behavior"] == "allow"

    home.ask(bash("echo word\n" * (MAX_SHOWN_CHARS // 10 + 1), session_id="s2"))
    shows(page, "Only the first 300,000 characters")
    expect(page.locator(".buttons button:not(.quiet)")).to_have_text(["Deny", "Deny and stop", "Answer in terminal"])


@pytest.mark.slow
def test_a_card_ignores_input_at_first_and_one_press_answers_one_request(home, page):
    first, _ = home.ask(bash("first"))
    expect(button(page, "Allow")).to_be_enabled()
    note(page).fill("a draft")
    box = button(page, "Allow").bounding_box()
    (second, item), (third, _) = home.ask(bash("second")), home.ask(bash("third"))
    expect(page.locator(".queue")).to_contain_text("1 of 3")
    assert button(page, "Allow").bounding_box() == box
    button(page, "Next").tap()
    button(page, "Previous").tap()
    expect(page.get_by_label("Note")).to_have_value("a draft")
    page.get_by_label("Note").clear()  # or Allow would send it

    # Each card that appears is pressed in the same instant, as the second half of a double tap would.
    page.evaluate("""new MutationObserver(() => document.querySelector(".card .primary")?.click())
      .observe(document.querySelector(".card").parentNode, { childList: true })""")
    button(page, "Allow").dblclick()
    assert decision_of(first)["behavior"] == "allow"
    shows(page, "second")

    button(page, "Allow").hover()
    page.mouse.down()
    home.client.answer(item.id, Deny())
    shows(page, "third")
    expect(page.locator("#toast")).to_have_text("“Run this command?” (second) was denied.")
    expect(button(page, "Allow")).to_be_enabled()
    page.mouse.up()

    button(page, "Deny").press("Space")
    assert [decision_of(hook)["behavior"] for hook in (second, third)] == ["deny", "deny"]
    expect(page.get_by_text("Nothing needs you")).to_be_focused()


@pytest.mark.slow
def test_markup_in_every_field_stays_text(home, page):
    page.evaluate("() => { window.hit = () => window.wasHit = true }")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    here = {"session_id": MARKUP, "cwd": "/code/<img src=x onerror=hit()>", "model": MARKUP}
    markdown = f"{MARKUP}\n\n![a](x) [b](javascript:hit()) <a href=x>c</a>\n\n```html\n{MARKUP}\n```"
    question = {"question": MARKUP, "header": MARKUP, "options": [{"label": MARKUP, "description": MARKUP}]}
    rule = {"type": "addRules", "rules": [{"toolName": "Bash", "ruleContent": MARKUP}], "behavior": "allow"}
    home.tell(captured("UserPromptSubmit", prompt=MARKUP, **here))
    for name, changes in (
        ("Bash", {"tool_input": {"command": MARKUP, "description": MARKUP}, "permission_suggestions": [rule]}),
        ("Bash", {"tool_name": MARKUP, "tool_input": {MARKUP: MARKUP}}),
        ("Write", {"tool_input": {"file_path": MARKUP, "content": MARKUP}}),
        ("ExitPlanMode", {"tool_input": {"plan": markdown}}),
        ("AskUserQuestion", {"tool_input": {"questions": [question]}}),
    ):
        _, item = home.ask(captured(f"PermissionRequest-{name}", **changes, **here))
        expect(page.locator(".card h2")).to_have_text(item.card.title)
        expect(page.locator(".evidence, fieldset").first).to_contain_text(MARKUP)
        assert page.locator("main :is(script, img, a)").count() == 0
        home.client.answer(item.id, Deny() if name != "AskUserQuestion" else Choose((("x",),)))
    home.tell(captured("Stop", last_assistant_message=markdown, **here))
    shows(page, "![a](x) [b](javascript:hit()) <a href=x>c</a>")
    open_session(page)
    expect(page.get_by_role("list", name="Timeline")).to_contain_text(MARKUP)
    assert page.locator("main :is(script, img, a)").count() == 0
    assert fits(page)
    assert not page.evaluate("window.wasHit")
    # The browser fetches the tab's icon again when the address changes.
    assert [url for url in requested if not re.search(r"/api/|^blob:|/icon-192\.png$", url)] == []


@pytest.mark.long
def test_sessions_show_a_buddy_and_context_and_usage_has_charts(home, page):
    transcript = home.root / ".claude/projects/my-app/s1.jsonl"
    transcript.parent.mkdir(parents=True)
    message = {"id": "m1", "model": "claude-opus-5-6", "usage": {"input_tokens": 340_000, "output_tokens": 0}}
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 5))
    transcript.write_text(json.dumps({"type": "assistant", "timestamp": stamp, "message": message}) + "\n")
    home.tell(bash("npm test", "PreToolUse", transcript_path=str(transcript)))
    open_session(page)
    expect(page.locator("#session .summary")).to_contain_text("Running: npm test")
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", "66")
    buddy = page.get_by_role("img", name="in the stress pose")
    until(lambda: buddy.evaluate("c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean)"))

    page.get_by_label("Prompt for").fill("hello")
    tap(page, "Send")
    expect(page.locator(".composer .problem")).to_contain_text("Not sent")
    expect(page.get_by_label("Prompt for")).to_have_value("hello")

    button(page, "Usage").tap()
    expect(page.get_by_role("img", name="Tokens over time")).to_be_visible(timeout=30_000)
    expect(page.locator("#usage").get_by_text("Cost of the last 7 days")).to_be_visible()
    assert fits(page)


@pytest.mark.long
def test_a_sprite_pack_is_played_too(home, page):
    packs.put(home.paths.themes / "miso", packs.strips())
    home.client.configure({"character": "miso"})
    home.ask(bash("ls"))
    buddy = page.get_by_role("img", name="in the excited pose")
    pixel = "c => [...c.getContext('2d').getImageData(c.width / 2, c.height - 20, 1, 1).data]"
    for frame in (0, 3):
        until(lambda frame=frame: tuple(buddy.evaluate(pixel)) == packs.colour(1, frame))


@pytest.mark.long
def test_a_page_in_the_background_has_no_stream_and_catches_up_before_it_listens(home, page):
    child, item = home.ask(CHILD | {"session_id": "s2"})
    shows(page, "touch child.txt")
    page.evaluate(SET_HIDDEN, True)
    expect(button(page, "Allow")).to_be_disabled()
    assert home.client.answer(item.id, HandBack()).startswith("handed back")
    assert reply_of(child) is None
    page.evaluate(SET_HIDDEN, False)
    expect(page.locator(".gone")).to_contain_text("(touch child.txt) was handed back to the terminal.")
    expect(page.locator(".card")).to_be_hidden()


@pytest.mark.long
def test_after_a_sleep_a_tap_only_reconnects(home, page):
    hook, _ = home.ask(bash("ls"))
    expect(button(page, "Allow")).to_be_enabled()
    with page.expect_request("**/api/events"):
        page.evaluate("""() => {
          const now = Date.now;
          Date.now = () => now() + 3_600_000;
          document.querySelector(".card .primary").click();
        }""")
    tap(page, "Deny")
    assert decision_of(hook)["behavior"] == "deny"


@pytest.mark.long
def test_pairing_again_takes_the_place_of_the_old_pairing(home, page):
    (old,) = home.client.snapshot().phone.devices
    page.goto(home.phone.invite().pair_url)
    until(lambda: old not in home.client.snapshot().phone.devices)
    home.ask(bash("still here"))
    shows(page, "still here")
    assert [device.name for device in home.client.snapshot().phone.devices] == ["Chrome on Android"]


@pytest.mark.long
def test_an_answer_that_is_lost_is_never_sent_again_and_a_late_one_says_what_happened(home, page):
    hook, item = home.ask(bash("ls"))
    tries = []
    page.route("**/api/answer", lambda route: (tries.append(route), route.abort()), times=1)
    tap(page, "Allow")
    shows(page, "never reached Clippy, so nothing was sent")
    expect(button(page, "Allow")).to_be_enabled()
    assert (len(tries), home.items()) == (1, (item,))

    page.route("**/api/answer", lambda route: (home.client.answer(item.id, Deny()), route.continue_()))
    tap(page, "Allow")
    expect(page.locator("#toast")).to_have_text("“Run this command?” (ls): Too late: it was denied.")
    assert decision_of(hook)["behavior"] == "deny"


@pytest.mark.long
def test_a_pairing_survives_a_crash_and_ends_when_revoked(home, daemon, visit):
    link = invite(home, "--port", str(free_port()))["pair_url"]
    page = visit(link)
    home.ask(bash("before"))
    expect(button(page, "Allow")).to_be_enabled()
    assert "#" not in page.url

    daemon.send_signal(signal.SIGKILL)
    expect(page.locator("#state")).to_have_text("Reconnecting…")
    expect(button(page, "Allow")).to_be_disabled()
    daemon.wait()
    home.start_daemon()
    hook, _ = home.ask(bash("after"))
    shows(page, "after")
    tap(page, "Allow")
    assert decision_of(hook)["behavior"] == "allow"

    stranger = visit(link)
    expect(stranger.get_by_role("alert")).to_contain_text("used, expired or wrong")
    home.ask(bash("a secret"))
    shows(page, "a secret")
    assert "a secret" not in stranger.content()

    home.ok("web", "--revoke", "chrome on android")
    expect(page.get_by_role("alert")).to_have_text("This browser's pairing was revoked.")
    assert "a secret" not in page.content()
    page.get_by_label("Pairing link").fill(invite(home)["pair_url"])
    tap(page, "Pair")
    shows(page, "a secret")


@pytest.mark.long
def test_it_works_over_tls_and_has_what_a_home_screen_needs(home, daemon, visit):
    invitation = invite(home, "--listen", "127.0.0.1", "--port", "0")
    page = visit(invitation["pair_url"], ignore_https_errors=True)
    is_live(page)
    assert page.url.startswith("https://")
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    manifest = json.loads(found["data"])
    assert (found["errors"], manifest["display"]) == ([], "standalone")
    measure = "async src => { const i = new Image(); i.src = src; await i.decode(); return `${i.width}x${i.height}` }"
    assert [page.evaluate(measure, icon["src"]) for icon in manifest["icons"]] == ["192x192", "512x512"]


def test_the_colours_are_the_desktop_s():
    halves = (Path(clippy.web.__file__).with_name("page") / "theme.css").read_text().split("@media")
    for css, theme in zip(halves, (LIGHT, DARK), strict=True):
        colours = {name.replace("-", "_"): value for name, value in re.findall(r"--([\w-]+): (#\w+)", css)}
        assert colours.items() >= asdict(theme).items()
