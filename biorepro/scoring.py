"""Scoring anyone's predictions against a gold corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from bgru_attention import schema
from bgru_attention import scorer as event_scorer
from biorepro import alignment
from biorepro.alignment import Unit
from biorepro.sources import Corpus, Reading, name_of
from cwblstm import scorer as entity_scorer
from preprocessing import files, folders
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats.tokenised import UNTYPED
from preprocessing.ledger import Ledger


@dataclass(frozen=True)
class Score:
    """Precision, recall and F in percent, over all types. `types` has each type's own counts."""

    counts: Counts
    types: Mapping[str, Counts] = field(default_factory=dict)

    @property
    def precision(self) -> float:
        return self.counts.precision

    @property
    def recall(self) -> float:
        return self.counts.recall

    @property
    def f1(self) -> float:
        return self.counts.f1

    def summary(self) -> dict[str, Any]:
        types = {kind: counts.summary() for kind, counts in self.types.items()}
        return self.counts.summary() | {"types": types}


class Judge:
    """A gold corpus, read once, against which any number of systems can be scored."""

    def __init__(self, gold: Corpus, reading: Reading, ignore_types: bool = False) -> None:
        self.name = name_of(gold, "the gold corpus")
        self.documents = reading.documents(gold)
        self._reading = reading
        self._ignore_types = ignore_types

    @property
    def has_events(self) -> bool:
        return any(map(event_scorer.events, self.documents))

    def entities(self, predictions: Corpus) -> Score:
        types = entity_scorer.count_by_type(self.entity_units(predictions))
        return Score(Counts.total(types.values()), types)

    def events(self, predictions: Corpus) -> Score:
        return Score(Counts.total(self.event_counts(predictions)))

    def relations(self, predictions: Corpus) -> Score:
        each = self.relation_counts(predictions)
        types = {name: Counts.total(counts[name] for counts in each) for name in each[0]}
        return Score(Counts.total(types.values()), types)

    def relation_counts(self, predictions: Corpus) -> list[dict[str, Counts]]:
        """Each gold document's counts by type. Predicted entities match by their spans and type."""
        kinds = schema.of(self.documents)
        if not kinds:
            raise InputError(f"{self.name}: holds no relation to score against")
        source = name_of(predictions, "the predictions")
        predicted = _without_given_relations(self._with_relations(predictions))
        predicted = [schema.with_its_type_names(document, kinds) for document in predicted]
        found = schema.of(predicted)
        self._check_shared({k.type for k in kinds}, {k.type for k in found}, source, "")
        gold, predicted = self._comparable(predicted, source)
        kinds = schema.joined(kinds, found)
        return [
            {kind.type: event_scorer.count_from_text(ours, theirs, True, kind) for kind in kinds}
            for ours, theirs in alignment.whole_documents(gold, predicted, source)
        ]

    def _with_relations(self, predictions: Corpus) -> Sequence[Document]:
        """A corpus or, as the shared tasks take them, .a2 files that link the gold entities."""
        if isinstance(predictions, str | PathLike):
            endings = _endings(predictions)
            if ".a2" in endings and ".txt" not in endings:
                with self._reading.ledger() as ledger:
                    read = event_scorer.read_a2_files(self.documents, Path(predictions), ledger)
                    return [document for _, document in read]
        return self._reading.documents(predictions)

    def entity_units(self, predictions: Corpus) -> list[Unit]:
        """Each gold document's entities, with those that were predicted for it."""
        if not any(document.entities for document in self.documents):
            raise InputError(f"{self.name}: holds no entity to score against")
        source = name_of(predictions, "the predictions")
        predicted = _without_given(self._reading.documents(predictions))
        return alignment.by_document(*self._comparable(predicted, source), source)

    def _comparable(
        self, predicted: Sequence[Document], source: str
    ) -> tuple[Sequence[Document], Sequence[Document]]:
        """The gold and the predicted documents, with types of entity that can match."""
        if self._ignore_types:
            return list(map(_untyped, self.documents)), list(map(_untyped, predicted))
        remedy = "; give --ignore-types to match on spans alone"
        self._check_shared(_types(self.documents), _types(predicted), source, remedy)
        return self.documents, predicted

    def _check_shared(self, wanted: set[str], found: set[str], source: str, remedy: str) -> None:
        if found and found.isdisjoint(wanted):
            raise InputError(
                f"no type is shared: {self.name} has {', '.join(sorted(wanted))}, and {source} has "
                f"{', '.join(sorted(found))}{remedy}"
            )

    def event_counts(self, predictions: Corpus) -> list[Counts]:
        """Each gold document's counts, for a folder or zip of .a2 files, or for documents."""
        if not self.has_events:
            raise InputError(f"{self.name}: holds no Lives_In event to score against")
        if isinstance(predictions, str | PathLike) and _is_shared_task(_endings(predictions)):
            with self._reading.ledger() as ledger:
                pairs = list(
                    event_scorer.read_predictions(self.documents, Path(predictions), ledger)
                )
            return list(map(event_scorer.count, self.documents, pairs))
        by_id = {document.id: document for document in self._reading.documents(predictions)}
        if odd := sorted(by_id.keys() ^ {document.id for document in self.documents}):
            raise InputError(f"the document {odd[0]} is in only one of gold and the predictions")
        return [_count_events(document, by_id[document.id]) for document in self.documents]


def _endings(corpus: Corpus) -> set[str]:
    """Those of its files, if it is a path."""
    stored = folders.walk(Path(corpus)) if isinstance(corpus, str | PathLike) else []
    return {files.suffix(file) for file in stored}


def _is_shared_task(endings: set[str]) -> bool:
    """Whether files are in the shared task's form, or hold relations in no other."""
    return ".a2" in endings or endings <= {".txt", ".a1"}


def _count_events(gold: Document, predicted: Document) -> Counts:
    """Ids name the same entities only if the predictions were made with the gold ones given."""
    if predicted.entities == gold.entities:
        return event_scorer.count(gold, event_scorer.events(predicted))
    return event_scorer.count_from_text(gold, predicted, exact=True)


def _types(documents: Sequence[Document]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}


def _untyped(document: Document) -> Document:
    return replace(document, entities=tuple(e._replace(type=UNTYPED) for e in document.entities))


def _without_given(documents: Sequence[Document]) -> Sequence[Document]:
    """Leave out the gold annotations that `tag` passed through, which would score as predictions.

    They are of the types that have no confidence, in a corpus where other types have one.
    """
    predicted = {e.type for d in documents for e in d.entities if e.confidence is not None}
    given = _types(documents) - predicted
    if not (predicted and given):
        return documents
    with Ledger() as ledger:
        for entity in (entity for document in documents for entity in document.entities):
            what = (
                "Skipped entities that were passed through, not predicted: they have no confidence"
            )
            ledger.note(what, entity.type, entity.type in given)
    return [
        replace(d, entities=tuple(e for e in d.entities if e.type in predicted)) for d in documents
    ]


def _without_given_relations(documents: Sequence[Document]) -> Sequence[Document]:
    """Likewise for the relations that `relate` passed through."""
    relations = [relation for document in documents for relation in document.relations]
    predicted = {relation.type for relation in relations if relation.confidence is not None}
    if not predicted:
        return documents
    with Ledger() as ledger:
        what = "Skipped relations that were passed through, not predicted: they have no confidence"
        for relation in relations:
            ledger.note(what, relation.type, relation.type not in predicted)
    return [
        replace(d, relations=tuple(r for r in d.relations if r.type in predicted))
        for d in documents
    ]
