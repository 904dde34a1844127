"""KWin. A script in KWin can call Clippy but cannot be called, so each question loads a script that answers it."""

import itertools
import json
import os
import threading
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from queue import Empty, SimpleQueue

import msgspec
import psutil
from jeepney import DBusAddress, MatchRule, Message, new_method_return

from clippy.desktop.platform.keys import Combination
from clippy.desktop.platform.session_bus import SessionBus
from clippy.desktop.platform.wayland.compositor import REPLY_SECS, Compositor, Layout
from clippy.desktop.platform.wayland.kde_shortcuts import Shortcuts, ShortcutsAddon
from clippy.model.settings import Settings

SCRIPTING = DBusAddress("/Scripting", "org.kde.KWin", "org.kde.kwin.Scripting")


class KWin(Compositor):
    addon = ShortcutsAddon()
    lists_windows = True
    windows_cure = "Check that KWin is running, and that Clippy was started in this session."
    keys_cure = "Allow Clippy's KDE shortcuts in Settings → Agents."

    def __init__(self) -> None:
        super().__init__()
        self.name = "KDE"
        self._folder = self.socket_path.parent
        self._numbers = itertools.count()  # KWin unloads a script a moment later, so a name cannot be used again
        self._reporter: Path | None = None
        self._reports: SimpleQueue[Layout] | None = None  # while a question is open
        self._one_question = threading.Lock()
        self._bus = SessionBus(REPLY_SECS)
        self._bus.subscribe(MatchRule(type="method_call", interface="org.clippy.KWin"), self._on_report)
        self._shortcuts = Shortcuts(self._bus, lambda combination: self.on_key(combination))

    def apply_settings(self, settings: Settings) -> None:
        if self.grabs_keys != settings.kde_shortcuts:
            self.grabs_keys = settings.kde_shortcuts
            self.on_grabs_lost()

    def layout(self) -> Layout:
        return self._ask("report()")

    def activate(self, window_id: int) -> None:
        self._ask(f"activate({window_id})")

    def report_changes(self, wanted: bool) -> bool:
        with self.asking(self.windows_cure):
            if wanted and not self._reporter:
                self._unload_leftovers()
                self._reporter = self._load("reportChanges()")
            elif self._reporter and not wanted:
                script, self._reporter = self._reporter, None
                self._unload(script)
        return True

    def grab(self, combination: Combination) -> None:
        with self.asking():
            self._shortcuts.register(combination)

    def release_keys(self) -> None:
        with self.asking():
            self._shortcuts.unregister_all()

    def _ask(self, call: str) -> Layout:
        with self._one_question, self.asking(self.windows_cure):
            reports = self._reports = SimpleQueue()
            script = self._load(call)
            try:
                return reports.get(timeout=REPLY_SECS)
            except Empty as error:
                raise TimeoutError from error
            finally:
                self._reports = None
                self._unload(script)

    def _on_report(self, call: Message) -> None:
        self._bus.router.send(new_method_return(call))
        with suppress(msgspec.MsgspecError):
            layout = msgspec.json.decode(call.body[0], type=Layout)
            if reports := self._reports:
                reports.put(layout)
            self.on_layout(layout)

    def _load(self, call: str) -> Path:
        source = (files(__package__) / "kwin.js").read_text(encoding="utf-8")
        script = self._folder / f"clippy-kwin-{os.getpid()}-{next(self._numbers)}.js"
        script.write_text(f"const CLIPPY = {json.dumps(self._bus.router.unique_name)};\n{source}\n{call};\n")
        self._bus.call(SCRIPTING, "loadScript", "ss", str(script), script.stem)
        self._bus.call(SCRIPTING, "start")
        return script

    def _unload(self, script: Path) -> None:
        script.unlink(missing_ok=True)
        self._bus.call(SCRIPTING, "unloadScript", "s", script.stem)

    def _unload_leftovers(self) -> None:
        """KWin keeps running the script of a Clippy that crashed."""
        for script in self._folder.glob("clippy-kwin-*-*.js"):
            if not psutil.pid_exists(int(script.stem.split("-")[2])):
                self._unload(script)
