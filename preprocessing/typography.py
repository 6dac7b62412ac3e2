"""Words as typesetting leaves them: with ligatures and soft hyphens, or broken at a line's end."""

import re
from functools import cache

from preprocessing import assets

SOFT_HYPHEN = "\u00ad"
# The right half is not consumed, since it may be broken again.
BROKEN_WORD = re.compile(
    r"(?<![\w\u00ad])([\w\u00ad]+?)([-\u2010\u00ad])([ \t]*[\r\n]\s*)(?=(\w+))"
)
_PLAIN = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", SOFT_HYPHEN: ""}
)
SUSPENDED = ("and", "or", "to")  # As in "pre- and post-natal".


@cache
def _known_words() -> frozenset[str]:
    from preprocessing import archives  # NumPy, which `convert` does without.

    return frozenset(archives.read_header(assets.FOLDER / "glove.npz")["words"])


def is_one_word(left: str, hyphen: str, right: str) -> bool:
    """Whether a hyphen at a line's end is the typesetter's, as in "mus-cular"."""
    if hyphen == SOFT_HYPHEN:
        return True
    left, right = left.translate(_PLAIN), right.translate(_PLAIN)
    if not (left + right).isalpha() or (right[0].isupper() and not (left + right).isupper()):
        return False
    known, halves = _known_words(), (left.lower(), right.lower())
    if "".join(halves) in known:
        return min(map(len, halves)) > 1
    return right not in SUSPENDED and len(left) > 1 and not all(half in known for half in halves)


def mended(word: str) -> str:
    """One token as it was before it was typeset."""

    def join(match: re.Match[str]) -> str:
        left, hyphen, _, right = match.groups()
        return left if is_one_word(left, hyphen, right) else left + hyphen

    return BROKEN_WORD.sub(join, word).translate(_PLAIN)
