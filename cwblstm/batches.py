"""From sentences to the arrays that the graph reads."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from cwblstm.features import Example
from cwblstm.settings import Architecture
from preprocessing.tokens import fold
from preprocessing.vectors.table import Vectors
from preprocessing.vocabulary import Vocabulary
from theano_backend.lanes import BLAS_BLOCK, Lanes
from theano_backend.parameters import Arrays

LONGEST_SPELLING = 60  # Of a longer token, such as a DNA sequence, the two ends are read.
TRAINING_LANES = 16  # Up to here, OpenBLAS multiplies by a 250 x 250 matrix without copying it.
PREDICTION_LANES = 64
_CHARACTER_LANES = 256
_EDGE = " "  # The CNN sees one on each side of a word, and more if its widest filter needs them.


@dataclass(frozen=True)
class Vocabularies:
    words: Vocabulary
    pos: Vocabulary
    characters: Vocabulary
    tags: list[str]

    @property
    def types(self) -> set[str]:
        return {tag[2:] for tag in self.tags if tag != "O"}

    @classmethod
    def of(cls, examples: Sequence[Example], pretrained: Vectors | None) -> "Vocabularies":
        words = [word for example in examples for word in example.words]
        tags = {tag for example in examples for tag in example.tags}
        return cls(
            words=Vocabulary.of(map(fold, words), pretrained),
            pos=Vocabulary.of(tag for example in examples for tag in example.pos),
            characters=Vocabulary.of(_EDGE.join(["", *words, ""])),
            tags=["O", *sorted(tags - {"O"})],
        )


class Encoded(NamedTuple):
    """A sentence as ids. `spellings` index its encoder's list of distinct tokens."""

    words: np.ndarray
    pos: np.ndarray
    spellings: np.ndarray
    tags: np.ndarray


