"""Training on a user's corpus, and applying the models to raw text."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from bgru_attention import load
from biorepro import pipeline
from biorepro.cli import main
from experiments.corpora import samples
from preprocessing.document import Relation
from preprocessing.formats import reading, writing

TRAIN, DEV = (samples.FOLDER / f"biotopes-{split}.jsonl" for split in ("train", "dev"))
TEXT = "Café.\r\nListeria monocytogenes was isolated from raw milk."


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The tagger trains on the sample twice over, so that it learns whatever the rounding."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "twice.jsonl").write_text(TRAIN.read_text() * 2)
    for kind, name in (("ner", "entities"), ("relations", "relations")):
        arguments = ["train", kind, folder / "twice.jsonl", "--out", folder / f"{name}.model"]
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    return folder


def both(models):
    return "--model", models / "relations.model", "--entities", models / "entities.model"


def test_raw_text_is_tagged_parsed_and_linked(models, biorepro, tmp_path):
    found = json.loads(biorepro("relate", "-", *both(models), stdin=TEXT.encode()).stdout)
    spans = {entity["id"]: entity["spans"] for entity in found["entities"]}
    [event] = found["relations"]
    assert (spans[event["source"]], spans[event["target"]]) == ([[7, 29]], [[48, 56]])
    assert all(0 < item["confidence"] <= 1 for item in (event, *found["entities"]))
    biorepro("relate", "-", *both(models), "--to", "brat", "--out", tmp_path, stdin=TEXT.encode())
    assert f"R1001\tconfidence {event['confidence']}" in (tmp_path / "input.ann").read_text()
    assert next(reading.read(tmp_path)).text == TEXT


def test_relate_says_when_it_has_nothing_to_link(models, biorepro):
    relations, tagger = models / "relations.model", models / "entities.model"
    assert (
        "give a tagger with --entities"
        in biorepro("relate", "-", "--model", relations, stdin=TEXT, status=1).stderr
    )
    assert (
        "not a biorepro relations file"
        in biorepro("relate", DEV, "--model", tagger, status=1).stderr
    )


def test_jobs_change_neither_results_nor_order(models, biorepro, monkeypatch):
    monkeypatch.setattr(pipeline, "_CHARACTERS_AT_ONCE", 200)
    one, two = (biorepro("relate", TRAIN, *both(models), "--jobs", n).stdout for n in (1, 2))
    assert one == two
    assert [json.loads(line)["id"] for line in one.splitlines()] == [
        d.id for d in reading.read(TRAIN)
    ]


def test_one_bad_file_is_named_and_the_others_are_written(models, biorepro, tmp_path):
    (tmp_path / "in").mkdir()
    for name, data in {
        "a.txt": TEXT.encode(),
        "b.txt": b"caf\xe9",
        "c.txt": b"",
        "d.ann": b"",
    }.items():
        (tmp_path / "in" / name).write_bytes(data)
    out = tmp_path / "out.jsonl"
    message = biorepro(
        "tag", tmp_path / "in", "--model", models / "entities.model", "--out", out, status=1
    ).stderr
    assert all(part in message for part in ("2 of the files", "b.txt, line 1", "d.ann"))
    assert [(d.id, bool(d.entities)) for d in reading.read(out)] == [("a", True), ("c", False)]


def test_a_corpus_with_its_own_types_of_entity_and_relation(tmp_path, biorepro):
    def retyped(document):
        types = {e.id: e.type for e in document.entities}
        names = {"Habitat": "Grows_In", "Geographical": "Found_At"}
        return replace(
            document,
            entities=tuple(
                e._replace(type=e.type.replace("Bacteria", "Microorganism"))
                for e in document.entities
            ),
            relations=tuple(
                Relation(names[types[r.target]], r.target, r.source) for r in document.relations
            ),
        )

    corpus = list(map(retyped, samples.biotopes().train))
    writing.write(corpus, "brat", tmp_path / "corpus")
    biorepro(
        "train",
        "relations",
        tmp_path / "corpus",
        "--dev",
        tmp_path / "corpus",
        "--epochs",
        15,
        "--out",
        tmp_path / "m",
    )
    linker = load(tmp_path / "m")
    assert [(kind.type, kind.links) for kind in linker.schema] == [
        ("Found_At", (("Geographical", "Microorganism"),)),
        ("Grows_In", (("Habitat", "Microorganism"),)),
    ]
    assert linker.evaluate(corpus).f1 > 90
    assert {r.type for document in linker.annotate(corpus) for r in document.relations} == {
        "Found_At",
        "Grows_In",
    }
