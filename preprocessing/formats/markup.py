"""What the XML formats share: streaming their records, and the text of marked-up prose."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from preprocessing import files
from preprocessing.errors import InputError

Element = Any  # lxml has no type annotations.
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PROLOGUE = re.compile(r"<!--.*?-->|<\?.*?\?>", re.DOTALL)
_FIRST_TAG = re.compile(r"<([A-Za-z][\w.:-]*)")
# A formula is often given twice, the second time in TeX. Tables and figures are no part of a line.
_NOT_PROSE = ("annotation", "annotation-xml", "tex-math", "table-wrap", "fig")
_SET_APART = ("p", "title", "label", "list-item", "break", "xref")


def root(head: str) -> str:
    """The name of the first element in the start of a file."""
    match = _FIRST_TAG.search(_PROLOGUE.sub("", head))
    return match[1] if match else ""


def allowed(text: str) -> str:
    """`text` with a space for each character that XML cannot hold, so that its offsets stay."""
    return _NOT_XML.sub(" ", text)


def records(file: files.File, roots: Collection[str], tags: Collection[str]) -> Iterator[Element]:
    """Stream the elements that have one of `tags`. Each is dropped once the next is asked for."""
    from lxml import etree

    found = root("\n".join(files.head_lines(file)))
    if found not in roots:
        wanted = " or ".join(f"<{name}>" for name in roots)
        raise InputError(f"{file}: expected XML that begins with {wanted}")
    with files.open_bytes(file) as stream:
        # Entities in other files are never fetched.
        events = etree.iterparse(
            stream, tag=tags, resolve_entities="internal", huge_tree=True, remove_comments=True
        )
        try:
            for _, element in events:
                yield element
                element.clear()
                while element.getparent() is not None and element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError.at(file, error.lineno, f"bad XML: {error.msg}") from None


def prose(element: Element) -> str:
    """An element's text on one line. `10<sup>5</sup>` reads 10^5, and not 105."""
    pieces: list[str] = []
    _gather(element, pieces)
    return " ".join("".join(pieces).split())


def _gather(element: Element, pieces: list[str]) -> None:
    if element.text:
        pieces.append(element.text)
    for child in element:
        name = child.tag.rpartition("}")[2] if isinstance(child.tag, str) else None
        before = pieces[-1][-1] if pieces else " "
        if name == "sup" and before.isdigit():
            pieces.append("^")
        elif name in _SET_APART and before not in "([":
            pieces.append(" ")
        if name and name not in _NOT_PROSE:
            _gather(child, pieces)
            if name == "msup" and len(child) == 2 and len(child[1]) == 0 and child[1].text:
                pieces.insert(-1, "^")
        if child.tail:
            pieces.append(child.tail)
