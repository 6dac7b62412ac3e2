"""Paper 1's tables: their rows, and how they are laid out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bgru_attention.baselines.svm import Search
from bgru_attention.settings import Settings
from bgru_attention.training import Recipe
from bgru_attention.tuned.linker import TunedRecipe
from bgru_attention.tuned.settings import TunedSettings
from experiments.analysis.manifest import Options, Row, Table, compared
from experiments.papers.bgru.experiments import Bound, Network, Svm, Tuned
from experiments.report.study import SeedPlot
from experiments.report.views import Cells, Scores, claimed

_TASK = "bb"
_SPLITS = {"dev": "dev", "cv": "5-fold CV"}
_NOT_THE_SAME = (
    "Ours is on dev and the paper's on test, whose labels were never published: they are not the "
    "same measure, and the paper chose its settings on dev."
)


class _Scores(Scores):
    def place(self, row: Row) -> Cells:
        """There is one corpus, so a row names its split, where the table has both."""
        splits = {each.experiment.scored_on for each in self.table.rows}
        return {"Split": _SPLITS[row.experiment.scored_on] if len(splits) > 1 else ""}


class _WithQuotedSystems(_Scores):
    def quoted(self) -> list[dict[str, str]]:
        claims = (claim for claim in self.claims_on(self.table.rows[0]) if claim.kind == "quoted")
        own = [{"system": c.system, "test_f1": claimed(c), "source": "the paper"} for c in claims]
        return own + super().quoted()


class _WithTimes(_Scores):
    def score_cells(self, summary: Mapping[str, Any]) -> Cells:
        return {"Seconds": f"{summary['seconds']:.2f}"}


def tables(options: Options) -> list[Table]:
    corpus = "sample-biotopes" if options.demo else "bb"
    paper = Settings(vectors=options.vectors or "domain")

    def network(system: str, name: str, parses: Any = "gdep", **changes: Any) -> Row:
        recipe = Recipe(replace(paper, **changes))
        return Row(_TASK, system, Network(corpus, name, parses=parses, recipe=recipe))

    full = network("BGRU+Attention", "bgru-attention")
    blstm_recipe = Recipe(replace(paper, cell="lstm", attention=False))
    filtered = Network(corpus, "blstm-svm", recipe=blstm_recipe, svm_filter=Search())
    systems = [
        *compared(
            full._replace(main=True, headline=full.system),
            Row(_TASK, "SVM baseline", Svm(corpus, "svm")),
            Row(_TASK, "BLSTM", Network(corpus, "blstm", recipe=blstm_recipe)),
            Row(_TASK, "BLSTM+SVM", filtered),
        ),
        Row(_TASK, "Floor: every pair", Bound(corpus, "floor")),
        Row(_TASK, "Ceiling: same sentence", Bound(corpus, "ceiling", perfect=True)),
    ]
    attention = _on_both_splits(full, network("BGRU", "bgru", attention=False))
    vectors = _on_both_splits(
        full._replace(system="Your vectors" if options.vectors else "Domain-oriented"),
        network("Skip-gram", "skipgram", vectors="skipgram"),
    )
    analysed = network("Our analyser for GDep", "analyser", parses="analyser")
    smaller = compared(
        full,
        network("LSTM for GRU", "lstm", cell="lstm"),
        network("Rate 0.01", "rate-0.01", learning_rate=0.01),
        network("Rate 0.0001", "rate-0.0001", learning_rate=0.0001),
        network("Dropout on the forward state", "dropout-forward", dropout_on="forward"),
        network("Dropout on the backward state", "dropout-backward", dropout_on="backward"),
        network("3 epochs", "epochs-3", epochs=3),
        network("5 epochs", "epochs-5", epochs=5),
        network("SPT for DET", "spt", tree="spt"),
        network("Whole sentence for DET", "sentence", tree="sentence"),
        analysed,
    )
    smaller += compared(_cross_validated(full), _cross_validated(analysed))
    ours = Tuned(corpus, "tuned", recipe=TunedRecipe(TunedSettings(vectors=paper.vectors)))
    tuned = compared(
        Row(_TASK, "Tuned", ours, headline="Tuned: mostly a logistic regression"), full
    )

    notes: tuple[str, ...] = (
        f"Word vectors: {options.vectors or 'domain-oriented'}, unless a row names others.",
    )
    if not options.demo:
        notes += (_NOT_THE_SAME,)

    def table(name: str, title: str, view: Any, rows: list[Row], *groups: str) -> Table:
        return Table(name, title, view, rows, notes, groups)

    return [
        table(
            "table1", "Paper 1, Table 1: comparison with other systems", _WithQuotedSystems, systems
        ),
        table(
            "table2", "Paper 1, Table 2: the attention mechanism", _Scores, attention, "ablation"
        ),
        table("table3", "Paper 1, Table 3: the word vectors", _Scores, vectors, "ablation"),
        table("settings", "Paper 1: its smaller claims", _WithTimes, smaller),
        table(
            "tuned-relations",
            "Our tuned system, mostly a logistic regression",
            _Scores,
            tuned,
            "tuned",
        ),
    ]


def _cross_validated(row: Row) -> Row:
    assert isinstance(row.experiment, Network)
    experiment = replace(row.experiment, name=f"{row.experiment.name}-cv", split="cv")
    return row._replace(experiment=experiment, repeats=row.id)


def _on_both_splits(first: Row, second: Row) -> list[Row]:
    return compared(first, second) + compared(_cross_validated(first), _cross_validated(second))


def seed_plots(present: Mapping[str, Table]) -> Iterator[SeedPlot]:
    def systems_on_dev(*names: str) -> list[Row]:
        rows = (row for name in names if name in present for row in present[name].rows)
        wanted = (row for row in rows if not row.repeats and not isinstance(row.experiment, Bound))
        first_of_each: dict[str, Row] = {}
        for row in wanted:
            first_of_each.setdefault(row.id, row)
        return list(first_of_each.values())

    yield SeedPlot("BB-event, Tables 1 to 3", systems_on_dev("table1", "table2", "table3"))
    yield SeedPlot("BB-event, smaller claims", systems_on_dev("settings"))
