"""Training a model on a user's corpus: what is checked before, and what is said after."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from bgru_attention import candidates, schema
from bgru_attention import presets as linker_presets
from bgru_attention import storage as linker_storage
from bgru_attention import training as linker_training
from biorepro.sources import Corpus, Place, Reading, name_of
from cwblstm import features
from cwblstm import presets as tagger_presets
from cwblstm import storage as tagger_storage
from cwblstm import training as tagger_training
from cwblstm.tagger import Tagger
from preprocessing import archives, files, outputs, settings
from preprocessing.document import Document, with_entities
from preprocessing.errors import InputError
from preprocessing.formats.writing import FORMAT_ENDINGS
from preprocessing.ledger import Ledger
from preprocessing.messages import say
from preprocessing.settings import Changes
from preprocessing.splits import at_least_five, hold_out
from preprocessing.vectors import table
from theano_backend.epochs import Epoch

_LINKER_EPOCHS = 5  # The most that the paper tries.
_LEAST_F = 1
_CHOOSE_TYPES = "choose types that it can learn with --types"
_FOR_NESTING = ", or give --preset tuned, which learns nested entities"

Annotations = Literal["entities", "relations"]


@dataclass(frozen=True)
class Request:
    """The arguments of `biorepro.train`."""

    corpus: Corpus
    dev: Corpus | None
    out: Path | None
    preset: str
    epochs: int | None
    seed: int
    types: frozenset[str]
    vectors: Path | None
    reading: Reading
    changes: Changes

    @property
    def name(self) -> str:
        return name_of(self.corpus, "the corpus")


@dataclass(frozen=True)
class Trained:
    """A model, its number of epochs, and its own F on `dev` or on its `training` data."""

    model: Any
    epoch: int
    f1: float
    scored_on: Literal["dev", "training"]

    def save(self, path: Place) -> None:
        storage: Any = tagger_storage if isinstance(self.model, Tagger) else linker_storage
        _check_model_path(Path(path), storage.KIND)
        storage.save(self.model, Path(path))

    def __str__(self) -> str:
        if self.scored_on == "dev":
            return f"epoch {self.epoch}, dev F {self.f1:.2f}"
        return (
            f"epoch {self.epoch}, F {self.f1:.2f} on its own training data. "
            "For a score on other text, give --dev"
        )


@dataclass(frozen=True)
class Plan:
    """A request whose corpora have been read and checked. `fit` trains a model from a seed.

    `documents` are all that training reads.
    """

    request: Request
    what: Annotations
    documents: Sequence[Document]
    fit: Callable[[int], tuple[Epoch, float]]

    def train(self, seed: int) -> Trained:
        try:
            best, f1 = self.fit(seed)
        except FloatingPointError as error:
            raise InputError(
                f"{self.request.name}: training diverged, since {error}; try another --seed"
            ) from None
        scored_on: Any = "training" if self.request.dev is None else "dev"
        return Trained(best.model, best.number, f1, scored_on)

    def keep(self, trained: Trained) -> None:
        """Save a model, if the request has a place for it. Refuse one that learned nothing."""
        if trained.f1 < _LEAST_F:
            raise InputError(
                f"{self.request.name}: nothing was learned (F {trained.f1:.2f} on the "
                f"{trained.scored_on} data), so no model was written; give more --epochs, or more "
                "annotated text"
            )
        if self.request.out:
            trained.save(self.request.out)


def plan(task: str, request: Request) -> Plan:
    if task not in ("ner", "relations"):
        raise InputError(f"{task}: the task is ner or relations")
    return _plan_tagger(request) if task == "ner" else _plan_linker(request)


def _plan_tagger(request: Request) -> Plan:
    recipe = _recipe(tagger_presets.PRESETS, request, "this tagger")
    train, dev = _read(request, tagger_storage.KIND, "entities")
    prepared = list(map(recipe.prepare, train if dev else _splittable(train, request, "entities")))
    nested = recipe.learns_nesting(features.examples_of(prepared))
    remedy = _CHOOSE_TYPES + (_FOR_NESTING if request.preset == "paper" else "")
    features.count_losses(prepared, request.name, remedy, nested)
    if request.vectors:
        recipe = recipe.with_settings(vectors=str(request.vectors.absolute()))
        words = (word for example in features.examples_of(prepared) for word in example.words)
        table.check_coverage(recipe.settings.vectors, words)
    picking = list(map(recipe.prepare, dev))

    def fit(seed: int) -> tuple[Epoch, float]:
        best = tagger_training.fit(recipe, prepared, picking, seed, _progress())
        return best, best.model.evaluate(picking or prepared).f1

    return Plan(request, "entities", [*train, *dev], fit)


def _plan_linker(request: Request) -> Plan:
    if request.vectors:
        raise InputError("a relation model reads the bundled word vectors; leave out `vectors`")
    recipe = _recipe(linker_presets.PRESETS, request, "this relation model", _LINKER_EPOCHS)
    whole, dev = _read(request, linker_storage.KIND, "relations")
    kinds = schema.of(whole)
    train = list(map(candidates.parsed, whole if dev else _splittable(whole, request, "relations")))
    candidates.count_losses(train, kinds, request.name, _CHOOSE_TYPES)
    rest, held = hold_out(train)
    fitting = [] if dev else recipe.examples(rest, kinds)
    if not (dev or any(candidate.label for candidate in fitting)):
        raise InputError(f"{request.name} is too small to split, so give --dev")

    def fit(seed: int) -> tuple[Epoch, float]:
        watch, shortened = _progress(), recipe
        if not dev:
            picked = linker_training.pick_epoch(recipe.epochs(fitting, kinds, seed), held, watch)
            shortened = recipe.with_settings(epochs=picked.number)
        best = linker_training.fit(shortened, train, seed, kinds, dev, watch)
        trial = (best.model, dev) if dev else (picked.model, held)
        best = replace(best, model=recipe.calibrated(best.model, [trial]))
        return best, best.model.evaluate(dev or train).f1

    return Plan(request, "relations", [*whole, *dev], fit)


def _recipe(presets: dict[str, Any], request: Request, what: str, least_epochs: int = 1) -> Any:
    """The preset, with the request's changes. Its own epochs are raised to `least_epochs`."""
    if request.preset not in presets:
        raise InputError(f"{request.preset}: the preset is {' or '.join(presets)}")
    if request.epochs is not None and request.epochs < 1:
        raise InputError("a model needs one epoch or more")
    for key in ("epochs", "vectors"):
        if getattr(request, key) and key in request.changes:
            raise InputError(f"give either --{key} or --set {key}, not both")
    recipe = presets[request.preset]
    recipe = recipe.with_settings(
        epochs=request.epochs or max(recipe.settings.epochs, least_epochs)
    )
    changed = settings.changed(recipe.settings, request.changes)
    known = settings.values(changed).keys()
    settings.check_keys(request.changes, known, known - changed.idle(), what)
    return replace(recipe, settings=changed)


