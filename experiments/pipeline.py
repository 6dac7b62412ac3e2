"""The two papers joined: CWBLSTM finds the entities, and the BGRU links them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import bgru_attention
import cwblstm
from preprocessing import files
from preprocessing.document import Document
from preprocessing.errors import InputError

_CHARACTERS_AT_ONCE = 200_000
_BATCHES_A_JOB = 8


class Step(NamedTuple):
    """A model file. Workers load it once, and know by the hash when it has been replaced.

    A tagger passes over documents that bring their own entities of the types in `spared`.
    """

    kind: str
    path: Path
    sha256: str
    spared: frozenset[str] = frozenset()

    @classmethod
    def of(cls, kind: str, path: Path) -> "Step":
        return cls(kind, path.absolute(), files.sha256(path))

    def model(self) -> Any:
        return _load(self.kind, self.path, self.sha256)

    def spares(self, document: Document) -> bool:
        own = document.entities_given or any(e.type in self.spared for e in document.entities)
        return bool(self.spared) and own


@lru_cache(maxsize=2)
def _load(kind: str, path: Path, _sha256: str) -> Any:
    return (cwblstm if kind == "entities" else bgru_attention).load(path)


def _apply(steps: list[Step], documents: list[Document]) -> list[Document]:
    for step in steps:
        wanted = [document for document in documents if not step.spares(document)]
        done = iter(step.model().annotate(wanted) if wanted else ())
        documents = [document if step.spares(document) else next(done) for document in documents]
    return documents


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 100  # So that empty documents fill a batch too.
        if size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def annotate(
    documents: Iterable[Document],
    entities: Path | None,
    relations: Path | None,
    jobs: int = 1,
    keep_entities: bool = False,
) -> Iterator[Document]:
    """Stream documents through a tagger, a relation model, or both. Their order is kept.

    With `keep_entities`, the tagger is only for the documents that have none to link.
    """
    paths = {"entities": entities, "relations": relations}
    steps = [Step.of(kind, path) for kind, path in paths.items() if path]
    models = [step.model() for step in steps]  # A bad file is reported before any work is done.
    if relations:
        linked = {name for kind in models[-1].schema for link in kind.links for name in link}
        if entities and not linked & models[0].model.known.types:
            wanted = ", ".join(sorted(linked))
            raise InputError(f"{entities}: finds none of the types that are to be linked: {wanted}")
        if keep_entities:
            steps[0] = steps[0]._replace(spared=frozenset(linked))
        if keep_entities or not entities:
            documents = _requiring(linked, documents, tagging=keep_entities)
    batches = _batches(documents)
    if jobs == 1:
        for batch in batches:
            yield from _apply(steps, batch)
        return
    import joblib

    # A round at a time: joblib would otherwise run ahead of a slow reader, and hold every result.
    with joblib.Parallel(jobs, batch_size=1) as parallel:
        while some := list(islice(batches, jobs * _BATCHES_A_JOB)):
            for batch in parallel(joblib.delayed(_apply)(steps, batch) for batch in some):
                yield from batch


def _requiring(types: set[str], documents: Iterable[Document], tagging: bool) -> Iterator[Document]:
    """Input that has no entity to link would look like input that has no relations."""
    seen = False
    for document in documents:
        seen = seen or (tagging and not document.entities_given)
        seen = seen or any(entity.type in types for entity in document.entities)
        yield document
    if not seen:
        raise InputError(
            f"the input has no entity of the types {', '.join(sorted(types))}; "
            "give a tagger with --entities"
        )
