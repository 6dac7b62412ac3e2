"""`biorepro build models`: the bundled taggers and linker, each scored as it is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bgru_attention
import cwblstm
from bgru_attention import scorer as events
from bgru_attention import settings as linker_settings
from bgru_attention.schema import BB
from cwblstm import scorer as entities
from cwblstm import settings as tagger_settings
from cwblstm.features import prepare
from experiments.cards import CARDS
from experiments.corpora import Corpus, bb, ner
from experiments.downloads import sources
from experiments.progress import say
from experiments.tasks import digest
from preprocessing import assets
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.splits import hold_out

SEED = 0


def _corpus(name: str) -> Corpus:
    if name == "biotope":
        return Corpus(bb.with_entities_to_find("train"), (), bb.with_entities_to_find("dev"))
    return {"disease": ner.ncbi, "drug": ner.ddi, "clinical": ner.mtsamples}[name]()


def _record(path: Path, settings: Any, scores: dict[str, Counts]) -> None:
    source = CARDS[path.stem].source
    details = asdict(settings) | {"seed": SEED, "counts": scores}
    assets.write_record(path, {source: digest(sources()[source].files)}, details)
    for what, counts in scores.items():
        say(f"{path.stem}: F {counts.f1:.2f}, {what}")


def build_tagger(name: str, out: Path) -> None:
    from cwblstm import storage, training

    (train, dev, test), settings = _corpus(name), tagger_settings.PRESETS["tuned"]
    rest, held = (list(map(prepare, part)) for part in ((train, dev) if dev else hold_out(train)))
    joined = None if dev else list(map(prepare, train))
    best = training.fit(
        rest, held, settings, SEED, lambda epoch: say(f"{name}: epoch {epoch.number}"), joined
    )
    path = out / f"{name}.npz"
    storage.save(best.model, path, compact=True)
    pairs = zip(test, cwblstm.load(path).annotate(test), strict=True)
    counts = Counts.total(entities.count(gold.entities, ours.entities) for gold, ours in pairs)
    _record(path, settings, {"exact span and type": counts})


def _joint(gold: Sequence[Document], out: Path, exact: bool) -> Iterator[Counts]:
    tagged = cwblstm.load(out / "biotope.npz").annotate(gold)
    linked = bgru_attention.load(out / "lives-in.npz").annotate(tagged)
    return (events.count_from_text(a, b, exact) for a, b in zip(gold, linked, strict=True))


def build_linker(out: Path) -> None:
    """On our analyser's parses, which are what it will be given. It needs `biotope` in `out`."""
    from bgru_attention import storage, training

    settings, path = linker_settings.PRESETS["tuned"], out / "lives-in.npz"
    storage.save(training.fit(bb.documents("train"), BB, settings, SEED), path, compact=True)
    raw = bb.with_entities_to_find("dev")
    scores = {
        "BB-event, entities given": bgru_attention.load(path).evaluate(bb.documents("dev")),
        "BB-event+ner, from raw text, exact spans": Counts.total(_joint(raw, out, True)),
        "BB-event+ner, from raw text, overlapping spans": Counts.total(_joint(raw, out, False)),
    }
    _record(path, settings, scores)


def build(names: Sequence[str], out: Path) -> None:
    for name in assets.TAGGERS:
        if name in names or (name == "biotope" and "lives-in" in names):
            build_tagger(name, out)
    if {"biotope", "lives-in"} & set(names):  # The linker's card has the score of the two together.
        build_linker(out)
