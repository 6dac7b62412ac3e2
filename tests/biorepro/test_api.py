"""`import biorepro`, and the rules of tagging, training and scoring that its commands share."""

import doctest
import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import biorepro as api
from biorepro import Document, Entity, InputError, Relation
from cwblstm import features
from experiments.corpora import samples

TEXT = "Listeria was isolated from raw milk."


def mentions(document):
    return [" ".join(document.mention(entity).split()) for entity in document.entities]


def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = Path(__file__).parents[2] / "docs/python.md"
    for failed, tried in (
        doctest.testfile(str(page), False, encoding="utf-8"),
        doctest.testmod(api),
    ):
        assert (failed, tried > 0) == (0, True)


def test_one_text_gives_one_document_and_many_give_a_list():
    one = api.relate(TEXT)
    assert [relation.type for relation in one.relations] == ["Lives_In"]
    assert api.relate(iter([TEXT, Document("b", "")])) == [one, Document("b", "")]
    assert api.tag([]) == []


def test_threads_may_share_a_model():
    texts = [document.text for document in samples.biotopes().train] * 3
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(api.relate, texts)) == list(map(api.relate, texts))


def test_several_models_tag_in_turn():
    document = api.tag("Warfarin did not help her cystic fibrosis.", ["disease", "drug"])
    assert [(e.id, e.type) for e in document.entities] == [("T1", "Disease"), ("T2", "drug")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("one-term-a-line.txt", [
            "asthma", "diabetes", "breast cancer", "cystic fibrosis", "lupus", "gout",
        ]),
        ("hard-wrapped.txt", ["cystic fibrosis"]),
        ("pdf-paste.txt", [
            "cystic ﬁbrosis", "pulmonary ﬁbrosis", "atrial ﬁbrillation", "Hunting- ton disease",
            "mus- cular dystrophy", "leu\xadkemia",
        ]),
    ],
)  # fmt: skip
def test_pasted_text_is_tagged_at_its_own_offsets(inputs, name, expected):
    assert mentions(api.tag(api.read(inputs / name))[0]) == expected


def test_a_line_that_wraps_before_a_capital_keeps_its_relation(inputs):
    [wrapped] = api.read(inputs / "wrapped-before-capital.txt")
    on_one_line = api.relate(wrapped.text.replace("\n", " "))
    assert api.relate(wrapped).relations == on_one_line.relations != ()


def test_tag_keeps_a_conll_files_own_tokens_and_goes_past_a_mismatch(inputs, biorepro):
    conll = biorepro("tag", inputs / "retokenised.conll", "--model", "disease", "--to", "conll")
    assert conll.stdout.split()[2::2] == ["ZOR-2", "rose", "1.5-fold", "."]
    greek = inputs / "pubtator-greek.pubtator"
    for command in (["tag", greek, "--model", "disease"], ["convert", greek, "--skip-mismatches"]):
        result = biorepro(*command, "--to", "jsonl")
        assert len(result.stdout.splitlines()) == 2
        assert "Skipped annotations that do not match their text: 1" in result.stderr


def test_other_types_pass_through_a_model_and_are_not_scored_as_its_predictions(capsys):
    marks = (Entity("T1", "Gene", ((0, 4),)), Entity("T2", "Gene", ((9, 13),)))
    old = Entity("T3", "Disease", ((19, 25),))
    links = (Relation("Binds", "T1", "T2"), Relation("Causes", "T1", "T3"))
    gold = Document("a", "ZOR1 and ZOR2 cause cystic fibrosis.", (*marks, old), links)
    tagged = api.tag(gold)
    assert (tagged.entities[:2], tagged.relations) == (marks, links[:1])
    assert mentions(tagged)[2:] == ["cystic fibrosis"]
    assert "Entities replaced by predictions: 1" in capsys.readouterr().err
    assert api.score(gold, tagged).types["Gene"].recall == 0


def test_relate_keeps_other_entities_and_refuses_types_that_it_cannot_link(inputs):
    [gene] = api.relate(api.read(inputs / "own-gene-entities.jsonl"))
    assert (mentions(gene), len(gene.relations)) == (["hly", "Listeria", "raw milk"], 1)
    entities = (Entity("T1", "Species", ((0, 8),)), Entity("T2", "Habitat", ((27, 35),)))
    with pytest.raises(InputError, match="types Habitat, Species, but the model links Bacteria"):
        api.relate(Document("a", TEXT, entities))


