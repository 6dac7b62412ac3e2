"""A trained relation model as one file."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from bgru_attention.linker import Linker
from bgru_attention.model import Model, initial_parameters
from bgru_attention.schema import Kind
from bgru_attention.settings import Settings
from preprocessing import archives
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary

FORMAT = 1
_KIND = "relations"


def save(linker: Linker, path: Path) -> None:
    model = linker.model
    header = {
        "settings": asdict(model.settings),
        "vectors": table.fingerprint([model.settings.vectors]),
        "vocabularies": {"words": model.words.symbols, "tags": model.tags.symbols},
        "schema": [kind._asdict() for kind in linker.schema],
    }
    archives.save(path, _KIND, FORMAT, header, model.parameters)


def load(path: Path) -> Linker:
    header, parameters = archives.load(path, _KIND, FORMAT)
    with archives.unpacking(path):
        settings = Settings(**header["settings"])
        if settings.vectors not in table.BUNDLED:
            raise ValueError("it names vectors that are not bundled")
        words, tags = (Vocabulary(header["vocabularies"][name]) for name in ("words", "tags"))
        schema = tuple(
            Kind(kind["type"], tuple(kind["roles"]), tuple(map(tuple, kind["links"])))
            for kind in header["schema"]
        )
        longest, rng = len(parameters["to_source"]) // 2, np.random.default_rng(0)
        wanted = initial_parameters(settings, words, tags, longest, len(schema) + 1, rng)
        bundled = table.fingerprint([settings.vectors])
        archives.check_model(parameters, wanted, header["vectors"], bundled)
    return Linker(Model(settings, words, tags, longest, parameters), schema)
