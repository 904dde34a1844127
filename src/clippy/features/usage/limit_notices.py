"""Tells the user once in each window that an allowance or a budget is 80% used. Only activity starts a check."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from clippy.daemon.engine import Engine
from clippy.describe.usage import bars, by_profile, limit_notice
from clippy.model import ClippyError
from clippy.model.cards import Notice
from clippy.model.events import CLIPPY
from clippy.model.settings import Settings
from clippy.model.usage import Usage
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

VERSION = 1
NOTICE_FROM = 0.8
SETTLE_SECS = 2  # an agent writes its figures a moment after its hook
PAUSE_SECS = 30
RESET_SLACK_SECS = 300  # two readings of one window can give slightly different reset times


class _Stored(msgspec.Struct):
    version: int
    told_until: dict[str, float]


def budgets(settings: Settings) -> tuple[int, ...]:
    return settings.five_hour_budget, settings.week_budget, settings.family_week_budget


def due_notices(usage: Usage, settings: Settings, told_until: dict[str, float]) -> list[Notice]:
    """Return the notices that are new, and record them in `told_until`."""
    for key in [key for key, until in told_until.items() if until <= usage.at]:
        del told_until[key]
    notices = []
    for spend in by_profile(usage):
        for bar in bars(spend, settings, usage.at):
            key = f"{spend.agent} {spend.folder} {bar.label} {bar.kind} {bar.budget}"
            if bar.has_limit and bar.share >= NOTICE_FROM and key not in told_until:
                told_until[key] = bar.ends_at + RESET_SLACK_SECS
                notices.append(limit_notice(spend, bar))
    return notices


class LimitNotices:
    def __init__(self, engine: Engine, paths: Paths, count: Callable[[], Awaitable[Usage]]) -> None:
        self.engine, self.paths, self._count = engine, paths, count
        self._file = paths.usage / "notices.json"
        self._told_until: dict[str, float] | None = None
        self._wanted = False
        self._task: asyncio.Task[None] | None = None

    def check_soon(self) -> None:
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = self.engine.spawn(self._check_while_wanted())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _check_while_wanted(self) -> None:
        while self._wanted:
            await asyncio.sleep(SETTLE_SECS)
            self._wanted = False
            try:
                await self._check()
            except (ClippyError, OSError) as error:
                logging.getLogger("clippy").warning("The usage limits could not be checked: %s", error)
            await asyncio.sleep(PAUSE_SECS)

    async def _check(self) -> None:
        if any(budgets(self.engine.settings)):
            while (usage := await self._count()).progress is not None:
                await asyncio.sleep(1)
        else:  # the plan's limits need no scan, and so no worker
            usage = await asyncio.to_thread(_allowances, self.paths)
        if self._told_until is None:
            self._told_until = await asyncio.to_thread(_load, self._file)
        if notices := due_notices(usage, self.engine.settings, self._told_until):
            try:
                await asyncio.to_thread(_save, self._file, self._told_until)
            finally:
                for notice in notices:
                    self.engine.notify(CLIPPY, notice)


def _allowances(paths: Paths) -> Usage:
    from clippy.features.usage.refresh import read_allowances

    return read_allowances(paths)


def _load(file: Path) -> dict[str, float]:
    with suppress(OSError, ValueError, RecursionError):  # at worst, a notice comes a second time
        stored = read_json(file, _Stored)
        if stored.version == VERSION:
            return stored.told_until
    return {}


def _save(file: Path, told_until: dict[str, float]) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(file, msgspec.json.encode(_Stored(VERSION, told_until)))
