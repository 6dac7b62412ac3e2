"""`biorepro build models`: the bundled taggers and linker, each scored as it is stored."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bgru_attention
import cwblstm
from bgru_attention import scorer as event_scorer
from bgru_attention import storage as linker_storage
from bgru_attention import trained as linkers
from bgru_attention import training as linker_training
from bgru_attention.candidates import candidates
from bgru_attention.tuned.linker import TunedRecipe as LinkerRecipe
from cwblstm import scorer as entity_scorer
from cwblstm import storage as tagger_storage
from cwblstm import trained as taggers
from cwblstm import training as tagger_training
from cwblstm.tagger import Tagger
from cwblstm.tuned.tagger import TunedRecipe as TaggerRecipe
from experiments.corpora import Splits, bb, ner
from experiments.corpora.downloads import sources
from experiments.report.cards import CARDS
from experiments.runs.experiment import digest
from preprocessing import assets
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.messages import say

SEED = 0


def _biotopes() -> Splits:
    return Splits(bb.with_entities_to_find("train"), (), bb.with_entities_to_find("dev"))


_CORPORA: dict[str, Callable[[], Splits]] = {
    "disease": ner.ncbi,
    "drug": ner.ddi,
    "clinical": ner.mtsamples,
    "biotope": _biotopes,
}


def _on_bc5cdr(tagger: Tagger, kind: str) -> Counts:
    """All of the tagger's types count as this one."""
    gold = ner.bc5cdr().test
    tagged = tagger.annotate([Document(document.id, document.text) for document in gold])
    return Counts.total(
        entity_scorer.count(
            (entity for entity in wanted.entities if entity.type == kind),
            (entity._replace(type=kind) for entity in found.entities),
        )
        for wanted, found in zip(gold, tagged, strict=True)
    )


def _floor(documents: Sequence[Document]) -> Counts:
    found = candidates(documents)
    return event_scorer.count_labelled(documents, found, [1] * len(found))


def other_scores(path: Path) -> dict[str, Counts]:
    """A bundled model's scores on a corpus that it was not trained on, and relations' floors."""
    if path.stem == "lives-in":
        newer = bb.labelled_2019().dev
        return {
            "BB-rel 2019 dev, entities given": bgru_attention.load(path).evaluate(newer),
            "BB-rel 2019 dev, by linking every pair in a sentence": _floor(newer),
            "BB-event dev, by linking every pair in a sentence": _floor(bb.documents("dev")),
        }
    tagger = cwblstm.load(path)
    if path.stem == "disease":
        return {"BC5CDR test's diseases": _on_bc5cdr(tagger, "Disease")}
    if path.stem == "drug":
        return {"BC5CDR test's chemicals, a wider class": _on_bc5cdr(tagger, "Chemical")}
    if path.stem == "biotope":
        prepared = list(map(tagger.prepare, bb.labelled_2019().dev))
        return {"BB-rel 2019 dev, which holds BB-event's": tagger.evaluate(prepared)}
    return {}


def _record(path: Path, settings: Any, scores: dict[str, Counts]) -> None:
    source = CARDS[path.stem].source
    details = asdict(settings) | {"seed": SEED, "counts": scores, "other": other_scores(path)}
    assets.write_record(path, {source: digest(sources()[source].files)}, details)
    for what, counts in scores.items():
        say(f"{path.stem}: F {counts.f1:.2f}, {what}")


def build_tagger(name: str, folder: Path) -> None:
    recipe, path = TaggerRecipe(), folder / f"{name}.npz"
    train, dev, test = (list(map(recipe.prepare, split)) for split in _CORPORA[name]())
    best = tagger_training.fit(recipe, train, dev, SEED, lambda e: say(f"{name}: epoch {e.number}"))
    tagger_storage.save(best.model, path, compact=True)
    _record(path, recipe.settings, {"exact span and type": cwblstm.load(path).evaluate(test)})


def build_linker(folder: Path, tagger: Path) -> None:
    """Train it on our analyser's parses, which are what it will be given."""
    recipe, path = LinkerRecipe(), folder / "lives-in.npz"
    trained = linker_training.fit(recipe, bb.documents("train"), SEED).model
    linker_storage.save(trained, path, compact=True)
    linker, gold = bgru_attention.load(path), bb.with_entities_to_find("dev")
    raw = [Document(document.id, document.text) for document in gold]
    pairs = list(zip(gold, linker.annotate(cwblstm.load(tagger).annotate(raw)), strict=True))

    def from_text(exact: bool) -> Counts:
        return Counts.total(event_scorer.count_from_text(*pair, exact) for pair in pairs)

    scores = {
        "BB-event, entities given": linker.evaluate(bb.documents("dev")),
        "BB-event+ner, from raw text, exact spans": from_text(exact=True),
        "BB-event+ner, from raw text, overlapping spans": from_text(exact=False),
    }
    _record(path, recipe.settings, scores)


def build(names: Sequence[str], out: Path | None) -> None:
    """Without `out`, each model replaces the one in its package."""
    joint = bool({"biotope", "lives-in"} & set(names))  # The linker's card scores the two together.
    tagger_folder = out or taggers.MODELS.folder
    for name in taggers.MODELS.names:
        if name in names or (joint and name == "biotope"):
            build_tagger(name, tagger_folder)
    if joint:
        build_linker(out or linkers.MODELS.folder, tagger_folder / "biotope.npz")
