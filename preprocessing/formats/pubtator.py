"""PubTator: `ID|t|title`, `ID|a|abstract`, then a line a mention.

Offsets index the title, a space and the abstract.
"""

import re
from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document, Entity, one_line
from preprocessing.errors import Faults, InputError
from preprocessing.formats.offsets import Mark, fitting

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"\s+(\d{1,12})\s+(\d{1,12})[ \t](.*)")
_CONCEPT_RELATION = re.compile(r"\s+[A-Za-z]\S*\s+\S+\s+\S+.*")


def read(file: files.File, faults: Faults = None) -> Iterator[Document]:
    """Concept ids, and relations between concepts, are not read."""
    lines: list[tuple[int, str]] = []
    for number, line in files.read_lines(file):
        if lines and (passage := PASSAGE.fullmatch(line)) and passage[2] == "t":
            yield _document(file, lines, faults)
            lines = []
        if line.strip():
            lines.append((number, line.lstrip()))
    if lines:
        yield _document(file, lines, faults)


def _document(file: files.File, lines: list[tuple[int, str]], faults: Faults) -> Document:
    if not (title := PASSAGE.fullmatch(lines[0][1])) or title[2] != "t":
        raise InputError.at(file, lines[0][0], "expected `ID|t|title`")
    name, abstract, marks, entities = title[1].strip(), "", [], []
    for number, line in lines[1:]:
        passage = PASSAGE.fullmatch(line)
        if not line.startswith(name):
            raise InputError.at(file, number, "this line does not follow its `ID|t|title` line")
        if passage and passage[1].strip() == name and not abstract:
            abstract = passage[3] and f" {passage[3]}"
        elif match := _MENTION.fullmatch(line, len(name)):
            start, end = int(match[1]), int(match[2])
            mention, kind = _mention_and_type(match[3], (title[3] + abstract)[start:end])
            if not kind:
                raise InputError.at(file, number, "expected the mention's text, and then its type")
            marks.append(Mark(file, number, ((start, end),), mention))
            entities.append(Entity(f"T{len(marks)}", kind, ((start, end),)))
        elif not _CONCEPT_RELATION.fullmatch(line, len(name)):
            raise InputError.at(file, number, f"expected `{name} start end text type`")
    text = fitting([title[3] + abstract, title[3].rstrip() + abstract], marks, faults)
    return Document(name, text, tuple(entities))


def _mention_and_type(rest: str, covered: str) -> tuple[str, str]:
    """Where spaces stand for the tabs, the mention has as many words as its offsets cover."""
    if "\t" in rest.strip():
        mention, kind, *_ = rest.strip().split("\t")
        return mention, "_".join(kind.split())
    words, count = rest.split(), len(covered.split())
    return " ".join(words[:count]), "".join(words[count : count + 1])


def held(document: Document) -> list[Entity]:
    return [entity for entity in document.entities if len(entity.spans) == 1]


def render(document: Document) -> str:
    """The title ends at the first line break, or failing that at the first full stop."""
    text, name = one_line(document.text), one_line(document.id).replace("|", "_")
    gap = re.search(r"\n(?=.)", document.text) or re.search(r"(?<=\.) (?=.)", text)
    cut = gap.start() if gap else len(text)
    lines = [f"{name}|t|{text[:cut]}", f"{name}|a|{text[cut + 1 :]}"]
    for e in held(document):
        lines.append(f"{name}\t{e.start}\t{e.end}\t{text[e.start : e.end]}\t{e.type}\t-")
    return "\n".join(lines) + "\n\n"
