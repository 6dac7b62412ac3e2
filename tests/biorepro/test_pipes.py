"""Commands on pipes, which can be read only once and cannot be renamed over."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from preprocessing import pipes

CONTENTS = {
    "text": "Her son has asthma.\r\n",
    "jsonl": '{"id": "7", "text": "Her son has asthma."}\n',
    "pubtator": "7|t|Asthma\n7|a|It is common.\n7\t0\t6\tAsthma\tDisease\tD1\n\n",
    "conll": "-DOCSTART- O\n\nHer O\nasthma B-Disease\n\n",
}
PUBMED = (
    "<PubmedArticleSet><PubmedArticle><PMID>7</PMID><ArticleTitle>Asthma</ArticleTitle>"
    "</PubmedArticle></PubmedArticleSet>"
)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("form", CONTENTS)
def test_a_pipe_gives_what_a_file_gives(tmp_path, biorepro, form, long):
    copies = 1 + long * 2 * pipes.HEAD_BYTES // len(CONTENTS[form])
    data = ("\ufeff" + CONTENTS[form] * copies).encode()
    file, pipe = tmp_path / "input.txt", tmp_path / "input"
    file.write_bytes(data)
    expected = biorepro("convert", file, "--to", "jsonl").stdout
    assert expected.count("\n") == (1 if form == "text" else copies)
    assert biorepro("convert", "-", "--to", "jsonl", stdin=data).stdout == expected
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as writer:
        writer.submit(pipe.write_bytes, data)
        assert biorepro("convert", pipe, "--to", "jsonl").stdout == expected


@pytest.mark.parametrize("start", ["", '<?xml version="1.0"?>\n', "<!DOCTYPE PubmedArticleSet>"])
def test_pubmed_xml_on_standard_input(biorepro, start):
    found = json.loads(biorepro("convert", "-", "--to", "jsonl", stdin=start + PUBMED).stdout)
    assert (found["id"], found["text"]) == ("7", "Asthma")


@pytest.mark.parametrize("text", ["{1} Asthma.", '["Asthma"] is common.', "<i>E. coli</i> grows."])
def test_prose_that_begins_with_a_bracket_is_prose(biorepro, text):
    assert json.loads(biorepro("convert", "-", "--to", "jsonl", stdin=text).stdout)["text"] == text


def test_json_that_is_not_a_document_a_line_is_not_taken_for_prose(biorepro):
    convert = ("convert", "-", "--to", "jsonl")
    assert json.loads(biorepro(*convert, stdin='{\n"text": "a"}').stdout)["text"] == "a"
    assert (
        "standard input, line 2: bad JSON"
        in biorepro(*convert, stdin='{\n"text": a}', status=1).stderr
    )


def test_tag_piped_into_relate_is_relate(biorepro):
    text = "Listeria monocytogenes was isolated from raw milk."
    tagged = biorepro("tag", "-", "--model", "biotope", stdin=text).stdout
    linked = biorepro("relate", "-", stdin=tagged).stdout
    assert "Lives_In" in linked
    assert linked == biorepro("relate", "-", stdin=text).stdout


def test_output_to_a_pipe_or_a_dash(tmp_path, biorepro, monkeypatch):
    monkeypatch.chdir(tmp_path)
    convert = ["convert", "-", "--to", "text", "--out"]
    assert biorepro(*convert, "-", stdin="Hi").stdout == "# input\nHi\n\n"
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        biorepro(*convert, "pipe", stdin="Hi")
        assert reader.read() == b"# input\nHi\n\n"
    assert [path.is_fifo() for path in tmp_path.iterdir()] == [True]


def test_a_file_on_standard_input_is_not_written_over(tmp_path):
    file = tmp_path / "a.txt"
    file.write_text("Hi")
    program = Path(sys.executable).with_name("biorepro")
    with file.open() as stream:
        command = [program, "convert", "-", "--to", "jsonl", "--out", file]
        done = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert "could replace the input" in done.stderr
    assert file.read_text() == "Hi"
