"""Rules that mend a network's entities: whole names, closed brackets, and consistent short forms.

No rule makes two entities overlap.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cwblstm.features import Example
from cwblstm.tagger import Found
from preprocessing import abbreviations
from preprocessing.abbreviations import Phrase, Place

_CLOSERS = {"(": ")", "[": "]"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
_FURTHEST_BRACKET = 4  # Tokens from the entity.
_HYPHENS = ("-", "\u2010", "\u2011")


def repaired(
    examples: Sequence[Example], found: Sequence[list[Found]], any_case: bool
) -> list[list[Found]]:
    """Mend the entities of one document's sentences."""
    mended = list(map(_with_mended_edges, examples, found))
    words = [example.words for example in examples]
    for place, entity in list(_short_forms(words, mended, any_case)):
        others = mended[place.sentence]
        touching = [o for o in others if o.first < place.stop and place.first < o.stop]
        if all(place.first <= other.first and other.stop <= place.stop for other in touching):
            kept = [other for other in others if other not in touching]
            probability = max(each.probability for each in (entity, *touching))
            whole = Found(place.first, place.stop, entity.type, probability)
            mended[place.sentence] = sorted([*kept, whole])
    return mended


def _with_mended_edges(example: Example, found: list[Found]) -> list[Found]:
    mended: list[Found] = []
    for n, entity in enumerate(found):
        left = mended[-1].stop if mended else 0
        right = found[n + 1].first if n + 1 < len(found) else len(example.spans)
        entity = _with_number(example, entity, right)
        entity = _with_closed_brackets(example.words, entity, left, right)
        if entity.first < entity.stop:
            mended.append(entity)
    return mended


def _with_number(example: Example, entity: Found, right: int) -> Found:
    """A name keeps a number that is joined to it, as in "COVID-19"."""
    last = entity.stop - 1
    if last + 2 >= right:
        return entity
    name, hyphen, number = example.words[last : last + 3]
    is_joined = example.spans[last][1] + 1 == example.spans[last + 2][0]
    if is_joined and name.isalpha() and hyphen in _HYPHENS and number.isdigit():
        return entity._replace(stop=entity.stop + 2)
    return entity


def _unmatched(words: Sequence[str], first: int, stop: int) -> list[int]:
    """The places of the brackets that have no partner between `first` and `stop`."""
    places: list[int] = []
    for n in range(first, stop):
        if places and _CLOSERS.get(words[places[-1]]) == words[n]:
            places.pop()
        elif words[n] in _CLOSERS or words[n] in _OPENERS:
            places.append(n)
    return places


def _with_closed_brackets(words: Sequence[str], entity: Found, left: int, right: int) -> Found:
    """Take in a bracket's partner if it is near, between `left` and `right`. Else cut it off."""
    first, stop = entity.first, entity.stop
    while unmatched := _unmatched(words, first, stop):
        wider = [(first, n) for n in range(stop + 1, min(stop + _FURTHEST_BRACKET, right) + 1)]
        wider += [(n, stop) for n in reversed(range(max(first - _FURTHEST_BRACKET, left), first))]
        closed = [edges for edges in wider if not _unmatched(words, *edges)]
        bracket = unmatched[0]
        if words[bracket] in _CLOSERS and bracket == stop - 1:
            stop -= 1
        elif closed:
            first, stop = closed[0]
        elif bracket - first >= stop - bracket - 1:
            stop = bracket
        else:
            first = bracket + 1
    return entity._replace(first=first, stop=stop)


def _short_forms(
    words: Sequence[Sequence[str]], found: Sequence[list[Found]], any_case: bool
) -> Iterator[tuple[Place, Found]]:
    """Each place of each short form that names an entity, with the entity that shows so.

    That is its long form or, failing that, its own tag at most of its places.
    """
    defined = abbreviations.definitions(words, any_case)
    places: dict[Phrase, list[Place]] = defaultdict(list)
    for short, place in abbreviations.occurrences(words, defined):
        places[short].append(place)
    for short, long in defined.items():
        as_long = [e for e in found[long.sentence] if e.stop == long.stop and e.first <= long.first]
        as_short = [
            entity
            for place in places[short]
            for entity in found[place.sentence]
            if (entity.first, entity.stop) == (place.first, place.stop)
        ]
        if as_long or len(as_short) > len(places[short]) / 2:
            by_probability = sorted(as_long or as_short, key=lambda entity: entity.probability)
            yield from (
                (place, by_probability[len(by_probability) // 2]) for place in places[short]
            )
