"""Which of a table's columns, or of a JSON record's fields, hold a document's id and its text."""

import re
from collections.abc import Iterable

# The first that is present names the document.
_IDS = (
    "id", "pmid", "pubmedid", "docid", "documentid", "noteid", "rowid", "uid", "pmcid", "doi",
    "index",
)  # fmt: skip
# The first of each group that is present is a line of the text.
_TEXTS = (
    ("title", "articletitle", "documenttitle", "ti"),
    ("abstract", "abstracttext", "abstractnote", "ab"),
    ("text", "fulltext", "notetext", "body", "content", "sentence", "transcription"),
)


def plain(name: str) -> str:
    """A name without its case, spaces and marks."""
    return re.sub(r"[\W_]", "", name.lower())


def _first(wanted: Iterable[str], names: Iterable[str]) -> str | None:
    given = {plain(name): name for name in reversed(list(names))}
    return next((given[name] for name in wanted if name in given), None)


def id_field(names: Iterable[str]) -> str | None:
    return _first(_IDS, names)


def text_fields(names: Iterable[str]) -> list[str]:
    names = list(names)
    return [name for group in _TEXTS if (name := _first(group, names))]