class Encoder:
    """Encodes a set of sentences once, and makes batches of any of them."""

    def __init__(
        self, examples: Sequence[Example], known: Vocabularies, architecture: Architecture
    ) -> None:
        self._architecture = architecture
        self._tag_count = len(known.tags)
        tokens = [self.tokens(example) for example in examples]
        words = chain.from_iterable(example.words for example in examples)
        self.distinct: dict[Any, str] = dict(zip(chain.from_iterable(tokens), words, strict=True))
        numbers = {token: number for number, token in enumerate(self.distinct)}
        word_ids = np.array(known.words.ids(map(fold, self.distinct.values())))
        self.spelled = _ids(known.characters, list(map(self._spelling, self.distinct.values())))
        pos = _ids(known.pos, [example.pos for example in examples])
        gold = _ids(Vocabulary(known.tags), [example.tags for example in examples])
        spellings = [np.array([numbers[token] for token in sentence]) for sentence in tokens]
        sentence_words = (word_ids[sentence] for sentence in spellings)
        self.sentences = list(map(Encoded, sentence_words, pos, spellings, gold))

    def tokens(self, example: Example) -> Sequence[Hashable]:
        """A key for each token. Tokens with the same key and POS have the same features."""
        return example.words

    def token_features(self, spellings: np.ndarray) -> Arrays:
        """Further arrays for the graph, with a row for each of these tokens. The paper has none."""
        return {}

    def _spelling(self, word: str) -> str:
        if len(word) > LONGEST_SPELLING:
            word = word[: LONGEST_SPELLING // 2] + word[-LONGEST_SPELLING // 2 :]
        if self._architecture.characters != "cnn":
            return word
        return (_EDGE + word + _EDGE).ljust(max(self._architecture.cnn_widths), _EDGE)

    def training_batch(
        self, sentences: Sequence[Encoded], most_lanes: int = TRAINING_LANES, shared: bool = True
    ) -> tuple[Arrays, Lanes]:
        """A batch with gold tags. Tokens that are to have noise of their own cannot be `shared`."""
        lanes = Lanes([len(sentence.words) for sentence in sentences], most_lanes)
        joined = _joined(sentences)
        batch = self._shared_tokens(joined, lanes) if shared else self._own_tokens(joined, lanes)
        batch["tags"] = lanes.lay(np.eye(self._tag_count, dtype=np.float32)[joined.tags])
        return batch, lanes

    def prediction_batch(self, sentences: Sequence[Encoded]) -> tuple[Arrays, Lanes]:
        lanes = Lanes([len(sentence.words) for sentence in sentences], PREDICTION_LANES, BLAS_BLOCK)
        return self._shared_tokens(_joined(sentences), lanes), lanes

    def _own_tokens(self, joined: Encoded, lanes: Lanes) -> Arrays:
        """Each slot has its token's features."""
        distinct, spellings = np.unique(joined.spellings, return_inverse=True)
        tokens = self.token_features(joined.spellings)
        tokens |= {"words": joined.words, "pos": joined.pos, "spellings": spellings}
        batch = {name: lanes.lay(values) for name, values in tokens.items()}
        return batch | self._structure(lanes, distinct)

    def _shared_tokens(self, joined: Encoded, lanes: Lanes) -> Arrays:
        """Equal tokens share one row of features, and `rows` says which each slot holds."""
        distinct, spellings = np.unique(joined.spellings, return_inverse=True)
        kinds = joined.pos * len(distinct) + spellings
        _, first, rows = np.unique(kinds, return_index=True, return_inverse=True)
        batch = self.token_features(joined.spellings[first])
        batch |= {"words": joined.words[first], "pos": joined.pos[first]}
        batch |= {"spellings": spellings[first], "rows": lanes.lay(rows)}
        return batch | self._structure(lanes, distinct)

    def _structure(self, lanes: Lanes, distinct: np.ndarray) -> Arrays:
        """Where the sentences lie, and the characters of the distinct tokens."""
        architecture = self._architecture
        batch = {"starts": lanes.starts(), "stops": lanes.stops(), "filled": lanes.filled()}
        spelled = [self.spelled[number] for number in distinct.tolist()]
        if architecture.characters == "blstm":
            batch |= _character_lanes(spelled)
        elif architecture.characters == "cnn":
            batch |= _character_windows(spelled, min(architecture.cnn_widths))
        if architecture.context == "window":
            batch["inside"] = _inside_sentence(lanes, architecture.window)
        return batch


def _ids(vocabulary: Vocabulary, sequences: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """Each sequence's ids. They are slices of one array, which is quicker to make than many."""
    joined = np.array(vocabulary.ids(chain.from_iterable(sequences)), int)
    edges = [0, *accumulate(map(len, sequences))]
    return [joined[start:end] for start, end in zip(edges, edges[1:], strict=False)]


def _joined(sentences: Sequence[Encoded]) -> Encoded:
    return Encoded(*map(np.concatenate, zip(*sentences, strict=True)))


def _character_lanes(spelled: Sequence[np.ndarray]) -> Arrays:
    lanes = Lanes([len(word) for word in spelled], _CHARACTER_LANES)
    return {
        "characters": lanes.lay(np.concatenate(spelled)),
        "character_starts": lanes.starts(),
        "character_stops": lanes.stops(),
        "character_first": lanes.first,
        "character_last": lanes.last,
    }


def _character_windows(spelled: Sequence[np.ndarray], narrowest: int) -> Arrays:
    lengths = np.array([len(word) for word in spelled])
    return {
        "characters": np.concatenate(spelled),
        "character_first": lengths.cumsum() - lengths,
        "character_count": lengths,
        "character_offsets": np.arange(lengths.max() - narrowest + 1),
    }


def _inside_sentence(lanes: Lanes, window: int) -> np.ndarray:
    """(slots, window): 1 where a token's k-th neighbour is in its sentence."""
    owners = np.pad(lanes.owners, window // 2, constant_values=-1)
    same = [owners[k : k + len(lanes.owners)] == lanes.owners for k in range(window)]
    return lanes.lay(np.stack(same, axis=1).astype(np.float32))
