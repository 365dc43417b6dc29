"""Settings from flags, P3_* variables and p3.toml, in that order."""

import dataclasses
import difflib
import os
import tomllib
import typing
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from p3core.errors import InputError
from tasks.common.settings import Settings

FILE = Path("p3.toml")


def load_settings(**flags: object) -> Settings:
    """A flag that is None was not given."""
    try:
        values = tomllib.loads(FILE.read_text("utf-8-sig")) if FILE.exists() else {}
    except ValueError as error:
        raise InputError(f"{FILE}: {error}") from error
    _refuse_unknown_keys(values, Settings, "", f"{FILE}: ")
    _refuse_unknown_keys(flags, Settings, "", "")
    _read_variables(values, Settings, "P3_")
    for name, value in flags.items():
        if isinstance(value, dict) and isinstance(values.get(name), dict):
            values[name] |= value
        elif value is not None:
            values[name] = value
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"a setting in {FILE}, a P3_ variable or a flag is wrong: {error}") from error


def changed(settings: Settings, **changes: Any) -> Settings:
    try:
        return dataclasses.replace(settings, **changes)
    except ValueError as error:
        raise InputError(str(error)) from error


def warehouse_folder(flag: str | None = None) -> str:
    """The warehouse that the settings name. It is found even if another setting is wrong, to record that failure."""
    if named := flag or os.environ.get("P3_WAREHOUSE"):
        return named
    text = FILE.read_text("utf-8-sig", "replace") if FILE.exists() else ""
    for part in (text, *text.splitlines()):
        with suppress(ValueError):
            if isinstance(named := tomllib.loads(part).get("warehouse"), str):
                return named
    return Settings.warehouse


def _refuse_unknown_keys(values: object, kind: Any, path: str, source: str) -> None:
    """A misspelt key would otherwise leave a source on that the user meant to turn off."""
    for key, value in values.items() if isinstance(values, dict) else ():
        if dataclasses.is_dataclass(kind):
            fields = {field.name: field.type for field in dataclasses.fields(kind)}
            if key not in fields:
                near = difflib.get_close_matches(key.lower(), fields, 1, 0)
                raise InputError(f"{source}there is no setting {path}{key}. The nearest is {path}{near[0]}")
            _refuse_unknown_keys(value, fields[key], f"{path}{key}.", source)
        elif typing.get_origin(kind) is dict:
            _refuse_unknown_keys(value, typing.get_args(kind)[1], f"{path}{key}.", source)


def _read_variables(values: dict[str, Any], kind: Any, prefix: str) -> None:
    for field in dataclasses.fields(kind):
        name = prefix + field.name.upper()
        if dataclasses.is_dataclass(field.type) and isinstance(values.setdefault(field.name, {}), dict):
            _read_variables(values[field.name], field.type, f"{name}__")
        elif text := os.environ.get(name):
            values[field.name] = text.split(",") if typing.get_origin(field.type) is tuple else text
