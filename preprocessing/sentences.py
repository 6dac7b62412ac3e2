"""Sentence splitting: NLTK's Punkt, trained on PubMed, with rules for lines and short forms."""

import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

from preprocessing import assets, files, layout
from preprocessing.document import Document, Span
from preprocessing.typography import SOFT_HYPHEN

FILE = "sentences.json.xz"

# Short forms that almost never end a sentence, whatever follows them.
_NEVER_FINAL = re.compile(
    r"(?<![\w.])(?:figs?|eqs?|refs?|vs|e\.g|i\.e|cf|viz|approx|dr|drs|mrs|prof|subsp|ssp|var|pv"
    r"|bv|sv|str|f\. sp|jan|feb|aug|sept?|oct)\.$",
    re.IGNORECASE,
)
# Short forms that end a sentence only before a capital: a genus ("E. coli"), or one of these.
_SHORT_FORM = re.compile(
    r"(?<![\w/-])(?:[a-z]|(?:[a-z]\.)+[a-z]|spp?|al|nos?|ca|nov|gen|etc|vol|resp|st|staph|strep"
    r"|str|ps|cl|lact|lb|lc|ent|myco|bact|inc|co|ltd)\.\)?$",
    re.IGNORECASE,
)
# Punkt takes "vitamin D. The" for an initial before a name; these words are never names.
_LETTER_THEN_STARTER = re.compile(
    r"(?<=\w\.)\s+(?=(?:The|This|These|Those|There|In|We|It|Our|An?|However|Thus|For|When|Both"
    r"|All|To|No|Here|Of|On|At|After|Although|Among)[ ,][ a-z])"
)
# Text that was tokenised and joined again, as the NCBI disease corpus was, has "P < 0. 05".
_INSIDE_NUMBER = re.compile(r"[\d=<>]\.\s+$")
# Short forms that open a name: "St. Louis encephalitis", and "Bacillus sp. Strain K2".
_BEFORE_A_NAME = re.compile(r"(?<![\w.])(?:St|Mt|Ft|Mr)\.$")
_STRAIN = re.compile(r"Strains?|Isolates?|[A-Z]+-?\d[\w-]*|ATCC|DSM|NCTC|PCC")


def sentences_of(document: Document) -> list[Span]:
    """The corpus's own sentences where it has them, and otherwise ours."""
    return list(document.sentences) or split_sentences(document.text)


def split_sentences(text: str) -> list[Span]:
    """Spans that hold all of `text` but the white space between sentences."""
    sentences: list[Span] = []
    for offset, stop in layout.passages(text):
        passage = layout.unwrapped(text[offset:stop])
        cased = not (passage.islower() or passage.isupper())
        starts = {start for start, _ in _punkt().span_tokenize(passage)}
        starts.update(match.end() for match in _LETTER_THEN_STARTER.finditer(passage))
        cuts = [0, *(start for start in sorted(starts - {0}) if _begins(passage, start, cased))]
        for start, end in zip(cuts, [*cuts[1:], len(passage)], strict=True):
            sentences.append((offset + start, offset + start + len(passage[start:end].rstrip())))
    return sentences


def _begins(passage: str, start: int, cased: bool) -> bool:
    """Whether a sentence really begins where Punkt proposes one."""
    before = passage[max(0, start - 24) : start]
    following = passage[start : start + 24].split()[0]
    if not before[-1].isspace() or _NEVER_FINAL.search(before.rstrip()):
        return False
    if following[0].isupper() and _BEFORE_A_NAME.search(before.rstrip()):
        return False
    if before.rstrip().endswith((" sp.", " spp.")) and _STRAIN.fullmatch(following.rstrip(".,;)")):
        return False
    if following[0].isdigit() and _INSIDE_NUMBER.search(before):
        return False
    if _SHORT_FORM.search(before.rstrip()):
        return following[0].isupper() and cased
    # "p53" and "mRNA" may open a sentence; in cased text, a plain lower-case word does not.
    word = normalize("NFC", following.rstrip(".,;:)").replace(SOFT_HYPHEN, ""))
    return not (cased and word.isalpha() and word.islower())


@cache
def _punkt() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    stored = json.loads(files.read_text(assets.FOLDER / FILE))
    parameters = PunktParameters()
    parameters.abbrev_types = set(stored["abbreviations"])
    parameters.collocations = {tuple(pair) for pair in stored["collocations"]}
    parameters.sent_starters = set(stored["starters"])
    parameters.ortho_context.update(stored["case"])
    return PunktSentenceTokenizer(parameters)


def train(texts: Iterable[str], path: Path, min_count: int = 5) -> None:
    """Learn Punkt's abbreviations, sentence starters and habits of case from unlabelled text."""
    from collections import Counter

    from nltk.tokenize.punkt import PunktTrainer

    text = "\n\n".join(texts)
    learned = PunktTrainer(text).get_params()
    counts = Counter(re.findall(r"\w+", text.lower()))
    stored = {
        "abbreviations": sorted(learned.abbrev_types),
        "collocations": sorted(learned.collocations),
        "starters": sorted(learned.sent_starters),
        "case": {
            word: flags
            for word, flags in sorted(learned.ortho_context.items())
            if counts[word] >= min_count
        },
    }
    files.write(path, json.dumps(stored))
