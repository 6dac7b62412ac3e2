"""Paper 2's tables, and their rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from cwblstm.settings import Architecture, Settings
from cwblstm.training import Recipe
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.training import TunedRecipe
from experiments.analysis.manifest import Options, Row, Table, compared
from experiments.papers.cwblstm import views
from experiments.papers.cwblstm.description import Description
from experiments.papers.cwblstm.experiments import Tagging, TunedTagging
from experiments.report.study import SeedPlot

_DEMO_BATCH = 10  # The sample is too small for batches of 50.
_PAPERS_TASKS = ("disease", "drug", "clinical")
_PLANNED = {"ncbi": 20, "ddi": 20, "bc5cdr": 10}  # Seeds, by corpus.
_SCORING = "On test, against the original spans; conlleval and accuracy compare tags."
_LOST = "A lost entity is one that BIO tags on our tokens cannot express. It is a miss."
_WORDS = (
    "Words seen twice or more over all splits, as the authors' code counts, in lower case with "
    "digits folded. Our vectors are not the paper's."
)
_NEIGHBOURS = "By cosine in seed 0's model, for test's commonest lower-case one-word entities."


class _Variant(NamedTuple):
    """A baseline or an ablation. `name` is the folder of its runs in the archive."""

    name: str
    system: str
    architecture: Architecture
    pretrained: bool = True


_BASELINES = (
    _Variant("senna", "SENNA", Architecture(characters="none", context="window")),
    _Variant("charwnn", "CharWNN", Architecture(characters="cnn", context="window")),
    _Variant("charcnn", "CharCNN", Architecture(characters="cnn")),
)
_WORDS_ALONE = Architecture(characters="none", pos=False)
_FEWER_FEATURES = (
    _Variant("no-characters", "No characters", Architecture(characters="none")),
    _Variant("no-pos", "No characters, POS", _WORDS_ALONE),
    _Variant("no-vectors", "No characters, POS, GloVe", _WORDS_ALONE, pretrained=False),
)
_SIMPLER_LAYERS = (
    _Variant("blstm-wll", "BLSTM+WLL", Architecture(output="wll")),
    _Variant("lstm-wll", "LSTM+WLL", Architecture(context="lstm", output="wll")),
)
_PRIMARY = (_BASELINES[2], _FEWER_FEATURES[0], _SIMPLER_LAYERS[0])


class _Task:
    """The rows of one task, such as disease, drug or clinical."""

    def __init__(self, name: str, corpus: str, options: Options) -> None:
        self.name = name
        self._corpus = corpus
        self._options = options
        self._given = options.own or (options.i2b2 if name == "clinical" else None)
        self._vectors = options.vectors or "glove"
        self._changes: dict[str, Any] = {"batch": _DEMO_BATCH} if options.demo else {}
        self._settings = Settings(vectors=self._vectors, **self._changes)

    def _tagging(self, name: str, settings: Settings, **fields: Any) -> Tagging:
        return Tagging(
            self._corpus,
            name,
            Recipe(settings),
            logs_test=self.name in _PAPERS_TASKS,
            given=self._given,
            planned=_PLANNED.get(self._corpus),
            **fields,
        )

    def cwblstm(self) -> Row:
        keeps_neighbours = self.name in ("drug", "own")
        experiment = self._tagging("cwblstm", self._settings, keeps_neighbours=keeps_neighbours)
        if self.name not in _PAPERS_TASKS:
            return Row(self.name, "CWBLSTM", experiment)
        return Row(self.name, "CWBLSTM", experiment, main=True, headline="CWBLSTM")

    def variant(self, variant: _Variant) -> Row:
        vectors = self._vectors if variant.pretrained else None
        settings = replace(self._settings, architecture=variant.architecture, vectors=vectors)
        return Row(self.name, variant.system, self._tagging(variant.name, settings))

    def against(self, variants: Iterable[_Variant]) -> list[Row]:
        return compared(self.cwblstm(), *map(self.variant, variants))

    def description(self) -> Row:
        experiment = Description(self._corpus, "corpus", self._vectors, given=self._given)
        return Row(self.name, "Corpus", experiment)

    def tuned(self) -> Row:
        recipe = TunedRecipe(TunedSettings(vectors=self._options.vectors, **self._changes))
        experiment = TunedTagging(self._corpus, "tuned", recipe, given=self._given)
        return Row(self.name, "Tuned", experiment, headline="Tuned: a CharCNN ensemble")


def _corpora(options: Options) -> dict[str, str]:
    """By task."""
    if options.own:
        return {"own": "own"}
    if options.demo:
        return {"drug": "sample-notes"}
    return {"disease": "ncbi", "drug": "ddi", "clinical": "i2b2" if options.i2b2 else "mtsamples"}


def tables(options: Options) -> list[Table]:
    tasks = [_Task(name, corpus, options) for name, corpus in _corpora(options).items()]

    def against(variants: Iterable[_Variant]) -> list[Row]:
        return [row for task in tasks for row in task.against(variants)]

    def alone(*names: str) -> list[Row]:
        return [task.cwblstm() for task in tasks if task.name in names]

    def table(number: int, title: str, view: Any, rows: list[Row], note: str, **more: Any) -> Table:
        heading = f"Paper 2, Table {number}: {title}"
        return Table(f"ner-table{number}", heading, view, rows, (note,), **more)

    scoring = f"{_SCORING} Word vectors: {options.vectors or 'GloVe'}"

    def scores(number: int, title: str, rows: list[Row], *groups: str) -> Table:
        return table(number, title, views.TaggerScores, rows, f"{scoring}.", groups=groups)

    described = [task.description() for task in tasks]
    judged = [task for task in tasks if task.name in ("disease", "drug")]
    unseen = [] if options.own or options.demo else [_Task("bc5cdr", "bc5cdr", options)]
    return [
        table(1, "the corpora", views.CorpusSizes, described, _LOST),
        scores(2, "comparison with the baselines", against(_BASELINES)),
        scores(3, "diseases, beside published systems", alone("disease")),
        table(4, "drugs, beside published systems", views.ByPart, alone("drug"), f"{scoring}."),
        scores(5, "removing features", against(_FEWER_FEATURES), "ablation"),
        table(6, "words without a pretrained vector", views.WordsWithoutVectors, described, _WORDS),
        scores(7, "the CRF and the second direction", against(_SIMPLER_LAYERS), "ablation"),
        table(
            8,
            "nearest training words",
            views.Neighbours,
            alone("drug", "own"),
            _NEIGHBOURS,
            seeds=1,
        ),
        Table(
            "sensitivity-entities",
            "Paper 2 under other rules for the epoch",
            views.EpochRules,
            [row for task in judged for row in task.against(_PRIMARY)],
            groups=("sensitivity",),
        ),
        Table(
            "replicate-entities",
            "Paper 2's primary claims on another corpus",
            views.ByPart,
            [row for task in unseen for row in task.against(_PRIMARY)],
            notes=(f"{scoring}.",),
            groups=("replicate",),
        ),
        Table(
            "tuned-entities",
            "Our tuned system, a CharCNN ensemble",
            views.TaggerScores,
            [row for task in tasks for row in compared(task.tuned(), task.cwblstm())],
            notes=(f"{scoring}; Tuned reads frozen GloVe and subword vectors.",),
            groups=("tuned",),
        ),
    ]


def seed_plots(present: Mapping[str, Table]) -> Iterator[SeedPlot]:
    names = ("ner-table2", "ner-table5", "ner-table7")
    rows = [row for name in names if name in present for row in present[name].rows]
    for title in dict.fromkeys(row.experiment.about_corpus.title for row in rows):
        yield SeedPlot(title, [row for row in rows if row.experiment.about_corpus.title == title])
