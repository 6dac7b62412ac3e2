import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.benchmarks.analyser import agreement, boundaries
from experiments.building.pubmed import evaluation_pmids
from experiments.corpora import bb, gimli, samples
from preprocessing import assets
from preprocessing.analyser import FILES, Analyser, bundled, training
from preprocessing.document import Document, squeeze


def parse(text):
    return bundled().analyse(Document("", text)).parse


def assert_tree(sentence):
    reached = {n for n, token in enumerate(sentence) if token.head == -1}
    assert len(reached) == 1
    while more := {n for n, token in enumerate(sentence) if token.head in reached} - reached:
        reached |= more
    assert len(reached) == len(sentence)


@pytest.mark.parametrize("case", [str, str.lower])
def test_a_plain_sentence(case):
    [sentence] = parse(case("The lymphocytes contain IL-2."))
    assert [(t.stem.lower(), t.chunk, t.pos, t.entity, t.head, t.label) for t in sentence] == [
        ("the", "B-NP", "DT", "O", 1, "NMOD"),
        ("lymphocyte", "I-NP", "NNS", "B-cell_type", 2, "SUB"),
        ("contain", "B-VP", "VBP", "O", -1, "ROOT"),
        ("il-2", "B-NP", "NN", "B-protein", 2, "OBJ"),
        (".", "O", ".", "O", 2, "P"),
    ]


@given(
    st.text(max_size=80)
    | st.lists(st.sampled_from(["of", "and", ",", "(", "is", "gene"])).map(" ".join)
)
def test_any_text_parses_to_trees(text):
    for sentence in parse(text):
        assert_tree(sentence)
        assert all(text[token.start : token.end] == token.text for token in sentence)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "cells of mice and " * 500,
        "Die Bakterien leben im Boden. 细菌生活在土壤中。 البكتيريا",
        "A" * 100_000,
        "\0 \0",
    ],
    ids=["empty", "2,000 tokens", "not English", "one long token", "NUL"],
)
def test_odd_text_is_all_parsed(text):
    sentences = parse(text)
    assert "".join(token.text for sentence in sentences for token in sentence) == squeeze(text)
    for sentence in sentences:
        assert_tree(sentence)


def test_training_learns_its_treebank(tmp_path):
    documents = samples.biotopes().train
    treebank = [(d.text, s) for d in documents for s in bundled().analyse(d).parse]
    for part, name in FILES.items():
        training.train(
            part, [s for _, s in treebank] * 20, tmp_path / name, training.SETTINGS[part]
        )
    student = Analyser(tmp_path)
    same = [
        a == b
        for text, s in treebank
        for a, b in zip(s, student.parse(text, [t[:2] for t in s]), strict=True)
    ]
    assert sum(same) / len(same) > 0.97


def test_agreement_with_gdep(mirror):
    jnlpba = gimli.jnlpba("test")
    cased, lower = agreement(jnlpba), agreement(jnlpba, str.lower)
    for column, least in {"pos": 98.5, "chunk": 97, "head": 89, "entity F": 67}.items():
        assert cased[column] >= least, column
    for column, most in {"pos": 2, "chunk": 2, "entity F": 5}.items():
        assert cased[column] - lower[column] < most, column
    found = agreement(
        [s for split in bb.paths() for d in bb.with_gdep_parses(split) for s in d.parse]
    )
    assert found["pos"] >= 95
    assert found["head"] >= 82
    assert boundaries().f1 >= 97


def test_no_asset_was_trained_on_an_evaluation_document(mirror):
    left_out, listings = (
        {f"PMID:{pmid}" for pmid in evaluation_pmids()},
        list(assets.FOLDER.glob("*.ids.xz")),
    )
    assert len(left_out) > 1000
    assert listings
    for listing in listings:
        assert not left_out & set(lzma.decompress(listing.read_bytes()).decode().split())
