"""The committed archive: `verify`, `claims` and the archived tables."""

import json
import re
import shutil

import pytest

from experiments import papers
from experiments.analysis import manifest, rules, summaries
from experiments.corpora import downloads
from experiments.runs import archive, records, verification
from preprocessing import files, outputs
from tests.experiments.test_verdicts import CELL


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(archive.FOLDER, tmp_path / "results")


def rewrite(path, change):
    """Change the list of a row's records."""
    found = [json.loads(line) for _, line in files.read_lines(path)]
    change(found)
    files.write(path, "".join(map(records.line, found)))
    return found


def edit(path, seed, change, checksums=None):
    """With `checksums`, the edit is covered up there too."""
    record = rewrite(path, lambda found: change(found[seed]))[seed]
    if checksums:
        name = f"{path.parent.name}/{files.stem(path)}, seed {seed}"
        listed = json.loads(checksums.read_text()) | {name: archive.checksum(record)}
        checksums.write_text(json.dumps(listed))


def drop_a_prediction(record):
    next(d for d in record["documents"].values() if d["counts"][0])["predicted"].pop(0)


def test_rescoring_finds_a_changed_prediction_and_changed_inputs(mirror, results, biorepro):
    def other_inputs(record):
        signed = {name: record[name] for name in ("settings", "seed", "revision")} | {"inputs": "0"}
        record.update(inputs="0", signature=archive.digest(signed))

    listing = results / "checksums.json"
    edit(results / "ncbi/senna.jsonl.xz", 0, drop_a_prediction, listing)
    edit(results / "bb/bgru.jsonl.xz", 7, drop_a_prediction, listing)
    edit(results / "bb/svm.jsonl.xz", 0, other_inputs, listing)
    printed = biorepro("verify", "--results", results, "--jobs", "1", status=1).stdout
    failures = re.findall("FAILED: (.*)", printed)
    for found, expected in zip(
        sorted(failures),
        ["bb/bgru, seed 7: .* scores", "bb/svm, seed 0: stale", "ncbi/senna, seed 0: .* scores"],
        strict=True,
    ):
        assert re.match(expected, found)


def test_workers_find_what_one_process_does(mirror, results):
    edit(results / "bb/svm.jsonl.xz", 0, drop_a_prediction, results / "checksums.json")
    every = manifest.experiments(papers.tables().values())
    rows = [row for row in every if str(row) in ("bb/svm", "mtsamples/cwblstm")]
    alone, shared = verification.Findings(), verification.Findings()
    verification.verify(rows, archive.Archive.at(results), alone, jobs=1)
    verification.verify(rows, archive.Archive.at(results), shared, jobs=2)
    assert shared == alone
    assert len(shared.checked) == 3
    assert re.match("bb/svm, seed 0: .* scores", shared.problems[-1])


def test_without_the_corpora_it_says_what_it_could_not_check(no_corpora, biorepro):
    result = biorepro("verify", status=1)
    assert len(re.findall("NOT checked: the predictions .* could not fetch", result.stdout)) == 7
    assert "the generated answer and tables in README.md" in result.stdout
    assert "not everything could be checked" in result.stderr
    assert not downloads.data_folder().exists() or not list(downloads.data_folder().rglob("*.zip"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda path: edit(path, 2, drop_a_prediction), "ddi/tuned, seed 2: changed since"),
        (lambda path: rewrite(path, lambda r: r.pop(2)), "ddi/tuned, seed 2: missing"),
        (lambda path: rewrite(path, lambda r: r.pop()), "ddi/tuned, seed 4: missing"),
        (lambda path: path.unlink(), "ddi/tuned, seed 0: missing"),
        (lambda path: edit(path, 2, lambda r: r.update(signature="0")), "tuned, seed 2: stale"),
        (lambda path: rewrite(path, lambda r: r.append(r[0])), "no table reports"),
        (lambda path: shutil.copy(path, path.with_name("best.jsonl.xz")), "no table reports"),
        (lambda path: files.write(path, "{"), "tuned.jsonl.xz, line 1: a damaged run record"),
        (lambda path: path.write_bytes(path.read_bytes()[:99]), "cut off or damaged"),
    ],
    ids=["prediction", "gap", "last", "row", "signature", "twice", "extra", "damaged", "cut off"],
)
def test_a_fault_in_the_archive_names_the_run(no_corpora, results, biorepro, fault, message):
    fault(results / "ddi/tuned.jsonl.xz")
    assert message in biorepro("verify", "--results", results, status=1).stdout


