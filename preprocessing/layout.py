"""Telling the line breaks that end something from those that only wrap it.

A line was wrapped if the next line's first word would not have fitted on it. The width is judged
from the lines near it, so any width will do, and a long footer does no harm. The lines of a list
can be as even as that, so a run of full lines must also read like prose.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from preprocessing import typography
from preprocessing.document import Span

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_BULLET = re.compile(r"(?:[-*•·▪◦–]|\(?\d{1,2}[.)]|\(?[a-z]\))\s")
_SENTENCE_END = re.compile(r"[.?!][\"'”’)\]]*$")
_SHORT_WORD = re.compile(r"\b\w{1,3}\.$")  # Perhaps a short form, such as "St." or "E.".
_INNER_SENTENCE_END = re.compile(r"[^\W\d]{3}[.?!] +[A-Z]")
_STARTER = re.compile(r"(?:The|This|These|There|In|We|It|Our|An|To|He|She|Here|Although) ")
_FUNCTION_WORDS = frozenset(
    "a an and are as at be been between but by during for from had has have in into is its may "
    "not of on or than that the their these this to was were which with without".split()
)
_FULL = 0.8  # Of the width. In a proportional font, full lines differ by this much.
_WORDS_OF_PROSE = 6  # Terms in a list are shorter.
_WIDEST_WRAP = 400


class _Line(NamedTuple):
    """`gap` is the number of line breaks between this line and the next."""

    start: int
    end: int
    text: str
    gap: int


def _lines(text: str) -> list[_Line]:
    found = list(_LINE.finditer(text))
    following = [match.start() for match in found[1:]] + [len(text)]
    return [
        _Line(*match.span(), match[0], len(_LINE_BREAK.findall(text, match.end(), stop)))
        for match, stop in zip(found, following, strict=False)
    ]


def _dangles(line: _Line) -> bool:
    """Whether a line ends where neither a sentence nor a term can."""
    last = line.text.rsplit(maxsplit=1)[-1]
    in_capitals = len(last) > 1 and line.text.isupper()
    broken = len(last) > 1 and last[-1] in "-\u2010\u00ad" and last[-2].isalnum()
    return broken or last[-1] in ",(" or (last.lower() if in_capitals else last) in _FUNCTION_WORDS


def _ends_sentence(line: _Line) -> bool:
    return bool(_SENTENCE_END.search(line.text[-8:]))


def _opens_in_lower_case(line: _Line) -> bool:
    first = line.text.split(maxsplit=1)[0].rstrip(".,;:)-")
    return first.islower() and first[0].isalpha()


def _is_unfinished(line: _Line, following: _Line) -> bool:
    """Whether the words on either side of a break show that it falls inside a phrase."""
    first = following.text.split(maxsplit=1)[0]
    leans_back = first in _FUNCTION_WORDS and first not in ("a", "an", "the")
    return _dangles(line) or (leans_back and not _ends_sentence(line))


def _may_wrap(lines: Sequence[_Line], n: int) -> bool:
    """Whether nothing in the layout parts line n from the next: a wide gap, or a list's bullet."""
    line, following = lines[n], lines[n + 1]
    near = lines[max(n - 3, 0) : n + 5]
    if _BULLET.match(following.text) and sum(bool(_BULLET.match(each.text)) for each in near) > 1:
        return False
    if line.gap == 1:
        return True
    continues = _dangles(line) or (_opens_in_lower_case(following) and not _ends_sentence(line))
    double_spaced = all(each.gap > 1 for each in near[:-1])
    return line.gap <= 3 and (continues or (double_spaced and line.gap == 2))


def _is_full(lines: Sequence[_Line], n: int, run_width: int) -> bool:
    """`run_width` is the length of the line before, if that one was full too."""
    line, following = lines[n], lines[n + 1]
    if len(line.text) > _WIDEST_WRAP:
        return False
    lengths = sorted(len(each.text) for each in lines[max(n - 2, 0) : n + 3])
    width = max(lengths[-2], len(following.text), run_width)  # The longest may be a footer.
    reach = len(line.text) + 1 + len(following.text.split(maxsplit=1)[0])
    return reach >= _FULL * width


def _reads_like_prose(run: Sequence[_Line]) -> bool:
    """`run` is some full lines, and the one after them."""
    if all(_ends_sentence(line) and not _SHORT_WORD.search(line.text) for line in run[:-1]):
        return any(map(_opens_in_lower_case, run[1:]))  # Otherwise it has a sentence a line.
    text = " ".join(line.text for line in run)
    has_sentences = any(map(_ends_sentence, run)) or bool(_INNER_SENTENCE_END.search(text))
    has_grammar = not _FUNCTION_WORDS.isdisjoint(text.lower().split())
    return has_sentences and (has_grammar or len(run[0].text.split()) > 3)


def _wrapped(lines: Sequence[_Line]) -> list[bool]:
    """For each line but the last, whether it goes on in the next."""
    possible = [_may_wrap(lines, n) for n in range(len(lines) - 1)]
    unfinished = [may and _is_unfinished(lines[n], lines[n + 1]) for n, may in enumerate(possible)]
    wrapped: list[bool] = []
    while len(wrapped) < len(possible):
        first = stop = len(wrapped)
        while stop < len(possible) and possible[stop]:
            run_width = len(lines[stop - 1].text) if stop > first else 0
            if not (unfinished[stop] or _is_full(lines, stop, run_width)):
                break
            stop += 1
        run = lines[first : stop + 1]
        prose = stop > first and (any(unfinished[first:stop]) or _reads_like_prose(run))
        wrapped += [prose] * (stop - first)
        wrapped.append(False)
    for n, may in enumerate(possible):
        line, following = lines[n], lines[n + 1]
        if not may or _ends_sentence(line):
            continue
        long = len(line.text.split(maxsplit=_WORDS_OF_PROSE)) > _WORDS_OF_PROSE
        opens_list = line.text.endswith(":") and len(following.text.split()) < _WORDS_OF_PROSE
        if unfinished[n] or (long and not opens_list and _opens_in_lower_case(following)):
            wrapped[n] = True
        elif _STARTER.match(following.text):  # A title or a heading has ended without a stop.
            wrapped[n] = False
    return wrapped[: len(possible)]


def passages(text: str) -> Iterator[Span]:
    """The stretches that no sentence crosses: lines, joined where they were only wrapped."""
    lines = _lines(text)
    start = None
    for line, goes_on in zip(lines, [*_wrapped(lines), False], strict=False):
        start = line.start if start is None else start
        if not goes_on:
            yield start, line.end
            start = None


def unwrapped(passage: str) -> str:
    """A passage on one line, at its own length, so that offsets into it still hold.

    What breaks a word becomes soft hyphens, which the tokenisers read through.
    """
    if "\n" not in passage and "\r" not in passage:
        return passage

    def fill(match: re.Match[str]) -> str:
        left, hyphen, gap, right = match.groups()
        if right in typography.SUSPENDED and not typography.is_one_word(left, hyphen, right):
            return match[0]
        kept = typography.SOFT_HYPHEN if typography.is_one_word(left, hyphen, right) else hyphen
        return left + kept + typography.SOFT_HYPHEN * len(gap)

    return re.sub(r"[\r\n]", " ", typography.BROKEN_WORD.sub(fill, passage))
