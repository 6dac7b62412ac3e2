import pytest
from hypothesis import given
from hypothesis import strategies as st

from cwblstm.tuned.features import Expansion
from preprocessing import abbreviations, bio
from preprocessing.document import Document


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with myotonic dystrophy ( MD ) .", {"MD": "myotonic dystrophy"}),
        ("in ataxia - telangiectasia ( A - T ) cells", {"A - T": "ataxia - telangiectasia"}),
        ("given trimethoprim ( TMP ; 5 mg )", {"TMP": "trimethoprim"}),
        ("a heat shock transcription factor ( HSF )", {"HSF": "heat shock transcription factor"}),
        ("the liver ( XYZ )", {}),
        ("it differs ( data not shown )", {}),
        ("( MD ) and ( and a ( B", {}),
        ("many a b c d e dystrophy ( MD )", {}),
    ],
)
def test_definitions(text, expected):
    words = text.split()
    found = abbreviations.definitions([words])
    assert {" ".join(s): " ".join(words[p.first : p.stop]) for s, p in found.items()} == expected


def test_a_short_form_means_its_long_form_throughout_its_document():
    text = "WD is rare. Wilson disease (WD) harms the liver, and WDR does not."
    first, second = Expansion()(Document("a", text)).examples
    assert first.long_forms == ((0, ("Wilson", "disease")),)
    assert second.long_forms == ((3, ("Wilson", "disease")),)


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_text_in_one_letter_case_has_short_forms_too_but_not_common_words(case):
    words = case("Wilson disease ( WD ) and Angelman syndrome ( AS )").split()
    assert list(abbreviations.definitions([words], any_case=True)) == [(case("WD"),)]
    assert not abbreviations.definitions(["Wilson disease ( wd )".split()], any_case=True)


@given(st.lists(st.sampled_from(["O", "B-x", "I-x", "B-y", "I-y"]), max_size=9), st.booleans())
def test_respelling_tags_keeps_their_chunks(tags, bioes):
    respelled = bio.as_bioes(tags) if bioes else bio.as_bio(tags)
    assert bio.chunks(respelled) == bio.chunks(tags)
    assert sum(tag[0] in "ES" for tag in respelled) == bioes * len(bio.chunks(tags))
