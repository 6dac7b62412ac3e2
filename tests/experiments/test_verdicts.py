"""Each kind of verdict, on made-up runs whose answer is known."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from experiments import papers
from experiments.analysis import summaries, verdicts
from experiments.analysis.claims import Claim, Pair
from experiments.analysis.evidence import RowRuns
from experiments.analysis.manifest import Row
from experiments.papers.cwblstm.experiments import Tagging
from experiments.report import answers
from experiments.report.explanations import explain
from preprocessing.errors import InputError


def counts(score):
    return [round(10 * score), *[1000 - round(10 * score)] * 2]


def runs(scores, by_document=(0, 0, 0), split=""):
    """A run for each score: precision, recall and F are all that, give or take `by_document`."""
    return [
        {
            "signature": f"{seed} {score} {by_document}",
            "settings": {"split": split},
            "seconds": score,
            "documents": {
                f"d{n}": {
                    "counts": counts(score + luck),
                    "predicted": [],
                    "parts": {"long": counts(score), "short": counts(score - 1 - seed / 10)},
                }
                for n, luck in enumerate(by_document)
            },
        }
        for seed, score in enumerate(scores)
    ]


TIGHT, LOOSE = np.array([-0.2, -0.1, 0, 0.1, 0.2]), np.array([-6, -3, 0, 3, 6])
ROWS = {
    "high": runs(85 + TIGHT),
    "low": runs(80 + TIGHT),
    "twin": runs(80 - TIGHT),
    "near": runs(80.4 + TIGHT),
    "barely": runs(80.3 + TIGHT),
    "noisy": runs(81 + LOOSE),
    "once": runs([90]),
    "uneven": runs(85 + TIGHT, (-6, -6, 12)),
    "folded": runs(81 + LOOSE + TIGHT, split="cv"),
    "folded low": runs(79 + LOOSE, split="cv"),
    "mtsamples/high": runs(85 + TIGHT),
    "mtsamples/low": runs(80 + TIGHT),
    "bc5cdr/high": runs(85 + TIGHT, [0] * 12),
    "bc5cdr/low": runs(80 + TIGHT, [0] * 12),
    "bb/dev": runs(50 + TIGHT),
    "corpus": [{"figures": {"count": 145, "length": 1.31}}],
}


def judge(*claims):
    rows = {
        name: RowRuns(Row("task", name, Tagging(name.rpartition("/")[0] or "ncbi", name)), records)
        for name, records in ROWS.items()
    }
    return verdicts.judge([replace(c, id=str(n)) for n, c in enumerate(claims)], rows)


def claim(kind, a, b="", **fields):
    return Claim("id", 2, "Table", "It says", kind, a, b, **fields)


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (claim("difference", "high", "low"), "confirmed"),
        (claim("difference", "high", "low", figure=5.3), "confirmed"),
        (claim("difference", "high", "low", figure=6), "smaller"),
        (claim("difference", "high", "low", figure=6, relative=True), "confirmed"),
        (claim("difference", "low", "high", figure=1), "contradicted"),
        (claim("difference", "low", "high", figure=-1), "confirmed"),
        (claim("difference", "low", "high", figure=-9), "smaller"),
        (claim("difference", "high", "low", figure=-1), "contradicted"),
        (claim("difference", "twin", "low", figure=3), "negligible"),
        (claim("difference", "noisy", "low", figure=1), "inconclusive"),
        (claim("difference", "once", "low"), "inconclusive"),
        (claim("difference", "folded", "folded low"), "confirmed"),
        (claim("difference", "noisy:long", "noisy:short"), "confirmed"),
        (claim("difference", "high:long", "low:long", beyond="short"), "negligible"),
        (claim("difference", "high", "low", metric="seconds"), "confirmed"),
        (claim("beats", "high", figure=84), "confirmed"),
        (claim("beats", "high", figure=86), "contradicted"),
        (claim("same", "near", "low", margin=2), "confirmed"),
        (claim("same", "high", "low", margin=2), "contradicted"),
        (claim("same", "low", "high", margin=2), "contradicted"),
        (claim("same", "noisy", "low", margin=2), "inconclusive"),
        (claim("no-better", "low", "high", margin=2), "confirmed"),
        (claim("no-better", "high", "low", margin=2), "contradicted"),
        (claim("no-better", "noisy", "low", margin=2), "inconclusive"),
        (claim("score", "high", figure=85.4), "compatible"),
        (claim("score", "high", figure=86), "incompatible"),
        (claim("score", "uneven", figure=89), "incompatible"),
        (claim("description", "corpus", metric="count", figure=145, margin=0), "confirmed"),
        (claim("description", "corpus", metric="count", figure=146, margin=0), "contradicted"),
        (claim("description", "corpus", metric="length", figure=1.2, margin=0.2), "confirmed"),
        (claim("score", "bb/dev", figure=50), "not checkable"),
        (claim("difference", "mtsamples/high", "low"), "not checkable"),
        (claim("difference", "high", "absent"), "not checkable"),
        (claim("difference", "high:absent", "low"), "not checkable"),
        (claim("quoted", "", figure=55.8, missing="their system"), "not checkable"),
    ],
)
def test_verdict_on_these_documents(made, expected):
    [found] = judge(made)
    assert found.here.verdict == expected
    assert bool(found.here.missing) == (expected == "not checkable")
    assert bool(found.here.needs) == (expected == "inconclusive")


def test_a_gain_that_one_document_carries_holds_here_but_not_in_general():
    [found] = judge(claim("difference", "uneven", "low"))
    assert (found.here.verdict, found.general.verdict) == ("confirmed", "inconclusive")
    assert found.heavy_document == ("d2", pytest.approx(2 / 3))
    assert found.general.needs == "about 34 documents, with seeds enough"


def test_other_corpora_weigh_by_their_documents_and_can_turn_a_verdict():
    reversed_there = (Pair("bc5cdr/low", "bc5cdr/high"),)
    [found] = judge(claim("difference", "high", "low", elsewhere=reversed_there))
    assert found.general.value == pytest.approx((3 * 5 - 12 * 5) / 15)
    assert (found.general.verdict, found.depends_on) == ("contradicted", ["the corpus"])


def test_a_verdict_depends_on_a_reading_that_turns_it_and_not_on_one_that_is_only_noisy():
    readings = (Pair("noisy", "low", "a"), Pair("twin", "low", "b"), Pair("high", "twin", "c"))
    assert judge(claim("difference", "high", "low", readings=readings))[0].depends_on == ["b"]


def test_a_stand_in_gives_evidence_and_no_verdict():
    [found] = judge(claim("difference", "mtsamples/high", "mtsamples/low"))
    assert found.here.verdict == found.general.verdict == "not checkable"
    assert [other.answer.verdict for other in found.elsewhere] == ["confirmed"]


def test_holm_s_correction_is_within_a_paper_s_primary_claims():
    marginal = claim("difference", "barely", "low", margin=0.1)
    open_claims = [claim("difference", "noisy", "low", primary=True)] * 5
    elsewhere = replace(marginal, primary=True, paper=1)
    found = judge(marginal, replace(marginal, primary=True), elsewhere, *open_claims)
    assert [v.here.verdict for v in found[:3]] == ["confirmed", "inconclusive", "confirmed"]


def test_passages_of_one_article_are_resampled_together():
    [record] = runs([80], (0, 5, 10))
    record["documents"]["d1"]["article"] = "d0"
    assert summaries.sample([record]).influence.shape == (1, 2)


def test_the_other_rules_for_the_epoch():
    record = {"epochs": [{"test_counts": counts(f1)} for f1 in (10, 20, 90, 40, 50, 30, 95)]}
    picked = [summaries.sample([record], part=rule).runs[0] for rule in summaries.EPOCH_RULES]
    assert picked == pytest.approx([40, 30])


def test_average_precision_is_scikit_learn_s():
    rng = np.random.default_rng(0)
    labels, scores = rng.integers(0, 3, 200), rng.random(200).round(1)
    record = {"documents": {"d": {"labels": labels.tolist(), "scores": scores.tolist()}}}
    expected = 100 * average_precision_score(labels > 0, scores)
    assert summaries.average_precision(record) == pytest.approx(expected)


def test_the_answer_in_words_follows_the_verdicts():
    study = papers.study()
    for number, verdict in enumerate(study.verdicts):
        name = "smaller" if verdict.claim.id.endswith("-crf") else "confirmed"
        name = "contradicted" if verdict.claim.id == "drug-characters" else name
        here, general = (replace(verdict.here, verdict=each) for each in (name, "inconclusive"))
        made_up = replace(verdict, here=here, general=general, readings=[], elsewhere=[])
        study.verdicts[number] = made_up if verdict.claim.primary else verdict
    assert (
        "On these documents, the gains over CharCNN (on diseases and drugs) and from characters "
        "(on diseases) hold; the "
        "gain from the CRF holds, but is smaller than reported; the gain from characters (on "
        "drugs) turns out to be a loss. In general, none of this is settled."
    ) in answers.answers(study)[1].text


def test_every_claim_is_explained_and_every_deviation_bears_on_one():
    study = papers.study()
    for verdict in study.verdicts:
        sections = dict(explain(study, verdict))
        assert sections["On these documents"][0].lower().startswith(verdict.here.verdict)
        if verdict.evidence:
            rows = {row.id for row, _ in verdict.evidence.sides}
            tables = papers.select(sections["To repeat it"][0].split()[2:])
            assert rows <= {row.id for table in tables for row in table.rows}
    for deviation in study.claims.deviations:
        for pattern in deviation.claims.split():
            assert any(map(replace(deviation, claims=pattern).bears_on, study.claims.claims))


def signed(records):
    return [record | {"signature": ROWS["low"][0]["signature"]} for record in records]


@pytest.mark.parametrize(
    ("fresh", "archived", "expected"),
    [
        (ROWS["low"][:2], ROWS["low"], "identical"),
        (signed(runs(80.1 + TIGHT[::-1])), ROWS["low"], "within the seeds' spread"),
        (signed(ROWS["high"]), ROWS["low"], "different"),
        (signed(ROWS["near"][:1]), ROWS["low"][:1], "different"),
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
        ("figure = 70.5", "figure = 70.5\nreadings = 3", "line 2: `readings` must be a list"),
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
