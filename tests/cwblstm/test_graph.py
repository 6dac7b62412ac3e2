from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import logsumexp

from cwblstm import crf, graph
from cwblstm.batches import Encoder, Vocabularies
from cwblstm.features import Example
from cwblstm.model import Model, initial_parameters
from cwblstm.settings import Architecture, Settings
from preprocessing import bio
from tests import oracles
from theano_backend.core import theano
from theano_backend.functions import Function
from theano_backend.lanes import Lanes

SMALL = Settings(
    vectors=None,
    word_size=5,
    pos_size=2,
    character_size=4,
    character_units=3,
    units=6,
    window_units=7,
)
SENTENCES = ["a", "Aspirin eased a 0000 pain", "no pain", "pain eased , no Aspirin", "eased", "a a"]
ARCHITECTURES = {
    "CWBLSTM": Architecture(),
    "CharWNN": Architecture(characters="cnn", context="window"),
    "plain LSTM+WLL": Architecture(characters="none", pos=False, context="lstm", output="wll"),
}
each_architecture = pytest.mark.parametrize(
    "architecture", ARCHITECTURES.values(), ids=ARCHITECTURES
)


def case(architecture):
    rng = np.random.default_rng(0)
    examples = [
        Example(
            [],
            w,
            rng.choice(["NN", "VB"], len(w)).tolist(),
            rng.choice(["O", "B-x", "I-x"], len(w)).tolist(),
        )
        for w in map(str.split, SENTENCES)
    ]
    settings, known = replace(SMALL, architecture=architecture), Vocabularies.of(examples, None)
    model = Model(settings, known, oracles.scrambled(initial_parameters(settings, known, rng), rng))
    return model, examples, Encoder(examples, known, architecture)


@cache
def loss_and_gradients(architecture, explicit=True):
    def both(p, batch):
        loss = graph.loss(p, batch, architecture, explicit)
        return [loss, *theano.grad(loss, list(p.values()))]

    return Function(both)


def spelling(p, model, word):
    kind, ids = model.settings.architecture.characters, model.known.characters.ids
    if kind == "blstm":
        xs = p["characters"][ids(word)]
        return [
            *oracles.lstm(p, "spelling.forward", xs)[-1],
            *oracles.lstm(p, "spelling.backward", xs[::-1])[-1],
        ]
    xs, pooled = p["characters"][ids(f" {word} ")], []
    for width in (2, 3):
        W, b = np.vstack(p[f"spelling.W{width}"]), p[f"spelling.b{width}"]
        windows = [xs[i : i + width].ravel() @ W + b for i in range(len(xs) - width + 1)]
        pooled += list(np.maximum(windows, 0).max(axis=0))
    return pooled


def tag_scores(p, model, example):
    architecture, known = model.settings.architecture, model.known
    xs = p["words"][known.words.ids(word.lower() for word in example.words)]
    if architecture.pos:
        xs = np.hstack([xs, p["pos"][known.pos.ids(example.pos)]])
    if architecture.characters != "none":
        xs = np.hstack([xs, [spelling(p, model, word) for word in example.words]])
    if architecture.context == "window":
        padded = np.pad(xs, ((2, 2), (0, 0)))
        windows = np.array([padded[i : i + 5].ravel() for i in range(len(xs))])
        v = windows @ np.vstack(p["window.W"]) + p["window.b"]
    else:
        v = oracles.lstm(p, "forward", xs)
    if architecture.context == "blstm":
        v = np.hstack([v, oracles.lstm(p, "backward", xs[::-1])[::-1]])
    return np.tanh(v) @ np.vstack(p["output.W"]) + p["output.b"]


def all_paths(p, model, example):
    """With no transitions, the CRF's likelihood is the word-level one."""
    return oracles.path_scores(
        tag_scores(p, model, example), p.get("transitions", np.zeros((3, 3)))
    )


def expected_loss(p, model, examples):
    total = 0
    for example in examples:
        paths = all_paths(p, model, example)
        total += (
            logsumexp(list(paths.values()))
            - paths[tuple(map(model.known.tags.index, example.tags))]
        )
    return total / len(examples) + 0.001 / 2 * (
        (p["output.W"] ** 2).sum() + (p["output.b"] ** 2).sum()
    )


