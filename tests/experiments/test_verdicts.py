"""Each kind of verdict, on made-up runs whose answer is known."""

import numpy as np
import pytest

from experiments import papers
from experiments.analysis import summaries, verdicts
from experiments.analysis.claims import Claim
from preprocessing.errors import InputError


def runs(scores, corpus="ncbi"):
    """A run for each score: precision, recall and F are all that, in each of its documents."""
    return [
        {
            "signature": str(seed),
            "settings": {"corpus": corpus},
            "seconds": score,
            "documents": {
                name: {"counts": [round(10 * score), *[1000 - round(10 * score)] * 2]}
                for name in "xyz"
            },
        }
        for seed, score in enumerate(scores)
    ]


TIGHT, LOOSE = np.array([-0.2, -0.1, 0, 0.1, 0.2]), np.array([-6, -3, 0, 3, 6])
ROWS = {
    "high": runs(85 + TIGHT),
    "low": runs(80 + TIGHT),
    "near": runs(80.4 + TIGHT),
    "barely": runs(80.3 + TIGHT),
    "noisy": runs(81 + LOOSE),
    "stand-in": runs(85 + TIGHT, "mtsamples"),
    "bb/dev": runs(50 + TIGHT, "bb"),
    "corpus": [{"settings": {"corpus": "ddi"}, "figures": {"count": 145, "length": 1.31}}],
}


def claim(kind, a, b="", **fields):
    return Claim("id", 2, "Table", "It says", kind, a, b, **fields)


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (claim("difference", "high", "low"), "confirmed"),
        (claim("difference", "low", "high", figure=1), "contradicted"),
        (claim("difference", "low", "high", figure=-1), "confirmed"),
        (claim("difference", "high", "low", figure=-1), "contradicted"),
        (claim("difference", "noisy", "low", figure=1), "inconclusive"),
        (claim("difference", "high", "low", metric="seconds"), "confirmed"),
        (claim("same", "near", "low", margin=2), "confirmed"),
        (claim("same", "high", "low", margin=2), "contradicted"),
        (claim("same", "low", "high", margin=2), "contradicted"),
        (claim("same", "noisy", "low", margin=2), "inconclusive"),
        (claim("no-better", "low", "high", margin=2), "confirmed"),
        (claim("no-better", "high", "low", margin=2), "contradicted"),
        (claim("no-better", "noisy", "low", margin=2), "inconclusive"),
        (claim("score", "high", figure=85.1), "confirmed"),
        (claim("score", "high", figure=86), "contradicted"),
        (claim("description", "corpus", metric="count", figure=145, margin=0), "confirmed"),
        (claim("description", "corpus", metric="count", figure=146, margin=0), "contradicted"),
        (claim("description", "corpus", metric="length", figure=1.2, margin=0.2), "confirmed"),
        (claim("score", "bb/dev", figure=50), "not checkable"),
        (claim("difference", "stand-in", "low"), "not checkable"),
        (claim("difference", "high", "absent"), "not checkable"),
        (claim("quoted", "", figure=55.8, missing="their system"), "not checkable"),
    ],
)
def test_verdict(made, expected):
    [found] = verdicts.judge([made], ROWS)
    assert found.verdict == found.corrected == expected
    assert bool(found.missing) == (expected == "not checkable")


def test_the_papers_size_and_the_share_of_single_seeds_that_show_it():
    made = [
        claim("difference", "high", "low", figure=6.25, relative=True),
        claim("difference", "noisy", "low", figure=3),
        claim("difference", "low", "high", figure=-9),
    ]
    relative, lucky, overstated = verdicts.judge(made, ROWS)
    assert relative.value == pytest.approx(6.25)
    assert [v.figure_inside for v in (relative, lucky, overstated)] == [True, True, False]
    assert (lucky.single_seed_share, overstated.single_seed_share) == (0.4, 0)


def test_a_marginal_verdict_lapses_when_many_claims_are_tested():
    made = [claim("difference", "barely", "low"), claim("difference", "high", "low")]
    found = verdicts.judge(made + [claim("difference", "noisy", "low")] * 9, ROWS)
    assert [(v.verdict, v.corrected) for v in found[:2]] == [
        ("confirmed", "inconclusive"),
        ("confirmed", "confirmed"),
    ]


@pytest.mark.parametrize(
    ("fresh", "archived", "expected"),
    [
        (ROWS["low"][:2], ROWS["low"], "identical"),
        (runs(80.1 + TIGHT[::-1]), ROWS["low"], "within the seeds' spread"),
        (ROWS["high"], ROWS["low"], "different"),
        (ROWS["near"][:1], ROWS["low"][:1], "different"),
        (ROWS["low"][1:], ROWS["low"], "other inputs"),
        (ROWS["low"], [], "none archived"),
    ],
)
def test_agreement_with_the_archive(fresh, archived, expected):
    assert summaries.agreement(fresh, archived) == expected


CELL = """# Mine
[[claim]]
id = "mine"
paper = 2
section = "Table 2"
says = "F"
kind = "score"
a = "drug/senna"
figure = 70.5
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("70.5", '"70.5"', "line 2: `figure` must be a number"),
        ("70.5", "0.705", "line 2: a score is a percentage"),
        ("70.5", "70,5", "line 9"),
        ("figure = 70.5", "", "line 2: a claim of kind score needs `figure`"),
        ("figure", "fgure", "line 2: .*unexpected field 'fgure'"),
        ("drug/senna", "drug/SENNA", "line 2: there is no row drug/SENNA; there are .*drug/senna"),
        ('"mine"', '"attention"', "line 2: another claim has the id"),
        ("[[claim]]", "[claim]", r"begin each with \[\[claim\]\]"),
    ],
)
def test_a_mistyped_claim_is_named(tmp_path, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text("\ufeff" + CELL.replace("\n", "\r\n"))
    assert papers.load_claims(path).claims[-1].figure == 70.5
    path.write_text(CELL.replace(old, new))
    with pytest.raises(InputError, match=message):
        papers.load_claims(path)
