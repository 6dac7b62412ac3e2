"""From sentences to the arrays that the graph reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from cwblstm import frozen
from cwblstm.features import Example
from cwblstm.settings import CNN_WIDTHS, WINDOW, Settings
from preprocessing import bio
from preprocessing.abbreviations import Phrase
from preprocessing.tokens import fold
from preprocessing.vectors.table import Vectors
from preprocessing.vocabulary import Vocabulary
from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays

LONGEST_SPELLING = 60  # Of a longer token, such as a DNA sequence, the two ends are read.
TRAINING_LANES = 16  # Up to here, OpenBLAS multiplies by a 250 x 250 matrix without copying it.
_CHARACTER_LANES = 256
_EDGE = " "  # The CNN sees one on each side of a word, so that even "a" has a window of three.


@dataclass(frozen=True)
class Vocabularies:
    words: Vocabulary
    pos: Vocabulary
    characters: Vocabulary
    tags: list[str]

    @property
    def types(self) -> set[str]:
        return {tag[2:] for tag in self.tags[1:]}

    @classmethod
    def of(
        cls, examples: Sequence[Example], pretrained: Vectors | None, bioes: bool | None = None
    ) -> "Vocabularies":
        words = [word for example in examples for word in example.words]
        return cls(
            Vocabulary.of(map(fold, words), pretrained),
            Vocabulary.of(tag for example in examples for tag in example.pos),
            Vocabulary.of(_EDGE.join(["", *words, ""])),
            ["O", *sorted({tag for example in examples for tag in _tags(example, bioes)} - {"O"})],
        )


def _tags(example: Example, bioes: bool | None) -> list[str]:
    return bio.respelled(example.tags, bioes=True) if bioes else example.tags


class Encoded(NamedTuple):
    """A sentence as ids. `spellings` index its encoder's list of distinct tokens."""

    words: np.ndarray
    pos: np.ndarray
    spellings: np.ndarray
    tags: np.ndarray


class Encoder:
    """Encodes a set of sentences once, and makes batches of any of them."""

    def __init__(
        self, examples: Sequence[Example], known: Vocabularies, settings: Settings
    ) -> None:
        self._settings, self._tag_count = settings, len(known.tags)
        self._architecture = architecture = settings.architecture
        tokens = [_tokens(example, settings) for example in examples]
        spelling = {token: n for n, token in enumerate(dict.fromkeys(chain.from_iterable(tokens)))}
        distinct = [word for word, _ in spelling]
        word_ids = np.array(known.words.ids(map(fold, distinct)))
        if settings.frozen:
            self._frozen = frozen.features(settings.frozen, list(spelling))
        edge, half = _EDGE * (architecture.characters == "cnn"), LONGEST_SPELLING // 2
        self.spelled = [
            np.array(known.characters.ids(edge + w[:half] + w[half:][-half:] + edge))
            for w in distinct
        ]
        tags = Vocabulary(known.tags)
        self.sentences = []
        for example, sentence in zip(examples, tokens, strict=True):
            spellings = np.array([spelling[token] for token in sentence])
            pos = np.array(known.pos.ids(example.pos))
            gold = np.array(tags.ids(_tags(example, settings.bioes)))
            self.sentences.append(Encoded(word_ids[spellings], pos, spellings, gold))

    def batch(
        self,
        sentences: Sequence[Encoded],
        most: int = TRAINING_LANES,
        training: bool = True,
    ) -> tuple[Arrays, Lanes]:
        """For prediction, equal tokens share their features. Their gradient would cost too much."""
        lanes = Lanes([len(sentence.words) for sentence in sentences], most)
        words, pos, spellings, tags = map(np.concatenate, zip(*sentences, strict=True))
        tokens = {"frozen": self._frozen[spellings]} if self._settings.frozen else {}
        distinct, spellings = np.unique(spellings, return_inverse=True)
        tokens |= {"words": words, "pos": pos, "spellings": spellings}
        if training:
            tokens["tags"] = np.eye(self._tag_count, dtype=np.float32)[tags]
            batch = {name: lanes.lay(ids) for name, ids in tokens.items()}
        else:
            _, first, rows = np.unique(pos * len(distinct) + spellings, True, True)
            batch = {name: ids[first] for name, ids in tokens.items()} | {"rows": lanes.lay(rows)}
        batch |= {"starts": lanes.starts(), "stops": lanes.stops(), "filled": lanes.filled()}
        if self._architecture.characters != "none":
            blstm = self._architecture.characters == "blstm"
            spelled = [self.spelled[number] for number in distinct.tolist()]
            batch |= _character_lanes(spelled) if blstm else _character_windows(spelled)
        if self._architecture.context == "window":
            batch["inside"] = _inside_sentence(lanes)
        return batch, lanes


def _tokens(example: Example, settings: Settings) -> list[tuple[str, Phrase]]:
    meanings = dict(example.meanings) if settings.long_forms else {}
    return [(word, meanings.get(n, ())) for n, word in enumerate(example.words)]


def _character_lanes(spelled: Sequence[np.ndarray]) -> Arrays:
    lanes = Lanes([len(word) for word in spelled], _CHARACTER_LANES)
    return {
        "characters": lanes.lay(np.concatenate(spelled)),
        "character_starts": lanes.starts(),
        "character_stops": lanes.stops(),
        "character_first": lanes.first,
        "character_last": lanes.last,
    }


def _character_windows(spelled: Sequence[np.ndarray]) -> Arrays:
    lengths = np.array([len(word) for word in spelled])
    return {
        "characters": np.concatenate(spelled),
        "character_first": lengths.cumsum() - lengths,
        "character_count": lengths,
        "character_offsets": np.arange(lengths.max() - min(CNN_WIDTHS) + 1),
    }


def _inside_sentence(lanes: Lanes) -> np.ndarray:
    """(slots, WINDOW): 1 where a token's k-th neighbour is in its sentence."""
    owners = np.pad(lanes.owners, WINDOW // 2, constant_values=-1)
    same = [owners[k : k + len(lanes.owners)] == lanes.owners for k in range(WINDOW)]
    return lanes.lay(np.stack(same, axis=1).astype(np.float32))
