"""A word's nearest neighbours in a trained tagger's two embedding spaces."""

from collections import Counter
from collections.abc import Iterator, Sequence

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

    by_characters = _nearest(by_spelling, queries, among, count)
    by_words = _nearest(by_word, list(map(fold, queries)), list(map(fold, among)), count)
    return {
        query: {"characters": characters, "words": words}
        for query, characters, words in zip(queries, by_characters, by_words, strict=True)
    }


def _nearest(
    space: Vectors, queries: Sequence[str], among: Sequence[str], count: int
) -> Iterator[list[str]]:
    """A query's own word, in any letter case, is not its neighbour."""
    words = sorted({word for word in among if word in space})
    allowed = Vectors(words, space.rows(words))
    spellings = Counter(map(fold, words))
    for query, vector in zip(queries, space.rows(queries), strict=True):
        near = allowed.nearest(vector, count + spellings[fold(query)])
        yield [word for word in near if fold(word) != fold(query)][:count]


def spelling_overlap(first: str, second: str) -> float:
    """Dice's coefficient of two words' character trigrams, edges included, in percent."""
    a, b = ({f" {fold(word)} "[n : n + 3] for n in range(len(word))} for word in (first, second))
    return 200 * len(a & b) / (len(a) + len(b))
