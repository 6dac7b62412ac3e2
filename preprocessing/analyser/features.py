"""What the POS, chunk and entity taggers see of each token.

Words are looked up in lower case, so only the shape features know about capitals. Those are kept
apart for sentences that have no capital at all, where a missing one says nothing.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from preprocessing.tokens import fold

Features = list[list[str]]
_REPEATS = re.compile(r"(.)\1+")


class Word(NamedTuple):
    form: str
    shape: str
    ending: str
    spelling: tuple[str, ...]


_EDGE = Word("<s>", "<s>", "<s>", ())


@lru_cache(maxsize=2**16)
def _word(text: str, caseless: bool) -> Word:
    form = fold(text[:40])
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in text
    )
    shape = _REPEATS.sub(r"\1", "".join(kinds))[:8]
    if caseless:
        shape = f"~{shape}"
    spelling = [f"w={form}", f"h={shape}", f"hs={shape} {form[-2:]}", f"n={min(len(form), 6)}"]
    spelling += [f"s={form[-n:]}" for n in range(1, min(len(form), 6))]
    spelling += [f"p={form[:n]}" for n in range(2, min(len(form), 5))]
    if "-" in form.strip("-"):
        spelling.append(f"t={form.rpartition('-')[2]}")
    if form != text.lower() or not text.islower():
        spelling.append(f"c={text[:40]}")
    return Word(form, shape, form[-3:], tuple(spelling))


def describe(texts: Sequence[str]) -> list[Word]:
    """A sentence's words, with two edge marks on each side."""
    caseless = "".join(texts).islower()
    return [_EDGE, _EDGE, *(_word(text, caseless) for text in texts), _EDGE, _EDGE]


def _windows(items: Sequence) -> zip:
    return zip(items, items[1:], items[2:], items[3:], items[4:], strict=False)


def for_pos(words: Sequence[Word]) -> Features:
    return [
        [
            *c.spelling,
            f"a={a.form}",
            f"b={b.form}",
            f"d={d.form}",
            f"e={e.form}",
            f"bc={b.form} {c.form}",
            f"cd={c.form} {d.form}",
            f"be={b.ending}",
            f"de={d.ending}",
            f"bh={b.shape} {c.shape}",
            f"dh={c.shape} {d.shape}",
        ]
        for a, b, c, d, e in _windows(words)
    ]


def for_chunks(words: Sequence[Word], tags: Sequence[str]) -> Features:
    padded = ["<s>", "<s>", *tags, "<s>", "<s>"]
    return [
        [
            f"a={a.form}",
            f"b={b.form}",
            f"c={c.form}",
            f"d={d.form}",
            f"e={e.form}",
            f"bc={b.form} {c.form}",
            f"cd={c.form} {d.form}",
            f"A={A}",
            f"B={B}",
            f"C={C} {c.shape}",
            f"D={D}",
            f"E={E}",
            f"AB={A} {B}",
            f"BC={B} {C}",
            f"CD={C} {D}",
            f"DE={D} {E}",
            f"ABC={A} {B} {C}",
            f"BCD={B} {C} {D}",
            f"CDE={C} {D} {E}",
            f"Bc={B} {c.form}",
            f"cD={c.form} {D}",
        ]
        for (a, b, c, d, e), (A, B, C, D, E) in zip(_windows(words), _windows(padded), strict=True)
    ]


def for_entities(spelled: Features, tags: Sequence[str], chunks: Sequence[str]) -> Features:
    """The POS tagger's features, `spelled`, with the token's tags and its noun phrase's head."""
    features, head = [], ""
    for index in reversed(range(len(spelled))):
        if chunks[index + 1 : index + 2] != ["I-NP"]:
            head = spelled[index][0] if chunks[index].endswith("NP") else ""
        features.append([*spelled[index], f"T={tags[index]} {chunks[index]}", f"H{head}"])
    return features[::-1]
