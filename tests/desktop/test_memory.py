"""What a closed window leaves behind is released."""

import gc
import weakref

from PySide6.QtCore import SIGNAL, QEvent, Qt
from PySide6.QtWidgets import QApplication, QWidget

from clippy.desktop.buddy import sprite
from clippy.desktop.buddy.buddy_windows import BuddyWindows
from clippy.desktop.platform import Platform
from clippy.desktop.theme import PAPERCLIP_COLOUR
from clippy.model.snapshot import Pose
from tests.kit.cards import approval


def test_closing_a_window_frees_its_cycles_and_the_frames_that_it_showed(qtbot, tmp_path):
    platform, window = Platform(), QWidget()
    _windows = BuddyWindows(platform, tmp_path / "spots.json")
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.itself = window
    platform.present(window)
    frames = weakref.ref(sprite.pose_animation("paperclip", Pose.CHEER, PAPERCLIP_COLOUR, "l").frames)
    closed = weakref.ref(window)
    gc.collect()  # what survives this is not looked at again for a long time
    window.close()
    del window
    qtbot.waitUntil(lambda: (frames(), closed()) == (None, None))


def test_a_dismissed_card_leaves_no_connection_to_the_application(shown, qapp):
    def connections():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return qapp.receivers(SIGNAL("focusWindowChanged(QWindow*)"))

    gc.collect()
    before = connections()
    shown.show(approval("npm test"))
    assert connections() > before
    shown.balloon.dismiss()
    assert connections() == before