@each_architecture
def test_loss_and_gradients_match_the_equations_with_every_path_enumerated(architecture):
    model, examples, encoder = case(architecture)
    batch, _ = encoder.batch(encoder.sentences)
    loss, *gradients = loss_and_gradients(architecture)(model.parameters, batch)
    assert loss == pytest.approx(
        expected_loss(oracles.doubles(model.parameters), model, examples), 1e-5
    )
    rng = np.random.default_rng(1)
    oracles.assert_gradients(
        lambda p: expected_loss(p, model, examples), model.parameters, gradients, rng
    )


@each_architecture
def test_predictions_are_the_best_paths_whatever_shares_the_batch(architecture):
    model, examples, _ = case(architecture)
    paths = [all_paths(oracles.doubles(model.parameters), model, e) for e in examples]
    expected = [[model.known.tags[tag] for tag in max(scores, key=scores.get)] for scores in paths]
    assert len({tag for tags in expected for tag in tags}) > 1
    assert model.predict(examples) == expected
    assert model.predict(examples[::-1] * 3) == expected[::-1] * 3
    assert [model.predict([example])[0] for example in examples] == expected


@each_architecture
@pytest.mark.parametrize(("most", "shape"), [(1, None), (2, None), (16, (12, 9))])
def test_lanes_and_padding_change_nothing(architecture, most, shape):
    model, _, encoder = case(architecture)
    function = loss_and_gradients(architecture)
    usual = function(model.parameters, encoder.batch(encoder.sentences)[0])
    other = function(model.parameters, encoder.batch(encoder.sentences, most, shape)[0])
    for a, b in zip(usual, other, strict=True):
        np.testing.assert_allclose(a, b, 1e-4, 1e-5)


def test_the_reverse_scan_gives_theanos_own_gradient():
    model, _, encoder = case(Architecture())
    batch, _ = encoder.batch(encoder.sentences)
    tuned, plain = (
        loss_and_gradients(Architecture(), e)(model.parameters, batch) for e in (True, False)
    )
    for a, b in zip(tuned, plain, strict=True):
        np.testing.assert_allclose(a, b, 1e-4, 1e-5)


partition = Function(lambda p, b: [crf.log_partition(p["z"], p["T"], b["starts"], b["filled"])])


@pytest.mark.parametrize("seed", range(12))
def test_the_crf_matches_enumeration_even_for_extreme_scores(seed):
    rng = np.random.default_rng(seed)
    tags, lengths = rng.integers(2, 5), rng.integers(1, 6, 5).tolist()
    lanes = Lanes(lengths, rng.integers(1, 4))
    z = lanes.lay(rng.normal(0, (1, 200)[seed % 2], (sum(lengths), tags)).astype(np.float32))
    moves = rng.normal(0, (1, 1, 8)[seed % 3], (tags, tags)).astype(np.float32)
    paths = [oracles.path_scores(scores.astype(float), moves) for scores in lanes.split(z)]
    [found] = partition({"z": z, "T": moves}, {"starts": lanes.starts(), "filled": lanes.filled()})
    assert found == pytest.approx(sum(logsumexp(list(s.values())) for s in paths), 1e-5, 1e-4)
    best = lanes.split(crf.viterbi(z, moves, lanes.starts(), lanes.stops()))
    assert [tuple(path) for path in best] == [max(scores, key=scores.get) for scores in paths]


@each_architecture
def test_an_entitys_confidence_is_the_share_of_the_paths_that_have_it(architecture):
    model, examples, _ = case(architecture)
    checked = 0
    for example, found in zip(examples, model.chunks(examples), strict=True):
        paths = all_paths(oracles.doubles(model.parameters), model, example)
        chances = dict(zip(paths, oracles.softmax(np.array(list(paths.values()))), strict=True))
        tags = {path: [model.known.tags[tag] for tag in path] for path in paths}
        assert [chunk for chunk, _ in found] == bio.chunks(tags[max(paths, key=paths.get)])
        for chunk, confidence in found:
            expected = sum(p for path, p in chances.items() if chunk in bio.chunks(tags[path]))
            assert confidence == pytest.approx(expected, abs=1e-4)
            checked += 1
    assert checked
