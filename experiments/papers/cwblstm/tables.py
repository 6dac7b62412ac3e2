"""Paper 2's tables, and their rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from cwblstm.settings import Architecture, Settings
from cwblstm.training import Recipe
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.tagger import TunedRecipe
from experiments.analysis.manifest import Options, Row, Table, compared
from experiments.papers.cwblstm import views
from experiments.papers.cwblstm.experiments import Description, Tagging, TunedTagging
from experiments.report.study import SeedPlot

_DEMO_BATCH = 10  # The sample is too small for batches of 50.
_SCORING = "On test, against the original spans; conlleval and accuracy compare tags."
_LOST = "A lost entity is one that BIO tags on our tokens cannot express. It is a miss."
_WORDS = "Over all splits, in lower case with digits folded. Our vectors are not the paper's."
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


class _Task:
    """The rows of one task: disease, drug or clinical."""

    def __init__(self, name: str, corpus: str, options: Options) -> None:
        self.name = name
        self._corpus = corpus
        self._options = options
        self._folder = options.i2b2 if name == "clinical" else None
        self._logs_test = corpus != "bc5cdr"
        self._vectors = options.vectors or "glove"
        self._changes: dict[str, Any] = {"batch": _DEMO_BATCH} if options.demo else {}
        self._settings = Settings(vectors=self._vectors, **self._changes)

    def cwblstm(self) -> Row:
        experiment = Tagging(
            self._corpus,
            "cwblstm",
            Recipe(self._settings),
            self._folder,
            logs_test=self._logs_test,
            keeps_neighbours=self.name == "drug",
        )
        return Row(self.name, "CWBLSTM", experiment, main=True, headline="CWBLSTM")

    def variant(self, variant: _Variant) -> Row:
        vectors = self._vectors if variant.pretrained else None
        recipe = Recipe(replace(self._settings, architecture=variant.architecture, vectors=vectors))
        experiment = Tagging(self._corpus, variant.name, recipe, self._folder, self._logs_test)
        return Row(self.name, variant.system, experiment)

    def description(self) -> Row:
        return Row(
            self.name, "Corpus", Description(self._corpus, "corpus", self._vectors, self._folder)
        )

    def tuned(self) -> Row:
        recipe = TunedRecipe(TunedSettings(vectors=self._options.vectors, **self._changes))
        experiment = TunedTagging(self._corpus, "tuned", recipe, self._folder)
        return Row(self.name, "Tuned", experiment, headline="Tuned: a CharCNN ensemble")


def tables(options: Options) -> list[Table]:
    corpora = {
        "disease": "ncbi",
        "drug": "ddi",
        "clinical": "i2b2" if options.i2b2 else "mtsamples",
    }
    if options.demo:
        corpora = {"drug": "sample-notes"}
    tasks = [_Task(name, corpus, options) for name, corpus in corpora.items()]

    def against(variants: Iterable[_Variant]) -> list[Row]:
        return [row for t in tasks for row in compared(t.cwblstm(), *map(t.variant, variants))]

    def alone(name: str) -> list[Row]:
        return [task.cwblstm() for task in tasks if task.name == name]

    def table(number: int, title: str, view: Any, rows: list[Row], note: str, **more: Any) -> Table:
        heading = f"Paper 2, Table {number}: {title}"
        return Table(f"ner-table{number}", heading, view, rows, (note,), **more)

    scoring = f"{_SCORING} Word vectors: {options.vectors or 'GloVe'}"

    def scores(number: int, title: str, rows: list[Row], *groups: str) -> Table:
        return table(number, title, views.TaggerScores, rows, f"{scoring}.", groups=groups)

    described = [task.description() for task in tasks]
    return [
        table(1, "the corpora", views.CorpusSizes, described, _LOST),
        scores(2, "comparison with the baselines", against(_BASELINES)),
        scores(3, "diseases, beside published systems", alone("disease")),
        scores(4, "drugs, beside published systems", alone("drug")),
        scores(5, "removing features", against(_FEWER_FEATURES), "ablation"),
        table(6, "words without a pretrained vector", views.WordsWithoutVectors, described, _WORDS),
        scores(7, "the CRF and the second direction", against(_SIMPLER_LAYERS), "ablation"),
        table(8, "nearest training words", views.Neighbours, alone("drug"), _NEIGHBOURS, seeds=1),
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
