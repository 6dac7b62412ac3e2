"""BioC, as XML or JSON, through the bioc library. It accepts any offsets, so we check them.

A document's text is its passages, each at its own offset, so annotations keep theirs.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from preprocessing import files
from preprocessing.document import LONGEST_DOCUMENT, Document, Entity, Relation, covered_text
from preprocessing.errors import InputError
from preprocessing.formats import markup
from preprocessing.formats.checking import Mark, type_name, with_marks
from preprocessing.formats.tokenised import UNTYPED
from preprocessing.ledger import Ledger

ROOTS = ("collection",)
XML_HEAD = f"{markup.DECLARATION}<collection><source>biorepro</source><date/><key/>\n"
XML_TAIL = "</collection>\n"
JSON_HEAD = '{"source": "biorepro", "date": "", "key": "", "infons": {}, "documents": [\n'
JSON_TAIL = "\n]}\n"
_EQUIVALENCE = "Equiv"

Record = Mapping[str, Any]


def read_xml(file: files.File, ledger: Ledger) -> Iterator[Document]:
    """The library's own stream keeps every element, so it is given a document at a time."""
    from bioc import biocjson, biocxml
    from lxml import etree

    for element in markup.records(file, ROOTS, ["document"]):
        for number, annotation in enumerate(element.iter("annotation")):
            annotation.set("id", annotation.get("id", f"unnamed-{number}"))  # The DTD allows none.
        for node in element.iter("node"):
            node.set("role", node.get("role", ""))
        try:
            xml = etree.tostring(element, encoding="unicode", with_tail=False)
            [decoded] = biocxml.loads(f"<collection>{xml}</collection>").documents
            name = f"{files.stem(file)}-{element.sourceline}"
            found = document(biocjson.toJSON(decoded), name, file, element.sourceline, ledger)
        except (KeyError, TypeError, ValueError) as error:
            cause = f"this BioC document lacks a part, or has a wrong one ({error})"
            raise InputError.at(file, element.sourceline, cause) from None
        yield found


def _texts(record: Record) -> Iterator[tuple[Record, list[Record]]]:
    """Each passage or sentence that has text, with the parts whose annotations may lie in it."""
    for passage in record["passages"]:
        sentences = passage.get("sentences") or []
        if passage.get("text") or not sentences:
            yield passage, [passage, *sentences]
        else:
            yield sentences[0], [passage, sentences[0]]
            yield from ((sentence, [sentence]) for sentence in sentences[1:])


def document(record: Record, name: str, file: object, line: int, ledger: Ledger) -> Document:
    """Make a document of a BioC one, in its JSON form."""
    name = str(record.get("id") or name)
    pieces: list[str] = []
    parts: list[tuple[Record, int]] = [(record, 0)]  # Each with how far its text had to move.
    length = 0
    for part, annotated in _texts(record):
        text, offset = part.get("text") or "", int(part["offset"])
        if not 0 <= offset <= length + LONGEST_DOCUMENT:
            raise ValueError(f"a passage cannot begin at {offset}")
        runs_on = bool(pieces) and not pieces[-1][-1].isspace()
        start = max(offset, length + runs_on)
        if text:
            ledger.note("Passages moved, since their offsets leave no room", name, start != offset)
            gap = "\n" + " " * (start - length - 1) if start > length else ""
            pieces.append(gap + text)
            length = start + len(text)
        parts += [(annotations, start - offset) for annotations in annotated]
    text = "".join(pieces)

    marks = _marks(parts, text, file, line, ledger)
    links = [link for part, _ in parts for link in part.get("relations") or ()]
    relations, classes = _links(links, {mark.entity.id for mark in marks}, name, ledger)
    return with_marks(Document(name, text, (), relations, classes), marks, ledger)


