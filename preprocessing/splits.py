"""Fixed splits of a corpus, by document. They depend on the documents' ids and on nothing else."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from preprocessing.document import Document, squeeze
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger
from preprocessing.messages import say
from preprocessing.sentences import sentences_of

Documents = tuple[Document, ...]
_FEWEST_DOCUMENTS = 5


class Fold(NamedTuple):
    train: Documents
    held_out: Documents

    @classmethod
    def of(cls, documents: Sequence[Document], held_out: Iterable[Document]) -> "Fold":
        return _split(documents, {document.id for document in held_out})


def _shuffled(names: Iterable[str], salt: str) -> list[str]:
    return sorted(set(names), key=lambda name: hashlib.sha256(f"{salt} {name}".encode()).digest())


def _split(documents: Sequence[Document], held: set[str]) -> Fold:
    return Fold(
        tuple(document for document in documents if document.id not in held),
        tuple(document for document in documents if document.id in held),
    )


def held_out_ids(documents: Iterable[Document], salt: str = "dev") -> set[str]:
    """The ids of a fifth of the documents."""
    names = _shuffled((document.id for document in documents), salt)
    return set(names[: max(1, round(len(names) / 5))])


def hold_out(documents: Sequence[Document], salt: str = "dev") -> Fold:
    """Four fifths of the documents, and the rest."""
    return _split(documents, held_out_ids(documents, salt))


def folds(
    documents: Sequence[Document],
    count: int,
    salt: str = "folds",
    article_of: Callable[[str], str] = str,
) -> list[Fold]:
    """The folds of a cross-validation. Documents whose ids give the same article stay together."""
    articles = _shuffled((article_of(document.id) for document in documents), salt)
    fold_of = {article: place % count for place, article in enumerate(articles)}
    return [
        _split(documents, {d.id for d in documents if fold_of[article_of(d.id)] == fold})
        for fold in range(count)
    ]


def check_apart(seen: Iterable[Document], test: Sequence[Document], name: str) -> None:
    """Count the test documents whose text training has seen. Refuse them if that is most."""
    texts = {squeeze(document.text) for document in seen}
    shared = sum(squeeze(document.text) in texts for document in test)
    if shared > len(test) / 2:
        raise InputError(
            f"{name}: {shared:,} of its {len(test):,} documents are also trained or tuned on, so "
            "its score would mean nothing; give a test set of other documents"
        )
    if shared:
        say(f"{name}: {shared:,} of its {len(test):,} documents are also trained or tuned on.")


def at_least_five(documents: Sequence[Document]) -> Documents:
    """The documents or, where they are too few to split, as in a CoNLL file, their sentences."""
    if len({document.id for document in documents}) < _FEWEST_DOCUMENTS:
        return _by_sentences(documents)
    return tuple(documents)


def _by_sentences(documents: Sequence[Document]) -> Documents:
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
    with Ledger() as ledger:
        for what in ("entities", "relations"):
            before, after = (sum(len(getattr(d, what)) for d in s) for s in (documents, pieces))
            cause = "cross sentences, which stand in for the corpus's few documents"
            ledger.note(f"Skipped {what} that {cause}", count=before - after)
    return tuple(pieces)
