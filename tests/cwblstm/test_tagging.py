"""The scorers, epoch selection, and training and tagging from the command line."""

import json
from dataclasses import replace

import pytest

from cwblstm import neighbours, storage, training
from cwblstm.features import prepare
from experiments.corpora import samples
from preprocessing import archives
from preprocessing.document import Document, Entity
from preprocessing.formats import writing
from theano_backend.epochs import Epoch, best_epoch

TRAIN, TEST = (samples.FOLDER / f"notes-{split}.jsonl" for split in ("train", "test"))


def test_conll_prints_what_conlleval_prints(beside_mirror, biorepro):
    folder = beside_mirror / "oracles/conlleval"
    assert (
        biorepro("score", "conll", folder / "output.txt").stdout
        == (folder / "result.txt").read_text()
    )


def test_conll_takes_biobert_s_typed_outside_tag_as_conlleval_does(inputs, biorepro):
    found = json.loads(biorepro("score", "conll", inputs / "o-misc.txt", "--json").stdout)
    assert (found["precision"], found["recall"], round(found["f1"], 2)) == (100, 50, 66.67)


def test_conll_chunks_end_at_sentence_boundaries(tmp_path, biorepro):
    (tmp_path / "a").write_text("a B-x B-x\nb I-x I-x\n\nc I-x I-y\n-X- O O\nd I-x I-x\ne O O")
    found = json.loads(biorepro("score", "conll", tmp_path / "a", "--json").stdout)
    assert [found[key] for key in ("tp", "fp", "fn", "accuracy")] == [2, 1, 1, 80]
    (tmp_path / "a").write_text("a B-x B-x\nb I-x\n")
    assert "line 2: expected a token" in biorepro("score", "conll", tmp_path / "a", status=1).stderr


def test_entities_score_across_formats_and_what_bio_loses_is_a_miss(tmp_path, biorepro):
    spans = [("Drug", (0, 7)), ("Disease", (15, 28)), ("Disease", (22, 28))]
    entities = tuple(Entity(f"T{n}", kind, (span,)) for n, (kind, span) in enumerate(spans))
    gold = Document("a", "Aspirin,  for: breast cancer.", entities)
    writing.write([gold], "brat", tmp_path / "gold")
    writing.write([gold], "conll", tmp_path / "run.conll")
    found = json.loads(
        biorepro("score", "entities", tmp_path / "gold", tmp_path / "run.conll", "--json").stdout
    )
    assert [found[key] for key in ("tp", "fp", "fn", "f1")] == [2, 0, 1, 80]
    assert (found["types"]["Drug"]["f1"], found["types"]["Disease"]["recall"]) == (100, 50)

    retyped = replace(gold, entities=tuple(entity._replace(type="X") for entity in entities))
    for documents, options, status, message in (
        ([retyped], ["--json"], 1, "no type is shared: "),
        ([retyped], ["--json", "--ignore-types"], 0, '\n  "f1": 100.0'),
        ([], [], 1, "the document a is missing"),
        ([Document("a", "Other.")], [], 1, "a has another text"),
        ([gold, Document("b", "More.")], [], 1, "b is not in the gold corpus"),
    ):
        writing.write(documents, "jsonl", tmp_path / "run.jsonl")
        assert (
            message
            in biorepro(
                "score",
                "entities",
                tmp_path / "gold",
                tmp_path / "run.jsonl",
                *options,
                status=status,
            ).output
        )


def test_annotations_never_guide_sentences_or_tokens():
    text = "Take warfarinsodium. Then rest."
    entities = (Entity("T1", "Drug", ((5, 13),)), Entity("T2", "X", ((19, 25),)))
    with_gold, without = (prepare(Document("a", text, e)).examples for e in (entities, ()))
    assert [replace(e, tags=[]) for e in with_gold] == [replace(e, tags=[]) for e in without]


