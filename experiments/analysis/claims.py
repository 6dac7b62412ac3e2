"""Reading and checking the claims file."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_type_hints

import tomli

from experiments.analysis.manifest import Row
from experiments.analysis.statistics import METRICS
from preprocessing import files
from preprocessing.errors import InputError

FORMAT = 1
_NEEDS = {
    "score": ("a", "figure"),
    "difference": ("a", "b"),
    "same": ("a", "b", "margin"),
    "no-better": ("a", "b", "margin"),
    "description": ("a", "figure", "margin"),
    "quoted": ("system", "figure", "missing"),
}
_Entry = TypeVar("_Entry", "Claim", "Published")


@dataclass(frozen=True)
class Claim:
    """`a` and `b` are rows, as `task/name`. A difference's figure is that of a - b."""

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


def load(paths: Iterable[Path], rows: Iterable[Row]) -> Claims:
    """Read claims files. A claim may name any of these rows."""
    found, by_id = Claims([], []), {row.id: row for row in rows}
    for path in paths:
        for name, line, entry in _entries(path):
            try:
                if name == "published":
                    found.published.append(_typed(Published, entry))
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
    if stored.pop("format", FORMAT) != FORMAT:
        raise InputError(f"{path}: this biorepro reads claims of format {FORMAT}")
    for name, entries in stored.items():
        if name not in ("claim", "published") or not isinstance(entries, list):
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
    made = kind(**entry)
    for name, wanted in get_type_hints(kind).items():
        value = getattr(made, name)
        if wanted == float | None:
            if value is not None and (type(value) not in (int, float) or not math.isfinite(value)):
                raise ValueError(f"`{name}` must be a number without quotes, not {value!r}")
        elif type(value) is not wanted:
            raise ValueError(f"`{name}` must be of type {wanted.__name__}, not {value!r}")
    return made


def _checked(claim: Claim, rows: Mapping[str, Row], earlier: list[Claim]) -> Claim:
    if claim.kind not in _NEEDS:
        raise ValueError(f"`kind` must be one of {', '.join(_NEEDS)}")
    if lacking := [name for name in _NEEDS[claim.kind] if getattr(claim, name) in (None, "")]:
        raise ValueError(f"a claim of kind {claim.kind} needs `{lacking[0]}`")
    for row in filter(None, (claim.a, claim.b)):
        if row not in rows:
            near = sorted(r for r in rows if r.split("/")[0] == row.split("/")[0]) or sorted(rows)
            raise ValueError(f"there is no row {row}; there are {', '.join(near)}")
        if rows[row].experiment.describes != (claim.kind == "description"):
            raise ValueError(
                "rows that describe a corpus go with the kind description, and only with it"
            )
    if claim.kind != "description" and claim.metric not in (*METRICS, "seconds"):
        raise ValueError(f"`metric` must be one of {', '.join(METRICS)}")
    if claim.kind == "score" and not 1 < (claim.figure or 0) <= 100:
        raise ValueError("a score is a percentage, such as 80.5")
    if any(claim.id == other.id for other in earlier):
        raise ValueError(f"another claim has the id {claim.id}")
    return claim
