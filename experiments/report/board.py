"""A table as it fills in: each row's mean F so far, and the number of seeds behind it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean

from rich import box
from rich.console import Group
from rich.markup import escape
from rich.table import Table as Grid
from rich.text import Text

from experiments.analysis import summaries
from experiments.analysis.manifest import Row, Table
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run


class Board:
    """Rich draws it, from another thread. So `add` replaces the drawing, and never changes it."""

    def __init__(self, tables: Sequence[Table], runs: Sequence[Run]) -> None:
        self._tables = tables
        self._waiting = set(runs)
        self._seeds = 1 + max(run.seed for run in runs)
        self._scores: dict[Experiment, list[float]] = defaultdict(list)
        self._drawing = Group()

    def whole_seeds(self) -> int:
        """How many seeds, from the first on, every row has finished."""
        return min((run.seed for run in self._waiting), default=self._seeds)

    def add(self, results: Mapping[Run, Record]) -> None:
        """Take in runs that have ended."""
        for run, record in results.items():
            self._waiting.discard(run)
            if not run.experiment.describes:
                self._scores[run.experiment].append(float(summaries.sample([record]).runs[0]))
        note = "F so far (seeds)."
        if whole := self.whole_seeds():
            note += f" Every row has {whole}; Ctrl-C prints the tables with those."
        self._drawing = Group(*filter(None, map(self._grid, self._tables)), Text(note))

    def __rich__(self) -> Group:
        return self._drawing

    def _cell(self, row: Row | None) -> Text:
        scores = self._scores.get(row.experiment) if row else None
        return Text(f"{mean(scores):.2f} ({len(scores)})" if scores else "..." if row else "")

    def _grid(self, table: Table) -> Grid | None:
        """A line for each system, and a column for each task."""
        scored = [row for row in table.rows if not row.experiment.describes]
        if not scored:
            return None
        rows = {(row.system, row.task): row for row in scored}
        if len(rows) < len(scored):  # A system is there twice, with other settings.
            rows = {(row.experiment.name, row.task): row for row in scored}
        tasks = list(dict.fromkeys(task for _, task in rows))
        grid = Grid(table.name, *map(escape, tasks), box=box.SIMPLE_HEAD, show_edge=False)
        for system in dict.fromkeys(system for system, _ in rows):
            grid.add_row(Text(system), *(self._cell(rows.get((system, task))) for task in tasks))
        return grid
