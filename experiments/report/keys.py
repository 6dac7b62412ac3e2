"""The keys of `--set`, listed for each model."""

from collections.abc import Iterator, Sequence
from typing import Any

from bgru_attention import presets as linker_presets
from bgru_attention.baselines.svm import Search
from cwblstm import presets as tagger_presets
from experiments.report.sheets import Sheet
from preprocessing import settings
from preprocessing.errors import InputError

_MODELS: dict[str, dict[str, Any]] = {
    "relations": {name: recipe.settings for name, recipe in linker_presets.PRESETS.items()},
    "svm": {"paper": Search()},
    "tagger": {name: recipe.settings for name, recipe in tagger_presets.PRESETS.items()},
}


def _keys(model: str) -> Iterator[dict[str, str]]:
    if model not in _MODELS:
        raise InputError(f"{model}: no such model; choose from {', '.join(_MODELS)}")
    presets = _MODELS[model]
    types = {key: kind for each in presets.values() for key, kind in settings.types(each).items()}
    values = {preset: settings.values(each) for preset, each in presets.items()}
    for key, kind in types.items():
        usual = {name: settings.shown(own[key]) for name, own in values.items() if key in own}
        yield {"key": key, **usual, "values": settings.allowed(kind)}


def tidy(models: Sequence[str]) -> list[dict[str, str]]:
    return [{"model": model} | key for model in models or _MODELS for key in _keys(model)]


def sheets(models: Sequence[str]) -> Iterator[Sheet]:
    for model in models or _MODELS:
        columns = ("key", "paper", "tuned", "values")
        rows = [{name.capitalize(): key.get(name, "") for name in columns} for key in _keys(model)]
        yield Sheet.of(f"Settings: {model}", rows)
