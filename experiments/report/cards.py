"""What a user should know of each bundled model. Its scores come from the record beside it."""

import json
from typing import NamedTuple

from bgru_attention import trained as linkers
from cwblstm import trained as taggers
from experiments.report.sheets import Sheet
from preprocessing import assets, files
from preprocessing.counts import Counts


class Card(NamedTuple):
    finds: str
    source: str  # In sources.json.
    data: str
    scored_on: str
    licence: str
    limits: str


_BB_LICENCE = "The annotations are INRA's, under CC BY-ND 4.0."
CARDS = {
    "disease": Card(
        "Disease",
        "ncbi-disease",
        "The 593 training abstracts of NCBI disease, by Doğan, Leaman and Lu.",
        "test",
        "The corpus is in the public domain.",
        "The abstracts are mostly on human genetics. Infections and symptoms are often missed, "
        "and a gene that is named after a disease is often tagged.",
    ),
    "drug": Card(
        "drug, brand, group, drug_n (not approved for people)",
        "ddi2013",
        "The 714 training documents of DDI 2013, by Segura-Bedmar and colleagues.",
        "test",
        "Non-commercial: the corpus is under CC BY-NC 4.0.",
        "Most of the text is from drug labels. It has no dictionary, so the type of an unfamiliar "
        "name is a guess, and drug_n is often taken for drug.",
    ),
    "clinical": Card(
        "problem, test, treatment",
        "mtsamples",
        "130 public sample notes from MTSamples, labelled by Hu et al.",
        "the other 33 notes",
        "The labels come with no stated licence.",
        "Very little data, and no real patient records. It tags what a note denies, too. "
        "Not for the care of patients.",
    ),
    "biotope": Card(
        "Bacteria, Habitat, Geographical",
        "bb2016",
        "The 71 training abstracts of BioNLP-ST 2016's BB-event+ner.",
        "dev",
        _BB_LICENCE,
        "Very little data. Habitats often nest, and only the outer one can be found.",
    ),
    "lives-in": Card(
        "Lives_In, from Bacteria to Habitat or Geographical",
        "bb2016",
        "The 61 training abstracts of BioNLP-ST 2016's BB-event, on our analyser's parses.",
        "dev",
        _BB_LICENCE,
        "It links only within a sentence, and a quarter of the corpus's events cross one.",
    ),
}


def sheet(name: str) -> Sheet:
    card = CARDS[name]
    models = taggers.MODELS if name in taggers.MODELS.names else linkers.MODELS
    record = assets.record_path(models.bundled(name))
    rows = [["Finds", card.finds], ["Data", card.data], ["Licence", card.licence]]
    for what, numbers in json.loads(files.read_text(record))["settings"]["counts"].items():
        c = Counts(*numbers)
        score = f"F {c.f1:.2f} (P {c.precision:.2f}, R {c.recall:.2f}): {what}"
        rows.append([f"On {card.scored_on}", score])
    return Sheet(name, ["Card", name], [*rows, ["Limits", card.limits]])
