"""A trained tagger as one file."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from cwblstm.batches import Vocabularies
from cwblstm.model import Model, initial_parameters
from cwblstm.settings import Architecture, Settings
from preprocessing import archives
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary

FORMAT = 1
_KIND = "tagger"
_VOCABULARIES = ("words", "pos", "characters")


def _fingerprint(settings: Settings) -> dict[str, str]:
    return table.fingerprint(filter(None, [settings.vectors]))


def save(model: Model, path: Path) -> None:
    """Bundled vectors are named by their hash. A user's own are copied in."""
    settings = model.settings
    if settings.vectors and settings.vectors not in table.BUNDLED:
        vectors = table.load(settings.vectors)
        model = model.with_words(vectors.words)
        settings = replace(settings, vectors=None, word_size=vectors.size)
    header = {
        "settings": asdict(settings),
        "vectors": _fingerprint(settings),
        "vocabularies": {name: getattr(model.known, name).symbols for name in _VOCABULARIES},
        "tags": model.known.tags,
    }
    archives.save(path, _KIND, FORMAT, header, model.parameters)


def load(path: Path) -> Model:
    header, parameters = archives.load(path, _KIND, FORMAT)
    with archives.unpacking(path):
        architecture = Architecture(**header["settings"].pop("architecture"))
        settings = Settings(architecture, **header["settings"])
        if settings.vectors not in (None, *table.BUNDLED):
            raise ValueError("it names vectors that are not bundled")
        words, pos, characters = (Vocabulary(header["vocabularies"][n]) for n in _VOCABULARIES)
        known = Vocabularies(words, pos, characters, header["tags"])
        wanted = initial_parameters(settings, known, np.random.default_rng(0))
        archives.check_model(parameters, wanted, header["vectors"], _fingerprint(settings))
    return Model(settings, known, parameters)
