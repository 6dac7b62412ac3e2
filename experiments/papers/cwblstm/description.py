"""The statistics of paper 2's corpora."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cwblstm.features import Prepared, examples_of, prepare
from cwblstm.settings import REVISION
from experiments.corpora import own
from experiments.corpora.own import OwnFiles
from experiments.papers.cwblstm import corpora
from experiments.runs.experiment import Experiment, Outcome
from preprocessing.tokens import fold
from preprocessing.vectors import table


@dataclass(frozen=True)
class Description(Experiment):
    """The figures of the paper's Tables 1 and 6."""

    vectors: str = "glove"
    revision = REVISION
    describes = True

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        return {"corpus": stored["corpus"], "vectors": stored["settings"]["vectors"]}

    def check(self) -> None:
        if isinstance(self.given, OwnFiles):
            own.check(self.given, "entities", "paper 2's tables find entities")

    def inputs(self) -> str:
        return corpora.inputs(self.corpus, self.given, self.vectors)

    def faults(self, outcome: Outcome) -> Iterator[str]:
        if self.run(seed=0)["figures"] != outcome.get("figures"):
            yield "its figures are not those of the corpus"

    def run(self, seed: int) -> Outcome:
        splits = corpora.prepared_splits(self.corpus, self.given, prepare)
        figures: dict[str, float] = {}
        for name, split in splits._asdict().items():
            sizes = _sizes(split) | (self.about_corpus.figures(name) if split else {})
            figures |= {f"{name} {what}": size for what, size in sizes.items()}
        documents = [prepared for split in splits for prepared in split]
        lengths = [corpora.length(d, entity) for d, _ in documents for entity in d.entities]
        seen = Counter(fold(word) for example in examples_of(documents) for word in example.words)
        words = [word for word, times in seen.items() if times > 1]  # As the authors' code counts.
        vectors = table.load(self.vectors)
        unknown = sum(word not in vectors for word in words)
        figures |= {
            "entity length": sum(lengths) / max(len(lengths), 1),
            "words": len(words),
            "words without a vector": unknown,
            "out of vocabulary": 100 * unknown / max(len(words), 1),
        }
        return {"figures": figures, "documents": {}}


def _sizes(split: list[Prepared]) -> dict[str, int]:
    examples = examples_of(split)
    entities = sum(len(prepared.document.entities) for prepared in split)
    return {
        "documents": len(split),
        "sentences": len(examples),
        "tokens": sum(len(example.words) for example in examples),
        "entities": entities,
        "entities lost": entities - sum(len(prepared.expressible()) for prepared in split),
    }
