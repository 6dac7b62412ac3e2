"""A trained relation model as one file."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from bgru_attention.linker import Linker
from bgru_attention.network import Inputs, Network
from bgru_attention.schema import Kind
from bgru_attention.settings import Settings
from bgru_attention.tuned import features, regression
from bgru_attention.tuned.linker import TunedLinker, TunedNetwork
from bgru_attention.tuned.settings import TunedSettings
from preprocessing import archives
from preprocessing.calibration import Calibration
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary
from theano_backend.parameters import Arrays, with_u_and_w_swapped

FORMATS = (2, 3)  # The last is written.
KIND = "relations"


def _fingerprint(settings: Settings) -> dict[str, str]:
    for_regression = [features.VECTORS] if isinstance(settings, TunedSettings) else []
    return table.fingerprint([settings.vectors, *for_regression])


def save(linker: Linker, path: Path, compact: bool = False) -> None:
    settings, inputs = linker.network.settings, linker.network.inputs
    header: dict[str, Any] = {
        "settings": asdict(settings),
        "vectors": _fingerprint(settings),
        "vocabularies": {"words": inputs.words.symbols, "tags": inputs.tags.symbols},
        "schema": [kind._asdict() for kind in linker.schema],
    }
    arrays = archives.joined([network.parameters for network in linker.networks])
    if compact:
        arrays = archives.compact(arrays)
    if isinstance(linker, TunedLinker):
        header["features"] = linker.regression.names
        header["calibration"] = linker.calibration
        arrays |= {"linear.W": linker.regression.weights, "linear.b": linker.regression.biases}
    archives.save(path, KIND, FORMATS[-1], header, arrays)


def settings_of(fields: dict[str, Any]) -> Settings:
    return (TunedSettings if "members" in fields else Settings)(**fields)


def fields_from_format_2(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 2 had every setting for both presets, and None for those that were not in use."""
    current = {"threshold": 0.5, "units": None, "masked": "head", "lstm_biases": True}
    current |= {name: v for name, v in fields.items() if v is not None}
    current["learning_rate"] = current.pop("rate")
    if "linear" in current:
        current |= {"regression_share": current.pop("linear"), "regression_cost": 3}
    for always_tuned in ("labels", "target_word", "equivalents"):
        current.pop(always_tuned, None)
    return current


def load(path: Path) -> Linker:
    header, stored = archives.load(path, KIND, FORMATS)
    with archives.unpacking(path):
        fields, arrays = header["settings"], archives.expand(stored)
        if header["format"] == 2:
            fields = fields_from_format_2(fields)
            arrays = with_u_and_w_swapped(arrays) if fields["cell"] == "lstm" else arrays
        settings = settings_of(fields)
        archives.check_vectors(header["vectors"], _fingerprint(settings))
        words, tags = (Vocabulary(header["vocabularies"][name]) for name in ("words", "tags"))
        inputs = Inputs(words, tags, longest=len(arrays["to_source"]) // 2)
        schema = tuple(
            Kind(
                **kind | {"roles": tuple(kind["roles"]), "links": tuple(map(tuple, kind["links"]))}
            )
            for kind in header["schema"]
        )
        classes, rng = len(schema) + 1, np.random.default_rng(0)
        if not isinstance(settings, TunedSettings):
            like = Network.untrained(settings, inputs, classes, rng)
            [parameters] = archives.parted(arrays, [like.parameters])
            return Linker(replace(like, parameters=parameters), schema)
        fitted = _take_regression(arrays, header["features"], classes)
        member = TunedNetwork.untrained(settings, inputs, classes, rng)
        members = archives.parted(arrays, [member.parameters] * settings.members)
        first, *others = (replace(member, parameters=parameters) for parameters in members)
        scale = header.get("calibration")
        calibration = Calibration(*map(float, scale)) if scale else None
        return TunedLinker(first, schema, fitted, tuple(others), calibration)


def _take_regression(arrays: Arrays, names: list[str], classes: int) -> regression.Regression:
    found = {"W": arrays.pop("linear.W"), "b": arrays.pop("linear.b")}
    shapes = {"W": (regression.width(names), classes), "b": (classes,)}
    archives.check_shapes(found, {n: np.empty(shape, np.float32) for n, shape in shapes.items()})
    return regression.Regression(names, found["W"], found["b"])
