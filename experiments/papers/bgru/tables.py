"""Paper 1's tables, and their rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bgru_attention.baselines import svm
from bgru_attention.settings import Settings
from bgru_attention.training import Recipe
from bgru_attention.tuned.linker import TunedRecipe
from bgru_attention.tuned.settings import TunedSettings
from experiments.analysis.manifest import Options, Row, Table, compared
from experiments.papers.bgru import views
from experiments.papers.bgru.experiments import Bound, Relations, Svm
from experiments.papers.bgru.networks import THRESHOLDS, Network, Tuned
from experiments.papers.bgru.timing import CellTimes
from experiments.report.study import SeedPlot

_FEWER_SEEDS = 10  # For other readings and other corpora.
_NOT_THE_SAME = (
    "Ours is on dev and the paper's on test, whose labels were never published: they are not the "
    "same measure, and the paper chose its settings on dev."
)
_RULES = (
    "By default a network says yes above probability 0.5, and the plain SVM above margin 0. The "
    "SVM baseline has balanced class weights, and its threshold is tuned inside train."
)
_FOLDS = "Five-fold cross-validation over train and dev. Each seed has its own folds."
# What the paper leaves open: the suffix of its rows' names, its description, and its settings.
_READINGS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("units-100", "100 hidden units", {"units": 100}),
    ("extended", "DET always extended", {"small_spt": 1000}),
    ("masked", "whole entities masked", {"masked": "whole"}),
)


class _Rows:
    """Makes the rows on one corpus and split."""

    def __init__(
        self, task: str, corpus: str, split: str, options: Options, planned: int | None = None
    ) -> None:
        self._task = task
        self._corpus = corpus
        self._suffix = "-cv" if split == "cv" else ""
        self._shared: dict[str, Any] = {"split": split, "given": options.own, "planned": planned}
        self.paper = Settings(vectors=options.vectors or "domain")

    def row(self, system: str, name: str, kind: type[Relations], **fields: Any) -> Row:
        experiment = kind(self._corpus, name + self._suffix, **self._shared, **fields)
        twin = name if self._suffix else f"{name}-cv"
        return Row(self._task, system, experiment, twin=f"{self._task}/{twin}")

    def network(self, system: str, name: str, **changes: Any) -> Row:
        return self.row(system, name, Network, recipe=Recipe(replace(self.paper, **changes)))

    def full(self) -> Row:
        return self.network("BGRU+Attention", "bgru-attention")

    def without_attention(self) -> Row:
        return self.network("BGRU", "bgru", attention=False)

    def skipgram(self) -> Row:
        return self.network("Skip-gram", "skipgram", vectors="skipgram")

    def plain_svm(self) -> Row:
        return self.row("Plain SVM", "svm-plain", Svm, search=svm.PLAIN)

    def tuned_svm(self) -> Row:
        return self.row("SVM baseline", "svm", Svm)

    def floor(self) -> Row:
        return self.row("Floor: every pair", "floor", Bound)

    def blstms(self) -> list[Row]:
        recipe = Recipe(replace(self.paper, cell="lstm", attention=False))
        return [
            self.row("BLSTM", "blstm", Network, recipe=recipe),
            self.row("BLSTM+SVM", "blstm-svm", Network, recipe=recipe, svm_filter=svm.Search()),
        ]

    def bounds(self) -> list[Row]:
        return [self.floor(), self.row("Ceiling: same sentence", "ceiling", Bound, perfect=True)]

    def smaller_claims(self) -> list[Row]:
        network, recipe = self.network, Recipe(self.paper)
        return compared(
            self.full(),
            network("LSTM for GRU", "lstm", cell="lstm"),
            network("Rate 0.01", "rate-0.01", learning_rate=0.01),
            network("Rate 0.0001", "rate-0.0001", learning_rate=0.0001),
            network("Dropout on the forward state", "dropout-forward", dropout_on="forward"),
            network("Dropout on the backward state", "dropout-backward", dropout_on="backward"),
            network("3 epochs", "epochs-3", epochs=3),
            network("5 epochs", "epochs-5", epochs=5),
            network("SPT for DET", "spt", tree="spt"),
            network("Whole sentence for DET", "sentence", tree="sentence"),
            self.row(
                "Our analyser for GDep", "analyser", Network, recipe=recipe, parses="analyser"
            ),
        )


def _reading(
    row: Row, suffix: str, described: str, planned: int | None = _FEWER_SEEDS, **fields: Any
) -> Row:
    """A cross-validated network's row, with one choice made otherwise."""
    name = f"{row.experiment.name.removesuffix('-cv')}-{suffix}-cv"
    experiment = replace(row.experiment, name=name, planned=planned, **fields)
    return Row(row.task, f"{row.system}, {described}", experiment)


def _with_tuned_threshold(row: Row, planned: int | None = _FEWER_SEEDS) -> Row:
    return _reading(row, "threshold", "threshold tuned", planned, thresholds=THRESHOLDS)


def _sensitivity(cv: _Rows) -> list[Row]:
    """The primary comparisons again, under each other reading of the paper."""

    def changed(row: Row, suffix: str, described: str, changes: dict[str, Any]) -> Row:
        assert isinstance(row.experiment, Network)
        recipe = row.experiment.recipe.with_settings(**changes)
        return _reading(row, suffix, described, recipe=recipe)

    full, others = cv.full(), (cv.without_attention(), cv.skipgram())
    rows = compared(full, cv.plain_svm(), *others)
    rows += compared(
        _with_tuned_threshold(full, None), cv.tuned_svm(), *map(_with_tuned_threshold, others)
    )
    for reading in _READINGS:
        first, *rest = (changed(row, *reading) for row in (full, *others))
        rows += compared(first, cv.plain_svm(), *rest)
    lstm = cv.network("LSTM for GRU", "lstm", cell="lstm")
    plain_lstm = changed(lstm, "no-biases", "no biases", {"lstm_biases": False})
    return rows + compared(full, lstm, plain_lstm)


