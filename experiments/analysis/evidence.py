"""From the rows that a claim names to the contrast that tests it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from experiments.analysis import summaries
from experiments.analysis.claims import Claim, Pair, row_and_part
from experiments.analysis.manifest import Row, Table
from experiments.analysis.statistics import Contrast, Sample
from experiments.corpora.registry import Corpus
from experiments.runs.records import Record


class RowRuns(NamedTuple):
    row: Row
    runs: Sequence[Record]


Rows = Mapping[str, RowRuns]


def rows_of(tables: Iterable[Table], results: summaries.Results) -> Rows:
    """By id, the rows that have any runs."""
    rows = (row for table in tables for row in table.rows if row.experiment in results)
    return {row.id: RowRuns(row, results[row.experiment]) for row in rows}


@dataclass(frozen=True)
class Evidence:
    """A claim's contrast on one corpus, in the claim's own unit, and the rows behind it."""

    sides: tuple[RowRuns, ...]
    contrast: Contrast

    @property
    def corpus(self) -> Corpus:
        return self.sides[0].row.experiment.about_corpus

    @property
    def articles(self) -> list[str]:
        return summaries.articles(self.sides[0].runs[0])

    @property
    def seeds(self) -> int | None:
        """The fewest runs of a row in which anything is random; None if there is no such row."""
        counts = (len(runs) for row, runs in self.sides if row.experiment.seeds > 1)
        return min(counts, default=None)

    @property
    def has_documents(self) -> bool:
        return bool(self.contrast.from_documents())

    def heaviest(self) -> tuple[str, float]:
        """The article that carries most of the variance over documents, and its share of that."""
        names = (summaries.articles(runs[0]) for _, runs in self.sides)
        squares: dict[str, float] = {}
        for some, influence in zip(names, self.contrast.influences(), strict=False):
            deviations = (influence - influence.mean()) ** 2 / len(some) ** 2
            squares |= dict(zip(some, deviations.tolist(), strict=True))
        name = max(squares, key=squares.__getitem__)
        return name, squares[name] / (sum(squares.values()) or 1)


def sides(pair: Pair, rows: Rows) -> list[RowRuns]:
    """The rows of a pair or, failing those, the same systems on the other split; or none."""
    names = [row_and_part(name)[0] for name in (pair.a, pair.b) if name]
    twins = {runs.row.twin: runs for runs in rows.values()}
    for known in (rows, twins):
        if all(name in known for name in names):
            return [known[name] for name in names]
    return []


def gather(claim: Claim, pair: Pair, rows: Rows) -> Evidence | None:
    """None if a row has no runs, or its runs do not keep what the claim is about."""
    found = sides(pair, rows)
    parts = [row_and_part(name)[1] for name in (pair.a, pair.b) if name]
    wanted = list(zip(found, parts, strict=False))
    if not found or not all(summaries.keeps(s.runs, claim.metric, part) for s, part in wanted):
        return None
    samples = [_sample(claim, side.runs, part) for side, part in wanted]
    if len(samples) == 1:
        published = Sample(np.array([claim.figure]), np.zeros_like(samples[0].influence[:1]))
        beats = claim.kind == "beats"
        contrast = Contrast.between(samples[0], published) if beats else Contrast((samples[0],))
        return Evidence(tuple(found), contrast)
    contrast = summaries.between(found[0].runs, found[1].runs, *samples)
    if claim.relative:
        contrast = contrast.times(100 / float(samples[1].runs.mean() or 1))
    return Evidence(tuple(found), contrast)


def _sample(claim: Claim, runs: Sequence[Record], part: str) -> Sample:
    sample = summaries.sample(runs, claim.metric, part)
    if claim.beyond:
        return sample.minus(summaries.sample(runs, claim.metric, claim.beyond))
    return sample
