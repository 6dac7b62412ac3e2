"""Between spans and BIO tags.

BIO gives a token one tag, so some annotations do not fit. The rules:

- An entity that starts or ends inside a token takes the whole token.
- A discontinuous entity is tagged on its last fragment, where English puts the head noun.
- Of entities that overlap, a continuous one wins over a discontinuous one, and then the longer.
  For the `innermost` tags of nested entities, the shorter wins.
- An entity that crosses a sentence boundary is tagged in each sentence.

Scores are against the original spans, so whatever these rules change counts as a miss.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from preprocessing.document import Entity, Span

Chunk = tuple[int, int, str]  # First token, last token + 1, type.


def to_tags(
    sentences: Sequence[Sequence[Span]], entities: Iterable[Entity], innermost: bool = False
) -> list[list[str]]:
    """A tag for each token of a document."""

    def precedence(entity: Entity) -> tuple[bool, int, int]:
        length = entity.end - entity.start
        return len(entity.spans) > 1, length if innermost else -length, entity.start

    starts = [start for tokens in sentences for start, _ in tokens]
    ends = [end for tokens in sentences for _, end in tokens]
    tags = ["O"] * len(starts)
    for entity in sorted(entities, key=precedence):
        start, end = max(entity.spans)
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if first < stop and all(tag == "O" for tag in tags[first:stop]):
            tags[first:stop] = [f"B-{entity.type}"] + [f"I-{entity.type}"] * (stop - first - 1)
    split, first = [], 0
    for tokens in sentences:
        sentence = tags[first : first + len(tokens)]
        if sentence and sentence[0].startswith("I-"):
            sentence[0] = "B" + sentence[0][1:]
        split.append(sentence)
        first += len(tokens)
    return split


def chunks(tags: Sequence[str]) -> list[Chunk]:
    """Read IOB1, IOB2 or BIOES tags. As in conlleval, a stray `I-` opens a chunk."""
    found: list[Chunk] = []
    open_type = None
    for index, tag in enumerate(tags):
        mark, kind = tag[0], tag[2:]
        if mark in "IEL" and kind == open_type:
            found[-1] = (found[-1][0], index + 1, kind)
        elif mark != "O":
            found.append((index, index + 1, kind))
        open_type = kind if mark in "BI" else None
    return found


def as_bio(tags: Sequence[str]) -> list[str]:
    """The same chunks in IOB2."""
    respelled = ["O"] * len(tags)
    for first, stop, kind in chunks(tags):
        respelled[first:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - first - 1)
    return respelled


def as_bioes(tags: Sequence[str]) -> list[str]:
    """The same chunks, with E on the last token of each, and S on a chunk of one token."""
    respelled = as_bio(tags)
    for first, stop, kind in chunks(tags):
        respelled[stop - 1] = f"E-{kind}" if stop - first > 1 else f"S-{kind}"
    return respelled


def to_entities(
    sentences: Sequence[Sequence[Span]], tags: Iterable[Sequence[str]]
) -> tuple[Entity, ...]:
    marked = (
        (kind, (tokens[first][0], tokens[stop - 1][1]))
        for tokens, sentence in zip(sentences, tags, strict=True)
        for first, stop, kind in chunks(sentence)
    )
    return tuple(Entity(f"T{n}", kind, (span,)) for n, (kind, span) in enumerate(marked, 1))


def expressible(
    sentences: Sequence[Sequence[Span]], entities: Sequence[Entity], nested: bool = False
) -> list[Entity]:
    """The entities that come back unchanged from BIO tags on these tokens, at one level or two."""
    levels = (False, True) if nested else (False,)
    returned = {
        (entity.type, entity.spans)
        for innermost in levels
        for entity in to_entities(sentences, to_tags(sentences, entities, innermost))
    }
    return [entity for entity in entities if (entity.type, entity.spans) in returned]
