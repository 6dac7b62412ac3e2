import csv
import gzip
import re
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preprocessing import files
from preprocessing.document import Document, Entity, Relation, squeeze
from preprocessing.errors import InputError
from preprocessing.formats import display, gdep, reading, writing
from preprocessing.formats.registry import WRITERS
from preprocessing.ledger import Ledger

TEXT = "Café β-thalassemia\nIt causes anemia."
ENTITY = '<entity id="{}" charOffset="{}" type="Disease" text="{}"/>'
CORPORA = {
    "brat": {
        "a.txt": TEXT,
        "a.ann": "T1\tDisease 5 18\tβ-thalassemia\n#1\tAnnotatorNotes T1\tsure\nA1\tNegated T1\n"
        "R1\tCauses Arg1:T1 Arg2:T2\t\nT2\tDisease 29 35\tanemia\nN1\tReference T2 MeSH:1\tx\n",
    },
    "standoff": {
        "a.txt": TEXT,
        "a.a1": "T1\tTitle 0 18\tCafé β-thalassemia\nT2\tDisease 5 18\tβ-thalassemia\n",
        "a.a2": "T3\tDisease 29 35\tanemia\n*\tEquiv T2 T3\n",
    },
    "pubtator": {
        "a.txt": "\n7|t|Café β-thalassemia\n7|a|It causes anemia.\n"
        "7\t5\t18\tβ-thalassemia\tDisease\tD1\n"
        "7\t29\t35\tanemia\tDisease\tD2|D3\ta|b\n7\tCID\tD1\tD2\n"
    },
    "conll": {
        "a.txt": "-DOCSTART-\tO\n\nCafé\tO\nβ-thalassemia\tS-Disease\n\n"
        "It\tO\ncauses\tO\nanemia\tI-Disease\n.\tO\n"
    },
    "ddi": {
        "a.xml": '<?xml version="1.0"?>\n<document id="a">\n'
        '<sentence text="Café β-thalassemia&#xd;&#xa;">\n'
        f'{ENTITY.format("e0", "5-17", "β-thalassemia")}</sentence>\n'
        '<sentence text="It causes anemia.">\n'
        f"{ENTITY.format('e1', '10-15', 'anemia')}</sentence>\n</document>\n"
    },
    "i2b2": {
        "txt/a.txt": "Café  β-thalassemia\nIt causes anemia .\n",
        "concept/a.con": 'c="β-thalassemia" 1:1 1:1||t="Disease"\n'
        'c="anemia" 2:2 2:2||t="Disease"\n',
        "unannotated/b.txt": "Skipped .\n",
    },
    "jsonl": {
        "a.jsonl": '{"text": "Café β-thalassemia\\nIt causes anemia.", "entities": '
        '[{"type": "Disease", "spans": [[5, 18]]}, {"type": "Disease", "spans": [[29, 35]]}]}\n'
    },
}  # fmt: skip
SAVED = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n\n",
    "spaces for tabs": lambda text: text.replace("\t", "  "),
}


def put(folder, contents):
    for name, text in contents.items():
        files.write(folder / name, text)
    return folder


def mentions(path):
    return [(e.type, d.mention(e)) for d in reading.read(path) for e in d.entities]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", CORPORA)
def test_files_as_people_save_them(tmp_path, form, saved):
    put(tmp_path, {name: SAVED[saved](text) for name, text in CORPORA[form].items()})
    put(tmp_path, {".DS_Store": "\0", "README.txt": "About these files."})
    assert mentions(tmp_path) == [("Disease", "β-thalassemia"), ("Disease", "anemia")]


def test_stray_spaces_after_a_pubtator_title_and_offsets_saved_as_floats(tmp_path):
    spaced = CORPORA["pubtator"]["a.txt"].replace("\n", " \n")
    floats = CORPORA["jsonl"]["a.jsonl"].replace("[5, 18]", "[5.0, 18.0]")
    found = mentions(put(tmp_path, {"a.txt": spaced, "b.jsonl": floats}))
    assert found == [("Disease", "β-thalassemia"), ("Disease", "anemia")] * 2


