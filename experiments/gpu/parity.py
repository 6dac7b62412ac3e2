"""Every graph in the manifest, small, on fixed inputs: what one back end must share with the other.

`python -m experiments.gpu.parity` stores Theano-PyMC's values again, after a change to the maths.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bgru_attention import model as bgru
from bgru_attention.instances import ENTITY_1, ENTITY_2, Instance
from bgru_attention.settings import Settings as RelationSettings
from cwblstm import model as cwblstm
from cwblstm.batches import Encoder, Vocabularies
from cwblstm.features import Example
from cwblstm.settings import Settings as TaggerSettings
from cwblstm.training import with_dropout
from experiments import manifest
from experiments.tasks.entities import Tagger
from experiments.tasks.relations import Network
from preprocessing import archives
from theano_backend import device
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


def _trained(trainer: Trainer, p: Arrays, rate: float, batch: Callable[[], Arrays]) -> Arrays:
    trainer.start(p, rate)
    losses = [trainer.step(batch())]
    found = {f"gradient of {name}": a for name, a in trainer.mean_gradients().items()}
    losses += [trainer.step(batch()) for _ in range(_STEPS - 1)]
    found |= {f"trained {name}": a for name, a in trainer.parameters().items()}
    return found | {"losses": np.array(losses)}


def _tagger(settings: TaggerSettings) -> Arrays:
    rng = np.random.default_rng(0)
    tags = ["B-x", "I-x", "O", "B-x"] * 2
    examples = [Example([], s, [word[-1] for word in s], tags[: len(s)]) for s in _sentences(rng)]
    known = Vocabularies.of(examples, None, settings.bioes)
    p = _scrambled(cwblstm.initial_parameters(settings, known, rng), rng)
    encoder, (trainer, scores) = Encoder(examples, known, settings), cwblstm.functions(settings)
    batch, lanes = encoder.batch(encoder.sentences, training=False)
    return {"predictions": scores(p, batch)[0][lanes.slots]} | _trained(
        trainer,
        p,
        settings.rate,
        lambda: with_dropout(*encoder.batch(encoder.sentences), p, settings, rng),
    )


def _classifier(settings: RelationSettings) -> Arrays:
    rng = np.random.default_rng(0)
    instances = [
        Instance((ENTITY_1, *words, ENTITY_2), ("NN", *words, "NN"), (), 0, len(words) + 1, n % 2)
        for n, words in enumerate(_sentences(rng))
    ]
    model = bgru.Model.untrained(instances, settings, rng)
    # Two columns of each of the four tables, and so a state of eight.
    d, small = len(model.parameters["output.W"]), {}
    for name, a in model.parameters.items():
        table = name in bgru.graph.EMBEDDINGS
        small[name] = a[:, :2] if table else a[tuple(slice(8 if n == d else n) for n in a.shape)]
    model = replace(model, parameters=_scrambled(small, rng))
    items = [model.encode(item) for item in instances]
    predictions = model.predict_batch(items)
    found = {"predictions": np.array([prediction.chances for prediction in predictions])}
    if settings.attention:
        found["attention"] = np.concatenate([prediction.attention for prediction in predictions])
    batch = partial(model.training_batch, items, rng)
    return found | _trained(model.functions()[0], model.parameters, settings.rate, batch)


def cases() -> dict[str, Callable[[], Arrays]]:
    """One for each setting that changes what is computed; the rest change only the inputs."""
    found: dict[object, tuple[str, Callable[[], Arrays]]] = {}
    for experiment in manifest.experiments(manifest.tables().values()):
        if isinstance(experiment, Network):
            s = experiment.settings
            kept = RelationSettings(cell=s.cell, attention=s.attention, dropout_on=s.dropout_on)
            found.setdefault(kept, (experiment.name, partial(_classifier, kept)))
        elif isinstance(experiment, Tagger):
            small = replace(experiment.settings, vectors=None, units=6, window_units=7, **_SIZES)
            found.setdefault(small, (experiment.name, partial(_tagger, small)))
    return dict(found.values())


def differences() -> Iterator[tuple[str, str, float]]:
    """For each case, the quantity that is furthest from its stored value, and how far."""
    _, stored = archives.load(STORED, "parity", FORMAT)
    for case, compute in cases().items():
        gaps = {
            name: float(np.nan_to_num(np.abs(a - stored[f"{case}: {name}"]), nan=np.inf).max())
            for name, a in compute().items()
        }
        worst = max(gaps, key=gaps.__getitem__)
        yield case, worst, gaps[worst]


if __name__ == "__main__":
    if device.JAX:
        raise SystemExit("The stored values are Theano-PyMC's; run this on Python 3.10 or 3.11.")
    values = {f"{c}: {name}": a for c, compute in cases().items() for name, a in compute().items()}
    archives.save(STORED, "parity", FORMAT, {}, values)
