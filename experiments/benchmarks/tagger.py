"""Both presets' tagger networks against PyTorch peers of the same size, on NCBI disease train."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch

from cwblstm.batches import Encoded, Vocabularies
from cwblstm.features import Example, examples_of
from cwblstm.network import Network, pretrained
from cwblstm.presets import PRESETS
from cwblstm.tagger import Tagger
from cwblstm.training import Recipe
from experiments.benchmarks.tagger_peer import Peer
from experiments.benchmarks.timing import SMALL_BATCH, in_batches, line, race
from experiments.corpora import ner
from theano_backend.core import T
from theano_backend.functions import Function

_SENTENCES = 1500
_ROUNDS = 3
_SQUARE = 1024


def _by_length(sentences: Sequence[Encoded]) -> list[Encoded]:
    return sorted(sentences, key=lambda sentence: len(sentence.words))


def _tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.words) for example in examples)


def _training(label: str, network: Network, examples: Sequence[Example]) -> Iterator[str]:
    settings, rng = network.settings, np.random.default_rng(0)
    peer, encoder = Peer(network), network.encoder(examples)
    trainer, _ = network.compiled()
    run = trainer.start(network.parameters, settings.learning_rate)

    def ours() -> None:
        for batch in in_batches(encoder.sentences, settings.batch):
            run.step(network.training_batch(encoder, batch, rng))

    def theirs(sentences: list[Encoded]) -> None:
        for batch in in_batches(sentences, settings.batch):
            peer.step(batch, encoder)

    square = np.ones((_SQUARE, _SQUARE), np.float32)
    product = Function(lambda p, _: [T.dot(p["a"], p["b"])])
    work: dict[str, Callable[[], object]] = {
        "ours": ours,
        "PyTorch": partial(theirs, encoder.sentences),
        "PyTorch on length-sorted batches": partial(theirs, _by_length(encoder.sentences)),
        "BLAS": lambda: [product({"a": square, "b": square}, {}) for _ in range(20)],
    }
    seconds = race(work, _ROUNDS)
    peak = 20 * 2 * _SQUARE**3 / seconds.pop("BLAS")
    heading = f"{label} training, shuffled batches of {settings.batch}"
    yield line(heading, _tokens(examples), "tokens", seconds)
    # A weight of the word LSTMs is in three products: forward, and the two gradients.
    lstms = (
        a for name, a in network.parameters.items() if name.startswith(("forward", "backward"))
    )
    operations = 3 * 2 * sum(array.size for array in lstms) * _tokens(examples)
    share = operations / seconds["ours"] / peak
    yield f"That is {share:.0%} of the BLAS limit, {peak / 1e9:.0f} GFLOP/s on a large product."


def _prediction(label: str, tagger: Tagger, calls: Sequence[Sequence[Example]]) -> str:
    """Both sides go from tokens to tags. The peer's batches are sorted, and of its best size."""
    peer = Peer(tagger.network).eval()

    def ours() -> None:
        for examples in calls:
            tagger.predict(examples)

    def theirs(size: int, packed: bool) -> None:
        for examples in calls:
            encoder = tagger.network.encoder(examples)
            with torch.inference_mode():
                for batch in in_batches(_by_length(encoder.sentences), size):
                    z, _, mask = peer(batch, encoder, packed)
                    peer.crf.decode(z, mask)

    kinds = {"PyTorch, packed": True, "PyTorch, padded, so inexact": False}
    sizes = {min(size, len(calls[0])) for size in (50, 200)}
    ways = {f"{k} {n}": partial(theirs, n, packed) for k, packed in kinds.items() for n in sizes}
    seconds = race({"ours": ours, **ways}, _ROUNDS)
    best = {kind: min(seconds[f"{kind} {n}"] for n in sizes) for kind in kinds}
    heading = f"{label} prediction, {len(calls[0]):,} sentences a call"
    return line(heading, sum(map(_tokens, calls)), "tokens", {"ours": seconds["ours"]} | best)


def _races(label: str, recipe: Recipe) -> Iterator[str]:
    rng = np.random.default_rng(0)
    examples = recipe.examples(examples_of(map(recipe.prepare, ner.ncbi().train)))
    known = Vocabularies.of(examples, pretrained(recipe.settings))
    network = recipe.network.untrained(recipe.settings, known, rng)
    sample = [examples[n] for n in rng.permutation(len(examples))[:_SENTENCES]]
    yield from _training(label, network, sample)
    yield _prediction(label, recipe.tagger(network), in_batches(sample[:300], SMALL_BATCH))
    yield _prediction(label, recipe.tagger(network), [sample])


def run() -> Iterator[str]:
    torch.set_num_threads(1)
    yield from _races("CWBLSTM", PRESETS["paper"])
    yield from _races("Tuned tagger", PRESETS["tuned"])
