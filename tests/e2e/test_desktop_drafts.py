"""Typed text on the real desktop, through crashes and cards that change."""

import pytest
from playwright.sync_api import expect

from clippy.model.answers import Deny
from tests.kit.browser import button, chromium, open_page
from tests.kit.home import CLIPPY, decision_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until

SLOW_TO_FAIL = """
import os, time
from clippy.daemon.control import answers
from clippy.daemon.sessions import channels
def send(*_):
    while not os.path.exists("fail"):
        time.sleep(0.05)
    os.remove("fail")
    raise channels.NoChannel("its pane has closed")
channels.send, answers.FEEDBACK_WAIT_SECS = send, 0.1
"""


@pytest.fixture
def desktop(home, screen):
    home.ok("hooks", "install")
    return screen


def saved(home):
    return sorted(each.draft.text for each in home.client.drafts("desktop"))


def box_holds(desktop, box, text):
    desktop.wait(lambda state: state["boxes"].get(box, {}).get("text") == text, 60)


def open_chat(desktop):
    desktop.open_menu(speaking=True)
    desktop.choose("Chat")


@pytest.mark.long
def test_a_note_and_a_chat_message_are_back_after_the_desktop_is_killed(home, daemon, desktop):
    desktop.start_clippy()
    hook, item = home.ask(bash("make dist"))
    desktop.write("Note", "use rg")
    open_chat(desktop)
    desktop.write("Prompt", "and docs")
    until(lambda: saved(home) == ["and docs", "use rg"])

    desktop.process.kill()
    desktop.process.wait()
    # The daemon starts the desktop again, with the same command.
    (home.root / "probe.json").unlink()
    until((home.root / "probe.json").exists, 60)
    box_holds(desktop, "Note", "use rg")
    open_chat(desktop)
    box_holds(desktop, "Prompt", "and docs")
    desktop.click("Close")
    desktop.listening(item)
    desktop.click("Deny")
    assert (decision_of(hook)["message"], home.items(), saved(home)) == ("use rg", (), ["and docs"])


def test_a_review_keeps_its_own_draft_and_the_keyboard_when_its_title_changes(home, daemon, desktop):
    desktop.start_clippy()
    _, review = home.ask(captured("Stop"))
    desktop.write("Note", "more")
    home.tell(captured("Stop", last_assistant_message="Another reply."))
    home.ask(bash("ls", session_id="s2"))
    desktop.wait(lambda state: {"An earlier reply, still unread", "2 of 3"} <= state["widgets"].keys())
    desktop.xdotool("type", " tests")
    box_holds(desktop, "Note", "more tests")
    desktop.click("Looks good")
    desktop.wait(lambda state: any(name.startswith("Not sent") for name in state["widgets"]))
    assert (review.id in [item.id for item in home.items()], len(home.items()), saved(home)) == (
        True,
        3,
        ["more tests"],
    )
    desktop.click("Next")
    desktop.wait(lambda state: state["item"] != review.id)
    desktop.click("Note")
    box_holds(desktop, "Note", "")


@pytest.mark.long
def test_with_history_off_the_desktop_gives_its_drafts_to_a_new_daemon(home, desktop):
    home.configure("history = false\n")
    daemon = home.start_daemon()
    desktop.start_clippy()
    home.ask(bash("ls"))
    desktop.write("Note", "use rg")
    daemon.kill()
    daemon.wait()
    until(lambda: home.client.is_running() and "use rg" in [item.card.detail for item in home.items()], 60)
    assert not home.paths.drafts.exists()


@pytest.mark.long
def test_kept_text_can_be_selected_and_copied_without_a_key_reaching_the_terminal(home, daemon, desktop):
    desktop.start_clippy()
    _, item = home.ask(bash("ls"))
    desktop.write("Note", "use rg")
    until(lambda: saved(home))
    home.client.answer(item.id, Deny())
    desktop.find("Copy the text")
    terminal = desktop.open_other_window()
    desktop.click("Details")
    until(lambda: desktop.focus() != terminal)
    desktop.xdotool("key", "ctrl+a", "ctrl+c")
    desktop.wait(lambda state: state["clipboard"] == "use rg")


@pytest.mark.long
def test_slow_feedback_that_then_fails_says_both_in_every_view_and_makes_no_notice(home, desktop, tmux):
    def desktop_says(text):
        desktop.wait(lambda state: any(text in name for name in state["widgets"]))

    def follow(says, text):
        says(f"“{text}”: Sending…")
        (home.root / "fail").touch()
        says(f"“{text}”: Not sent: its pane has closed.")

    home.start_daemon(patch=SLOW_TO_FAIL)
    desktop.start_clippy()
    _, review = home.ask(captured("Stop"))
    desktop.write("Note", "one")
    desktop.click("Send feedback")
    follow(desktop_says, "one")
    box_holds(desktop, "Note", "one")

    pane = tmux.open([CLIPPY, "inbox", "--watch"], home.env, home.root)
    pane.sees("Looks good")
    pane.press("n", "two", "Enter")
    until(lambda: pane.press("f") or "Enter sends it" in pane.screen(), explain=pane.screen)
    pane.press("Enter")
    follow(pane.sees, "two")

    home.phone.change_web({"on": True, "port": 0})
    with chromium() as browser:
        page = open_page(browser, home.phone.invite().pair_url)
        page.get_by_label("Note").fill("three")
        button(page, "Send feedback").tap()
        follow(expect(page.locator(".card .receipt")).to_contain_text, "three")
        expect(page.get_by_label("Note")).to_have_value("three")
    assert [item.id for item in home.items()] == [review.id]