def _elsewhere(options: Options) -> list[Table]:
    """The primary comparisons on corpora that the paper never saw."""
    newer = _Rows("bb2019", "bb2019", "cv", options, _FEWER_SEEDS)
    drugs = _Rows("ddi-pairs", "ddi-pairs", "test", options, _FEWER_SEEDS)
    rows = [
        *compared(newer.full(), newer.plain_svm(), newer.without_attention(), newer.skipgram()),
        newer.floor(),
        *compared(drugs.full(), drugs.without_attention()),
    ]
    note = (
        "BB-rel 2019 is cross-validated by article. DDI is scored on its test set, over its four "
        "types of interaction. Both are parsed by our analyser."
    )
    title = "Paper 1's primary claims on other corpora"
    return [Table("replicate-relations", title, views.Elsewhere, rows, (note,), ("replicate",))]


def tables(options: Options) -> list[Table]:
    corpus = "own" if options.own else "sample-biotopes" if options.demo else "bb"
    held_out = _Rows("bb", corpus, "test" if options.own else "dev", options)
    cv = _Rows("bb", corpus, "cv", options)
    is_papers_corpus = corpus == "bb"
    notes = [f"Word vectors: {options.vectors or 'domain-oriented'}, unless a row names others."]

    def table(name: str, title: str, view: Any, rows: list[Row], *groups: str) -> Table:
        splits = {row.experiment.scored_on for row in rows}
        own = [_NOT_THE_SAME] if is_papers_corpus and "dev" in splits else []
        own += [_FOLDS] if "cv" in splits else []
        own += [_RULES] if any(isinstance(row.experiment, Svm) for row in rows) else []
        return Table(name, title, view, rows, (*notes, *own), groups)

    def ablation(number: int, title: str, first: str, second: Any) -> Table:
        splits = [held_out] if options.own else [held_out, cv]
        rows = [r for s in splits for r in compared(s.full()._replace(system=first), second(s))]
        heading = f"Paper 1, Table {number}: {title}"
        return table(f"table{number}", heading, views.RelationScores, rows, "ablation")

    full = held_out.full()
    main = full._replace(main=True, headline=full.system)
    systems = compared(main, held_out.tuned_svm(), held_out.plain_svm(), *held_out.blstms())
    systems_cv = [
        *compared(cv.full(), cv.plain_svm(), *cv.blstms()),
        *compared(_with_tuned_threshold(cv.full(), None), cv.tuned_svm()),
    ]
    timed = held_out.row("GRU and LSTM", "cell-times", CellTimes, recipe=Recipe(held_out.paper))
    timed = timed._replace(experiment=replace(timed.experiment, planned=_FEWER_SEEDS))
    recipe = TunedRecipe(TunedSettings(vectors=held_out.paper.vectors))
    ours = held_out.row("Tuned", "tuned", Tuned, recipe=recipe)
    ours = ours._replace(headline="Tuned: mostly a logistic regression")
    vectors = "Your vectors" if options.vectors else "Domain-oriented"
    return [
        table(
            "table1",
            "Paper 1, Table 1: comparison with other systems",
            views.WithQuotedSystems,
            systems + held_out.bounds(),
        ),
        table(
            "table1-cv",
            "Paper 1, Table 1 by cross-validation, with both systems on an equal footing",
            views.Systems,
            systems_cv + cv.bounds(),
            "cross-validation",
        ),
        ablation(2, "the attention mechanism", full.system, _Rows.without_attention),
        ablation(3, "the word vectors", vectors, _Rows.skipgram),
        table(
            "settings",
            "Paper 1: its smaller claims",
            views.RelationScores,
            held_out.smaller_claims(),
        ),
        table(
            "settings-cv",
            "Paper 1: its smaller claims by cross-validation",
            views.RelationScores,
            cv.smaller_claims(),
            "cross-validation",
        ),
        Table("cell-times", "Paper 1: training time", views.Times, [timed], groups=("settings",)),
        table(
            "sensitivity-relations",
            "Paper 1 under other readings",
            views.RelationScores,
            _sensitivity(cv),
            "sensitivity",
        ),
        *(_elsewhere(options) if is_papers_corpus else []),
        table(
            "tuned-relations",
            "Our tuned system, mostly a logistic regression",
            views.RelationScores,
            compared(ours, full),
            "tuned",
        ),
    ]


def seed_plots(present: Mapping[str, Table]) -> Iterator[SeedPlot]:
    def systems(split: str, *names: str) -> list[Row]:
        first_of_each: dict[str, Row] = {}
        for row in (row for name in names if name in present for row in present[name].rows):
            if row.experiment.scored_on == split and not isinstance(row.experiment, Bound):
                first_of_each.setdefault(row.id, row)
        return list(first_of_each.values())

    yield SeedPlot("BB-event, Tables 1 to 3", systems("dev", "table1", "table2", "table3"))
    yield SeedPlot("BB-event, cross-validated", systems("cv", "table1-cv", "table2", "table3"))
    yield SeedPlot("BB-event, smaller claims", systems("cv", "settings-cv"))
