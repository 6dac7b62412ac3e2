"""Applying models to a stream of documents: taggers find the entities, and a linker links them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from bgru_attention import schema
from bgru_attention import storage as linker_storage
from bgru_attention import trained as linkers
from bgru_attention.linker import Linker
from biorepro.sources import Place
from cwblstm import storage as tagger_storage
from cwblstm import trained as taggers
from cwblstm.tagger import Tagger, annotate
from experiments.runs import workers
from preprocessing import files
from preprocessing.document import Document, Entity, Relation, check_length, with_entities
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger

_CHARACTERS_AT_ONCE = 200_000
_BATCHES_A_JOB = 8


class _ModelFile(NamedTuple):
    """Each process loads a model file once, and knows by the hash when it has been replaced."""

    is_tagger: bool
    path: Path
    sha256: str

    @classmethod
    def of(cls, is_tagger: bool, given: Place) -> "_ModelFile":
        path = (taggers if is_tagger else linkers).MODELS.path(given)
        return cls(is_tagger, path.absolute(), files.sha256(path))


@lru_cache(maxsize=8)
def _load(file: _ModelFile) -> Tagger | Linker:
    return (tagger_storage if file.is_tagger else linker_storage).load(file.path)


def _model(held: _ModelFile | Tagger | Linker | None) -> Any:
    return _load(held) if isinstance(held, _ModelFile) else held


def _tagger(given: Place | Tagger) -> _ModelFile | Tagger:
    return given if isinstance(given, Tagger) else _ModelFile.of(True, given)


@dataclass(frozen=True)
class Pipeline:
    """With `only_raw_text`, the taggers pass over documents that bring entities to link.

    A prediction whose confidence is under `min_confidence` is dropped.
    """

    taggers: tuple[_ModelFile | Tagger, ...]
    linker: _ModelFile | Linker | None = None
    only_raw_text: bool = False
    min_confidence: float = 0

    def at_least(self, confidence: float) -> "Pipeline":
        if not 0 <= confidence <= 1:
            raise InputError(f"{confidence}: the least confidence is a number from 0 to 1")
        return replace(self, min_confidence=confidence)

    @classmethod
    def for_tagging(cls, models: Sequence[Place | Tagger]) -> "Pipeline":
        pipeline = cls(tuple(map(_tagger, models)))
        found = [kind for tagger in pipeline.taggers for kind in _model(tagger).types]
        if shared := sorted({kind for kind in found if found.count(kind) > 1}):
            raise InputError(
                f"two of the models find {shared[0]}; give one, or it would be replaced"
            )
        return pipeline

    @classmethod
    def for_relating(
        cls, model: Place | Linker | None, entities: Place | Tagger | None
    ) -> "Pipeline":
        linker = model if isinstance(model, Linker) else _ModelFile.of(False, model or "lives-in")
        bundled = isinstance(linker, _ModelFile) and linker.path.parent == linkers.MODELS.folder
        if entities is None and bundled:
            return cls((_tagger(taggers.MODELS.bundled("biotope")),), linker, only_raw_text=True)
        pipeline = cls(() if entities is None else (_tagger(entities),), linker)
        linkable = pipeline._linkable()
        if pipeline.taggers and _model(pipeline.taggers[0]).types.isdisjoint(linkable):
            named = "the tagger" if isinstance(entities, Tagger) else entities
            wanted = ", ".join(sorted(set(linkable.values())))
            raise InputError(f"{named}: finds none of the types that are to be linked: {wanted}")
        return pipeline

    @property
    def files(self) -> list[Path]:
        return [held.path for held in (*self.taggers, self.linker) if isinstance(held, _ModelFile)]

    def _linkable(self) -> dict[str, str]:
        return schema.entity_types(_model(self.linker).schema) if self.linker else {}

    def _is_to_be_tagged(self, document: Document, linkable: dict[str, str]) -> bool:
        own = document.entities_given or any(e.type in linkable for e in document.entities)
        return bool(self.taggers) and not (self.only_raw_text and own)

    def annotate(
        self, documents: Iterable[Document], ledger: Ledger, jobs: int = 1
    ) -> Iterator[Document]:
        """Stream documents through the models, in order. What predictions replace is counted."""
        if self.linker:
            documents = self._requiring_pairs(documents)
        for batch, results in self._in_batches(documents, jobs):
            for before, after in zip(batch, results, strict=True):
                if isinstance(after, InputError):
                    ledger.fail(after)
                else:
                    self._account(before, after, ledger)
                    yield after

    def _in_batches(
        self, documents: Iterable[Document], jobs: int
    ) -> Iterator[tuple[list[Document], list[Document | InputError]]]:
        batches = _batches(documents)
        if jobs == 1:
            yield from ((batch, self._results(batch)) for batch in batches)
            return
        import joblib

        # A round at a time: joblib would run ahead of a slow reader, and hold every result.
        with workers.pool(jobs) as parallel:
            while some := list(islice(batches, jobs * _BATCHES_A_JOB)):
                results = parallel(joblib.delayed(self._results)(batch) for batch in some)
                yield from zip(some, results, strict=True)

    def _results(self, documents: list[Document]) -> list[Document | InputError]:
        """Each document, annotated, or the error that names it as over a limit."""
        try:
            return list(self._apply(documents))
        except InputError as error:
            if len(documents) == 1:
                return [error]
            return [result for document in documents for result in self._results([document])]

    def _apply(self, documents: list[Document]) -> list[Document]:
        linkable = self._linkable()
        for document in documents:
            check_length(document)
        wanted = [self._is_to_be_tagged(document, linkable) for document in documents]
        if any(wanted):
            tagged = [
                with_entities(document, (e for e in document.entities if e.type not in linkable))
                for document, is_wanted in zip(documents, wanted, strict=True)
                if is_wanted
            ]
            models = list(map(_model, self.taggers))
            found = {kind for model in models for kind in model.types}
            done = (self._sure_entities(d, found) for d in annotate(models, tagged))
            documents = [next(done) if w else d for d, w in zip(documents, wanted, strict=True)]
        if not self.linker:
            return documents
        return list(map(self._sure_relations, _model(self.linker).annotate(documents)))

    def _is_sure(self, item: Entity | Relation, predicted_types: Collection[str]) -> bool:
        """Annotations that only pass through are kept, whatever their confidence."""
        return item.type not in predicted_types or (item.confidence or 0) >= self.min_confidence

    def _sure_entities(self, document: Document, types: Collection[str]) -> Document:
        if not self.min_confidence:
            return document
        return with_entities(document, (e for e in document.entities if self._is_sure(e, types)))

    def _sure_relations(self, document: Document) -> Document:
        types = {kind.type for kind in _model(self.linker).schema}
        kept = (relation for relation in document.relations if self._is_sure(relation, types))
        return replace(document, relations=tuple(kept))

    def _account(self, before: Document, after: Document, ledger: Ledger) -> None:
        kept = set(before.entities).intersection(after.entities)
        replaced = len(before.entities) - len(kept)
        ledger.note("Entities replaced by predictions", count=replaced)
        gone = len(set(before.relations).difference(after.relations))
        ledger.note("Relations replaced, or dropped with their entities", count=gone)
        classes = len(before.equivalences) - len(after.equivalences)
        ledger.note("Equivalences dropped with their entities", count=classes)
        if not self.linker:
            for entity in before.entities:
                ledger.note("Entities of other types, passed through", entity.type, entity in kept)

    def _requiring_pairs(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Input whose types are not the model's would look like input that has no relations."""
        linkable = self._linkable()
        seen: set[str] = set()
        any_document = any_tagged = False
        for document in documents:
            seen.update(linkable.get(entity.type, entity.type) for entity in document.entities)
            any_document = True
            any_tagged = any_tagged or self._is_to_be_tagged(document, linkable)
            yield document
        links = [link for kind in _model(self.linker).schema for link in kind.links]
        only_ours = bool(seen) and seen.issubset(linkable)
        if any_document and not (any_tagged or only_ours or any(map(seen.issuperset, links))):
            found = f"entities of the types {', '.join(sorted(seen))}" if seen else "no entities"
            wanted = ", ".join(f"{source} to {target}" for source, target in links)
            raise InputError(
                f"the input has {found}, but the model links {wanted}; "
                "rename the types, or give a tagger with --entities"
            )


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
