"""What a file is. Its ending decides; its start is looked at only where that leaves a choice.

The reader that is chosen must then fit the whole file. No other is tried.
"""

import json
import re
from collections.abc import Callable, Sequence

from preprocessing import files
from preprocessing.errors import InputError
from preprocessing.formats import conll, markup, medline, pubtator, tables
from preprocessing.formats.registry import PAIRED, READERS
from preprocessing.pipes import Pipe

_DECIDED = {ending: name for name, reader in READERS.items() for ending in reader.endings}
_BY_ROOT = {root: name for name, reader in READERS.items() for root in reader.roots}
_SIGNATURES = {
    b"%PDF-": "a PDF; copy its text out",
    b"PK\x03\x04": "a zip, or an Office document; name a zip .zip, and save a document as text",
    b"\x1f\x8b": "gzip data; name it .gz, or unpack it",
    b"\xfd7zXZ": "xz data; name it .xz, or unpack it",
    b"BZh91AY": "bzip2 data; name it .bz2, or unpack it",
}
_NOT_PROSE = {
    "RTF": re.compile(r"\{\\rtf"),
    "LaTeX": re.compile(r"(?:%.*\n\s*)*\\(?:documentclass|begin\{document\})"),
    "RIS": re.compile(r"TY {1,2}- "),
    "BibTeX": re.compile(r"@[A-Za-z]+\{[^\s,]*,"),
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_XML_START = re.compile(r"<\?xml|<!DOCTYPE|<!--|<html", re.IGNORECASE)
_INLINE_TAGS = ("i", "b", "u", "em", "strong", "sub", "sup")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"|\[\s*\[\s*"|\[\s*".*",\s*\{\s*"')
_LIST_LABEL = re.compile(r".*[.:)]|\W*")  # What stands before a tab in a typed list or a form.


def _refusal(file: files.File, found: str) -> InputError:
    return InputError(
        f"{file}: found {found}. We read {', '.join([*READERS, *PAIRED])}; "
        "if it is one of these, name it with --from"
    )


def is_readable(file: files.File) -> bool:
    """Whether a file in a folder has an ending that we read."""
    return files.suffix(file) in _DECIDED or files.suffix(file) in _CHOICES


def recognise(file: files.File) -> str:
    """The name of a file's format. A pipe, or a name without an ending, is taken as .txt is."""
    ending = files.suffix(file)
    if ending in _DECIDED:
        return _DECIDED[ending]
    if ending in (".tar", ".tgz"):
        raise InputError(f"{file}: is a tar archive; unpack it, and give the folder")
    if ending and ending not in _CHOICES and not isinstance(file, Pipe):
        raise _refusal(file, f"the ending {ending}, which names no format of ours")
    _refuse_binary(file)
    return _CHOICES.get(ending, _any_text)(file, files.head_lines(file))


def _refuse_binary(file: files.File) -> None:
    head = files.head(file)
    for signature, found in _SIGNATURES.items():
        if head.startswith(signature):
            raise _refusal(file, found)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError.at(file, 1, "the text is not UTF-8, but UTF-16; save it as UTF-8")
    if b"\0" in head or len(_CONTROL_BYTES.findall(head)) > max(2, len(head) / 50):
        raise _refusal(file, "binary data, or text that is not UTF-8")


def _xml(file: files.File, lines: Sequence[str]) -> str:
    root = markup.root("\n".join(lines))
    if root not in _BY_ROOT:
        raise _refusal(file, f"markup that begins with <{root}>" if root else "no XML")
    return _BY_ROOT[root]


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _json(_: files.File, lines: Sequence[str]) -> str:
    """JSON Lines is streamed. The other reader takes it too, should its first line be very long."""
    first, *others = [line for line in lines if line.strip()] or [""]
    return "jsonl" if others and _is_json(first) else "json"


def _tabbed(_: files.File, lines: Sequence[str]) -> str:
    return "conll" if conll.fits(lines) else "tsv"


def _is_markup(start: str) -> bool:
    """Prose may begin with `<i>`, or with a mark such as `<NAME>` that nothing closes."""
    if not start.startswith("<"):
        return False
    root = markup.root(start)
    closed = f"</{root}>" in start or start.count("</") > 2
    return (
        bool(_XML_START.match(start)) or root in _BY_ROOT or (closed and root not in _INLINE_TAGS)
    )


def _any_text(file: files.File, lines: Sequence[str]) -> str:
    start = "\n".join(lines).lstrip()
    filled = [line for line in lines if line.strip()]
    if _is_markup(start):
        return _xml(file, lines)
    if _JSON_START.match(start) or (len(start) > 4 and _is_json(start)):
        return _json(file, lines)
    for name, pattern in _NOT_PROSE.items():
        if pattern.match(start):
            raise _refusal(file, name)
    if filled and pubtator.PASSAGE.fullmatch(filled[0]):
        return "pubtator"
    if medline.START.match(start):
        return "medline"
    if conll.fits(lines):
        return "conll"
    return _table(file, filled) or "text"


def _table(file: files.File, lines: Sequence[str]) -> str | None:
    """A table with a header of ours is read. Any other is refused, since it might be prose."""
    if len(lines) < 2:
        return None
    header = tables.find_header(lines[:1], "\t,;")
    if header and len(header.names) > 1 and f"{header.delimiter} " not in lines[0]:
        return "csv"
    rows = [line.strip().split("\t") for line in lines]
    tabbed = sum(len(row) > 1 and not _LIST_LABEL.fullmatch(row[0]) for row in rows)
    if tabbed > 0.8 * len(rows):
        raise _refusal(file, "a table with tabs, but no column named title, abstract or text")
    for delimiter in ",;":
        names = lines[0].split(delimiter)
        is_header = len(names) > 1 and all(re.fullmatch(r'"?\w[\w ./-]{0,30}"?', n) for n in names)
        if is_header and all(line.count(delimiter) >= len(names) - 1 for line in lines):
            raise _refusal(file, "a table, but no column named title, abstract or text")
    return None


_CHOICES: dict[str, Callable[[files.File, Sequence[str]], str]] = {
    ".txt": _any_text,
    ".tsv": _tabbed,
    ".xml": _xml,
    ".json": _json,
}
