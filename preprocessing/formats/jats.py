"""JATS, PubMed Central's XML. A document is the title, abstract and body, a paragraph a line."""

from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document
from preprocessing.formats import markup
from preprocessing.ledger import Ledger

ROOTS = ("article", "pmc-articleset")
_PARAGRAPHS = (
    "front/article-meta/title-group/article-title"
    " | (front/article-meta/abstract | body)//*[self::p or self::title]"
    "[not(ancestor::p or ancestor::table-wrap or ancestor::fig)]"
)
_NOT_READ = ".//table-wrap | .//fig | back | sub-article"


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    for number, article in enumerate(markup.records(file, ROOTS, ["article"]), 1):
        pmid = article.findtext("front/article-meta/article-id[@pub-id-type='pmid']", "").strip()
        name = pmid or (files.stem(file) if number == 1 else f"{files.stem(file)}-{number}")
        skipped = len(article.xpath(_NOT_READ))
        ledger.note("Skipped tables, figures and back matter", name, skipped)
        lines = map(markup.prose, article.xpath(_PARAGRAPHS))
        yield Document(name, "\n".join(filter(None, lines)))
