"""The subcommands, and what several of them share."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from preprocessing import outputs, pipes
from preprocessing.formats.registry import WRITERS
from preprocessing.ledger import Ledger
from theano_backend import device

if TYPE_CHECKING:
    from experiments.report.sheets import Sheet
    from preprocessing.document import Document

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW = click.Path(path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
CORPUS_FORMATS = click.Choice(list(WRITERS))

input_argument = click.argument(
    "source", metavar="INPUT", type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
form_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "csv", "latex", "json"]),
    default="text",
    help="How to print tables.",
)
claims_option = click.option(
    "--claims", "extra_claims", type=EXISTING_FILE, help="Your own claims, to add to ours."
)
i2b2_option = click.option(
    "--i2b2",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Your licensed copy of i2b2 2010, for the clinical task.",
)
vectors_option = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Your own word vectors: word2vec (text or .bin) or GloVe.",
)


def out_option(
    kind: click.Path = NEW, what: str = "A file; for brat, standoff, ddi and i2b2, a folder"
) -> Any:
    return click.option(
        "--out",
        type=kind,
        callback=lambda _context, _option, path: None if path == pipes.STANDARD else path,
        help=f"{what} [standard output].",
    )


def _use_device(context: click.Context, _option: click.Parameter, chosen: str | None) -> None:
    if chosen:
        os.environ[device.VARIABLE] = chosen
    # A GPU that is absent is reported before any work is done. Slurm's are on other nodes.
    (device.chosen if context.params.get("slurm") else device.name)()


device_option = click.option(
    "--device",
    type=click.Choice(["cpu", "gpu"]),
    expose_value=False,
    callback=_use_device,
    help="Where to compute [cpu].",
)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2))


def print_sheets(sheets: Iterable["Sheet"], form: str = "text") -> None:
    from experiments.report.sheets import FORMS

    click.echo("\n".join(map(FORMS[form], sheets)), nl=False)


def protect(source: Path, out: Path | None) -> None:
    """Refuse an output that could replace an input."""
    outputs.check_apart(out, [source])


@contextmanager
def documents_in(
    source: Path, out: Path | None, label: str
) -> Iterator[tuple[Iterator["Document"], Ledger]]:
    """A command's input. Files that cannot be read are named once the rest has been written."""
    from experiments.progress import track
    from preprocessing.formats import reading

    protect(source, out)
    with Ledger(go_on=True) as ledger:
        yield track(reading.read(source, ledger, out=out), label, quiet=out is None), ledger


def write_documents(
    documents: Iterable["Document"], form: str, out: Path | None, ledger: Ledger
) -> None:
    from preprocessing.formats import writing

    writing.write(documents, form, out, ledger)