def _marks(
    parts: list[tuple[Record, int]], text: str, file: object, line: int, ledger: Ledger
) -> list[Mark]:
    marks: list[Mark] = []
    uses: Counter[str] = Counter()
    for part, moved in parts:
        for annotation in part.get("annotations") or ():
            infons = dict(annotation.get("infons") or {})
            places = [(int(at["offset"]), int(at["length"])) for at in annotation["locations"]]
            spans = tuple((start + moved, start + moved + length) for start, length in places)
            if not spans:
                ledger.note("Skipped annotations without a place in the text", annotation.get("id"))
                continue
            name = str(annotation.get("id") or f"unnamed-{len(marks)}")
            uses[name] += 1
            if uses[name] > 1:  # Some tools number each passage's annotations afresh.
                name += f"-{uses[name]}"
            kind = type_name(infons.pop("type", None) or UNTYPED)
            entity = Entity(name, kind, spans, _confidence(infons))
            for key in infons:
                ledger.note("Skipped concept ids and other infons", key)
            mention = annotation.get("text") or ""
            if not mention or mention == text[entity.start : entity.end]:
                mention = covered_text(text, spans)
            marks.append(Mark(file, line, entity, mention))
    return marks


def _confidence(infons: dict[str, Any]) -> float | None:
    """Take our own infon out. Another tool's may hold anything, and is left to be counted."""
    try:
        confidence = float(infons["confidence"])
    except (KeyError, TypeError, ValueError):
        return None
    return float(infons.pop("confidence")) if 0 <= confidence <= 1 else None


def _links(
    links: list[Record], known: set[str], name: str, ledger: Ledger
) -> tuple[tuple[Relation, ...], tuple[tuple[str, ...], ...]]:
    relations, classes = [], []
    for link in links:
        infons, nodes = dict(link.get("infons") or {}), link.get("nodes") or []
        kind = type_name(infons.get("type") or infons.get("relation") or "Relation")
        ids = tuple(str(node["refid"]) for node in nodes)
        if kind == _EQUIVALENCE and len(ids) > 1 and known.issuperset(ids):
            classes.append(ids)
        elif len(ids) == 2 and known.issuperset(ids):
            first, second = (
                type_name(node.get("role") or f"Arg{n}") for n, node in enumerate(nodes, 1)
            )
            relations.append(Relation(kind, ids[0], ids[1], (first, second), _confidence(infons)))
        else:
            ledger.note("Skipped relations that are not between two mentions", name)
    return tuple(relations), tuple(classes)


def _encoded(document: Document) -> Any:
    """The library's form of a document: one passage, which holds the whole text."""
    from bioc.biocjson.decoder import parse_doc

    clean = markup.allowed

    def infons(item: Entity | Relation) -> dict[str, str]:
        rated = {} if item.confidence is None else {"confidence": str(item.confidence)}
        return {"type": clean(item.type)} | rated

    def nodes(ids: tuple[str, ...], roles: tuple[str, ...]) -> list[dict[str, str]]:
        pairs = zip(ids, roles, strict=True)
        return [{"refid": clean(name), "role": clean(role)} for name, role in pairs]

    annotations = [
        {
            "id": clean(entity.id),
            "infons": infons(entity),
            "text": clean(document.mention(entity)),
            "locations": [{"offset": start, "length": end - start} for start, end in entity.spans],
        }
        for entity in document.entities
    ]
    links = [(infons(r), nodes((r.source, r.target), r.roles)) for r in document.relations]
    links += [
        ({"type": _EQUIVALENCE}, nodes(ids, ("Member",) * len(ids)))
        for ids in document.equivalences
    ]
    passage = {
        "offset": 0,
        "infons": {},
        "text": clean(document.text),
        "sentences": [],
        "annotations": annotations,
        "relations": [
            {"id": f"R{number}", "infons": about, "nodes": ends}
            for number, (about, ends) in enumerate(links, 1)
        ],
    }
    return parse_doc(
        {"id": clean(document.id), "infons": {}, "passages": [passage], "relations": []}
    )


def render_xml(document: Document) -> str:
    from bioc.biocxml.encoder import encode_document
    from lxml import etree

    return etree.tostring(encode_document(_encoded(document)), encoding="unicode") + "\n"


def render_json(document: Document) -> str:
    from bioc import biocjson

    return json.dumps(biocjson.toJSON(_encoded(document)))
