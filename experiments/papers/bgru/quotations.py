"""A run's attention weights and its mistakes, in the words of the corpus."""

from collections.abc import Iterator

from bgru_attention.candidates import candidates
from experiments.papers.bgru.networks import Network
from experiments.report.quotations import Attended, Mistake, relation_mistakes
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
    for document in experiment.gold():
        predicted = experiment.annotated(document, record["documents"][document.id]["predicted"])
        yield from relation_mistakes(document, predicted, experiment.schema)
