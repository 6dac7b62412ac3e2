"""PubTator: `ID|t|title`, `ID|a|abstract`, then a line a mention.

Offsets index the title, a space and the abstract.
"""

import re
from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document, Entity, one_line, span_fault
from preprocessing.errors import Faults, InputError, report

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"\s+(\d{1,12})\s+(\d{1,12})[ \t](.*)")
_CONCEPT_RELATION = re.compile(r"\s+[A-Za-z]\S*\s+\S+\s+\S+.*")


def read(file: files.File, faults: Faults = None) -> Iterator[Document]:
    """Concept ids, and relations between concepts, are not read."""
    name, text, has_abstract = None, "", False
    entities: list[Entity] = []
    for number, line in files.read_lines(file):
        if not line.strip():
            continue
        passage = PASSAGE.fullmatch(line)
        if passage and passage[2] == "t":
            if name is not None:
                yield Document(name, text, tuple(entities))
            name, text, has_abstract, entities = passage[1].strip(), passage[3], False, []
            continue
        line = line.lstrip()
        if name is None or not line.startswith(name):
            raise InputError.at(file, number, "this line does not follow its `ID|t|title` line")
        if passage and passage[1].strip() == name and not has_abstract:
            text, has_abstract = f"{text} {passage[3]}" if passage[3] else text, True
        elif match := _MENTION.fullmatch(line, len(name)):
            spans = ((int(match[1]), int(match[2])),)
            mention, kind = _mention_and_type(match[3], text[slice(*spans[0])])
            if fault := span_fault(text, spans, mention):
                report(InputError.at(file, number, fault), faults)
            elif not kind:
                raise InputError.at(file, number, "the mention has no type")
            entities.append(Entity(f"T{len(entities) + 1}", kind, spans))
        elif not _CONCEPT_RELATION.fullmatch(line, len(name)):
            raise InputError.at(file, number, f"expected `{name} start end text type`")
    if name is not None:
        yield Document(name, text, tuple(entities))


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
