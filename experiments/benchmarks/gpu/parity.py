"""Every graph in the manifest, small, on fixed inputs: what one back end must share with the other.

`python -m experiments.benchmarks.gpu.parity` stores Theano-PyMC's values again, after a change
to the maths.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bgru_attention import network as bgru
from bgru_attention.batches import EMBEDDINGS
from bgru_attention.instances import ENTITY_1, ENTITY_2, Instance
from bgru_attention.settings import Settings as RelationSettings
from cwblstm.batches import Vocabularies
from cwblstm.features import Example
from cwblstm.training import Recipe
from experiments import papers
from experiments.analysis import manifest
from experiments.papers.bgru.networks import Network
from experiments.papers.cwblstm.experiments import Tagging
from preprocessing import archives
from theano_backend import engines
from theano_backend.functions import Trainer
from theano_backend.parameters import Arrays, uniform

FORMAT = 1
STORED = Path(__file__).with_name("parity.npz")
TOLERANCE = 1e-4
_STEPS = 4
_TEXT = "Aspirin eased the pain of 12 patients with E coli in hepatocellular cells , a"
_SIZES: dict[str, Any] = {"word_size": 5, "pos_size": 2, "character_size": 4, "character_units": 3}


def _sentences(rng: np.random.Generator) -> list[list[str]]:
    return [rng.choice(_TEXT.split(), size).tolist() for size in (7, 2, 5, 3, 4)]


def _scrambled(p: Arrays, rng: np.random.Generator) -> Arrays:
    """Away from the zeros that biases and first states begin at, but saturating no gate."""
    return {name: uniform(rng, min(0.5, 2 / len(a) ** 0.5), *a.shape) for name, a in p.items()}


def _trained(
    trainer: Trainer, p: Arrays, learning_rate: float, batch: Callable[[], Arrays]
) -> Arrays:
    run = trainer.start(p, learning_rate)
    losses = [float(run.step(batch()))]
    found = {f"gradient of {name}": a for name, a in run.mean_gradients().items()}
    losses += [float(run.step(batch())) for _ in range(_STEPS - 1)]
    found |= {f"trained {name}": a for name, a in run.parameters().items()}
    return found | {"losses": np.array(losses)}


def _tagger(recipe: Recipe) -> Arrays:
    rng = np.random.default_rng(0)
    tags = ["B-x", "I-x", "O", "B-x"] * 2
    examples = [Example([], s, [word[-1] for word in s], tags[: len(s)]) for s in _sentences(rng)]
    examples = recipe.examples(examples)
    network = recipe.network.untrained(recipe.settings, Vocabularies.of(examples, None), rng)
    network = replace(network, parameters=_scrambled(network.parameters, rng))
    encoder = network.encoder(examples)
    batch, lanes = encoder.prediction_batch(encoder.sentences)
    found = {"predictions": network.scores(batch)[lanes.slots]}
    trainer, _ = network.compiled()
    batches = partial(network.training_batch, encoder, encoder.sentences, rng)
    return found | _trained(trainer, network.parameters, recipe.settings.learning_rate, batches)


def _classifier(settings: RelationSettings) -> Arrays:
    rng = np.random.default_rng(0)
    instances = [
        Instance((ENTITY_1, *words, ENTITY_2), ("NN", *words, "NN"), (), 0, len(words) + 1, n % 2)
        for n, words in enumerate(_sentences(rng))
    ]
    network = bgru.Network.untrained(settings, bgru.Inputs.of(instances, settings), 2, rng)
    # Two columns of each of the four tables, and so a state of eight.
    d = len(network.parameters["output.W"])
    small = {
        name: a[:, :2]
        if name in EMBEDDINGS
        else a[tuple(slice(8 if n == d else n) for n in a.shape)]
        for name, a in network.parameters.items()
    }
    network = replace(network, parameters=_scrambled(small, rng))
    items = [network.inputs.encode(item) for item in instances]
    predictions = network.predict_batch(items)
    found = {"predictions": np.array([prediction.probabilities for prediction in predictions])}
    if settings.attention:
        found["attention"] = np.concatenate([prediction.attention for prediction in predictions])
    trainer, _ = network.compiled()
    batches = partial(network.training_batch, items, rng)
    return found | _trained(trainer, network.parameters, settings.learning_rate, batches)


def cases() -> dict[str, Callable[[], Arrays]]:
    """One for each setting that changes what is computed; the rest change only the inputs."""
    found: dict[object, tuple[str, Callable[[], Arrays]]] = {}
    for experiment in manifest.experiments(papers.tables().values()):
        if isinstance(experiment, Network):
            s = experiment.recipe.settings
            kept = RelationSettings(cell=s.cell, attention=s.attention, dropout_on=s.dropout_on)
            kept = replace(kept, lstm_biases=s.lstm_biases)
            found.setdefault(kept, (experiment.name, partial(_classifier, kept)))
        elif isinstance(experiment, Tagging):
            small = experiment.recipe.with_settings(vectors=None, units=6, window_units=7, **_SIZES)
            found.setdefault(small, (experiment.name, partial(_tagger, small)))
    return dict(found.values())


def differences() -> Iterator[tuple[str, str, float]]:
    """For each case, the quantity that is furthest from its stored value, and how far."""
    _, stored = archives.load(STORED, "parity", [FORMAT])
    for case, compute in cases().items():
        gaps = {
            name: float(np.nan_to_num(np.abs(a - stored[f"{case}: {name}"]), nan=np.inf).max())
            for name, a in compute().items()
        }
        worst = max(gaps, key=gaps.__getitem__)
        yield case, worst, gaps[worst]


if __name__ == "__main__":
    if engines.current() is not engines.THEANO:
        raise SystemExit("The stored values are Theano-PyMC's; run this on Python 3.10 or 3.11.")
    values = {f"{c}: {name}": a for c, compute in cases().items() for name, a in compute().items()}
    archives.save(STORED, "parity", FORMAT, {}, values)
