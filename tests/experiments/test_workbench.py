"""A referee's commands: other settings, other corpora, and other people's predictions."""

import csv
import json
import re
import shlex
import subprocess
from dataclasses import replace

import pytest

import biorepro as api
from experiments import papers
from experiments.analysis import manifest
from experiments.corpora import samples
from experiments.report import changes
from experiments.runs import runner
from preprocessing import outputs, settings
from preprocessing.document import Relation

SAMPLE = outputs.checkout() / "experiments/corpora/sample"
NOTES = ("--train", SAMPLE / "notes-train.jsonl", "--test", SAMPLE / "notes-test.jsonl")
SENNA = ("--set", "context=window", "--set", "characters=none", "--set", "batch=10")


def commands(page):
    """A page's shell commands, as arguments of `biorepro`. make says what its targets run."""
    text = (outputs.checkout() / page).read_text()
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        if program == "make":
            echo = ["make", "-s", "-C", outputs.checkout(), "--old-file=install", *arguments]
            shown = subprocess.run([*echo, "--eval=override RUN=echo"], capture_output=True)
            arguments = shown.stdout.decode().split()
        yield arguments


def test_the_review_runs_as_its_page_says(mirror, fresh_cache, biorepro, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # This process has parsed the corpora already.
    printed = [biorepro(*arguments).stdout for arguments in commands("docs/review.md")]
    claims, attention, verify, table, fresh, changed, _, compared, report = printed
    assert "Its reported scores cannot be checked" in " ".join(claims[-1500:].split())
    assert all(part in attention for part in ("bb/bgru-cv", "The rule", "biorepro table table2"))
    assert verify.endswith("Everything agrees.\n")
    assert len(re.findall("identical|within the seeds' spread", table)) == 7
    assert "from your own 7 runs" in " ".join(fresh.split())
    assert "Ours" not in fresh
    assert re.search(r"bb/bgru-attention +1 +[\d.]+ +52\.10", changed)
    assert "Verdicts under your settings" in changed
    assert "1 of A and 30 of B" in compared
    assert report == "Wrote report.html\n"
    biorepro("report", "--fresh")
    assert "not from our archive" in (tmp_path / "out/report.html").read_text()
    biorepro("archive", "table1", "--results", "mine")
    assert biorepro("claims", "--results", "mine").stdout == fresh


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("table1", "--set", "thresold=0.3"), "no such setting; its keys are .*threshold"),
        (("table1", "--set", "threshold=30"), "a number from 0 to 1"),
        (("table1", "--set", "threshold=0,3"), "a number from 0 to 1"),
        (("table1", "--set", "threshold=nan"), "a number from 0 to 1"),
        (("table1", "--set", "threshold"), "write KEY=VALUE"),
        (("table1", "--set", "cell=rnn"), "gru or lstm"),
        (("table1", "--set", "batch=2", "--set", "batch=3"), "given twice"),
        (("ner-table2", "--set", "window=4"), "odd"),
        (("ner-table7", "--set", "window=3"), "no effect on ner-table7"),
        (("table1", "--set", "units=9", "--archived"), "no effect with --archived"),
        (("table1", *NOTES), "holds no relations"),
        (("ner-table7", *NOTES[:2]), "needs both --train and --test"),
        (("ner-table7", *NOTES[:3], NOTES[1]), "30 of its 30 documents are also trained"),
        (("ner-table7", *NOTES[:3], SAMPLE / "biotopes-dev.jsonl"), "none of those to train on"),
        (("ner-table7", *NOTES[:3], SAMPLE / "raw.txt"), "holds no entities"),
        (("replicate", *NOTES), "leave out --train"),
    ],
)
def test_a_mistake_gets_one_message_before_any_training(biorepro, monkeypatch, arguments, message):
    monkeypatch.setattr(runner, "complete", None)
    status = 2 if re.search("needs both|with --archived", message) else 1
    assert re.search(message, biorepro("table", *arguments, status=status).stderr)


def test_settings_are_read_as_people_type_them():
    typed = ["learning-rate=1e-2  cnn_widths=2, 4", "pos = False,vectors=None", "l2=.5"]
    usual = papers.row("disease/cwblstm").experiment
    found = usual.with_choices(settings.parse(typed)).choices()
    wanted = {"learning_rate": 0.01, "cnn_widths": (2, 4), "pos": False, "vectors": None, "l2": 0.5}
    assert found == usual.choices() | wanted


def test_every_key_is_listed_and_takes_its_own_usual_value(biorepro):
    listed = {line["key"] for line in json.loads(biorepro("settings", "--format", "json").stdout)}
    for experiment in manifest.experiments(papers.tables().values()):
        assert experiment.choices().keys() <= listed
        assert experiment.with_choices(experiment.choices()) == experiment


def test_a_change_spares_the_setting_that_a_row_tests_and_rows_that_do_not_use_it():
    [table] = changes.apply(papers.select(["settings"])[:1], {"learning_rate": "0.002"})
    rates = [row.experiment.recipe.settings.learning_rate for row in table.rows[:4]]
    assert rates == [0.002, 0.002, 0.01, 0.0001]
    assert table.rows[2].against.experiment == table.rows[0].experiment
    [usual] = papers.select(["ner-table2"])
    [table] = changes.apply([usual], {"window": "3"})
    same = [a.experiment == b.experiment for a, b in zip(usual.rows, table.rows, strict=True)]
    assert same[:4] == [True, False, False, True]


