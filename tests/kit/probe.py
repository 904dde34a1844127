"""Run `clippy`, and keep a file that says where its widgets are, so that tests can aim real X input at them."""

import json
import os
import runpy
import time
from functools import reduce
from operator import and_
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMenu, QPlainTextEdit, QWidget

from clippy.cli import main
from clippy.describe.board_list import spoken
from clippy.desktop.app import Desktop
from clippy.desktop.buddy import sprite
from clippy.desktop.buddy.window import FOOTROOM, Buddy
from clippy.desktop.cards import balloon as balloon_module
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.platform.wayland.keyboard_window import KeyboardWindow

MAX_POSES = 20
KEY_EVENTS = []  # the X events that reached a hotkey's grab
PRESENCE_CHECKS = []
KEYS_PASSED_ON = []  # by the window that has the keyboard for a card on Wayland
POSES_DRAWN = []  # so that a test cannot miss a brief pose between two reports
STRETCH = float(os.environ.get("PROBE_STRETCH", 1))  # by how much a compositor enlarges the windows of XWayland
HOME = os.environ["HOME"]  # read now, because the sandbox changes it


def box(widget):
    corner, scale = widget.mapToGlobal(QPoint()), widget.devicePixelRatioF() * STRETCH
    return [round(n * scale) for n in (corner.x(), corner.y(), widget.width(), widget.height())]


def named(parent):
    widgets = parent.findChildren(QWidget)
    return {each.accessibleName(): box(each) for each in widgets if each.isVisible() and each.accessibleName()}


def menu_items(menu):
    if isinstance(menu, QMenu) and menu.isVisible():
        for action in filter(lambda each: each.text() and each.isEnabled(), menu.actions()):
            middle = menu.mapToGlobal(menu.actionGeometry(action).center())
            middle *= menu.devicePixelRatioF() * STRETCH
            at, highlighted = [middle.x(), middle.y()], action is menu.activeAction()
            yield action.text(), {"at": at, "checked": action.isChecked(), "highlighted": highlighted}


