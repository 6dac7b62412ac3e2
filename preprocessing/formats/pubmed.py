"""Unlabelled collections: NLM's PubMed XML, and `ID TAB text` lines. Both are streamed."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.parsers import expat

from preprocessing import files
from preprocessing.document import Document
from preprocessing.errors import InputError

# A whole cell as a spreadsheet quotes it. The csv module would also take a plain text that merely
# begins with a quotation for one.
_QUOTED = re.compile(r'(?<![^\t])"([^"]*(?:""[^"]*)*)"(?![^\t])')


def read_xml(file: files.File) -> Iterator[Document]:
    """A document an article: its PMID, and its title and abstract, a line for each section."""
    with files.open_bytes(file) as stream:
        try:
            events = ElementTree.iterparse(stream, ("start", "end"))
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag in ("PubmedArticle", "PubmedBookArticle"):
                    parts = element.findall(".//ArticleTitle")
                    parts += element.findall(".//Abstract/AbstractText")
                    text = "\n".join(" ".join("".join(part.itertext()).split()) for part in parts)
                    yield Document(element.findtext(".//PMID", "").strip(), text)
                    root.clear()
        except ElementTree.ParseError as error:
            cause = f"bad XML: {expat.ErrorString(error.code)}"
            raise InputError.at(file, error.position[0], cause) from None


def read_tsv(file: files.File) -> Iterator[Document]:
    for number, line in files.read_lines(file):
        if line.strip():
            if '"' in line:
                line = _QUOTED.sub(lambda cell: cell[1].replace('""', '"'), line)
            name, tab, text = line.partition("\t")
            if not tab:
                cause = "expected an id, a tab and the text, with no line break in it"
                raise InputError.at(file, number, cause)
            yield Document(name.strip(), text.rstrip("\t"))
