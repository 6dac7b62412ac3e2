"""What our own tagger adds to the paper's: repairs, nesting, letter case and distillation."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cwblstm import features, storage, training
from cwblstm.tagger import Found
from cwblstm.tuned import nesting, repairs
from cwblstm.tuned.distillation import StudentRecipe
from cwblstm.tuned.features import Expansion, recased
from experiments.building import taggers
from experiments.building.names import Names
from experiments.building.unlabelled import Pool
from experiments.corpora import ner, samples, written
from preprocessing.calibration import Calibration
from preprocessing.document import Document, Entity, with_entities
from preprocessing.formats import writing

PREPARE = Expansion(with_pos=False)


def repaired(marked):
    """Entities are marked by angle brackets, before and after."""
    text, entities = "", []
    for n, piece in enumerate(marked.replace(">", "<").split("<")):
        if n % 2:
            entities.append(Entity(f"T{n}", "x", ((len(text), len(text) + len(piece)),)))
        text += piece
    examples = PREPARE(Document("a", text, tuple(entities))).examples
    found = [[Found(*chunk, 0.9) for chunk in features.bio.chunks(e.tags)] for e in examples]
    spans = [
        (example.spans[entity.first][0], example.spans[entity.stop - 1][1])
        for example, some in zip(examples, repairs.repaired(examples, found, False), strict=True)
        for entity in some
    ]
    for start, end in reversed(spans):
        text = f"{text[:start]}<{text[start:end]}>{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("She had <COVID>-19 twice.", "She had <COVID-19> twice."),
        ("She had <asthma> - 19 times.", "She had <asthma> - 19 times."),
        ("It was <poly(ADP>-ribose) too.", "It was <poly(ADP-ribose)> too."),
        ("It was (<S)-ketamine> too.", "It was <(S)-ketamine> too."),
        ("It was <gout (> a b c d e f) too.", "It was <gout> ( a b c d e f) too."),
        ("It was <gout (in> <a> toe) too.", "It was <gout> (in <a> toe) too."),
        (
            "<Wilson disease> (WD) is rare. WD kills.",
            "<Wilson disease> (<WD>) is rare. <WD> kills.",
        ),
        ("The <cancer> gene (CG) is rare. CG acts.", "The <cancer> gene (CG) is rare. CG acts."),
        ("A wet dog (<WD>) ran. <WD> sat. WD ate.", "A wet dog (<WD>) ran. <WD> sat. <WD> ate."),
        ("<Wet dog> (<WD>) ran. <Bad WD> sat.", "<Wet dog> (<WD>) ran. <Bad WD> sat."),
    ],
)
def test_repairs(before, after):
    assert repaired(before) == after


@st.composite
def flat(draw, length=12):
    """Entities that do not overlap."""
    edges = sorted(draw(st.sets(st.integers(0, length))))
    pairs = zip(edges, edges[1:], strict=False)
    return [Found(first, stop, "x", 0.5) for first, stop in pairs if draw(st.booleans())]


@given(st.lists(st.sampled_from("( ) [ ] Ab AB b - 1".split()), min_size=12, max_size=12), flat())
def test_repaired_entities_do_not_overlap_and_their_brackets_are_closed(words, found):
    example = features.Example([(2 * n, 2 * n + 1) for n in range(12)], words, [], [])
    edges = repairs._with_mended_edges(example, found)
    for entity in edges:
        inside = words[entity.first : entity.stop]
        assert (inside.count("("), inside.count("[")) == (inside.count(")"), inside.count("]"))
    for some in (edges, *repairs.repaired([example], [found], False)):
        tokens = [token for entity in some for token in range(entity.first, entity.stop)]
        assert tokens == sorted(set(tokens))


@given(flat(), flat())
def test_two_levels_keep_the_outer_entities_and_just_the_inner_ones_that_fit(outer, inner):
    def tokens(entity):
        return set(range(entity.first, entity.stop))

    fitting = [
        entity
        for entity in inner
        if all(tokens(entity) < tokens(o) or not tokens(entity) & tokens(o) for o in outer)
    ]
    assert sorted(nesting.merged(outer, inner)) == sorted(outer + fitting)


def test_a_users_nested_entities_are_learned_stored_and_found(tmp_path, biorepro):
    def document(n, animal, part):
        text = f"We sampled the {animal} {part} on day {n}."
        outer = Entity("T1", "Part", ((15, 16 + len(animal + part)),))
        return Document(str(n), text, (outer, Entity("T2", "Animal", ((15, 15 + len(animal)),))))

    animals, parts = ["pig", "cow", "hen", "rat"], ["gut", "skin", "liver"]
    corpus = [document(n, animals[n % 4], parts[n % 3]) for n in range(60)]
    writing.write(corpus, "jsonl", tmp_path / "in.jsonl")
    options = ["--preset=tuned", "--epochs=5", "--set=batch=4,members=2", "--out", tmp_path / "m"]
    trained = biorepro("train", "ner", tmp_path / "in.jsonl", *options)
    assert "cannot be learned" not in trained.stderr
    tagged = biorepro(
        "tag", "-", "--model", tmp_path / "m", stdin="We sampled the pig liver on day 9."
    )
    found = [(entity["type"], entity["text"]) for entity in json.loads(tagged.stdout)["entities"]]
    assert found == [("Part", "pig liver"), ("Animal", "pig")]
    model = storage.load(tmp_path / "m")
    assert (model.types, len(model.networks)) == ({"Part", "Animal"}, 4)
    assert model.calibration != Calibration()


def test_a_flat_corpus_gets_no_second_level():
    assert not nesting.is_nested(features.examples_of(map(PREPARE, samples.notes().train)))
    assert nesting.is_nested(features.examples_of(map(PREPARE, written.train(1, nested=True))))


def test_recasing_changes_a_share_of_the_sentences_and_only_their_case():
    examples = PREPARE(Document("a", "The BRCA1 gene acts.")).examples * 1000
    changed = recased(examples, 0.3, np.random.default_rng(0))
    assert sum(a != b for a, b in zip(examples, changed, strict=True)) == pytest.approx(300, abs=45)
    assert {" ".join(example.words) for example in changed} == {
        "The BRCA1 gene acts .",
        "the brca1 gene acts .",
        "THE BRCA1 GENE ACTS .",
        "The BRCA1 Gene Acts .",
    }
    assert {replace(e, words=()) == replace(examples[0], words=()) for e in changed} == {True}


def test_a_student_learns_what_only_its_silver_text_shows():
    notes = samples.notes().train
    gold = [with_entities(d, (e for e in d.entities if e.type != "Drug")) for d in notes[:2]]
    settings = replace(taggers.STUDENT, epochs=4, batch=4)
    recipe = StudentRecipe(settings, silver=features.examples_of(map(PREPARE, notes * 6)))
    prepared = list(map(recipe.prepare, gold))
    student = training.fit(recipe, prepared, prepared, 0).model
    assert student.types == {"Disease", "Drug"}
    assert student.evaluate([student.prepare(d) for d in ner.only("Drug", notes)]).recall > 50
    seen = {word.lower() for e in features.examples_of(prepared) for word in e.words}
    assert {word for word in student.network.known.words.symbols if word.isalpha()} <= seen


def test_a_listed_name_replaces_the_labels_inside_it_and_yields_to_any_other():
    text = "Cystic fibrosis, severe gout, COVID-19 and a goutweed. The hearing aids."
    given = Entity("T1", "x", ((7, 15),)), Entity("T2", "x", ((17, 28),))
    names = Names("x", ["cystic fibrosis", "gout", "COVID-19", "AIDS"])
    marked = names.marked(Document("a", text, given))
    assert sorted(map(marked.mention, marked.entities)) == [
        "COVID-19",
        "Cystic fibrosis",
        "severe gout",
    ]


def test_the_unlabelled_text_that_is_chosen_is_like_the_corpus():
    near = [Document("", f"Listeria grew in cheese number {n}.") for n in range(30)]
    far = [Document("", f"The trial enrolled adults at centre {n}.") for n in range(300)]
    chosen = Pool(far + near).like([Document("", "Salmonella grew in cheese.")], words=40)
    assert 7 <= len(chosen) <= 9
    assert {document.text for document in chosen} <= {document.text for document in near}
    assert Pool([]).like(near, 40) == []
