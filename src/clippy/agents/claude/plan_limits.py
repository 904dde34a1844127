"""The plan's limits, from what the status line wrapper kept and from Claude Code's own cache.

Neither format is documented as stable, so a part that is not understood is skipped.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from clippy.agents.claude.context import last_reading
from clippy.agents.jsonl_ends import newest_files
from clippy.agents.payloads import fitting
from clippy.describe.usage import FIVE_HOURS, WEEK
from clippy.model.usage import Percent, PlanLimit
from clippy.store.files import read_json
from clippy.store.paths import Paths

Shape = TypeVar("Shape")
SESSIONS_READ, SESSIONS_SEARCHED = 16, 512  # of one profile, and of all
LARGEST_FILE_BYTES = 16 * 1024 * 1024
WINDOWS = {
    "five_hour": (FIVE_HOURS, ""),
    "seven_day": (WEEK, ""),
    "seven_day_opus": (WEEK, "Opus"),
    "seven_day_sonnet": (WEEK, "Sonnet"),
}


class _Limit(msgspec.Struct):
    """The status line, the cache's named windows and its list each have their own name for the percentage."""

    used_percentage: Percent | None = None
    utilization: Percent | None = None
    percent: Percent | None = None
    resets_at: float | str | None = None
    kind: str = ""
    scope: Any = None


class _StatusInput(msgspec.Struct):
    rate_limits: dict[str, Any]
    transcript_path: str = ""


class _Account(msgspec.Struct, rename="camel"):
    account_uuid: str | None = None


class _Cache(msgspec.Struct, rename="camel"):
    fetched_at_ms: float
    utilization: dict[str, Any]
    account_uuid: str | None = None


class _State(msgspec.Struct, rename="camel"):
    """Nothing else in `.claude.json` is decoded."""

    cached_usage_utilization: _Cache
    oauth_account: _Account | None = None


def read_plan_limits(paths: Paths, folder: Path, only_profile: bool = True) -> tuple[PlanLimit, ...]:
    readings = [*_cached(folder), *_from_status_line(paths, folder, only_profile)]
    readings.sort(key=lambda each: each.read_at)
    return tuple({(each.minutes, each.family): each for each in readings}.values())


def _from_status_line(paths: Paths, folder: Path, only_profile: bool) -> Iterator[PlanLimit]:
    """The sessions of every profile leave their input in one folder."""
    inputs = (
        (status_input, written_at)
        for file, written_at in newest_files(paths.status_lines.glob("*.json"), SESSIONS_SEARCHED)
        if (status_input := _decode(file, _StatusInput)) and _is_of_profile(file, status_input, folder, only_profile)
    )
    for status_input, written_at in islice(inputs, SESSIONS_READ):
        # An idle session's status line goes on repeating the figures that came with its last reply.
        reply = last_reading(status_input.transcript_path)
        yield from _named_limits(status_input.rate_limits, min(written_at, reply.at) if reply else written_at)


def _is_of_profile(file: Path, status_input: _StatusInput, folder: Path, only_profile: bool) -> bool:
    """Decides by the transcript's path, or else by the config folder that the wrapper saved. Older ones save none."""
    projects = Path(status_input.transcript_path).parent.parent
    with suppress(OSError, ValueError):
        # Two accounts can share `projects` by a link, so only the folder above it is resolved.
        if projects.name == "projects" and projects.parent.is_dir():
            return _is_same_folder(projects.parent, folder)
        return _is_same_folder(Path(os.fsdecode(file.with_suffix(".profile").read_bytes())), folder)
    return only_profile


def _is_same_folder(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one == other or one.samefile(other)
    return False


def _cached(folder: Path) -> Iterator[PlanLimit]:
    beside_default = [Path.home() / ".claude.json"] if _is_same_folder(folder, Path.home() / ".claude") else []
    for file in (folder / ".claude.json", *beside_default):
        if not (state := _decode(file, _State)):
            continue
        cache, account = state.cached_usage_utilization, state.oauth_account
        if account and cache.account_uuid not in (None, account.account_uuid):
            continue  # it is from an earlier login
        read_at = cache.fetched_at_ms / 1000
        yield from _named_limits(cache.utilization, read_at)
        for raw in fitting(cache.utilization.get("limits"), list[Any]) or ():
            match limit := fitting(raw, _Limit):
                case _Limit(kind="weekly_scoped", scope={"model": {"display_name": str(family)}}) if family:
                    yield from _plan_limit(limit, WEEK, family, read_at)
                case _Limit(kind="session" | "weekly_all"):
                    yield from _plan_limit(limit, FIVE_HOURS if limit.kind == "session" else WEEK, "", read_at)


def _named_limits(limits: dict[str, Any], read_at: float) -> Iterator[PlanLimit]:
    for name, (minutes, family) in WINDOWS.items():
        if limit := fitting(limits.get(name), _Limit):
            yield from _plan_limit(limit, minutes, family, read_at)


def _plan_limit(limit: _Limit, minutes: int, family: str, read_at: float) -> Iterator[PlanLimit]:
    used = next((each for each in (limit.used_percentage, limit.utilization, limit.percent) if each is not None), None)
    if used is not None:
        with suppress(ValueError):
            resets = limit.resets_at
            resets_at = datetime.fromisoformat(resets).timestamp() if isinstance(resets, str) else resets
            yield PlanLimit(minutes, used, read_at, resets_at, family)


def _decode(file: Path, shape: type[Shape]) -> Shape | None:
    with suppress(OSError, ValueError, RecursionError):
        if file.is_file() and file.stat().st_size <= LARGEST_FILE_BYTES:
            return read_json(file, shape)
    return None
