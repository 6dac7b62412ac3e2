"""CWBLSTM and its baselines as one symbolic graph: features, context, then tag scores.

Vectors are rows. The tokens of a batch lie in lanes, in S slots, and there are K tags. Its U
distinct spellings lie in lanes of their own, so that each is encoded once. A batch with `rows`
goes further: it lists each distinct token once, and `rows` says which of them each slot holds.
"""

from collections.abc import Sequence

from cwblstm import crf
from cwblstm.settings import Architecture
from theano_backend.activations import log_softmax, tanh
from theano_backend.core import T, Variable
from theano_backend.functions import Variables
from theano_backend.lstm import lstm
from theano_backend.rows import take


def character_blstm(p: Variables, batch: Variables) -> Variable:
    """The two directions' final states over a word's characters, joined: (U, 2 units)."""
    x, rows = p["characters"], batch["characters"]
    forward = lstm(p, "spelling.forward", x, batch["character_starts"], rows=rows)
    backward = lstm(p, "spelling.backward", x, batch["character_stops"], backwards=True, rows=rows)
    ends = [take(forward, batch["character_last"]), take(backward, batch["character_first"])]
    return T.concatenate(ends, axis=1)


def character_cnn(p: Variables, batch: Variables, widths: Sequence[int]) -> Variable:
    """For each width, ReLU(max over i of W [x_i; ...; x_(i + width - 1)] + b), joined.

    The spellings lie end to end. A short one's list of windows is filled up with its last.
    """
    x = take(p["characters"], batch["characters"])
    first = batch["character_first"].dimshuffle(0, "x")
    pooled = []
    for width in widths:
        W, b = p[f"spelling.W{width}"], p[f"spelling.b{width}"]
        count = x.shape[0] - width + 1
        responses: Variable = sum(T.dot(x[k : k + count], W[k]) for k in range(width))
        last = first + T.maximum(batch["character_count"] - width, 0).dimshuffle(0, "x")
        windows = T.minimum(first + batch["character_offsets"], last)  # (U, longest)
        choice = responses[windows.flatten()].reshape((windows.shape[0], windows.shape[1], -1))
        if "tags" in batch:  # In training, max would pass a gradient to each of equal windows.
            best = _picked(responses, T.minimum(first + choice.argmax(axis=1), last)) + b
        else:
            best = choice.max(axis=1) + b
        pooled.append(T.switch(best > 0, best, 0))
    return T.concatenate(pooled, axis=1)


def _picked(responses: Variable, rows: Variable) -> Variable:
    """Each filter's response in its own row: `rows` and the result are (U, filters)."""
    cells = rows * responses.shape[1] + T.arange(responses.shape[1])
    return responses.flatten()[cells.flatten()].reshape(cells.shape)


def features(p: Variables, batch: Variables, architecture: Architecture) -> Variable:
    """Each token's word vector, POS vector and character-based vector, joined: (S, d)."""
    parts = [take(p["words"], batch["words"])]
    if architecture.pos:
        parts.append(take(p["pos"], batch["pos"]))
    if architecture.characters == "blstm":
        parts.append(take(character_blstm(p, batch), batch["spellings"]))
    elif architecture.characters == "cnn":
        parts.append(take(character_cnn(p, batch, architecture.cnn_widths), batch["spellings"]))
    return T.concatenate(parts, axis=1)


def window(p: Variables, x: Variable, batch: Variables, size: int) -> Variable:
    """A linear map of `size` tokens' features, which are 0 beyond the sentence: (S, units)."""
    if "rows" in batch:
        x = take(x, batch["rows"])
    lanes = batch["starts"].shape[1]  # A token's next neighbour is this many slots on.
    edge = T.zeros((size // 2 * lanes, x.shape[1]), x.dtype)
    padded = T.concatenate([edge, x, edge])
    total = p["window.b"]
    for k in range(size):
        neighbours = padded[k * lanes : k * lanes + x.shape[0]]
        total += T.dot(neighbours, p["window.W"][k]) * batch["inside"][:, k].dimshuffle(0, "x")
    return total


def context(
    p: Variables, x: Variable, batch: Variables, architecture: Architecture
) -> list[Variable]:
    """Each token in its sentence: an (S, units) matrix for each direction, or one for a window."""
    if architecture.context == "window":
        return [tanh(window(p, x, batch, architecture.window))]
    rows = batch.get("rows")
    directions = [lstm(p, "forward", x, batch["starts"], rows=rows)]
    if architecture.context == "blstm":
        directions.append(lstm(p, "backward", x, batch["stops"], backwards=True, rows=rows))
    return [tanh(h) for h in directions]


def output(p: Variables, directions: Sequence[Variable]) -> Variable:
    """z = W [forward; backward] + b, taken a direction at a time: (S, K)."""
    return sum(T.dot(v, p["output.W"][k]) for k, v in enumerate(directions)) + p["output.b"]


def scores(p: Variables, batch: Variables, architecture: Architecture) -> Variable:
    """z, each tag's score at each token: (S, K)."""
    x = features(p, batch, architecture)
    return output(p, context(p, x, batch, architecture))


def loss(p: Variables, z: Variable, batch: Variables, architecture: Architecture) -> Variable:
    """The mean negative log likelihood, plus l2 / 2 times the dense layers' squares.

    As in the authors' code, the mean is over sentences for the CRF, and over tokens for WLL.
    """
    tags, starts = batch["tags"], batch["starts"]
    if architecture.output == "crf":
        log_likelihood = crf.log_likelihood(z, p["transitions"], tags, starts, batch["filled"])
        count = starts.sum()
    else:
        log_likelihood = (log_softmax(z) * tags).sum()
        count = tags.sum()
    dense = ["output.W", "output.b"]
    if architecture.context == "window":
        dense += ["window.W", "window.b"]
    squares = sum(T.sqr(p[name]).sum() for name in dense)
    return -log_likelihood / count + T.cast(architecture.l2 / 2, z.dtype) * squares


def training(p: Variables, batch: Variables, architecture: Architecture) -> Variable:
    return loss(p, scores(p, batch, architecture), batch, architecture)


def prediction(p: Variables, batch: Variables, architecture: Architecture) -> list[Variable]:
    return [scores(p, batch, architecture)]
