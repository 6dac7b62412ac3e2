"""What a user should know of each bundled model. Its scores come from the record beside it."""

import json
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from bgru_attention import trained as linkers
from cwblstm import trained as taggers
from experiments.report.sheets import Sheet
from preprocessing import archives, assets, files, settings
from preprocessing.counts import Counts
from preprocessing.errors import InputError


class Card(NamedTuple):
    finds: str
    sources: tuple[str, ...]  # In sources.json.
    data: str
    licence: str
    limits: str


_BB_LICENCE = "The annotations are INRA's, under CC BY-ND 4.0."
CARDS = {
    "disease": Card(
        "Disease",
        ("ncbi-disease", "bc5cdr"),
        "The 593 training abstracts of NCBI disease, by Doğan, Leaman and Lu; 900 of BC5CDR, by Li "
        "et al.; and model-labelled sentences that name 416 well-known diseases.",
        "Both corpora are in the public domain.",
        "As in BC5CDR, symptoms count as diseases. A gene that is named after a disease is often "
        "tagged.",
    ),
    "chemical": Card(
        "Chemical",
        ("bc5cdr",),
        "900 abstracts of BC5CDR, by Li et al.",
        "The corpus is in the public domain.",
        "The abstracts are on the side effects of drugs. Proteins and broad classes, such as "
        "antibiotics, mostly do not count as chemicals.",
    ),
    "drug": Card(
        "drug, brand, group, drug_n (not approved for people)",
        ("ddi2013",),
        "Nine tenths of the 714 training documents of DDI 2013, by Segura-Bedmar and colleagues.",
        "Non-commercial: the corpus is under CC BY-NC 4.0.",
        "Most of the text is from drug labels. It has no dictionary, so the type of an unfamiliar "
        "name is a guess, and drug_n is often taken for drug.",
    ),
    "clinical": Card(
        "problem, test, treatment",
        ("mtsamples",),
        "130 public sample notes from MTSamples, labelled by Hu et al.",
        "The labels come with no stated licence.",
        "Very little data, and no real patient records. It tags what a note denies, too. "
        "Not for the care of patients.",
    ),
    "biotope": Card(
        "Bacteria, Habitat, Geographical; at two levels where they nest",
        ("bb2019-ner",),
        "The 133 training documents of BioNLP-OST 2019's BB-rel+ner, and model-labelled sentences.",
        _BB_LICENCE,
        "Little data, much of it on cheese. As in that corpus, Bacteria takes in yeasts, moulds "
        "and viruses. Long habitats often get the wrong edges.",
    ),
    "lives-in": Card(
        "Lives_In, from Bacteria to Habitat or Geographical",
        ("bb2019",),
        "The 125 training documents of BioNLP-OST 2019's BB-rel, and model-labelled sentences of "
        "denial and parallel clauses; all on our analyser's parses.",
        _BB_LICENCE,
        "It links only within a sentence, and a quarter of the corpus's events cross one. It knows "
        "the usual words of denial, and not doubt: what was only suspected or looked for may be "
        "linked.",
    ),
}


def sheet(name: str) -> Sheet:
    card = CARDS[name]
    models = taggers.MODELS if name in taggers.MODELS.names else linkers.MODELS
    record = assets.record_path(models.bundled(name))
    rows = [["Finds", card.finds], ["Data", card.data], ["Licence", card.licence]]
    scores = json.loads(files.read_text(record))["settings"]
    for heading, key in (("Score", "counts"), ("For comparison", "other")):
        for what, numbers in scores[key].items():
            c = Counts(*numbers)
            rows.append([heading, f"F {c.f1:.2f} (P {c.precision:.2f}, R {c.recall:.2f}): {what}"])
    gap = f"On average {scores['calibration_error']:.1f} points from the share that is right"
    return Sheet(name, ["Card", name], [*rows, ["Confidence", gap], ["Limits", card.limits]])


def describe(name: str) -> Sheet:
    """A model file or, where there is no such file, the bundled model of that name."""
    if Path(name).is_file():
        return _of_file(Path(name))
    if name not in CARDS:
        raise InputError(f"{name}: no such model file; the bundled ones are {', '.join(CARDS)}")
    return sheet(name)


def _of_file(path: Path) -> Sheet:
    from bgru_attention import presets as linker_presets
    from bgru_attention import storage as linker_storage
    from cwblstm import presets as tagger_presets
    from cwblstm import storage as tagger_storage

    model: Any
    presets: dict[str, Any]
    if archives.describe(path) == archives.described(linker_storage.KIND):
        model, presets = linker_storage.load(path), linker_presets.PRESETS
        kind, command = "A relation model", "relate"
        finds = "; ".join(
            f"{k.type}, from " + " or ".join(f"{a} to {b}" for a, b in k.links)
            for k in model.schema
        )
    else:
        model, presets = tagger_storage.load(path), tagger_presets.PRESETS
        kind, command, finds = "A tagger", "tag", ", ".join(sorted(model.types))
    own = model.network.settings
    preset = next(name for name, recipe in presets.items() if type(recipe.settings) is type(own))
    usual = settings.values(presets[preset].settings)
    changed = [f"{k}={settings.shown(v)}" for k, v in settings.values(own).items() if v != usual[k]]
    size = sum(array.size for network in model.networks for array in network.parameters.values())
    rows = {
        "Kind": f"{kind}, of the {preset} preset",
        "Finds": finds,
        "Changed settings": ", ".join(changed) or "None",
        "Size": f"{size:,} parameters; networks: {len(model.networks)}",
        "Use": f"biorepro {command} INPUT --model {shlex.quote(str(path))}",
    }
    note = "This is your model. Its file holds no score; biorepro score measures one."
    return Sheet.of(path.name, [{"Card": k, "Your model": v} for k, v in rows.items()], [note])
