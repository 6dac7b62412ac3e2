"""Candidates, the input layer, the baselines and the official score."""

import csv
import json
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from bgru_attention import scorer
from bgru_attention.baselines.svm import Search, Svm
from bgru_attention.candidates import candidates
from bgru_attention.instances import instance
from bgru_attention.settings import Settings
from experiments.corpora import bb, samples
from preprocessing.analyser import bundled
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, Relation, Token
from preprocessing.formats import writing
from preprocessing.splits import folds


def written_out(text, heads, *marks):
    """One sentence with a given parse. A mark is a type and the mention's text."""
    tokens, start = [], 0
    for word, head in zip(text.split(), heads, strict=True):
        tokens.append(Token(start, start + len(word), word, word, "O", "NNS", "O", head))
        start += len(word) + 1
    entities = (
        Entity(f"T{n}", kind, ((text.index(mention), text.index(mention) + len(mention)),))
        for n, (kind, mention) in enumerate(marks, 1)
    )
    return Document("d", text, tuple(entities), parse=(tuple(tokens),))


def with_events(document, pairs):
    roles = ("Bacteria", "Location")
    return replace(document, relations=tuple(Relation("Lives_In", *pair, roles) for pair in pairs))


def test_the_papers_example_from_sentence_to_input():
    document = written_out(
        "milk contains strain Shirota at the environment with soft stools",
        [1, -1, 3, 1, 3, 6, 4, 6, 9, 7],
        ("Bacteria", "strain Shirota"),
        ("Habitat", "soft stools"),
    )
    [candidate] = candidates([document])
    found = {
        tree: " ".join(instance(candidate, Settings(tree=tree)).words)
        for tree in ("det", "spt", "sentence")
    }
    assert found == {
        "det": "contains entity_1 at environment with entity_2",
        "spt": "entity_1 at environment with entity_2",
        "sentence": "milk contains strain entity_1 at the environment with soft entity_2",
    }
    assert instance(candidate, Settings())[1:5] == (("NN",) * 6, (1, 3, 4, 6, 7, 9), 1, 5)


def test_entities_inside_one_token_each_get_a_word():
    document = written_out("see mouse-MRSA", [-1, 0], ("Bacteria", "MRSA"), ("Habitat", "mouse"))
    assert instance(candidates([document])[0], Settings()).words == ("see", "entity_2", "entity_1")


GOLD = replace(
    with_events(
        written_out(
            "a b c d e",
            [-1, 0, 0, 0, 0],
            *[("Bacteria", w) for w in "ab"],
            *[("Habitat", w) for w in "cde"],
        ),
        [("T1", "T3"), ("T1", "T5"), ("T1", "T5")],
    ),
    equivalences=(("T1", "T2"),),
)


def test_labels_come_from_the_events_and_never_from_equiv():
    assert [c.pair for c in candidates([GOLD]) if c.label] == [("T1", "T3"), ("T1", "T5")]


@pytest.mark.parametrize(
    ("predicted", "counts"),
    [
        ([], (0, 0, 3)),
        ([("T2", "T3")], (1, 0, 2)),
        ([("T1", "T3"), ("T2", "T3")], (1, 0, 2)),
        ([("T1", "T3")] * 3, (1, 1, 2)),
        ([("T1", "T4"), ("T1", "T5")], (1, 1, 2)),
    ],
)
def test_the_official_count(predicted, counts):
    assert scorer.count(GOLD, predicted) == counts


def test_the_scorer_matches_the_organisers_program(beside_mirror, tmp_path, biorepro):
    with tarfile.open(beside_mirror / "oracles/bb/dev-predictions.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    sets = list(
        csv.DictReader(
            (beside_mirror / "oracles/bb/dev-scores.tsv").read_text().splitlines(), delimiter="\t"
        )
    )
    assert len(sets) == 6
    for official in sets:
        ours = json.loads(
            biorepro("score", "bb", bb.path("dev"), tmp_path / official["set"], "--json").stdout
        )
        assert ours["tp"] + ours["fp"] == int(official["counted_predictions"])
        for metric in ("precision", "recall", "f1"):
            assert f"{ours[metric]:.4f}" == official[metric]


@pytest.mark.parametrize(
    ("name", "text", "status", "message"),
    [
        ("d.a2", "R1\tLives_In Location:T3 Bacteria:T1\n", 0, "50.00"),
        ("d.a2", "R1\tLives_In Bacteria:T3 Location:T1\n", 1, "not a bacterium and a place"),
        ("d.a2", "R1\tLivesIn Bacteria:T1 Location:T3\n", 1, "the only event is Lives_In"),
        ("d.a2", "R1\tLives_In Bacteria:T1 Location:T9\n", 1, "line 1: there is no entity T9"),
        ("d.txt", "", 1, "d.a2 is missing"),
        ("e.a2", "", 1, "no document of that name"),
    ],
)
def test_prediction_files(tmp_path, biorepro, name, text, status, message):
    writing.write([GOLD], "standoff", tmp_path / "gold")
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / name).write_text(text)
    assert (
        message
        in biorepro("score", "bb", tmp_path / "gold", tmp_path / "run", status=status).output
    )


def test_the_svm_beats_saying_yes_and_its_filter_is_tuned_on_held_out_margins():
    train, dev = ([bundled().analyse(d) for d in split] for split in samples.biotopes()[:2])
    inner = folds(train, 5)
    svm, found = Svm(train, inner, Search()), candidates(dev)
    floor = scorer.count_labelled(dev, found, [1] * len(found))
    assert scorer.count_labelled(dev, found, svm.rank(found).above(svm.threshold)).f1 > floor.f1
    labels = np.array([c.label for _, held in inner for c in candidates(held)])
    assert svm.filter_threshold(labels) == -1.5  # A perfect network needs no veto.
    assert svm.filter_threshold(np.ones_like(labels)) == svm.threshold


def test_floor_and_ceiling_on_the_organisers_sentences(mirror):
    spans, every, right = bb.organisers_sentences(), [], []
    for d in bb.documents("dev"):
        inside = [
            [e for e in d.entities if start <= e.start and e.end <= end]
            for start, end in spans[d.id]
        ]
        pairs = [
            (b.id, at.id)
            for es in inside
            for b in es
            for at in es
            if b.type == "Bacteria" != at.type
        ]
        every.append(scorer.count(d, pairs))
        right.append(scorer.count(d, set(pairs) & set(scorer.events(d))))
    assert [round(Counts.total(counts).f1, 2) for counts in (every, right)] == [45.05, 84.75]
