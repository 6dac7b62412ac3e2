"""The input layer: a candidate as the words of its tree, with the two entities replaced."""

from typing import NamedTuple

from bgru_attention.candidates import Candidate
from bgru_attention.settings import Settings
from preprocessing import trees
from preprocessing.tokens import fold
from preprocessing.vectors.skipgram import coarse

ENTITY_1, ENTITY_2 = "entity_1", "entity_2"


class Instance(NamedTuple):
    """`nodes` are the words' places in their sentence; `bacterium` and `location` index `words`."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    nodes: tuple[int, ...]
    bacterium: int
    location: int
    label: bool


def instance(candidate: Candidate, settings: Settings) -> Instance:
    """Two entities that share their head token each get a word there, in the order of the text."""
    sentence, bacterium, location = candidate.sentence, candidate.bacterium, candidate.location
    if settings.tree == "sentence":
        kept = list(range(len(sentence)))
    elif settings.tree == "spt":
        kept = trees.spt(candidate.heads, bacterium.head, location.head)
    else:
        kept = trees.det(candidate.heads, bacterium.head, location.head, settings.small_spt)
    plain = set(kept) - {bacterium.head, location.head}
    items = [(node, 0, fold(sentence[node].text)) for node in plain]
    items.append((bacterium.head, bacterium.entity.start, ENTITY_1))
    items.append((location.head, location.entity.start, ENTITY_2))
    nodes, _, words = zip(*sorted(items), strict=True)
    tags = tuple(coarse(sentence[node].pos) for node in nodes)
    first, second = words.index(ENTITY_1), words.index(ENTITY_2)
    return Instance(words, tags, nodes, first, second, candidate.label)
