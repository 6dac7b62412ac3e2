"""The official score of BB-event, with its `Equiv` classes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bgru_attention.candidates import Candidate
from bgru_attention.schema import BB, LIVES_IN, Kind, Schema, pairs
from preprocessing import files, folders
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, Relation
from preprocessing.errors import InputError
from preprocessing.formats import standoff
from preprocessing.ledger import Ledger

Pair = tuple[str, str]
Prediction = tuple[str, ...]  # A pair and, where the schema has several kinds, its type.


def events(document: Document) -> list[Pair]:
    return pairs(document, LIVES_IN)


def classes_of(gold: Document) -> dict[str, frozenset[str]]:
    """Each entity's class of equivalent entities."""
    classes = {entity.id: frozenset([entity.id]) for entity in gold.entities}
    for names in gold.equivalences:
        merged = frozenset().union(*(classes[name] for name in names))
        classes.update(dict.fromkeys(merged, merged))
    return classes


def count(gold: Document, predicted: Iterable[Sequence[str]], kind: Kind = LIVES_IN) -> Counts:
    """For a pair of classes (B, L) with g gold events and p predictions:

        TP = min(g, p),    FP = max(0, p - g (1 + (|B| - 1) |L|)).

    So the organisers' program forgives some predictions that repeat an event through `Equiv`.
    """
    classes = classes_of(gold)
    wanted = Counter((classes[b], classes[at]) for b, at in pairs(gold, kind))
    tp = fp = 0
    for (bacteria, places), p in Counter((classes[b], classes[at]) for b, at in predicted).items():
        g = wanted[bacteria, places]
        tp += min(g, p)
        fp += max(0, p - g * (1 + (len(bacteria) - 1) * len(places)))
    return Counts(tp, fp, wanted.total() - tp)


def predictions(
    found: Sequence[Candidate], labels: Iterable[int], schema: Schema = BB
) -> dict[str, list[Prediction]]:
    """By document, the candidates whose label is not 0."""
    by_document = defaultdict(list)
    for candidate, label in zip(found, labels, strict=True):
        if label:
            kind = [schema[label - 1].type] if len(schema) > 1 else []
            by_document[candidate.document].append((*candidate.pair, *kind))
    return by_document


def _pairs_of(predicted: Iterable[Prediction], kind: Kind) -> list[Pair]:
    return [(source, target) for source, target, *name in predicted if name in ([], [kind.type])]


def with_predictions(
    document: Document, predicted: Sequence[Prediction], schema: Schema
) -> Document:
    """The document with these relations in place of its own, and without its gold `Equiv`."""
    relations = (
        Relation(kind.type, *pair, kind.roles)
        for kind in schema
        for pair in _pairs_of(predicted, kind)
    )
    return replace(document, relations=tuple(relations), equivalences=())


def count_kinds(gold: Document, predicted: Sequence[Prediction], schema: Schema) -> Counts:
    """`count`, summed over a schema's kinds."""
    return Counts.total(count(gold, _pairs_of(predicted, kind), kind) for kind in schema)


def count_labelled(
    gold: Sequence[Document], found: Sequence[Candidate], labels: Iterable[int], schema: Schema = BB
) -> Counts:
    """Score a class for each of the documents' candidates."""
    predicted = predictions(found, labels, schema)
    return Counts.total(count_kinds(document, predicted[document.id], schema) for document in gold)


def count_from_text(
    gold: Document, predicted: Document, exact: bool, kind: Kind = LIVES_IN
) -> Counts:
    """`count`, for relations between predicted entities. One with an unmatched entity is wrong.

    A predicted entity stands for the gold one of its type that has the same spans or, unless
    `exact`, for the one that it overlaps most by the Jaccard index.
    """
    same = {(entity.type, entity.spans): entity.id for entity in gold.entities}
    given = {(entity.id, entity.type, entity.spans) for entity in gold.entities}
    matches = {}
    for entity in predicted.entities:
        if (entity.id, entity.type, entity.spans) in given:
            matches[entity.id] = entity.id
        elif (entity.type, entity.spans) in same:
            matches[entity.id] = same[entity.type, entity.spans]
        elif not exact and (name := _most_overlapped(entity, gold.entities)):
            matches[entity.id] = name
    found = pairs(predicted, kind)
    matched = [(matches[a], matches[b]) for a, b in found if a in matches and b in matches]
    counts = count(gold, matched, kind)
    return counts._replace(fp=counts.fp + len(found) - len(matched))


def _most_overlapped(entity: Entity, others: Iterable[Entity]) -> str:
    """The id of one of its own type, or nothing."""

    def characters(entity: Entity) -> set[int]:
        return {n for start, end in entity.spans for n in range(start, end)}

    ours = characters(entity)
    theirs = ((characters(other), other.id) for other in others if other.type == entity.type)
    share, name = max(((len(ours & c) / len(ours | c), n) for c, n in theirs), default=(0, ""))
    return name if share else ""


def read_a2_files(
    gold: Sequence[Document], path: Path, ledger: Ledger
) -> Iterator[tuple[files.Stored, Document]]:
    """Each gold document with its .a2 file's relations. As in the shared task, each needs one."""
    found: dict[str, files.Stored] = {}
    for file in folders.walk(path):
        if files.suffix(file) == ".a2" and found.setdefault(files.stem(file), file) is not file:
            raise InputError(f"{file}: {found[files.stem(file)]} is for the same document")
    if strangers := sorted(found.keys() - {document.id for document in gold}):
        raise InputError(f"{found[strangers[0]]}: the gold corpus has no document of that name")
    for document in gold:
        if document.id not in found:
            raise InputError(f"{path}: {document.id}.a2 is missing; an empty file means no events")
        file = found[document.id]
        yield file, standoff.annotate(replace(document, relations=()), [file], ledger)


def read_predictions(gold: Sequence[Document], path: Path, ledger: Ledger) -> Iterator[list[Pair]]:
    """Each gold document's predicted events, which must be of BB-event's kind."""
    for document, (file, predicted) in zip(gold, read_a2_files(gold, path, ledger), strict=True):
        if len(predicted.entities) > len(document.entities):
            raise InputError(f"{file}: adds entities; BB-event links those of the .a1 file")
        if odd := [r.type for r in predicted.relations if r.type != LIVES_IN.type]:
            raise InputError(f"{file}: the only event is {LIVES_IN.type}, not {odd[0]}")
        types = {entity.id: entity.type for entity in document.entities}
        for bacterium, location in events(predicted):
            if (types[bacterium], types[location]) not in LIVES_IN.links:
                raise InputError(f"{file}: {bacterium}, {location} are not a bacterium and a place")
        yield events(predicted)
