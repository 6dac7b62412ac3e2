"""Training the bundled taggers: an ensemble labels PubMed text, and one network learns from it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from cwblstm.features import examples_of
from cwblstm.tagger import Tagger
from cwblstm.tuned.distillation import StudentRecipe
from cwblstm.tuned.settings import TunedSettings
from cwblstm.tuned.training import TunedRecipe
from experiments.building.names import Names
from experiments.building.unlabelled import Pool
from experiments.corpora import bb, ner, written
from preprocessing.document import Document
from preprocessing.messages import say
from preprocessing.splits import Documents, Fold, folds, hold_out
from theano_backend.epochs import Epoch, last_epoch

SEED = 0
TEACHER = TunedSettings(recased=0.15, repairs=True)
STUDENT = replace(
    TEACHER,
    architecture=replace(TEACHER.architecture, pos=False),
    epochs=12,
    dropout=0.3,
    recased=0.3,
    members=1,
)
_LEAST_CONFIDENCE = 0.4  # An entity raises F only if its chance of being right is above F / 2.
_DOCUMENTS_AT_ONCE = 200


class Plan(NamedTuple):
    """What a bundled tagger learns from.

    documents: gives those to train on, and those on which confidences are calibrated.
    silver_words: how much unlabelled text the ensemble labels.
    refit: whether, once calibrated, it is trained again on both, as a small corpus needs.
    knows_diseases: whether the student is also shown our list of well-known diseases.
    """

    documents: Callable[[], Fold]
    teacher_epochs: int
    silver_words: int
    refit: bool = False
    knows_diseases: bool = False


def _bc5cdr(kind: str) -> Fold:
    """Train and four fifths of dev, and the rest of dev."""
    train, dev, _ = ner.bc5cdr()
    more, held_out = hold_out(dev)
    return Fold(ner.only(kind, train + more), ner.only(kind, held_out))


def _diseases() -> Fold:
    ncbi, bc5cdr = ner.ncbi(), _bc5cdr("Disease")
    return Fold(ncbi.train + bc5cdr.train, ncbi.dev + bc5cdr.held_out)


def _biotopes() -> Fold:
    corpus = bb.with_entities_to_find_2019("train")
    train, held_out = folds(corpus, 5, article_of=bb.article_2019)[0]
    return Fold(train + written.train(fillings=1, nested=True), held_out)


PLANS = {
    "disease": Plan(_diseases, 14, 2_400_000, knows_diseases=True),
    "chemical": Plan(lambda: _bc5cdr("Chemical"), 14, 2_400_000),
    "drug": Plan(lambda: folds(ner.ddi().train, 10)[0], 16, 1_800_000),
    "clinical": Plan(lambda: hold_out(ner.mtsamples().train), 25, 600_000, refit=True),
    "biotope": Plan(_biotopes, 25, 600_000, refit=True),
}


def _watch(epoch: Epoch) -> None:
    say(f"Epoch {epoch.number}: loss {epoch.loss:.3f}")


def trained(recipe: TunedRecipe, documents: Sequence[Document]) -> Tagger:
    """Train for all of the recipe's epochs."""
    examples = examples_of(map(recipe.prepare, documents))
    first = last_epoch(recipe.epochs(examples, SEED), _watch).model
    return recipe.finish(first, examples, SEED, _watch)


def labelled(teacher: Tagger, documents: Sequence[Document]) -> list[Document]:
    starts = range(0, len(documents), _DOCUMENTS_AT_ONCE)
    parts = (documents[first : first + _DOCUMENTS_AT_ONCE] for first in starts)
    return list(chain.from_iterable(map(teacher.annotate, parts)))


def taught(plan: Plan, documents: Documents, silver: Sequence[Document]) -> Tagger:
    """The student of a corpus and of its ensemble's labels."""
    if plan.knows_diseases:
        documents += written.diseases()
        listed = Names("Disease", written.names()["Disease"])
        silver = list(map(listed.marked, silver))
    epochs = STUDENT.epochs if silver else plan.teacher_epochs
    recipe = StudentRecipe(replace(STUDENT, epochs=epochs))
    return trained(replace(recipe, silver=examples_of(map(recipe.prepare, silver))), documents)


def _distilled(plan: Plan, documents: Documents, pool: Pool) -> Tagger:
    if silver := pool.like(documents, plan.silver_words):
        teacher = trained(TunedRecipe(replace(TEACHER, epochs=plan.teacher_epochs)), documents)
        silver = labelled(teacher, silver)
    return taught(plan, documents, silver)


def calibrated(tagger: Tagger, judge: Tagger, held_out: Documents) -> Tagger:
    """The tagger, with confidences that are scaled by how `judge` does on `held_out`."""
    recipe = TunedRecipe(STUDENT)
    scaled = recipe.calibrated(tagger, judge, list(map(recipe.prepare, held_out)))
    return replace(scaled, least_confidence=_LEAST_CONFIDENCE)


def build(name: str, pool: Pool) -> Tagger:
    plan = PLANS[name]
    train, held_out = plan.documents()
    judge = _distilled(plan, train, pool)
    tagger = _distilled(plan, train + held_out, pool) if plan.refit else judge
    return calibrated(tagger, judge, held_out)
