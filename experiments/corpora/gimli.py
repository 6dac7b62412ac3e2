"""GDep's output over JNLPBA and BC2GM, from the Gimli project, with JNLPBA's entities."""

from collections.abc import Iterator
from pathlib import Path

from experiments.corpora.downloads import fetch
from preprocessing import files
from preprocessing.document import Sentence, Token

ENTITY_CLASSES = ("protein", "DNA", "RNA", "cell_line", "cell_type")


def parses(corpus: str, split: str) -> list[Sentence]:
    """Offsets index each sentence's tokens joined by spaces. Entity tags are all `O`."""
    sentences = []
    for block in files.read_blocks(fetch("gdep-output") / corpus / split / "gdep.gz"):
        tokens, start = [], 0
        for _, line in block:
            word, stem, pos, chunk, head, label = line.split("\t")
            end = start + len(word)
            tokens.append(Token(start, end, word, stem, chunk, pos, "O", int(head), label))
            start = end + 1
        sentences.append(tuple(tokens))
    return sentences


def jnlpba(split: str) -> list[Sentence]:
    """GDep's parses with the corpus's gold entities."""
    tags = _train_entities() if split == "train" else _test_entities()
    return [
        tuple(token._replace(entity=next(tags)) for token in sentence)
        for sentence in parses("jnlpba", split)
    ]


def _last_column(path: Path) -> Iterator[str]:
    return (line.split("\t")[-1] for _, line in files.read_lines(path) if "\t" in line)


def _test_entities() -> Iterator[str]:
    return _last_column(fetch("jnlpba-test") / "Genia4EReval1.iob2")


def _train_entities() -> Iterator[str]:
    folder = fetch("jnlpba")
    columns = [_last_column(folder / f"corpus_{name.lower()}.gz") for name in ENTITY_CLASSES]
    for marks in zip(*columns, strict=True):
        found = (f"{m}-{name}" for m, name in zip(marks, ENTITY_CLASSES, strict=True) if m != "O")
        yield next(found, "O")
