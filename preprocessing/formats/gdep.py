"""GDep's eight columns: `id token stem chunk POS entity head label`, without offsets."""

import re
from collections.abc import Iterable, Sequence

from preprocessing import files
from preprocessing.document import Sentence, Token, squeeze
from preprocessing.errors import InputError

_QUOTES = ("``", "''")
_SPACE = re.compile(r"[\s\u200b\ufeff]*")


def read(file: files.File, text: str) -> tuple[Sentence, ...]:
    """Read GDep's analysis of `text`, and find each token's offsets in it."""
    sentences, cursor, number = [], 0, 1
    for block in files.read_blocks(file):
        tokens: list[Token] = []
        for number, line in block:
            columns = line.strip().split("\t") if "\t" in line else line.split()
            if len(columns) != 8:
                raise InputError.at(file, number, f"expected 8 columns, found {len(columns)}")
            index, word, stem, chunk, pos, entity, head, label = (c.strip(" ") for c in columns)
            if index != str(len(tokens) + 1):
                raise InputError.at(file, number, f"expected token {len(tokens) + 1}, not {index}")
            if not re.fullmatch(r"-1|[0-9]{1,9}", head) or int(head) > len(block):
                raise InputError.at(file, number, f"the head {head!r} is not in this sentence")
            span = _locate(word, text, cursor)
            if span is None:
                ahead = text[cursor : cursor + 30]
                raise InputError.at(file, number, f"{word!r} is not next in the text: {ahead!r}")
            cursor = span[1]
            parent = max(int(head) - 1, -1)
            tokens.append(Token(*span, word, stem, chunk, pos, entity, parent, label))
        if _has_cycle([token.head for token in tokens]):
            raise InputError.at(file, block[0][0], "the heads of this sentence form a cycle")
        sentences.append(_one_tree(tokens))
    if _skip_space(text, cursor) < len(text):
        rest = text[cursor : cursor + 30]
        raise InputError.at(file, number, f"the parse ends before the text does, at {rest!r}")
    return tuple(sentences)


def _skip_space(text: str, cursor: int) -> int:
    match = _SPACE.match(text, cursor)
    return match.end() if match else cursor


def _locate(word: str, text: str, cursor: int) -> tuple[int, int] | None:
    """GDep rewrites `"`, and keeps or drops white space that is not ASCII inside a token."""
    start = _skip_space(text, cursor)
    if word in _QUOTES and text.startswith('"', start):
        return start, start + 1
    for character in squeeze(word):
        cursor = _skip_space(text, cursor)
        if not text.startswith(character, cursor):
            return None
        cursor += 1
    return min(start, cursor), cursor


def _has_cycle(heads: Sequence[int]) -> bool:
    reached_from = [-1] * len(heads)
    for first in range(len(heads)):
        node = first
        while node >= 0 and reached_from[node] < 0:
            reached_from[node], node = first, heads[node]
        if node >= 0 and reached_from[node] == first:
            return True
    return False


def _one_tree(tokens: list[Token]) -> Sentence:
    """A failed parse leaves many roots. Each hangs on the one before, so paths follow the text."""
    roots = [index for index, token in enumerate(tokens) if token.head < 0]
    for previous, root in zip(roots, roots[1:], strict=False):
        tokens[root] = tokens[root]._replace(head=previous)
    return tuple(tokens)


def render(sentences: Iterable[Sentence]) -> str:
    lines = []
    for sentence in sentences:
        for index, t in enumerate(sentence, 1):
            columns = (index, t.text, t.stem, t.chunk, t.pos, t.entity, t.head + 1, t.label)
            lines.append("\t".join(map(str, columns)) + "\n")
        lines.append("\n")
    return "".join(lines)
