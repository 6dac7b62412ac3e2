"""Reading and checking the claims file."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

import tomli

from experiments.analysis.manifest import Row, no_such_row
from experiments.analysis.statistics import METRICS
from preprocessing import files
from preprocessing.errors import InputError

FORMATS = (1, 2)  # Format 2 only adds fields.
_NEEDS = {
    "score": ("a", "figure"),
    "difference": ("a", "b"),
    "beats": ("a", "system", "figure"),
    "same": ("a", "b", "margin"),
    "no-better": ("a", "b", "margin"),
    "description": ("a", "figure", "margin"),
    "quoted": ("system", "figure", "missing"),
}
_Entry = TypeVar("_Entry", "Claim", "Published", "Pair", "Deviation")


@dataclass(frozen=True)
class Pair:
    """Rows that stand in for a claim's own: under another `choice`, or on another corpus."""

    a: str
    b: str = ""
    choice: str = ""


@dataclass(frozen=True)
class Claim:
    """`a` and `b` are rows, as `task/name` or `task/name:part`. docs/claims.md has the fields."""

    id: str
    paper: int
    section: str
    says: str
    kind: str
    a: str = ""
    b: str = ""
    metric: str = "f1"
    figure: float | None = None
    relative: bool = False
    margin: float | None = None
    missing: str = ""
    system: str = ""
    beyond: str = ""
    primary: bool = False
    topic: str = ""
    readings: tuple[Pair, ...] = ()
    elsewhere: tuple[Pair, ...] = ()

    @property
    def pair(self) -> Pair:
        return Pair(self.a, self.b)

    @property
    def compares(self) -> bool:
        return self.kind in ("difference", "beats", "same", "no-better")


def row_and_part(name: str) -> tuple[str, str]:
    row, _, part = name.partition(":")
    return row, part


@dataclass(frozen=True)
class Deviation:
    """Where we differ from a paper or fill a gap in it. `claims` match the ids that it bears on."""

    paper: int
    part: str
    theirs: str
    ours: str
    claims: str = "*"

    def bears_on(self, claim: Claim) -> bool:
        patterns = self.claims.split() if claim.paper == self.paper else []
        return any(fnmatchcase(claim.id, pattern) for pattern in patterns)


@dataclass(frozen=True)
class Published:
    """Another system's score, shown beside a table."""

    table: str
    system: str
    f1: str
    doi: str


class Claims(NamedTuple):
    claims: list[Claim]
    published: list[Published]
    deviations: list[Deviation]


def load(paths: Iterable[Path], rows: Iterable[Row]) -> Claims:
    """Read claims files. A claim may name any of these rows."""
    found, by_id = Claims([], [], []), {row.id: row for row in rows}
    for path in paths:
        for name, line, entry in _entries(path):
            try:
                if name == "published":
                    found.published.append(_typed(Published, entry))
                elif name == "deviation":
                    found.deviations.append(_typed(Deviation, entry))
                else:
                    found.claims.append(_checked(_typed(Claim, entry), by_id, found.claims))
            except (TypeError, ValueError) as error:
                raise InputError.at(path, line, str(error)) from None
    return found


def _entries(path: Path) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """Each entry of a file, with its kind and the number of its first line."""
    text = files.read_text(path)
    try:
        stored = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None
    if stored.pop("format", FORMATS[-1]) not in FORMATS:
        raise InputError(f"{path}: this biorepro reads claims up to format {FORMATS[-1]}")
    for name, entries in stored.items():
        if name not in ("claim", "published", "deviation") or not isinstance(entries, list):
            raise InputError(f"{path}: `{name}` is not an entry; begin each with [[claim]]")
        lines = enumerate(text.split("\n"), 1)
        starts = (number for number, line in lines if line.strip().startswith(f"[[{name}]]"))
        for entry in entries:
            yield name, next(starts, 1), entry


def _typed(kind: type[_Entry], entry: dict[str, Any]) -> _Entry:
    defaults = {field.name: field.default for field in fields(kind)}
    for name in entry:
        if name not in defaults:
            raise ValueError(f"unexpected field {name!r}; the fields are {', '.join(defaults)}")
    for name, default in defaults.items():
        if default is MISSING and name not in entry:
            raise ValueError(f"the field {name!r} is missing")
    values = dict(entry)
    for name, value in entry.items():
        wanted = get_type_hints(kind)[name]
        if wanted == tuple[Pair, ...]:
            if type(value) is not list or any(type(item) is not dict for item in value):
                raise ValueError(f'`{name}` must be a list, such as [{{a = "...", b = "..."}}]')
            values[name] = tuple(_typed(Pair, item) for item in value)
        elif wanted == float | None:
            if type(value) not in (int, float) or not math.isfinite(value):
                raise ValueError(f"`{name}` must be a number without quotes, not {value!r}")
        elif type(value) is not wanted:
            raise ValueError(f"`{name}` must be of type {wanted.__name__}, not {value!r}")
    return kind(**values)


def _check_row(claim: Claim, name: str, rows: Mapping[str, Row]) -> None:
    if name not in rows:
        raise ValueError(no_such_row(name, rows))
    experiment = rows[name].experiment
    if claim.metric in experiment.measures:
        return
    if experiment.describes != (claim.kind == "description"):
        raise ValueError(
            "rows that describe a corpus go with the kind description, and only with it"
        )
    if claim.kind != "description" and claim.metric not in (*METRICS, "seconds"):
        raise ValueError(f"`metric` must be one of {', '.join(METRICS)}")


def _checked(claim: Claim, rows: Mapping[str, Row], earlier: list[Claim]) -> Claim:
    if claim.kind not in _NEEDS:
        raise ValueError(f"`kind` must be one of {', '.join(_NEEDS)}")
    if lacking := [name for name in _NEEDS[claim.kind] if getattr(claim, name) in (None, "")]:
        raise ValueError(f"a claim of kind {claim.kind} needs `{lacking[0]}`")
    if claim.b and "b" not in _NEEDS[claim.kind]:
        raise ValueError(f"a claim of kind {claim.kind} has no `b`")
    for pair in (claim.pair, *claim.readings, *claim.elsewhere):
        if bool(pair.b) != bool(claim.b):
            raise ValueError("`readings` and `elsewhere` name as many rows as the claim does")
        for name in filter(None, (pair.a, pair.b)):
            _check_row(claim, row_and_part(name)[0], rows)
    if claim.kind == "score" and not 1 < (claim.figure or 0) <= 100:
        raise ValueError("a score is a percentage, such as 80.5")
    if any(claim.id == other.id for other in earlier):
        raise ValueError(f"another claim has the id {claim.id}")
    return claim
