"""A tagger's network in PyTorch, of the same size, written as a careful user of it would."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils import rnn
from torchcrf import CRF

from cwblstm.batches import Encoded, Encoder
from cwblstm.network import Network
from cwblstm.tuned.settings import TunedSettings


class _CharacterBlstm(nn.Module):
    def __init__(self, size: int, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, units, bidirectional=True)

    def forward(
        self, table: nn.Embedding, letters: torch.Tensor, lengths: torch.Tensor
    ) -> torch.Tensor:
        packed = rnn.pack_padded_sequence(letters, lengths, enforce_sorted=False)
        _, (ends, _) = self.lstm(rnn.PackedSequence(table(packed.data), *packed[1:]))
        return torch.cat(list(ends), 1)


class _CharacterCnn(nn.Module):
    def __init__(self, size: int, units: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(size, units, width) for width in widths)

    def forward(
        self, table: nn.Embedding, letters: torch.Tensor, lengths: torch.Tensor
    ) -> torch.Tensor:
        x, pooled = table(letters).permute(1, 2, 0), []
        for filters in self.filters:
            responses = filters(x)
            beyond = torch.arange(responses.shape[2]) > lengths[:, None] - filters.kernel_size[0]
            masked = responses.masked_fill(beyond[:, None].to(x.device), -1e30)
            pooled.append(masked.max(dim=2).values.relu())
        return torch.cat(pooled, 1)


class Peer(nn.Module):
    """Packed LSTMs, pytorch-crf, fused Adam, and each distinct spelling encoded once."""

    def __init__(self, network: Network, where: str = "cpu") -> None:
        super().__init__()
        p, settings = network.parameters, network.settings
        architecture, tags = settings.architecture, len(network.known.tags)
        self.words = nn.Embedding(*p["words"].shape)
        self.pos = nn.Embedding(*p["pos"].shape)
        self.characters = nn.Embedding(*p["characters"].shape)
        sizes = settings.character_size, settings.character_units
        is_cnn = architecture.characters == "cnn"
        self.spelling = (
            _CharacterCnn(*sizes, architecture.cnn_widths) if is_cnn else _CharacterBlstm(*sizes)
        )
        self.context = nn.LSTM(network.feature_size, settings.units, bidirectional=True)
        self.output = nn.Linear(2 * settings.units, tags)
        self.crf = CRF(tags)
        tuned = settings if isinstance(settings, TunedSettings) else None
        self.dropout = nn.Dropout(tuned.dropout) if tuned else nn.Identity()
        self.word_dropout = tuned.word_dropout if tuned else 0
        self.where = where
        self.l2 = architecture.l2
        self.adam = torch.optim.Adam(
            self.to(where).parameters(), settings.learning_rate, fused=True
        )

    def step(self, sentences: Sequence[Encoded], encoder: Encoder) -> None:
        self.adam.zero_grad()
        loss = -self.crf(*self(sentences, encoder), reduction="mean")
        if self.l2:
            loss += (
                self.l2 / 2 * sum(weights.square().sum() for weights in self.output.parameters())
            )
        loss.backward()
        self.adam.step()

    def forward(
        self, sentences: Sequence[Encoded], encoder: Encoder, packed: bool = True
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Scores, gold tags and mask. Unpacked is quick but inexact: the LSTM reads padding."""
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        ids = _pad([np.stack(sentence, axis=1) for sentence in sentences]).to(self.where)
        mask = (torch.arange(len(ids))[:, None] < lengths).to(self.where)
        tags = ids[:, :, 3]
        if not packed:
            states, _ = self.context(self._features(ids, encoder))
            return self.output(self.dropout(states.tanh())), tags, mask
        layout = rnn.pack_padded_sequence(ids, lengths, enforce_sorted=False)
        states, _ = self.context(
            rnn.PackedSequence(self._features(layout.data, encoder), *layout[1:])
        )
        z = self.output(self.dropout(states.data.tanh()))
        return rnn.pad_packed_sequence(rnn.PackedSequence(z, *layout[1:]))[0], tags, mask

    def _features(self, ids: torch.Tensor, encoder: Encoder) -> torch.Tensor:
        words, pos, spellings, _ = ids.unbind(-1)
        if self.training and self.word_dropout:
            words = words * (torch.rand(words.shape, device=words.device) >= self.word_dropout)
        frozen = encoder.token_features(spellings.cpu().numpy()).values()
        distinct, spellings = spellings.unique(return_inverse=True)
        spelled = [encoder.spelled[n] for n in distinct.tolist()]
        lengths = torch.tensor(list(map(len, spelled)))
        by_characters = self.spelling(self.characters, _pad(spelled).to(self.where), lengths)
        parts = [self.words(words), self.pos(pos), by_characters[spellings]]
        parts += [torch.from_numpy(rows).to(self.where) for rows in frozen]
        return self.dropout(torch.cat(parts, -1))


def _pad(rows: Sequence[np.ndarray]) -> torch.Tensor:
    padded = np.zeros((max(map(len, rows)), len(rows), *rows[0].shape[1:]), np.int64)
    for number, row in enumerate(rows):
        padded[: len(row), number] = row
    return torch.from_numpy(padded)
