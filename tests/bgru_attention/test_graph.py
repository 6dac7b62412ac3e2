from contextlib import nullcontext
from functools import cache

import numpy as np
import pytest

from bgru_attention import graph
from bgru_attention.batches import WIDE
from bgru_attention.instances import Instance
from bgru_attention.network import Inputs, Network
from bgru_attention.settings import Settings
from tests import oracles
from theano_backend.core import theano
from theano_backend.engines.jax import shapes
from theano_backend.functions import Function
from theano_backend.recurrence import fast_gradients

VARIANTS = {
    "BGRU+Attention": Settings(),
    "BGRU": Settings(attention=False, units=7),
    "plain LSTM": Settings(cell="lstm", lstm_biases=False, units=7),
    "BLSTM": Settings(cell="lstm", attention=False),
}
each_variant = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)


def make(text, label):
    words = tuple(text.split())
    tags = tuple("NN" if "_" in word else "IN" for word in words)
    return Instance(words, tags, (), words.index("entity_1"), words.index("entity_2"), int(label))


INSTANCES = [
    make("contains entity_1 at environment with entity_2", True),
    make("entity_2 entity_1", False),
    make("entity_1 in entity_2", True),
    make("entity_2 without entity_1 growth", False),
]


def case(settings):
    rng = np.random.default_rng(0)
    model = Network.untrained(settings, Inputs.of(INSTANCES, settings), 2, rng)
    for name, value in model.parameters.items():
        value += rng.normal(0, 0.3 if name == "p" else 0.05, value.shape).astype(np.float32)
    return model, [model.inputs.encode(item) for item in INSTANCES]


@cache
def loss_and_gradients(settings, fast=True):
    def both(p, batch):
        with fast_gradients() if fast else nullcontext():
            loss = graph.loss(p, batch, settings.cell, settings.attention)
        return [loss, *theano.grad(loss, list(p.values()))]

    return Function(both)


def equations(p, model, item, keep=1):
    """Class probabilities and attention weights. Columns of D are words, as in the paper."""
    x = [
        np.concatenate([
            p["words"][model.inputs.words.ids([word])[0]],
            p["tags"][model.inputs.tags.ids([tag])[0]],
            p["to_source"][item.source - n + model.inputs.longest],
            p["to_target"][item.target - n + model.inputs.longest],
        ])
        for n, (word, tag) in enumerate(zip(item.words, item.tags, strict=True))
    ]  # fmt: skip
    layer = getattr(oracles, model.settings.cell)
    D_f, D_b = (layer(p, "forward", x) * keep).T, (layer(p, "backward", x[::-1])[::-1] * keep).T
    if model.settings.attention:
        D = (D_f + D_b) / 2
        alpha = oracles.softmax(p["p"][:, 0] @ np.tanh(D))
        o = np.tanh(D @ alpha)
    else:
        alpha, o = None, (D_f[:, -1] + D_b[:, 0]) / 2
    return oracles.softmax(o @ p["output.W"] + p["output.b"]), alpha


@each_variant
def test_the_forward_pass_matches_the_equations_whatever_shares_the_batch(settings):
    model, _ = case(settings)
    for item, together in zip(INSTANCES, model.predict(INSTANCES), strict=True):
        probabilities, alpha = equations(oracles.doubles(model.parameters), model, item)
        for found in (together, *model.predict([item])):
            assert found.probabilities[1] == pytest.approx(probabilities[1], abs=1e-5)
            assert found.attention == pytest.approx(alpha, abs=1e-5)


@each_variant
def test_gradients_with_dropout_match_finite_differences(settings):
    model, items = case(settings)
    rng = np.random.default_rng(1)
    batch = model.training_batch(items, rng)
    masks = [batch["keep_forward"][row > 0] for row in batch["members"]]

    def expected(p):
        likelihoods = [
            equations(p, model, i, keep)[0][int(i.label)]
            for i, keep in zip(INSTANCES, masks, strict=True)
        ]
        return -np.log(likelihoods).mean()

    loss, *gradients = loss_and_gradients(settings)(model.parameters, batch)
    assert loss == pytest.approx(expected(oracles.doubles(model.parameters)), 1e-5)
    oracles.assert_gradients(expected, model.parameters, gradients, rng)


@pytest.mark.parametrize("fast", [True, False])
def test_neither_padding_nor_the_reverse_scan_changes_loss_or_gradients(fast, fixed_shapes):
    model, items = case(Settings())

    def batch():
        return model.training_batch(items, np.random.default_rng(0))

    usual = loss_and_gradients(Settings())(model.parameters, batch())
    padded = fixed_shapes(model.parameters, batch, WIDE)
    for a, b in zip(usual, loss_and_gradients(Settings(), fast)(*padded), strict=True):
        np.testing.assert_allclose(a, b[shapes.corner(a.shape)], 1e-4, 1e-6)


@pytest.mark.parametrize(
    ("place", "dropped"), [("final", (1, 1)), ("forward", (1, 0)), ("backward", (0, 1))]
)
def test_dropout_falls_where_it_is_set_and_keeps_the_mean(place, dropped):
    model, items = case(Settings(dropout_on=place))
    batch = model.training_batch(items, np.random.default_rng(0))
    for name, expected in zip(("keep_forward", "keep_backward"), dropped, strict=True):
        assert (batch[name] == 0).mean() == pytest.approx(expected / 2, abs=0.04)
        assert batch[name].mean() == pytest.approx(1, abs=0.08)


def test_training_fits_and_a_seed_repeats_after_another_has_run():
    def final(seed):
        *_, last = Network.train(INSTANCES, Settings(epochs=40), 2, seed)
        model = last.model
        return [prediction.probabilities[1] for prediction in model.predict(INSTANCES)]

    first, other, again = final(0), final(1), final(0)
    assert [probability > 0.5 for probability in first] == [item.label for item in INSTANCES]
    assert first == again != other


def test_two_runs_that_take_turns_learn_what_each_learns_alone():
    def run(seed):
        return Network.train(INSTANCES, Settings(epochs=3), 2, seed)

    alone = [list(run(seed))[-1].model.parameters for seed in (0, 1)]
    *_, in_turns = zip(run(0), run(1), strict=True)
    for expected, epoch in zip(alone, in_turns, strict=True):
        np.testing.assert_equal(epoch.model.parameters, expected)


def test_a_word_unseen_in_training_gets_its_pretrained_vector():
    model, _ = case(Settings())
    texts = [f"entity_1 {word} entity_2" for word in ("colonizes", "zzqx", "qqzx")]
    known, unknown, other = (
        p.probabilities[1] for p in model.predict([make(t, True) for t in texts])
    )
    assert unknown == pytest.approx(other, abs=1e-6)
    assert abs(known - unknown) > 1e-4
