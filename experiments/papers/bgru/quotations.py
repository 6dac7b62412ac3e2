"""A run's attention weights and its mistakes, in the words of the corpus."""

from collections.abc import Iterator

from bgru_attention import scorer
from bgru_attention.candidates import candidates
from experiments.papers.bgru.experiments import Network
from experiments.report.quotations import FALSE_ALARM, MISS, Attended, Mistake, in_context
from experiments.runs.records import Record


def attention(experiment: Network, record: Record) -> Iterator[Attended]:
    for document in experiment.gold():
        found = candidates([document])
        predicted = record["documents"][document.id]["predicted"]
        for candidate, item in zip(found, experiment.instances(found), strict=True):
            texts = [candidate.context.tokens[node].text for node in item.nodes]
            roles = [""] * len(texts)
            texts[item.source], roles[item.source] = (
                document.mention(candidate.source.entity),
                "first",
            )
            texts[item.target], roles[item.target] = (
                document.mention(candidate.target.entity),
                "second",
            )
            weights = record["attention"][" ".join((document.id, *candidate.pair))]
            words = list(zip(texts, weights, roles, strict=True))
            yield Attended(
                document.id, words, bool(candidate.label), list(candidate.pair) in predicted
            )


def mistakes(experiment: Network, record: Record) -> Iterator[Mistake]:
    """An event is matched through `Equiv`, as in the score."""
    for document in experiment.gold():
        entities = {entity.id: entity for entity in document.entities}
        classes = scorer.classes_of(document)
        sentences = [(sentence[0].start, sentence[-1].end) for sentence in document.parse]
        gold, predicted = scorer.events(document), record["documents"][document.id]["predicted"]
        reachable = {candidate.pair for candidate in candidates([document])}
        for kind, pairs, others in ((MISS, gold, predicted), (FALSE_ALARM, predicted, gold)):
            matched = {(classes[bacterium], classes[place]) for bacterium, place in others}
            for bacterium, place in pairs:
                if (classes[bacterium], classes[place]) not in matched:
                    within = (bacterium, place) in reachable
                    detail = "Lives_In" if within else "Lives_In, across sentences"
                    pieces = in_context(document, sentences, entities[bacterium], [entities[place]])
                    yield Mistake(kind, document.id, detail, pieces)
