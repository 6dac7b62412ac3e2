"""Abbreviations that a document defines as `long form (SHORT)`: Schwartz and Hearst (2003)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Phrase = tuple[str, ...]
_LONGEST_SHORT_FORM = 10  # Characters.


class Place(NamedTuple):
    """Tokens `first` up to `stop` of a sentence."""

    sentence: int
    first: int
    stop: int


def definitions(sentences: Sequence[Sequence[str]]) -> dict[Phrase, Place]:
    """Each short form, and where its first long form lies."""
    found: dict[Phrase, Place] = {}
    for number, words in enumerate(sentences):
        for bracket in (n for n, word in enumerate(words) if word == "("):
            short = _short_form(words[bracket + 1 : bracket + 2 + _LONGEST_SHORT_FORM])
            if short and (first := _long_form(words, bracket, "".join(short))) is not None:
                found.setdefault(short, Place(number, first, bracket))
    return found


def _short_form(after: Sequence[str]) -> Phrase:
    end = next((n for n, word in enumerate(after) if word in (")", ";", ",")), 0)
    text = "".join(after[:end])
    likely = 2 <= len(text) <= _LONGEST_SHORT_FORM and text[0].isalnum() and text != text.lower()
    return tuple(after[:end]) if likely else ()


def _long_form(words: Sequence[str], stop: int, short: str) -> int | None:
    """The fewest words before `stop` that hold the letters in order, and begin with the first."""
    initial, *letters = (character for character in short.lower() if character.isalnum())
    room = min(len(short) + 5, 2 * len(short))
    for n in reversed(range(stop)):
        word = words[n].lower()
        room -= word.isalnum()
        if room < 0 or word in ("(", ")", ";", ":") or word == short.lower():
            return None
        end = len(word)
        while letters and (at := word.rfind(letters[-1], 0, end)) >= 0:
            letters.pop()
            end = at
        if not letters and end and word[0] == initial:
            return n
    return None


def occurrences(
    sentences: Sequence[Sequence[str]], phrases: Iterable[Phrase]
) -> Iterator[tuple[Phrase, Place]]:
    """Every place of every phrase. Of those that start together, the longest comes first."""
    wanted, lengths = set(phrases), defaultdict(set)
    for phrase in wanted:
        lengths[phrase[0]].add(len(phrase))
    for number, words in enumerate(sentences):
        for first in (n for n, word in enumerate(words) if word in lengths):
            for length in sorted(lengths[words[first]], reverse=True):
                phrase = tuple(words[first : first + length])
                if len(phrase) == length and phrase in wanted:
                    yield phrase, Place(number, first, first + length)