def test_a_table_runs_on_a_users_relations_of_two_types(fresh_cache, biorepro, tmp_path):
    def retyped(document):
        types = {entity.id: entity.type for entity in document.entities}
        relations = (r._replace(type=f"In_{types[r.target]}") for r in document.relations)
        return replace(document, id="same", relations=tuple(relations))

    train, test, _ = samples.biotopes()
    for name, documents in (("train", train), ("test", test)):
        api.write(map(retyped, documents), tmp_path / f"{name}.jsonl")
    own = ("--train", tmp_path / "train.jsonl", "--test", tmp_path / "test.jsonl")
    found = json.loads(
        biorepro("table", "table1", *own, "--seeds", 1, "--jobs", 1, "--json").stdout
    )
    f1 = {row["system"]: row["f1"] for row in found["rows"]}
    assert f1["Floor: every pair"] < f1["SVM baseline"] <= f1["Ceiling: same sentence"] == 100
    assert {(row["corpus"], row["paper_test_f1"]) for row in found["rows"]} == {("Yours", None)}
    assert "no fresh runs" in biorepro("claims", "--fresh", status=1).stderr
    assert "no run in the cache" in biorepro("archive", "table1", status=1).stderr


def test_a_baseline_gets_a_mean_an_sd_and_a_page_of_mistakes(biorepro, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    train, _, test = samples.notes()
    api.write(train, "train", "brat")
    api.write([replace(d, text=f"{d.text} <b>x</b>") for d in test], "test", "brat")
    arguments = ("train", "ner", "train", "--test", "test", "--epochs", 3, *SENNA, "--json")
    result = biorepro(*arguments, "--seeds", 2, "--out", "senna.model")
    found = json.loads(result.stdout)
    assert (found["n"], sorted(found["types"])) == (2, ["Disease", "Drug"])
    assert found["f1_sd"] == pytest.approx(abs(found["f1_runs"][0] - found["f1_runs"][1]) / 2**0.5)
    assert result.stderr.count("--preset tuned") == 1
    first = api.score("test", api.tag(api.read("test"), "senna.model"))
    assert first.f1 == pytest.approx(found["f1_runs"][0])
    page = (tmp_path / "out/mistakes.html").read_text()
    assert page.count("<li ") == first.counts.fp + first.counts.fn
    assert "<b>x" not in page
    assert "context=window" in biorepro("models", "senna.model").stdout
    assert "give --test" in biorepro("train", "ner", "train", "--seeds", 2, status=2).stderr


def test_a_type_of_relation_that_training_lacks_counts_as_missed(biorepro, tmp_path):
    first, *rest = (document for document in samples.biotopes().dev if document.relations)
    odd = replace(first, relations=tuple(r._replace(type="Eats") for r in first.relations))
    api.write([odd, *rest], tmp_path / "test.jsonl")
    test = ("--test", tmp_path / "test.jsonl", "--mistakes", tmp_path / "page.html", "--json")
    found = json.loads(
        biorepro("train", "relations", SAMPLE / "biotopes-train.jsonl", *test).stdout
    )
    assert found["types"]["Eats"]["recall"] == 0
    assert found["recall"] < found["types"]["Lives_In"]["recall"]


def test_relations_are_scored_by_their_entities_spans_whatever_the_ids():
    gold = next(document for document in samples.biotopes().dev if len(document.relations) > 1)
    first, *rest = gold.relations

    def renamed(*relations, entities=gold.entities):
        return replace(
            gold,
            entities=tuple(entity._replace(id=f"x{entity.id}") for entity in entities),
            relations=tuple(
                r._replace(source=f"x{r.source}", target=f"x{r.target}") for r in relations
            ),
        )

    assert api.score(gold, renamed(first, *rest), "relations").f1 == 100
    backwards = Relation(first.type, first.target, first.source, first.roles)
    found = api.score(gold, renamed(backwards, first._replace(type="Eats"), *rest), "relations")
    assert found.types == {"Lives_In": (len(rest), 1, 1), "Eats": (0, 1, 0)}
    cut = [e._replace(spans=((e.start + 1, e.end),)) for e in gold.entities]
    assert api.score(gold, renamed(first, entities=cut), "relations").counts[:2] == (0, 1)


@pytest.mark.parametrize(
    ("row", "form"), [("bb/svm", "jsonl"), ("ddi/senna", "ddi"), ("ddi-pairs/bgru", "brat")]
)
def test_an_exported_run_scores_what_the_archive_says(mirror, biorepro, tmp_path, row, form):
    biorepro("export", row, "--seed", 0, "--to", form, "--out", tmp_path / "run")
    corpus = row.split("/")[0]
    found = json.loads(biorepro("compare", corpus, tmp_path / "run", row, "--json").stdout)
    archived = papers.study().rows[papers.row(row).id].runs
    counts = [entry["counts"] for entry in archived[0]["documents"].values()]
    assert [found["a"][name] for name in ("tp", "fp", "fn")] == list(
        map(sum, zip(*counts, strict=True))
    )
    assert (found["b"]["n"], found["b"]["f1_runs"][0]) == (len(archived), found["a"]["f1"])


def test_csv_is_one_table_with_a_cell_for_each_number(no_corpora, biorepro):
    for command in (("table", "all", "--archived"), ("claims",)):
        head, *lines = csv.reader(biorepro(*command, "--format", "csv").stdout.splitlines())
        assert {len(line) for line in lines} == {len(head)}
        numbers = [n for n, name in enumerate(head) if re.search("f1|low|high|value", name)]
        assert len([float(line[n]) for line in lines for n in numbers if line[n]]) > 100
