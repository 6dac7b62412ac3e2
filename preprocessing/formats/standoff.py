"""Standoff annotation: BioNLP-ST's .txt, .a1 and .a2, and brat's .txt and .ann."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from preprocessing import files
from preprocessing.document import BREAK, Document, Entity, Relation, Span, one_line
from preprocessing.errors import InputError
from preprocessing.formats.checking import Mark, best_reading, with_marks
from preprocessing.ledger import Ledger

ENDINGS = (".a1", ".a2", ".ann")
_ENTITY = re.compile(
    r"(T\S*)\s+(\S+)\s+(\d{1,12}\s+\d{1,12}(?:\s*;\s*\d{1,12}\s+\d{1,12})*)\s+(.*)"
)
_LINK = re.compile(r"([RE]\S*)\s+(\S+)((?:\s+[^\s:]+:\S+)*)(?:\s+\[.*\])?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?:\s+\S+){2,})")
_CONFIDENCE = re.compile(r"#\S*\s+AnnotatorNotes\s+(\S+)\s+confidence (0\.\d+|[01](?:\.0)?)")
_UNUSED = re.compile(r"(?:[AMN]\d+|#\S*)(?:\s.*)?")
_UNUSED_KINDS = {"A": "attributes", "M": "attributes", "N": "concept ids", "#": "notes"}
_LAYOUT = ("title", "abstract", "paragraph")
# The organisers' scorer drops a prediction that has the id of certain gold events.
_FIRST_RELATION = 1001


class _Line(NamedTuple):
    file: files.File
    number: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError.at(self.file, self.number, cause)


def read(text: files.File, annotations: Sequence[files.File], ledger: Ledger) -> Document:
    given = any(files.suffix(file) == ".a1" for file in annotations)
    document = Document(files.stem(text), files.read_text(text), entities_given=given)
    return annotate(document, annotations, ledger)


def annotate(document: Document, annotations: Sequence[files.File], ledger: Ledger) -> Document:
    """Add the files' entities, relations and equivalences to a document."""
    entity_lines, link_lines, confidences = [], [], {}
    for file in annotations:
        for number, raw in files.read_lines(file):
            line = _Line(file, number, raw.strip())
            if rated := _CONFIDENCE.fullmatch(line.text):
                confidences[rated[1]] = float(rated[2])
            elif _UNUSED.fullmatch(line.text):
                ledger.note(f"Skipped {_UNUSED_KINDS[line.text[0]]}", file.name)
            elif line.text.startswith("T"):
                entity_lines.append(line)
            elif line.text:
                link_lines.append(line)
    marks = list(_marks(entity_lines, document, confidences, ledger))
    known = {entity.id for entity in document.entities} | {mark.entity.id for mark in marks}
    relations, classes = _links(link_lines, known, confidences, ledger)
    linked = replace(
        document,
        # An editor that saves the text with CRLF leaves behind offsets that count each break once.
        text=best_reading([document.text, document.text.replace("\r\n", "\n")], marks),
        relations=document.relations + relations,
        equivalences=document.equivalences + classes,
    )
    return with_marks(linked, marks, ledger)


def _marks(
    lines: Iterable[_Line], document: Document, confidences: dict[str, float], ledger: Ledger
) -> Iterator[Mark]:
    entities = {entity.id: entity for entity in document.entities}
    for line in lines:
        if not (match := _ENTITY.fullmatch(line.text)):
            raise line.error("expected an entity such as `T1 Habitat 0 4 soil`")
        name, kind, offsets, mention = match.groups()
        numbers = [int(n) for n in re.findall(r"\d+", offsets)]
        spans = tuple(zip(numbers[::2], numbers[1::2], strict=True))
        entity = Entity(name, kind, spans, confidences.get(name))
        if _is_layout(entity, document.text, line.file):
            ledger.note("Skipped spans that mark a title, abstract or paragraph", line.file.name)
        elif name not in entities:
            entities[name] = entity
            yield Mark(line.file, line.number, entity, mention)
        elif (kind, entity.start, entity.end) != _extent(entities[name]):
            raise line.error(f"{name} already names another entity")


