"""Forms, diffs, comments and presenting in the terminal inbox, in a real tmux."""

import sys

import pytest

from tests.kit import clock, rich_cards
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured

LONGER_THAN_ANY_GUARD_SECS = 5


@pytest.fixture
def pane(home, daemon, tmux):
    """The terminal inbox with no colours. Its clock stands still, so no gap between two keys counts as a pause."""
    home.clock.stop()
    argv = [sys.executable, "-P", clock.__file__, "inbox", "--watch"]
    pane = tmux.open(argv, home.env | {"NO_COLOR": "1"}, home.root, (80, 30))
    pane.sees("Nothing is waiting")
    return pane


def press(home, pane, key, shows):
    home.clock.advance(LONGER_THAN_ANY_GUARD_SECS)
    pane.press(key)
    pane.sees(shows)


def send(home, pane, key, label):
    press(home, pane, key, f"{label}? Enter sends it")
    pane.press("Enter")


def test_a_form_is_filled_by_number_and_its_values_are_not_saved(home, pane):
    hook, _ = home.ask(rich_cards.FORM)
    pane.sees("Copies (optional; a whole number, 1 to 5)")
    pane.press("2", "Space", rich_cards.SECRET, "Enter", "9", "Enter", "1", "1", "3")
    pane.sees("3 [x] asia")
    send(home, pane, "s", "Submit")
    pane.sees("“Copies” takes a whole number, 1 to 5.")
    assert home.client.drafts("inbox") == []
    pane.press(*["Up"] * 5, "3", "Enter")
    pane.sees("[3___")
    send(home, pane, "s", "Submit")
    content = {"target": "production", "token": rich_cards.SECRET, "copies": 3, "notify": True}
    assert reply_of(hook)["hookSpecificOutput"]["content"] == content | {"regions": ["eu", "asia"]}


@pytest.mark.slow
def test_an_address_is_whole_and_can_be_declined(home, pane):
    hook, _ = home.ask(rich_cards.URL_REQUEST)
    pane.sees("The site is b‹U+0430›nk.example")
    assert rich_cards.SPELLED_ADDRESS in pane.screen().replace("\n┆ ", "")
    send(home, pane, "d", "Decline")
    assert reply_of(hook)["hookSpecificOutput"]["action"] == "decline"


def test_a_diff_unfolds_is_searched_and_a_comment_quotes_its_lines(home, pane):
    hook, _ = home.ask(rich_cards.edit(home))
    pane.sees("src/client.py  +1 −1")
    pane.sees("   23 │ +    sleep(2 ** tries)")
    press(home, pane, "u", " 1  1 │  far_1 = 1")
    press(home, pane, "/", "Search")
    pane.press("SLEEP")
    pane.sees("Match 1 of 2")
    pane.press("Enter", "c", "Space", "Down", "Enter", "Add a limit", "M-Enter", "and a test", "Enter")
    pane.sees("Note: src/client.py:23\n      > -    sleep(1)")
    send(home, pane, "d", "Deny")
    quoted = "src/client.py:23\n> -    sleep(1)\n> +    sleep(2 ** tries)"
    assert decision_of(hook)["message"] == f"{quoted}\nAdd a limit\nand a test"


@pytest.mark.slow
def test_what_changed_does_not_count_as_reading_the_plan(home, pane):
    hook, item = rich_cards.ask_revised_plan(home)
    pane.sees("- Use files")
    press(home, pane, "v", "│ +- Use files")
    press(home, pane, "y", "v what changed")
    assert "[y] Show the rest" in pane.screen()
    pane.press("c", "Down", "Enter", "Which?", "Enter", "2", "End")
    pane.sees("[y] Approve")
    pane.sees("Note: > - Use files\n      Which?")
    send(home, pane, "y", "Approve")
    assert decision_of(hook)["updatedPermissions"][0]["mode"] == item.card.modes[0].id


@pytest.mark.slow
def test_a_long_patch_lists_its_files_and_typed_lines_answer_nothing(home, pane):
    hook, _ = home.ask(rich_cards.patch(home, 2, 2500), agent="codex")
    pane.sees("2 files, +5,000 −0")
    pane.press("]", "]")
    pane.sees("more lines above")
    pane.sees("part1.py  +2,500 −0  ")
    press(home, pane, "End", "[y] Allow")
    for line in ("cd", "cy", "wy", "od", "/d", "yes", "yy"):
        pane.press(line, "Enter")
    pane.press("Home")
    pane.sees("2 files")
    send(home, pane, "t", "Answer in terminal")
    assert reply_of(hook) is None


@pytest.mark.slow
def test_digits_pick_options_and_grants(home, pane):
    hook, _ = home.ask(captured("PermissionRequest-AskUserQuestion"))
    pane.sees("Redis")
    pane.press("3", "Files", "Enter", "Down", "1", "2")
    pane.sees("2 [x] Tests")
    send(home, pane, "s", "Submit answer")
    assert decision_of(hook)["updatedInput"]["answers"] == {"Which store?": "Files", "Which checks?": "Lint, Tests"}
    hook, _ = home.ask(captured("PermissionRequest-Bash-rule"))
    pane.sees("[1] Always allow")
    send(home, pane, "1", "Always allow")
    assert decision_of(hook)["updatedPermissions"]


def test_a_risky_card_has_a_frame_and_presenting_leaves_only_the_count(home, pane):
    hook, _ = home.ask(bash("rm -rf dist"))
    pane.sees("╔═ RISKY ═")
    pane.sees("[d] Deny  [y] Allow")
    home.ok("presenting", "on")
    pane.sees("Presenting is on")
    assert "1 waiting" in pane.screen()
    assert not any(private in pane.screen() for private in ("rm -rf", "my-app"))
    home.ok("presenting", "off")
    pane.sees("rm -rf")
    send(home, pane, "y", "Allow")
    assert decision_of(hook) == {"behavior": "allow"}
