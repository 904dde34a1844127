"""Every page, in this process, against a real daemon."""

import gc
import json
import shlex
from pathlib import Path

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea, QWidget
from shiboken6 import isValid

from clippy.about.running import GitSource, Installation
from clippy.about.updates import UpdateStatus
from clippy.desktop import theme
from clippy.desktop.cards.controller import CardController
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.hotkeys import Hotkeys
from clippy.desktop.menu_actions import MenuActions
from clippy.desktop.platform import Platform
from clippy.desktop.settings import feedback, updates
from clippy.desktop.settings.controls import NumberBox
from clippy.desktop.settings.page import SettingsContext
from clippy.desktop.settings.pages import all_pages
from clippy.desktop.settings.window import SettingsWindow
from clippy.features.phone.desktop import settings_page
from clippy.model.settings import Settings
from tests.desktop.test_cards import contrast
from tests.kit.mailbox import open_mailbox
from tests.kit.payloads import bash

FEATURE_PAGES = {"Phone": settings_page}
PAGES = all_pages(FEATURE_PAGES)


class Shown:
    def __init__(self, home, qtbot):
        self.home, self.qtbot = home, qtbot
        connection, platform = DaemonConnection(home.client), Platform()
        self.context = SettingsContext(
            connection, platform, Hotkeys(platform.keys), MenuActions(connection, CardController(platform, connection))
        )

    def open(self, page, **settings):
        self.context.menu_actions.feature_pages = FEATURE_PAGES
        self.window = SettingsWindow(self.context, replace(self.home.client.snapshot(), settings=Settings(**settings)))
        self.window.present()
        self.window.turn_to(page)

    def widgets(self, kind=QWidget):
        QApplication.processEvents()
        return [each for each in self.window.findChildren(kind) if each.isVisible()]

    def named(self, words, kind=QWidget):
        def found():
            return [each for each in self.widgets(kind) if words in each.accessibleName()]

        self.qtbot.waitUntil(lambda: bool(found()), timeout=20_000)
        return found()[0]

    def click(self, name):
        self.named(name, QAbstractButton).click()

    def close(self):
        if isValid(self.window):
            self.window.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def shown(home, daemon, qtbot, monkeypatch):
    monkeypatch.setattr(feedback, "draft", feedback.Draft())
    yield (made := Shown(home, qtbot))
    made.close()


@pytest.mark.parametrize("theme_name", ["light", "dark"])
def test_every_control_has_a_name_and_a_tab_stop_and_all_text_meets_wcag_aa(home, shown, theme_name):
    home.ok("hooks", "install")
    home.tell(bash("ls", "PreToolUse"))
    shown.open("Agents", theme=theme_name)
    shown.named("Remove hooks")
    for title in PAGES:
        shown.window.turn_to(title)
        widgets = shown.widgets()
        stops = [each for each in widgets if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
        stops = [each for each in stops if not isinstance(each, QScrollArea)]
        names = [each.accessibleName() for each in stops]
        assert "" not in names and len(set(names)) == len(names), title
        assert {each for each in widgets if isinstance(each, QAbstractButton)} <= set(stops), title
        for label in filter(QLabel.text, shown.widgets(QLabel)):
            ink = label.palette().color(label.foregroundRole()).name()
            behind = shown.window.page if shown.window.page.isAncestorOf(label) else shown.window
            paper = behind.grab().toImage().pixelColor(label.mapTo(behind, label.rect().bottomRight()))
            paper = paper.name() if label.parentWidget() is not shown.window.page else shown.window.theme.well
            assert contrast(ink, paper) >= 4.5, (title, label.text())
            assert label.textFormat() == Qt.TextFormat.PlainText
    assert shown.window.theme is getattr(theme, theme_name.upper())


def test_closing_leaves_no_timer_and_no_widget(shown, qtbot):
    def running():
        return {each for each in gc.get_objects() if type(each) is QTimer and isValid(each) and each.isActive()}

    timers, widgets = running(), set(QApplication.allWidgets())
    shown.open("Agents")
    for title in (*PAGES, "Buddies"):
        shown.window.turn_to(title)
    assert running() - timers
    shown.close()
    qtbot.waitUntil(lambda: running() <= timers)  # one timer runs once more, to release the memory
    assert set(QApplication.allWidgets()) <= widgets


@pytest.mark.parametrize(
    ("typed", "number"), [("1.5", 1.5), ("2,000,000", 2_000_000), (" 500K", 500_000), ("1,5", "1,5")]
)
def test_numbers_as_people_type_them(qtbot, typed, number):
    qtbot.addWidget(box := NumberBox("Budget"))
    with qtbot.waitSignal(box.entered) as entered:
        qtbot.keyClicks(box, typed)
        qtbot.keyClick(box, Qt.Key.Key_Return)
    assert entered.args == [number]


def test_where_keys_cannot_be_caught_there_are_commands_to_bind(shown):
    shown.open("General")
    shown.click("Copy the command: Deny")
    program, *arguments = shlex.split(QApplication.clipboard().text())
    assert (Path(program).is_file(), arguments) == (True, ["key", "deny"])


def test_clearing_the_history_asks_first(home, shown):
    home.ok("hooks", "install")
    _, item = home.ask(bash("ls"))
    home.ok("answer", item.id, "deny")
    shown.qtbot.waitUntil(lambda: "deny" in home.ok("log", "--json") or "denied" in home.ok("log", "--json"))
    shown.open("General")
    shown.click("Clear history")
    assert json.loads(home.ok("log", "--json"))
    shown.click("Clear it")
    shown.named("The history is cleared")
    assert json.loads(home.ok("log", "--json")) == []


def test_updates_asks_the_source_only_at_the_button(shown, monkeypatch):
    asked, copy = [], Installation("checkout", Path("/code"), "1.2", "abc", GitSource("/origin", "HEAD", "git pull"))
    monkeypatch.setattr(updates, "running_copy", lambda: copy)
    monkeypatch.setattr(updates, "compare", lambda *both: asked.append(both) or UpdateStatus("Behind.", "git pull"))
    shown.open("Updates")
    shown.named("Clippy 1.2")
    assert not asked
    shown.click("Check for updates")
    shown.click("Copy the command")
    assert (asked, QApplication.clipboard().text()) == ([(copy, copy.source)], "git pull")


def test_feedback_sends_exactly_what_it_showed_and_keeps_the_text_until_then(shown):
    with open_mailbox() as mailbox:
        shown.open("Feedback", feedback_url=mailbox.url)
        shown.click("Send")
        shown.named("Pick a thumb")
        shown.click("Thumbs up")
        shown.named("Your words").setPlainText("<b>Nice</b> 猫")
        shown.close()
        shown.open("Feedback", feedback_url=mailbox.url)
        preview = shown.named('"thumb"').accessibleName()
        assert not mailbox.posts
        mailbox.status = 503
        shown.click("Send")
        shown.named("status 503")
        mailbox.status = 204
        shown.click("Send")
        shown.named("Thank you")
        assert [body.decode() for *_, body in mailbox.posts] == [preview] * 2
        assert json.loads(preview)["words"] == "<b>Nice</b> 猫"
        assert not shown.named("Your words").toPlainText()


def test_with_no_address_feedback_is_copied(shown):
    shown.open("Feedback")
    shown.click("Thumbs down")
    shown.click("Copy the text")
    shown.named("Nothing was sent")
    assert QApplication.clipboard().text() == shown.named('"thumb": "down"').accessibleName()
