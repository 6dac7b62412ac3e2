"""A trained tagger as one file."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from cwblstm.batches import Vocabularies
from cwblstm.network import Network
from cwblstm.settings import Architecture, Settings
from cwblstm.tagger import Tagger
from cwblstm.tuned.network import TunedNetwork
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.tagger import TunedTagger
from preprocessing import archives
from preprocessing.calibration import Calibration
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary
from theano_backend.parameters import Arrays, with_u_and_w_swapped

FORMATS = (2, 3)  # The last is written.
KIND = "tagger"
_VOCABULARIES = ("words", "pos", "characters")


def _fingerprint(settings: Settings) -> dict[str, str]:
    frozen = settings.frozen if isinstance(settings, TunedSettings) else ()
    return table.fingerprint(filter(None, [settings.vectors, *frozen]))


def save(tagger: Tagger, path: Path, compact: bool = False) -> None:
    """Bundled vectors are named by their hash. A user's own are copied in."""
    networks, settings = tagger.networks, tagger.network.settings
    if settings.vectors and settings.vectors not in table.BUNDLED:
        vectors = table.load(settings.vectors)
        networks = tuple(network.with_words(vectors.words) for network in networks)
        settings = replace(settings, vectors=None, word_size=vectors.size)
    known = networks[0].known
    header: dict[str, Any] = {
        "settings": asdict(settings),
        "vectors": _fingerprint(settings),
        "vocabularies": {name: getattr(known, name).symbols for name in _VOCABULARIES},
        "tags": known.tags,
    }
    if isinstance(tagger, TunedTagger):
        header["calibration"] = tagger.calibration
        header["least_confidence"] = tagger.least_confidence
        header["inner_tags"] = tagger.inner.network.known.tags if tagger.inner else None
    arrays = archives.joined([network.parameters for network in networks])
    archives.save(path, KIND, FORMATS[-1], header, archives.compact(arrays) if compact else arrays)


def settings_of(fields: dict[str, Any]) -> Settings:
    """Settings from their JSON form, in which a tuple is a list."""
    architecture = Architecture(**archives.with_tuples(fields["architecture"]))
    kind = TunedSettings if "members" in fields else Settings
    return replace(kind(**archives.with_tuples(fields)), architecture=architecture)


def fields_from_format_2(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 2 had every setting for both presets, and None for those that were not in use."""
    current = {name: value for name, value in fields.items() if value is not None}
    current["learning_rate"] = current.pop("rate")
    current["vectors"] = fields.get("vectors")
    current["architecture"] = fields["architecture"] | {"window": 5, "cnn_widths": [2, 3]}
    for always_tuned in ("long_forms", "bioes"):
        current.pop(always_tuned, None)
    if "members" in current:
        current |= {"recased": 0, "repairs": False}
    return current


def load(path: Path) -> Tagger:
    header, stored = archives.load(path, KIND, FORMATS)
    with archives.unpacking(path):
        fields, arrays = header["settings"], archives.expand(stored)
        if header["format"] == 2:
            fields, arrays = fields_from_format_2(fields), with_u_and_w_swapped(arrays)
        settings = settings_of(fields)
        archives.check_vectors(header["vectors"], _fingerprint(settings))
        words, pos, characters = (Vocabulary(header["vocabularies"][n]) for n in _VOCABULARIES)
        known = Vocabularies(words, pos, characters, header["tags"])
        if not isinstance(settings, TunedSettings):
            [network] = _filled([Network.untrained(settings, known, _any_rng())], arrays)
            return Tagger(network)
        return _ensemble(header, settings, known, arrays)


def _any_rng() -> np.random.Generator:
    """For networks that only give the shapes of their parameters."""
    return np.random.default_rng(0)


def _filled(networks: list[Network], arrays: Arrays) -> list[Network]:
    stored = archives.parted(arrays, [network.parameters for network in networks])
    return [replace(n, parameters=p) for n, p in zip(networks, stored, strict=True)]


def _ensemble(
    header: dict[str, Any], settings: TunedSettings, known: Vocabularies, arrays: Arrays
) -> TunedTagger:
    """The networks of the outermost entities come first, and then any of the innermost."""
    size, blank = settings.members, list[Network]()
    for tags in filter(None, [header["tags"], header.get("inner_tags")]):
        blank += [TunedNetwork.untrained(settings, replace(known, tags=tags), _any_rng())] * size
    networks = _filled(blank, arrays)
    outer, inner = networks[:size], networks[size:]
    return TunedTagger(
        outer[0],
        tuple(outer[1:]),
        TunedTagger(inner[0], tuple(inner[1:])) if inner else None,
        Calibration(*map(float, header.get("calibration", ()))),
        float(header.get("least_confidence", 0)),
    )
