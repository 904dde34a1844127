"""A real notification server on a private D-Bus."""

import json
import subprocess

from tests.kit.tools import require
from tests.kit.waiting import until

# No service folders, so that this bus starts nothing by itself.
BUS = """<busconfig><type>session</type><listen>unix:path={}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""
DUNSTRC = """[global]
origin = top-left
offset = 0x0
markup = full
mouse_left_click = do_action
[urgency_normal]
timeout = 0
"""


class Dunst:
    def __init__(self, screen):
        self.screen, home = screen, screen.home
        (home.root / "bus.conf").write_text(BUS.format(home.root / "bus"))
        (home.root / "dunstrc").write_text(DUNSTRC)
        bus = home.spawn([require("dbus-daemon"), "--config-file=bus.conf", "--nofork", "--print-address"])
        home.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()

    def start(self):
        self.process = self.screen.start(require("dunst"), "-config", "dunstrc")
        until(lambda: self.control("count", "displayed").isdigit())

    def control(self, *args):
        argv = [require("dunstctl"), *args]
        return subprocess.run(argv, env=self.screen.home.env, capture_output=True, text=True).stdout.strip()

    def wait_for(self, count):
        until(lambda: self.control("count", "displayed") == str(count), explain=lambda: self.control("count"))

    def past(self):
        """The title and body of each that has closed."""
        return [
            (each["summary"]["data"], each["body"]["data"]) for each in json.loads(self.control("history"))["data"][0]
        ]

    def click_top(self):
        self.screen.xdotool("search", "--sync", "--onlyvisible", "--class", "Dunst")
        self.screen.xdotool("mousemove", 100, 15, "click", 1)
