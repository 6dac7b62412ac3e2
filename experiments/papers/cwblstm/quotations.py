"""A run's mistakes, in the words of the corpus."""

from collections.abc import Iterator

from experiments.papers.cwblstm.experiments import Tagging, as_entities
from experiments.report.quotations import Mistake, entity_mistakes
from experiments.runs.records import Record


def mistakes(experiment: Tagging, record: Record) -> Iterator[Mistake]:
    for document in experiment.gold():
        predicted = as_entities(record["documents"][document.id]["predicted"])
        yield from entity_mistakes(document, predicted)
