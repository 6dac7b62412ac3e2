"""Abbreviations that a document defines as `long form (SHORT)`: Schwartz and Hearst (2003)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Phrase = tuple[str, ...]
_LONGEST_SHORT_FORM = 10  # Characters.
# Without capitals to tell them apart, these are words, and not short forms.
_COMMON_WORDS = frozenset(
    "all am an and are as at be but by can did do for had has he her his if in is it its may no "
    "nor not of on one or our per so the to two up us was we who".split()
)


class Place(NamedTuple):
    """Tokens `first` up to `stop` of a sentence."""

    sentence: int
    first: int
    stop: int


def definitions(sentences: Sequence[Sequence[str]], any_case: bool = False) -> dict[Phrase, Place]:
    """Each short form, and where its first long form lies.

    A short form has a capital. With `any_case`, it need not in a text that is all in one case.
    """
    text = "".join(map("".join, sentences)) if any_case else ""
    one_case = text.islower() or text.isupper()
    found: dict[Phrase, Place] = {}
    for number, words in enumerate(sentences):
        for bracket in (n for n, word in enumerate(words) if word == "("):
            short = _short_form(words[bracket + 1 : bracket + 2 + _LONGEST_SHORT_FORM], one_case)
            if short and (first := _long_form(words, bracket, "".join(short))) is not None:
                found.setdefault(short, Place(number, first, bracket))
    return found


def _short_form(after: Sequence[str], one_case: bool) -> Phrase:
    end = next((n for n, word in enumerate(after) if word in (")", ";", ",")), 0)
    text = "".join(after[:end])
    if one_case:
        stands_out = any(map(str.isalpha, text)) and text.lower() not in _COMMON_WORDS
    else:
        stands_out = text != text.lower()
    likely = 2 <= len(text) <= _LONGEST_SHORT_FORM and text[0].isalnum() and stands_out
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
