"""Predictions for the BB-event test set, in the form that the shared task takes."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from bgru_attention import model
from bgru_attention.baselines import pairs_by_document
from bgru_attention.candidates import candidates, with_events
from bgru_attention.instances import instance
from bgru_attention.settings import Settings
from preprocessing import files
from preprocessing.document import Document
from preprocessing.formats import standoff


def write_submission(
    train: Sequence[Document], test: Sequence[Document], seed: int, out: Path
) -> int:
    """A zip with an .a2 file for every document, empty or not. Returns the number of events."""
    settings, found = Settings(), candidates(test)
    *_, (trained, _) = model.train(
        [instance(c, settings) for c in candidates(train)], settings, seed
    )
    chosen = [p.probability > 0.5 for p in trained.predict([instance(c, settings) for c in found])]
    pairs = pairs_by_document(found, chosen)
    with files.writing(out) as stream, zipfile.ZipFile(stream, "w") as archive:
        for document in test:
            lines = standoff.relation_lines(with_events(document, pairs[document.id]))
            archive.writestr(f"{document.id}.a2", lines)
    return sum(chosen)