@pytest.mark.parametrize(
    ("hits", "chosen", "trained"),
    [([1, 5, 5, 4, 3, 2, 1, 9, 9], 2, 7), ([0] * 7 + [3, 2], 8, 9), ([1, 2, 3], 3, 3)],
)
def test_the_first_best_epoch_is_chosen_and_patience_ends_training(hits, chosen, trained):
    epochs, seen = (Epoch(n, f1, 0) for n, f1 in enumerate(hits, 1)), []
    assert best_epoch(epochs, float, seen.append, patience=5).number == chosen
    assert len(seen) == trained


def test_train_then_tag(tmp_path, biorepro):
    model, out = tmp_path / "model.npz", tmp_path / "tagged"
    biorepro("train", "ner", TRAIN, "--out", model)
    biorepro("tag", TEST, "--model", model, "--to", "brat", "--out", out)
    assert json.loads(biorepro("score", "entities", TEST, out, "--json").stdout)["f1"] > 60

    text = "Café.\r\n\r\nHe takes  warfarin for asthma."
    found = json.loads(biorepro("tag", "-", "--model", model, stdin=text.encode()).stdout)
    assert found["text"] == text
    assert ("Drug", [[19, 27]]) in [(e["type"], e["spans"]) for e in found["entities"]]
    assert json.loads(biorepro("tag", "-", "--model", model, stdin="").stdout)["entities"] == []

    header, arrays = archives.load(model, "tagger", storage.FORMATS)
    for change, message in (
        ({"format": storage.FORMATS[-1] + 1}, "newer biorepro"),
        ({"format": 1}, "format 1, which is not read"),
        ({"kind": "vectors"}, "not a biorepro tagger"),
        ({"tags": ["O"]}, "do not fit its settings"),
        ({"vectors": {"glove": "0"}}, "other word vectors"),
    ):
        archives.save(tmp_path / "bad", "tagger", storage.FORMATS[-1], header | change, arrays)
        assert message in biorepro("tag", TEST, "--model", tmp_path / "bad", status=1).stderr
    (tmp_path / "bad").write_bytes(model.read_bytes()[:9999])
    assert "cut off" in biorepro("tag", TEST, "--model", tmp_path / "bad", status=1).stderr


def test_one_conll_document_and_a_users_vectors_give_a_model_that_stands_alone(tmp_path, biorepro):
    corpus, vectors = tmp_path / "train.conll", tmp_path / "vectors.txt"
    corpus.write_text(
        biorepro("convert", TRAIN, "--to", "conll").stdout.replace("-DOCSTART-\tO\n", "")
    )
    vectors.write_text("warfarin 1 0 0\nunseen 0 1 0\n")
    biorepro("train", "ner", corpus, "--vectors", vectors, "--epochs", 8, "--out", tmp_path / "m")
    vectors.unlink()
    model = storage.load(tmp_path / "m").network
    assert model.parameters["words"][model.known.words.ids(["unseen"])].tolist() == [[0, 1, 0]]


def test_a_corpus_without_entities_is_refused(tmp_path, biorepro):
    (tmp_path / "a.txt").write_text("Plain text.")
    assert (
        "holds no entities"
        in biorepro("train", "ner", tmp_path / "a.txt", "--out", tmp_path / "m", status=1).stderr
    )


def test_with_sources_an_epoch_is_scored_by_the_mean_of_their_f():
    recipe = training.Recipe().with_settings(epochs=2, batch=10)
    train, _, dev = (list(map(recipe.prepare, split)) for split in samples.notes())
    small = {dev[0].document.id}
    best = training.fit(recipe, train, dev, 0, source_of=lambda d: str(d.id in small))
    each = best.model.evaluate(dev[:1]).f1, best.model.evaluate(dev[1:]).f1
    assert best.dev_f1 == pytest.approx(sum(each) / 2)
    assert best.dev_f1 != pytest.approx(best.model.evaluate(dev).f1)


def test_spelling_overlap():
    assert neighbours.spelling_overlap("Cat", "cat") == 100
    assert neighbours.spelling_overlap("cat", "cats") == pytest.approx(200 * 2 / 7)
