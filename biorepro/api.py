"""The functions of `import biorepro`. Each imports what it needs when it runs, to start quickly."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Union, overload

from biorepro.sources import Corpus, Place, Reading, as_documents
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import writing
from preprocessing.ledger import Ledger

if TYPE_CHECKING:
    from bgru_attention.linker import Linker
    from biorepro.pipeline import Pipeline
    from biorepro.scoring import Score
    from biorepro.training import Trained
    from cwblstm.tagger import Tagger

Text = str | Document
# Any iterable will do. These are listed since a str is itself an iterable of strings.
Texts = list[str] | tuple[Text, ...] | Iterator[Text] | Iterable[Document]
AnyTagger = Union[Place, "Tagger"]
AnyLinker = Union[Place, "Linker"]
Taggers = Union[AnyTagger, list[AnyTagger], tuple[AnyTagger, ...]]  # noqa: UP007


def read(
    path: Place, format: str | None = None, *, skip_mismatches: bool = False
) -> list[Document]:
    """Read the documents in a file, a folder or a zip. `format` overrides the files' endings."""
    return Reading(format, skip_mismatches).documents(path)


def write(
    documents: Document | Iterable[Document],
    path: Place,
    format: str | None = None,
    *,
    force: bool = False,
) -> None:
    """Write documents in `format`, or in the one that the path's ending picks.

    In a folder, an existing file is changed only with `force`.
    """
    out = Path(path)
    some = [documents] if isinstance(documents, Document) else documents
    with Ledger() as ledger:
        writing.write(some, writing.choose_format(format, out), out, ledger, force)


def _apply(
    pipeline: "Pipeline", texts: Text | Iterable[Text], jobs: int
) -> Document | list[Document]:
    def annotated(some: Iterable[Text]) -> Iterator[Document]:
        with Ledger() as ledger:
            yield from pipeline.annotate(as_documents(some), ledger, jobs)

    if isinstance(texts, PathLike):
        raise TypeError("this takes texts or documents; read a file with biorepro.read first")
    if isinstance(texts, str | Document):
        [document] = annotated([texts])
        return document
    return list(annotated(texts))


@overload
def tag(
    texts: Text, model: Taggers = ..., *, jobs: int = ..., min_confidence: float = ...
) -> Document: ...
@overload
def tag(
    texts: Texts, model: Taggers = ..., *, jobs: int = ..., min_confidence: float = ...
) -> list[Document]: ...
def tag(
    texts: Text | Texts, model: Taggers = "disease", *, jobs: int = 1, min_confidence: float = 0
) -> Document | list[Document]:
    """Find the entities in a text or a document, or in each of many.

    `model` is a bundled tagger's name, a model file or a trained tagger, or a list of these.
    """
    from biorepro.pipeline import Pipeline

    several = model if isinstance(model, list | tuple) else [model]
    return _apply(Pipeline.for_tagging(several).at_least(min_confidence), texts, jobs)


@overload
def relate(
    texts: Text,
    model: AnyLinker | None = ...,
    entities: AnyTagger | None = ...,
    *,
    jobs: int = ...,
    min_confidence: float = ...,
) -> Document: ...
@overload
def relate(
    texts: Texts,
    model: AnyLinker | None = ...,
    entities: AnyTagger | None = ...,
    *,
    jobs: int = ...,
    min_confidence: float = ...,
) -> list[Document]: ...
def relate(
    texts: Text | Texts,
    model: AnyLinker | None = None,
    entities: AnyTagger | None = None,
    *,
    jobs: int = 1,
    min_confidence: float = 0,
) -> Document | list[Document]:
    """Find where bacteria live, or another model's relations, in a text or in each of many.

    A document's own entities are linked, unless `entities` names a tagger to find them afresh.
    Without `model`, those of raw text are found by `biotope`.
    """
    from biorepro.pipeline import Pipeline

    return _apply(Pipeline.for_relating(model, entities).at_least(min_confidence), texts, jobs)


def train(
    task: Literal["ner", "relations"],
    corpus: Corpus,
    out: Place | None = None,
    *,
    dev: Corpus | None = None,
    preset: Literal["paper", "tuned"] = "paper",
    epochs: int | None = None,
    seed: int = 0,
    types: Collection[str] = (),
    vectors: Place | None = None,
    settings: Mapping[str, object] | None = None,
    format: str | None = None,
    skip_mismatches: bool = False,
) -> "Trained":
    """Train a tagger or a relation model on a corpus's path or its documents, and save it to `out`.

    `dev` picks the epoch, up to `epochs`. `types` limits what is learned. `vectors` is a file of
    word vectors, for a tagger. `settings` changes the preset's, as `--set` does.
    """
    from biorepro import training

    request = training.Request(
        corpus=corpus,
        dev=dev,
        out=Path(out) if out else None,
        preset=preset,
        epochs=epochs,
        seed=seed,
        types=frozenset([types] if isinstance(types, str) else types),
        vectors=Path(vectors) if vectors else None,
        reading=Reading(format, skip_mismatches),
        changes=settings or {},
    )
    plan = training.plan(task, request)
    trained = plan.train(seed)
    plan.keep(trained)
    return trained


def score(
    gold: Corpus,
    predictions: Corpus,
    task: Literal["entities", "relations", "bb"] = "entities",
    *,
    ignore_types: bool = False,
    format: str | None = None,
    skip_mismatches: bool = False,
) -> "Score":
    """Score predictions against gold annotations. Each is a corpus's path, or its documents.

    Entities must match in span and type, and relations in type and in both entities. `bb` is
    the official score of Lives_In events.
    """
    from biorepro import scoring

    if task not in ("entities", "relations", "bb"):
        raise InputError(f"{task}: the task is entities, relations or bb")
    judge = scoring.Judge(gold, Reading(format, skip_mismatches), ignore_types)
    scorers = {"entities": judge.entities, "relations": judge.relations, "bb": judge.events}
    return scorers[task](predictions)
