"""Our entries in a TOML file that lists its hooks as `[[hooks]]` tables, each with an event and a command."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from clippy.describe.diffs import unified
from clippy.hooks.change import ConfigChange, HookStatus, check_writable, read_if_present, rewrite
from clippy.hooks.commands import Form, hook_call
from clippy.hooks.hook_file import Hook
from clippy.hooks.installs import OriginalFileState, editing_installs, expect_hooks, load_installs, removing_hooks
from clippy.hooks.script import OR_NOTHING, place_script, portable_hook_command
from clippy.model import ClippyError
from clippy.store.paths import Paths

Table = dict[str, Any]
# A table and its keys.
_TABLE = re.compile(r"(?<![^\n\ufeff])[ \t]*\[\[hooks\]\].*\n(?:[ \t]*\w+[ \t]*=.*(?:\n|\Z))+")


@dataclass(frozen=True)
class TomlHookFile:
    paths: Paths
    agent: str
    path: Path

    def tables(self) -> list[Table]:
        """Return all hooks, the user's own too."""
        return _tables(self._read()[1])

    def entries(self) -> dict[str, Table]:
        """Return our entries that work on this machine, by event."""
        return {each["event"]: each for each in self.tables() if self._form(each) in (Form.PORTABLE, Form.FIXED)}

    def status(self, wanted: Mapping[str, Hook]) -> HookStatus:
        ours, events = self.entries(), [each["event"] for each in self.tables() if self._form(each)]

        def is_outdated(event: str) -> bool:
            return events.count(event) > 1 or ours[event] != _table(event, ours[event]["command"], wanted[event])

        missing = tuple(event for event in wanted if event not in ours)
        return HookStatus(self.path, tuple(ours), missing, tuple(filter(is_outdated, sorted(ours.keys() & wanted))))

    def install(self, wanted: Mapping[str, Hook]) -> ConfigChange:
        before, text = self._read()
        is_first = not any(map(self._form, _tables(text)))
        if not self.status(wanted).complete:
            new = [
                _table(event, portable_hook_command(self.paths, self.agent, event), wanted[event]) for event in wanted
            ]
            text = self._edited(text, new)
        write = self._writer(before, text)

        def apply() -> Path | None:
            place_script(self.paths)
            backup = write()
            with editing_installs(self.paths) as installs:
                installs.folders[self.agent] = str(self.path.parent)
                if is_first:
                    installs.files[str(self.path)] = OriginalFileState(before is not None, fixed_commands=False)
            expect_hooks(self.paths, self.agent, self.path.parent, self.entries())
            return backup

        return ConfigChange(self.path, self._diff(before, text), apply)

    def uninstall(self) -> ConfigChange:
        before, text = self._read()
        after: str | None = self._edited(text, [])
        existed = load_installs(self.paths).files.get(str(self.path), OriginalFileState()).existed
        if before is None or (text and not after and not existed):
            after = None

        def apply() -> Path | None:
            if self._diff(before, after):
                check_writable(self.path)
            with removing_hooks(self.paths, self.agent, self.path.parent):
                return self._writer(before, after)()

        return ConfigChange(self.path, self._diff(before, after), apply)

    def _form(self, table: Table) -> Form | None:
        found = hook_call(self.paths, self.agent, str(table.get("event"))).match(str(table.get("command")))
        return found[0] if found and found[1] == OR_NOTHING else None

    def _edited(self, text: str, new: list[Table]) -> str:
        """Replace our entries with `new`, and check that the file says nothing else that it did not say before."""
        others = [each for each in _tables(text) if not self._form(each)]
        try:
            is_inline = "hooks" in _parse(text) and not re.search(r"(?m)^\ufeff?\s*\[\[\s*hooks\s*\]\]", text)
            after = self._edited_inline(text, new) if is_inline else _with(self._without_ours(text), new)
            if {"hooks": []} | _parse(after) == _parse(text) | {"hooks": others + new}:
                return after
        except ValueError:
            pass
        raise ClippyError(
            f"{self.path} has a layout that Clippy cannot edit safely: delete its hook.sh entries by hand."
        )

    def _without_ours(self, text: str) -> str:
        """Each table goes with the line break that `_with` has put before it."""
        while found := next(filter(self._is_ours, reversed(list(_TABLE.finditer(text)))), None):
            before, after = text[: found.start()], text[found.end() :]
            shorter = re.sub(r"\r?\n\Z", "", before)
            would_join_lines = shorter[-1:] not in "\n" and after[:1] not in "\r\n"
            text = (before if would_join_lines else shorter) + after
        return text

    def _is_ours(self, table: re.Match[str]) -> bool:
        with suppress(ValueError):  # it has a value of several lines, which ours never have
            return any(map(self._form, _tables(table[0])))
        return False

    def _edited_inline(self, text: str, new: list[Table]) -> str:
        """For `hooks = [...]`, beside which TOML allows no `[[hooks]]` table."""
        import tomlkit

        body = text.removeprefix("\ufeff")
        document: Any = tomlkit.parse(body)
        for index, table in reversed(list(enumerate(_tables(text)))):
            if self._form(table):
                del document["hooks"][index]
        for table in new:
            inline = tomlkit.inline_table()
            inline.update(table)
            document["hooks"].append(inline)
        return text.removesuffix(body) + tomlkit.dumps(document)

    def _read(self) -> tuple[bytes | None, str]:
        raw = read_if_present(self.path)
        try:
            _tables(text := (raw or b"").decode())
        except (ValueError, RecursionError) as error:
            raise ClippyError(f"{self.path}: {error}. It was left untouched: fix it and try again.") from error
        return raw, text

    def _diff(self, before: bytes | None, after: str | None) -> str:
        old = None if before is None else before.decode()
        return "" if old == after else unified(old, after, str(self.path))

    def _writer(self, before: bytes | None, text: str | None) -> Callable[[], Path | None]:
        def write() -> Path | None:
            if (after := None if text is None else text.encode()) == before:
                return None
            check_writable(self.path)
            return rewrite(self.paths, self.path, before, after)

        return write


def _table(event: str, command: str, hook: Hook) -> Table:
    return {"event": event, "command": command, "timeout": hook.timeout}


def _with(text: str, tables: list[Table]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    for table in tables:
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
        text += newline.join(["", "[[hooks]]", *lines, ""])
    return text


@lru_cache(maxsize=2)  # one edit looks at the old and the new text many times, and tomllib is slow
def _parse(text: str) -> Table:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _tables(text: str) -> list[Table]:
    tables = _parse(text).get("hooks", [])
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise ValueError('"hooks" is not a list of tables')
    return tables
