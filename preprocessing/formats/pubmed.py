"""Unlabelled collections: NLM's PubMed XML, and `ID TAB text` lines. Both are streamed."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.parsers import expat

from preprocessing import files
from preprocessing.document import Document
from preprocessing.errors import InputError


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
            name, tab, text = line.partition("\t")
            if not tab:
                raise InputError.at(file, number, "expected an id, a tab and the text")
            yield Document(name.strip(), text)
