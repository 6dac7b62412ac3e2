"""Training with several seeds, and scoring each model on a test set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bgru_attention import schema, scorer
from bgru_attention.candidates import parsed
from biorepro import training
from biorepro.sources import Corpus, name_of
from biorepro.training import Plan, Trained
from cwblstm import scorer as entity_scorer
from experiments.analysis import statistics
from experiments.report import quotations
from experiments.report.figures import interval, spread
from experiments.report.sheets import Sheet
from experiments.runs import workers
from preprocessing import splits
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.messages import say

ByType = dict[str, Counts]


@dataclass(frozen=True)
class Evaluation:
    """Each seed's predictions for the gold documents. `first` is the first seed's model."""

    what: training.Annotations
    gold: Sequence[Document]
    predicted: Sequence[Sequence[Document]]
    first: Trained

    @cached_property
    def _kinds(self) -> schema.Schema:
        """A type of relation that training lacks still counts, as misses."""
        return schema.joined(self.first.model.schema, schema.of(self.gold))

    def _by_type(self, gold: Document, predicted: Document) -> ByType:
        if self.what == "entities":
            return entity_scorer.count_by_type([(gold.entities, predicted.entities)])
        return {k.type: scorer.count(gold, schema.pairs(predicted, k), k) for k in self._kinds}

    def data(self) -> dict[str, Any]:
        """Means over the seeds, for all types together and for each."""
        runs = [list(map(self._by_type, self.gold, documents)) for documents in self.predicted]
        types = sorted({name for run in runs for counts in run for name in counts})
        counts = np.array(
            [[[c.get(name, Counts()) for name in types] for c in run] for run in runs]
        )
        by_type = {name: _summary(counts[:, :, n]) for n, name in enumerate(types)}
        return _summary(counts.sum(axis=2)) | {"types": by_type}

    def sheet(self) -> Sheet:
        data = self.data()
        rows = [
            {
                "Type": name,
                "P": spread(summary, "precision"),
                "R": spread(summary, "recall"),
                "F": spread(summary, "f1"),
                "F interval": interval(summary["f1_interval"]),
            }
            for name, summary in [*data["types"].items(), ("Overall", data)]
        ]
        note = (
            f"Precision (P), recall (R) and F are the mean ± SD over {data['n']} seeds. The "
            "interval is 95%, over documents and seeds together."
        )
        if data["n"] == 1:
            note = "One seed. The interval is 95%, over documents alone; --seeds adds more."
        return Sheet.of(f"Your runs: {self.what} of the test set", rows, [note])

    def mistakes(self) -> Iterator[quotations.Mistake]:
        """Those of the first seed."""
        for gold, predicted in zip(self.gold, self.predicted[0], strict=True):
            if self.what == "entities":
                yield from quotations.entity_mistakes(gold, predicted.entities)
            else:
                yield from quotations.relation_mistakes(gold, predicted, self._kinds)


def _summary(counts: np.ndarray) -> dict[str, Any]:
    return {"n": len(counts)} | statistics.summary(counts)


def _train_and_predict(
    plan: Plan, seed: int, documents: Sequence[Document]
) -> tuple[Trained, list[Document]]:
    trained = plan.train(seed)
    return trained, trained.model.annotate(documents)


def evaluate(plan: Plan, test: Corpus, seeds: int) -> Evaluation:
    """Check the test set, and then train and score, as many seeds at a time as there are cores."""
    import joblib

    from theano_backend import engines

    name = name_of(test, "test")
    whole = training.read_held_out(plan, test, name)
    splits.check_apart(plan.documents, whole, name)
    gold = splits.at_least_five(whole)
    unseen = [replace(document, relations=(), equivalences=()) for document in gold]
    if plan.what == "entities":
        unseen = [replace(document, entities=()) for document in unseen]
    else:
        unseen = list(map(parsed, unseen))
    first_seed, jobs = (
        plan.request.seed,
        1 if engines.current().fixed_shapes else joblib.cpu_count(),
    )
    work = [joblib.delayed(_train_and_predict)(plan, first_seed + n, unseen) for n in range(seeds)]
    models: list[Trained] = []
    predicted = []
    with workers.pool(min(jobs, seeds), return_as="generator") as parallel:
        for number, (trained, documents) in enumerate(parallel(work), 1):
            say(f"Seed {first_seed + number - 1} is trained: {number} of {seeds}.")
            models = models or [trained]
            predicted.append(documents)
    return Evaluation(plan.what, gold, predicted, models[0])