def test_a_sentence_with_too_many_pairs_is_refused():
    text = "We found " + "Listeria in milk, " * 101
    entities = (
        Entity(
            f"T{match.start()}",
            "Bacteria" if match[0] == "Listeria" else "Habitat",
            (match.span(),),
        )
        for match in re.finditer("Listeria|milk", text)
    )
    with pytest.raises(
        InputError, match=r"a: the sentence at 0 has 10,201 pairs .* limit of 10,000"
    ):
        api.relate(Document("a", text, tuple(entities)))


def test_train_prints_only_the_score_of_the_model_that_it_saves(inputs, biorepro, tmp_path):
    corpus, model = inputs / "train-small.jsonl", tmp_path / "a.model"
    result = biorepro("train", "ner", corpus, "--out", model)
    saved = api.score(corpus, api.tag(api.read(corpus), model))
    assert re.findall(r"\bF ([\d.]+\d)", result.output) == [f"{saved.f1:.2f}"]
    assert "on its own training data" in result.stdout


def test_train_learns_only_the_types_that_are_named(capsys):
    train, _, test = samples.notes()
    trained = api.train("ner", train, dev=test, types=["Drug"], epochs=12)
    assert (trained.model.types, trained.scored_on) == ({"Drug"}, "dev")
    assert (
        trained.f1
        == api.score(test, api.tag([Document(d.id, d.text) for d in test], trained.model))
        .types["Drug"]
        .f1
    )
    assert "Skipped entities of other types" in capsys.readouterr().err


def test_train_refuses_what_it_could_not_learn_from(inputs, tmp_path):
    corpus, out = samples.notes().train, tmp_path / "a.model"
    whole = (Entity("T0", "Note", ((0, len(d.text)),)) for d in corpus)
    nested = [replace(d, entities=(e, *d.entities)) for d, e in zip(corpus, whole, strict=True)]
    for documents, options, message in (
        (nested, {}, "could not learn them; choose types"),
        (corpus, {"types": ["Gene"]}, "has no type Gene; its entities are Disease, Drug"),
        (corpus, {"vectors": inputs / "vectors-unrelated.txt"}, "none of the corpus's words"),
        (corpus, {"epochs": 1}, "nothing was learned"),
    ):
        with pytest.raises(InputError, match=message):
            api.train("ner", documents, out, **options)
    assert not out.exists()


@pytest.mark.parametrize(
    ("gold", "predictions"),
    [
        ("brat-wrapped", "brat-wrapped-pred.jsonl"),
        ("two-docs.pubtator", "typed-no-docstart.tsv"),
        ("typed-no-docstart.tsv", "two-docs.pubtator"),
    ],
)
def test_the_same_entities_score_100_however_they_are_laid_out(inputs, gold, predictions):
    assert api.score(inputs / gold, inputs / predictions).f1 == 100


def test_a_corpus_of_one_document_is_compared_by_sentence(inputs, biorepro):
    typed, untyped = inputs / "typed-no-docstart.tsv", inputs / "untyped-no-docstart.tsv"
    found = json.loads(
        biorepro("compare", typed, typed, untyped, "--ignore-types", "--json").stdout
    )
    assert (found["unit"], found["documents"], found["b"]["f1"]) == ("sentences", 2, 100)
    assert "--ignore-types" in biorepro("score", "entities", untyped, typed, status=1).stderr


def test_events_are_scored_from_documents_too():
    gold = samples.biotopes().dev
    halved = [replace(document, relations=document.relations[:1]) for document in gold]
    score = api.score(gold, halved, "bb")
    assert (score.precision, score.counts.tp) == (100, sum(len(d.relations) for d in halved))


def test_two_taggers_share_one_analysis_and_give_what_each_gives_alone(monkeypatch):
    text, calls = "Aspirin is not a cure for cystic fibrosis.", []
    alone = [entity for name in ("disease", "drug") for entity in api.tag(text, name).entities]
    prepare = features.prepare
    monkeypatch.setattr(features, "prepare", lambda *given: calls.append(given) or prepare(*given))
    both = api.tag(text, ["disease", "drug"]).entities
    assert [e._replace(id="") for e in both] == [e._replace(id="") for e in alone]
    assert (len(both), len(calls)) == (2, 1)


def test_a_least_confidence_drops_just_the_predictions_under_it():
    text = "Listeria was isolated from raw milk, from cheese, and in France from the soil of farms."
    tagged = api.tag(text, "biotope")
    middle = sorted(entity.confidence for entity in tagged.entities)[2]
    sure = api.tag(text, "biotope", min_confidence=middle).entities
    assert sure == tuple(e for e in tagged.entities if e.confidence >= middle) != tagged.entities
    every = api.relate(tagged).relations
    best = max(relation.confidence for relation in every)
    linked = api.relate(tagged, min_confidence=best)
    assert linked.relations == tuple(r for r in every if r.confidence == best) != every
    assert linked.entities == tagged.entities
