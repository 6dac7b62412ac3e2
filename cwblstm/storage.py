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

FORMAT = 2  # Format 1 is this without the settings that the paper lacks, and without compacting.
_KIND = "tagger"
_VOCABULARIES = ("words", "pos", "characters")


def _fingerprint(settings: Settings) -> dict[str, str]:
    return table.fingerprint(filter(None, [settings.vectors, *(settings.frozen or ())]))


def save(model: Model, path: Path, compact: bool = False) -> None:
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
    arrays = archives.joined(model.members)
    archives.save(path, _KIND, FORMAT, header, archives.compact(arrays) if compact else arrays)


def load(path: Path) -> Model:
    header, stored = archives.load(path, _KIND, FORMAT)
    with archives.unpacking(path):
        architecture = Architecture(**header["settings"].pop("architecture"))
        settings, arrays = Settings(architecture, **header["settings"]), archives.expand(stored)
        settings = replace(settings, frozen=settings.frozen and tuple(settings.frozen))
        if not {settings.vectors, *(settings.frozen or ())} <= {None, *table.BUNDLED}:
            raise ValueError("it names vectors that are not bundled")
        words, pos, characters = (Vocabulary(header["vocabularies"][n]) for n in _VOCABULARIES)
        known = Vocabularies(words, pos, characters, header["tags"])
        one = initial_parameters(settings, known, np.random.default_rng(0))
        first, *others = archives.parted(arrays, one, settings.members or 1)
        wanted = archives.joined([one] * (1 + len(others)))
        archives.check_model(arrays, wanted, header["vectors"], _fingerprint(settings))
    return Model(settings, known, first, tuple(others))
