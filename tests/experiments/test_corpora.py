import json
from collections import Counter

import pytest

from experiments.corpora import bb, gimli, ner, samples
from preprocessing import bio, files, splits
from preprocessing.document import squeeze
from preprocessing.formats import reading


def sizes(documents):
    return len(documents), sum(len(document.entities) for document in documents)


@pytest.mark.parametrize(
    ("split", "counts"),
    [
        ("train", (61, 358, 687, 35, 327)),
        ("dev", (34, 238, 454, 38, 223)),
        ("test", (51, 336, 720, 37, 0)),
    ],
)
def test_bb_event_counts_and_every_gdep_file_aligns(mirror, split, counts):
    documents = bb.with_gdep_parses(split)
    types = Counter(entity.type for document in documents for entity in document.entities)
    events = sum(len(document.relations) for document in documents)
    assert (
        len(documents),
        types["Bacteria"],
        types["Habitat"],
        types["Geographical"],
        events,
    ) == counts
    for document in documents:
        covered = "".join(document.text[t.start : t.end] for s in document.parse for t in s)
        assert squeeze(covered) == squeeze(document.text)


def test_entity_corpus_counts(mirror):
    assert list(map(sizes, ner.ncbi())) == [(593, 5145), (100, 787), (100, 960)]
    assert list(map(sizes, ner.ddi())) == [(714, 14765), (0, 0), (112, 686)]
    assert sum(len(e.spans) > 1 for d in ner.ddi().train for e in d.entities) == 38
    assert (
        sum(ner.ddi_sentences("train").values()) - sum(len(d.sentences) for d in ner.ddi().train)
        == 71
    )
    notes = ner.mtsamples().train + ner.mtsamples().test
    assert (*sizes(notes), sum(len(note.sentences) for note in notes)) == (163, 2340, 1550)
    assert sum(len(bio.chunks([t.entity for t in s])) for s in gimli.jnlpba("train")) == 51301


def test_the_audit_finds_the_published_corporas_known_faults(mirror, biorepro):
    ncbi, ddi = (json.loads(biorepro("audit", name, "--json").stdout) for name in ("ncbi", "ddi"))
    assert "the id 8528200 is used 2 times" in ncbi["train"]["repeats"]
    inside = {
        line.split(",")[0] for s in ncbi.values() for line in s["not_in_bio"] if "edge" in line
    }
    assert inside == {"10802668", "2792129"}
    [wrong] = ddi["train"]["wrong_offsets"]
    assert "Eszopiclone_ddi.xml, line" in wrong


def test_the_audit_of_a_users_corpus(tmp_path, biorepro):
    shared = "1|t|Colon cancer was seen in all of the eight mice.\n1|a|\n"
    marks = "1\t0\t12\tColon cancer\tD\n1\t6\t12\tcancer\tD\n1\t0\t3\tmice\tD\n"
    (tmp_path / "train.txt").write_text(f"{shared}{marks}\n{shared}")
    (tmp_path / "test.txt").write_text(shared.replace("1|", "2|"))
    found = json.loads(biorepro("audit", tmp_path, "--json").stdout)["train.txt"]
    assert found["repeats"] == ["the id 1 is used 2 times", "the same text: 1, 1"]
    assert "train.txt, line 5: the offsets cover 'Col'" in found["wrong_offsets"][0]
    assert found["overlap"] == ["the document 1 is in test.txt too, as the document 2"]
    assert "1, D at 6 to 12: nested or overlapping" in found["not_in_bio"]
    assert "Wrong offsets: 1" in biorepro("audit", tmp_path).stdout


def test_a_real_pubmed_baseline_file(beside_mirror):
    path = beside_mirror / "samples/pubmedsample18n0001.xml.gz"
    documents = list(reading.read(path))
    assert (documents[0].id, documents[0].text) == (
        "973217",
        "Hospital debt management and cost reimbursement.",
    )
    xml = files.read_text(path)
    assert len(documents) == xml.count("<PubmedArticle>") + xml.count("<PubmedBookArticle>")
    assert "<ArticleTitle/>" in xml
    assert all(document.text for document in documents)  # Those have a title in their own language.


def test_vectors_are_built_without_the_evaluation_documents(mirror, tmp_path, biorepro):
    from preprocessing.vectors import table

    lines = [f"PMID:{n}\t{d.text}" for n, d in enumerate(samples.notes().train)]
    lines += [f"PMID:{ner.ncbi().test[0].id}\t{'leaked ' * 9}", f"20580604\t{'leaked ' * 9}"]
    (tmp_path / "text.tsv").write_text("\n".join(lines))
    for kind in ("word2vec", "glove", "sentences"):
        biorepro("build", kind, tmp_path / "text.tsv", "--out", tmp_path / "out")
    for name in ("domain", "skipgram", "glove"):
        vectors = table.load(str(tmp_path / "out" / f"{name}.npz"))
        assert "with" in vectors
        assert "leaked" not in vectors
        assert json.loads((tmp_path / "out" / f"{name}.record.json").read_text())["documents"] == 30


def test_the_corpora_that_the_papers_never_saw(mirror):
    train, dev, _ = bb.labelled_2019()
    assert [sum(len(d.relations) for d in split) for split in (train, dev)] == [825, 454]
    assert [len({bb.article_2019(d.id) for d in split}) for split in (train, dev)] == [71, 38]
    for fold in splits.folds(train + dev, 5, "any", bb.article_2019):
        rest, held = ({bb.article_2019(document.id) for document in part} for part in fold)
        assert rest.isdisjoint(held)
    diseases = [sum(e.type == "Disease" for d in s for e in d.entities) for s in ner.bc5cdr()]
    assert diseases == [4182, 4244, 4424]
    assert sum(len(document.relations) for document in ner.ddi_interactions().test) == 979
