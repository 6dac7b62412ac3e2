"""Training each part of the analyser from analysed sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from preprocessing.analyser import features, parser, stems, taggers
from preprocessing.document import Sentence

SETTINGS: dict[str, dict[str, Any]] = {
    "pos": {"epochs": 8, "keep": 50_000},
    "chunks": {"epochs": 8, "keep": 40_000},
    "entities": {"epochs": 8, "keep": 50_000},
    "stems": {},
    "parser": {"epochs": 12, "keep": 120_000},
}
_RAREST_TAG = 20


def train(part: str, sentences: Sequence[Sentence], path: Path, settings: dict[str, Any]) -> None:
    sentences = _without_stray_tags(sentences)
    if part == "parser":
        taggers.train(lambda: parser.examples(sentences), path, **settings)
    elif part == "stems":
        stems.train((token for sentence in sentences for token in sentence), path)
    else:
        taggers.train(lambda: _examples(part, sentences), path, **settings)


def _without_stray_tags(sentences: Sequence[Sentence]) -> list[Sentence]:
    """GDep now and then prints a piece of a word as its tag; those become NN."""
    counts = Counter(token.pos for sentence in sentences for token in sentence)
    return [
        tuple(t if counts[t.pos] >= _RAREST_TAG else t._replace(pos="NN") for t in sentence)
        for sentence in sentences
    ]


def _examples(
    part: str, sentences: Sequence[Sentence]
) -> Iterator[tuple[features.Features, list[str]]]:
    """Each sentence as it is and in lower case, since some PubMed collections have no capitals."""
    for sentence in sentences:
        tags = [token.pos for token in sentence]
        chunks = [token.chunk for token in sentence]
        for case in (str, str.lower):
            words = features.describe([case(token.text) for token in sentence])
            if part == "pos":
                yield features.for_pos(words), tags
            elif part == "chunks":
                yield features.for_chunks(words, tags), chunks
            else:
                described = features.for_entities(features.for_pos(words), tags, chunks)
                yield described, [token.entity for token in sentence]
