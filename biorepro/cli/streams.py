"""A command's documents on their way in, and its results on their way out."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from preprocessing import outputs
from preprocessing.document import Document
from preprocessing.formats import reading
from preprocessing.ledger import Ledger

if TYPE_CHECKING:
    from experiments.report.sheets import Sheet


def documents_in(
    source: Path, form: str | None, out: Path | None, force: bool, ledger: Ledger
) -> Iterator[Document]:
    """Stream a command's input, once sure that its output will not replace it."""
    from experiments.progress import track

    outputs.check_apart(out, [source], force)
    return track(reading.read(source, ledger, form, out), "Documents", quiet=out is None)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2))


def print_sheets(sheets: Iterable["Sheet"], form: str = "text") -> None:
    from experiments.report.sheets import FORMS

    click.echo("\n".join(map(FORMS[form], sheets)), nl=False)


def print_csv(lines: Sequence[Mapping[str, Any]]) -> None:
    from experiments.report.sheets import comma_separated

    click.echo(comma_separated(lines), nl=False)


def print_prose(sections: Iterable[tuple[str, Sequence[str]]], form: str = "text") -> None:
    from experiments.report.sheets import prose

    click.echo(prose(sections, form), nl=False)
