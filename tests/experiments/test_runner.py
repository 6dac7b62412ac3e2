"""Tables on the sample corpus: caching, resuming, and surviving faults."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from bgru_attention import scorer
from bgru_attention.baselines.svm import Search
from cwblstm.settings import Architecture
from experiments import papers
from experiments.analysis import manifest, summaries
from experiments.corpora import ner, samples
from experiments.papers.bgru import experiments as relations
from experiments.papers.bgru import networks
from experiments.papers.bgru.submission import write_submission
from experiments.report.board import Board
from experiments.runs import archive, archiving, records, runner
from experiments.runs.records import Run
from preprocessing.analyser import bundled
from preprocessing.errors import InputError
from preprocessing.formats import writing
from preprocessing.ledger import Ledger
from preprocessing.vectors import table

DEMO = papers.tables(manifest.Options(demo=True))
BGRU = DEMO["table1"].rows[0].experiment
TABLE = ["table", "table2", "--demo", "--seeds", "2", "--json"]
UNDISTURBED = {}


def start(*arguments, **options):
    command = [sys.executable, "-c", "from biorepro.cli import main; main()", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes, **options)


def stored(cache):
    """Every run's record, apart from its time. A damaged one would raise."""
    return {
        path.name + path.parent.name: records.read(path) | {"seconds": 0}
        for path in cache.glob("runs/*/*/*/*.json")
    }


@pytest.fixture
def undisturbed(fresh_cache, biorepro):
    """The runs of TABLE, done one at a time, and once for all tests. The cache is left without."""
    if not UNDISTURBED:
        biorepro(*TABLE, "--jobs", 1)
        UNDISTURBED.update(stored(fresh_cache))
        (fresh_cache / "runs").rename(fresh_cache / "earlier")
    assert len(UNDISTURBED) == 8
    return UNDISTURBED


def test_the_demo_trains_both_papers_and_says_what_it_is(fresh_cache, biorepro, monkeypatch):
    arguments = (
        "table",
        "table1",
        "ner-table2",
        "ner-table1",
        "ner-table6",
        "ner-table8",
        "--demo",
        "--seeds",
        1,
        "--jobs",
        1,
    )
    first = biorepro(*arguments)
    assert first.stdout.count("DEMONSTRATION") == 5
    assert "57.42" not in first.stdout
    monkeypatch.setattr(runner, "perform", None)  # A second call may not train.
    assert biorepro(*arguments).stdout == first.stdout
    f1 = {
        row["system"]: row["f1"]
        for row in json.loads(biorepro(*arguments, "--json").stdout)["rows"]
    }
    assert f1["Ceiling: same sentence"] == 100
    assert f1["Floor: every pair"] < f1["BGRU+Attention"]
    assert all(f1[system] > 50 for system in ("CWBLSTM", "SENNA", "CharWNN", "CharCNN"))


def test_two_commands_at_once_with_two_workers_give_the_same_runs(fresh_cache, undisturbed):
    both = [start(*TABLE, "--jobs", jobs) for jobs in "21"]
    for process in both:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    assert stored(fresh_cache) == undisturbed


def test_ctrl_c_prints_the_seeds_that_every_row_has_finished(fresh_cache, biorepro, monkeypatch):
    perform = runner.perform

    def interrupted(jobs):
        if len(stored(fresh_cache)) == 5:  # Of four rows.
            raise KeyboardInterrupt
        perform(jobs)

    monkeypatch.setattr(runner, "perform", interrupted)
    stopped = biorepro(*TABLE, "--jobs", 1, status=1)
    assert [row["n"] for row in json.loads(stopped.stdout)["rows"]] == [1] * 4
    assert "a rerun resumes" in stopped.stderr
    assert stopped.stdout == biorepro("table", "table2", "--demo", "--seeds", 1, "--json").stdout


def test_the_board_shows_each_row_s_mean_so_far(fresh_cache):
    table2 = DEMO["table2"]
    runs = papers.runs_of([table2], 2)
    board, console = Board([table2], runs), Console(record=True, width=120)
    first = runner.complete(runs[:1], jobs=1, watcher=board)[runs[0]]
    console.print(board)
    shown = console.export_text()
    assert f"{summaries.sample([first]).runs[0]:.2f} (1)" in shown
    assert shown.count("...") == 3
    assert board.whole_seeds() == 0


def test_a_killed_table_resumes(fresh_cache, undisturbed, biorepro):
    process = start(*TABLE, "--jobs", "1")
    while len(stored(fresh_cache)) < 2:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    done = len(stored(fresh_cache))
    assert f"{8 - done} of 8 runs to do" in biorepro(*TABLE, "--jobs", 1).stderr
    assert stored(fresh_cache) == undisturbed


