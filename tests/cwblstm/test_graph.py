from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from scipy.special import logsumexp

from cwblstm import crf, graph
from cwblstm.batches import Vocabularies
from cwblstm.features import Example
from cwblstm.settings import Architecture, Settings
from cwblstm.training import Recipe
from cwblstm.tuned import graph as tuned_graph
from cwblstm.tuned.features import frozen_features
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.tagger import TunedTagger
from cwblstm.tuned.training import TunedRecipe
from cwblstm.viterbi import Lattice, viterbi
from preprocessing import bio
from tests import oracles
from theano_backend.core import theano
from theano_backend.engines.jax import shapes
from theano_backend.functions import Function
from theano_backend.lanes import Lanes
from theano_backend.recurrence import fast_gradients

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
TUNED = TunedSettings(**vars(SMALL), frozen=("glove",), word_dropout=0)
VARIANTS = {
    "CWBLSTM": SMALL,
    "CharWNN": replace(SMALL, architecture=Architecture(characters="cnn", context="window")),
    "plain LSTM+WLL": replace(SMALL, architecture=Architecture("none", False, "lstm", "wll")),
    "tuned": replace(TUNED, architecture=Architecture(characters="cnn")),
}
each_variant = pytest.mark.parametrize("settings", VARIANTS.values(), ids=VARIANTS)


def case(settings):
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
    recipe = recipe_of(settings)
    examples = recipe.examples(examples)
    model = recipe.network.untrained(settings, Vocabularies.of(examples, None), rng)
    model = replace(model, parameters=oracles.scrambled(model.parameters, rng))
    return model, examples, model.encoder(examples)


def is_tuned(settings):
    return isinstance(settings, TunedSettings)


def recipe_of(settings):
    return TunedRecipe(settings) if is_tuned(settings) else Recipe(settings)


def tagger_of(model):
    return recipe_of(model.settings).tagger(model)


@cache
def loss_and_gradients(settings, fast=True):
    def both(p, batch):
        architecture = settings.architecture
        with fast_gradients() if fast else nullcontext():
            if is_tuned(settings):
                loss = tuned_graph.loss(p, batch, architecture)
            else:
                loss = graph.loss(p, graph.scores(p, batch, architecture), batch, architecture)
        return [loss, *theano.grad(loss, list(p.values()))]

    return Function(both)


def batch_and_masks(model, encoder):
    """And each sentence's part of the dropout masks, for the oracle."""
    batch = model.training_batch(encoder, encoder.sentences, np.random.default_rng(2))
    if not is_tuned(model.settings):
        return batch, [(1, 1)] * len(SENTENCES)
    _, lanes = encoder.training_batch(encoder.sentences)
    context = np.hstack([batch["keep_context_0"], batch["keep_context_1"]])
    return batch, list(zip(lanes.split(batch["keep_features"]), lanes.split(context), strict=True))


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


def tag_scores(p, model, example, masks):
    architecture, known = model.settings.architecture, model.known
    xs = p["words"][known.words.ids(word.lower() for word in example.words)]
    if architecture.pos:
        xs = np.hstack([xs, p["pos"][known.pos.ids(example.pos)]])
    if architecture.characters != "none":
        xs = np.hstack([xs, [spelling(p, model, word) for word in example.words]])
    if is_tuned(model.settings):
        frozen = frozen_features(model.settings.frozen, [(w, ()) for w in example.words])
        xs = np.hstack([xs, frozen]) * masks[0]
    if architecture.context == "window":
        padded = np.pad(xs, ((2, 2), (0, 0)))
        windows = np.array([padded[i : i + 5].ravel() for i in range(len(xs))])
        v = windows @ np.vstack(p["window.W"]) + p["window.b"]
    else:
        v = oracles.lstm(p, "forward", xs)
    if architecture.context == "blstm":
        v = np.hstack([v, oracles.lstm(p, "backward", xs[::-1])[::-1]])
    return (np.tanh(v) * masks[1]) @ np.vstack(p["output.W"]) + p["output.b"]


def all_paths(p, model, example, masks=(1, 1)):
    """With no transitions, the CRF's likelihood is the word-level one."""
    moves = p.get("transitions", np.zeros((3, 3)))
    return oracles.path_scores(tag_scores(p, model, example, masks), moves)


def expected_loss(p, model, examples, masks):
    total = 0
    for example, own in zip(examples, masks, strict=True):
        paths = all_paths(p, model, example, own)
        total += (
            logsumexp(list(paths.values()))
            - paths[tuple(map(model.known.tags.index, example.tags))]
        )
    squares = sum((a**2).sum() for name, a in p.items() if name.startswith(("output", "window")))
    by_token = model.settings.architecture.output == "wll"
    count = sum(len(example.words) for example in examples) if by_token else len(examples)
    return total / count + 0.001 / 2 * squares


def test_the_first_values_are_those_of_the_authors_code():
    settings = Settings(Architecture(characters="cnn", context="window"), vectors=None)
    _, examples, _ = case(SMALL)
    known, rng = Vocabularies.of(examples, None), np.random.default_rng(0)
    p = Recipe.network.untrained(settings, known, rng).parameters
    assert all(0.98 < np.abs(p[name]).max() <= 1 for name in ("words", "characters"))
    assert np.abs(p["spelling.W3"]).max() <= 0.2
    assert p["spelling.W3"].std() == pytest.approx(0.088, abs=0.004)  # Of the truncated normal.
    for name in ("spelling.b2", "spelling.b3", "window.b", "output.b"):
        assert p[name] == pytest.approx(0.1)


