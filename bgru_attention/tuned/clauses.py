"""A sentence's lists and parallel clauses, read from its words, since parsers often get them wrong.

In "A was found in eggs, and B in cheese", A and cheese lie in different parts. In "A and B were
found in eggs and cheese, respectively", they have different places in their lists.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bgru_attention.candidates import Context, Mention

CONTRASTS = frozenset({"whereas", "while", "whilst", "although", "though"})
FINITE_VERBS = frozenset({"VB", "VBD", "VBP", "VBZ", "MD"})
# The words at which a sentence may part, the strongest first.
_JOINTS = {";": {";"}, "contrast": CONTRASTS, "but": {"but", "yet"}, "and": {"and", ",", "as"}}
_CONJUNCTIONS = frozenset({"and", "or", "nor", "and/or", "well"})  # The last, of "as well as".
_NOT_IN_A_LIST = CONTRASTS | {";", "but", "yet", "not", "no", "none", "never", "which", "that"}
_NOT_IN_A_LIST |= {"negative", "positive", "absent", "present", "respectively", "former", "latter"}
_LONGEST_GAP = 6  # Words between two items of a list.
_IN_A_NOUN_PHRASE = frozenset({"NN", "NNS", "NNP", "NNPS", "JJ", "DT", "CD", "VBN", "VBG"})
_LAST_OF_MANY = frozenset({"elsewhere", "anywhere", "else", "etc", "etc."})
# Noun phrases with commas between them, in the letters of `Layout._letter`.
_ENUMERATION = re.compile(r"n(?:,p?n+)+(?P<conjunct>,?&p?n+)?")


class Item(NamedTuple):
    """Tokens `first` up to `stop`: a mention, with those that it holds or that restate it."""

    first: int
    stop: int
    is_source: bool
    types: frozenset[str]


class Layout:
    """Where a sentence's mentions lie. Those of `source_type` are sources, and the rest targets.

    `lists` and `parts` are ranges of `items`. A part has both a source and a target, if it can.
    """

    def __init__(self, context: Context, source_type: str) -> None:
        self.words = [token.text.lower() for token in context.tokens]
        self.pos = [token.pos for token in context.tokens]
        self.items = self._items(context.mentions, source_type)
        self.gaps = [self._outside_brackets(a.stop, b.first) for a, b in pairwise(self.items)]
        self.lists = self._lists()
        self.joints: dict[int, str] = {}  # By the item that follows.
        self.parts = list(self._parts(range(len(self.items))))
        self._firsts = [item.first for item in self.items]
        self.list_of = [run for run in self.lists for _ in run]
        self.part_of = [part for part in self.parts for _ in part]

    def item_of(self, mention: Mention) -> int:
        return bisect_right(self._firsts, min(mention.tokens)) - 1

    def _outside_brackets(self, first: int, stop: int) -> list[int]:
        kept: list[int] = []
        opened: list[int] = []
        for node in range(first, stop):
            if self.words[node] == "(":
                opened.append(len(kept))
            elif self.words[node] != ")":
                kept.append(node)
            elif opened:
                del kept[opened.pop() :]
        return kept

    def _items(self, mentions: tuple[Mention, ...], source_type: str) -> list[Item]:
        items: list[Item] = []
        for mention in sorted(mentions, key=lambda m: (min(m.tokens), -max(m.tokens))):
            kind = mention.entity.type
            first, stop = min(mention.tokens), max(mention.tokens) + 1
            item = Item(first, stop, kind == source_type, frozenset([kind]))
            if items and (first < items[-1].stop or self._restates(items[-1], item)):
                last = items.pop()
                item = last._replace(stop=max(last.stop, stop), types=last.types | item.types)
            items.append(item)
        return items

    def _restates(self, item: Item, following: Item) -> bool:
        is_beside = self.words[item.stop : following.first] in ([], ["("])
        return is_beside and item.is_source == following.is_source

    def _link(self, gap: int) -> str:
        """What could join two neighbouring items in a list: "and", "," or ", and". Else nothing."""
        nodes = self.gaps[gap]
        words = {self.words[node] for node in nodes}
        if (
            self.items[gap].is_source != self.items[gap + 1].is_source
            or len(nodes) > _LONGEST_GAP
            or words & _NOT_IN_A_LIST
            or any(self.pos[node] in FINITE_VERBS for node in nodes)
        ):
            return ""
        marks = {",": "," in words, "and": bool(words & _CONJUNCTIONS)}
        return " ".join(mark for mark, is_there in marks.items() if is_there)

    def _lists(self) -> list[range]:
        """A comma joins items only on the way to an "and", and ", and" only after a comma."""
        links = list(map(self._link, range(len(self.gaps))))
        holds = [False] * (len(links) + 1)
        for gap in reversed(range(len(links))):
            if links[gap] == ", and":
                holds[gap] = gap > 0 and links[gap - 1] == ","
            else:
                holds[gap] = links[gap] == "and" or (links[gap] == "," and holds[gap + 1])
        stops = [gap + 1 for gap, joined in enumerate(holds) if not joined]
        return [range(first, stop) for first, stop in pairwise([0, *stops])]

    def enumerations(self) -> Iterator[range]:
        """The tokens of each list with commas, whether or not its members are mentions.

        "Milk, cheese or any other sample" is one. In "mice were spared, rats and cats were not",
        the comma begins a clause.
        """
        item_at = {node: item for item in self.items for node in range(item.first, item.stop)}
        letters = "".join("n" if n in item_at else self._letter(n) for n in range(len(self.pos)))
        for found in _ENUMERATION.finditer(letters):
            first, stop = found.span()
            roles = {item_at[node].is_source for node in range(first, stop) if node in item_at}
            is_list = found["conjunct"] or found[0].count(",") > 1
            is_new_subject = letters.startswith("v", stop) and 0 <= letters.find("v") < first
            if is_list and not is_new_subject and len(roles) < 2:
                yield range(first, stop)

    def _letter(self, node: int) -> str:
        """n in a noun phrase, p a preposition, & a conjunction, v a verb, a comma, or else x."""
        word, pos = self.words[node], self.pos[node]
        if word in _NOT_IN_A_LIST:
            return "x"
        if word in _CONJUNCTIONS:
            return "&"
        if pos in _IN_A_NOUN_PHRASE or word in _LAST_OF_MANY:
            return "n"
        return "v" if pos in FINITE_VERBS else {",": ",", "IN": "p"}.get(pos, "x")

    def _parts(self, items: range, level: int = 0) -> Iterator[range]:
        """Part the items at the joints of one strength, and those parts at the weaker ones."""
        if level == len(_JOINTS):
            yield items
            return
        name, joints = list(_JOINTS.items())[level]
        roles = [item.is_source for item in self.items]
        last_change = max((n for n in items[1:] if roles[n] != roles[n - 1]), default=0)
        first, has_both = items.start, False
        for n in (run.start for run in self.lists if items.start < run.start < last_change):
            has_both = has_both or roles[n - 1] != roles[first]
            words = [self.words[node] for node in self.gaps[n - 1]]
            is_parallel = name != "and" or roles[n] != roles[n - 1] or self._opens_clause(n, words)
            if has_both and is_parallel and not joints.isdisjoint(words):
                yield from self._parts(range(first, n), level + 1)
                self.joints[n] = name
                first, has_both = n, False
        yield from self._parts(range(first, items.stop), level + 1)

    def _opens_clause(self, item: int, before: list[str]) -> bool:
        """As "eggs" does in "A was in milk, and eggs held B"."""
        following = self.pos[self.items[item].stop :][:1]
        return before[:2] == [",", "and"] and bool(FINITE_VERBS.intersection(following))


layout = lru_cache(maxsize=64)(Layout)


def features(sentence: Layout, source: int, target: int) -> Iterator[str]:
    """How two items stand to each other."""
    early, late = sorted((source, target))
    if (rank := _ranks_agree(sentence, early, late)) is not None:
        yield "in matching places of two lists" if rank else "in other places of two lists"
    elif sentence.part_of[early] != sentence.part_of[late]:
        own = {kind for n in sentence.part_of[source] for kind in sentence.items[n].types}
        if sentence.items[target].types <= own:
            yield "in parallel parts"
            yield f"in parallel parts, joined by {sentence.joints[sentence.part_of[late].start]}"
        else:
            yield "in parallel parts, with no rival"
    elif len(sentence.parts) > 1:
        yield "in one of several parts"


def _ranks_agree(sentence: Layout, early: int, late: int) -> bool | None:
    """Whether "respectively", "the former" or "the latter" pairs two items. None if it is mute."""
    first, second = sentence.list_of[early], sentence.list_of[late]
    if len(first) < 2 or first == second:
        return None
    before = {sentence.words[node] for node in sentence.gaps[second.start - 1]}
    if len(first) == 2 and len(named := before & {"former", "latter"}) == 1:
        return ("former" in named) == (early == first.start)
    after = sentence.items[second.stop].first if second.stop < len(sentence.items) else None
    near = sentence.words[sentence.items[first[-1]].stop : after]
    if len(first) == len(second) and "respectively" in near:
        return first.index(early) == second.index(late)
    return None
