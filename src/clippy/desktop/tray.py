from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from clippy.describe.sessions import count_line, who
from clippy.describe.text import one_line
from clippy.desktop.buddy import sprite
from clippy.desktop.buddy.labels import draw_badge
from clippy.desktop.theme import PAPERCLIP_COLOUR
from clippy.model.snapshot import Pose, Snapshot

ICON_PIXELS = 80


class Tray(QSystemTrayIcon):
    summoned = Signal()
    chat_chosen = Signal()
    fix_chosen = Signal()
    quit_chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.menu = QMenu()
        self._lines: list[str] = []
        self._badge: int | None = None
        self._show = self.menu.addAction("Show what is waiting", self.summoned.emit)
        self.menu.addSeparator()
        self._end_of_sessions = self.menu.addSeparator()
        self.menu.addAction("Chat", self.chat_chosen.emit)
        self.fix_access = self.menu.addAction("Fix window access", self.fix_chosen.emit)
        self.fix_access.setVisible(False)
        self.menu.addAction("Quit", self.quit_chosen.emit)
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_activated)
        self.update(Snapshot())
        self.show()

    def update(self, snapshot: Snapshot) -> None:
        self._show.setEnabled(bool(snapshot.items))
        if (tip := f"Clippy: {count_line(snapshot)}") != self.toolTip():
            self.setToolTip(tip)
        badge = snapshot.waiting
        if badge != self._badge:
            self._badge = badge
            self.setIcon(_icon(badge))
        lines = [f"{each.name} · {who(each)} · {each.state}  {one_line(each.prompt, 40)}" for each in snapshot.sessions]
        if lines != self._lines:
            self._list_sessions(lines)

    def _list_sessions(self, lines: list[str]) -> None:
        for action in self.menu.actions()[2 : 2 + len(self._lines)]:
            self.menu.removeAction(action)
            action.deleteLater()
        self._lines = lines
        for line in lines:
            action = self.menu.addAction(line.replace("&", "&&").strip())  # a lone & would mark a shortcut
            action.setEnabled(False)
            self.menu.insertAction(self._end_of_sessions, action)

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.summoned.emit()


def _icon(waiting: int) -> QIcon:
    picture = QPixmap(ICON_PIXELS, ICON_PIXELS)
    picture.fill(Qt.GlobalColor.transparent)
    painter = QPainter(picture)
    painter.drawImage(
        QRect(0 if waiting else 8, 0, 64, 80), sprite.reel("paperclip", Pose.IDLE, PAPERCLIP_COLOUR, "s").cels[0].image
    )
    if waiting:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_badge(painter, QRect(28, 28, 52, 52), waiting)
    painter.end()
    return QIcon(picture)
