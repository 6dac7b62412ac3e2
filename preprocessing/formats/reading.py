"""Reading any corpus: a file, a folder, a zip or a pipe, in whichever formats it holds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from preprocessing import files, pipes
from preprocessing.document import Document
from preprocessing.errors import Faults, InputError, report
from preprocessing.formats import conll, ddi, i2b2, jsonl, pubmed, pubtator, standoff

_STANDOFF = (".a1", ".a2", ".ann")
_COLUMNS = (".conll", ".bio", ".iob", ".iob2", ".bioes")
_READABLE = (".txt", ".tsv", ".xml", ".jsonl", ".pubtator", *_COLUMNS)
_XML_ROOT = re.compile(r"<([A-Za-z][\w.:-]*)")
_XML_START = re.compile(r"\s*<(\?xml |(!DOCTYPE )?PubmedArticleSet)")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def read(path: files.Stored, faults: Faults = None, skipped: Faults = None) -> Iterator[Document]:
    """Stream the documents at `path`.

    Wrong offsets are raised, or collected in `faults`. In a folder or zip, the error of a file that
    cannot be read is raised, or collected in `skipped` while the other files go on.
    """
    if isinstance(path, Path) and pipes.is_pipe(path):
        with pipes.opened(path) as pipe:
            yield from _read_alone(pipe, faults)
        return
    found = files.walk(path)
    named = found == [path]
    if named:
        found, skipped = _with_companions(path), None
    texts = {_key(file) for file in found if files.suffix(file) == ".txt"}
    annotations: dict[tuple[str, str], list[files.File]] = defaultdict(list)
    for file in found:
        if files.suffix(file) in _STANDOFF:
            annotations[_key(file)].append(file)
            if _key(file) not in texts:
                lacking = f"{file}: its text, {files.stem(file)}.txt, is not beside it"
                report(InputError(lacking), skipped)
    concepts = _concept_files(found)

    readable = [file for file in found if files.suffix(file) in _READABLE] or found * named
    if not readable:
        raise InputError(f"{path}: no file here ends in {', '.join(_READABLE)}")
    for file in readable:
        is_text = files.suffix(file) == ".txt"
        try:
            if is_text and _key(file) in annotations:
                yield standoff.read(file, annotations[_key(file)], faults)
            elif is_text and concepts:
                if files.stem(file) in concepts:
                    yield i2b2.read(file, concepts[files.stem(file)], faults)
                elif "unannotated" not in _key(file)[0].lower() and not _is_paperwork(file):
                    raise InputError(f"{file}: there is no {files.stem(file)}.con for this note")
            elif named or not _is_paperwork(file):
                yield from _read_alone(file, faults)
        except InputError as error:
            report(error, skipped)
        except OSError as error:
            report(InputError(f"{file}: {error.strerror}"), skipped)


def _key(file: files.File) -> tuple[str, str]:
    return str(file)[: -len(file.name)], files.stem(file)


def _is_paperwork(file: files.File) -> bool:
    return files.stem(file).upper() in ("README", "LICENSE", "LICENCE")


def _with_companions(file: files.Stored) -> list[files.Stored]:
    """A text or an annotation file, with the others of the same name beside it."""
    paired = (".txt", ".con", *_STANDOFF)
    if not isinstance(file, Path) or files.suffix(file) not in paired:
        return [file]
    others = (file.with_name(files.stem(file) + end) for end in paired if end != files.suffix(file))
    return [file, *(other for other in others if other.is_file())]


def _concept_files(found: list[files.Stored]) -> dict[str, files.File]:
    """i2b2 keeps its .con files in another folder than the notes, so they pair by name alone."""
    notes = {files.stem(file) for file in found if files.suffix(file) == ".txt"}
    concepts: dict[str, files.File] = {}
    for file in found:
        if files.suffix(file) == ".con":
            name = files.stem(file)
            if name not in notes:
                raise InputError(f"{file}: there is no {name}.txt; give the folder that holds both")
            if concepts.setdefault(name, file) is not file:
                raise InputError(f"{file}: {concepts[name]} has the same name")
    return concepts


def _read_alone(file: files.File, faults: Faults) -> Iterator[Document]:
    ending, head = files.suffix(file), files.head(file)
    unnamed = ending not in _READABLE or ending == ".txt"
    if ending == ".xml" or (unnamed and _XML_START.match(head)):
        return _read_xml(file, head, faults)
    if ending == ".jsonl" or (unnamed and _JSON_START.match(head)):
        return jsonl.read(file, faults)
    first = list(islice(filter(str.strip, re.split(r"[\r\n]", head)), 10))
    if ending == ".pubtator" or any(pubtator.PASSAGE.fullmatch(line) for line in first[:1]):
        return pubtator.read(file, faults)
    if ending in _COLUMNS or _looks_like_columns(first):
        return conll.read(file)
    if ending == ".tsv":
        return pubmed.read_tsv(file)
    return iter([Document(files.stem(file), files.read_text(file))])


def _looks_like_columns(lines: list[str]) -> bool:
    """Most lines end in a tag, and not all in a bare letter, as "vitamin B" does."""
    last = [line.split()[-1] for line in lines if len(line.split()) > 1]
    tags = [word for word in last if conll.TAG.fullmatch(word)]
    return len(tags) > max(1, len(lines) / 2) and any(tag == "O" or "-" in tag for tag in tags)


def _read_xml(file: files.File, head: str, faults: Faults) -> Iterator[Document]:
    root = match[1] if (match := _XML_ROOT.search(head)) else ""
    if root == "PubmedArticleSet":
        return pubmed.read_xml(file)
    if root == "document":
        return iter([ddi.read(file, faults)])
    raise InputError(f"{file}: neither PubMed's <PubmedArticleSet> nor DDI's <document>, in UTF-8")
