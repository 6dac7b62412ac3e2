"""PubTator: `ID|t|title`, `ID|a|abstract`, then a line a mention.

Offsets index the title, a space and the abstract.
"""

import re
from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document, Entity, one_line
from preprocessing.errors import InputError
from preprocessing.formats.checking import Mark, best_reading, with_marks
from preprocessing.ledger import Ledger

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"\s+(\d{1,12})\s+(\d{1,12})[ \t](.*)")
_CONCEPT_RELATION = re.compile(r"\s+[A-Za-z]\S*\s+\S+\s+\S+.*")


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    """Concept ids, and relations between concepts, are counted and not read."""
    lines: list[tuple[int, str]] = []
    for number, line in files.read_lines(file):
        if lines and (passage := PASSAGE.fullmatch(line)) and passage[2] == "t":
            yield _document(file, lines, ledger)
            lines = []
        if line.strip():
            lines.append((number, line.lstrip()))
    if lines:
        yield _document(file, lines, ledger)


def _document(file: files.File, lines: list[tuple[int, str]], ledger: Ledger) -> Document:
    if not (title := PASSAGE.fullmatch(lines[0][1])) or title[2] != "t":
        raise InputError.at(file, lines[0][0], "expected `ID|t|title`")
    name, abstract = title[1].strip(), ""
    marks: list[Mark] = []
    for number, line in lines[1:]:
        passage = PASSAGE.fullmatch(line)
        if not line.startswith(name):
            raise InputError.at(file, number, "this line does not follow its `ID|t|title` line")
        if passage and passage[1].strip() == name and not abstract:
            abstract = f" {passage[3]}" if passage[3] else ""
        elif match := _MENTION.fullmatch(line, len(name)):
            start, end = int(match[1]), int(match[2])
            mention, kind, *concepts = _columns(match[3], (title[3] + abstract)[start:end])
            if not kind:
                raise InputError.at(file, number, "expected the mention's text, and then its type")
            ledger.note("Skipped concept ids", count=bool("".join(concepts).strip(" -")))
            entity = Entity(f"T{len(marks) + 1}", "_".join(kind.split()), ((start, end),))
            marks.append(Mark(file, number, entity, mention))
        elif _CONCEPT_RELATION.fullmatch(line, len(name)):
            ledger.note("Skipped relations between concepts")
        else:
            raise InputError.at(file, number, f"expected `{name} start end text type`")
    text = best_reading([title[3] + abstract, title[3].rstrip() + abstract], marks)
    return with_marks(Document(name, text), marks, ledger)


def _columns(rest: str, covered: str) -> list[str]:
    """The mention, its type, and any concept ids.

    Where spaces stand for the tabs, the mention has as many words as its offsets cover.
    """
    if "\t" in rest.strip():
        return rest.strip().split("\t")
    words, count = rest.split(), len(covered.split())
    return [" ".join(words[:count]), *(words[count:] or [""])]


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
