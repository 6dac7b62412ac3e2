"""The tagger: its parameters, and prediction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from cwblstm import crf, graph
from cwblstm.batches import Encoded, Encoder, Vocabularies
from cwblstm.features import Example
from cwblstm.settings import CNN_WIDTHS, WINDOW, Architecture, Settings
from preprocessing.tokens import fold
from preprocessing.vectors import table
from theano_backend import parameters
from theano_backend.functions import Function, Trainer
from theano_backend.parameters import Arrays

_PREDICTION_TOKENS = 6000
_PREDICTION_LANES = 64


@cache
def functions(architecture: Architecture) -> tuple[Trainer, Function]:
    trainer = Trainer(partial(graph.loss, architecture=architecture))
    return trainer, Function(lambda p, batch: [graph.scores(p, batch, architecture)])


def pretrained(settings: Settings) -> table.Vectors | None:
    return table.load(settings.vectors) if settings.vectors else None


def initial_parameters(settings: Settings, known: Vocabularies, rng: np.random.Generator) -> Arrays:
    architecture, vectors = settings.architecture, pretrained(settings)
    p = {"words": known.words.table(rng, vectors.size if vectors else settings.word_size, vectors)}
    d = p["words"].shape[1]
    if architecture.pos:
        p["pos"] = parameters.uniform(rng, 1, len(known.pos), settings.pos_size)
        d += settings.pos_size
    if architecture.characters != "none":
        size, units = settings.character_size, settings.character_units
        p["characters"] = known.characters.table(rng, size, None)
        d += 2 * units
        if architecture.characters == "blstm":
            p |= parameters.lstm(rng, "spelling.forward", size, units)
            p |= parameters.lstm(rng, "spelling.backward", size, units)
        else:
            for width in CNN_WIDTHS:
                p[f"spelling.W{width}"] = _stacked(rng, width, size, units)
                p[f"spelling.b{width}"] = np.zeros(units, np.float32)

    directions = {"blstm": ("forward", "backward"), "lstm": ("forward",), "window": ()}
    for name in directions[architecture.context]:
        p |= parameters.lstm(rng, name, d, settings.units)
    parts, units = len(directions[architecture.context]), settings.units
    if architecture.context == "window":
        parts, units = 1, settings.window_units
        p |= {"window.W": _stacked(rng, WINDOW, d, units), "window.b": np.zeros(units, np.float32)}
    tags = len(known.tags)
    p |= {"output.W": _stacked(rng, parts, units, tags), "output.b": np.zeros(tags, np.float32)}
    if architecture.output == "crf":
        p["transitions"] = parameters.glorot(rng, tags, tags)
    return p


def _stacked(rng: np.random.Generator, parts: int, rows: int, columns: int) -> np.ndarray:
    """One matrix over `parts` joined inputs, kept as a block for each."""
    return parameters.glorot(rng, parts * rows, columns).reshape(parts, rows, columns)


@dataclass(frozen=True)
class Model:
    settings: Settings
    known: Vocabularies
    parameters: Arrays

    def with_words(self, words: Iterable[str]) -> "Model":
        """This model, with the pretrained vectors of those of the words that training never saw."""
        folded, vectors = map(fold, set(words)), pretrained(self.settings)
        wider, rows = self.known.words.extended(self.parameters["words"], folded, vectors)
        return Model(
            self.settings, replace(self.known, words=wider), self.parameters | {"words": rows}
        )

    def is_whole(self) -> bool:
        """Whether its parameters are those that its settings call for, as compiled code trusts."""
        settings = replace(self.settings, word_size=self.parameters["words"].shape[-1])
        wanted = initial_parameters(settings, self.known, np.random.default_rng(0))
        found, expected = (
            {k: (a.shape, a.dtype) for k, a in p.items()} for p in (self.parameters, wanted)
        )
        return found == expected

    def predict(self, examples: Sequence[Example]) -> list[list[str]]:
        """The BIO tags of each sentence."""
        architecture = self.settings.architecture
        model = self.with_words(word for example in examples for word in example.words)
        encoder = Encoder(examples, model.known, architecture)
        names, predicted = np.array(self.known.tags, object), []
        for sentences in _runs(encoder.sentences):
            batch, lanes = encoder.batch(sentences, _PREDICTION_LANES, training=False)
            [z] = functions(architecture)[1](model.parameters, batch)
            if architecture.output == "crf":
                best = crf.viterbi(
                    z, self.parameters["transitions"], batch["starts"], batch["stops"]
                )
            else:
                best = z.argmax(axis=1)
            predicted += [tags.tolist() for tags in lanes.split(names[best])]
        return predicted


def _runs(sentences: Sequence[Encoded]) -> Iterator[Sequence[Encoded]]:
    first = tokens = 0
    for stop, sentence in enumerate(sentences, 1):
        tokens += len(sentence.words)
        if tokens >= _PREDICTION_TOKENS or stop == len(sentences):
            yield sentences[first:stop]
            first, tokens = stop, 0
