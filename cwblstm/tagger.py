"""Applying a trained tagger to text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cwblstm.features import examples_of, prepare
from cwblstm.model import Model
from preprocessing.document import Document, Entity


@dataclass(frozen=True)
class Tagger:
    model: Model

    def tag(self, text: str) -> tuple[Entity, ...]:
        """The entities in `text`, in order. Their offsets index it exactly as it is."""
        return self.annotate([Document("text", text)])[0].entities

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """The documents, with the entities found in place of any annotations that they had."""
        bare = (replace(d, entities=(), relations=(), equivalences=()) for d in documents)
        prepared = list(map(prepare, bare))
        chunks = iter(self.model.chunks(examples_of(prepared)))
        annotated = []
        for document, examples in prepared:
            entities: list[Entity] = []
            for example in examples:
                for (first, stop, kind), chance in next(chunks):
                    span = example.spans[first][0], example.spans[stop - 1][1]
                    entities.append(
                        Entity(f"T{len(entities) + 1}", kind, (span,), round(chance, 4))
                    )
            annotated.append(replace(document, entities=tuple(entities)))
        return annotated
