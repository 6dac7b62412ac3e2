"""A trained relation model as one file."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from bgru_attention import linear
from bgru_attention.linker import Linker
from bgru_attention.model import Model, initial_parameters
from bgru_attention.schema import Kind
from bgru_attention.settings import Settings
from preprocessing import archives
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary

FORMAT = 2  # Format 1 is this without the settings that the paper lacks, and without compacting.
_KIND = "relations"


def _fingerprint(settings: Settings) -> dict[str, str]:
    return table.fingerprint([settings.vectors, *[linear.VECTORS] * bool(settings.linear)])


def save(linker: Linker, path: Path, compact: bool = False) -> None:
    model = linker.members[0]
    header = {
        "settings": asdict(model.settings),
        "vectors": _fingerprint(model.settings),
        "vocabularies": {"words": model.words.symbols, "tags": model.tags.symbols},
        "schema": [kind._asdict() for kind in linker.schema],
        "features": linker.linear and linker.linear.names,
    }
    arrays = archives.joined([member.parameters for member in linker.members])
    arrays = archives.compact(arrays) if compact else arrays
    if linker.linear:
        arrays |= {"linear.W": linker.linear.weights, "linear.b": linker.linear.biases}
    archives.save(path, _KIND, FORMAT, header, arrays)


def load(path: Path) -> Linker:
    header, stored = archives.load(path, _KIND, FORMAT)
    with archives.unpacking(path):
        settings, arrays = Settings(**header["settings"]), archives.expand(stored)
        if settings.vectors not in table.BUNDLED:
            raise ValueError("it names vectors that are not bundled")
        words, tags = (Vocabulary(header["vocabularies"][name]) for name in ("words", "tags"))
        schema = tuple(
            Kind(kind["type"], tuple(kind["roles"]), tuple(map(tuple, kind["links"])))
            for kind in header["schema"]
        )
        longest, classes = len(arrays["to_source"]) // 2, len(schema) + 1
        one = initial_parameters(settings, words, tags, longest, classes, np.random.default_rng(0))
        members = archives.parted(arrays, one, settings.members or 1)
        wanted, second = archives.joined([one] * len(members)), None
        if settings.linear:
            second = linear.Linear(header["features"], arrays["linear.W"], arrays["linear.b"])
            wanted["linear.W"] = np.empty((linear.width(second.names), classes), np.float32)
            wanted["linear.b"] = np.empty(classes, np.float32)
        archives.check_model(arrays, wanted, header["vectors"], _fingerprint(settings))
    return Linker(tuple(Model(settings, words, tags, longest, p) for p in members), schema, second)
