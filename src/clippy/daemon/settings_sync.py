"""Keeps the running settings and their file in step, whichever of the two changes."""

import asyncio
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from clippy.daemon.engine import Engine
from clippy.daemon.file_watch import FileWatch
from clippy.daemon.log import set_debugging
from clippy.model import ClippyError
from clippy.model.settings import Settings
from clippy.store.settings import VARIABLES, load_settings, plain

BATCH_SECS = 0.05  # one save is several events
GRACE_SECS = 1  # an editor empties the file, or moves it away, before it writes the new one
log = logging.getLogger("clippy")


class SettingsSync:
    def __init__(self, engine: Engine, path: Path) -> None:
        self.engine, self.path = engine, path
        self._lock = asyncio.Lock()
        self._watch_problems: list[str] = []

    async def change(self, changes: Mapping[str, object]) -> None:
        for name, key in VARIABLES.items():
            if key in map(plain, changes) and os.environ.get(name, "").strip():
                raise ClippyError(f"{name} overrides {key}: start Clippy without it to change this here.")
        async with self._lock:
            await asyncio.to_thread(self._write, changes)
        await self.load()

    async def load(self) -> None:
        async with self._lock:
            settings, problems = await asyncio.to_thread(load_settings, self.path, os.environ, self.engine.settings)
            problems += self._unknown_characters(settings) + self._watch_problems
            for problem in problems:
                if problem not in self.engine.settings_problems:
                    log.warning(problem)
            if (settings, tuple(problems)) != (self.engine.settings, self.engine.settings_problems):
                self.engine.settings_problems = tuple(problems)
                set_debugging(settings.debug)
                self.engine.configure(settings)

    async def run(self) -> None:
        """Apply the user's edits to the file, until cancelled."""
        touched = asyncio.Event()
        try:
            async with FileWatch(lambda: [self.path], touched.set) as watch:
                while True:
                    await watch.update()
                    if self._is_blank() and self.engine.settings != Settings():
                        with suppress(TimeoutError):
                            async with asyncio.timeout(GRACE_SECS):
                                await touched.wait()
                    if not touched.is_set():
                        await self.load()
                    await touched.wait()
                    await asyncio.sleep(BATCH_SECS)
                    touched.clear()
        except OSError as error:
            self._watch_problems = [f"{self.path} cannot be watched ({error.strerror}): edits apply at the next start."]
            await self.load()

    def _is_blank(self) -> bool:
        try:
            return self.path.stat().st_size == 0
        except OSError:
            return True

    def _unknown_characters(self, settings: Settings) -> list[str]:
        """Return a problem for each unknown character. The file keeps the name, as the character may come back."""
        chosen = {f"projects.{name}.character": appearance.character for name, appearance in settings.projects.items()}
        characters = self.engine.core.state.cast
        return [
            f"{self.path}: {key} = {character!r:.60} is ignored: the characters are {', '.join(characters)}."
            for key, character in ({"character": settings.character} | chosen).items()
            if character and character not in characters
        ]

    def _write(self, changes: Mapping[str, object]) -> None:
        from clippy.store.settings_edit import change_settings  # tomlkit is slow to import, and would delay start-up

        change_settings(self.path, changes)