@each_variant
def test_loss_and_gradients_match_the_equations_with_every_path_enumerated(settings):
    model, examples, encoder = case(settings)
    batch, masks = batch_and_masks(model, encoder)
    loss, *gradients = loss_and_gradients(settings)(model.parameters, batch)
    expected = partial(expected_loss, model=model, examples=examples, masks=masks)
    assert loss == pytest.approx(expected(oracles.doubles(model.parameters)), 1e-5)
    oracles.assert_gradients(expected, model.parameters, gradients, np.random.default_rng(1))


@each_variant
def test_predictions_are_the_best_paths_whatever_shares_the_batch(settings):
    model, examples, _ = case(settings)
    paths = [all_paths(oracles.doubles(model.parameters), model, e) for e in examples]
    expected = [[model.known.tags[tag] for tag in max(scores, key=scores.get)] for scores in paths]
    expected = [bio.as_bio(tags) if is_tuned(settings) else tags for tags in expected]
    assert len({tag for tags in expected for tag in tags}) > 1
    assert tagger_of(model).predict(examples) == expected
    assert tagger_of(model).predict(examples[::-1] * 3) == expected[::-1] * 3
    assert [tagger_of(model).predict([example])[0] for example in examples] == expected


def test_an_ensemble_takes_the_path_with_the_best_mean_score():
    model, examples, _ = case(SMALL)
    other = oracles.scrambled(model.parameters, np.random.default_rng(5))
    expected = []
    for example in examples:
        a, b = (all_paths(oracles.doubles(p), model, example) for p in (model.parameters, other))
        expected.append([model.known.tags[tag] for tag in max(a, key=lambda t: a[t] + b[t])])
    ensemble = TunedTagger(model, (replace(model, parameters=other),))
    expected = list(map(bio.as_bio, expected))
    assert ensemble.predict(examples) == expected != TunedTagger(model).predict(examples)


@each_variant
def test_fixed_shapes_change_nothing_not_even_the_dropout(settings, fixed_shapes):
    model, _, encoder = case(settings)
    function = loss_and_gradients(settings)
    usual = function(model.parameters, batch_and_masks(model, encoder)[0])
    other = function(*fixed_shapes(model.parameters, lambda: batch_and_masks(model, encoder)[0]))
    for a, b in zip(usual, other, strict=True):
        np.testing.assert_allclose(a, b[shapes.corner(a.shape)], 1e-4, 1e-5)


@pytest.mark.parametrize(("most", "fast"), [(1, True), (2, True), (16, False)])
def test_neither_lanes_nor_the_reverse_scan_change_loss_or_gradients(most, fast):
    model, _, encoder = case(SMALL)
    usual = loss_and_gradients(SMALL)(
        model.parameters, encoder.training_batch(encoder.sentences)[0]
    )
    batch, _ = encoder.training_batch(encoder.sentences, most)
    for a, b in zip(usual, loss_and_gradients(SMALL, fast)(model.parameters, batch), strict=True):
        np.testing.assert_allclose(a, b, 1e-4, 1e-5)


def test_a_window_model_trains_with_dropout():
    settings = replace(TUNED, architecture=Architecture("none", context="window"), epochs=30)
    losses = [epoch.loss for epoch in TunedRecipe(settings).epochs(case(SMALL)[1], 0)]
    assert losses[-1] < losses[0]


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
    best = lanes.split(viterbi(Lattice(z, moves, lanes.starts(), lanes.stops())))
    assert [tuple(path) for path in best] == [max(scores, key=scores.get) for scores in paths]


@each_variant
def test_an_entitys_confidence_is_the_share_of_the_paths_that_have_it(settings):
    model, examples, _ = case(settings)
    checked = 0
    for example, found in zip(examples, tagger_of(model).chunks(examples), strict=True):
        paths = all_paths(oracles.doubles(model.parameters), model, example)
        probabilities = dict(
            zip(paths, oracles.softmax(np.array(list(paths.values()))), strict=True)
        )
        tags = {path: [model.known.tags[tag] for tag in path] for path in paths}
        assert [entity[:3] for entity in found] == bio.chunks(tags[max(paths, key=paths.get)])
        for first, stop, kind, confidence in found:
            chunk = first, stop, kind
            expected = sum(
                p for path, p in probabilities.items() if chunk in bio.chunks(tags[path])
            )
            assert confidence == pytest.approx(expected, abs=1e-4)
            checked += 1
    assert checked


def test_a_filter_that_is_wider_than_a_word_reads_no_other_word():
    wide = Architecture(characters="cnn", context="window", window=1, cnn_widths=(6,))
    model, _, encoder = case(replace(SMALL, architecture=wide))

    def scores(sentences):
        batch, lanes = encoder.prediction_batch(sentences)
        return lanes.split(model.scores(batch))

    for sentence, together in zip(encoder.sentences, scores(encoder.sentences), strict=True):
        np.testing.assert_allclose(scores([sentence])[0], together, atol=1e-5)
