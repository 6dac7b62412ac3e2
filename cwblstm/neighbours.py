"""A word's nearest neighbours in a trained tagger's two embedding spaces."""

from collections.abc import Sequence

from cwblstm import graph
from cwblstm.features import Example
from cwblstm.network import Network
from preprocessing.tokens import fold
from preprocessing.vectors.table import Vectors
from theano_backend.functions import Function

_spell = Function(lambda p, batch: [graph.character_blstm(p, batch)])


def neighbours(
    network: Network, queries: Sequence[str], among: Sequence[str], count: int = 5
) -> dict[str, dict[str, list[str]]]:
    """For each query, the nearest of the tokens `among` by `characters` and by `words`."""
    tokens = list(dict.fromkeys([*among, *queries]))
    listing = Example([], tokens, [""] * len(tokens), ["O"] * len(tokens))
    network = network.with_words(tokens)
    encoder = network.encoder([listing])
    batch, _ = encoder.training_batch(encoder.sentences)
    [spelled] = _spell(network.parameters, batch)
    by_spelling = Vectors(tokens, spelled[: len(tokens)])
    by_word = Vectors(network.known.words.symbols, network.parameters["words"])

    def nearest(space: Vectors, query: str, allowed: Sequence[str]) -> list[str]:
        words = sorted({word for word in allowed if word in space and fold(word) != fold(query)})
        return Vectors(words, space.rows(words)).nearest(space.rows([query])[0], count)

    return {
        query: {
            "characters": nearest(by_spelling, query, among),
            "words": nearest(by_word, fold(query), [fold(token) for token in among]),
        }
        for query in queries
    }
