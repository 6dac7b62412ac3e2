"""Sequence taggers: CRFsuite's averaged perceptron, pruned to its most useful features."""

import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pycrfsuite

from preprocessing import files
from preprocessing.analyser.features import Features

Examples = Callable[[], Iterable[tuple[Features, Sequence[str]]]]


class Tagger:
    def __init__(self, path: Path) -> None:
        with files.open_bytes(path) as stream:
            self._model = stream.read()  # CRFsuite reads these bytes in place: keep them alive.
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(self._model)
        self._turn = threading.Lock()  # CRFsuite keeps the sequence that it is tagging.

    def __call__(self, features: Features) -> list[str]:
        with self._turn:
            return self._tagger.tag(features)

    def best_but(self, features: list[str], barred: str) -> str:
        """The best tag for one item, other than `barred`."""
        with self._turn:
            self._tagger.set([features])
            others = (tag for tag in self._tagger.labels() if tag != barred)
            return max(others, key=lambda tag: self._tagger.marginal(tag, 0))


def train(examples: Examples, path: Path, epochs: int, keep: int) -> None:
    """Train on all features, then again on the `keep` that earned the largest weights."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        _fit(examples(), model, 2)
        kept = _strongest(model, keep)
        pruned = (
            ([[name for name in token if name in kept] for token in features], tags)
            for features, tags in examples()
        )
        _fit(pruned, model, epochs)
        files.write(path, model.read_bytes())


def _fit(examples: Iterable[tuple[Features, Sequence[str]]], model: Path, epochs: int) -> None:
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": epochs}, verbose=False)
    for features, tags in examples:
        trainer.append(features, tags)
    trainer.train(str(model))


def _strongest(model: Path, keep: int) -> set[str]:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    strength: dict[str, float] = defaultdict(float)
    for (name, _), weight in tagger.info().state_features.items():
        strength[name] += abs(weight)
    return set(sorted(strength, key=strength.__getitem__, reverse=True)[:keep])
