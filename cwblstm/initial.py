"""The first values of a network's parameters."""

from dataclasses import dataclass

import numpy as np

from cwblstm.batches import Vocabularies
from cwblstm.settings import Settings
from preprocessing.vectors.table import Vectors
from theano_backend import parameters
from theano_backend.parameters import Arrays

_DIRECTIONS = {"blstm": ("forward", "backward"), "lstm": ("forward",)}


@dataclass(frozen=True)
class Initialiser:
    """Draws the parameters as the authors' code does."""

    settings: Settings
    known: Vocabularies
    rng: np.random.Generator

    def embeddings(self, count: int, size: int) -> np.ndarray:
        """A table that has no pretrained rows."""
        return parameters.uniform(self.rng, 1, count, size)

    def filters(self, width: int) -> np.ndarray:
        """The character CNN's filters of one width: (width, character size, filters)."""
        shape = width, self.settings.character_size, self.settings.character_units
        return parameters.truncated_normal(self.rng, 0.1, *shape)

    def biases(self, size: int) -> np.ndarray:
        """Of any layer but an LSTM."""
        return np.full(size, 0.1, np.float32)

    def stacked(self, parts: int, rows: int, columns: int) -> np.ndarray:
        """One matrix over `parts` joined inputs, kept as a block for each."""
        return parameters.glorot(self.rng, parts * rows, columns).reshape(parts, rows, columns)

    def features(self, pretrained: Vectors | None) -> Arrays:
        """The embeddings, and the layer that reads characters."""
        settings, known, rng = self.settings, self.known, self.rng
        architecture = settings.architecture
        size, units = settings.character_size, settings.character_units
        if pretrained:
            p = {"words": known.words.table(rng, pretrained.size, pretrained)}
        else:
            p = {"words": self.embeddings(len(known.words), settings.word_size)}
        if architecture.pos:
            p["pos"] = parameters.uniform(rng, 1, len(known.pos), settings.pos_size)
        if architecture.characters != "none":
            p["characters"] = self.embeddings(len(known.characters), size)
        if architecture.characters == "blstm":
            p |= parameters.lstm(rng, "spelling.forward", size, units)
            p |= parameters.lstm(rng, "spelling.backward", size, units)
        elif architecture.characters == "cnn":
            for width in architecture.cnn_widths:
                p[f"spelling.W{width}"] = self.filters(width)
                p[f"spelling.b{width}"] = self.biases(units)
        return p

    def layers(self, d: int) -> Arrays:
        """The layers above the features, which have size d."""
        settings, architecture = self.settings, self.settings.architecture
        tags = len(self.known.tags)
        p = {}
        if architecture.context == "window":
            p["window.W"] = self.stacked(architecture.window, d, settings.window_units)
            p["window.b"] = self.biases(settings.window_units)
            p["output.W"] = self.stacked(1, settings.window_units, tags)
        else:
            directions = _DIRECTIONS[architecture.context]
            for name in directions:
                p |= parameters.lstm(self.rng, name, d, settings.units)
            p["output.W"] = self.stacked(len(directions), settings.units, tags)
        p["output.b"] = self.biases(tags)
        if architecture.output == "crf":
            p["transitions"] = parameters.glorot(self.rng, tags, tags)
        return p
