import sys
from pathlib import Path
from typing import get_args

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from clippy.describe.labels import DIFFERENT_REQUEST
from clippy.model.cards import Card
from clippy.model.snapshot import Pose
from clippy.sandbox.player import ScenarioPlayer
from scripts import behaviours
from tests.kit.waiting import until

PROBE = Path(__file__).parents[1] / "kit" / "probe.py"
ONLY_IN_MOTION = {Pose.WALK, Pose.POINT}


@pytest.mark.long
def test_every_kind_of_card_and_every_pose_has_a_scenario_that_leads_to_it(home, daemon):
    home.watch()
    player, kinds = ScenarioPlayer(home.client), set()
    for scenario in player.scenarios.values():
        player.play(scenario)
        kinds |= {type(item.card) for item in home.items()}
        if scenario.pose and scenario.pose not in ONLY_IN_MOTION:
            until(lambda: home.session().pose == scenario.pose, 30, home.session)  # noqa: B023
    assert kinds == set(get_args(Card))
    assert {scenario.pose for scenario in player.scenarios.values()} >= set(Pose)


@pytest.mark.slow
def test_the_page_of_behaviours_is_current(home, daemon):
    assert behaviours.PAGE.read_text() == behaviours.page(home), "run `make screenshots`"


@pytest.mark.long
def test_screenshots_need_no_display_and_leave_the_users_home_alone(home):
    before = set(home.root.rglob("*"))
    home.ok("sandbox", "--screenshots", "pictures")
    folder = home.root / "pictures"
    assert {path for path in set(home.root.rglob("*")) - before if ".cache" not in path.parts} == {
        folder,
        *folder.iterdir(),
    }
    lights = sorted(folder.glob("*-light.png"))
    assert len(lights) >= 30
    assert len({path.read_bytes() for path in folder.iterdir()}) == 2 * len(lights)
    for path in lights:
        light, dark = (
            QImage(str(each)).scaled(1, 1, mode=Qt.SmoothTransformation)
            for each in (path, str(path).replace("-light", "-dark"))
        )
        assert light.pixelColor(0, 0).lightness() > dark.pixelColor(0, 0).lightness(), path.name


@pytest.mark.long
def test_the_window_plays_states_and_logs_what_a_click_sends(home, screen):
    def press(name):
        left, top, width, height = screen.wait(lambda state: state["sandbox"].get(name))
        screen.xdotool("mousemove", left + width // 2, top + height // 2, "click", 1)

    sandbox = home.spawn([sys.executable, "-P", PROBE, "sandbox"])
    until(Path(home.root, "probe.json").exists, 60)
    press("Codex command")
    screen.click("Deny")
    screen.wait(lambda state: '"behavior":"deny"' in state["sandbox_log"])
    press("Cat")
    press("Review")
    screen.buddy(character="cat", badge=1)
    press("Command")
    screen.find("Always allow")
    assert DIFFERENT_REQUEST not in screen.state["widgets"]
    press("Review")
    screen.find("Looks good")
    screen.write("Note", "More tests")
    screen.click("Send feedback")
    screen.wait(lambda state: 'The next prompt would be "More tests"' in state["sandbox_log"])
    press("Tour")
    screen.wait(lambda state: any(name.startswith("2 of ") for name in state["sandbox"]))
    press("All at once")
    screen.wait(lambda state: len(state["buddies"]) == 18, 90)  # all that fit
    sandbox.terminate()
    assert (sandbox.communicate(timeout=30)[1], list((home.root / "tmp").iterdir())) == ("", [])
