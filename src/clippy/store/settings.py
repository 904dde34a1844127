"""Read the settings file and the variables that override it. A bad value is named and falls back by itself."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from clippy.model.settings import Settings

VERSION = 1
VARIABLES = {"CLIPPY_APPROVAL_HOLD_SECS": "approval_hold_secs", "CLIPPY_QUESTION_HOLD_SECS": "question_hold_secs"}


def load_settings(path: Path, environ: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings, and a line for each problem found."""
    problems = []
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        table = {}
    except (OSError, ValueError) as error:
        table = {}
        problems.append(f"{path} cannot be read, so the defaults apply: {error}")
    if str(version := table.pop("version", VERSION)) != str(VERSION):
        problems.append(f"{path} has version {version!r}, and this Clippy knows {VERSION}: reading what it can.")

    given = [(f"{path}: {key}", key.lower().replace("-", "_"), value) for key, value in table.items()]
    given += [(name, key, environ[name].strip()) for name, key in VARIABLES.items() if environ.get(name)]
    types = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    values = {}
    for place, key, value in given:
        if key not in types:
            problems.append(f"{place} is not a setting, and is ignored.")
            continue
        try:
            values[key] = msgspec.convert(value.lower() if isinstance(value, str) else value, types[key], strict=False)
        except msgspec.ValidationError as error:
            problems.append(f"{place} = {value!r} is ignored: {error}.")
    return Settings(**values), problems