def _extent(entity: Entity) -> tuple[str, int, int]:
    return entity.type, entity.start, entity.end


def _is_layout(entity: Entity, text: str, file: files.File) -> bool:
    """In brat, "Title" may be a real type of entity, but not one that fills whole lines."""
    if entity.type.lower() not in _LAYOUT:
        return False
    edges = text[max(entity.start - 1, 0) : entity.start] + text[entity.end : entity.end + 1]
    return files.suffix(file) == ".a1" or not edges.strip("\r\n")


def _links(
    lines: Sequence[_Line], known: set[str], confidences: dict[str, float], ledger: Ledger
) -> tuple[tuple[Relation, ...], tuple[tuple[str, ...], ...]]:
    """An event with two entities and no trigger is a relation. Other events are counted."""
    relations, classes = [], []
    link_ids = {line.text.split()[0] for line in lines}
    for line in lines:
        if link := _LINK.fullmatch(line.text):
            name, kind = link[1], link[2]
            arguments = [argument.split(":", 1) for argument in link[3].split()]
            ids = [argument for _, argument in arguments]
            is_event = name.startswith("E")
            if len(ids) == 2 and known.issuperset(ids) and not (is_event and ":" in kind):
                roles = arguments[0][0], arguments[1][0]
                relations.append(Relation(kind, ids[0], ids[1], roles, confidences.get(name)))
            elif is_event:
                ledger.note("Skipped events", line.file.name)
            elif len(ids) < 2:
                raise line.error("a relation needs two arguments: `R1 Type Arg1:T1 Arg2:T2`")
            else:
                ledger.note("Skipped relations that are not between two entities", line.file.name)
        elif equivalence := _EQUIVALENCE.fullmatch(line.text):
            ids = equivalence[2].split()
            if known.issuperset(ids):
                classes.append(tuple(ids))
            else:
                ledger.note("Skipped equivalences between events", line.file.name)
        else:
            raise line.error(
                "expected an entity (T), a relation such as `R1 Type Arg1:T1 Arg2:T2`, or `*`"
            )
        if unknown := [name for name in ids if name not in known and name not in link_ids]:
            raise line.error(f"there is no entity {unknown[0]}")
    return tuple(relations), tuple(classes)


def _ids(document: Document) -> dict[str, str]:
    names = [entity.id for entity in document.entities]
    if all(re.fullmatch(r"T\d+", name) for name in names):
        return {name: name for name in names}
    return {name: f"T{number}" for number, name in enumerate(names, 1)}


def _fragments(text: str, entity: Entity) -> list[Span]:
    """brat drops a span that holds a line break, so each line is a fragment of its own."""
    fragments = []
    for start, end in entity.spans:
        breaks = [match.start() for match in BREAK.finditer(text, start, end)]
        for first, stop in zip([start, *(at + 1 for at in breaks)], [*breaks, end], strict=True):
            piece = text[first:stop]
            if piece.strip():
                indent = len(piece) - len(piece.lstrip())
                fragments.append((first + indent, first + len(piece.rstrip())))
    return fragments or list(entity.spans)


def entity_lines(document: Document) -> str:
    ids, lines = _ids(document), []
    for entity in document.entities:
        fragments = _fragments(document.text, entity)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        mention = one_line(" ".join(document.text[start:end] for start, end in fragments))
        lines.append(f"{ids[entity.id]}\t{entity.type} {offsets}\t{mention}\n")
    return "".join(lines)


def relation_lines(document: Document) -> str:
    ids, lines = _ids(document), []
    for number, r in enumerate(document.relations, _FIRST_RELATION):
        first, second = (role.replace(":", "_") for role in r.roles)
        lines.append(f"R{number}\t{r.type} {first}:{ids[r.source]} {second}:{ids[r.target]}\n")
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
