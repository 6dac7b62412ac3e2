"""The XML of SemEval-2013 task 9. Its offsets are relative to a sentence and include their end."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from xml.etree import ElementTree

from preprocessing import files
from preprocessing.document import Document, Entity, Relation, Span, check_length
from preprocessing.errors import InputError
from preprocessing.formats import markup
from preprocessing.formats.checking import Mark, type_name, with_marks
from preprocessing.ledger import Ledger
from preprocessing.sentences import sentences_of

ROOTS = ("document",)
_OFFSETS = re.compile(r"\d{1,12}-\d{1,12}(?:;\d{1,12}-\d{1,12})*")
# The published corpus has one wrong offset: these cover " (R) -warfari" for "(R)-warfarin".
_ERRATA = {("DDI-DrugBank.d216.s16.e2", "95-98;107-114"): "96-98;107-115"}


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    for root in markup.records(file, ROOTS, ROOTS):
        yield _document(root, file, ledger)


def _document(root: markup.Element, file: files.File, ledger: Ledger) -> Document:
    """The text is the sentences in order, with a space where one has no white space after it."""
    if root.find("sentence") is None and (len(root) or (root.text or "").strip()):
        raise InputError(f"{file}: its <document> has no <sentence>, so it is not DDI's XML")
    pieces, length, offset = [" "], 0, 0
    sentences: list[Span] = []
    marks: dict[str, Mark] = {}
    relations = []
    for element in root.iterdescendants("*"):
        line, values = element.sourceline, element.attrib
        try:
            if element.tag == "sentence":
                sentence = values["text"]
                gap = "" if pieces[-1][-1].isspace() else " "
                offset = length + len(gap)
                length = offset + len(sentence)
                pieces += filter(None, [gap, sentence])
                if sentence.strip():
                    start = length - len(sentence.lstrip())
                    sentences.append((start, offset + len(sentence.rstrip())))
            elif element.tag == "entity":
                if values["id"] in marks:
                    raise ValueError(f"{values['id']} already names an entity")
                local = _spans(element, file, ledger)
                spans = tuple((offset + start, offset + end) for start, end in local)
                entity = Entity(values["id"], type_name(values["type"]), spans)
                marks[entity.id] = Mark(file, line, entity, values["text"])
            elif element.tag != "pair" or "ddi" not in values:
                ledger.note("Skipped XML elements", element.tag)
            elif values["ddi"] == "true":
                if unknown := {values["e1"], values["e2"]} - marks.keys():
                    raise ValueError(f"there is no entity {min(unknown)}")
                kind = type_name(values.get("type") or "ddi")
                relations.append(Relation(kind, values["e1"], values["e2"]))
        except KeyError as error:
            raise InputError.at(
                file, line, f"<{element.tag}> lacks its {error} attribute"
            ) from None
        except ValueError as error:
            raise InputError.at(file, line, str(error)) from None
    name, text = root.get("id", files.stem(file)), "".join(pieces[1:])
    document = Document(name, text, (), tuple(relations), sentences=tuple(sentences))
    return with_marks(document, list(marks.values()), ledger)


def _spans(entity: markup.Element, file: files.File, ledger: Ledger) -> tuple[Span, ...]:
    offsets = entity.attrib["charOffset"].replace(" ", "")
    if corrected := _ERRATA.get((entity.get("id"), offsets)):
        cause = f"the published offsets {offsets} are wrong, and are read as {corrected}"
        ledger.correct(InputError.at(file, entity.sourceline, cause))
        offsets = corrected
    if not _OFFSETS.fullmatch(offsets):
        raise ValueError(f"charOffset should read like 0-6;9-14, not {offsets!r}")
    pairs = (fragment.split("-") for fragment in offsets.split(";"))
    return tuple((int(start), int(last) + 1) for start, last in pairs)


def render(document: Document) -> dict[str, str]:
    """Sentences that an entity or a relation crosses are joined, so that nothing is lost."""
    check_length(document)
    text, name = markup.allowed(document.text), markup.allowed(document.id)
    by_id = {entity.id: entity for entity in document.entities}
    joined = bytearray(len(text))
    groups = [[e] for e in document.entities]
    for group in groups + [[by_id[r.source], by_id[r.target]] for r in document.relations]:
        start, end = min(e.start for e in group) + 1, max(e.end for e in group)
        joined[start:end] = b"\1" * (end - start)
    starts = (start for start, _ in sentences_of(document)[1:])
    cuts = [0, *(start for start in starts if not joined[start] and text[start - 1].isspace())]

    root = ElementTree.Element("document", id=name)
    nodes = [
        ElementTree.SubElement(root, "sentence", id=f"{name}.s{n}", text=text[start:end])
        for n, (start, end) in enumerate(zip(cuts, [*cuts[1:], len(text)], strict=True))
    ]
    for e in document.entities:
        n = bisect_right(cuts, e.start) - 1
        offsets = ";".join(f"{start - cuts[n]}-{end - 1 - cuts[n]}" for start, end in e.spans)
        mention = markup.allowed(document.mention(e))
        ElementTree.SubElement(
            nodes[n], "entity", id=e.id, charOffset=offsets, type=e.type, text=mention
        )
    for number, r in enumerate(document.relations):
        node = nodes[bisect_right(cuts, by_id[r.source].start) - 1]
        ElementTree.SubElement(
            node, "pair", id=f"p{number}", e1=r.source, e2=r.target, ddi="true", type=r.type
        )
    ElementTree.indent(root)
    return {
        ".xml": markup.DECLARATION + markup.allowed(ElementTree.tostring(root, "unicode")) + "\n"
    }
