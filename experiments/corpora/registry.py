"""Every corpus, by the name under which its runs are archived. To add one, list it here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bgru_attention import schema as schemas
from experiments.corpora import Splits, bb, ner, own, samples
from preprocessing import files
from preprocessing.document import Document

Given = Path | own.OwnFiles | None  # Where the user keeps a corpus that we cannot fetch.


def _no_figures(_split: str) -> dict[str, int]:
    return {}


def _lives_in(_splits: Splits) -> schemas.Schema:
    return schemas.BB


@dataclass(frozen=True)
class Corpus:
    """What tables and verdicts need to know of a corpus.

    load: gives its splits. That of a `private` corpus takes the place that the user has given.
    paths: where each split lies as it was published, for `audit`.
    gdep: gives its splits with GDep's own parses, where there are any.
    figures: gives further counts of a split, for the table of corpora.
    source_of: names the collection that a document is from, where the corpus joins several.
    schema: gives its kinds of relation.
    article_of: names a document's article, given its id. Splits and intervals keep those whole.
    contains: the corpus whose documents are all among its own.
    papers_documents: how many the paper scored, where those are not the ones that we score.
    note: stands under every table that has a row on it.
    lacks, lacks_for_scores: what keeps any claim, or a claimed score, from being checked on it.
    """

    title: str
    load: Callable[..., Splits]
    paths: Callable[[], Mapping[str, files.Stored]] | None = None
    gdep: Callable[[], Splits] | None = None
    figures: Callable[[str], dict[str, int]] = _no_figures
    source_of: Callable[[Document], str] | None = None
    schema: Callable[[Splits], schemas.Schema] = _lives_in
    article_of: Callable[[str], str] = str
    contains: str = ""
    papers_documents: int = 0
    note: str = ""
    lacks: str = ""
    lacks_for_scores: str = ""
    private: bool = False
    invented: bool = False


def _sample(load: Callable[[], Splits]) -> Corpus:
    return Corpus(
        "sample (demonstration)",
        load,
        note="DEMONSTRATION on a small invented, model-labelled sample. "
        "It says nothing about the paper.",
        lacks="a real corpus",
        invented=True,
    )


CORPORA = {
    "bb": Corpus(
        "BB-event",
        bb.labelled,
        bb.paths,
        gdep=bb.labelled_with_gdep_parses,
        papers_documents=51,
        lacks_for_scores="the test labels, which were never published",
    ),
    "bb2019": Corpus(
        "BB-rel 2019", bb.labelled_2019, bb.paths_2019, article_of=bb.article_2019, contains="bb"
    ),
    "ddi-pairs": Corpus("DDI 2013 interactions", ner.ddi_interactions, schema=ner.ddi_schema),
    "ncbi": Corpus("NCBI disease", ner.ncbi, ner.ncbi_paths),
    "ddi": Corpus(
        "DDI 2013", ner.ddi, ner.ddi_paths, figures=ner.ddi_sentences, source_of=ner.ddi_source
    ),
    "bc5cdr": Corpus("BC5CDR", ner.bc5cdr, ner.bc5cdr_paths),
    "i2b2": Corpus("i2b2 2010", ner.i2b2, private=True),
    "mtsamples": Corpus(
        "MTSamples (stand-in)",
        ner.mtsamples,
        ner.mtsamples_paths,
        note="MTSamples stands in for i2b2 2010, which needs a licence. It is other data.",
        lacks="a licensed copy of i2b2 2010; MTSamples only stands in for it",
    ),
    "own": Corpus(
        "Yours",
        own.load,
        schema=lambda splits: schemas.of(splits.train + splits.test),
        note="These are your runs, on your corpus. They are no part of the archive.",
        lacks="the paper's corpus",
        private=True,
    ),
    "sample-biotopes": _sample(samples.biotopes),
    "sample-notes": _sample(samples.notes),
}


def load(name: str, given: Given = None) -> Splits:
    corpus = CORPORA[name]
    return corpus.load(given) if corpus.private else corpus.load()
