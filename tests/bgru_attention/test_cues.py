"""The signs of denial and of parallel clauses that the regression reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bgru_attention.candidates import candidates
from bgru_attention.tuned.features import cues
from experiments.corpora import written
from preprocessing.document import Document, Entity, Token

AGAINST = {"denied", "in parallel parts", "in other places of two lists", "followed by a denial"}


def test_on_the_training_patterns_the_signs_part_true_pairs_from_false():
    found = candidates(written.train(1))
    for label, least, most in ((0, 0.97, 1), (1, 0, 0.02)):
        signed = [not AGAINST.isdisjoint(cues(c)) for c in found if c.label == label]
        assert len(signed) > 300
        assert least <= sum(signed) / len(signed) <= most


def test_the_test_sentences_are_not_training_patterns():
    def masked(document):
        text = document.text
        for entity in sorted(document.entities, key=lambda entity: -entity.start):
            text = text[: entity.start] + entity.type + text[entity.end :]
        return {line.lower() for line in text.splitlines()}

    train, test = (set().union(*map(masked, s)) for s in (written.train(1), written.test()))
    assert len(test) == len(written.test()) > 80
    assert train.isdisjoint(test)


def parsed(words):
    """A sentence in which B is a bacterium and H a habitat. Each word depends on the last."""
    tokens, entities, start = [], [], 0
    for n, word in enumerate(words):
        end = start + len(word)
        tokens.append(
            Token(start, end, word, word, "O", "VBD" if word == "was" else "NN", "O", n - 1)
        )
        if word in "BH":
            entities.append(
                Entity(f"T{n}", "Habitat" if word == "H" else "Bacteria", ((start, end),))
            )
        start = end + 1
    return Document("a", " ".join(words), tuple(entities), parse=(tuple(tokens),))


WORDS = "B H B H , and ( ) ; but not no whereas respectively former was which except absent".split()


@given(st.lists(st.sampled_from(WORDS), max_size=16))
def test_any_words_give_signs_and_capitals_do_not_change_them(words):
    document = parsed(["B", *words, "H"])
    [sentence] = document.parse
    capitals = (tuple(token._replace(text=token.text.upper()) for token in sentence),)
    other = Document("a", document.text.upper(), document.entities, parse=capitals)
    assert list(map(cues, candidates([document]))) == list(map(cues, candidates([other])))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("B , B and B was in H , H and H respectively", [0, 4, 8]),
        ("B was in H , and B in H", [0, 3]),
        ("B was in H but not in H", [0]),
        ("B and B was in H and H", [0, 1, 2, 3]),
    ],
)
def test_which_pairs_have_no_sign_against_them(text, kept):
    found = candidates([parsed(text.split())])
    assert [n for n, candidate in enumerate(found) if AGAINST.isdisjoint(cues(candidate))] == kept
