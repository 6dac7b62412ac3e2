"""The input layer: a candidate as the words of its tree, with the two entities replaced."""

from typing import NamedTuple

from bgru_attention.candidates import Candidate
from bgru_attention.settings import Settings
from preprocessing import trees
from preprocessing.tokens import fold
from preprocessing.vectors.skipgram import coarse

ENTITY_1, ENTITY_2 = "entity_1", "entity_2"


class Instance(NamedTuple):
    """`nodes` are the words' places in their sentence; `source` and `target` index `words`."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    nodes: tuple[int, ...]
    source: int
    target: int
    label: int


def instance(candidate: Candidate, settings: Settings) -> Instance:
    """Two entities that share their head token each get a word there, in the order of the text."""
    tokens, heads = candidate.context.tokens, candidate.context.heads
    source, target = candidate.source, candidate.target
    if settings.tree == "sentence":
        kept = list(range(len(tokens)))
    elif settings.tree == "spt":
        kept = trees.spt(heads, source.head, target.head)
    else:
        kept = trees.det(heads, source.head, target.head, settings.small_spt)
    plain = set(kept) - {source.head, target.head}
    if settings.masked == "whole":
        plain -= {*source.tokens, *target.tokens}
    items = [(node, 0, fold(tokens[node].text)) for node in plain]
    items.append((source.head, source.entity.start, ENTITY_1))
    items.append((target.head, target.entity.start, ENTITY_2))
    nodes, _, words = zip(*sorted(items), strict=True)
    tags = tuple(coarse(tokens[node].pos) for node in nodes)
    first, second = words.index(ENTITY_1), words.index(ENTITY_2)
    return Instance(words, tags, nodes, first, second, candidate.label)
