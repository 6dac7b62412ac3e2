"""The part of a token's features that training leaves alone: pretrained vectors, and its shape.

A short form that its document defines has the vectors of its long form.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cwblstm import features
from cwblstm.batches import Encoder, Vocabularies
from cwblstm.features import Example, Prepared
from cwblstm.tuned.settings import TunedSettings
from preprocessing import abbreviations, bio
from preprocessing.abbreviations import Phrase
from preprocessing.document import Document
from preprocessing.tokens import fold
from preprocessing.vectors import table
from theano_backend.parameters import Arrays

_SHAPES = (str.isupper, str.istitle, str.islower, str.isdigit, str.isalpha)


def _as_in_a_title(word: str) -> str:
    return word.capitalize() if word.islower() and len(word) > 3 else word


_CASES = (str.lower, str.lower, str.upper, str.upper, _as_in_a_title)


@dataclass(frozen=True)
class ExpandedExample(Example):
    """`long_forms` pairs the place of each token of a short form with its long form.

    `inner_tags` are those of the innermost entities, where `tags` are those of the outermost.
    """

    long_forms: tuple[tuple[int, Phrase], ...] = ()
    inner_tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Expansion:
    """Prepares a document as the paper does, and finds what its short forms stand for."""

    with_pos: bool = True
    any_case: bool = False

    def __call__(self, document: Document) -> Prepared:
        examples = features.prepare(document, self.with_pos).examples
        words = [example.words for example in examples]
        defined = abbreviations.definitions(words, self.any_case)
        long_forms: list[dict[int, Phrase]] = [{} for _ in examples]
        for short, place in abbreviations.occurrences(words, defined):
            sentence, first, stop = defined[short]
            for token in range(place.first, place.stop):
                long_forms[place.sentence].setdefault(token, tuple(words[sentence][first:stop]))
        inner = bio.to_tags([e.spans for e in examples], document.entities, innermost=True)
        expanded: list[Example] = [
            ExpandedExample(e.spans, e.words, e.pos, e.tags, tuple(found.items()), inner_tags)
            for e, found, inner_tags in zip(examples, long_forms, inner, strict=True)
        ]
        return Prepared(document, expanded)


def recased(examples: Sequence[Example], share: float, rng: np.random.Generator) -> list[Example]:
    """The sentences, with a random share of them in lower case, in capitals or in title case."""
    changed = list(examples)
    for n in np.flatnonzero(rng.random(len(examples)) < share):
        case = _CASES[rng.integers(len(_CASES))]
        changed[n] = replace(examples[n], words=list(map(case, examples[n].words)))
    return changed


def long_forms_of(example: Example) -> tuple[tuple[int, Phrase], ...]:
    return example.long_forms if isinstance(example, ExpandedExample) else ()


def frozen_size(tables: Sequence[str]) -> int:
    return sum(table.load(name).size for name in tables) + 1 + len(_SHAPES)


def frozen_features(tables: Sequence[str], tokens: Sequence[tuple[str, Phrase]]) -> np.ndarray:
    """A row for each (word, its long form if any). A long form's last word counts for half."""
    folded = [fold(word) for word, _ in tokens]
    blocks = []
    for vectors in map(table.standard, tables):
        block = vectors.rows_or_zeros(folded)
        for n, (_, long_form) in enumerate(tokens):
            if long_form:
                rows = vectors.rows_or_zeros(
                    [fold(word) for word in long_form if word[0].isalnum()]
                )
                block[n] = (rows.mean(axis=0) + rows[-1]) / 2
        blocks.append(block)
    flags = [[bool(long_form), *(test(word) for test in _SHAPES)] for word, long_form in tokens]
    return np.hstack([*blocks, np.array(flags, np.float32).reshape(-1, 1 + len(_SHAPES))])


class FrozenEncoder(Encoder):
    """Adds each token's frozen features to a batch."""

    def __init__(
        self, examples: Sequence[Example], known: Vocabularies, settings: TunedSettings
    ) -> None:
        super().__init__(examples, known, settings.architecture)
        self._frozen = frozen_features(settings.frozen, list(self.distinct))

    def tokens(self, example: Example) -> list[tuple[str, Phrase]]:
        long_forms = dict(long_forms_of(example))
        return [(word, long_forms.get(n, ())) for n, word in enumerate(example.words)]

    def token_features(self, spellings: np.ndarray) -> Arrays:
        return {"frozen": self._frozen[spellings]}
