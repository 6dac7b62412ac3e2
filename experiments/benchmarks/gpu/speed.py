"""A table's worth of seeds: ours side by side, against PyTorch's one after another.

The text is random, with lengths and vocabularies like BB-event's and NCBI disease's, so no corpus
is needed. Each seed has the same batches on both sides. On a GPU, PyTorch's layers are cuDNN's.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from bgru_attention import network as bgru
from bgru_attention.instances import Instance
from bgru_attention.settings import Settings as RelationSettings
from cwblstm import network as cwblstm
from cwblstm.batches import Vocabularies
from cwblstm.features import Example
from cwblstm.settings import Settings as TaggerSettings
from experiments.benchmarks import bgru as bgru_peer
from experiments.benchmarks import tagger_peer
from experiments.benchmarks.timing import in_batches, line, race
from experiments.papers.bgru import experiments as relations
from experiments.papers.cwblstm import experiments as entities
from theano_backend.engines.jax import together
from theano_backend.errors import SetupError

_ROUNDS = 2
# How many of BB-event train's instances have 3, 4, ... 22 words.
_EVENT_COUNTS = (23, 48, 57, 68, 89, 68, 43, 44, 32, 9, 14, 6, 10, 7, 3, 2, 0, 0, 1, 1)
_EVENT_LENGTHS = np.repeat(np.arange(3, 23), _EVENT_COUNTS)


def _text(rng: np.random.Generator, lengths: np.ndarray, words: int) -> list[list[str]]:
    letters = list("abcdefghijklmnopqrstuvwxyz")
    frequencies = 1 / np.arange(1, words + 1)
    known = ["".join(rng.choice(letters, 1 + min(rng.poisson(6), 15))) for _ in range(words)]
    ids = rng.choice(words, lengths.sum(), p=frequencies / frequencies.sum())
    return [[known[n] for n in part] for part in np.split(ids, lengths.cumsum()[:-1])]


def _race(
    label: str,
    items: Sequence[Any],
    size: int,
    seeds: int,
    ours: Callable[[list[list[Any]]], None],
    peer_step: Callable[[list[Any]], None],
) -> str:
    """PyTorch's seeds would take equal times, so one peer steps through the batches of them all."""
    orders = (np.random.default_rng(seed).permutation(len(items)) for seed in range(seeds))
    batches = [in_batches([items[n] for n in order], size) for order in orders]

    def theirs() -> None:
        for batch in (batch for some in batches for batch in some):
            peer_step(batch)
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    work = {"ours": lambda: together.run([partial(ours, b) for b in batches]), "PyTorch": theirs}
    seconds = race(work, _ROUNDS)
    name = f"{label} training, {seeds} seeds"
    return line(name, seeds * len(items), "sentences", seconds)


def _relations(seeds: int, steps: int, where: str) -> str:
    settings, rng = RelationSettings(), np.random.default_rng(0)
    lengths = rng.choice(_EVENT_LENGTHS, steps * settings.batch)
    instances = [
        Instance(tuple(words), ("NN",) * len(words), (), 0, len(words) - 1, n % 2)
        for n, words in enumerate(_text(rng, lengths, 700))
    ]
    network = bgru.Network.untrained(settings, bgru.Inputs.of(instances, settings), 2, rng)
    trainer, _ = network.compiled()

    def ours(batches: list[list[Any]]) -> None:
        run = trainer.start(network.parameters, settings.learning_rate)
        for batch in batches:
            run.step(network.training_batch(batch, rng))
        run.parameters()  # This waits for the device.

    items = list(map(network.inputs.encode, instances))
    return _race("BGRU", items, settings.batch, seeds, ours, bgru_peer.Peer(network, where).step)


def _entities(seeds: int, steps: int, where: str) -> str:
    settings, rng = TaggerSettings(vectors=None), np.random.default_rng(0)
    lengths = 1 + rng.gamma(4, 6, steps * settings.batch).astype(int)
    examples = [
        Example(
            [], words, ["NN"] * len(words), rng.choice(["O", "B-x", "I-x"], len(words)).tolist()
        )
        for words in _text(rng, lengths, 9000)
    ]
    network = cwblstm.Network.untrained(settings, Vocabularies.of(examples, None), rng)
    encoder = network.encoder(examples)
    trainer, _ = network.compiled()

    def ours(batches: list[list[Any]]) -> None:
        run = trainer.start(network.parameters, settings.learning_rate)
        for batch in batches:
            run.step(network.training_batch(encoder, batch, rng))
        run.parameters()

    peer_step = partial(tagger_peer.Peer(network, where).step, encoder=encoder)
    return _race("CWBLSTM", encoder.sentences, settings.batch, seeds, ours, peer_step)


def run(rehearsal: bool) -> Iterator[str]:
    if rehearsal:
        yield "A rehearsal on the CPU, with a few steps: these speeds say nothing of a GPU."
        yield _relations(3, 10, "cpu")
        yield _entities(2, 1, "cpu")
        return
    if not (torch.cuda.is_available() and torch.backends.cudnn.is_available()):
        raise SetupError("this PyTorch has no CUDA or no cuDNN; install a build that has both")
    torch.backends.cudnn.allow_tf32 = False  # Full float32, as on our side.
    yield _relations(relations.SEEDS, 100, "cuda")
    yield _entities(entities.SEEDS, 40, "cuda")
    yield "The target is 2x PyTorch. Compiling is left out of both."
