"""No command destroys, or quietly drops, anything of a user's."""

import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from preprocessing import document, files

PROGRAM = Path(sys.executable).with_name("biorepro")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag raw --model disease --to brat --out my-annotations", "note.txt: exists.*--force"),
        (
            "train ner train-small.jsonl --out hf-tokens.jsonl",
            "holds documents, which a tagger file",
        ),
        ("train ner train-small.jsonl --out raw/note.txt", "holds documents"),
        ("train ner train-small.jsonl --out new.jsonl", "that ending is for documents"),
        ("convert raw --to jsonl --out password.zip", "is one file"),
        ("convert raw --to jsonl --out vectors-nan.bin", "holds binary data"),
        ("convert raw --to conll --out hf-tokens.jsonl", "not an ending of conll"),
        ("convert raw --to html --out hard-wrapped.txt", "which a web page may not replace"),
        ("convert bad-only --to jsonl --out hf-tokens.jsonl", "not UTF-8"),
        ("convert bad-only --to brat --out new-folder", "nothing was written"),
        ("parse bad-only --out hard-wrapped.txt", "nothing was written"),
        ("parse raw --out hf-tokens.jsonl", "names another format"),
        ("report --out hf-tokens.jsonl", "holds documents"),
        ("submission --out hf-tokens.jsonl", "holds documents"),
    ],
)
def test_a_refused_command_changes_nothing(inputs, biorepro, monkeypatch, command, message):
    monkeypatch.chdir(inputs)
    before, names = contents(inputs), sorted(inputs.rglob("*"))
    assert re.search(message, biorepro(*command.split(), status=1).stderr)
    assert (contents(inputs), sorted(inputs.rglob("*"))) == (before, names)


def test_a_folder_takes_the_same_bytes_again_and_others_with_force(inputs, biorepro):
    out = inputs / "my-annotations"
    (out / "note.ann").chmod(0o600)
    convert = ("convert", inputs / "raw", "--to", "brat", "--out", out)
    biorepro(*convert, "--force")
    biorepro(*convert)
    assert (out / "note.txt").read_text() == "A new note on gout.\n"
    assert (out / "note.ann").stat().st_mode & 0o777 == 0o600


def test_a_replaced_file_keeps_its_mode_and_its_links(inputs, biorepro):
    target, link = inputs / "hf-tokens.jsonl", inputs / "link.jsonl"
    target.chmod(0o640)
    link.symlink_to(target)
    biorepro("convert", inputs / "raw", "--out", link)
    assert json.loads(target.read_text())["id"] == "note"
    assert (link.is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)


def test_a_run_with_a_bad_file_writes_a_new_output_but_leaves_an_old_one(
    inputs, biorepro, tmp_path
):
    (inputs / "bad-only/good.txt").write_text("Gout.")
    convert, out = ("convert", inputs / "bad-only", "--out"), tmp_path / "out.jsonl"
    assert "the others were written" in biorepro(*convert, out, status=1).stderr
    assert json.loads(out.read_text())["id"] == "good"
    out.write_text("old")
    assert "was left as it was" in biorepro(*convert, out, status=1).stderr
    assert out.read_text() == "old"


def test_the_ending_picks_the_format_and_the_compression(inputs, biorepro, tmp_path):
    biorepro("tag", inputs / "raw", "--model", "disease", "--out", tmp_path / "a.csv.gz")
    rows = gzip.decompress((tmp_path / "a.csv.gz").read_bytes()).decode().splitlines()
    assert rows[1].startswith("note,14,18,Disease,gout,0.")
    biorepro("relate", inputs / "other-type-names.jsonl", "--out", tmp_path / "b.csv")
    row = (tmp_path / "b.csv").read_text().splitlines()[1]
    assert row.startswith("a,Lives_In,0,8,Microorganism,Listeria,27,35,Habitat,raw milk,0.")


@pytest.mark.parametrize(
    "redirection", ["> out.jsonl", "| tee out.jsonl >/dev/null", "--out out.jsonl"]
)
def test_a_command_never_reads_its_own_output(tmp_path, redirection):
    for number in range(200):
        files.write(tmp_path / f"note{number}.txt", "Her son has asthma. " * 200)
    command = f"'{PROGRAM}' convert . --to jsonl {redirection}"
    subprocess.run(command, shell=True, cwd=tmp_path, check=True, timeout=60)
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 200


def test_an_output_folder_below_the_input_is_not_read(inputs, biorepro):
    for _ in range(2):
        biorepro("convert", inputs / "raw", "--to", "brat", "--out", inputs / "raw/brat")
    assert sorted(path.name for path in (inputs / "raw/brat").iterdir()) == ["note.ann", "note.txt"]


def test_one_oversized_document_is_named_and_the_rest_are_written(biorepro, monkeypatch):
    monkeypatch.setattr(document, "LONGEST_DOCUMENT", 50)
    lines = "\n".join(json.dumps({"id": n, "text": "Gout hurts. " * n}) for n in (1, 9, 2))
    result = biorepro("tag", "-", "--model", "disease", stdin=lines, status=1)
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["1", "2"]
    assert "9: over the limit of 50 characters" in result.stderr


@pytest.mark.parametrize(
    "command",
    [
        "audit {0}",
        "score entities {0} {0}",
        "convert {0} --to text",
        "convert {0} --to csv",
        "convert {0} --to pubtator",
    ],
)
def test_no_escape_code_reaches_the_terminal(inputs, biorepro, command):
    result = biorepro(*(part.format(inputs / "escapes.jsonl") for part in command.split()))
    shown = result.stderr if "pubtator" in command else result.output
    assert shown
    assert not {"\x1b", "\x07"} & set(shown)
