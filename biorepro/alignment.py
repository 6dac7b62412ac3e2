"""Lining up two corpora of the same text, though they differ in ids, spacing and documents."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from preprocessing.document import Document, Entity, joined_spans, squeeze
from preprocessing.errors import InputError
from preprocessing.sentences import sentences_of


class Unit(NamedTuple):
    """The gold and the predicted entities of a document or a sentence, in the same offsets."""

    gold: list[Entity]
    predicted: list[Entity]


def _squeezed_offsets(text: str, offsets: set[int]) -> dict[int, int]:
    """For each of these offsets into `text`, the same place in the text without its white space."""
    ordered = sorted(offsets)
    lengths = (len(squeeze(text[start:end])) for start, end in pairwise([0, *ordered]))
    return dict(zip(ordered, accumulate(lengths), strict=True))


def _squeezed(document: Document) -> Document:
    """The document without white space, in which two formats' offsets can be compared."""
    text = document.text
    joined = [joined_spans(text, tuple(sorted(entity.spans))) for entity in document.entities]
    moved = _squeezed_offsets(text, {at for spans in joined for span in spans for at in span})
    entities = (
        entity._replace(spans=tuple((moved[start], moved[end]) for start, end in spans))
        for entity, spans in zip(document.entities, joined, strict=True)
    )
    links = document.relations, document.equivalences
    return Document(document.id, squeeze(text), tuple(entities), *links)


def _shifted(entity: Entity, by: int) -> Entity:
    return entity._replace(spans=tuple((start + by, end + by) for start, end in entity.spans))


def _cut_like(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """The predictions, in documents that begin and end where the gold ones do."""
    starts = [0, *accumulate(len(document.text) for document in gold)]
    found: list[list[Entity]] = [[] for _ in gold]
    offset = 0
    for document in predicted:
        for entity in document.entities:
            number = min(bisect_right(starts, offset + entity.start), len(gold)) - 1
            found[number].append(_shifted(entity, offset - starts[number]))
        offset += len(document.text)
    return [replace(d, entities=tuple(own)) for d, own in zip(gold, found, strict=True)]


def _matched(
    gold: Sequence[Document], predicted: Sequence[Document], source: str
) -> list[Document]:
    """Each gold document's prediction: one with its text and, of several such, with its id."""
    waiting: dict[str, list[Document]] = defaultdict(list)
    for document in predicted:
        waiting[document.text].append(document)
    matches = []
    for document in gold:
        if same := waiting[document.text]:
            matches.append(
                same.pop(next((n for n, d in enumerate(same) if d.id == document.id), 0))
            )
        elif not document.text:
            matches.append(document)
        else:
            named = any(other.id == document.id for others in waiting.values() for other in others)
            cause = "has another text than in the gold corpus" if named else "is missing"
            raise InputError(f"{source}: the document {document.id} {cause}")
    if extra := [document.id for text, others in waiting.items() for document in others if text]:
        raise InputError(f"{source}: the document {extra[0]} is not in the gold corpus")
    return matches


def by_document(gold: Sequence[Document], predicted: Sequence[Document], source: str) -> list[Unit]:
    """Documents pair by their text. Where only the whole text is the same, it is cut as gold is."""
    gold, predicted = list(map(_squeezed, gold)), list(map(_squeezed, predicted))
    gold_texts, predicted_texts = ([d.text for d in side] for side in (gold, predicted))
    if gold_texts != predicted_texts and "".join(gold_texts) == "".join(predicted_texts):
        matches = _cut_like(gold, predicted)
    else:
        matches = _matched(gold, predicted, source)
    return [Unit(list(a.entities), list(b.entities)) for a, b in zip(gold, matches, strict=True)]


def whole_documents(
    gold: Sequence[Document], predicted: Sequence[Document], source: str
) -> list[tuple[Document, Document]]:
    """Each gold document with the predicted one of its text, both without their white space."""
    gold, predicted = list(map(_squeezed, gold)), list(map(_squeezed, predicted))
    return list(zip(gold, _matched(gold, predicted, source), strict=True))


def by_sentence(document: Document, unit: Unit) -> list[Unit]:
    """A gold document's unit, divided among the sentences in which its entities start."""
    in_text = [start for start, _ in sentences_of(document)[1:]]
    moved = _squeezed_offsets(document.text, set(in_text))
    starts = [moved[start] for start in in_text]
    units = [Unit([], []) for _ in range(len(starts) + 1)]
    for entity in unit.gold:
        units[bisect_right(starts, entity.start)].gold.append(entity)
    for entity in unit.predicted:
        units[bisect_right(starts, entity.start)].predicted.append(entity)
    return units
