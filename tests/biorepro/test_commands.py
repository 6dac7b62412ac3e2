import graphlib
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import grimp
import pytest
from click.testing import CliRunner

from biorepro.cli import main
from experiments.corpora import samples
from preprocessing.formats import gdep, writing

ROOT = Path(__file__).parents[2]
PACKAGES = (
    "biorepro",
    "experiments",
    "bgru_attention",
    "cwblstm",
    "preprocessing",
    "theano_backend",
)
NOTES = samples.FOLDER / "notes-train.jsonl"


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["score", "entities", NOTES, NOTES],
        ["convert", NOTES, "--to", "conll"],
        ["claims"],
        ["verify"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_commands_that_need_no_graph_do_not_import_theano(arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOREPRO_CACHE", str(tmp_path))
    monkeypatch.setenv("BIOREPRO_MIRROR", str(tmp_path))
    code = "import sys; sys.modules['theano'] = None; from biorepro.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0 or "not everything could be checked" in done.stderr, done.stderr


def test_the_command_works_beside_a_users_own_preprocessing_module(tmp_path):
    for name in ("preprocessing", "experiments"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    command = [
        Path(sys.executable).with_name("biorepro"),
        "table",
        "ner-table1",
        "table3",
        "--demo",
        "--seeds",
        "1",
        "--jobs",
        "2",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table", "table9"], "choose from table1, table1-cv, table2"),
        (["table", "ner-table3", "--demo"], "is of particular corpora; leave out --demo"),
        (["table", "table1", "--seeds", 1, "--seeds", 2], "--seeds is given twice"),
        (["table", "table1", "--i2b2", "."], "--i2b2 would have no effect"),
        (["table", "table1", "--archived", "--demo"], "--demo would have no effect"),
        (["relate", NOTES, "--model", "a", "--model", "b"], "--model is given twice"),
        (["tag", NOTES, "--model", "disease", "--model", "disease"], "two of the models find"),
    ],
)
def test_nothing_that_is_asked_for_is_ignored(arguments, message):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code != 0
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        (["table1", "SEED=3"], "SEED"),
        (["verify", "SEEDS=3"], "SEEDS"),
        (["table1", "SEEDS=3", "JOBS=1"], None),
        (["claims", "I2B2=a folder"], None),
    ],
)
def test_make_refuses_a_variable_that_its_target_would_ignore(arguments, refused):
    environment = {"PATH": os.environ["PATH"]}
    done = subprocess.run(
        ["make", "-n", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert (done.returncode != 0, f"{refused} has no effect" in done.stderr) == (bool(refused),) * 2


def test_no_module_is_part_of_an_import_circle():
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_a_gpu_is_refused_rather_than_quietly_replaced(biorepro):
    assert "DEVICE=gpu" in biorepro("table", "table1", "--device", "gpu", status=1).stderr
    assert "FAILED  device" in biorepro("doctor", "--device", "gpu", status=1).stdout


@pytest.mark.parametrize(
    ("package", "arguments", "remedy"),
    [
        ("gensim", ["build", "word2vec", "a.txt", "--out", "."], "use an earlier one"),
        ("gensim", ["table", "ner-table2", "--demo", "--vectors", "v.bin"], "use an earlier one"),
        ("torch", ["bench", "bgru"], "`make bench`"),
        ("submitit", ["table", "table1", "--demo", "--slurm", "main"], '".[slurm]"'),
    ],
)
def test_a_missing_package_is_named_with_its_remedy(package, arguments, remedy, tmp_path):
    (tmp_path / "a.txt").write_text("Listeria grows in milk.")
    (tmp_path / "v.bin").touch()
    hide = f"import sys; sys.modules[{package!r}] = None"
    program = [sys.executable, "-c", f"{hide}; from biorepro.cli import main; main()"]
    fresh = os.environ | {"BIOREPRO_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([*program, *arguments], cwd=tmp_path, env=fresh, capture_output=True)
    assert done.returncode == 1
    message = done.stderr.decode().splitlines()[-1]
    assert message.startswith(f"Error: {package} is missing; ")
    assert remedy in message


def test_parse_writes_what_the_gdep_reader_reads(tmp_path, biorepro):
    text = 'E. coli grows in "raw" milk.\r\nIt dies (Fig. 2).'
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf" + text.encode())
    biorepro("parse", tmp_path / "a.txt", "--out", tmp_path / "a.gdep")
    assert list(map(len, gdep.read(tmp_path / "a.gdep", text))) == [9, 7]
    assert biorepro("parse", "-", stdin=text.encode()).stdout == (tmp_path / "a.gdep").read_text()
    lines = biorepro("parse", "-", "--pretokenized", stdin="a. B.  c\n\nd").stdout.split("\n")
    assert [line.split("\t")[1] if line else "" for line in lines] == [
        "a.",
        "B.",
        "c",
        "",
        "d",
        "",
        "",
    ]
    assert biorepro("parse", "-", stdin="").stdout == ""


def test_convert_says_what_is_lost_and_never_writes_over_its_input(tmp_path, biorepro):
    source = samples.FOLDER / "biotopes-dev.jsonl"
    assert (
        "Relations that pubtator cannot hold: 14"
        in biorepro("convert", source, "--to", "pubtator").stderr
    )
    assert "give --out FOLDER" in biorepro("convert", source, "--to", "brat", status=1).stderr
    biorepro("convert", source, "--to", "brat", "--out", tmp_path)
    assert biorepro("convert", tmp_path, "--to", "jsonl").stdout == source.read_text()
    text = tmp_path / "biotopes-21.txt"
    for given, form, out in (
        (tmp_path, "i2b2", tmp_path),
        (text, "i2b2", tmp_path),
        (tmp_path, "jsonl", text),
        (text, "jsonl", text.with_suffix(".ann")),
    ):
        assert (
            "could replace the input"
            in biorepro("convert", given, "--to", form, "--out", out, status=1).stderr
        )


@pytest.mark.parametrize(
    ("corpus", "form"), [(samples.notes, "jsonl"), (samples.biotopes, "standoff")]
)
def test_compare_finds_a_worse_system_and_no_gap_between_equals(tmp_path, biorepro, corpus, form):
    gold = corpus().train
    worse = [
        replace(d, relations=d.relations[1:])
        if d.relations
        else replace(d, entities=d.entities[1:])
        for d in gold
    ]
    a, b = tmp_path / f"a.{form}", tmp_path / f"b.{form}"
    writing.write(gold, form, a)
    writing.write(worse, form, b)
    found = json.loads(biorepro("compare", a, a, b, "--json").stdout)
    assert found["difference"] == pytest.approx(100 - found["b"]["f1"])
    assert found["interval"][0] > 0
    assert found["p"] < 0.001
    assert json.loads(biorepro("compare", a, b, b, "--json").stdout)["p"] == 1
    assert f"paired over {len(gold)} documents" in biorepro("compare", a, a, b).stdout


def test_make_says_how_to_get_a_python(tmp_path):
    done = subprocess.run(
        ["make", "table1", f"VENV={tmp_path / 'venv'}", "PYTHON=false"],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0
    assert "pyenv install 3.11" in done.stderr
