"""Two levels of entities. One set of networks tags the outermost, and another the innermost.

An entity that neither holds nor lies in another is of both levels, so both sets learn from it.
"""

from collections.abc import Sequence
from dataclasses import replace

from cwblstm.features import Example
from cwblstm.tagger import Found
from cwblstm.tuned.features import ExpandedExample
from preprocessing import bio

_LEAST_NESTED = 0.02  # Of a corpus's entities. Fewer would teach nothing, at twice the cost.


def innermost(example: Example) -> Example:
    """The sentence with the tags of its innermost entities."""
    if isinstance(example, ExpandedExample) and example.inner_tags:
        return replace(example, tags=example.inner_tags)
    return example


def is_nested(examples: Sequence[Example]) -> bool:
    """Whether enough entities lie inside others for a second level to be learned."""
    outer = nested = 0
    for example in examples:
        chunks = set(bio.chunks(example.tags))
        outer += len(chunks)
        nested += len(set(bio.chunks(innermost(example).tags)) - chunks)
    return nested > _LEAST_NESTED * (outer + nested)


def merged(outer: list[Found], inner: list[Found]) -> list[Found]:
    """One sentence's outer entities, and the inner ones that neither cross nor repeat them."""
    taken = {token: entity for entity in outer for token in range(entity.first, entity.stop)}
    kept = list(outer)
    for entity in inner:
        tokens = range(entity.first, entity.stop)
        around, *others = {taken.get(token) for token in tokens}
        if not others and (around is None or around.stop - around.first > len(tokens)):
            kept.append(entity)
    return sorted(kept, key=lambda entity: (entity.first, -entity.stop))
