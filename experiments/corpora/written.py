"""Model-labelled sentences, which show what the corpora lack. `sentences/README.md` has more."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path

import tomli

from bgru_attention.schema import LIVES_IN
from preprocessing import files
from preprocessing.document import Document, Entity, Relation, Span
from preprocessing.splits import Documents

FOLDER = Path(__file__).with_name("sentences")
_TYPES = (
    dict.fromkeys("abcd", "Bacteria")
    | dict.fromkeys("1234", "Habitat")
    | dict.fromkeys("89", "Geographical")
    | dict.fromkeys("xyz", "Disease")
)
_SENTENCES_A_DOCUMENT = 30  # The regression weighs a long document's pairs less.
_DISEASE_FILLINGS = 20
_SLOT = re.compile(r"\{(\w)(?::([^}]+))?\}")
_INNER = re.compile(r"\[([^]]+)\]")


def _lines(name: str) -> list[str]:
    return [line for _, line in files.read_lines(FOLDER / name) if not line.startswith("#")]


@cache
def names() -> dict[str, list[str]]:
    """By type."""
    return tomli.loads(files.read_text(FOLDER / "names.toml"))


class _Writer:
    """Makes a document of lines. `name_for` gives a name of a type, for a slot that has none."""

    def __init__(self, name_for: Callable[[str], str], nested: bool) -> None:
        self._name_for = name_for
        self._nested = nested
        self._text = ""
        self._entities: list[Entity] = []
        self._relations: list[Relation] = []
        self._sentences: list[Span] = []

    def document(self, name: str, lines: Sequence[str]) -> Document:
        for line in lines:
            self._add_sentence(line)
        marks = tuple(self._entities), tuple(self._relations)
        return Document(name, self._text, *marks, sentences=tuple(self._sentences))

    def _add_sentence(self, line: str) -> None:
        pattern, _, true_pairs = line.partition(" =>")
        start, done, ids = len(self._text), 0, {}
        for slot in _SLOT.finditer(pattern):
            self._text += pattern[done : slot.start()]
            kind = _TYPES[slot[1]]
            ids[slot[1]] = self._add_mention(kind, slot[2] or self._name_for(kind))
            done = slot.end()
        sentence = self._text[start:] + pattern[done:]
        self._text = f"{self._text[:start]}{sentence[0].upper()}{sentence[1:]}\n"
        self._sentences.append((start, start + len(sentence)))
        for pair in true_pairs.split():
            link = Relation(LIVES_IN.type, ids[pair[0]], ids[pair[1]], LIVES_IN.roles)
            self._relations.append(link)

    def _add_mention(self, kind: str, marked: str) -> str:
        start = len(self._text)
        self._text += _INNER.sub(r"\1", marked)
        if self._nested and (inner := _INNER.search(marked)):
            first = start + inner.start()
            self._add_entity(kind, (first, first + len(inner[1])))
        return self._add_entity(kind, (start, len(self._text)))

    def _add_entity(self, kind: str, span: Span) -> str:
        self._entities.append(Entity(f"T{len(self._entities) + 1}", kind, (span,)))
        return self._entities[-1].id


def _documents(
    prefix: str, lines: Sequence[str], name_for: Callable[[str], str], nested: bool = False
) -> Documents:
    return tuple(
        _Writer(name_for, nested).document(f"{prefix}-{n}", lines[n : n + _SENTENCES_A_DOCUMENT])
        for n in range(0, len(lines), _SENTENCES_A_DOCUMENT)
    )


@cache
def train(fillings: int, nested: bool = False) -> Documents:
    """Each pattern, filled so many times. With `nested`, inner habitats are entities too."""
    rng, lines = random.Random(0), _lines("train.txt") * fillings
    return _documents("written", lines, lambda kind: rng.choice(names()[kind]), nested)


@cache
def diseases() -> Documents:
    """Sentences in which each disease is named about twice."""
    every = names()["Disease"]
    shuffled = cycle(random.Random(0).sample(every, len(every)))
    return _documents(
        "diseases", _lines("diseases.txt") * _DISEASE_FILLINGS, lambda _: next(shuffled)
    )


@cache
def test() -> Documents:
    """A document for each sentence."""
    lines = enumerate(_lines("test.txt"), 1)
    return tuple(_Writer(str, False).document(f"test-{n}", [line]) for n, line in lines)
