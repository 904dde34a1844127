"""Hover, clicks, dragging, menus and the tray, with real input."""

import tomllib

import pytest

from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until


@pytest.fixture
def desktop(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy()
    return screen


def kept(home, screen, **changes):
    """A working session whose buddy has been asked to stay."""
    home.tell(payload := bash("ls", "PreToolUse", **changes))
    home.client.show(payload["session_id"], "keep")
    return screen.buddy(pose="think", position_key=f"my-app/{len(home.client.snapshot().sessions) - 1}")


def window_under_pointer(screen):
    with screen.connect() as display:
        return getattr(display.screen().root.query_pointer().child, "id", None)


@pytest.mark.long
def test_hover_click_and_double_click(home, desktop):
    desktop.start_compositor()
    desktop.wait(lambda state: state["composited"])
    left, top, width, _ = kept(home, desktop)["box"]
    desktop.wait(lambda state: len(state["buddies"]) == 1)  # the buddy that greets at the start has left
    desktop.touch()
    assert until(lambda: (buddy := desktop.buddy())["bar"] and buddy)["pose"] == "think"
    assert window_under_pointer(desktop)
    desktop.xdotool("mousemove", left + width // 2 - 46, top + 175)  # in the buddy's window, but not on the buddy
    assert not window_under_pointer(desktop)
    desktop.buddy(bar={})

    desktop.touch()
    desktop.click_quickly(2, gap_ms=40)
    desktop.wait(lambda state: "cheer" in state["poses_drawn"])
    desktop.buddy(pose="think", speaking=False)
    desktop.touch("click", 1)
    desktop.wait(lambda state: "wave" in state["poses_drawn"][state["poses_drawn"].index("cheer") :])
    desktop.find("Usage panel")

    home.ask(bash("ls"))
    desktop.find("Allow")
    desktop.touch("click", 1)
    desktop.find("Usage panel")
    assert desktop.buddy()["pose"] == "excited"
    desktop.touch("click", 1)
    desktop.find("Allow")


@pytest.mark.long
def test_the_buddy_faces_the_way_it_is_dragged_and_stays_where_dropped_across_restarts(home, desktop):
    assert kept(home, desktop)["leftward"]
    desktop.touch("mousedown", 1, "mousemove", 600, 400, "mousemove", 100, 400)
    desktop.buddy(pose="walk", leftward=True)
    desktop.xdotool("mousemove", 900, 400)
    desktop.buddy(pose="walk", leftward=False)
    desktop.xdotool("mousemove", 300, 400, "mouseup", 1)
    dropped = desktop.buddy(pose="think", leftward=False)["box"]
    until(home.paths.spots.exists)

    home.ok("quit")
    desktop.process.wait(30)
    desktop.start_clippy()
    home.ask(bash("ls"))
    desktop.find("Allow")
    assert desktop.buddy(badge=1)["box"] == dropped


@pytest.mark.long
def test_the_buddys_menu_sets_its_projects_character_and_hides_it(home, desktop):
    home.configure('motion = "reduced"')  # or the buddy may hop from under the click
    kept(home, desktop)
    second = kept(home, desktop, session_id="s2")
    assert second["character"] != desktop.buddy(position_key="my-app/0")["character"]
    desktop.open_menu(position_key="my-app/1")
    desktop.choose("Buddy and size", "Clod")
    desktop.buddy(position_key="my-app/1", character="clod")
    desktop.open_menu(position_key="my-app/1")
    desktop.choose("Buddy and size", "XS")
    assert desktop.buddy(position_key="my-app/0", size="xs")["character"] != "clod"
    assert tomllib.loads(home.paths.settings.read_text())["projects"] == {"my-app": {"character": "clod", "size": "xs"}}

    hook, _ = home.ask(captured("PermissionRequest-Bash-subagent", session_id="s2"))
    desktop.open_menu(badge=1)
    desktop.choose("Hide")
    assert reply_of(hook) is None
    desktop.wait(lambda state: len(state["buddies"]) == 1 and "1 waiting" in state["tray"] and not state["card"])


@pytest.mark.long
def test_with_no_tray_a_second_start_reaches_everything(home, desktop):
    home.configure('motion = "reduced"')  # or the buddy may hop from under the click
    hook, _ = home.ask(captured("PermissionRequest-Bash-subagent"))  # Sleep hands back only a hold that blocks
    desktop.open_menu(badge=1)
    desktop.choose("Sleep", "For 5 minutes")
    assert reply_of(hook) is None
    desktop.wait(lambda state: not state["buddies"] and "asleep" in state["tray"])
    home.ok()
    desktop.click("Got it")
    desktop.open_menu(name="Clippy")
    desktop.choose("Quick settings", "Questions")
    until(lambda: not home.client.snapshot().settings.answer_questions)
    desktop.open_menu(name="Clippy")
    desktop.choose("Quit")
    assert desktop.process.wait(30) == 0


def test_the_trays_menu_shows_a_session_and_flips_a_switch(home, screen):
    def choose(*labels):
        screen.xdotool("mousemove", 20, 20, "click", 3)
        screen.choose(*labels)

    home.ok("hooks", "install")
    screen.start_tray()
    screen.start_clippy()
    home.tell(bash("ls", "PreToolUse"))
    screen.wait(lambda state: not state["buddies"] and "1 session" in state["tray"])
    choose(home.session().name, "Show and keep")
    screen.buddy(activity="Running: ls")
    choose("Quick settings", "Permission requests")
    until(lambda: not home.client.snapshot().settings.answer_permissions)
    assert reply_of(home.hook(bash("rm x"))) is None
    screen.find("Waiting in the terminal: Run this command?")
    assert "Allow" not in screen.state["widgets"]


@pytest.mark.long
def test_one_for_all_keeps_its_character_and_names_the_project_of_each_card(home, screen):
    home.ok("hooks", "install")
    home.configure('one_for_all = true\ncharacter = "cat"')
    screen.start_clippy()
    first, _ = home.ask(bash("a", cwd="/work/api"))
    home.ask(bash("b", session_id="s2", cwd="/work/site"))
    screen.buddy(project="api", character="cat", badge=2)
    screen.wait(lambda state: len(state["buddies"]) == 1)
    screen.click("Allow")
    assert decision_of(first)
    screen.buddy(project="site", character="cat", badge=1)
    screen.use_bar("Hide")
    screen.wait(lambda state: not state["buddies"])


def test_many_tile_and_wrap_with_one_card_open(home, desktop):
    for number in range(8):
        home.ask(bash("ls", session_id=f"s{number}"))
    buddies = desktop.wait(lambda state: len(state["buddies"]) == 8 and state["buddies"])
    assert len({tuple(each["box"]) for each in buddies}) == 8
    assert len({each["box"][1] for each in buddies}) == 2
    assert ({each["badge"] for each in buddies}, sum(each["speaking"] for each in buddies)) == ({1}, 1)
    with desktop.connect() as display:  # the second row stands where the card is
        assert display.screen().root.query_tree().children[-1].id == desktop.state["card"]["id"]
    desktop.touch("click", 1, position_key="my-app/2")
    desktop.buddy(position_key="my-app/2", speaking=True)
