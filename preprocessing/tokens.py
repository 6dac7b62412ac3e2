"""Two tokenisers. Both give character spans, and neither sees an annotation."""

import re
from collections.abc import Callable, Iterable, Iterator
from unicodedata import normalize

from preprocessing import layout, typography
from preprocessing.document import Document, Span, check_length
from preprocessing.sentences import sentences_of

LONGEST_SENTENCE = 2500

# Combining accents stay with their letter, and invisible characters count as white space.
# Soft hyphens inside a word are part of it.
_ACCENTS = r"\u0300-\u036f"
_BLANK = r"\s\u200b\ufeff"
_WORD = rf"[\w{_ACCENTS}]+"
_FINE = re.compile(rf"{_WORD}(?:\u00ad+{_WORD})*|[^\w\u00ad{_BLANK}][{_ACCENTS}]*")

_ALONE = r"""()\[\]{}<>,;:?!%$&#@"“”"""
_CLITIC = r"(?:['’]s?|n['’]t)(?![\w'’-])"
_COARSE = re.compile(
    rf"""\.\.\. | -- | `` | '' | [{_ALONE}] | {_CLITIC} | ^['‘] | (?<=\s)['‘]
       | (?: (?!\.\.\. | -- | '' | {_CLITIC}) [^{_BLANK}{_ALONE}] )+""",
    re.VERBOSE,
)
_CLOSERS = frozenset(")]}\"'”’")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_PIECE = re.compile(r"[^ \t\r\n]+")
_DIGIT = re.compile(r"\d")


def fine_tokens(text: str, sentence: Span) -> list[Span]:
    """Runs of letters and digits, and single marks: entities often end at a hyphen or a slash."""
    return [match.span() for match in _FINE.finditer(text, *sentence)]


def gdep_tokens(text: str, sentence: Span) -> list[Span]:
    """Penn Treebank tokens, as GDep makes them: hyphens, slashes and inner full stops join."""
    spans = [match.span() for match in _COARSE.finditer(text, *sentence)]
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        if text[start:end] not in _CLOSERS:
            if text[end - 1] == "." and text[start:end].strip("."):
                spans[index : index + 1] = [(start, end - 1), (end - 1, end)]
            break
    return spans


def given_tokens(text: str) -> Iterator[list[Span]]:
    """For text that is already tokenised: a list for each line, even an empty one."""
    for line in _LINE.finditer(text):
        yield [match.span() for match in _PIECE.finditer(text, *line.span())]


def sentence_tokens(
    document: Document, tokenise: Callable[[str, Span], list[Span]] = fine_tokens
) -> list[list[Span]]:
    """A list of tokens for each sentence that has any. An endless one is cut into pieces."""
    check_length(document)
    sentences = []
    for start, end in sentences_of(document):
        line = layout.unwrapped(document.text[start:end])
        tokens = [(start + first, start + stop) for first, stop in tokenise(line, (0, len(line)))]
        cuts = range(0, len(tokens), LONGEST_SENTENCE)
        sentences += [tokens[first : first + LONGEST_SENTENCE] for first in cuts]
    return sentences


def words_at(text: str, spans: Iterable[Span]) -> list[str]:
    """What the models read: each token as it was before typesetting, with its accents composed."""
    words = [text[start:end] for start, end in spans]
    joined = "".join(words)
    if joined.isascii() and joined.isprintable():
        return words
    return [normalize("NFC", typography.mended(word) or word) for word in words]


def fold(word: str) -> str:
    """The form under which a word has a vector: lower case, with every digit as 0."""
    return _DIGIT.sub("0", word.lower())


def folded_words(text: str) -> list[str]:
    """The runs of letters and digits, as they key the vectors that were made from fine tokens."""
    return re.findall(r"\w+", fold(text))