def test_a_full_disk_is_reported_and_leaves_no_partial_run(
    fresh_cache, undisturbed, biorepro, monkeypatch
):
    room = iter(range(3))

    def fsync(descriptor):
        if next(room, None) is None:
            os.ftruncate(descriptor, 100)
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert (
            ".json: No space left on device; free" in biorepro(*TABLE, "--jobs", 1, status=1).stderr
        )
    assert len([path for path in fresh_cache.glob("runs/**/*") if path.is_file()]) == 3
    next(fresh_cache.glob("runs/*/*/*/*.json")).write_text('{"format":1,')
    assert "6 of 8 runs to do" in biorepro(*TABLE, "--jobs", 1).stderr
    assert stored(fresh_cache) == undisturbed


def test_whatever_a_run_depends_on_changes_its_signature(tmp_path, monkeypatch):
    def with_settings(**changes):
        return Run(replace(BGRU, recipe=BGRU.recipe.with_settings(**changes)), 0).signature()

    vectors = tmp_path / "vectors.txt"
    signatures = [
        Run(BGRU, 0).signature(),
        Run(BGRU, 1).signature(),
        with_settings(learning_rate=0.002),
        with_settings(threshold=0.3),
    ]
    for text in ("in 1 2", "in 1 3"):
        vectors.write_text(text)
        records._inputs.cache_clear()
        table.load.cache_clear()
        signatures.append(with_settings(vectors=str(vectors)))
    with monkeypatch.context() as patch:
        patch.setattr(networks.Network, "revision", 0)
        signatures.append(Run(BGRU, 0).signature())
    with monkeypatch.context() as patch:
        patch.setattr("bgru_attention.instances.fold", str.upper)
        signatures.append(Run(BGRU, 0).signature(BGRU.inputs()))
    assert len(set(signatures)) == len(signatures)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("ner-table2", {"architecture": Architecture(window=3)}),
        ("ner-table2", {"architecture": Architecture(cnn_widths=(3,))}),
        ("tuned-relations", {"regression_cost": 1}),
    ],
)
def test_constants_that_change_a_result_are_signed(name, changes):
    usual = DEMO[name].rows[0].experiment
    changed = replace(usual, recipe=usual.recipe.with_settings(**changes))
    assert Run(changed, 0).signature("inputs") != Run(usual, 0).signature("inputs")


def test_the_signed_threshold_is_the_one_that_decides():
    def positives(threshold):
        outcome = replace(BGRU, recipe=BGRU.recipe.with_settings(threshold=threshold)).run(0)
        return sum(len(document["predicted"]) for document in outcome["documents"].values())

    assert positives(0.001) > positives(0.5) > positives(1) == 0


def test_cross_validation_changes_with_the_seed_and_tunes_on_no_scored_document():
    def ids(documents):
        return {document.id for document in documents}

    experiment = replace(BGRU, split="cv")
    first, second = experiment.rounds(0), experiment.rounds(1)
    assert [ids(each.scored) for each in first] != [ids(each.scored) for each in second]
    assert sorted(d.id for each in first for d in each.scored) == sorted(ids(experiment.gold()))
    for each in first:
        assert ids(each.train).isdisjoint(ids(each.scored))
        assert sorted(d.id for f in each.folds for d in f.held_out) == sorted(ids(each.train))
        assert all(ids(f.train) == ids(each.train) - ids(f.held_out) for f in each.folds)


@pytest.mark.parametrize(
    "experiment",
    [
        relations.Svm(BGRU.corpus, "svm", search=Search(costs=(0.1, 1))),
        replace(BGRU, thresholds=networks.THRESHOLDS),
        replace(BGRU, svm_filter=Search(costs=(1,))),
    ],
)
def test_the_scored_documents_labels_change_no_choice_and_no_prediction(experiment, monkeypatch):
    def decided():
        outcome = experiment.run(0)
        return outcome["chosen"], [entry["predicted"] for entry in outcome["documents"].values()]

    usual, splits = decided(), relations.rounds.parsed_splits(BGRU.corpus, None, "gdep")
    unlabelled = splits._replace(dev=tuple(replace(d, relations=()) for d in splits.dev))
    monkeypatch.setattr(relations.rounds, "parsed_splits", lambda *_: unlabelled)
    assert decided() == usual


def test_completing_an_archive_trains_only_what_it_lacks_and_keeps_what_ended(
    fresh_cache, tmp_path, monkeypatch
):
    own, experiment = archive.Archive.at(tmp_path / "results"), replace(BGRU, planned=3)
    perform, done = runner.perform, []

    def interrupted(jobs):
        done.append(jobs[0].run.seed)
        if len(done) == 3:
            raise KeyboardInterrupt
        perform(jobs)

    monkeypatch.setattr(runner, "perform", interrupted)
    with pytest.raises(KeyboardInterrupt):
        archiving.complete(own, [experiment], 1, None)
    shutil.rmtree(fresh_cache / "runs")
    assert archiving.complete(own, [experiment], 1, None) == 1
    assert (done, [record["seed"] for record in own.stored(BGRU)]) == ([0, 1, 2, 2], [0, 1, 2])


