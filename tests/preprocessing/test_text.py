"""Sentences, tokens, BIO, trees and distances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preprocessing import bio, distances, splits, trees
from preprocessing.document import Document, Entity, squeeze
from preprocessing.errors import InputError
from preprocessing.sentences import split_sentences
from preprocessing.tokens import fine_tokens, fold, gdep_tokens, sentence_tokens


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    "sentences",
    [
        ["We grew E. coli and L. lactis subsp. cremoris.", "Both died (Fig. 2).", "p53 rose."],
        ["Mice got 5 mg i.v. every day.", "Smith et al. reported this for Bacillus spp. in soil."],
        ["They lacked vitamin D.", "The risk was low (P < 0. 05) for S. Typhi vs. Salmonella."],
        ["we grew e. coli and b. subtilis subsp. natto.", "it grew (fig. 2).", "mice died."],
        ["Rats had St. Louis encephalitis.", "Zorvia sp. Strain K2 grew on Mt. Zorva.", "It died."],
    ],
)
def test_sentences_in_biomedical_text(sentences):
    text = " ".join(sentences)
    assert pieces(text, split_sentences(text)) == sentences


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_line_break_ends_a_title_but_not_a_wrapped_sentence(newline):
    text = "A title\nThe body. More.\n\nStrains of\nListeria were found\nin milk. They grew."
    found = pieces(text := text.replace("\n", newline), split_sentences(text))
    assert [" ".join(sentence.split()) for sentence in found] == [
        "A title", "The body.", "More.", "Strains of Listeria were found in milk.", "They grew.",
    ]  # fmt: skip


@given(st.text("aB1 .\n\r\t\"'(),-é?\xa0\u2028", max_size=60))
def test_sentences_and_tokens_cover_the_text_once_and_in_order(text):
    sentences = split_sentences(text)
    for tokenise in (fine_tokens, gdep_tokens):
        tokens = pieces(text, (span for s in sentences for span in tokenise(text, s)))
        assert "".join(tokens) == squeeze(text)
        assert all(tokens)


def test_the_two_tokenisers():
    text = "E. coli's NF-kB (1.5%, mg/kg) didn't \"grow.\""
    whole = (0, len(text))
    expected = "E. coli 's NF-kB ( 1.5 % , mg/kg ) did n't \" grow . \""
    assert " ".join(pieces(text, gdep_tokens(text, whole))) == expected
    assert " ".join(pieces(text, fine_tokens(text, (10, 21)))) == "NF - kB ( 1 . 5 %"
    assert fold("IL-12") == "il-00"


@pytest.mark.parametrize(
    ("spans", "tags"),
    [
        ([[(0, 5)], [(3, 5)]], "B I O O"),  # Nested: the longer.
        ([[(1, 4)]], "B I O O"),  # Inside tokens: the whole of them.
        ([[(0, 2), (6, 8)]], "O O B O"),  # Discontinuous: the last fragment.
        ([[(0, 2), (6, 8)], [(3, 8)]], "O B I O"),  # A continuous one wins.
        ([[(6, 11)]], "O O B B"),  # Across sentences: in each.
        ([[(0, 2)], [(3, 5)]], "B B O O"),
    ],
)
def test_the_rules_for_what_bio_cannot_express(spans, tags):
    entities = [Entity(str(n), "x", tuple(some)) for n, some in enumerate(spans)]
    found = bio.to_tags([[(0, 2), (3, 5), (6, 8)], [(9, 11)]], entities)
    assert " ".join(tag[0] for sentence in found for tag in sentence) == tags


@pytest.mark.parametrize(
    "tags", ["B-x I-x B-x O B-y", "I-x I-x B-x O I-y", "B-x E-x S-x O S-y", "B-x L-x U-x O U-y"]
)
def test_every_tag_scheme_gives_the_same_chunks(tags):
    assert bio.chunks(tags.split()) == [(0, 2, "x"), (2, 3, "x"), (4, 5, "y")]


# The paper's sentence, in short, with the parse that its example implies.
TEXT = "beverage that contains strain entity_1 at the intestinal environment with soft entity_2"
WORDS = TEXT.split()
HEADS = [-1, 0, 1, 4, 2, 4, 8, 8, 5, 8, 11, 9]


def test_the_papers_spt_and_det():
    assert (
        " ".join(WORDS[n] for n in trees.spt(HEADS, 4, 11))
        == "entity_1 at environment with entity_2"
    )
    det = " ".join(WORDS[n] for n in trees.det(HEADS, 4, 11))
    assert det == "contains entity_1 at environment with entity_2"
    assert trees.det(HEADS, 4, 11, small=5) == trees.spt(HEADS, 4, 11)
    assert trees.det(HEADS, 0, 2) == [0, 1, 2]  # The root has no governor.


@given(st.data())
def test_the_spt_is_connected_and_has_nothing_to_spare(data):
    size = data.draw(st.integers(1, 12))
    heads = [-1] + [data.draw(st.integers(0, node - 1)) for node in range(1, size)]
    ends = data.draw(st.tuples(*[st.integers(0, size - 1)] * 2))
    nodes = trees.spt(heads, *ends)
    edges = [(node, heads[node]) for node in nodes if heads[node] in nodes]
    assert set(ends) <= set(nodes)
    assert len(edges) == len(nodes) - 1
    assert all(sum(node in edge for edge in edges) == 2 for node in set(nodes) - set(ends))


def test_the_papers_distances():
    words = ["contains", "bacterium", "at", "environment", "with", "human"]
    at = words.index("at")
    assert [distances.relative(6, words.index(e))[at] for e in ("bacterium", "human")] == [-1, 3]
    rows = distances.table(5, 50)[distances.rows(np.array([-1, 3, 9]), 5)]
    np.testing.assert_allclose(rows, np.tanh([[-1 / 5], [3 / 5], [1]]) * np.ones(50), 1e-6)


def test_splits_partition_the_documents_whatever_their_order():
    documents = [Document(str(n), "") for n in range(23)]
    held = [{d.id for d in fold} for _, fold in splits.folds(documents, 5)]
    assert sorted(map(len, held)) == [4, 4, 5, 5, 5]
    assert len(set().union(*held)) == 23
    assert all(not set(rest) & set(fold) for rest, fold in splits.folds(documents, 5))
    assert set(splits.hold_out(documents)[1]) == set(splits.hold_out(documents[::-1])[1])
    assert len(splits.hold_out(documents)[1]) == 5


def test_an_endless_sentence_is_cut_and_an_endless_document_refused():
    assert list(map(len, sentence_tokens(Document("a", "word " * 6000)))) == [2500, 2500, 1000]
    with pytest.raises(InputError, match="a: over the limit of 10,000,000 characters"):
        sentence_tokens(Document("a", "x" * 10_000_001))
