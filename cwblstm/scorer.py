"""Strict entity scores against the original annotations: the same type and the same spans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from preprocessing.counts import Counts
from preprocessing.document import Entity


def count(gold: Iterable[Entity], predicted: Iterable[Entity]) -> Counts:
    wanted = Counter((entity.type, entity.spans) for entity in gold)
    found = Counter((entity.type, entity.spans) for entity in predicted)
    tp = (wanted & found).total()
    return Counts(tp, found.total() - tp, wanted.total() - tp)


def judged(pairs: Iterable[tuple[Sequence[Entity], Sequence[Entity]]]) -> list[tuple[float, bool]]:
    """Each predicted entity's confidence, and whether it is among its document's gold."""
    found = []
    for gold, predicted in pairs:
        wanted = {(entity.type, entity.spans) for entity in gold}
        found += [(e.confidence or 0, (e.type, e.spans) in wanted) for e in predicted]
    return found


def count_by_type(pairs: Iterable[tuple[Sequence[Entity], Sequence[Entity]]]) -> dict[str, Counts]:
    """Each pair is a document's gold and its predicted entities."""
    parts = defaultdict(list)
    for gold, predicted in pairs:
        for kind in {entity.type for entity in (*gold, *predicted)}:
            wanted = (entity for entity in gold if entity.type == kind)
            found = (entity for entity in predicted if entity.type == kind)
            parts[kind].append(count(wanted, found))
    return {kind: Counts.total(parts[kind]) for kind in sorted(parts)}
