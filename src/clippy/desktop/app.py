"""Puts the desktop together: a snapshot comes in, and buddies, card and tray follow it."""

import signal
import socket
from collections import Counter

from PySide6.QtCore import QObject, QRect, QSocketNotifier, QTimer
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication

from clippy.client.calls import Client
from clippy.desktop.buddy.look import Look, look_of
from clippy.desktop.buddy.perches import Perches
from clippy.desktop.buddy.stage import Stage
from clippy.desktop.cards.presenter import Presenter
from clippy.desktop.errands import ErrandRunner
from clippy.desktop.link import Link
from clippy.desktop.platform import current_platform
from clippy.desktop.theme import theme_for
from clippy.desktop.tray import Tray
from clippy.model import ClippyError
from clippy.model.snapshot import Pose, Snapshot

GREETING_MS = 3000
GREETER = ""  # the key of the paperclip that speaks for no session


class Desktop(QObject):
    def __init__(self, application: QApplication, client: Client) -> None:
        super().__init__()
        self.application = application
        self.platform = current_platform()
        self.link = Link(client)
        self.stage = Stage(self.platform, client.paths.spots)
        self.presenter = Presenter(self.platform, self.link)
        self.tray = Tray()
        self.perches = Perches(self.platform.windows)
        self.errands = ErrandRunner(self.link, self.platform.windows)
        self.snapshot: Snapshot | None = None
        self._error: ClippyError | None = None
        self._greeting = QTimer(self, singleShot=True, interval=GREETING_MS)

        self._greeting.timeout.connect(self._draw)
        self.link.snapshot.connect(self._receive)
        self.link.ended.connect(self._end)
        self.presenter.changed.connect(self._draw)
        self.stage.clicked.connect(self.presenter.click)
        self.stage.chosen.connect(self._use_bar)
        self.stage.right_clicked.connect(lambda key: self.presenter.open_chat(key))
        self.stage.dragged.connect(self._follow)
        self.platform.windows.moved.connect(self._follow)
        self.platform.windows.access_changed.connect(self._show_access)
        self.tray.fix_chosen.connect(self._show_access)
        self.tray.chat_chosen.connect(lambda: self.presenter.open_chat(GREETER))
        self.tray.summoned.connect(lambda: self.link.call(client.summon))
        self.tray.quit_chosen.connect(lambda: self.link.call(client.quit, failed=self._end))
        self.platform.compositing_changed.connect(self._rearrange)
        application.styleHints().colorSchemeChanged.connect(self._draw)
        application.screenAdded.connect(self._watch_screen)
        application.screenRemoved.connect(lambda: QTimer.singleShot(0, self._rearrange))
        for screen in application.screens():
            self._watch_screen(screen)

    def run(self, *, offer_setup: bool = True) -> None:
        """Until Clippy quits or Ctrl-C is pressed."""
        # Python sees a signal only when it next runs, and an idle Qt never runs it.
        wake, woken = socket.socketpair()
        wake.setblocking(False)
        signal.set_wakeup_fd(wake.fileno())
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGTERM):
            if signal.getsignal(number) is signal.default_int_handler:
                signal.signal(number, lambda *_: self.application.exit())
        QSocketNotifier(woken.fileno(), QSocketNotifier.Type.Read, self).activated.connect(lambda: woken.recv(64))

        self.errands.start()
        self.link.follow()
        if offer_setup:
            self.presenter.setup.begin()
        self.application.exec()
        signal.set_wakeup_fd(-1)
        if self._error:
            raise self._error

    def _end(self, error: ClippyError | None) -> None:
        self._error = error
        self.application.exit()

    def _receive(self, snapshot: Snapshot) -> None:
        previous, self.snapshot = self.snapshot, snapshot
        if previous is None or snapshot.summons != previous.summons:
            self._greeting.start()
        elif snapshot.items != previous.items:
            self._greeting.stop()
        self.presenter.update(snapshot)
        self._draw()
        nudged = {session.id: session.nudges for session in previous.sessions} if previous else {}
        for session in snapshot.sessions:
            if session.visible and session.nudges > nudged.get(session.id, 0):
                self.stage.buddies[session.id].appear()
                self.stage.buddies[session.id].nudge()
        self.tray.update(snapshot)

    def _draw(self) -> None:
        if self.snapshot is None:
            return
        settings, greeting = self.snapshot.settings, self._greeting.isActive()
        counts = Counter(item.session_id for item in self.snapshot.items)
        speaker = self.presenter.speaker
        wanted = [s for s in self.snapshot.sessions if s.visible or s.pointing or s.id == speaker]
        self.perches.seek({s.id: s.place for s in wanted if settings.perch and s.place.pids})
        perches = self.perches.now()
        # Pointing is for a perched buddy only.
        looks = {
            s.id: look_of(s)._replace(
                badge=counts[s.id], speaking=s.id == speaker, pose=Pose.WAVE if greeting else s.pose
            )
            for s in wanted
            if s.visible or s.id == speaker or s.id in perches
        }
        if (speaker is not None and speaker not in looks) or (greeting and not looks):
            pose = Pose.WAVE if greeting else Pose.IDLE
            looks[speaker or GREETER] = Look(pose=pose, speaking=True)
        still = self.platform.prefers_reduced_motion() if settings.motion == "system" else settings.motion == "reduced"
        theme = theme_for(settings)
        self.stage.show(looks, perches, theme, still)
        self.presenter.show(self._speaker(), theme)

    def _use_bar(self, key: str, button: str) -> None:
        if button == "Stats":
            self.presenter.open_panel(key)
        elif button == "hide":
            self.presenter.close_popup()
            self.link.call(lambda: self.link.client.later(key))
        else:
            self.link.call(lambda: self.link.client.focus(key))

    def _speaker(self) -> QRect:
        return self.stage.homes.get(self.presenter.speaker or GREETER, QRect())

    def _follow(self) -> None:
        self.stage.arrange(self.perches.now())
        self.presenter.balloon.follow(self._speaker())

    def _show_access(self) -> None:
        self.tray.fix_access.setVisible(self.platform.windows.refused is not None)
        self.presenter.setup.show_access(self.platform.windows.refused)

    def _watch_screen(self, screen: QScreen) -> None:
        screen.availableGeometryChanged.connect(self._rearrange)

    def _rearrange(self) -> None:
        """The screens or the compositor have changed."""
        self.stage.arrange(self.perches.now())
        for buddy in self.stage.buddies.values():
            buddy.animate()
        self.presenter.balloon.point_at(self._speaker())
