"""The documents in a JSON value: ours, BioC's, or an annotation tool's.

doccano, Prodigy, spaCy and Label Studio all give a text and its spans, under their own names.
Hugging Face gives tokens and their tags. Each field is taken out of its record as it is read, so
what is left is what was skipped.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from preprocessing.document import Document, Entity, Relation, Span, covered_text
from preprocessing.errors import InputError
from preprocessing.formats import bioc, fields, tokenised
from preprocessing.formats.checking import Mark, type_name, with_marks
from preprocessing.ledger import Ledger

Record = dict[str, Any]

_COLLECTIONS = ("documents", "PubTator3")
_ENTITY_LISTS = ("entities", "spans", "ents", "label", "labels", "annotations")
_TAG_LISTS = ("ner_tags", "tags", "labels", "ner", "label")
_OFFSETS = (("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"))
_EXPECTED = 'expected an object with a "text", or with "tokens" and "ner_tags"'


def documents(value: Any, name: str, file: object, line: int, ledger: Ledger) -> Iterator[Document]:
    """`name` is for a document without an id. `file` and `line` say where the value is."""
    if _is_spacy_pair(value):
        value = {"text": value[0], **value[1]}
    if isinstance(value, dict):
        key = next((key for key in _COLLECTIONS if isinstance(value.get(key), list)), None)
        value = value[key] if key and "text" not in value else value
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from documents(item, f"{name}-{number}", file, line, ledger)
        return
    try:
        if not isinstance(value, dict):
            raise ValueError(_EXPECTED)
        if value.get("answer") in ("reject", "ignore"):
            ledger.note("Skipped examples that Prodigy's annotator did not accept", name)
            return
        document = _document(value, name, file, line, ledger)
        # JSON can spell half of a surrogate pair, which no output could hold.
        "".join([document.id, document.text, *(e.id + e.type for e in document.entities)]).encode()
    except KeyError as error:
        raise InputError.at(file, line, f"the field {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError.at(file, line, f"not a document: {error}") from None
    yield document


def _is_spacy_pair(value: Any) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _take(record: Record, *names: str) -> Any:
    """Remove and return the first of these fields that has a value."""
    return next((record.pop(name) for name in names if record.get(name) is not None), None)


def _count_the_rest(record: Record, ledger: Ledger) -> None:
    for name, value in record.items():
        ledger.note("Skipped fields", name, value not in (None, "", [], {}))


def _document(record: Record, name: str, file: object, line: int, ledger: Ledger) -> Document:
    if "passages" in record and "text" not in record:
        return bioc.document(record, name, file, line, ledger)
    if isinstance(record.get("data"), dict) and "text" not in record:
        record = _from_label_studio(record, ledger)
    record.pop("answer", None)
    given = _take(record, "id" if "id" in record else fields.id_field(record) or "")
    name = name if given is None else _id(given)
    if _has_tags(record) or (_has_words(record) and not fields.text_fields(record)):
        document = _from_tokens(record, name, ledger)
    else:
        document = _from_spans(record, name, file, line, ledger)
    _count_the_rest(record, ledger)
    return document


def _id(value: Any) -> str:
    """pandas writes 5 as 5.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _has_words(record: Record) -> bool:
    words = record.get("tokens", record.get("words"))
    return isinstance(words, list) and all(isinstance(word, str) for word in words)


def _has_tags(record: Record) -> bool:
    lists = (record.get(name) for name in _TAG_LISTS)
    return _has_words(record) and any(
        tags and isinstance(tags, list) and isinstance(tags[0], str | int) for tags in lists
    )


def _from_tokens(record: Record, name: str, ledger: Ledger) -> Document:
    words = _take(record, "tokens", "words")
    tags = _take(record, *_TAG_LISTS) or ["O"] * len(words)
    if len(tags) != len(words):
        raise ValueError(f"it has {len(words)} tokens, but {len(tags)} tags")
    for tag in tags:
        if not (isinstance(tag, str) and tokenised.TAG.fullmatch(tag)):
            raise ValueError(f"write each tag as its name, such as O or B-Disease, not as {tag!r}")
    tagged = [(word.strip(), tag) for word, tag in zip(words, tags, strict=True) if word.strip()]
    ledger.note("Skipped blank tokens", name, len(words) - len(tagged))
    return tokenised.document(name, [tagged])


def _from_label_studio(task: Record, ledger: Ledger) -> Record:
    """Of several annotators' work, the first that was not cancelled is read."""
    done = [work for work in task.get("annotations") or () if not work.get("was_cancelled")]
    others = len(done[1:]) + len(task.get("predictions") or ())
    ledger.note("Skipped predictions and further annotators' work", task.get("id"), others)
    entities, relations = [], []
    for result in done[0]["result"] if done else ():
        if result["type"] == "labels":
            entities.append({"id": result.get("id"), **result["value"]})
        elif result["type"] == "relation":
            ends = [result["from_id"], result["to_id"]]
            source, target = ends[::-1] if result.get("direction") == "left" else ends
            labels = result.get("labels") or ["Relation"]
            relations.append({"source": source, "target": target, "labels": labels})
        else:
            ledger.note("Skipped fields", result["type"])
    return {"id": task.get("id"), **task["data"], "entities": entities, "relations": relations}


