"""Read the settings file and the variables that override it. A bad value is named and falls back by itself."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from clippy.model import ClippyError
from clippy.model.settings import Address, FilePath, Settings

VERSION = 1
MAX_BYTES = 1 << 20
VARIABLES = {
    "CLIPPY_APPROVAL_HOLD_SECS": "approval_hold_secs",
    "CLIPPY_QUESTION_HOLD_SECS": "question_hold_secs",
    "CLIPPY_DEBUG": "debug",
}


class Unreadable(ClippyError):
    pass


def load_settings(
    path: Path, environ: Mapping[str, str], running: Settings | None = None
) -> tuple[Settings, list[str]]:
    """The settings, and a line for each problem found. While the file cannot be read, the running ones stay."""
    problems = []
    try:
        _, table = read_file(path)
    except Unreadable as error:
        if running:
            return running, [f"{error}. Until it is mended, the settings stay as they were."]
        table = {}
        problems.append(f"{error}. Until it is mended, the defaults apply.")
    if not is_known(version := take_version(table)):
        problems.append(f"{path} has version {version!r}, and this Clippy knows {VERSION}: reading what it can.")

    faults: list[str] = []
    values = salvage(table, Settings, "", faults)
    problems += (f"{path}: {fault}" for fault in faults)
    for name, key in VARIABLES.items():
        if text := environ.get(name, "").strip():
            faults = []
            values |= salvage({key: text}, Settings, "", faults)
            problems += (name + fault.removeprefix(key) for fault in faults)
    return Settings(**values), problems


def read_file(path: Path) -> tuple[str, dict[str, Any]]:
    """The text, with its BOM and line ends, and the table in it. A missing file reads as an empty one."""
    try:
        with path.open("rb") as file:
            if len(content := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise ValueError("it is larger than 1 MiB")
        text = content.decode()
        return text, tomllib.loads(text.removeprefix("\ufeff"))
    except FileNotFoundError:
        return "", {}
    except (OSError, ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
        raise Unreadable(f"{path} cannot be read: {cause}") from None


def take_version(table: dict[str, Any]) -> object:
    return next((table.pop(key) for key in list(table) if plain(key) == "version"), VERSION)


def is_known(version: object) -> bool:
    return str(version).strip() == str(VERSION)


def plain(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def is_table(shape: Any) -> bool:
    return get_origin(shape) is dict or (isinstance(shape, type) and issubclass(shape, msgspec.Struct))


def member(shape: Any, key: str) -> tuple[str, Any]:
    """A key's proper name and its type, which is None if there is no such setting."""
    if get_origin(shape) is dict:
        keys, values = get_args(shape)
        if keys is str:  # a name of the person's own, such as a project's
            return key, values
        try:
            return msgspec.convert(plain(key), keys), values
        except msgspec.ValidationError:
            return key, None
    return plain(key), next((field.type for field in msgspec.structs.fields(shape) if field.name == plain(key)), None)


def salvage(table: Mapping[str, object], shape: Any, prefix: str, faults: list[str]) -> dict[str, Any]:
    """The good values of a table, at any depth. Each bad one adds a line to `faults`, and loses only itself."""
    values = {}
    for key, value in table.items():
        name, inner = member(shape, key)
        if inner is None:
            faults.append(f"{prefix}{key} is not a setting.")
            continue
        try:
            nested = is_table(inner) and isinstance(value, dict)
            values[name] = _convert(salvage(value, inner, f"{prefix}{key}.", faults) if nested else value, inner)  # type: ignore[arg-type]
        except msgspec.ValidationError:
            faults.append(f"{prefix}{key} = {value!r:.60} is ignored: give {_wanted(inner)}.")
    return values


def _wanted(shape: Any) -> str:
    from msgspec import inspect

    match inspect.type_info(shape):
        case inspect.LiteralType(values):
            return "one of " + ", ".join(f'"{value}"' for value in values)
        case inspect.UnionType((inspect.LiteralType(), *_)):
            return _wanted(Literal[tuple(value for part in get_args(shape) for value in get_args(part))])
        case inspect.IntType() | inspect.FloatType() as number:
            limits = {"above": number.gt, "from": number.ge, "up to": number.le}
            said = (f"{word} {limit:,g}" for word, limit in limits.items() if limit is not None)
            return " ".join(("a whole number" if isinstance(number, inspect.IntType) else "a number", *said))
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType():
            return "an https:// address" if shape == Address else "text in quotes"
    return "a table" if is_table(shape) else "a list"


def _convert(value: object, shape: Any) -> Any:
    if isinstance(value, str):
        with suppress(msgspec.ValidationError):
            text = value.strip()
            return msgspec.convert(text if shape in (Address, FilePath) else text.lower(), shape, strict=False)
    return msgspec.convert(value, shape, strict=False)
