"""Unlabelled text for training, without the documents that any table is scored on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from experiments.corpora import bb, ner
from preprocessing import files, folders
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import reading, recognition
from preprocessing.ledger import Ledger


def evaluation_pmids() -> set[str]:
    disease = ner.ncbi()
    pmids = {d.id for d in disease.train + disease.dev + disease.test} | ner.ddi_pmids()
    return pmids | {name.rpartition("-")[2] for name in bb.organisers_sentences()}


class Collection:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.files = []
        with Ledger() as ledger:
            for file in (file for path in paths for file in folders.walk(path, ledger)):
                if recognition.is_readable(file):
                    self.files.append(file)
                else:
                    ledger.note("Skipped files whose ending we do not read", file.name)
        if not self.files:
            raise InputError(f"no .xml, .tsv or .txt file in {', '.join(map(str, paths))}")
        self._left_out = evaluation_pmids()

    def __iter__(self) -> Iterator[Document]:
        return (document for file in self.files for document in self.read(file))

    def read(self, file: files.Stored) -> Iterator[Document]:
        """Plain text is streamed a line at a time. It has no PMIDs, unless its name is one."""
        if recognition.recognise(file) == "text":
            documents = (Document(files.stem(file), line) for _, line in files.read_lines(file))
        else:
            documents = (document for document in reading.read(file))
        return (d for d in documents if re.sub(r"(?i)^pmid:? ?", "", d.id) not in self._left_out)

    def hashes(self) -> dict[str, str]:
        return {file.name: files.sha256(file) for file in self.files}
