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
    """A model file. Workers load it once, and know by the hash when it has been replaced."""

    kind: str
    path: Path
    sha256: str


@lru_cache(maxsize=2)
def _load(step: Step) -> Any:
    return (cwblstm if step.kind == "entities" else bgru_attention).load(step.path)


def _apply(steps: list[Step], documents: list[Document]) -> list[Document]:
    for step in steps:
        documents = _load(step).annotate(documents)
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
    documents: Iterable[Document], entities: Path | None, relations: Path | None, jobs: int = 1
) -> Iterator[Document]:
    """Stream documents through a tagger, a relation model, or both. Their order is kept."""
    paths = {"entities": entities, "relations": relations}
    steps = [
        Step(kind, path.absolute(), files.sha256(path)) for kind, path in paths.items() if path
    ]
    models = list(map(_load, steps))  # A bad file is reported before any work is done.
    if relations:
        linked = {name for kind in models[-1].schema for link in kind.links for name in link}
        if not entities:
            documents = _requiring(linked, documents)
        elif not linked & {tag[2:] for tag in models[0].model.known.tags}:
            wanted = ", ".join(sorted(linked))
            raise InputError(f"{entities}: finds none of the types that are to be linked: {wanted}")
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


def _requiring(types: set[str], documents: Iterable[Document]) -> Iterator[Document]:
    """Input that has no entity to link would look like input that has no relations."""
    seen = False
    for document in documents:
        seen = seen or any(entity.type in types for entity in document.entities)
        yield document
    if not seen:
        raise InputError(
            f"the input has no entity of the types {', '.join(sorted(types))}; "
            "for plain text, give a tagger with --entities"
        )
