"""What the regression reads: the SVM's features, how each entity ranks, and mean word vectors.

It also reads what `denial` and `clauses` say of a pair.

A sentence may have thousands of pairs, so what depends on one mention alone is computed once.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from math import sqrt

import numpy as np

from bgru_attention.baselines import features as svm_features
from bgru_attention.candidates import Candidate, Context, Mention
from bgru_attention.tuned import clauses, denial
from preprocessing import trees
from preprocessing.tokens import folded_words
from preprocessing.vectors import table

VECTORS = "glove"
VECTOR_SCALES = (0.08, 0.08, 0.08, 0.16)  # For the four means of `mean_vectors`.
_EXTRA_VALUE = 0.2  # That of each feature that the SVM lacks. The SVM's have length 1 together.
_NESTING_VALUE = 0.5
_CUE_VALUE = 1.0  # That of a sign of denial or of parallel clauses, which may outweigh the rest.
_NEGATIONS = ("no", "not", "none")
_per_mention = lru_cache(maxsize=4096)


def named_features(candidate: Candidate) -> dict[str, float]:
    context, source, target = candidate.context, candidate.source, candidate.target
    shared = svm_features.features(candidate)
    extra = [*_rank("source", context, source, target), *_rank("target", context, target, source)]
    if _is_negated(context):
        extra.append("negation")
    values = dict.fromkeys(shared, 1 / sqrt(len(shared))) | dict.fromkeys(extra, _EXTRA_VALUE)
    values |= dict.fromkeys(_as_a_part(context, target), _NESTING_VALUE)
    if not set(source.tokens).isdisjoint(target.tokens):
        values["the two overlap"] = _NESTING_VALUE
    return values | dict.fromkeys(cues(candidate), _CUE_VALUE)


def cues(candidate: Candidate) -> list[str]:
    """The signs that a sentence denies a pair, or pairs its entities otherwise."""
    sentence = clauses.layout(candidate.context, candidate.source.entity.type)
    items = sentence.item_of(candidate.source), sentence.item_of(candidate.target)
    return [*clauses.features(sentence, *items), *denial.clauses(sentence).features(*items)]


def _rank(role: str, context: Context, mention: Mention, other: Mention) -> Iterator[str]:
    """How a mention stands among those of its type, each of which could pair with `other`."""
    nearest_in_tree, nearest_in_text = _two_nearest(context, mention.entity.type, other.head)
    steps = _steps(context, mention.head, other.head)
    gap = abs(mention.head - other.head)
    yield f"{role} nearer in the tree {sum(nearest < steps for nearest in nearest_in_tree)}"
    yield f"{role} nearer in the text {sum(nearest < gap for nearest in nearest_in_text)}"
    first = min(mention.tokens)
    if first > 0 and context.tokens[first - 1].text == "(":
        yield f"{role} in brackets"
    name = _name(context, mention)
    if _nearest_namesake(context, mention.entity.type, name, other.head) < (steps, mention.head):
        yield f"{role} repeats a nearer one"
    yield from _nesting(role, context, mention)


def _steps(context: Context, node: int, other: int) -> int:
    up, down = trees.path(context.heads, node, other)
    return len(up) + len(down)


@_per_mention
def _of_type(context: Context, kind: str) -> list[Mention]:
    return [mention for mention in context.mentions if mention.entity.type == kind]


@_per_mention
def _two_nearest(context: Context, kind: str, node: int) -> tuple[list[int], list[int]]:
    """The two least distances from `node` to a mention of a type: in the tree, and in the text."""
    heads = [mention.head for mention in _of_type(context, kind)]
    in_tree = nsmallest(2, (_steps(context, head, node) for head in heads))
    return in_tree, nsmallest(2, (abs(head - node) for head in heads))


@_per_mention
def _name(context: Context, mention: Mention) -> tuple[str, ...]:
    return tuple(_words(context, mention.tokens))


@_per_mention
def _heads_by_name(context: Context, kind: str) -> dict[tuple[str, ...], list[int]]:
    heads: dict[tuple[str, ...], list[int]] = {}
    for mention in _of_type(context, kind):
        heads.setdefault(_name(context, mention), []).append(mention.head)
    return heads


@_per_mention
def _nearest_namesake(
    context: Context, kind: str, name: tuple[str, ...], node: int
) -> tuple[int, int]:
    """Of the mentions with this type and name, the least (steps from `node`, head)."""
    return min((_steps(context, head, node), head) for head in _heads_by_name(context, kind)[name])


def _overlapping_its_type(context: Context, mention: Mention) -> list[Mention]:
    others = svm_features.overlapping(context, mention)
    return [other for other in others if other.entity.type == mention.entity.type]


def _holds(outer: Mention, inner: Mention) -> bool:
    return set(inner.tokens) < set(outer.tokens)


def _sides(context: Context, mention: Mention) -> list[int]:
    """For each mention of its type that holds it, the side of that one's head on which it lies."""
    others = _overlapping_its_type(context, mention)
    return [np.sign(mention.head - other.head) for other in others if _holds(other, mention)]


@_per_mention
def _nesting(role: str, context: Context, mention: Mention) -> list[str]:
    pos = context.tokens[mention.head].pos[:2]
    return [f"{role} nested {side} {pos}" for side in _sides(context, mention)]


@_per_mention
def _as_a_part(context: Context, target: Mention) -> list[str]:
    """Of "cheese" and "cheese surface", it is mostly the whole that is linked."""
    found = []
    for side in _sides(context, target):
        found += ["a part", f"a part on side {side}"]
    if any(_holds(target, other) for other in _overlapping_its_type(context, target)):
        found.append("a whole")
    return found


@_per_mention
def _is_negated(context: Context) -> bool:
    return any(token.text.lower() in _NEGATIONS for token in context.tokens)


def _words(context: Context, nodes: Iterable[int]) -> list[str]:
    return [word for node in nodes for word in folded_words(context.tokens[node].text)]


def _mean(words: list[str]) -> np.ndarray:
    return table.standard(VECTORS).rows_or_zeros(words or [""]).mean(axis=0)


@_per_mention
def _target_means(context: Context, target: Mention) -> list[np.ndarray]:
    return [_mean(_words(context, [target.head])[-1:]), _mean(_words(context, target.tokens))]


@_per_mention
def _sentence_mean(context: Context) -> np.ndarray:
    content = (node for node, token in enumerate(context.tokens) if token.pos[0] in "NVJ")
    return _mean(_words(context, content))


def mean_vectors(candidate: Candidate) -> np.ndarray:
    """Mean vectors of the target's head, of the target, of the path, and of the sentence."""
    context = candidate.context
    up, down = trees.path(context.heads, candidate.source.head, candidate.target.head)
    path = _mean(_words(context, (up + down)[1:-1]))
    means = [*_target_means(context, candidate.target), path, _sentence_mean(context)]
    return np.concatenate([scale * mean for scale, mean in zip(VECTOR_SCALES, means, strict=True)])
