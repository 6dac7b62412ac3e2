"""The paper's layers, with frozen features beside the trained ones, and dropout between them."""

from cwblstm import graph
from cwblstm.settings import Architecture
from theano_backend.core import T, Variable
from theano_backend.functions import Variables


def _features(p: Variables, batch: Variables, architecture: Architecture) -> Variable:
    return T.concatenate([graph.features(p, batch, architecture), batch["frozen"]], axis=1)


def prediction(p: Variables, batch: Variables, architecture: Architecture) -> list[Variable]:
    x = _features(p, batch, architecture)
    return [graph.output(p, graph.context(p, x, batch, architecture))]


def loss(p: Variables, batch: Variables, architecture: Architecture) -> Variable:
    x = _features(p, batch, architecture) * batch["keep_features"]
    directions = graph.context(p, x, batch, architecture)
    z = graph.output(p, [v * batch[f"keep_context_{k}"] for k, v in enumerate(directions)])
    return graph.loss(p, z, batch, architecture)
