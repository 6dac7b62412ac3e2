"""The SVM baseline's features, after Björne and Salakoski (2013): tokens, paths and context."""

from collections.abc import Iterator

from bgru_attention.candidates import Candidate, Mention
from preprocessing import trees
from preprocessing.document import Sentence
from preprocessing.tokens import fold


def features(candidate: Candidate) -> dict[str, float]:
    found = [
        *_mention("bacterium", candidate.source, candidate),
        *_mention("location", candidate.target, candidate),
        *_path(candidate),
        *_between(candidate),
    ]
    return dict.fromkeys(found, 1.0)


def _stem(sentence: Sentence, node: int) -> str:
    return fold(sentence[node].stem) if 0 <= node < len(sentence) else "<edge>"


def _mention(role: str, mention: Mention, candidate: Candidate) -> Iterator[str]:
    sentence, head = candidate.sentence, candidate.sentence[mention.head]
    yield f"{role} type {mention.entity.type}"
    yield f"{role} head {_stem(sentence, mention.head)}"
    yield f"{role} pos {head.pos}"
    yield f"{role} attaches {head.label}"
    yield f"{role} attaches {head.label} to {_stem(sentence, head.head)}"
    yield f"{role} after {_stem(sentence, min(mention.tokens) - 1)}"
    yield f"{role} before {_stem(sentence, max(mention.tokens) + 1)}"
    yield from (f"{role} word {_stem(sentence, node)}" for node in mention.tokens)
    yield from (f"{role} governs {t.label}" for t in sentence if t.head == mention.head)
    for other in candidate.others:
        if set(mention.tokens) < set(other.tokens):
            yield f"{role} inside {other.entity.type}"
        elif set(mention.tokens) > set(other.tokens):
            yield f"{role} contains {other.entity.type}"


def _path(candidate: Candidate) -> Iterator[str]:
    """N-grams of the shortest path's edges, words and tags, with entities masked by their type."""
    sentence = candidate.sentence
    up, down = trees.path(candidate.heads, candidate.source.head, candidate.target.head)
    edges = [f"{sentence[n].label}>" for n in up[:-1]] + [f"<{sentence[n].label}" for n in down]
    types = {mention.head: mention.entity.type for mention in candidate.others}
    words = [types.get(node) or _stem(sentence, node) for node in up + down]
    tags = [sentence[node].pos[:2] for node in up + down]
    yield f"path length {min(len(edges), 10)}"
    yield f"path rises {min(len(up), 5)} falls {min(len(down), 5)}"
    yield f"path edges {' '.join(edges)}"
    yield f"path top {words[len(up) - 1]}"
    yield f"path governor {_stem(sentence, sentence[up[-1]].head)}"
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
    sentence, bacterium, location = candidate.sentence, candidate.source, candidate.target
    left, right = sorted((bacterium.head, location.head))
    order = "bacterium first" if bacterium.head < location.head else "location first"
    yield order
    yield f"overlap {bool(set(bacterium.tokens) & set(location.tokens))}"
    yield from (f"gap over {2**n}" for n in range(6) if right - left > 2**n)
    own = {*bacterium.tokens, *location.tokens}
    yield from (f"between {order} {_stem(sentence, n)}" for n in range(left, right) if n not in own)
    for kind in sorted({other.entity.type for other in candidate.others}):
        heads = [other.head for other in candidate.others if other.entity.type == kind]
        yield f"sentence has {min(len(heads), 4)} {kind}"
        yield f"between are {min(sum(left < head < right for head in heads), 3)} {kind}"