def describe(buddy):
    view, (left, top, _, _), scale = buddy.view, box(buddy), buddy.devicePixelRatioF() * STRETCH
    animation = sprite.pose_animation(view.character, buddy.pose, view.colour, view.size, 1, buddy.leftward)
    always_drawn = reduce(and_, (frame.outline for frame in animation.frames))
    solid = max(always_drawn or animation.clickable, key=lambda part: part.width()).center()
    room = buddy.box.size() - animation.size
    solid += QPoint(room.width() // 2, room.height() - FOOTROOM) - buddy.crop.topLeft()
    return view._asdict() | {
        "box": box(buddy),
        "room": [round(n * scale) for n in buddy.box.getRect()],
        "solid": [left + round(solid.x() * scale), top + round(solid.y() * scale)],
        "says": buddy.accessibleName(),
        "pose": buddy.pose,
        "leftward": buddy.leftward,
        "in_motion": buddy._motion is not None,
        "bar": named(buddy),
    }


def is_form(window):
    return window.isVisible() and window.windowTitle() == "New agent"


def describe_settings(window):
    return describe_window(window) | {"page": window.title}


def describe_window(window):
    controls = [each for each in window.findChildren(QWidget) if each.isVisible() and each.accessibleName()]
    return {
        "at": time.monotonic(),
        "box": box(window),
        "active": window.isActiveWindow(),
        "widgets": named(window),
        "in_view": [each.accessibleName() for each in controls if each.visibleRegion().contains(each.rect().center())],
        "checked": [each.accessibleName() for each in controls if each.property("checked")],
        "says": {each.accessibleName(): each.accessibleDescription() for each in controls},
        "focus": (focus := window.focusWidget()) and focus.accessibleName(),
    }


def describe_card(balloon):
    unread = bool(balloon.content and balloon.content.body and balloon.content.body.has_unread)
    return {
        "box": box(balloon),
        "id": int(balloon.winId()),
        "ignores_presses": balloon.ignores_presses,
        "unread": unread,
        "has_keyboard": balloon.isActiveWindow(),
    }


def one_step_away(balloon):
    """The hidden controls of a card, each with the button that shows it."""
    if not isinstance(card := balloon.content, ItemCard) or card._more is None:
        return {}
    behind_more = card._more.findChildren(QWidget) if card._more.isHidden() else []
    openers = {each.accessibleName(): "More" for each in behind_more if each.isVisibleTo(card._more)}
    return openers | ({"Note": "Add a note"} if card.text_box and card.text_box.isHidden() else {})


def describe_reader(reader):
    return describe_window(reader) | {"unread": reader.view.has_unread, "ignores_presses": reader.ignores_presses}


def describe_board():
    for window in QApplication.topLevelWidgets():
        if window.isVisible() and window.windowTitle() == "Clippy board":
            rows = [entry and entry.session.id for entry in window.board.entries]
            pane = window.detail.card_pane
            listening = pane.item and not pane.ignores_presses and pane.item.id
            shown = {"rows": rows, "spoken": [spoken(entry) for entry in window.board.entries if entry]}
            shown["conversation_rows"] = len(window.detail.conversation.rows)
            return describe_window(window) | shown | {"selected": window.board.selected, "listening": listening}
    return None


def is_box(widget):
    return isinstance(widget, QLineEdit | QPlainTextEdit) and widget.isVisible()


def describe_box(widget):
    text = widget.text() if isinstance(widget, QLineEdit) else widget.toPlainText()
    labels = [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]
    return {"text": text, "says": " ".join(labels) if text else widget.placeholderText()}


def report(desktop):
    if desktop.buddy_windows.arriving is not None:  # so that no test sees a card without its buddy
        return
    balloon = desktop.card_controller.balloon
    sandbox = next((each for each in QApplication.topLevelWidgets() if each.windowTitle() == "Clippy sandbox"), None)
    state = {
        "at": time.monotonic(),
        "poses_drawn": POSES_DRAWN,
        "card": balloon.isVisible() and describe_card(balloon),
        "typing_in": (focus := QApplication.focusWidget()) and focus.accessibleName(),
        "boxes": {each.accessibleName(): describe_box(each) for each in QApplication.allWidgets() if is_box(each)},
        "item": desktop.card_controller.queue.current and desktop.card_controller.queue.current.id,
        "widgets": named(balloon),
        "one_step_away": one_step_away(balloon),
        "reader": (reader := desktop.card_controller.reader) and describe_reader(reader),
        "buddies": [
            describe(window)
            for window in QApplication.topLevelWidgets()
            if window.isVisible() and window.windowTitle() == "Clippy buddy"
        ],
        "sandbox": named(sandbox) if sandbox else {},
        "sandbox_log": sandbox and sandbox.findChild(QPlainTextEdit).toPlainText(),
        "windows": {each.windowTitle(): named(each) for each in QApplication.topLevelWidgets() if each.isVisible()},
        "tray": desktop.tray.toolTip(),
        "clipboard": QApplication.clipboard().text(),
        "menu": {name: item for menu in QApplication.topLevelWidgets() for name, item in menu_items(menu)},
        "menu_has_keys": bool(QApplication.focusWindow()) or desktop.platform.clicks_pass_through,
        "keys_passed_on": len(KEYS_PASSED_ON),
        "presence_checks": len(PRESENCE_CHECKS),
        "key_events": len(KEY_EVENTS),
        "composited": desktop.platform.composited,
        "form": next((describe_window(w) for w in QApplication.topLevelWidgets() if is_form(w)), None),
        "board": describe_board(),
        "settings": (window := desktop.settings_window) and describe_settings(window),
    }
    draft = Path(HOME, "probe.tmp")
    draft.write_text(json.dumps(state))
    draft.replace(draft.with_suffix(".json"))


def run_with_reports(desktop, run=Desktop.run, **options):
    if handle_event := getattr(desktop.platform.keys, "handle_event", None):
        desktop.platform.keys.handle_event = lambda event: (KEY_EVENTS.append(event), handle_event(event))
    presence = desktop.daemon_requests._presence
    desktop.daemon_requests._presence = lambda task: (PRESENCE_CHECKS.append(task), presence(task))[1]
    timer = QTimer(interval=40)
    timer.timeout.connect(lambda: report(desktop))
    timer.start()
    run(desktop, **options)


def animate_and_record(buddy, animate=Buddy.animate):
    if POSES_DRAWN[-1:] != [buddy.pose]:
        POSES_DRAWN.append(buddy.pose)
        del POSES_DRAWN[:-MAX_POSES]
    animate(buddy)


def pass_on_and_record(window, event, handle=KeyboardWindow.event):
    if event.type() == QEvent.Type.KeyPress:
        KEYS_PASSED_ON.append(event.key())
    return handle(window, event)


if __name__ == "__main__":
    # This script runs outside the checkout, so it cannot import from `tests`.
    balloon_module.time = runpy.run_path(Path(__file__).with_name("clock.py"))["StoppableClock"](HOME)
    Buddy.animate = animate_and_record
    KeyboardWindow.event = pass_on_and_record
    Desktop.run = run_with_reports
    main()
