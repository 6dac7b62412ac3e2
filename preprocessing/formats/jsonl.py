"""JSON Lines, a document a line. It holds everything that a corpus can say."""

import json
from collections.abc import Iterator
from typing import Any

from preprocessing import files
from preprocessing.document import Document, Entity, Relation, Span, covered_text, span_fault
from preprocessing.errors import Faults, InputError, report


def read(file: files.File, faults: Faults = None) -> Iterator[Document]:
    for number, line in files.read_lines(file):
        if not line.strip():
            continue
        try:
            document, mismatches = _document(json.loads(line), f"{files.stem(file)}-{number}")
        except json.JSONDecodeError as error:
            cause = f"bad JSON: {error.msg}; each line must be one whole document"
            raise InputError.at(file, number, cause) from None
        except KeyError as error:
            raise InputError.at(file, number, f"the field {error} is missing") from None
        except (TypeError, ValueError, AttributeError, RecursionError) as error:
            raise InputError.at(file, number, f"not a document: {error}") from None
        for mismatch in mismatches:
            report(InputError.at(file, number, mismatch), faults)
        yield document


def _spans(pairs: Any) -> tuple[Span, ...]:
    spans = [(start, end) for start, end in pairs]
    if not all(type(at) in (int, float) and at % 1 == 0 for span in spans for at in span):
        raise ValueError("offsets must be whole numbers")
    return tuple((int(start), int(end)) for start, end in spans)  # pandas writes 5 as 5.0.


def _name(value: Any) -> str:
    if not (name := "_".join(str(value).split())):
        raise ValueError("a type or role is empty")
    return name


def _confidence(item: Any) -> float | None:
    value = item.get("confidence")
    if value is not None and not 0 <= value <= 1:
        raise ValueError("a confidence lies between 0 and 1")
    return value


def _document(record: Any, name: str) -> tuple[Document, list[str]]:
    if not isinstance(record, dict) or not isinstance(text := record["text"], str):
        raise ValueError('expected an object whose "text" is a string')
    text.encode()  # JSON can spell half of a surrogate pair, which no output could hold.
    entities, mismatches = {}, []
    for number, item in enumerate(record.get("entities", ()), 1):
        spans = _spans(item["spans"])
        entity = Entity(
            str(item.get("id", f"T{number}")), _name(item["type"]), spans, _confidence(item)
        )
        if not spans or entity.id in entities:
            raise ValueError(f"the entity {entity.id} needs a span and an id of its own")
        entities[entity.id] = entity
        if fault := span_fault(text, spans, str(item.get("text", covered_text(text, spans)))):
            mismatches.append(fault)
    relations = []
    for item in record.get("relations", ()):
        source, target = str(item["source"]), str(item["target"])
        first, second = map(_name, item.get("roles", ("Arg1", "Arg2")))
        relations.append(
            Relation(_name(item["type"]), source, target, (first, second), _confidence(item))
        )
    classes = tuple(tuple(map(str, names)) for names in record.get("equivalences", ()))
    linked = {name for names in (*classes, *(r[1:3] for r in relations)) for name in names}
    if unknown := linked - entities.keys():
        raise ValueError(f"there is no entity {min(unknown)}")
    sentences = _spans(record.get("sentences", ()))
    bounds = [0, *(offset for span in sentences for offset in span), len(text)]
    if bounds != sorted(bounds):
        raise ValueError("the sentences must be in order, and inside the text")
    name = str(record.get("id", name))
    document = Document(name, text, tuple(entities.values()), tuple(relations), classes, sentences)
    return document, mismatches


def _fields(item: Entity | Relation) -> dict[str, Any]:
    return {name: value for name, value in item._asdict().items() if value is not None}


def render(document: Document) -> str:
    record: dict[str, Any] = {
        "id": document.id,
        "text": document.text,
        "entities": [_fields(e) | {"text": document.mention(e)} for e in document.entities],
        "relations": [_fields(relation) for relation in document.relations],
    }
    if document.equivalences:
        record["equivalences"] = document.equivalences
    if document.sentences:
        record["sentences"] = document.sentences
    return json.dumps(record, ensure_ascii=False) + "\n"
