"""Reads a session's task list from Claude Code's files, because `TodoWrite` runs none of our hooks. This blocks."""

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import msgspec

from clippy.agents.jsonl_ends import latest_rows
from clippy.agents.tasks import Task, progress_of
from clippy.model.events import Observation, SeenTasks
from clippy.model.snapshot import TaskProgress
from clippy.store.files import read_json

TODO_TAIL_BYTES = 512 * 1024
MAX_TASKS = 500
MAX_TASK_BYTES = 1024 * 1024


class _Todos(msgspec.Struct, rename="camel"):
    new_todos: list[Task]


class _Row(msgspec.Struct, rename="camel"):
    tool_use_result: _Todos
    is_sidechain: bool = False


def task_observations(transcript: str) -> list[Observation]:
    """`TaskCreate` writes a file for each task. The older `TodoWrite` leaves its list only in the transcript."""
    file = Path(transcript)
    with suppress(OSError, ValueError):
        if file.parent.parent.name == "projects" and (folder := file.parents[2] / "tasks" / file.stem).is_dir():
            return [SeenTasks(progress_of(_tasks_in(folder)))]
        if todos := _todos(transcript, file.stat().st_size):
            return [SeenTasks(todos)]
    return []


def _tasks_in(folder: Path) -> list[Task]:
    tasks = []
    for file in sorted(islice(folder.glob("*.json"), MAX_TASKS), key=lambda each: (len(each.name), each.name)):
        with suppress(OSError, ValueError, RecursionError):
            if file.is_file() and file.stat().st_size <= MAX_TASK_BYTES:
                tasks.append(read_json(file, Task))
    return tasks


@lru_cache(maxsize=256)
def _todos(path: str, _size: int) -> TaskProgress | None:
    rows = latest_rows(path, _Row, b'"newTodos"', TODO_TAIL_BYTES)
    return next((progress_of(row.tool_use_result.new_todos) for row in rows if not row.is_sidechain), None)
