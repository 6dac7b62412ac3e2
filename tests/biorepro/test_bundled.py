"""The bundled models, and model files from earlier releases."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import pytest

import bgru_attention
import cwblstm
from bgru_attention import trained as linkers
from biorepro import api
from cwblstm import scorer, trained
from experiments.corpora import bb, ner, samples
from preprocessing import assets, files
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.formats import reading, writing
from tests.layouts import LAYOUTS

ROOT = Path(__file__).parents[2]
TEXT = "Listeria monocytogenes was isolated from raw milk."


def mentions(output):
    return [(e["type"], e["text"]) for e in json.loads(output)["entities"]]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("disease", "Her son has cystic fibrosis.", [("Disease", "cystic fibrosis")]),
        ("disease", "Two had COVID-19.", [("Disease", "COVID-19")]),
        ("disease", "HE HAS LUNG CANCER.", [("Disease", "LUNG CANCER")]),
        ("chemical", "It raises the level of lithium.", [("Chemical", "lithium")]),
        ("drug", "It raises the level of warfarin.", [("drug", "warfarin")]),
        ("clinical", "She complains of chest pain.", [("problem", "chest pain")]),
        ("biotope", TEXT, [("Bacteria", "Listeria monocytogenes"), ("Habitat", "raw milk")]),
        (
            "biotope",
            "E. COLI LIVES IN THE HUMAN GUT.",
            [("Bacteria", "E. COLI"), ("Habitat", "HUMAN GUT"), ("Habitat", "HUMAN")],
        ),
    ],
)
def test_each_tagger_by_its_name(biorepro, name, text, expected):
    assert mentions(biorepro("tag", "-", "--model", name, stdin=text).stdout) == expected
    card = biorepro("models", name).stdout
    assert all(part in card for part in (expected[0][0], "Licence", "Limits", "F "))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Listeria was not detected in raw milk.", []),
        ("The cheese was negative for Salmonella.", []),
        ("Listeria was found in cheese but not in butter.", [("Listeria", "cheese")]),
        ("Listeria was not detected in raw milk, cheese, beef or any other sample.", []),
        ("Listeria was not detected in the controls, cheese or beef.", []),
        ("Listeria was absent from milk, cheese, beef, etc.", []),
        ("Listeria was not detected in the first, second or third batch of cheese.", []),
        ("Neither Listeria, Salmonella nor any other pathogen was found in cheese.", []),
        ("None of the controls, cheeses or other items contained Listeria.", []),
        ("Listeria was in soil but not in milk, cheese or elsewhere.", [("Listeria", "soil")]),
        (
            "Although Salmonella was not found in the controls, mice and rats carried Listeria.",
            [("Listeria", "mice"), ("Listeria", "rats")],
        ),
        (
            "Salmonella was isolated from eggs, and Listeria from cheese.",
            [("Salmonella", "eggs"), ("Listeria", "cheese")],
        ),
        (
            "Vibrio and Listeria were found in oysters and cheese, respectively.",
            [("Vibrio", "oysters"), ("Listeria", "cheese")],
        ),
    ],
)
def test_relate_reads_denial_and_parallel_clauses(text, expected):
    document = api.relate(text)
    names = {entity.id: document.mention(entity) for entity in document.entities}
    assert len(names) >= 2
    assert [(names[r.source], names[r.target]) for r in document.relations] == expected


def test_a_relations_confidence_is_scaled_by_its_entities():
    tagged = api.tag(TEXT, "biotope")

    def related(*confidences):
        entities = (
            e._replace(confidence=c) for e, c in zip(tagged.entities, confidences, strict=True)
        )
        return api.relate(replace(tagged, entities=tuple(entities))).relations

    [sure], [unsure] = related(None, None), related(0.8, 0.5)
    assert unsure.confidence == pytest.approx(0.4 * sure.confidence, abs=1e-4)
    assert related(0.3, 0.3) == ()


def test_accents_give_the_same_composed_or_not(biorepro):
    def found(form):
        text = normalize(form, "Listeria was isolated from raw milk and crème in Québec (pH ≠ 7).")
        document = json.loads(biorepro("relate", "-", stdin=text).stdout)
        assert document["text"] == text
        spans = [(slice(*e["spans"][0]), e["confidence"]) for e in document["entities"]]
        return [(normalize("NFC", text[at]), p) for at, p in spans], document["relations"]

    assert all(found("NFC"))
    assert found("NFD") == found("NFC")


def test_an_unknown_name_lists_the_known_ones(biorepro):
    message = biorepro("tag", "-", "--model", "diseases", stdin=TEXT, status=1).stderr
    assert "disease, chemical, drug, clinical, biotope" in message


def test_a_cards_score_is_that_of_the_file(mirror):
    gold = ner.ncbi().test
    pairs = zip(gold, cwblstm.load("disease").annotate(gold), strict=True)
    found = Counts.total(scorer.count(a.entities, b.entities) for a, b in pairs)
    record = json.loads((trained.MODELS.folder / "disease.record.json").read_text())
    counts = record["settings"]["counts"]["NCBI disease test"]
    assert found.f1 == pytest.approx(Counts(*counts).f1, abs=0.2)


def test_relate_tags_raw_text_and_keeps_the_entities_that_are_given(biorepro, tmp_path):
    annotated = samples.biotopes().dev[0]
    writing.write([Document("raw", TEXT), annotated], "brat", tmp_path / "in")
    writing.write([Document("without", TEXT)], "standoff", tmp_path / "in" / "sub")
    biorepro("relate", tmp_path / "in", "--out", tmp_path / "out.jsonl")
    found = {document.id: document for document in reading.read(tmp_path / "out.jsonl")}
    assert [(r.type, r.source, r.target) for r in found["raw"].relations] == [
        ("Lives_In", "T1", "T2")
    ]
    assert found[annotated.id].entities == annotated.entities
    assert found["without"].entities == ()
    assert "--entities" in biorepro("relate", tmp_path / "in" / "sub", status=1).stderr


@pytest.mark.parametrize(
    ("command", "name", "corpus"),
    [
        ("tag", "tagger-paper", "notes"),
        ("tag", "tagger-tuned", "notes"),
        ("relate", "relations-tuned", "biotopes"),
    ],
)
def test_released_models_give_what_they_gave(released, biorepro, tmp_path, command, name, corpus):
    def marks(path):
        return [
            (item._replace(confidence=None), pytest.approx(item.confidence, abs=2e-4))
            for document in reading.read(path)
            for item in (*document.entities, *document.relations)
        ]

    model, out = released / f"{name}.model", tmp_path / "out.jsonl"
    biorepro(command, released / f"{corpus}.jsonl", "--model", model, "--out", out)
    found, expected = marks(out), marks(released / f"{name}.expected.jsonl")
    assert [(item, confidence.expected) for item, confidence in found] == expected


def test_each_bundled_file_is_the_one_that_its_record_describes_and_all_fit_in_47_megabytes():
    folders = (assets.FOLDER, trained.MODELS.folder, linkers.MODELS.folder)
    found = [
        path for folder in folders for path in folder.iterdir() if path.suffix in (".xz", ".npz")
    ]
    assert sum(path.stat().st_size for path in found) < 47e6
    for path in (path for path in found if not path.name.endswith(".ids.xz")):
        assert json.loads(assets.record_path(path).read_text())["sha256"] == files.sha256(path)


@pytest.mark.parametrize("layout", ["wrapped at 20", "blank lines between", "hyphenated"])
def test_pasted_text_scores_within_a_point_of_the_clean_text(mirror, layout):
    tagger, linker = cwblstm.load("disease"), bgru_attention.load()
    for score, clean in (
        (lambda documents: tagger.evaluate(list(map(tagger.prepare, documents))), ner.ncbi().dev),
        (linker.evaluate, bb.documents("train")),
    ):
        pasted = list(map(LAYOUTS[layout], clean))
        assert score(pasted).f1 == pytest.approx(score(clean).f1, abs=1)


def test_a_wheel_works_away_from_the_checkout(tmp_path):
    """It is unpacked, and its dependencies are this environment's."""
    source, site = tmp_path / "source", tmp_path / "site"
    ignored = shutil.ignore_patterns(".*", "build", "out", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, ignore=ignored)
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    program = "import biorepro.cli as c, sys; print(c.__file__, file=sys.stderr); c.main()"
    for command, expected in (
        (["relate", "-"], "Lives_In"),
        (["table", "all", "--archived"], "Tuned"),
        (["build", "glove", ROOT / "README.md"], "is part of the installed biorepro"),
        (["build", "models"], "is part of the installed biorepro"),
        (["archive", "table1"], "is part of the installed biorepro"),
    ):
        done = subprocess.run(
            [sys.executable, "-c", program, *command],
            cwd=site,
            env=os.environ | {"PYTHONPATH": ""},
            input=TEXT,
            capture_output=True,
            text=True,
        )
        assert done.stderr.startswith(str(site))
        assert expected in done.stdout + done.stderr
