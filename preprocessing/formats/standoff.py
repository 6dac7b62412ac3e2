"""Standoff annotation: BioNLP-ST's .txt, .a1 and .a2, and brat's .txt and .ann."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from preprocessing import files
from preprocessing.document import Document, Entity, Relation, one_line
from preprocessing.errors import Faults, InputError
from preprocessing.formats.offsets import Mark, fitting

_ENTITY = re.compile(
    r"(T\S*)\s+(\S+)\s+(\d{1,12}\s+\d{1,12}(?:\s*;\s*\d{1,12}\s+\d{1,12})*)\s+(.*)"
)
_RELATION = re.compile(r"R\S*\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)")
_EQUIVALENCE = re.compile(r"\*\s+\S+((?:\s+\S+){2,})")
_UNUSED = re.compile(r"(?:[AMNE]\d+|#\S*)(?:\s.*)?")  # Attributes, links, events and notes.
_LAYOUT = ("Title", "Paragraph")
# The organisers' scorer drops a prediction that has the id of certain gold events.
_FIRST_RELATION = 1001

Line = tuple[files.File, int, str]


def read(text: files.File, annotations: Sequence[files.File], faults: Faults = None) -> Document:
    given = any(files.suffix(file) == ".a1" for file in annotations)
    document = Document(files.stem(text), files.read_text(text), entities_given=given)
    return annotate(document, annotations, faults)


def annotate(
    document: Document, annotations: Sequence[files.File], faults: Faults = None
) -> Document:
    """Add the files' entities, relations and equivalences to a document."""
    marks: list[Line] = []
    links: list[Line] = []
    for file in annotations:
        for number, raw in files.read_lines(file):
            line = raw.strip()
            if line and not _UNUSED.fullmatch(line):
                (marks if line[0] == "T" else links).append((file, number, line))
    text, entities = _entities(document, marks, faults)
    relations, classes = _links(links, {entity.id for entity in entities})
    return replace(
        document,
        text=text,
        entities=entities,
        relations=document.relations + relations,
        equivalences=document.equivalences + classes,
    )


def _entities(
    document: Document, lines: Iterable[Line], faults: Faults
) -> tuple[str, tuple[Entity, ...]]:
    entities = {entity.id: entity for entity in document.entities}
    marks = []
    for file, number, line in lines:
        if not (match := _ENTITY.fullmatch(line)):
            raise InputError.at(file, number, "expected an entity such as `T1 Habitat 0 4 soil`")
        name, kind, offsets, mention = match.groups()
        if kind in _LAYOUT and files.suffix(file) == ".a1":
            continue
        numbers = [int(n) for n in re.findall(r"\d+", offsets)]
        entity = Entity(name, kind, tuple(zip(numbers[::2], numbers[1::2], strict=True)))
        if entities.setdefault(name, entity) != entity:
            raise InputError.at(file, number, f"{name} already names another entity")
        marks.append(Mark(file, number, entity.spans, mention))
    # An editor that saves the text with CRLF leaves behind offsets that count each break once.
    text = fitting([document.text, document.text.replace("\r\n", "\n")], marks, faults)
    return text, tuple(entities.values())


def _links(
    lines: Iterable[Line], known: set[str]
) -> tuple[tuple[Relation, ...], tuple[tuple[str, ...], ...]]:
    relations, classes = [], []
    for file, number, line in lines:
        if match := _RELATION.fullmatch(line):
            kind, first_role, source, second_role, target = match.groups()
            relations.append(Relation(kind, source, target, (first_role, second_role)))
            names = [source, target]
        elif match := _EQUIVALENCE.fullmatch(line):
            names = match[1].split()
            classes.append(tuple(names))
        else:
            cause = "expected an entity (T), a relation such as `R1 Type Arg1:T1 Arg2:T2`, or `*`"
            raise InputError.at(file, number, cause)
        if unknown := [name for name in names if name not in known]:
            raise InputError.at(file, number, f"there is no entity {unknown[0]}")
    return tuple(relations), tuple(classes)


def _ids(document: Document) -> dict[str, str]:
    names = [entity.id for entity in document.entities]
    if all(re.fullmatch(r"T\d+", name) for name in names):
        return {name: name for name in names}
    return {name: f"T{number}" for number, name in enumerate(names, 1)}


def entity_lines(document: Document) -> str:
    ids = _ids(document)
    return "".join(
        f"{ids[e.id]}\t{e.type} {';'.join(f'{start} {end}' for start, end in e.spans)}\t"
        f"{one_line(document.mention(e))}\n"
        for e in document.entities
    )


def relation_lines(document: Document) -> str:
    ids = _ids(document)
    lines = [
        f"R{number}\t{r.type} {r.roles[0]}:{ids[r.source]} {r.roles[1]}:{ids[r.target]}\n"
        for number, r in enumerate(document.relations, _FIRST_RELATION)
    ]
    lines += [f"*\tEquiv {' '.join(ids[n] for n in names)}\n" for names in document.equivalences]
    return "".join(lines)


def render(document: Document) -> dict[str, str]:
    return {".txt": document.text, ".a1": entity_lines(document), ".a2": relation_lines(document)}


def render_brat(document: Document) -> dict[str, str]:
    """Confidences are written as notes, which brat shows on hovering."""
    ids = _ids(document)
    rated = [(ids[e.id], e.confidence) for e in document.entities]
    rated += [(f"R{n}", r.confidence) for n, r in enumerate(document.relations, _FIRST_RELATION)]
    notes = "".join(
        f"#{number}\tAnnotatorNotes {name}\tconfidence {confidence}\n"
        for number, (name, confidence) in enumerate(rated, 1)
        if confidence is not None
    )
    return {
        ".txt": document.text,
        ".ann": entity_lines(document) + relation_lines(document) + notes,
    }
