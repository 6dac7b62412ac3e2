"""What a sentence denies, in the manner of NegEx (Chapman et al., 2001): cues, and their clauses.

These are only features. The regression learns how far to trust each.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bgru_attention.tuned.clauses import CONTRASTS, FINITE_VERBS, Layout

# Words of being there, or of being found there.
_PRESENCE = (
    r"(?:detect|isolat|recover|cultur|cultivat|identif|observ|demonstrat|confirm|report|amplif"
    r"|coloni[sz]|harbou?r|contain|contaminat|infect|inhabit|occur|surviv|persist|establish|yield"
    r"|reveal|obtain|record|encounter|document|exist|resid|thriv|multipl|proliferat|associat"
    r"|indicat|retriev|discover|enumerat|locat|appear|evid|presen)\w*"
    r"|f[io]u?nd|seen?|gr[eo]w(?:n|s|th|ing)?|lives?|carr(?:y|ied|iers?|iage)|shed|positive"
    r"|reservoirs?|hosts?|sources?|habitat|traces?|show|hold|support"
)
_FILLERS = r"(?:(?:in|from|on|at|of|for|by|with|within|among|the|a|an|any|other|either) )*"
_AN_ITEM = "Ⓜ"  # Stands for each item in a clause's text, which is in lower case otherwise.
_SCOPE = 200  # Characters after a cue.
_LOOK_BACK = 12  # Tokens before a list.

_NOT_A_CUE = re.compile(
    r"\b(?:not (?:only|just|merely|un\w+|surprising\w*|shown|restricted|limited|confined)"
    r"|no (?:less|fewer|more|doubt)|or not|gram[ -]negatives?|\w+ase[ -]negative)\b"
)
_NEGATION = re.compile(
    r"(?<![\w-])(?:not|n['’]t|cannot|never|no|none|neither|nor|fail\w*|unable|inability|without"
    r"|nowhere|(?:0|zero) (?:out )?of)(?![\w-])"
)
_ABSENCE = re.compile(
    r"\b(?:absent|absence|undetect\w+|non-?detect\w+|missing|lack\w*|devoid|free (?:of|from)"
    r"|negative|sterile|unsuccessful|ruled out|exclud\w+|below (?:\S+ ){0,3}detect\w+)(?![\w-])"
)
# "No" denies the noun that follows it, and "not" the verb. These match what follows a cue.
_QUANTIFIER = re.compile(
    r"(?:no|none|neither|nor|0|zero)\b(?! (?:was|were|could|longer)\b)|not (?:a single|one)\b"
)
_OF_PRESENCE = re.compile(rf"(?:\S+ ){{0,4}}?(?:{_PRESENCE})\b")
_OF_A_SAMPLE = re.compile(
    rf"(?:of |a single |one )?(?:\S+ ){{0,2}}?(?:, )?"
    rf"(?:{_PRESENCE}|samples?|specimens?|strains?|cases?|colon(?:y|ies)|signs? of {_AN_ITEM}|dna"
    rf"|{_AN_ITEM})(?!\w)(?<!ed)(?<!seen)(?<!found)"
)
_OF_AN_ITEM = re.compile(rf"(?:\S+ ){{0,5}}?{_AN_ITEM}")
_OF_NOTHING_ELSE = re.compile(
    rf"(?:(?:was|were|did|could) )?{_FILLERS}(?:{_AN_ITEM}|\W*$|all\b|results?\b|success\b)"
)
_WITH_AN_OBJECT = re.compile(rf".*{_AN_ITEM}|\S+ (?:the|an?|any) ")
# These match what comes before a list.
_SET_ASIDE = re.compile(
    r"(?:(?:^|but |and |though |, )(?:not|never|no)|rather than|instead of|unlike|without"
    rf"|in contrast to|as opposed to) {_FILLERS}$"
)
_EXCEPTED = re.compile(rf"(?:except(?:ion)?|other than|apart from) {_FILLERS}$")
_FREE = re.compile(r"-(?:free|negative)$")

_OPENERS = CONTRASTS | {";", ":", "but", "because", "until", "when", "where", "except"}
_RELATIVES = frozenset({"which", "who", "whose"})
_GOING_ON = frozenset({"including", "such", "even", "either", "or", "nor", "however"})
_MODIFIERS = frozenset({"JJ", "VBN", "CD"})
_CLEAR = frozenset({"absence", "denied presence", "a bare denial"})


class _Cue(NamedTuple):
    """A word of denial, after so many of its clause's mentions."""

    kind: str
    after: int
    has_object: bool


