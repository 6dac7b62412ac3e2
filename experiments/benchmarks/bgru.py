"""BGRU+Attention against the same-sized model on PyTorch's built-in GRU, on BB-event train."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import nn
from torch.nn.utils import rnn

from bgru_attention.batches import EMBEDDINGS, Encoded
from bgru_attention.candidates import candidates
from bgru_attention.network import PREDICTION_BATCH, Inputs, Network
from bgru_attention.settings import Settings
from bgru_attention.tuned.linker import TunedNetwork
from bgru_attention.tuned.settings import TunedSettings
from experiments.benchmarks.timing import SMALL_BATCH, in_batches, line, race
from experiments.corpora import bb


class Peer(nn.Module):
    def __init__(self, model: Network, where: str = "cpu") -> None:
        super().__init__()
        tables = [model.parameters[name] for name in EMBEDDINGS]
        d = sum(table.shape[1] for table in tables)
        self.embeddings = nn.ModuleList(nn.Embedding(*table.shape) for table in tables)
        self.gru = nn.GRU(d, d, bias=False, bidirectional=True)
        self.dropout = nn.Dropout(model.settings.dropout)
        self.p = nn.Linear(d, 1, bias=False)
        self.output = nn.Linear(d, 2)
        self.where = where
        self.adam = torch.optim.Adam(
            self.to(where).parameters(), model.settings.learning_rate, fused=True
        )

    def step(self, items: Sequence[Encoded]) -> None:
        self.adam.zero_grad()
        labels = torch.tensor([int(item.label) for item in items]).to(self.where)
        nn.functional.cross_entropy(self(items), labels).backward()
        self.adam.step()

    def forward(self, items: Sequence[Encoded]) -> torch.Tensor:
        ids = rnn.pack_sequence(
            [torch.from_numpy(item.ids) for item in items], enforce_sorted=False
        ).to(self.where)
        x = torch.cat([table(ids.data[:, k]) for k, table in enumerate(self.embeddings)], dim=1)
        states = self.gru(rnn.PackedSequence(x, *ids[1:]))[0]
        forward, backward = states.data.chunk(2, dim=1)
        averaged = rnn.PackedSequence(self.dropout((forward + backward) / 2), *ids[1:])
        D, lengths = rnn.pad_packed_sequence(averaged)
        padding = (torch.arange(len(D))[:, None] >= lengths).to(self.where)
        alpha = self.p(D.tanh()).masked_fill(padding[:, :, None], -1e30).softmax(dim=0)
        return self.output((alpha * D).sum(dim=0).tanh())


def _races(label: str, kind: type[Network], settings: Settings) -> Iterator[str]:
    """Both sides start from the same encoded instances, and make their own batch arrays."""
    rng = np.random.default_rng(0)
    instances = [kind.instance(c, settings) for c in candidates(bb.with_gdep_parses("train"))]
    network = kind.untrained(settings, Inputs.of(instances, settings), 2, rng)
    items = [network.inputs.encode(instances[n]) for n in rng.permutation(len(instances))]
    trainer, _ = network.compiled()
    run = trainer.start(network.parameters, settings.learning_rate)
    peer = Peer(network)

    def train() -> None:
        for batch in in_batches(items, settings.batch):
            run.step(network.training_batch(batch, rng))

    def train_peer() -> None:
        peer.train()
        for batch in in_batches(items, settings.batch):
            peer.step(batch)

    def predict(size: int) -> None:
        for batch in in_batches(items, size):
            network.predict_batch(batch)

    def predict_peer(size: int) -> None:
        peer.eval()
        with torch.inference_mode():
            for batch in in_batches(items, size):
                peer(batch).softmax(dim=1)[:, 1].tolist()

    seconds = race({"ours": train, "PyTorch": train_peer})
    yield line(f"{label} training, batches of {settings.batch}", len(items), "pairs", seconds)
    for size in (SMALL_BATCH, PREDICTION_BATCH):
        seconds = race({"ours": partial(predict, size), "PyTorch": partial(predict_peer, size)}, 15)
        yield line(f"{label} prediction, batches of {size}", len(items), "pairs", seconds)


def run() -> Iterator[str]:
    torch.set_num_threads(1)
    yield from _races("BGRU", Network, Settings())
    yield from _races("Tuned BGRU", TunedNetwork, TunedSettings())
