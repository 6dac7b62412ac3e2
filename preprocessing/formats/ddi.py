"""The XML of SemEval-2013 task 9. Its offsets are relative to a sentence and include their end."""

import re
from bisect import bisect_right
from xml.etree import ElementTree
from xml.parsers import expat

from preprocessing import files
from preprocessing.document import Document, Entity, Relation, Span, span_fault
from preprocessing.errors import Faults, InputError, report
from preprocessing.sentences import sentences_of

_OFFSETS = re.compile(r"\d{1,12}-\d{1,12}(?:;\d{1,12}-\d{1,12})*")
# The published corpus has one wrong offset: these cover " (R) -warfari" for "(R)-warfarin".
_ERRATA = {("DDI-DrugBank.d216.s16.e2", "95-98;107-114"): "96-98;107-115"}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Element = tuple[int, str, dict[str, str]]


def _elements(file: files.File) -> list[Element]:
    found: list[Element] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, values: found.append(
        (parser.CurrentLineNumber, tag, values)
    )
    try:
        parser.Parse(files.read_text(file), True)
    except expat.ExpatError as error:
        raise InputError.at(
            file, error.lineno, f"bad XML: {expat.ErrorString(error.code)}"
        ) from None
    return found


def read(file: files.File, faults: Faults = None) -> Document:
    """The text is the sentences in order, with a space where one has no white space after it."""
    name, text, offset, sentence = files.stem(file), "", 0, ""
    sentences: list[Span] = []
    entities: dict[str, Entity] = {}
    relations = []
    for line, tag, values in _elements(file):
        try:
            if tag == "document":
                name = values.get("id", name)
            elif tag == "sentence":
                text += " " if text[-1:].strip() else ""
                offset, sentence = len(text), values["text"]
                text += sentence
                if sentence.strip():
                    sentences.append(
                        (len(text) - len(sentence.lstrip()), offset + len(sentence.rstrip()))
                    )
            elif tag == "entity":
                if values["id"] in entities:
                    raise InputError.at(file, line, f"{values['id']} already names an entity")
                local = _spans(file, line, values, sentence, faults)
                spans = tuple((offset + start, offset + end) for start, end in local)
                entities[values["id"]] = Entity(
                    values["id"], "_".join(values["type"].split()), spans
                )
            elif tag == "pair" and values.get("ddi") == "true":
                if unknown := {values["e1"], values["e2"]} - entities.keys():
                    raise InputError.at(file, line, f"there is no entity {min(unknown)}")
                relations.append(Relation(values.get("type", "ddi"), values["e1"], values["e2"]))
        except KeyError as error:
            raise InputError.at(file, line, f"<{tag}> lacks its {error} attribute") from None
    return Document(name, text, tuple(entities.values()), tuple(relations), (), tuple(sentences))


def _spans(
    file: files.File, line: int, values: dict[str, str], sentence: str, faults: Faults
) -> tuple[Span, ...]:
    offsets = values["charOffset"].replace(" ", "")
    if faults is None:  # An audit is to see the corpus as it was published.
        offsets = _ERRATA.get((values["id"], offsets), offsets)
    if not _OFFSETS.fullmatch(offsets):
        raise InputError.at(file, line, f"charOffset should read like 0-6;9-14, not {offsets!r}")
    pairs = (fragment.split("-") for fragment in offsets.split(";"))
    spans = tuple((int(start), int(last) + 1) for start, last in pairs)
    if fault := span_fault(sentence, spans, values["text"]):
        report(InputError.at(file, line, fault), faults)
    return spans


def render(document: Document) -> dict[str, str]:
    """Sentences that an entity or a relation crosses are joined, so that nothing is lost."""
    text = _NOT_XML.sub(" ", document.text)
    by_id = {entity.id: entity for entity in document.entities}
    joined = bytearray(len(text))
    groups = [[e] for e in document.entities]
    for group in groups + [[by_id[r.source], by_id[r.target]] for r in document.relations]:
        start, end = min(e.start for e in group) + 1, max(e.end for e in group)
        joined[start:end] = b"\1" * (end - start)
    starts = (start for start, _ in sentences_of(document)[1:])
    cuts = [0, *(start for start in starts if not joined[start] and text[start - 1].isspace())]

    root = ElementTree.Element("document", id=document.id)
    nodes = [
        ElementTree.SubElement(root, "sentence", id=f"{document.id}.s{n}", text=text[start:end])
        for n, (start, end) in enumerate(zip(cuts, [*cuts[1:], len(text)], strict=True))
    ]
    for e in document.entities:
        n = bisect_right(cuts, e.start) - 1
        offsets = ";".join(f"{start - cuts[n]}-{end - 1 - cuts[n]}" for start, end in e.spans)
        mention = _NOT_XML.sub(" ", document.mention(e))
        ElementTree.SubElement(
            nodes[n], "entity", id=e.id, charOffset=offsets, type=e.type, text=mention
        )
    for number, r in enumerate(document.relations):
        node = nodes[bisect_right(cuts, by_id[r.source].start) - 1]
        ElementTree.SubElement(
            node, "pair", id=f"p{number}", e1=r.source, e2=r.target, ddi="true", type=r.type
        )
    ElementTree.indent(root)
    declaration = '<?xml version="1.0" encoding="UTF-8"?>\n'
    return {".xml": declaration + ElementTree.tostring(root, "unicode") + "\n"}
