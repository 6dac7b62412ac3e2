"""Reading any corpus: a file, a folder, a zip or a pipe, in whichever formats it holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from preprocessing import files, folders, outputs, pipes
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import i2b2, recognition, standoff
from preprocessing.formats.registry import PAIRED, READERS
from preprocessing.ledger import Ledger

_ANNOTATIONS = (*standoff.ENDINGS, ".con")
_PAPERWORK = ("README", "LICENSE", "LICENCE")
_OWN_OUTPUT = "Skipped files that this command writes"


def read(
    path: files.Stored,
    ledger: Ledger | None = None,
    form: str | None = None,
    out: Path | None = None,
) -> Iterator[Document]:
    """Stream the documents at `path`. All that is not read is noted in the ledger.

    `form` overrides the files' endings. `out` is where the caller writes, which is never read.
    """
    ledger = ledger or Ledger()
    if form not in (None, *READERS, *PAIRED):
        raise InputError(f"{form}: no such format; we read {', '.join([*READERS, *PAIRED])}")
    if isinstance(path, Path) and pipes.is_stream(path):
        if form in PAIRED:
            raise InputError(f"{form} has several files a document; give their folder, not a pipe")
        with pipes.opened(path) as pipe:
            yield from READERS[form or recognition.recognise(pipe)].read(pipe, ledger)
        return
    found = folders.walk(path, ledger)
    if found == [path]:
        yield from _read_named(path, form, ledger)
    else:
        yield from _read_folder(path, _without_output(path, found, out, ledger), form, ledger)


def _read_named(file: files.Stored, form: str | None, ledger: Ledger) -> Iterator[Document]:
    if isinstance(file, Path) and outputs.is_standard_stream(file):
        raise InputError(f"{file}: is this command's output too; write to another file")
    corpus = _Corpus(_with_companions(file) if form in (None, *PAIRED) else [file], form)
    for orphan in corpus.orphans():
        raise orphan
    for each in corpus.sources:
        yield from corpus.read(each, ledger)


def _read_folder(
    folder: files.Stored, found: Sequence[files.Stored], form: str | None, ledger: Ledger
) -> Iterator[Document]:
    corpus = _Corpus(found, form)
    for orphan in corpus.orphans():
        ledger.fail(orphan)
    sizes = []
    for file in corpus.sources:
        if reason := corpus.reason_to_skip(file):
            ledger.note(f"Skipped {reason}", file.name)
        else:
            sizes.append((file, _size(file)))
    if not sizes:
        packed = any(files.suffix(file) in (".tar", ".tgz", ".zip") for file in found)
        remedy = "unpack its archives first" if packed else "name their format with --from"
        raise InputError(f"{folder}: no file here has an ending that we read; {remedy}")
    for file, size in sizes:
        try:
            if not size and _size(file):  # As when the output is piped to `tee` in this folder.
                ledger.note(_OWN_OUTPUT, file.name)
            else:
                yield from corpus.read(file, ledger)
        except InputError as error:
            ledger.fail(error)
        except OSError as error:
            ledger.fail(InputError(f"{file}: {error.strerror or error}"))


def _size(file: files.Stored) -> int:
    return file.stat().st_size if isinstance(file, Path) else 1


def _without_output(
    folder: files.Stored, found: Sequence[files.Stored], out: Path | None, ledger: Ledger
) -> list[files.Stored]:
    """Leave out what the command writes: by redirection, or in an `out` below the folder."""
    if not isinstance(folder, Path):
        return list(found)
    inner = out.resolve() if out and out.resolve().is_relative_to(folder.resolve()) else None
    kept = []
    for file in found:
        if isinstance(file, Path) and (
            outputs.is_standard_stream(file) or (inner and file.resolve().is_relative_to(inner))
        ):
            ledger.note(_OWN_OUTPUT, file.name)
        else:
            kept.append(file)
    return kept


def _with_companions(file: files.Stored) -> list[files.Stored]:
    """A text or an annotation file, with the others of the same name beside it."""
    paired = (".txt", *_ANNOTATIONS)
    if not isinstance(file, Path) or files.suffix(file) not in paired:
        return [file]
    others = (file.with_name(files.stem(file) + end) for end in paired if end != files.suffix(file))
    return [file, *(other for other in others if other.is_file())]


def _place(file: files.File) -> tuple[str, str]:
    """A file's folder and its stem, which a text shares with its standoff files."""
    return str(file)[: -len(file.name)], files.stem(file)


class _Corpus:
    """Some files, with each text's annotations paired up. `sources` are those with text."""

    def __init__(self, found: Sequence[files.Stored], form: str | None) -> None:
        self._form = None if form in PAIRED else form
        self._standoff: dict[tuple[str, str], list[files.File]] = defaultdict(list)
        self._concepts: dict[str, files.File] = {}  # i2b2 keeps them in a folder of their own.
        self.sources = []
        for file in found:
            ending = files.suffix(file)
            if self._form or ending not in _ANNOTATIONS:
                self.sources.append(file)
            elif ending != ".con":
                self._standoff[_place(file)].append(file)
            elif (other := self._concepts.setdefault(files.stem(file), file)) is not file:
                raise InputError(f"{file}: {other} has the same name")

    def orphans(self) -> Iterator[InputError]:
        """An error for each file of annotations whose text is missing."""
        texts = {_place(file) for file in self.sources if files.suffix(file) == ".txt"}
        for place, annotations in self._standoff.items():
            if place not in texts:
                yield InputError(f"{annotations[0]}: its text, {place[1]}.txt, is not beside it")
        for name in sorted(self._concepts.keys() - {stem for _, stem in texts}):
            file = self._concepts[name]
            yield InputError(f"{file}: there is no {name}.txt; give the folder that holds both")

    def reason_to_skip(self, file: files.Stored) -> str | None:
        """Why a file in a folder is not read, if it is not."""
        folder, stem = _place(file)
        is_text = files.suffix(file) == ".txt"
        if is_text and ((folder, stem) in self._standoff or stem in self._concepts):
            return None
        if stem.upper() in _PAPERWORK:
            return "READMEs and licences"
        if is_text and self._concepts and "unannotated" in folder.lower():
            return "i2b2's unannotated notes"
        if self._form:
            return "files of annotations" if files.suffix(file) in _ANNOTATIONS else None
        return None if recognition.is_readable(file) else "files whose ending we do not read"

    def read(self, file: files.Stored, ledger: Ledger) -> Iterator[Document]:
        is_text = files.suffix(file) == ".txt"
        if is_text and _place(file) in self._standoff:
            yield standoff.read(file, self._standoff[_place(file)], ledger)
        elif is_text and self._concepts:
            if files.stem(file) not in self._concepts:
                raise InputError(f"{file}: there is no {files.stem(file)}.con for this note")
            yield i2b2.read(file, self._concepts[files.stem(file)], ledger)
        else:
            yield from READERS[self._form or recognition.recognise(file)].read(file, ledger)
