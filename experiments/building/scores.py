"""What the bundled models' cards report. Each model is scored as it is stored."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bgru_attention import scorer as event_scorer
from bgru_attention.candidates import candidates
from bgru_attention.linker import Linker
from bgru_attention.presets import PRESETS
from bgru_attention.schema import BB
from cwblstm import scorer as entity_scorer
from cwblstm.tagger import Tagger
from experiments.corpora import bb, ner, written
from preprocessing.calibration import calibration_error
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, with_entities

Scores = dict[str, Any]
_Pairs = list[tuple[Sequence[Entity], Sequence[Entity]]]

# Each tagger's test sets. Calibration is measured on all, and other letter cases on the first.
_TESTS: dict[str, dict[str, Callable[[], Sequence[Document]]]] = {
    "disease": {
        "NCBI disease test": lambda: ner.ncbi().test,
        "BC5CDR test": lambda: ner.only("Disease", ner.bc5cdr().test),
    },
    "chemical": {"BC5CDR test": lambda: ner.only("Chemical", ner.bc5cdr().test)},
    "drug": {"DDI 2013 test": lambda: ner.ddi().test},
    "clinical": {"the other 33 notes": lambda: ner.mtsamples().test},
    "biotope": {
        "BB-event+ner dev": lambda: bb.with_entities_to_find("dev"),
        "BB-rel+ner 2019 dev, which holds that": lambda: bb.with_entities_to_find_2019("dev"),
    },
}
# Corpora that a tagger never learned from, and whose types are not its own.
_FOREIGN: dict[str, dict[str, Callable[[], Sequence[Document]]]] = {
    "chemical": {"DDI 2013 test's drugs, another class": lambda: ner.ddi().test},
    "drug": {
        "BC5CDR test's chemicals, a wider class": lambda: ner.only("Chemical", ner.bc5cdr().test)
    },
    "disease": {
        "MTSamples' problems, which take in articles and symptoms": lambda: ner.only(
            "problem", ner.mtsamples().test
        )
    },
}


def _tagged(tagger: Tagger, gold: Sequence[Document], case: Callable[[str], str] = str) -> _Pairs:
    def recased(text: str) -> str:
        return "".join(case(letter) if len(case(letter)) == 1 else letter for letter in text)

    bare = [replace(with_entities(document, ()), text=recased(document.text)) for document in gold]
    return [(a.entities, b.entities) for a, b in zip(gold, tagger.annotate(bare), strict=True)]


def _counts(pairs: _Pairs) -> Counts:
    return Counts.total(entity_scorer.count(*pair) for pair in pairs)


def _untyped(entities: Sequence[Entity]) -> list[Entity]:
    return [entity._replace(type="") for entity in entities]


def of_tagger(name: str, tagger: Tagger) -> Scores:
    tagged = {title: _tagged(tagger, load()) for title, load in _TESTS[name].items()}
    first, load = next(iter(_TESTS[name].items()))
    other = {
        f"{first}, {how}": _counts(_tagged(tagger, load(), case))
        for how, case in (("in lower case", str.lower), ("in capitals", str.upper))
    }
    for title, load in _FOREIGN.get(name, {}).items():
        other[title] = _counts([(_untyped(a), _untyped(b)) for a, b in _tagged(tagger, load())])
    judged = entity_scorer.judged(pair for pairs in tagged.values() for pair in pairs)
    return {
        "counts": {title: _counts(pairs) for title, pairs in tagged.items()},
        "other": other,
        "calibration_error": round(calibration_error(judged), 2),
    }


def _floor(documents: Sequence[Document]) -> Counts:
    found = candidates(documents)
    return event_scorer.count_labelled(documents, found, [1] * len(found))


def _reported(linker: Linker, documents: Sequence[Document]) -> list[tuple[float, bool]]:
    """Each relation's confidence as users see it, after calibration, and whether it is right."""
    found = PRESETS["tuned"].examples(documents, BB)
    decided = zip(found, linker.decide(found), strict=True)
    return [(link.confidence or 0, bool(candidate.label)) for candidate, link in decided if link]


def of_linker(linker: Linker, tagger: Tagger) -> Scores:
    """`tagger` finds the entities of raw text."""
    gold = bb.with_entities_to_find("dev")
    raw = [Document(document.id, document.text) for document in gold]
    pairs = list(zip(gold, linker.annotate(tagger.annotate(raw)), strict=True))

    def from_text(exact: bool) -> Counts:
        return Counts.total(event_scorer.count_from_text(*pair, exact) for pair in pairs)

    given = {
        "BB-rel 2019 dev": bb.labelled_2019().dev,
        "BB-event dev": bb.documents("dev"),
        "our test sentences": written.test(),
    }
    counts = {f"{title}, entities given": linker.evaluate(some) for title, some in given.items()}
    counts["BB-event+ner dev, from raw text, exact spans"] = from_text(exact=True)
    counts["BB-event+ner dev, from raw text, overlapping spans"] = from_text(exact=False)
    floors = {f"{t}, by linking every pair in a sentence": _floor(d) for t, d in given.items()}
    error = calibration_error(_reported(linker, bb.labelled_2019().dev))
    return {"counts": counts, "other": floors, "calibration_error": round(error, 2)}
