"""Annotated text as people paste it. Each layout moves the annotations along with their text."""

import re
from dataclasses import replace
from functools import partial

FOOTER = (
    "Downloaded from an invented journal for personal use only on the first day of an invented "
    "year and no other use of it is allowed without the written leave of its invented publisher "
    "who keeps all rights"
)
LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}


def edited(document, edits):
    """`edits` maps a character's offset to the text that takes its place."""
    pieces = [edits.get(n, character) for n, character in enumerate(document.text)]
    offsets = [0]
    for piece in pieces:
        offsets.append(offsets[-1] + len(piece))
    entities = tuple(
        e._replace(spans=tuple((offsets[start], offsets[end]) for start, end in e.spans))
        for e in document.entities
    )
    return replace(document, text="".join(pieces), entities=entities)


def wrapped(document, width, newline="\n", hyphenate=False):
    edits = {match.start(): newline for match in re.finditer("\n", document.text)}
    for paragraph in re.finditer(r".+", document.text):
        line_start = paragraph.start()
        for word in re.compile(r"[^ ]+").finditer(document.text, *paragraph.span()):
            if word.end() - line_start <= width or word.start() == line_start:
                continue
            cut = min(line_start + width - 1, word.end() - 4)
            letters = document.text[max(cut - 3, word.start()) : cut + 3]
            if hyphenate and re.fullmatch(r"[A-Za-z][a-z]{5}", letters):
                edits[cut], line_start = f"-{newline}{document.text[cut]}", cut
            else:
                edits[word.start() - 1], line_start = newline, word.start()
    return edited(document, edits)


def with_footer(document):
    document = wrapped(document, 72)
    return replace(document, text=f"{document.text.rstrip()}\n{FOOTER}\n")


def with_ligatures(document):
    edits = {}
    for match in re.finditer("|".join(LIGATURES), document.text):
        edits |= dict.fromkeys(range(*match.span()), "") | {match.start(): LIGATURES[match[0]]}
    return edited(document, edits)


def with_soft_hyphens(document):
    middles = (match.start() + 4 for match in re.finditer(r"[a-z]{8,}", document.text))
    return edited(document, {at: f"\u00ad{document.text[at]}" for at in middles})


LAYOUTS = {f"wrapped at {n}": partial(wrapped, width=n) for n in (20, 40, 72, 130, 250)} | {
    "wrapped with CRLF": partial(wrapped, width=80, newline="\r\n"),
    "a long footer": with_footer,
    "blank lines between": partial(wrapped, width=72, newline="\n\n"),
    "hyphenated": partial(wrapped, width=45, hyphenate=True),
    "ligatures": with_ligatures,
    "soft hyphens": with_soft_hyphens,
}
