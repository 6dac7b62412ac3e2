from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from bgru_attention import load, scorer, storage, training
from bgru_attention.presets import PRESETS
from bgru_attention.schema import BB, LIVES_IN
from bgru_attention.tuned import features, regression
from bgru_attention.tuned.linker import TunedNetwork
from experiments.corpora import samples
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, Relation

TUNED = PRESETS["tuned"]


def events(*pairs):
    return tuple(Relation(LIVES_IN.type, *pair, LIVES_IN.roles) for pair in pairs)


GOLD = Document(
    "a",
    "Listeria (LM) grows in raw milk.",
    (
        Entity("T1", "Bacteria", ((0, 8),)),
        Entity("T2", "Bacteria", ((10, 12),)),
        Entity("T3", "Habitat", ((23, 31),)),
    ),
    events(("T1", "T3")),
    (("T1", "T2"),),
)


def test_the_tuned_input_has_labels_the_targets_word_and_equivalent_events():
    assert [c.label for c in PRESETS["paper"].examples([GOLD], BB)] == [1, 0]
    found = TUNED.examples([GOLD], BB)
    assert [c.label for c in found] == [1, 1]
    item = TunedNetwork.instance(found[0], TUNED.settings)
    assert item.words == ("entity_1", "grows", "in", "milk")
    assert [tag[-1] for tag in item.tags] == [">", "^", "<", "<"]


@pytest.mark.parametrize("labels", [(0, 1), (0, 2), (0, 1, 2), (1,)])
def test_the_regression_gives_scikit_learns_probabilities(labels):
    found = TUNED.examples(samples.biotopes().train, BB)
    found = [replace(c, label=labels[n % len(labels)], document="") for n, c in enumerate(found)]
    model, expected = regression.Regression.fit(found, 3, 3), np.zeros((len(found), 3))
    design = regression.design_matrix(found, map(features.named_features, found), model.columns)
    if len(labels) > 1:
        oracle = LogisticRegression(C=3, max_iter=1000).fit(design, [c.label for c in found])
    expected[:, labels] = oracle.predict_proba(design) if len(labels) > 1 else 1
    np.testing.assert_allclose(model.probabilities(found), expected, atol=1e-4)


def test_an_ensemble_is_stored_whole_and_compacting_moves_it_little(tmp_path):
    train, dev, _ = samples.biotopes()
    linker, found = training.fit(TUNED, train, 0).model, TUNED.examples(dev, BB)
    assert len({member.parameters["p"].tobytes() for member in linker.networks}) == 3
    assert linker.evaluate(dev).f1 > 70
    for compact, tolerance in ((False, 0), (True, 0.01)):
        storage.save(linker, tmp_path / "m", compact)
        probabilities = load(tmp_path / "m").probabilities(found)
        np.testing.assert_allclose(
            probabilities, linker.probabilities(found), rtol=0, atol=tolerance
        )


@pytest.mark.parametrize(
    ("kind", "span", "exact", "overlapping"),
    [
        ("Habitat", (23, 31), Counts(1, 0, 0), Counts(1, 0, 0)),
        ("Habitat", (27, 31), Counts(0, 1, 1), Counts(1, 0, 0)),
        ("Habitat", (14, 19), Counts(0, 1, 1), Counts(0, 1, 1)),
        ("Geographical", (23, 31), Counts(0, 1, 1), Counts(0, 1, 1)),
    ],
)
def test_events_between_predicted_entities(kind, span, exact, overlapping):
    entities = Entity("T3", "Bacteria", ((10, 12),)), Entity("T1", kind, (span,))
    predicted = Document("a", GOLD.text, entities, events(("T3", "T1")))
    assert scorer.count_from_text(GOLD, predicted, exact=True) == exact
    assert scorer.count_from_text(GOLD, predicted, exact=False) == overlapping
