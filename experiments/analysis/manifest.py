"""What a table is: rows, each with the experiment behind it. Tables drive runs, checks and docs."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from experiments.corpora.own import OwnFiles
from experiments.runs.experiment import Experiment


@dataclass(frozen=True)
class Options:
    """`vectors` and `own` stand in for each paper's default word vectors, and for its corpora."""

    demo: bool = False
    i2b2: Path | None = None
    vectors: str | None = None
    own: OwnFiles | None = None


class Row(NamedTuple):
    """A system on a task.

    against: the row that this one is compared with.
    main: whether this is the paper's own model, whose curves and mistakes the report shows.
    headline: the name under which the README gives its score, if it does.
    twin: the id of the same system's row on another split. They share the paper's figures.
    """

    task: str
    system: str
    experiment: Experiment
    against: "Row | None" = None
    main: bool = False
    headline: str = ""
    twin: str = ""

    @property
    def id(self) -> str:
        """How the claims file names it."""
        return f"{self.task}/{self.experiment.name}"


class Table(NamedTuple):
    """`view` is the class that lays it out. `groups` are the names, besides `all`, that select it.

    `seeds` is how many runs of each row it shows, where that is not all of them.
    """

    name: str
    title: str
    view: Callable[..., Any]
    rows: list[Row]
    notes: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    seeds: int | None = None


def compared(first: Row, *others: Row) -> list[Row]:
    """These rows, with each of the others to be compared with the first."""
    return [first, *(row._replace(against=first) for row in others)]


def no_such_row(name: str, known: Collection[str]) -> str:
    """A message that lists the rows of the same task or, if there are none, the tasks."""
    if near := sorted(row for row in known if row.split("/")[0] == name.split("/")[0]):
        return f"there is no row {name}; there are {', '.join(near)}"
    tasks = ", ".join(sorted({row.split("/")[0] for row in known}))
    return f"there is no row {name}; a row is TASK/NAME, such as bb/svm, and the tasks are {tasks}"


def experiments(tables: Iterable[Table]) -> list[Experiment]:
    return list(dict.fromkeys(row.experiment for table in tables for row in table.rows))
