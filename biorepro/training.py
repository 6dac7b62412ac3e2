"""Training a model on a user's corpus: what is checked before, and what is said after."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from bgru_attention import presets as linker_presets
from bgru_attention import schema
from bgru_attention import storage as linker_storage
from bgru_attention import training as linker_training
from bgru_attention.candidates import candidates, parsed
from bgru_attention.linker import Linker
from biorepro.sources import Corpus, Place, Reading, name_of
from cwblstm import presets as tagger_presets
from cwblstm import storage as tagger_storage
from cwblstm import training as tagger_training
from cwblstm.features import examples_of
from cwblstm.tagger import Tagger
from preprocessing import archives, files, outputs
from preprocessing.document import Document, with_entities
from preprocessing.errors import InputError
from preprocessing.formats.writing import FORMAT_ENDINGS
from preprocessing.ledger import Ledger
from preprocessing.messages import say
from preprocessing.splits import at_least_five, hold_out
from preprocessing.vectors import table
from theano_backend.epochs import Epoch

_LINKER_EPOCHS = 5  # The most that the paper tries.
_LEAST_F = 1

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


def train_tagger(request: Request) -> Trained:
    recipe = _preset(tagger_presets.PRESETS, request)
    train, dev = _read(request, tagger_storage.KIND, "entities")
    recipe = recipe.with_settings(epochs=request.epochs or recipe.settings.epochs)
    entities = sum(len(document.entities) for document in train)
    prepared = list(map(recipe.prepare, train if dev else _splittable(train, request, "entities")))
    kept = sum(len(document.expressible()) for document in prepared)
    _count_losses(
        request, kept, entities, "entities", "are nested, discontinuous or off token edges"
    )
    if request.vectors:
        recipe = recipe.with_settings(vectors=str(request.vectors.absolute()))
        words = (word for example in examples_of(prepared) for word in example.words)
        table.check_coverage(recipe.settings.vectors, words)
    picking = list(map(recipe.prepare, dev))
    with _diverging(request):
        best = tagger_training.fit(recipe, prepared, picking, request.seed, _progress())
    return _finish(request, best, best.model.evaluate(picking or prepared).f1)


def train_linker(request: Request) -> Trained:
    if request.vectors:
        raise InputError("a relation model reads the bundled word vectors; leave out `vectors`")
    recipe = _preset(linker_presets.PRESETS, request)
    train, dev = _read(request, linker_storage.KIND, "relations")
    recipe = recipe.with_settings(
        epochs=request.epochs or max(recipe.settings.epochs, _LINKER_EPOCHS)
    )
    relations = len({(d.id, r.type, r.source, r.target) for d in train for r in d.relations})
    kinds = schema.of(train)
    train = list(map(parsed, train if dev else _splittable(train, request, "relations")))
    kept = sum(bool(candidate.label) for candidate in candidates(train, kinds))
    _count_losses(request, kept, relations, "relations", "cross sentences or share their pair")
    watch = _progress()
    with _diverging(request):
        if not dev:
            rest, held = hold_out(train)
            found = recipe.examples(rest, kinds)
            if not any(candidate.label for candidate in found):
                raise InputError(f"{request.name} is too small to split, so give --dev")
            picked = linker_training.pick_epoch(
                recipe.epochs(found, kinds, request.seed), held, watch
            )
            recipe = recipe.with_settings(epochs=picked.number)
        best = linker_training.fit(recipe, train, request.seed, kinds, dev, watch)
    return _finish(request, best, best.model.evaluate(dev or train).f1)


def _preset(presets: dict[str, Any], request: Request) -> Any:
    if request.preset not in presets:
        raise InputError(f"{request.preset}: the preset is {' or '.join(presets)}")
    if request.epochs is not None and request.epochs < 1:
        raise InputError("a model needs one epoch or more")
    return presets[request.preset]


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
    dev = [] if request.dev is None else request.reading.documents(request.dev)
    if request.dev is not None and learned.isdisjoint(_types(dev, what)):
        wanted = ", ".join(sorted(learned))
        raise InputError(f"{name_of(request.dev, 'dev')} holds no {what} of the types {wanted}")
    if not request.types:
        return train, dev
    with Ledger() as ledger:
        return _only(train, what, learned, ledger), _only(dev, what, learned, ledger)


def _types(documents: Sequence[Document], what: Annotations) -> frozenset[str]:
    return frozenset(item.type for document in documents for item in getattr(document, what))


def _only(
    documents: Sequence[Document], what: Annotations, types: frozenset[str], ledger: Ledger
) -> list[Document]:
    narrowed = []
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


def _count_losses(request: Request, kept: int, total: int, what: str, cause: str) -> None:
    lost = max(total - kept, 0)
    if lost > total / 2:
        raise InputError(
            f"{request.name}: {lost:,} of its {total:,} {what} {cause}, so the model could not "
            "learn them; choose types that it can learn with --types"
        )
    with Ledger() as ledger:
        ledger.note(f"{what.capitalize()} that cannot be learned, since they {cause}", count=lost)


@contextmanager
def _diverging(request: Request) -> Iterator[None]:
    try:
        yield
    except FloatingPointError as error:
        raise InputError(
            f"{request.name}: training diverged, since {error}; try another --seed"
        ) from None


def _progress() -> Callable[[Epoch], None]:
    """An epoch's F is not shown: it is of a network that may not be the one that is saved."""
    best = 0.0

    def watch(epoch: Epoch) -> None:
        nonlocal best
        improved = (epoch.dev_f1 or 0) > best
        best = max(best, epoch.dev_f1 or 0)
        say(f"Epoch {epoch.number}: loss {epoch.loss:.3f}{', the best so far' if improved else ''}")

    return watch


def _finish(request: Request, best: Epoch[Tagger] | Epoch[Linker], f1: float) -> Trained:
    trained = Trained(best.model, best.number, f1, "training" if request.dev is None else "dev")
    if f1 < _LEAST_F:
        raise InputError(
            f"{request.name}: nothing was learned (F {f1:.2f} on the {trained.scored_on} data), "
            "so no model was written; give more --epochs, or more annotated text"
        )
    if request.out:
        trained.save(request.out)
    return trained