def workers_of(process):
    """The ids of a table's two workers, once it has started them."""
    while True:
        assert process.poll() is None, process.stderr.read()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        commands = {int(pid): Path(f"/proc/{pid}/cmdline").read_bytes() for pid in children}
        if len(workers := [pid for pid, text in commands.items() if b"LokyProcess" in text]) == 2:
            return workers
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_worker_gets_advice_and_workers_end_with_their_parent(fresh_cache):
    long_table = ("table", "table2", "--demo", "--seeds", "999", "--jobs", "2")
    process = start(*long_table)
    os.kill(workers_of(process)[0], signal.SIGKILL)
    _, errors = process.communicate()
    assert "fewer --jobs" in errors
    assert "Traceback" not in errors
    process = start(*long_table)
    workers_of(process)
    while not stored(fresh_cache):
        time.sleep(0.1)
    process.kill()
    process.communicate(timeout=30)  # It returns when the workers have let go of the pipes.
    assert process.returncode == -signal.SIGKILL


def test_an_i2b2_concept_that_does_not_match_is_counted_and_archives_are_named(
    inputs, tmp_path, capsys
):
    assert [len(d.entities) for d in ner.i2b2(inputs / "i2b2-one-mismatch").test] == [2]
    assert "do not match their text, read by their offsets alone: 1" in capsys.readouterr().err
    (tmp_path / "packed").mkdir()
    (tmp_path / "packed/test_data.tar.gz").touch()
    with pytest.raises(InputError, match="unpack its"):
        ner.i2b2(tmp_path / "packed")


def test_the_archive_keeps_runs_whole_and_is_never_passed_off_as_fresh(
    fresh_cache, tmp_path, monkeypatch
):
    runs = records.runs_of([BGRU], 1)
    fresh = runner.complete(runs, 1)
    assert len(fresh[runs[0]]["epochs"]) == 4
    assert all(
        sum(weights) == pytest.approx(1, abs=0.01)
        for weights in fresh[runs[0]]["attention"].values()
    )
    monkeypatch.setattr(archive, "FOLDER", tmp_path / "results")
    archive.Archive.at().add(fresh)
    assert archive.Archive.at(tmp_path / "results").load([BGRU]) == fresh
    changed = Run(replace(BGRU, recipe=BGRU.recipe.with_settings(batch=6)), 0)
    with pytest.raises(InputError, match="seed 0: stale"):
        archive.Archive.at().load([changed.experiment])
    runs[0].cached().unlink()
    assert runner.pending(runs) == runs


def test_a_submission_has_a_file_for_every_document_and_scores(tmp_path):
    train, dev = ([bundled().analyse(d) for d in split] for split in samples.biotopes()[:2])
    dev.append(replace(dev[0], id="empty", entities=(), relations=()))
    events = write_submission(train, dev, 0, tmp_path / "run.zip")
    assert sum(map(len, scorer.read_predictions(dev, tmp_path / "run.zip", Ledger()))) == events > 0
    with zipfile.ZipFile(tmp_path / "run.zip") as submitted:
        assert submitted.read("empty.a2") == b""
        assert submitted.read(f"{dev[0].id}.a2").startswith(b"R1001\tLives_In Bacteria:T")


def test_i2b2_runs_from_its_layout_and_no_note_reaches_a_result(fresh_cache, tmp_path):
    notes = [replace(d, text=f"{d.text} Seen by Zzyzx.") for d in samples.notes().train]
    for part, text, concepts in (
        (notes[:12], "train/beth/txt", "train/beth/concept"),
        (notes[12:24], "train/partners/txt", "train/partners/concept"),
        (notes[24:], "test_data", "reference_standard_for_test_data/concepts"),
    ):
        folder, labels = tmp_path / "i2b2" / text, tmp_path / "i2b2" / concepts
        writing.write(part, "i2b2", folder)
        labels.mkdir(parents=True)
        for path in folder.glob("*.con"):
            path.rename(labels / path.name)
    writing.write(notes[:1], "brat", tmp_path / "i2b2/train/partners/unannotated")
    tables = papers.select(["ner-table1", "ner-table2"], manifest.Options(i2b2=tmp_path / "i2b2"))
    chosen = [e for e in manifest.experiments(tables) if e.corpus == "i2b2"][:2]
    description, run = runner.complete(records.runs_of(chosen, 1), 1).values()
    assert (description["figures"]["train documents"], len(run["documents"])) == (24, 6)
    for path in fresh_cache.glob("runs/*/*/*/*.json"):
        assert not any(
            word in path.read_text().lower()
            for word in ("zzyzx", "aspirin", "stroke", str(tmp_path))
        )
    with pytest.raises(InputError, match="expected the i2b2 2010 layout"):
        replace(chosen[0], given=tmp_path / "i2b2/train").inputs()