class Clauses:
    """A sentence cut into clauses, with each clause's cues."""

    def __init__(self, sentence: Layout) -> None:
        self._sentence = sentence
        self._masked = list(sentence.words)
        for item in sentence.items:
            self._masked[item.first : item.stop] = [_AN_ITEM] + [""] * (item.stop - item.first - 1)
        self._starts = [0, *self._cuts()]
        self._texts = [self._text(*edges) for edges in pairwise([*self._starts, len(self._masked)])]
        self._cues = [set(_cues(text)) for text in self._texts]
        self._denies = [any(cue.kind in _CLEAR for cue in cues) for cues in self._cues]
        self._clause_of = [bisect_right(self._starts, item.first) - 1 for item in sentence.items]
        self._standing = list(map(self._standing_of, range(len(sentence.items))))

    def _text(self, first: int, stop: int) -> str:
        return " ".join(filter(None, self._masked[first:stop]))

    def _cuts(self) -> Iterator[int]:
        """The tokens that begin a clause. None lies in a list or in brackets."""
        sentence, words = self._sentence, self._sentence.words
        listed = {
            node
            for run in sentence.lists
            for node in range(sentence.items[run[0]].first, sentence.items[run[-1]].stop)
        }
        listed.update(*sentence.enumerations())
        pos = [*sentence.pos, ""]
        depth, in_relative, verbs = 0, False, 0
        for node, word in enumerate(words):
            depth = max(depth + (word == "(") - (word == ")"), 0)
            if depth or node in listed or node == 0:
                continue
            is_verb = pos[node] in FINITE_VERBS - {"VB"}
            is_relative = word in _RELATIVES or (word == "that" and pos[node + 1] in FINITE_VERBS)
            if word == ",":
                is_cut = _GOING_ON.isdisjoint(words[node - 1 : node + 2])
            elif word == "yet":
                is_cut = words[node - 1] == ","
            elif word == "and":
                is_cut = not {pos[node - 1], pos[node + 1]} <= _MODIFIERS
            else:  # A relative clause ends at its second verb.
                is_cut = word in _OPENERS or is_relative or (in_relative and is_verb and verbs > 0)
            verbs += is_verb
            if is_cut:
                in_relative, verbs = is_relative, 0
                yield node

    def _standing_of(self, number: int) -> str:
        """Whether an item is "set aside", as in "but not in milk", or "excepted". Else nothing."""
        sentence = self._sentence
        if _FREE.search(sentence.words[sentence.items[number].stop - 1]):
            return "set aside"
        first = sentence.items[sentence.list_of[number].start].first
        before = self._text(max(first - _LOOK_BACK, 0), first) + " "
        if _SET_ASIDE.search(before):
            return "set aside"
        return "excepted" if _EXCEPTED.search(before) else ""

    def features(self, source: int, target: int) -> list[str]:
        """The denials that bear on two items. Mostly, the later one's clause says what holds."""
        early, late = sorted((source, target))
        clause = self._clause_of[late]
        standings = {self._standing[early], self._standing[late]}
        if "excepted" in standings:
            is_among_denials = any(self._denies[max(clause - 2, 0) : clause + 1])
            return ["excepted from a denial" if is_among_denials else "excepted"]
        if "set aside" in standings:
            return ["denied", "set aside"]
        if self._clause_of[early] < clause and self._has_a_rival(early, clause):
            if self._denies[self._clause_of[early]]:
                return ["denied", "denied before a rival"]
            if self._denies[clause]:
                return ["a rival is denied"]
        if self._cues[clause]:
            return self._in_clause(late, clause)
        return ["followed by a denial"] if self._is_taken_back(clause) else []

    def _items_of(self, clause: int) -> range:
        return range(bisect_left(self._clause_of, clause), bisect_right(self._clause_of, clause))

    def _has_a_rival(self, item: int, clause: int) -> bool:
        """Whether a clause has an item of its own in the role that this one has."""
        items = self._sentence.items
        return any(items[n].is_source == items[item].is_source for n in self._items_of(clause))

    def _in_clause(self, late: int, clause: int) -> list[str]:
        found = set()
        for cue in self._cues[clause]:
            if cue.after > late - self._items_of(clause).start and cue.has_object:
                found.add("before a denial of something else")
            else:
                found.add(f"in a clause with {cue.kind}")
                found.update(["denied"] if cue.kind in _CLEAR else [])
        return sorted(found)

    def _is_taken_back(self, clause: int) -> bool:
        """As in "eggs were tested for A, but none was found"."""
        for following in range(clause + 1, min(clause + 4, len(self._starts))):
            if self._items_of(following):
                return False
            if self._denies[following]:
                return True
        return False


def _cues(text: str) -> Iterator[_Cue]:
    """A clause's cues. What follows each says what kind of denial it is."""
    text = _NOT_A_CUE.sub("", text)
    for cue in (*_ABSENCE.finditer(text), *_NEGATION.finditer(text)):
        rest = text[cue.end() + 1 : cue.end() + _SCOPE]
        is_bare = bool(_OF_NOTHING_ELSE.match(rest))
        is_quantifier = _QUANTIFIER.match(text, cue.start())
        if cue.re is _ABSENCE:
            kind = "absence" if is_bare else "the absence of something else"
        elif is_bare:
            kind = "a bare denial"
        elif (_OF_A_SAMPLE if is_quantifier else _OF_PRESENCE).match(rest):
            kind = "denied presence"
        else:
            kind = "a denial near a mention" if _OF_AN_ITEM.match(rest) else "another denial"
        has_object = bool(_WITH_AN_OBJECT.match(rest))
        yield _Cue(kind, text.count(_AN_ITEM, 0, cue.start()), has_object)


clauses = lru_cache(maxsize=64)(Clauses)
