"""CWBLSTM against a PyTorch peer of the same size, on NCBI disease train."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn.utils import rnn
from torchcrf import CRF

from cwblstm.batches import Encoded, Encoder, Vocabularies
from cwblstm.features import Example, examples_of, prepare
from cwblstm.model import Model, functions, initial_parameters, pretrained
from cwblstm.settings import Settings
from experiments.benchmarks.timing import in_batches, line, race
from experiments.corpora import ner
from theano_backend.core import T
from theano_backend.functions import Function

_SENTENCES = 1500
_ROUNDS = 3


class Peer(nn.Module):
    """Packed LSTMs, pytorch-crf, and each distinct spelling encoded once."""

    def __init__(self, model: Model, where: str = "cpu") -> None:
        super().__init__()
        p, settings = model.parameters, model.settings
        self.words, self.pos, self.characters = (
            nn.Embedding(*p[name].shape) for name in ("words", "pos", "characters")
        )
        self.spelling = nn.LSTM(
            settings.character_size, settings.character_units, bidirectional=True
        )
        self.context = nn.LSTM(len(p["forward.W_i"]), settings.units, bidirectional=True)
        self.output = nn.Linear(2 * settings.units, len(model.known.tags))
        self.crf = CRF(len(model.known.tags))
        self.where, self.l2 = where, settings.architecture.l2
        self.adam = torch.optim.Adam(self.to(where).parameters(), settings.rate, fused=True)

    def step(self, sentences: Sequence[Encoded], encoder: Encoder) -> None:
        self.adam.zero_grad()
        squares = sum(weights.square().sum() for weights in self.output.parameters())
        loss = -self.crf(*self(sentences, encoder), reduction="mean")
        (loss + self.l2 / 2 * squares).backward()
        self.adam.step()

    def forward(
        self, sentences: Sequence[Encoded], encoder: Encoder, packed: bool = True
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Scores, gold tags and mask. Unpacked is quick but inexact: the LSTM reads padding."""
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        ids = _pad([np.stack(sentence, axis=1) for sentence in sentences]).to(self.where)
        mask = (torch.arange(len(ids))[:, None] < lengths).to(self.where)
        layout = rnn.pack_padded_sequence(ids, lengths, enforce_sorted=False)
        words, pos, spellings, _ = (layout.data if packed else ids).unbind(-1)
        distinct, spellings = spellings.unique(return_inverse=True)
        spelled = [encoder.spelled[n] for n in distinct.tolist()]
        letters = rnn.pack_padded_sequence(
            _pad(spelled), torch.tensor(list(map(len, spelled))), enforce_sorted=False
        ).to(self.where)
        ends = self.spelling(rnn.PackedSequence(self.characters(letters.data), *letters[1:]))[1][0]
        x = torch.cat([self.words(words), self.pos(pos), torch.cat(list(ends), 1)[spellings]], -1)
        if not packed:
            return self.output(self.context(x)[0].tanh()), ids[:, :, 3], mask
        z = self.output(self.context(rnn.PackedSequence(x, *layout[1:]))[0].data.tanh())
        return rnn.pad_packed_sequence(rnn.PackedSequence(z, *layout[1:]))[0], ids[:, :, 3], mask


def _pad(rows: Sequence[np.ndarray]) -> torch.Tensor:
    padded = np.zeros((max(map(len, rows)), len(rows), *rows[0].shape[1:]), np.int64)
    for number, row in enumerate(rows):
        padded[: len(row), number] = row
    return torch.from_numpy(padded)


def _by_length(sentences: Sequence[Encoded]) -> list[Encoded]:
    return sorted(sentences, key=lambda sentence: len(sentence.words))


def _training(model: Model, examples: Sequence[Example]) -> Iterator[str]:
    settings, peer = model.settings, Peer(model)
    encoder = Encoder(examples, model.known, settings)
    trainer, _ = functions(settings)
    trainer.start(model.parameters, settings.rate)

    def ours() -> None:
        for batch in in_batches(encoder.sentences, settings.batch):
            trainer.step(encoder.batch(batch)[0])

    def theirs(sentences: list[Encoded]) -> None:
        for batch in in_batches(sentences, settings.batch):
            peer.step(batch, encoder)

    square, product = (
        np.ones((1024, 1024), np.float32),
        Function(lambda p, _: [T.dot(p["a"], p["b"])]),
    )
    work: dict[str, Callable[[], object]] = {
        "ours": ours,
        "PyTorch": partial(theirs, encoder.sentences),
        "PyTorch on length-sorted batches": partial(theirs, _by_length(encoder.sentences)),
        "BLAS": lambda: [product({"a": square, "b": square}, {}) for _ in range(20)],
    }
    seconds, tokens = race(work, _ROUNDS), sum(len(example.words) for example in examples)
    peak, taken = 20 * 2 * len(square) ** 3 / seconds.pop("BLAS"), seconds.pop("ours")
    yield line("CWBLSTM training, shuffled batches of 50", tokens, "tokens", taken, seconds)
    # A weight of the word LSTMs is in three products: forward, and the two gradients.
    weights = sum(
        a.size for name, a in model.parameters.items() if name.startswith(("forward", "backward"))
    )
    share = 3 * 2 * weights * tokens / taken / peak
    yield f"That is {share:.0%} of the BLAS limit, {peak / 1e9:.0f} GFLOP/s on a large product."


def _prediction(model: Model, examples: Sequence[Example]) -> str:
    """Both sides go from tokens to tags. The peer's batches are sorted, and of its best size."""
    peer = Peer(model).eval()

    def theirs(size: int, packed: bool) -> None:
        encoder = Encoder(examples, model.known, model.settings)
        with torch.inference_mode():
            for batch in in_batches(_by_length(encoder.sentences), size):
                z, _, mask = peer(batch, encoder, packed)
                peer.crf.decode(z, mask)

    kinds, sizes = {"packed": True, "padded, so inexact": False}, (50, 200)
    ways = {
        f"{kind} {n}": partial(theirs, n, packed) for kind, packed in kinds.items() for n in sizes
    }
    seconds = race({"ours": partial(model.predict, examples), **ways}, _ROUNDS)
    best = {f"PyTorch, {kind}": min(seconds[f"{kind} {n}"] for n in sizes) for kind in kinds}
    tokens = sum(len(example.words) for example in examples)
    return line("CWBLSTM prediction", tokens, "tokens", seconds["ours"], best)


def run() -> Iterator[str]:
    torch.set_num_threads(1)
    settings, rng = Settings(), np.random.default_rng(0)
    examples = examples_of(map(prepare, ner.ncbi().train))
    known = Vocabularies.of(examples, pretrained(settings))
    model = Model(settings, known, initial_parameters(settings, known, rng))
    sample = [examples[n] for n in rng.permutation(len(examples))[:_SENTENCES]]
    yield from _training(model, sample)
    yield _prediction(model, sample)
