"""A run's mistakes, in the words of the corpus."""

from collections.abc import Iterator

from experiments.papers.cwblstm.experiments import Tagging, as_entities
from experiments.report.quotations import FALSE_ALARM, MISS, Mistake, in_context
from experiments.runs.records import Record
from preprocessing.sentences import sentences_of


def mistakes(experiment: Tagging, record: Record) -> Iterator[Mistake]:
    """Each is shown with whatever the other side has at that place."""
    for document in experiment.gold():
        sentences, gold = sentences_of(document), document.entities
        predicted = as_entities(record["documents"][document.id]["predicted"])
        sides = ((MISS, gold, predicted, "predicted"), (FALSE_ALARM, predicted, gold, "gold"))
        for kind, own, others, other_side in sides:
            for entity in own:
                near = [o for o in others if o.start < entity.end and entity.start < o.end]
                if not any((o.type, o.spans) == (entity.type, entity.spans) for o in near):
                    detail = entity.type + "".join(f"; {other_side}: {o.type}" for o in near)
                    pieces = in_context(document, sentences, entity, near)
                    yield Mistake(kind, document.id, detail, pieces)
