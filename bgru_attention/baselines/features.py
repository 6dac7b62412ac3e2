"""The SVM baseline's features, after Björne and Salakoski (2013): tokens, paths and context.

A sentence may have thousands of pairs, so what depends on it or on one mention is computed once.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from bgru_attention.candidates import Candidate, Context, Mention
from preprocessing import trees
from preprocessing.tokens import fold

_EDGE = "<edge>"


class _Index:
    """A sentence's stems, and its mentions and dependents by where they lie."""

    def __init__(self, context: Context) -> None:
        self.stems = [fold(token.stem) for token in context.tokens]
        self.types = {mention.head: mention.entity.type for mention in context.mentions}
        self.governed: dict[int, list[str]] = defaultdict(list)
        for token in context.tokens:
            self.governed[token.head].append(token.label)
        self.covering: dict[int, list[Mention]] = defaultdict(list)
        self.heads_by_type: dict[str, list[int]] = defaultdict(list)
        for mention in sorted(context.mentions, key=lambda mention: mention.head):
            self.heads_by_type[mention.entity.type].append(mention.head)
            for node in mention.tokens:
                self.covering[node].append(mention)

    def stem(self, node: int) -> str:
        return self.stems[node] if 0 <= node < len(self.stems) else _EDGE


_index = lru_cache(maxsize=64)(_Index)


def overlapping(context: Context, mention: Mention) -> list[Mention]:
    """The mentions that share a token with this one, itself among them."""
    covering = _index(context).covering
    return list(dict.fromkeys(other for node in mention.tokens for other in covering[node]))


def features(candidate: Candidate) -> dict[str, float]:
    found = [
        *_mention("bacterium", candidate.source, candidate.context),
        *_mention("location", candidate.target, candidate.context),
        *_path(candidate),
        *_between(candidate),
    ]
    return dict.fromkeys(found, 1.0)


@lru_cache(maxsize=4096)
def _mention(role: str, mention: Mention, context: Context) -> list[str]:
    index, head = _index(context), context.tokens[mention.head]
    found = [
        f"{role} type {mention.entity.type}",
        f"{role} head {index.stem(mention.head)}",
        f"{role} pos {head.pos}",
        f"{role} attaches {head.label}",
        f"{role} attaches {head.label} to {index.stem(head.head)}",
        f"{role} after {index.stem(min(mention.tokens) - 1)}",
        f"{role} before {index.stem(max(mention.tokens) + 1)}",
        *(f"{role} word {index.stem(node)}" for node in mention.tokens),
        *(f"{role} governs {label}" for label in index.governed[mention.head]),
    ]
    for other in overlapping(context, mention):
        if set(mention.tokens) < set(other.tokens):
            found.append(f"{role} inside {other.entity.type}")
        elif set(mention.tokens) > set(other.tokens):
            found.append(f"{role} contains {other.entity.type}")
    return found


def _path(candidate: Candidate) -> Iterator[str]:
    """N-grams of the shortest path's edges, words and tags, with entities masked by their type."""
    tokens, index = candidate.context.tokens, _index(candidate.context)
    up, down = trees.path(candidate.context.heads, candidate.source.head, candidate.target.head)
    edges = [f"{tokens[n].label}>" for n in up[:-1]] + [f"<{tokens[n].label}" for n in down]
    words = [index.types.get(node) or index.stem(node) for node in up + down]
    tags = [tokens[node].pos[:2] for node in up + down]
    yield f"path length {min(len(edges), 10)}"
    yield f"path rises {min(len(up), 5)} falls {min(len(down), 5)}"
    yield f"path edges {' '.join(edges)}"
    yield f"path top {words[len(up) - 1]}"
    yield f"path governor {index.stem(tokens[up[-1]].head)}"
    yield from (f"path longer than {n}" for n in range(min(len(edges), 10)))
    yield from (f"path word {word}" for word in words[1:-1])
    for size in (1, 2, 3):
        for first in range(len(edges) - size + 1):
            yield f"path edges {size} {' '.join(edges[first : first + size])}"
            yield f"path words {' '.join(words[first : first + size + 1])}"
            yield f"path tags {' '.join(tags[first : first + size + 1])}"
    for n, edge in enumerate(edges):
        yield f"path step {words[n]} {edge} {words[n + 1]}"


def _between(candidate: Candidate) -> Iterator[str]:
    bacterium, location = candidate.source, candidate.target
    index = _index(candidate.context)
    left, right = sorted((bacterium.head, location.head))
    order = "bacterium first" if bacterium.head < location.head else "location first"
    yield order
    yield f"overlap {bool(set(bacterium.tokens) & set(location.tokens))}"
    yield from (f"gap over {2**n}" for n in range(6) if right - left > 2**n)
    stems: list[str | None] = list(index.stems[left:right])
    for node in (*bacterium.tokens, *location.tokens):
        if left <= node < right:
            stems[node - left] = None
    yield from (f"between {order} {stem}" for stem in dict.fromkeys(stems) if stem is not None)
    for kind, heads in sorted(index.heads_by_type.items()):
        between = max(bisect_left(heads, right) - bisect_right(heads, left), 0)
        yield f"sentence has {min(len(heads), 4)} {kind}"
        yield f"between are {min(between, 3)} {kind}"
