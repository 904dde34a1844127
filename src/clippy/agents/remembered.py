"""Keeps a listener's tables small, since an agent that is killed never says that its sessions have ended."""

from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
REMEMBERED_SESSIONS = 1000


def remember(table: dict[Key, Value], key: Key, value: Value, limit: int = REMEMBERED_SESSIONS) -> Value:
    """Set a key and return its value. Over the limit, the key that was set longest ago is dropped."""
    table.pop(key, None)
    table[key] = value
    if len(table) > limit:
        del table[next(iter(table))]
    return value
