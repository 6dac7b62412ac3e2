"""Fixed splits of a corpus, by document. They depend on the documents' ids and on nothing else."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from preprocessing.document import Document
from preprocessing.sentences import sentences_of

Documents = tuple[Document, ...]


def _shuffled(documents: Iterable[Document], salt: str) -> list[str]:
    names = {document.id for document in documents}
    return sorted(names, key=lambda name: hashlib.sha256(f"{salt} {name}".encode()).digest())


def _split(documents: Sequence[Document], held: set[str]) -> tuple[Documents, Documents]:
    return (
        tuple(document for document in documents if document.id not in held),
        tuple(document for document in documents if document.id in held),
    )


def held_out_ids(documents: Iterable[Document], salt: str = "dev") -> set[str]:
    """The ids of a fifth of the documents."""
    names = _shuffled(documents, salt)
    return set(names[: max(1, round(len(names) / 5))])


def hold_out(documents: Sequence[Document], salt: str = "dev") -> tuple[Documents, Documents]:
    """Four fifths of the documents, and the rest."""
    return _split(documents, held_out_ids(documents, salt))


def folds(documents: Sequence[Document], count: int) -> list[tuple[Documents, Documents]]:
    """For each fold of a cross-validation, its training and its held-out documents."""
    names = _shuffled(documents, "folds")
    return [_split(documents, set(names[fold::count])) for fold in range(count)]


def by_sentences(documents: Iterable[Document]) -> Documents:
    """Each sentence as a document of its own, with the annotations that lie wholly inside it."""
    pieces = []
    for document in documents:
        spans = sentences_of(document)
        starts = [start for start, _ in spans]
        home = {}  # Each entity's sentence.
        entities, relations = defaultdict(list), defaultdict(list)
        for entity in document.entities:
            n = bisect_right(starts, entity.start) - 1
            if n >= 0 and entity.end <= spans[n][1]:
                moved = tuple((a - starts[n], b - starts[n]) for a, b in entity.spans)
                entities[n].append(entity._replace(spans=moved))
                home[entity.id] = n
        for relation in document.relations:
            if (n := home.get(relation.source, -1)) == home.get(relation.target):
                relations[n].append(relation)
        for n, (start, end) in enumerate(spans):
            piece = Document(
                f"{document.id}@{start}",
                document.text[start:end],
                tuple(entities[n]),
                tuple(relations[n]),
                sentences=((0, end - start),),
            )
            pieces.append(piece)
    return tuple(pieces)
