"""Strict entity scores against the original annotations: the same type and the same spans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, squeeze
from preprocessing.errors import InputError


def count(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Counts:
    wanted, found = (Counter((e.type, e.spans) for e in side) for side in (gold, predicted))
    tp = (wanted & found).total()
    return Counts(tp, found.total() - tp, wanted.total() - tp)


def count_by_type(pairs: Iterable[tuple[Sequence[Entity], Sequence[Entity]]]) -> dict[str, Counts]:
    parts = defaultdict(list)
    for gold, predicted in pairs:
        for kind in {entity.type for entity in (*gold, *predicted)}:
            parts[kind].append(
                count(*([e for e in side if e.type == kind] for side in (gold, predicted)))
            )
    return {kind: Counts.total(parts[kind]) for kind in sorted(parts)}


def pair_up(
    gold: Iterable[Document], predicted: Iterable[Document], source: object, untyped: bool = False
) -> Iterator[tuple[Sequence[Entity], Sequence[Entity]]]:
    """Each document's gold and predicted entities, in offsets that can be compared.

    Formats such as CoNLL keep neither ids nor spacing. So documents pair by their text without
    its white space, and by id where several have the same text.
    """
    waiting = defaultdict(list)
    for document in predicted:
        waiting[squeeze(document.text)].append(document)
    for document in gold:
        if not (same := waiting[squeeze(document.text)]):
            if not document.text.strip():
                continue
            named = any(d.id == document.id for others in waiting.values() for d in others)
            cause = "has another text than in the gold corpus" if named else "is missing"
            raise InputError(f"{source}: the document {document.id} {cause}")
        match = same.pop(next((n for n, d in enumerate(same) if d.id == document.id), 0))
        yield _comparable(document, untyped), _comparable(match, untyped)
    if extra := [d.id for text, others in waiting.items() for d in others if text]:
        raise InputError(f"{source}: the document {extra[0]} is not in the gold corpus")


def _comparable(document: Document, untyped: bool) -> list[Entity]:
    offset = [0, *accumulate(not character.isspace() for character in document.text)]
    return [
        Entity(
            e.id, "Entity" if untyped else e.type, tuple((offset[a], offset[b]) for a, b in e.spans)
        )
        for e in document.entities
    ]
