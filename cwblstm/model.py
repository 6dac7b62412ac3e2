"""The tagger: its parameters, and prediction."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from cwblstm import crf, frozen, graph
from cwblstm.batches import Encoded, Encoder, Vocabularies
from cwblstm.features import Example
from cwblstm.settings import CNN_WIDTHS, WINDOW, Architecture, Settings
from preprocessing import bio
from preprocessing.tokens import fold
from preprocessing.vectors import table
from theano_backend import parameters
from theano_backend.functions import Function, Trainer
from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays

_PREDICTION_TOKENS = 6000
_PREDICTION_LANES = 64


def functions(settings: Settings) -> tuple[Trainer, Function]:
    return _compiled(settings.architecture, bool(settings.frozen), bool(settings.dropout))


@cache
def _compiled(architecture: Architecture, *_extra_inputs: bool) -> tuple[Trainer, Function]:
    trainer = Trainer(partial(graph.loss, architecture=architecture))
    return trainer, Function(lambda p, batch: [graph.scores(p, batch, architecture)])


def pretrained(settings: Settings) -> table.Vectors | None:
    return table.load(settings.vectors) if settings.vectors else None


def initial_parameters(settings: Settings, known: Vocabularies, rng: np.random.Generator) -> Arrays:
    architecture, vectors = settings.architecture, pretrained(settings)
    p = {"words": known.words.table(rng, vectors.size if vectors else settings.word_size, vectors)}
    d = p["words"].shape[1] + (frozen.size(settings.frozen) if settings.frozen else 0)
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
    """An ensemble has `others` too. It is the CRF whose scores are the mean of its members'."""

    settings: Settings
    known: Vocabularies
    parameters: Arrays
    others: tuple[Arrays, ...] = ()

    @property
    def members(self) -> tuple[Arrays, ...]:
        return self.parameters, *self.others

    def with_words(self, words: Iterable[str]) -> "Model":
        """This model, with the pretrained vectors of those of the words that training never saw."""
        if not (vectors := pretrained(self.settings)):
            return self
        folded, members = set(map(fold, set(words))), []
        for p in self.members:
            wider, rows = self.known.words.extended(p["words"], folded, vectors)
            members.append(p | {"words": rows})
        return Model(self.settings, replace(self.known, words=wider), members[0], (*members[1:],))

    def _scores(self, examples: Sequence[Example]) -> Iterator[tuple[crf.Lattice, Lanes]]:
        model = self.with_words(word for example in examples for word in example.words)
        encoder = Encoder(examples, model.known, self.settings)
        _, scores = functions(self.settings)
        # A word-level output is a CRF whose transitions are all 0.
        independent = np.zeros((len(self.known.tags),) * 2, np.float32)
        transitions = np.mean([p.get("transitions", independent) for p in self.members], axis=0)
        for sentences in _runs(encoder.sentences):
            batch, lanes = encoder.batch(sentences, _PREDICTION_LANES, training=False)
            z = np.mean([scores(p, batch)[0] for p in model.members], axis=0)
            yield crf.Lattice(z, transitions, batch["starts"], batch["stops"]), lanes

    def predict(self, examples: Sequence[Example]) -> list[list[str]]:
        """The BIO tags of each sentence."""
        names = np.array(self.known.tags, object)
        found = [
            tags.tolist()
            for lattice, lanes in self._scores(examples)
            for tags in lanes.split(names[crf.viterbi(*lattice)])
        ]
        if self.settings.bioes:
            return [bio.respelled(tags, bioes=False) for tags in found]
        return found

    def chunks(self, examples: Sequence[Example]) -> list[list[tuple[bio.Chunk, float]]]:
        """Each sentence's entities, with the probability of the paths that have each just so."""
        names, found = self.known.tags, []
        for lattice, lanes in self._scores(examples):
            best, chain = crf.viterbi(*lattice), crf.Posterior(*lattice)
            for slots in lanes.split(np.arange(len(best))):
                chunks = bio.chunks([names[tag] for tag in best[slots].tolist()])
                found.append([(chunk, self._chance(chain, slots, *chunk)) for chunk in chunks])
        return found

    @cached_property
    def _marks(self) -> dict[str, list[np.ndarray]]:
        """For each type: its tags, those that can go on, and those that can continue another."""
        return {
            kind: [
                np.array([tag[0] in marks and tag[2:] == kind for tag in self.known.tags])
                for marks in ("BIES", "BI", "IE")
            ]
            for kind in self.known.types
        }

    def _chance(
        self, chain: crf.Posterior, slots: np.ndarray, first: int, stop: int, kind: str
    ) -> float:
        """As in `bio.chunks`: the first tag continues nothing, and nothing continues the last."""
        own, opening, inside = self._marks[kind]
        chances = chain.marginal(slots[first]) * own
        if first:
            before = chain.marginal(slots[first - 1]) * opening
            chances -= chain.advance(before, slots[first]) * inside
        for slot in slots[first + 1 : stop]:
            chances = chain.advance(chances * opening, slot) * inside
        if stop < len(slots):
            chances -= chain.advance(chances * opening, slots[stop]) * inside
        return max(float(chances.sum()), 0)


def _runs(sentences: Sequence[Encoded]) -> Iterator[Sequence[Encoded]]:
    first = tokens = 0
    for stop, sentence in enumerate(sentences, 1):
        tokens += len(sentence.words)
        if tokens >= _PREDICTION_TOKENS or stop == len(sentences):
            yield sentences[first:stop]
            first, tokens = stop, 0