def test_offsets_that_count_crlf_are_kept_as_they_are(tmp_path):
    put(
        tmp_path,
        {"a.txt": "One.\r\nTwo anemia", "a.ann": "T1\tX 10 16\tanemia", "b.txt": "", "b.ann": ""},
    )
    first, second = reading.read(tmp_path)
    assert (first.text, first.entities[0].spans) == ("One.\r\nTwo anemia", ((10, 16),))
    assert second.entities == ()


def test_a_zip_a_gzip_and_one_named_file_read_like_a_folder(tmp_path):
    expected = mentions(put(tmp_path / "folder", CORPORA["brat"]))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in CORPORA["brat"].items():
            archive.writestr(f"corpus/{name}", text)
            archive.writestr(f"__MACOSX/corpus/._{name}", b"\xff")
    (tmp_path / "p.txt.gz").write_bytes(gzip.compress(CORPORA["pubtator"]["a.txt"].encode()))
    for name in ("a.zip", "p.txt.gz", "folder/a.ann", "folder/a.txt"):
        assert mentions(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        ("brat", "29 35", "28 34", r"a.ann, line 5: the offsets cover ' anemi'"),
        ("brat", "29 35", "29 99", r"a.ann, line 5: .* not a span"),
        ("brat", "Arg2:T2", "Arg2:T9", r"a.ann, line 4: there is no entity T9"),
        ("brat", "T2\tDis", "T1\tDis", r"a.ann, line 5: T1 already names"),
        ("brat", "A1\t", "what\t", r"a.ann, line 3: expected"),
        ("pubtator", "\t29\t", "\t30\t", r"a.txt, line 5: the offsets cover 'nemia'"),
        ("pubtator", "7\t29", "8\t29", r"a.txt, line 5: .* does not follow"),
        ("conll", "It\tO", "It", r"a.txt, line 6: expected a token"),
        ("ddi", "10-15", "10-16", r"a.xml, line 6: the offsets cover 'anemia.'"),
        ("ddi", "</document>", "", r"a.xml, line \d: bad XML"),
        ("ddi", ' type="Disease"', "", r"a.xml, line 4: <entity> lacks its 'type'"),
        ("i2b2", "2:2 2:2", "2:1 2:1", r"line 2: the concept's text is not what a.txt has at"),
        ("i2b2", "2:2 2:2", "9:2 9:2", r"a.con, line 2: a.txt has no such token"),
        ("jsonl", "[29, 35]", "[29, 99]", r"a.jsonl, line 1: .* not a span"),
        ("jsonl", '"spans"', '"span"', r"a.jsonl, line 1: the field 'spans' is missing"),
    ],
)  # fmt: skip
def test_a_fault_is_named_with_its_file_and_line(tmp_path, form, old, new, message):
    put(tmp_path, {name: text.replace(old, new) for name, text in CORPORA[form].items()})
    with pytest.raises(InputError, match=message):
        mentions(tmp_path)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.txt", "ok\ncafé".encode("latin-1"), "a.txt, line 2: the text is not UTF-8"),
        ("a.txt", "text".encode("utf-16"), "a.txt, line 1: the text is not UTF-8"),
        ("a.txt.gz", gzip.compress(b"text" * 99)[:-9], "cut off or damaged"),
        ("a.zip", b"PK", "not a whole zip"),
        ("a.ann", b"", "a.txt, is not beside it"),
        ("a.xml", b"<html/>", "found markup that begins with <html>"),
        ("a.txt", b"x\n" * 600, "over the limit of 0 MB a file"),
        ("a.jsonl", b"x" * 600, "line 1: over the limit of 0 MB a line"),
    ],
)
def test_files_that_cannot_be_read(tmp_path, monkeypatch, name, data, message):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 500)
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        mentions(tmp_path / name)