def _from_spans(record: Record, name: str, file: object, line: int, ledger: Ledger) -> Document:
    # Offsets index "text" where there is one. A title beside it is then no part of the document.
    names = ["text"] if "text" in record else fields.text_fields(record)
    parts = [part for name in names if (part := record.pop(name)) is not None]
    if not parts or not all(isinstance(part, str) for part in parts):
        raise ValueError(_EXPECTED)
    text = "\n".join(filter(None, parts))

    marks: dict[str, Mark] = {}
    for number, item in enumerate(_entity_items(record), 1):
        entity, mention = _entity(item, f"T{number}", text, ledger)
        if entity.id in marks:
            raise ValueError(f"two entities have the id {entity.id}")
        marks[entity.id] = Mark(file, line, entity, mention)
    by_spans = {mark.entity.spans: name for name, mark in marks.items()}
    relations = tuple(_relation(item, by_spans) for item in _take(record, "relations") or ())
    classes = tuple(tuple(map(_id, ids)) for ids in _take(record, "equivalences") or ())
    linked = {name for r in relations for name in (r.source, r.target)}.union(*classes)
    if unknown := linked - marks.keys():
        raise ValueError(f"there is no entity {min(unknown)}")
    document = with_marks(Document(name, text, (), relations, classes), [*marks.values()], ledger)
    return replace(
        document,
        sentences=_in_order(record, "sentences", text),
        tokens=_in_order(record, "token_spans", text),
    )


def _entity_items(record: Record) -> list[Any]:
    """A `label` that is a word, or a list of words, is the whole document's, and is left."""
    for name in _ENTITY_LISTS:
        items = record.get(name)
        if isinstance(items, dict):  # spaCy's groups of spans, or its {"entities": [...]}.
            items = [item for group in items.values() if isinstance(group, list) for item in group]
        if items and isinstance(items, list) and isinstance(items[0], list | dict):
            del record[name]
            return items
    return []


def _entity(item: Any, name: str, text: str, ledger: Ledger) -> tuple[Entity, str]:
    """An entity, and the text that its record says it has."""
    if isinstance(item, list):
        if len(item) < 3:
            raise ValueError("an entity in a list is [start, end, type]")
        item = dict(zip(("start", "end", "label"), item, strict=False))
    given = _take(item, "id")
    spans = _spans(item)
    entity = Entity(name if given is None else _id(given), _type(item), spans, _confidence(item))
    mention = _take(item, "text")
    _take(item, "token_start")  # Prodigy gives the same place twice.
    _take(item, "token_end")
    _count_the_rest(item, ledger)
    return entity, covered_text(text, spans) if mention is None else str(mention)


def _spans(item: Record) -> tuple[Span, ...]:
    for start, end in _OFFSETS:
        if start in item:
            return _whole_numbers([(item.pop(start), item.pop(end))])
    if not (spans := _whole_numbers(item.pop("spans"))):
        raise ValueError("an entity needs a span")
    return spans


def _whole_numbers(pairs: Any) -> tuple[Span, ...]:
    spans = [(start, end) for start, end in pairs]
    if not all(type(at) in (int, float) and at % 1 == 0 for span in spans for at in span):
        raise ValueError("offsets must be whole numbers")
    return tuple((int(start), int(end)) for start, end in spans)


def _in_order(record: Record, name: str, text: str) -> tuple[Span, ...]:
    """Our own lists of spans. Another tool's field of the same name is left."""
    pairs = record.get(name)
    if not (pairs and isinstance(pairs, list) and isinstance(pairs[0], list)):
        return ()
    spans = _whole_numbers(record.pop(name))
    bounds = [0, *(offset for span in spans for offset in span), len(text)]
    if bounds != sorted(bounds):
        raise ValueError(f"the {name} must be in order, and inside the text")
    return spans


def _type(item: Record) -> str:
    given = _take(item, "type", "label", "labels", "entity_group")
    if given is None:
        raise KeyError("type")
    if isinstance(given, list):
        if len(given) != 1:
            raise ValueError(f"an annotation has one type, not {given}")
        [given] = given
    return type_name(given)


def _confidence(item: Record) -> float | None:
    value = _take(item, "confidence")
    if value is not None and not 0 <= value <= 1:
        raise ValueError("a confidence lies between 0 and 1")
    return value


def _relation(item: Record, by_spans: dict[tuple[Span, ...], str]) -> Relation:
    if "head_span" in item:  # Prodigy names the two entities by their places.
        places = [_spans(dict(item[end])) for end in ("head_span", "child_span")]
        source, target = (by_spans.get(spans, f"at {spans[0][0]}") for spans in places)
    else:
        names = ("from_id", "to_id") if "from_id" in item else ("source", "target")
        source, target = (_id(item[name]) for name in names)
    first, second = map(type_name, item.get("roles") or ("Arg1", "Arg2"))
    return Relation(_type(item), source, target, (first, second), _confidence(item))