@pytest.mark.parametrize("edited", [r"\d\d\.\d\d ±", "On these documents, "])
def test_an_edited_readme_figure_or_answer_fails(no_corpora, tmp_path, biorepro, edited):
    shutil.copytree(outputs.checkout() / "docs", tmp_path / "docs")
    text = (outputs.checkout() / "README.md").read_text()
    figure = re.search(edited, text)
    (tmp_path / "README.md").write_text(text.replace(figure[0], "99.99 ±", 1))
    line = text.count("\n", 0, figure.start()) + 1
    assert (
        f"FAILED: README.md, line {line}: prints"
        in biorepro("verify", "--docs", tmp_path, status=1).stdout
    )


def test_every_claim_has_a_verdict_and_a_reviewer_can_add_one(no_corpora, tmp_path, biorepro):
    (tmp_path / "mine.toml").write_text(CELL.replace("70.5", "99"))
    found = json.loads(biorepro("claims", "--claims", tmp_path / "mine.toml", "--json").stdout)[
        "claims"
    ]
    assert [v["claim"]["id"] for v in found] == [c.id for c in papers.load_claims().claims] + [
        "mine"
    ]
    assert all(v["verdict"] in rules.MEANINGS and "the runs of" not in v["missing"] for v in found)
    assert found[-1]["verdict"] == "incompatible"


def test_archived_tables_need_no_corpus_and_keep_the_papers_figure_apart(no_corpora, biorepro):
    result = biorepro("table", "table1", "--archived", "--json")
    assert "nothing was trained" in result.stderr
    row = json.loads(result.stdout)["rows"][0]
    assert (row["task"], row["system"], row["n"], row["paper_test_f1"]) == (
        "bb",
        "BGRU+Attention",
        30,
        57.42,
    )
    assert row["f1"] == pytest.approx(sum(row["f1_runs"]) / 30)
    text = biorepro("table", "all", "--archived").stdout
    assert all(
        part in text
        for part in ("Paper's test F", "not the same measure", "VERSE (quoted)", "stand-in")
    )


def test_saying_yes_to_every_pair_does_not_pass_for_a_seed_of_a_network():
    *networks, floor, _ = papers.tables()["table1"].rows
    [collapsed] = archive.Archive.at().present(floor.experiment)
    for row in networks:
        archived = archive.Archive.at().present(row.experiment)
        fresh = collapsed | {"signature": archived[0]["signature"]}
        assert summaries.agreement([fresh], archived) == "different"


def test_a_users_archive_need_not_hold_every_table_and_is_not_called_ours(
    no_corpora, results, biorepro
):
    for path in results.glob("*/tuned.jsonl.xz"):
        path.unlink()
    partial = biorepro("claims", "--results", results, "--json")
    theirs, ours = json.loads(partial.stdout), json.loads(biorepro("claims", "--json").stdout)
    assert theirs["claims"] == ours["claims"]
    assert (theirs["ours"], ours["ours"]) == (False, True)
    assert "tuned-relations, tuned-entities" in partial.stderr


def test_released_run_records_and_claims_are_read(released, biorepro):
    study = papers.study(released / "results")
    [svm], [tagger] = (study.rows[name].runs for name in ("bb/svm", "disease/cwblstm"))
    assert summaries.agreement([svm], papers.study().rows["bb/svm"].runs) == "identical"
    stored = records.read(released / "results/ncbi/cwblstm/seed-0.json")
    assert (stored["format"], tagger["documents"]) == (1, stored["documents"])
    result = biorepro("claims", "--results", released / "results")
    assert "an earlier revision of their model" in result.stderr
    assert "an invented figure" in biorepro("claims", "--claims", released / "claims.toml").stdout
