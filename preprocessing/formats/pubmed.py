"""NLM's PubMed XML. A document is an article's title and abstract, a line for each section."""

from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document
from preprocessing.formats import markup
from preprocessing.ledger import Ledger

ROOTS = ("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet")
_TITLES = (".//ArticleTitle", ".//VernacularTitle", ".//BookTitle")


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    tags = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")
    for element in markup.records(file, ROOTS, tags):
        if element.tag == "DeleteCitation":
            for pmid in element:
                ledger.note("Skipped notices that an article was deleted", pmid.text)
            continue
        name = _name(element) or f"{files.stem(file)}-{element.sourceline}"
        titles = (markup.prose(title) for path in _TITLES for title in element.iterfind(path))
        abstracts = element.findall(".//Abstract") + element.findall(".//OtherAbstract")
        ledger.note("Skipped second abstracts, such as translations", name, len(abstracts[1:]))
        sections = abstracts[0].iterfind("AbstractText") if abstracts else ()
        lines = [next(filter(None, titles), ""), *map(markup.prose, sections)]
        yield Document(name, "\n".join(filter(None, lines)))


def _name(article: markup.Element) -> str:
    """The PMID. Later versions of an article are named as PubMed names them: 123.2."""
    pmid = article.find(".//PMID")
    if pmid is None:
        return ""
    number, version = (pmid.text or "").strip(), pmid.get("Version", "1")
    return number if version == "1" else f"{number}.{version}"