def test_pubmed_xml_keeps_markup_text_and_sections(tmp_path):
    xml = (
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><ArticleTitle>On "
        "<i>E. coli</i>.</ArticleTitle><Abstract><AbstractText>One.</AbstractText>"
        "<AbstractText>Two.</AbstractText></Abstract></Article>"
        "<CommentsCorrections><PMID>8</PMID></CommentsCorrections>"
        "</MedlineCitation></PubmedArticle></PubmedArticleSet>"
    )
    assert list(reading.read(put(tmp_path, {"a.xml": xml}))) == [
        Document("7", "On E. coli.\nOne.\nTwo.")
    ]


@st.composite
def documents(draw):
    word = st.sampled_from(["Gout", "β", "é1", ".", "<", "&", '"', "|", "O", "#", "T1", ";"])
    gap = st.sampled_from([" ", " ", "  ", "\n", "\t", "\r\n"])
    text, tokens = "", []
    for piece, space in draw(st.lists(st.tuples(word, gap), min_size=1, max_size=14)):
        tokens.append((len(text), len(text) + len(piece)))
        text += piece + space
    entities = {}
    for _ in range(draw(st.integers(0, 4))):
        cuts = sorted(draw(st.sets(st.integers(0, len(tokens)), min_size=2, max_size=4)))
        spans = tuple(
            (tokens[a][0], tokens[b - 1][1]) for a, b in zip(cuts[::2], cuts[1::2], strict=False)
        )
        entities[spans] = draw(st.sampled_from(["Drug", "drug_n"]))
    marked = tuple(Entity(f"e{n}", kind, spans) for n, (spans, kind) in enumerate(entities.items()))
    relations = tuple(
        Relation("Near", a.id, b.id) for a, b in zip(marked, marked[1:2], strict=False)
    )
    return Document("doc", text, marked, relations)


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"html", "text", "csv", "relations-csv"}))
@given(document=documents())
def test_spans_survive_each_format_that_can_hold_them(name, document):
    form, ledger = WRITERS[name], Ledger()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out" if form.folder else f"out{form.endings[0]}")
        writing.write([document], name, out, ledger)
        [back] = reading.read(out)

    def marks(d, entities):
        """CoNLL and i2b2 respace the text."""
        at = (lambda n: len(squeeze(d.text[:n]))) if name in ("conll", "i2b2") else int
        return {e.id: (e.type, tuple((at(a), at(b)) for a, b in e.spans)) for e in entities}

    before, after = marks(document, document.entities), marks(back, back.entities)
    assert squeeze(back.text) == squeeze(document.text)
    changed = ledger.counts[f"Entities that {name} cannot hold as they are"]
    assert len(set(before.values()) - set(after.values())) == changed
    if "relations" not in form.lacks:
        assert (back.text, ledger.counts) == (document.text, {})
        assert [(after[r.source], after[r.target]) for r in back.relations] == [
            (before[r.source], before[r.target]) for r in document.relations
        ]
    else:
        assert ledger.counts[f"Relations that {name} cannot hold"] == len(document.relations)