def read_held_out(plan: Plan, corpus: Corpus, name: str) -> list[Document]:
    """A test set, with only the types that are to be learned if the request names some."""
    return _held_out(plan.request, corpus, name, plan.what, _types(plan.documents, plan.what))


def _held_out(
    request: Request, corpus: Corpus, name: str, what: Annotations, learned: frozenset[str]
) -> list[Document]:
    documents = request.reading.documents(corpus)
    if learned.isdisjoint(_types(documents, what)):
        raise InputError(f"{name} holds no {what} of the types {', '.join(sorted(learned))}")
    return _only(documents, what, learned) if request.types else documents


def _check_model_path(out: Path, kind: str) -> None:
    outputs.check_writable(out)
    outputs.check_kind(out, archives.described(kind))
    if files.compression(out) or files.suffix(out) in FORMAT_ENDINGS:
        raise InputError(f"{out}: that ending is for documents; end a model's name in .model")


def _read(request: Request, kind: str, what: Annotations) -> tuple[list[Document], list[Document]]:
    """The documents to train on and those of dev, with only the types that are to be learned."""
    if request.out:
        given = (request.corpus, request.dev, request.vectors)
        inputs = [Path(path) for path in given if isinstance(path, str | PathLike)]
        outputs.check_apart(request.out, inputs, force=True)  # Only a model is ever replaced.
        _check_model_path(request.out, kind)
    train = request.reading.documents(request.corpus)
    present = _types(train, what)
    if not present:
        raise InputError(f"{request.name} holds no {what}")
    if unknown := request.types - present:
        listed = ", ".join(sorted(present))
        raise InputError(f"{request.name} has no type {min(unknown)}; its {what} are {listed}")
    learned = request.types or present
    if request.types:
        train = _only(train, what, learned)
    if request.dev is None:
        return train, []
    return train, _held_out(request, request.dev, name_of(request.dev, "dev"), what, learned)


def _types(documents: Sequence[Document], what: Annotations) -> frozenset[str]:
    return frozenset(item.type for document in documents for item in getattr(document, what))


def _only(
    documents: Sequence[Document], what: Annotations, types: frozenset[str]
) -> list[Document]:
    narrowed = []
    with Ledger() as ledger:
        for document in documents:
            for item in getattr(document, what):
                ledger.note(f"Skipped {what} of other types", item.type, item.type not in types)
            kept = tuple(item for item in getattr(document, what) if item.type in types)
            is_tagger = what == "entities"
            narrowed.append(
                with_entities(document, kept) if is_tagger else replace(document, relations=kept)
            )
    return narrowed


def _splittable(documents: list[Document], request: Request, what: Annotations) -> list[Document]:
    """The documents or their sentences, of which a fifth can be held out."""
    documents = list(at_least_five(documents))
    if _types(documents, what) and not all(_types(part, what) for part in hold_out(documents)):
        raise InputError(
            f"{request.name} is too small to split, so give --dev: a part has no {what}"
        )
    return documents


def _progress() -> Callable[[Epoch], None]:
    """An epoch's F is not shown: it is of a network that may not be the one that is saved."""
    best = 0.0

    def watch(epoch: Epoch) -> None:
        nonlocal best
        improved = (epoch.dev_f1 or 0) > best
        best = max(best, epoch.dev_f1 or 0)
        say(f"Epoch {epoch.number}: loss {epoch.loss:.3f}{', the best so far' if improved else ''}")

    return watch
