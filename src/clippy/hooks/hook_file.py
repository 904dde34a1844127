"""Our entries in a file of the shape `{"hooks": {Event: [{"matcher": ..., "hooks": [{"command": ...}]}]}}`."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from clippy.describe.diffs import unified
from clippy.hooks import splice, status_line
from clippy.hooks.change import Change, HookStatus, check_writable, read_if_present, rewrite
from clippy.hooks.installs import Baseline, load_installs, save_installs
from clippy.hooks.script import hook_command, place_script, place_status_line_script
from clippy.model import ClippyError
from clippy.store.paths import Paths

NEW_FILE = "{}\n"
_ORIGINAL_APP = re.compile(
    r"\bcurl\b.*(?:127\.0\.0\.1|localhost):(?:43117|\$\{?CLIPPY_PORT\S*)/hook/|\bcurl\b.*X-Clippy-"
)


class Hook(NamedTuple):
    timeout: int
    matcher: str | None = None
    extra: Mapping[str, object] = {}

    def group(self, command: str) -> dict[str, object]:
        handler = {"type": "command", "command": command, "timeout": self.timeout, **self.extra}
        return ({"matcher": self.matcher} if self.matcher else {}) | {"hooks": [handler]}


class Handler(NamedTuple):
    event: str
    group: int
    position: int
    command: str


@dataclass(frozen=True)
class HookFile:
    paths: Paths
    agent: str
    path: Path

    def status(self, wanted: Mapping[str, Hook], unwanted: frozenset[str] = frozenset()) -> HookStatus:
        text = self._read()[1]
        ours = {handler.event: handler for handler in handlers(text) if self.is_ours(handler)}
        return HookStatus(
            self.path,
            installed=tuple(ours),
            missing=tuple(event for event in wanted if event not in ours),
            outdated=tuple(
                event
                for event, handler in ours.items()
                if event in unwanted or (event in wanted and self._is_altered(text, handler, wanted[event]))
            ),
            original=sum(map(is_original, handlers(text))),
        )

    def install(
        self, wanted: Mapping[str, Hook], unwanted: frozenset[str] = frozenset(), *, replace_original: bool = False
    ) -> Change:
        before, text = self._read()
        known = self._baseline() if any(map(self.is_ours, handlers(text))) else Baseline(existed=before is not None)
        baseline = Baseline(known.existed, known.empty | _empty_containers(text))

        def is_surplus(handler: Handler) -> bool:
            return handler.event in unwanted if self.is_ours(handler) else replace_original and is_original(handler)

        text = _without(text, is_surplus, baseline)
        for event, hook in wanted.items():
            text = self._with(text, event, hook)

        def remember() -> None:
            place_script(self.paths)
            installs = load_installs(self.paths)
            installs.folders[self.agent] = str(self.path.parent)
            installs.files[str(self.path)] = baseline
            if installs != load_installs(self.paths):
                save_installs(self.paths, installs)

        return self._change(before, text, remember)

    def uninstall(self) -> Change:
        before, text = self._read()
        baseline = self._baseline()
        after = _without(status_line.unwrap(self.paths, text), self.is_ours, baseline)
        never_existed = before is None or (not baseline.existed and after == NEW_FILE != text)
        return self._change(before, None if never_existed else after, lambda: None)

    def wraps_status_line(self) -> bool:
        return status_line.is_wrapped(self.paths, self._read()[1])

    def status_line(self, *, wrapped: bool) -> Change:
        before, text = self._read()
        if not wrapped:
            return self._change(before, None if before is None else status_line.unwrap(self.paths, text), lambda: None)
        try:
            text = status_line.wrap(self.paths, text)
        except ValueError as error:
            raise ClippyError(f"{self.path}, {error}. The status line was left untouched.") from error
        return self._change(before, text, lambda: place_status_line_script(self.paths))

    def is_ours(self, handler: Handler) -> bool:
        return handler.command == hook_command(self.paths, self.agent, handler.event)

    def _baseline(self) -> Baseline:
        return load_installs(self.paths).files.get(str(self.path), Baseline())

    def _read(self) -> tuple[bytes | None, str]:
        raw = read_if_present(self.path)
        try:
            text = NEW_FILE if raw is None else raw.decode()
            _check_shape(text)
        except UnicodeDecodeError as error:
            fault = f"byte {error.start + 1}: not UTF-8 text"
        except json.JSONDecodeError as error:
            fault = f"line {error.lineno}, column {error.colno}: {error.msg if text.strip() else 'empty, with no {}'}"
        except (ValueError, RecursionError) as error:
            fault = str(error)
        else:
            return raw, text
        raise ClippyError(f"{self.path}, {fault}. It was left untouched: mend it and try again.")

    def _group(self, event: str, hook: Hook) -> dict[str, object]:
        return hook.group(hook_command(self.paths, self.agent, event))

    def _is_altered(self, text: str, handler: Handler, hook: Hook) -> bool:
        """A group that the person shares with hooks of their own is theirs to shape."""
        group = _parse(text)["hooks"][handler.event][handler.group]
        return len(group["hooks"]) == 1 and group != self._group(handler.event, hook)

    def _with(self, text: str, event: str, hook: Hook) -> str:
        group = self._group(event, hook)
        for handler in handlers(text):
            if handler.event == event and self.is_ours(handler):
                altered = self._is_altered(text, handler, hook)
                return splice.replace(text, ("hooks", event, handler.group), group) if altered else text
        root = _parse(text)
        if "hooks" not in root:
            return splice.append(text, (), {event: [group]}, "hooks")
        if event not in root["hooks"]:
            return splice.append(text, ("hooks",), [group], event)
        return splice.append(text, ("hooks", event), group)

    def _change(self, before: bytes | None, text: str | None, prepare: Callable[[], None]) -> Change:
        after = None if text is None else text.encode()

        def apply() -> Path | None:
            if after != before:
                check_writable(self.path)
            prepare()
            return None if after == before else rewrite(self.paths, self.path, before, after)

        diff = "" if after == before else unified(None if before is None else before.decode(), text, str(self.path))
        old, new = (
            {h for h in handlers(each) if not self.is_ours(h)} for each in ((before or b"{}").decode(), text or "{}")
        )
        return Change(self.path, diff, apply, moved=len(new - old))


def is_original(handler: Handler) -> bool:
    return _ORIGINAL_APP.search(handler.command) is not None


def handlers(text: str) -> Iterator[Handler]:
    for event, groups in _parse(text).get("hooks", {}).items():
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            listed = group.get("hooks") if isinstance(group, dict) else None
            for position, handler in enumerate(listed if isinstance(listed, list) else ()):
                if isinstance(handler, dict):
                    yield Handler(event, index, position, str(handler.get("command", "")))


def _parse(text: str) -> Any:
    def refuse(word: str) -> None:
        raise json.JSONDecodeError(f"{word} is not JSON", text, text.find(word))

    return json.loads(text.removeprefix("\ufeff"), parse_constant=refuse)


def _check_shape(text: str) -> None:
    root = _parse(text)
    if not isinstance(root, dict):
        raise json.JSONDecodeError("the root is not a JSON object", text, len(text) - len(text.lstrip()))
    if not isinstance(root.get("hooks", {}), dict):
        raise ValueError('key "hooks": not a JSON object')
    for event, groups in root.get("hooks", {}).items():
        if event[:1].isupper() and not isinstance(groups, list):
            raise ValueError(f'key "hooks", then {json.dumps(event)}: not a JSON array')


def _empty_containers(text: str) -> dict[str, str]:
    root = _parse(text)
    hooks = root.get("hooks")
    values = {(): root, ("hooks",): hooks} | {("hooks", event): groups for event, groups in (hooks or {}).items()}
    return {"/".join(place): splice.source(text, place) for place, value in values.items() if value in ({}, [])}


def _without(text: str, goes: Callable[[Handler], bool], baseline: Baseline) -> str:
    """Take handlers out, and with them each container that was only there to hold them."""
    for handler in reversed([handler for handler in handlers(text) if goes(handler)]):
        group: splice.Place = ("hooks", handler.event, handler.group)
        text = splice.remove(text, (*group, "hooks", handler.position))
        if json.loads(splice.source(text, (*group, "hooks"))):
            continue
        text = splice.remove(text, group)
        for place in (("hooks", handler.event), ("hooks",), ()):
            if json.loads(splice.source(text, place)):
                break
            if original := baseline.empty.get("/".join(place)):
                text = splice.overwrite(text, place, original)
                break
            if place:
                text = splice.remove(text, place)
    return text
