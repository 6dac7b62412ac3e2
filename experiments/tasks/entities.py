"""Paper 2's experiments: tagging, and the statistics of its corpora."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cwblstm import conlleval, scorer
from cwblstm.features import Prepared, examples_of, prepare
from cwblstm.settings import REVISION, Architecture, Settings
from experiments.corpora import Corpus, ner, samples
from experiments.tasks import Experiment, Outcome, digest, vectors_digest
from preprocessing import bio
from preprocessing.counts import Counts
from preprocessing.document import Entity
from preprocessing.splits import Documents, hold_out
from preprocessing.tokens import fine_tokens, fold
from preprocessing.vectors import table

if TYPE_CHECKING:
    from cwblstm.model import Model

SEEDS = 5
_CORPORA = {"ncbi": ner.ncbi, "ddi": ner.ddi, "mtsamples": ner.mtsamples, "sample": samples.notes}


class Splits(NamedTuple):
    train: list[Prepared]
    dev: list[Prepared]
    test: list[Prepared]


def load(corpus: str, folder: Path | None) -> Corpus:
    return ner.i2b2(folder) if folder else _CORPORA[corpus]()


@cache
def _prepared(corpus: str, folder: Path | None) -> Splits:
    return Splits(*([prepare(d) for d in split] for split in load(corpus, folder)))


@cache
def _inputs(corpus: str, folder: Path | None, vectors: str | None) -> str:
    splits = _prepared(corpus, folder)
    seen = [
        [
            (p.document.id, [e[:3] for e in p.document.entities], [e[:4] for e in p.examples])
            for p in split
        ]
        for split in splits
    ]
    words = {word for split in splits for example in examples_of(split) for word in example.words}
    return digest(seen, vectors_digest(vectors, map(fold, words)))


@dataclass(frozen=True)
class Entities(Experiment):
    """`folder` holds a licensed corpus. Where that lies is not part of a run's record."""

    settings: Settings = Settings()
    folder: Path | None = None
    revision = REVISION

    def splits(self) -> Splits:
        return _prepared(self.corpus, self.folder)

    def inputs(self) -> str:
        found = _inputs(self.corpus, self.folder, self.settings.vectors)
        if self.settings.frozen:
            meanings = [e.meanings for split in self.splits() for e in examples_of(split)]
            return digest(found, meanings, table.fingerprint(self.settings.frozen))
        return found

    def gold(self) -> Documents:
        return load(self.corpus, self.folder).test

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        return {
            d.id: scorer.count(d.entities, as_entities(predicted.get(d.id, ())))
            for d in self.gold()
        }


def as_entities(predicted: Any) -> list[Entity]:
    """A record keeps an entity as [start, end, type]."""
    return [Entity("", kind, ((start, end),)) for start, end, kind in predicted]


@dataclass(frozen=True)
class Tagger(Entities):
    @property
    def seeds(self) -> int:
        return SEEDS

    def warm_up(self) -> None:
        from cwblstm import training

        few = examples_of(self.splits().train)[:5]
        next(training.epochs(few, self.settings, 0)).model.predict(few)

    def run(self, seed: int) -> Outcome:
        """Without a dev set, a fifth of train picks the epoch, and then all of it is used."""
        from cwblstm import training

        train, dev, test = self.splits()
        full_model = self.settings.architecture == Architecture() and not self.settings.frozen
        log: list[dict[str, Any]] = []

        def watch(epoch: training.Epoch) -> None:
            log.append({"loss": round(epoch.loss, 5)})
            if epoch.dev_f1 is not None:
                log[-1]["dev_f1"] = round(epoch.dev_f1, 3)
            if full_model:  # For the diagnostic alone: nothing in training reads the log.
                log[-1]["test_counts"] = training.evaluate(epoch.model, test)

        parts = (train, dev) if dev else _held_out(train)
        chosen = training.fit(*parts, self.settings, seed, watch, None if dev else train)
        picking = [entry for entry in log if "dev_f1" in entry]
        outcome: Outcome = {"chosen": {"epoch": chosen.number}, "epochs": picking}
        if not dev:
            outcome["refit_epochs"] = log[len(picking) :][: chosen.number]
        if full_model and seed == 0 and self.corpus in ("ddi", "sample"):
            outcome["neighbours"] = self._neighbours(chosen.model)

        tags = training.tag(chosen.model, test)
        gold = (example.tags for example in examples_of(test))
        by_tags = conlleval.evaluate(
            zip(gold, (t for document in tags for t in document), strict=True)
        )
        outcome["conlleval"] = {
            "tokens": by_tags.tokens,
            "right": by_tags.right,
            "counts": by_tags.overall,
        }
        predicted = {
            p.document.id: [(e.start, e.end, e.type) for e in training.entities(p, document)]
            for p, document in zip(test, tags, strict=True)
        }
        return outcome | {"documents": self.scored(predicted)}

    def _neighbours(self, model: "Model") -> dict[str, Any]:
        """Of the test set's five commonest one-word entities that have a word vector."""
        from cwblstm.neighbours import neighbours

        train, _, test = self.splits()
        known = set(
            model.with_words(w for e in examples_of(test) for w in e.words).known.words.symbols
        )
        mentions = Counter(
            example.words[first].lower()
            for example in examples_of(test)
            for first, stop, _ in bio.chunks(example.tags)
            if stop - first == 1 and example.words[first].islower()
        )
        queries = [word for word, _ in mentions.most_common() if fold(word) in known][:5]
        return neighbours(model, queries, [w for e in examples_of(train) for w in e.words])


def _held_out(train: list[Prepared]) -> tuple[list[Prepared], list[Prepared]]:
    held = {document.id for document in hold_out([p.document for p in train])[1]}
    return [p for p in train if p.document.id not in held], [
        p for p in train if p.document.id in held
    ]


@dataclass(frozen=True)
class Description(Entities):
    """The figures of the paper's Tables 1 and 6."""

    @property
    def seeds(self) -> int:
        return 1

    def gold(self) -> Documents:
        return ()

    def run(self, seed: int) -> Outcome:
        figures: dict[str, float] = {}
        for name, split in self.splits()._asdict().items():
            examples = examples_of(split)
            entities = sum(len(p.document.entities) for p in split)
            kept = sum(
                len(bio.expressible([e.spans for e in p.examples], p.document.entities))
                for p in split
            )
            figures |= {
                f"{name} documents": len(split),
                f"{name} sentences": len(examples),
                f"{name} tokens": sum(len(example.words) for example in examples),
                f"{name} entities": entities,
                f"{name} entities lost": entities - kept,
            }
            if self.corpus == "ddi" and split:
                figures |= {f"{name} {s} sentences": n for s, n in ner.ddi_sentences(name).items()}
        documents = [p for split in self.splits() for p in split]
        lengths = [
            sum(len(fine_tokens(p.document.text, span)) for span in entity.spans)
            for p in documents
            for entity in p.document.entities
        ]
        words = {fold(word) for example in examples_of(documents) for word in example.words}
        vectors = table.load(self.settings.vectors or "glove")
        unknown = sum(word not in vectors for word in words)
        figures |= {
            "entity length": sum(lengths) / max(len(lengths), 1),
            "words": len(words),
            "words without a vector": unknown,
            "out of vocabulary": 100 * unknown / len(words),
        }
        return {"figures": figures, "documents": {}}
