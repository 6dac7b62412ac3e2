"""Changing a model's settings by name, as `--set KEY=VALUE` does, and the values they may have."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from preprocessing.errors import InputError

Size = Annotated[int, Meta(ge=1, le=2048, description="a whole number from 1 to 2,048")]
Count = Annotated[int, Meta(ge=1, le=10_000, description="a whole number from 1 to 10,000")]
Few = Annotated[int, Meta(ge=1, le=25, description="a whole number from 1 to 25")]
Share = Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
Dropped = Annotated[float, Meta(ge=0, lt=1, description="a number from 0 to under 1")]
Positive = Annotated[float, Meta(gt=0, le=1e6, description="a number above 0, up to a million")]
Weight = Annotated[float, Meta(ge=0, le=1e6, description="a number from 0 to a million")]
Margin = Annotated[float, Meta(ge=-10, le=10, description="a number from -10 to 10")]
Vectors = Annotated[
    str,
    Meta(
        pattern="^(domain|skipgram|glove|subwords)$",
        description="domain, skipgram, glove or subwords (for a file, give --vectors)",
    ),
]

_BEFORE_KEY = re.compile(r"[\s,]+(?=[A-Za-z][\w-]*\s*=)")
Settings = TypeVar("Settings")
Changes = Mapping[str, Any]


def parse(arguments: Iterable[str]) -> dict[str, str]:
    """From strings of KEY=VALUE, or of several such. A hyphen in a key is an underscore."""
    changes: dict[str, str] = {}
    for pair in (pair for text in arguments for pair in _BEFORE_KEY.split(text.strip())):
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.replace("-", "_")
        if not (key and equals and value):
            raise InputError(f"--set {pair}: write KEY=VALUE; `biorepro settings` lists the keys")
        if key in changes:
            raise InputError(f"--set {key} is given twice; give it once")
        changes[key] = value
    return changes


def values(settings: Any) -> dict[str, Any]:
    """By key. The fields of a nested group of settings are keys too."""
    found: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        found |= values(value) if is_dataclass(value) else {field.name: value}
    return found


def types(settings: Any) -> dict[str, Any]:
    hints = get_type_hints(type(settings), include_extras=True)
    found: dict[str, Any] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        found |= types(value) if is_dataclass(value) else {field.name: hints[field.name]}
    return found


def allowed(kind: Any) -> str:
    """A type's values, in words."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return str(arguments[1].description)
    if origin is tuple:
        return f"one value or several with commas, each {allowed(arguments[0])}"
    if origin is Literal:
        return " or ".join(arguments)
    if origin:
        return ", or ".join(map(allowed, arguments))
    return {bool: "true or false", type(None): "none"}[kind]


def shown(value: Any) -> str:
    """A value as a user would type it."""
    if isinstance(value, tuple | list):
        return ",".join(map(shown, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def converted(key: str, given: Any, kind: Any) -> Any:
    """A user's text, or a value from Python, as a value of a setting's type."""
    text = shown(given)
    if text.lower() == "none" and type(None) in get_args(kind):
        return None
    many = get_origin(kind) is tuple
    parts = [_as_json_writes(part.strip()) for part in (text.split(",") if many else [text])]
    try:
        return msgspec.convert(parts if many else parts[0], kind, strict=False)
    except msgspec.ValidationError:
        raise InputError(f"--set {key}={text}: the value must be {allowed(kind)}") from None


def _as_json_writes(text: str) -> str:
    """People write .5 for 0.5."""
    return f"0{text}" if text.startswith(".") else text


def changed(settings: Settings, changes: Changes) -> Settings:
    """The settings with those of the changes whose keys they have, each checked."""
    own: Any = settings
    hints, new = get_type_hints(type(own), include_extras=True), {}
    for field in fields(own):
        value = getattr(own, field.name)
        if is_dataclass(value):
            new[field.name] = changed(value, changes)
        elif field.name in changes:
            new[field.name] = converted(field.name, changes[field.name], hints[field.name])
    return replace(own, **new)


def check_keys(changes: Changes, known: Iterable[str], used: Iterable[str], what: str) -> None:
    """Refuse a key that `what` lacks, or that its other settings leave without effect."""
    known, used = set(known), set(used)
    for key in changes:
        if key not in known:
            listed = ", ".join(sorted(used)) or "none"
            raise InputError(f"--set {key}: {what} has no such setting; its keys are {listed}")
        if key not in used:
            raise InputError(f"--set {key} would have no effect on {what}; leave it out")
