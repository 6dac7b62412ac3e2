"""Every table: its rows, and the experiment behind each. This drives runs, checks and the docs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

from bgru_attention import settings as bgru
from bgru_attention.baselines import Search
from cwblstm import settings as cwblstm
from experiments.tasks import Experiment
from experiments.tasks.entities import Description, Tagger
from experiments.tasks.relations import Bound, Ensemble, Network, Svm

NER_TASKS = ("disease", "drug", "clinical")
CORPORA = {
    "bb": "BB-event",
    "ncbi": "NCBI disease",
    "ddi": "DDI 2013",
    "i2b2": "i2b2 2010",
    "mtsamples": "MTSamples (stand-in)",
    "sample": "sample (demonstration)",
}
GROUPS = {
    "ablation": ("table2", "table3", "ner-table5", "ner-table7"),
    "tuned": ("tuned-relations", "tuned-entities"),
    "all": (
        *("table1", "table2", "table3", "settings"),
        *(f"ner-table{n}" for n in range(1, 9)),
        *("tuned-relations", "tuned-entities"),
    ),
}


@dataclass(frozen=True)
class Options:
    """`vectors` names a user's file, to stand in for each paper's default word vectors."""

    demo: bool = False
    i2b2: Path | None = None
    vectors: str | None = None


class Row(NamedTuple):
    """`against` is the row that this one is compared with."""

    task: str
    system: str
    experiment: Experiment
    against: "Row | None" = None

    @property
    def id(self) -> str:
        """How the claims file names it."""
        return f"{self.task}/{self.experiment.name}"


class Table(NamedTuple):
    name: str
    title: str
    layout: Literal["relations", "entities", "corpora", "vocabulary", "neighbours"]
    rows: list[Row]


def _compared(first: Row, *others: Row) -> list[Row]:
    return [first, *(row._replace(against=first) for row in others)]


def _paper1(options: Options) -> list[Table]:
    corpus = "sample" if options.demo else "bb"
    paper = bgru.Settings(vectors=options.vectors or "domain")

    def network(system: str, name: str, split: Any = "dev", **changes: Any) -> Row:
        name += "-cv" * (split == "cv")
        return Row("bb", system, Network(corpus, name, split, settings=replace(paper, **changes)))

    def on_both_splits(first: str, second: str, name: str, **changes: Any) -> list[Row]:
        return [
            row
            for split in ("dev", "cv")
            for row in _compared(
                network(first, "bgru-attention", split), network(second, name, split, **changes)
            )
        ]

    full = network("BGRU+Attention", "bgru-attention")
    blstm = replace(paper, cell="lstm", attention=False)
    table1 = _compared(
        full,
        Row("bb", "SVM baseline", Svm(corpus, "svm")),
        Row("bb", "BLSTM", Network(corpus, "blstm", settings=blstm)),
        Row("bb", "BLSTM+SVM", Network(corpus, "blstm-svm", settings=blstm, svm_filter=Search())),
    )
    table1 += [
        Row("bb", "Floor: every pair", Bound(corpus, "floor")),
        Row("bb", "Ceiling: same sentence", Bound(corpus, "ceiling", perfect=True)),
    ]
    smaller = _compared(
        full,
        network("LSTM for GRU", "lstm", cell="lstm"),
        network("Rate 0.01", "rate-0.01", rate=0.01),
        network("Rate 0.0001", "rate-0.0001", rate=0.0001),
        network("Dropout on the forward state", "dropout-forward", dropout_on="forward"),
        network("Dropout on the backward state", "dropout-backward", dropout_on="backward"),
        network("3 epochs", "epochs-3", epochs=3),
        network("5 epochs", "epochs-5", epochs=5),
        network("SPT for DET", "spt", tree="spt"),
        network("Whole sentence for DET", "sentence", tree="sentence"),
        Row("bb", "Our analyser for GDep", Network(corpus, "analyser", "dev", "analyser", paper)),
    )
    smaller += _compared(
        network("BGRU+Attention", "bgru-attention", "cv"),
        Row("bb", "Our analyser for GDep", Network(corpus, "analyser-cv", "cv", "analyser", paper)),
    )
    attention = on_both_splits("BGRU+Attention", "BGRU", "bgru", attention=False)
    default = "Your vectors" if options.vectors else "Domain-oriented"
    vectors = on_both_splits(default, "Skip-gram", "skipgram", vectors="skipgram")
    best = replace(bgru.PRESETS["tuned"], vectors=paper.vectors)
    tuned = _compared(Row("bb", "Tuned", Ensemble(corpus, "tuned", settings=best)), full)
    return [
        Table("table1", "Paper 1, Table 1: comparison with other systems", "relations", table1),
        Table("table2", "Paper 1, Table 2: the attention mechanism", "relations", attention),
        Table("table3", "Paper 1, Table 3: the word vectors", "relations", vectors),
        Table("settings", "Paper 1: its smaller claims", "relations", smaller),
        Table(
            "tuned-relations", "Our tuned system, mostly a logistic regression", "relations", tuned
        ),
    ]


_TAGGERS: dict[str, tuple[str, dict[str, Any]]] = {
    "cwblstm": ("CWBLSTM", {}),
    "senna": ("SENNA", {"characters": "none", "context": "window"}),
    "charwnn": ("CharWNN", {"characters": "cnn", "context": "window"}),
    "charcnn": ("CharCNN", {"characters": "cnn"}),
    "no-characters": ("No characters", {"characters": "none"}),
    "no-pos": ("No characters, POS", {"characters": "none", "pos": False}),
    "no-vectors": ("No characters, POS, GloVe", {"characters": "none", "pos": False}),
    "blstm-wll": ("BLSTM+WLL", {"output": "wll"}),
    "lstm-wll": ("LSTM+WLL", {"context": "lstm", "output": "wll"}),
}


def _paper2(options: Options) -> list[Table]:
    corpora = {
        "disease": "ncbi",
        "drug": "ddi",
        "clinical": "i2b2" if options.i2b2 else "mtsamples",
    }
    paper = cwblstm.Settings(vectors=options.vectors or "glove")
    if options.demo:  # The sample is too small for batches of 50.
        corpora, paper = {"drug": "sample"}, replace(paper, batch=10)

    def row(task: str, name: str) -> Row:
        folder = options.i2b2 if task == "clinical" else None
        if name == "corpus":
            return Row(task, "Corpus", Description(corpora[task], name, paper, folder))
        if name == "tuned":
            best = replace(cwblstm.PRESETS[name], vectors=options.vectors)
            best = replace(best, batch=paper.batch) if options.demo else best
            return Row(task, "Tuned", Tagger(corpora[task], name, best, folder))
        system, changes = _TAGGERS[name]
        vectors = None if name == "no-vectors" else paper.vectors
        settings = replace(paper, architecture=cwblstm.Architecture(**changes), vectors=vectors)
        return Row(task, system, Tagger(corpora[task], name, settings, folder))

    def table(
        number: int, title: str, layout: Any, *names: str, tasks: Iterable[str] = NER_TASKS
    ) -> Table:
        rows = (
            _compared(*(row(task, name) for name in names)) for task in tasks if task in corpora
        )
        heading = f"Paper 2, Table {number}: {title}"
        return Table(f"ner-table{number}", heading, layout, list(chain(*rows)))

    return [
        table(1, "the corpora", "corpora", "corpus"),
        table(
            2, "comparison with the baselines", "entities", "cwblstm", "senna", "charwnn", "charcnn"
        ),
        table(3, "diseases, beside published systems", "entities", "cwblstm", tasks=["disease"]),
        table(4, "drugs, beside published systems", "entities", "cwblstm", tasks=["drug"]),
        table(
            5, "removing features", "entities", "cwblstm", "no-characters", "no-pos", "no-vectors"
        ),
        table(6, "words without a pretrained vector", "vocabulary", "corpus"),
        table(
            7, "the CRF and the second direction", "entities", "cwblstm", "blstm-wll", "lstm-wll"
        ),
        table(8, "nearest training words", "neighbours", "cwblstm", tasks=["drug"]),
        table(0, "", "entities", "tuned", "cwblstm")._replace(
            name="tuned-entities", title="Our tuned system, a CharCNN ensemble"
        ),
    ]


def tables(options: Options | None = None) -> dict[str, Table]:
    options = options or Options()
    found = {table.name: table for table in _paper1(options) + _paper2(options)}
    return {name: found[name] for name in GROUPS["all"]}


def select(names: Iterable[str], options: Options) -> list[Table]:
    """Tables by their names, or by that of a group."""
    every = tables(options)
    return [every[n] for n in dict.fromkeys(n for name in names for n in GROUPS.get(name, [name]))]


def experiments(chosen: Iterable[Table]) -> list[Experiment]:
    return list(dict.fromkeys(row.experiment for table in chosen for row in table.rows))
