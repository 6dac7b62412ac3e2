"""Fetching, converting, auditing and parsing corpora."""

import sys
from pathlib import Path

import click

from biorepro.cli import options, streams
from biorepro.sources import Reading
from preprocessing import files, outputs
from preprocessing.errors import InputError
from preprocessing.formats import writing
from preprocessing.ledger import Ledger
from preprocessing.messages import printable


@options.command()
def data() -> None:
    """Download every corpus. The folder that it prints serves as a mirror on another machine."""
    from experiments.corpora import downloads

    for name in downloads.sources():
        downloads.fetch(name)
    click.echo(downloads.data_folder())


@options.command()
@options.source
@options.source_format
@options.to("by --out's ending")
@options.out()
@options.force
@options.skip_mismatches
def convert(
    source: Path,
    form: str | None,
    to: str | None,
    out: Path | None,
    force: bool,
    skip_mismatches: bool,
) -> None:
    """Convert a corpus: a file, a folder, a zip, or - for standard input."""
    with Reading(form, skip_mismatches).ledger(go_on=True) as ledger:
        documents = streams.documents_in(source, form, out, force, ledger)
        writing.write(documents, writing.choose_format(to, out), out, ledger, force)


@options.command()
@click.argument("corpus", nargs=-1, required=True)
@options.source_format
@options.as_json
def audit(corpus: tuple[str, ...], form: str | None, as_json: bool) -> None:
    """List repeats, wrong offsets, overlap between splits, and what BIO cannot express.

    CORPUS is bb, bb2019, ncbi, ddi, bc5cdr or mtsamples; or a path for each split of your own.
    """
    from biorepro import audit as auditing

    findings = auditing.audit(auditing.splits(corpus), form)
    if as_json:
        streams.print_json(findings)
    else:
        click.echo(printable(auditing.render(findings)), nl=False)


@options.command()
@options.source
@options.source_format
@click.option("--pretokenized", is_flag=True, help="A sentence a line, split on spaces.")
@options.out(options.NEW_FILE, "A file")
@options.force
def parse(
    source: Path, form: str | None, pretokenized: bool, out: Path | None, force: bool
) -> None:
    """Analyse text, and write GDep's eight columns. INPUT may be - for standard input."""
    from biorepro.parsing import parses

    if out:
        if files.suffix(out) in writing.FORMAT_ENDINGS - {".txt", ".tsv"}:
            raise InputError(f"{out}: that ending names another format; end the name in .gdep")
        outputs.check_writable(out)
        outputs.check_kind(out, outputs.DOCUMENTS)
    at_terminal = out is None and sys.stdout.isatty()
    with Ledger("skip", go_on=True) as ledger:
        documents = streams.documents_in(source, form, out, force, ledger)
        results = writing.unless_failed(parses(documents, pretokenized, ledger), out, ledger, force)
        with outputs.stream(out) as stream:
            for columns in results:
                stream.write((printable(columns) if at_terminal else columns).encode())


COMMANDS = [data, convert, audit, parse]
