"""Predictions for the BB-event test set, in the form that the shared task takes."""

from collections.abc import Sequence
from pathlib import Path

from bgru_attention import training
from preprocessing import outputs
from preprocessing.document import Document
from preprocessing.formats import standoff


def write_submission(
    train: Sequence[Document], test: Sequence[Document], seed: int, out: Path
) -> int:
    """Write a zip with an .a2 file for every document, even if empty. Count the events."""
    predicted = training.fit(training.Recipe(), train, seed).model.annotate(test)
    with outputs.zipped(out) as archive:
        for document in predicted:
            archive.add(f"{document.id}.a2", standoff.relation_lines(document).encode())
    return sum(len(document.relations) for document in predicted)
