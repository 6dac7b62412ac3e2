"""The committed archive: `verify`, `claims` and the archived tables."""

import json
import re
import shutil

import pytest

from experiments import papers
from experiments.analysis import summaries, verdicts
from experiments.corpora import downloads
from experiments.runs import archive, records
from preprocessing import outputs
from tests.experiments.test_verdicts import CELL


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(archive.FOLDER, tmp_path / "results")


def edit(path, change, checksums=None):
    """With `checksums`, the edit is covered up there too."""
    record = records.read(path)
    change(record)
    records.write(path, record)
    if checksums:
        name = f"{path.parent.parent.name}/{path.parent.name}, seed {record['seed']}"
        listed = json.loads(checksums.read_text()) | {name: archive.checksum(record)}
        checksums.write_text(json.dumps(listed))


def drop_a_prediction(record):
    next(d for d in record["documents"].values() if d["counts"][0])["predicted"].pop(0)


def test_everything_verifies(mirror, biorepro):
    assert biorepro("verify").stdout.endswith("Everything agrees.\n")


def test_rescoring_finds_a_changed_prediction_and_changed_inputs(mirror, results, biorepro):
    def other_inputs(record):
        signed = {name: record[name] for name in ("settings", "seed", "revision")} | {"inputs": "0"}
        record.update(inputs="0", signature=archive.digest(signed))

    listing = results / "checksums.json"
    edit(results / "ncbi/senna/seed-3.json", drop_a_prediction, listing)
    edit(results / "bb/bgru/seed-7.json", drop_a_prediction, listing)
    edit(results / "bb/svm/seed-0.json", other_inputs, listing)
    failures = re.findall("FAILED: (.*)", biorepro("verify", "--results", results, status=1).stdout)
    for found, expected in zip(
        sorted(failures),
        ["bb/bgru, seed 7: .* scores", "bb/svm, seed 0: stale", "ncbi/senna, seed 3: .* scores"],
        strict=True,
    ):
        assert re.match(expected, found)


def test_without_the_corpora_it_says_what_it_could_not_check(no_corpora, biorepro):
    result = biorepro("verify", status=1)
    assert len(re.findall("NOT checked: the predictions .* could not fetch", result.stdout)) == 4
    assert "the generated tables in README.md" in result.stdout
    assert "not everything could be checked" in result.stderr
    assert not downloads.data_folder().exists() or not list(downloads.data_folder().rglob("*.zip"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda path: edit(path, drop_a_prediction), "ddi/cwblstm, seed 2: changed since"),
        (lambda path: path.unlink(), "ddi/cwblstm, seed 2: missing"),
        (lambda path: edit(path, lambda r: r.update(signature="0")), "ddi/cwblstm, seed 2: stale"),
        (lambda path: shutil.copy(path.with_name("seed-1.json"), path), "seed 2: stale"),
        (lambda path: shutil.copy(path, path.with_name("seed-5.json")), "no table reports"),
        (lambda path: path.write_text("{"), "seed-2.json, line 1: a damaged run record"),
    ],
    ids=["prediction", "deleted", "signature", "copied", "extra", "cut off"],
)
def test_a_fault_in_the_archive_names_the_run(no_corpora, results, biorepro, fault, message):
    fault(results / "ddi/cwblstm/seed-2.json")
    assert message in biorepro("verify", "--results", results, status=1).stdout


def test_an_edited_readme_figure_fails(no_corpora, tmp_path, biorepro):
    shutil.copytree(outputs.checkout() / "docs", tmp_path / "docs")
    text = (outputs.checkout() / "README.md").read_text()
    figure = re.search(r"\d\d\.\d\d ±", text)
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
    assert all(v["verdict"] in verdicts.KINDS and "the runs of" not in v["missing"] for v in found)
    assert found[-1]["verdict"] == "contradicted"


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


def test_a_fresh_run_on_the_real_corpus_agrees_with_the_archive(mirror, fresh_cache, biorepro):
    output = biorepro("table", "table1", "--seeds", 1, "--jobs", 1, "--json").stdout
    rows = json.loads(output)["rows"]
    assert {row["archive"] for row in rows} <= {"identical", "within the seeds' spread"}


def test_saying_yes_to_every_pair_does_not_pass_for_a_seed_of_a_network():
    *networks, floor, _ = papers.tables()["table1"].rows
    [collapsed] = archive.Archive.at().present(floor.experiment)
    for row in networks:
        archived = archive.Archive.at().present(row.experiment)
        fresh = collapsed | {"signature": archived[0]["signature"]}
        assert summaries.agreement([fresh], archived) == "different"


def test_a_users_archive_need_not_hold_every_table(no_corpora, results, biorepro):
    for folder in results.glob("*/tuned"):
        shutil.rmtree(folder)
    assert "bb/tuned, seed 0: missing" in biorepro("verify", "--results", results, status=1).stdout
    partial = biorepro("claims", "--results", results)
    assert partial.stdout == biorepro("claims").stdout
    assert "tuned-relations, tuned-entities" in partial.stderr


def test_released_run_records_and_claims_are_read(released, results, biorepro):
    shutil.copytree(
        released / "results", results, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    assert records.read(results / "ncbi/cwblstm/seed-0.json")["format"] == 1
    assert biorepro("claims", "--results", results).stdout == biorepro("claims").stdout
    assert "an invented figure" in biorepro("claims", "--claims", released / "claims.toml").stdout
