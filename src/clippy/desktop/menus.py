"""The tray's menu and a buddy's menu. Each is filled when it opens."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from clippy.buddies import registry
from clippy.describe import labels
from clippy.describe.sessions import count_line, is_reachable, who
from clippy.describe.text import one_line
from clippy.desktop.buddy.sprite import SCALES
from clippy.desktop.buddy.view import BuddyView
from clippy.desktop.buddy.visible_buddies import NO_SESSION
from clippy.desktop.menu_actions import MenuActions
from clippy.model.snapshot import Session

SWITCHES = {
    "answer_permissions": "Permission requests",
    "answer_questions": "Questions",
    "review_on_finish": "Review on finish",
    "perch": "Perch on the session's window",
    "stay_quiet": "Stay quiet when I'm already in that window",
}
MAX_IN_A_MENU = 20
SLEEP_DURATIONS = {"For 5 minutes": 300, "For 15 minutes": 900, "For an hour": 3600}
WHILE_ASLEEP = "Terminals still ask, and cards come back afterwards"
ENDING_PRESENTING = "To end it, run: clippy presenting off"


def fill_tray_menu(menu: QMenu, menu_actions: MenuActions, lacks_access: bool) -> None:
    if menu_actions.snapshot.presenting:  # every other item names a project or opens a window
        menu.addAction(count_line(menu_actions.snapshot)).setEnabled(False)
        _item(menu, "Presenting", partial(menu_actions.set_presenting, False), checked=True)
        _item(menu, "Quit", menu_actions.quit_wanted.emit)
        return
    _item(menu, "Show what is waiting", menu_actions.summon, enabled=bool(menu_actions.snapshot.items))
    _add_board(menu, menu_actions)
    menu.addSeparator()
    _add_sessions(menu, menu_actions)
    _add_feature_items(menu, menu_actions)
    menu.addSeparator()
    _item(menu, labels.USAGE, partial(menu_actions.card_controller.open_panel, NO_SESSION))
    _item(menu, "Chat", partial(menu_actions.card_controller.open_chat, NO_SESSION))
    _add_switches(menu, menu_actions, lacks_access)
    _add_sleep(menu, menu_actions)
    _item(menu, "Presenting", partial(menu_actions.set_presenting, True), checked=False)
    _item(menu, "Settings…", menu_actions.settings_wanted.emit)
    _item(menu, "Quit", menu_actions.quit_wanted.emit)


def fill_buddy_menu(
    menu: QMenu, menu_actions: MenuActions, session_id: str, view: BuddyView, *, has_tray: bool, lacks_access: bool
) -> None:
    snapshot, card_controller = menu_actions.snapshot, menu_actions.card_controller
    waits = any(item.session_id == session_id for item in snapshot.items)
    see = partial(menu_actions.show, session_id) if waits else menu_actions.summon
    _item(menu, "Show what is waiting", see, enabled=bool(snapshot.items))
    _add_board(menu, menu_actions)
    _item(menu, labels.USAGE, partial(card_controller.open_panel, session_id))
    session = snapshot.session(session_id)
    if not (session and session.ended):
        _item(menu, "Chat", partial(card_controller.open_chat, session_id))
    _add_go_to(menu, menu_actions, session)
    appearance_menu = _submenu(menu, "Buddy and size")
    for part, names in ("character", registry.labels()), ("size", {size: size.upper() for size in SCALES}):
        group, within = QActionGroup(appearance_menu), appearance_menu
        for number, (value, label) in enumerate(names.items()):
            if number and number % MAX_IN_A_MENU == 0:
                within = _submenu(within, labels.MORE)
            set_appearance = partial(menu_actions.set_appearance, session_id, **{part: value})
            group.addAction(_item(within, label, set_appearance, checked=getattr(view, part) == value))
        appearance_menu.addSeparator()
    _add_mute(menu, menu_actions, session)
    _add_sleep(menu, menu_actions)
    if not has_tray:
        presenting = _submenu(menu, "Presenting")
        _item(presenting, "Until I switch it off", partial(menu_actions.set_presenting, True))
        presenting.addSeparator()
        presenting.addAction(ENDING_PRESENTING).setEnabled(False)
    menu.addSeparator()
    if not has_tray:
        if snapshot.live_sessions:
            _add_sessions(_submenu(menu, "Sessions"), menu_actions)
        _add_feature_items(menu, menu_actions)
        _add_switches(menu, menu_actions, lacks_access)
    _item(menu, "Settings…", menu_actions.settings_wanted.emit)
    _item(menu, "Hide", partial(menu_actions.hide, session_id))
    if not has_tray:
        _item(menu, "Quit", menu_actions.quit_wanted.emit)


def empty(menu: QMenu) -> None:
    menu.clear()
    for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        submenu.deleteLater()


def _add_sessions(menu: QMenu, menu_actions: MenuActions) -> None:
    for session in menu_actions.snapshot.live_sessions:
        prompt = f" · “{one_line(session.prompt, 30)}”" if session.prompt else ""
        own = _submenu(menu, f"{session.name} · {who(session)} · {labels.STATES[session.state]}{prompt}")
        placed = bool(session.place.app)
        _item(own, "Show and keep", partial(menu_actions.show, session.id, "keep"))
        _item(
            own,
            "Perch",
            partial(menu_actions.show, session.id, "perch"),
            enabled=placed and not session.driven and menu_actions.snapshot.settings.perch,
        )
        _add_go_to(own, menu_actions, session)
        _add_mute(own, menu_actions, session)


def _add_board(menu: QMenu, menu_actions: MenuActions) -> None:
    _item(menu, "Board", menu_actions.board_wanted.emit)


def _add_feature_items(menu: QMenu, menu_actions: MenuActions) -> None:
    for label, action in menu_actions.feature_items.items():
        _item(menu, label, action)


def _add_go_to(menu: QMenu, menu_actions: MenuActions, session: Session | None) -> None:
    """For a launch that no terminal shows, this opens one."""
    if session and not session.ended:
        go_to = partial(menu_actions.go_to, session.id)
        _item(menu, labels.go_to(driven=session.driven), go_to, enabled=is_reachable(session))


def _add_mute(menu: QMenu, menu_actions: MenuActions, session: Session | None) -> None:
    if session and not session.ended:
        _item(menu, "Mute", partial(menu_actions.mute, session.id, not session.muted), checked=session.muted)


def _add_switches(menu: QMenu, menu_actions: MenuActions, lacks_access: bool) -> None:
    switches = _submenu(menu, "Quick settings")
    for setting, label in SWITCHES.items():
        on = getattr(menu_actions.snapshot.settings, setting)
        _item(switches, label, partial(menu_actions.switch, setting, not on), checked=on)
    if lacks_access:
        _item(menu, "Fix window access", menu_actions.access_wanted.emit)


def _add_sleep(menu: QMenu, menu_actions: MenuActions) -> None:
    if (until := menu_actions.snapshot.asleep_until) is not None:
        # Both processes read the same monotonic clock.
        _item(menu, f"Wake up ({math.ceil((until - time.monotonic()) / 60)} min left)", partial(menu_actions.sleep, 0))
    durations = _submenu(menu, "Sleep")
    for label, seconds in SLEEP_DURATIONS.items():
        _item(durations, label, partial(menu_actions.sleep, seconds))
    durations.addSeparator()
    durations.addAction(WHILE_ASLEEP).setEnabled(False)


def _submenu(menu: QMenu, label: str) -> QMenu:
    made = menu.addMenu(_plain(label))
    made.setAttribute(
        Qt.WidgetAttribute.WA_TranslucentBackground, menu.testAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
    )
    return made


def _item(
    menu: QMenu, label: str, action: Callable[[], object], *, enabled: bool = True, checked: bool | None = None
) -> QAction:
    item = menu.addAction(_plain(label))
    item.triggered.connect(lambda: action())
    item.setEnabled(enabled)
    item.setCheckable(checked is not None)
    item.setChecked(bool(checked))
    return item


def _plain(label: str) -> str:
    return label.replace("&", "&&")  # a lone & would mark a shortcut