def test_ids_neither_leave_the_folder_nor_overwrite_each_other(tmp_path):
    names = ["../up", "/root", "same", "same", "SAME", "", ".hidden", "README"]
    writing.write(
        [Document(name, str(n)) for n, name in enumerate(names)], "brat", tmp_path / "out"
    )
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(d.text for d in reading.read(tmp_path / "out")) == list("01234567")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def broken():
        yield Document("a", "new")
        raise InputError("a bad document")

    files.write(tmp_path / "out.jsonl", "old")
    with pytest.raises(InputError):
        writing.write(broken(), "jsonl", tmp_path / "out.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


PARSE = (
    "1\t``\t``\tO\t``\tO\t2\tP\n2\tP.aeruginosa\tP.aeruginosa\tB-NP\tNN\tO\t0\tROOT\n"
    "3\t''\t''\tO\t''\tO\t2\tP\n\n"
    "1\tIt\tIt\tB-NP\tPRP\tO\t-1\tROOT\n2\tgrows\tgrow\tB-VP\tVBZ\tO\t-1\tROOT\n\n"
)  # fmt: skip
PARSED = '"P.\xa0aeruginosa"\nIt grows'


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_gdep_tokens_get_offsets_and_a_failed_parse_becomes_a_chain(tmp_path, saved):
    first, second = gdep.read(put(tmp_path, {"a": saved(PARSE)}) / "a", PARSED)
    assert [PARSED[t.start : t.end] for t in first + second] == [
        '"',
        "P.\xa0aeruginosa",
        '"',
        "It",
        "grows",
    ]
    assert [token.head for token in first + second] == [1, -1, 1, -1, 0]
    assert (second[1].stem, second[1].chunk, second[1].pos) == ("grow", "B-VP", "VBZ")
    assert gdep.render([first]) == PARSE[: PARSE.index("\n\n") + 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tgrows", "\tgrew", "line 6: 'grew' is not next in the text"),
        ("O\t0\tROOT", "O\t1\tROOT", "line 1: the heads of this sentence form a cycle"),
        ("O\t0\tROOT", "O\t9\tROOT", "line 2: the head '9' is not in this sentence"),
        ("\tPRP", "", "line 5: expected 8 columns, found 7"),
        (PARSE[PARSE.index("2\tgrows") :], "", "line 5: the parse ends before the text does"),
    ],
)
def test_a_parse_that_does_not_fit_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        gdep.read(put(tmp_path, {"a": PARSE.replace(old, new)}) / "a", PARSED)


def test_markup_and_terminal_codes_in_a_document_stay_text():
    entities = (Entity("T1", '"<b>', ((0, 12),), 0.5), Entity("T2", "Y", ((9, 12),)))
    document = Document("<i>", "<script> cat\x1b[2J", entities, (Relation("<u>", "T2", "T2"),))
    page = display.html(document)
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "p", "mark", "ul", "li"}
    assert 'data-label="&quot;&lt;b&gt; 0.50">' in page
    expected = '# <i>\n[<script> [cat](Y)]("<b> 0.50) [2J\n  <u>: cat -> cat\n\n'
    assert display.text(document) == expected
    assert "\x1b[2J" not in display.coloured(document)


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 9), (0, 5)], "[[human](B) gut](A) wall"),
        ([(0, 14), (6, 9)], "[human [gut](B) wall](A)"),
        ([(0, 9), (6, 14)], "[human [gut](B)](A)[ wall](B)"),
        ([(0, 5), (5, 9)], "[human](A)[ gut](B) wall"),
    ],
)
def test_an_entity_is_shown_whole_around_those_that_it_holds(spans, expected):
    entities = tuple(Entity(kind, kind, (span,)) for kind, span in zip("AB", spans, strict=True))
    assert display.text(Document("a", "human gut wall", entities)) == f"# a\n{expected}\n\n"


@pytest.mark.parametrize("quoting", [None, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("spare", [[], ["", ""]])
def test_a_tsv_from_a_spreadsheet_has_the_texts_that_were_typed(tmp_path, quoting, spare):
    texts = ["Milk, raw.", '"Mad cow" or "BSE"', '"Unclosed', 'A 5" disc', "Title\tBody", ""]
    rows = [[f"d{n}", text, *spare] for n, text in enumerate(texts)]
    with (tmp_path / "a.tsv").open("w", newline="") as stream:
        if quoting is None:
            stream.writelines("\t".join(row) + "\n" for row in rows)
        else:
            csv.writer(stream, "excel-tab", quoting=quoting).writerows(rows)
    assert [[d.id, d.text, *spare] for d in reading.read(tmp_path / "a.tsv")] == rows


def test_a_line_break_in_a_tsv_cell_is_named(tmp_path):
    (tmp_path / "a.tsv").write_text('a\t"First line\nsecond line"\n')
    with pytest.raises(InputError, match=r"a\.tsv, line 2: .* no line break"):
        list(reading.read(tmp_path / "a.tsv"))
