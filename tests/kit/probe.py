"""Run `clippy`, and keep a file that says where its widgets are, so that tests can aim real X input at them."""

import json
import os
from pathlib import Path

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from clippy.cli import main
from clippy.desktop.app import Desktop


def box(widget):
    corner, scale = widget.mapToGlobal(QPoint()), widget.devicePixelRatioF()
    return [round(n * scale) for n in (corner.x(), corner.y(), widget.width(), widget.height())]


def report(desktop):
    balloon = desktop.presenter.balloon
    named = [w for w in balloon.findChildren(QWidget) if w.isVisible() and w.accessibleName()]
    state = {
        "card": balloon.isVisible() and {"box": box(balloon), "id": int(balloon.winId()), "deaf": balloon.is_deaf},
        "item": desktop.presenter.queue.current and desktop.presenter.queue.current.id,
        "widgets": {widget.accessibleName(): box(widget) for widget in named},
        "buddies": [
            {"box": box(window), "says": window.accessibleName(), **window.look._asdict()}
            for window in QApplication.topLevelWidgets()
            if window.isVisible() and window.windowTitle() == "Clippy buddy"
        ],
        "tray": desktop.tray.toolTip(),
        "clipboard": QApplication.clipboard().text(),
        "menu": desktop.tray.menu.isVisible(),
        "composited": desktop.platform.composited,
    }
    draft = Path(os.environ["HOME"], "probe.tmp")
    draft.write_text(json.dumps(state))
    draft.replace(draft.with_suffix(".json"))


def run_with_reports(desktop, run=Desktop.run, **options):
    timer = QTimer(interval=40)
    timer.timeout.connect(lambda: report(desktop))
    timer.start()
    run(desktop, **options)


if __name__ == "__main__":
    Desktop.run = run_with_reports
    main()
