"""CWBLSTM and its baselines as one symbolic graph: features, context, then tag scores.

The tokens of a batch lie in lanes, in S slots. Its U distinct spellings lie in lanes of their own,
so that each is encoded once. A batch for prediction goes further: it lists each distinct token
once, and `rows` says which of them each slot holds.
"""

from functools import partial

from cwblstm import crf
from cwblstm.settings import CNN_WIDTHS, WINDOW, Architecture
from theano_backend.activations import log_softmax, tanh
from theano_backend.core import T, Variable
from theano_backend.functions import Variables
from theano_backend.lstm import lstm


def character_blstm(p: Variables, batch: Variables, explicit: bool) -> Variable:
    """The two directions' final states, joined: (U, 2 units)."""
    x = p["characters"][batch["characters"]]
    starts, stops = batch["character_starts"], batch["character_stops"]
    forward = lstm(p, "spelling.forward", x, starts, backwards=False, explicit=explicit)
    backward = lstm(p, "spelling.backward", x, stops, backwards=True, explicit=explicit)
    ends = [forward[batch["character_last"]], backward[batch["character_first"]]]
    return T.concatenate(ends, axis=1)


def character_cnn(p: Variables, batch: Variables) -> Variable:
    """For each width, the ReLU of each filter's best window, joined: (U, 2 units).

    The spellings lie end to end. A short one's list of windows is filled up with its last.
    """
    x = p["characters"][batch["characters"]]
    first, pooled = batch["character_first"].dimshuffle(0, "x"), []
    for width in CNN_WIDTHS:
        count, W = x.shape[0] - width + 1, p[f"spelling.W{width}"]
        responses: Variable = sum(T.dot(x[k : k + count], W[k]) for k in range(width))
        # Pick by index: Theano's max would pass a gradient to each of several equal windows.
        last = first + T.maximum(batch["character_count"] - width, 0).dimshuffle(0, "x")
        windows = T.minimum(first + batch["character_offsets"], last)
        choice = responses[windows.flatten()].reshape((windows.shape[0], windows.shape[1], -1))
        rows = T.minimum(first + choice.argmax(axis=1), last)
        cells = rows * responses.shape[1] + T.arange(responses.shape[1])
        best = responses.flatten()[cells.flatten()].reshape(cells.shape) + p[f"spelling.b{width}"]
        pooled.append(T.switch(best > 0, best, 0))
    return T.concatenate(pooled, axis=1)


def features(
    p: Variables, batch: Variables, architecture: Architecture, explicit: bool
) -> Variable:
    """Each token's word vector, POS vector and character-based vector, joined: (S, d)."""
    parts = [p["words"][batch["words"]]]
    if architecture.pos:
        parts.append(p["pos"][batch["pos"]])
    if architecture.characters == "blstm":
        parts.append(character_blstm(p, batch, explicit)[batch["spellings"]])
    elif architecture.characters == "cnn":
        parts.append(character_cnn(p, batch)[batch["spellings"]])
    if "frozen" in batch:
        parts.append(batch["frozen"])
    x = T.concatenate(parts, axis=1)
    return x * batch["keep_features"] if "keep_features" in batch else x


def window(p: Variables, x: Variable, batch: Variables) -> Variable:
    """A linear map of five tokens' features, which are 0 beyond the sentence: (S, units)."""
    lanes, slots, total = batch["starts"].shape[1], x.shape[0], p["window.b"]
    edge = T.zeros((WINDOW // 2 * lanes, x.shape[1]), x.dtype)
    padded = T.concatenate([edge, x, edge])
    for k in range(WINDOW):
        neighbours = padded[k * lanes : k * lanes + slots]
        total += T.dot(neighbours, p["window.W"][k]) * batch["inside"][:, k].dimshuffle(0, "x")
    return total


def scores(
    p: Variables, batch: Variables, architecture: Architecture, explicit: bool = False
) -> Variable:
    """z, each tag's score at each token: (S, K)."""
    x, rows = features(p, batch, architecture, explicit), batch.get("rows")
    layer = partial(lstm, p, x=x, explicit=explicit, rows=rows)
    if architecture.context == "window":
        context = [window(p, x if rows is None else x[rows], batch)]
    else:
        context = [layer("forward", starts=batch["starts"], backwards=False)]
    if architecture.context == "blstm":
        context.append(layer("backward", starts=batch["stops"], backwards=True))
    context = [tanh(v) for v in context]
    if "keep_context_0" in batch:
        context = [v * batch[f"keep_context_{k}"] for k, v in enumerate(context)]
    # The map of the joined directions, taken a direction at a time.
    return sum(T.dot(v, p["output.W"][k]) for k, v in enumerate(context)) + p["output.b"]


def loss(
    p: Variables, batch: Variables, architecture: Architecture, explicit: bool = True
) -> Variable:
    """A sentence's mean negative log likelihood, plus l2 / 2 times the output layer's squares."""
    z, tags, starts = scores(p, batch, architecture, explicit), batch["tags"], batch["starts"]
    if architecture.output == "crf":
        moves = p["transitions"]
        total = crf.log_partition(z, moves, starts, batch["filled"]) - crf.path_score(
            z, moves, tags, starts
        )
    else:
        total = -(log_softmax(z) * tags).sum()
    squares = T.sqr(p["output.W"]).sum() + T.sqr(p["output.b"]).sum()
    return total / starts.sum() + T.cast(architecture.l2 / 2, z.dtype) * squares
