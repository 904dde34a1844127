"""The settings window, worked with real X input."""

import tomllib
from contextlib import suppress

from tests.kit.waiting import until


class SettingsWindow:
    def __init__(self, screen):
        """Opens it from the menu of a buddy who is on screen."""
        self.screen = screen
        until(self._open_menu, 40)
        screen.choose("Settings")
        self.wait(lambda window: window["active"])

    def _open_menu(self):
        with suppress(AssertionError):  # he may have hopped from under the pointer
            self.screen.touch("click", 3)
            return self.screen.wait(lambda state: state["menu"], 2)
        return None

    @property
    def file(self):
        path = self.screen.home.paths.settings
        return tomllib.loads(path.read_text()) if path.exists() else {}

    def wait(self, check):
        return self.screen.wait(lambda state: state["settings"] and check(state["settings"]))

    def read(self, words):
        """The whole name of a widget that has these words in it."""
        return self.wait(lambda window: next((name for name in window["widgets"] if words in name), None))

    def find(self, name):
        """The middle of a widget, scrolled into view."""
        seen = None

        def reach(window):
            nonlocal seen
            before, seen = seen, window["widgets"].get(name)
            if seen and name not in window["in_view"]:
                left, top, width, height = window["box"]
                wheel = 5 if seen[1] > top + height // 2 else 4
                self.screen.xdotool("mousemove", left + width - 16, top + height - 20, "click", wheel)
                seen = None
            return seen == before and seen

        left, top, width, height = self.wait(reach)
        return left + width // 2, top + height // 2

    def click(self, name):
        self.screen.xdotool("mousemove", *self.find(name), "click", 1)

    def turn_to(self, page):
        self.click(f"{page} page")
        self.wait(lambda window: window["page"] == page)

    def save(self, path):
        self.screen.save(path, self.wait(lambda window: window["box"]))
