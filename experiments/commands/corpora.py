"""Fetching, converting, auditing and parsing corpora."""

from pathlib import Path

import click

from experiments import commands


@click.command()
def data() -> None:
    """Download every corpus. The folder that it prints serves as a mirror on another machine."""
    from experiments import downloads

    for name in downloads.sources():
        downloads.fetch(name)
    click.echo(downloads.data_folder())


@click.command()
@commands.input_argument
@click.option("--to", "form", type=commands.CORPUS_FORMATS, required=True)
@commands.out_option()
def convert(source: Path, form: str, out: Path | None) -> None:
    """Convert a corpus: a file, a folder, a zip, or - for standard input."""
    with commands.documents_in(source, out, "Documents converted") as (documents, ledger):
        commands.write_documents(documents, form, out, ledger)


@click.command()
@click.argument("corpus", nargs=-1, required=True)
@commands.json_option
def audit(corpus: tuple[str, ...], as_json: bool) -> None:
    """List repeats, wrong offsets, overlap between splits, and what BIO cannot express.

    CORPUS is bb, ncbi, ddi or mtsamples; or a path for each split of your own.
    """
    from experiments import audit as auditing

    findings = auditing.audit(auditing.splits(corpus))
    if as_json:
        commands.print_json(findings)
    else:
        click.echo(auditing.render(findings), nl=False)


@click.command()
@commands.input_argument
@click.option("--pretokenized", is_flag=True, help="A sentence a line, split on spaces.")
@commands.out_option(commands.NEW_FILE, "A file")
def parse(source: Path, pretokenized: bool, out: Path | None) -> None:
    """Analyse text, and write GDep's eight columns. INPUT may be - for standard input."""
    from preprocessing import analyser, outputs
    from preprocessing.formats import gdep
    from preprocessing.tokens import gdep_tokens, given_tokens, sentence_tokens

    with (
        commands.documents_in(source, out, "Documents parsed") as (documents, _),
        outputs.stream(out) as stream,
    ):
        for d in documents:
            for tokens in given_tokens(d.text) if pretokenized else sentence_tokens(d, gdep_tokens):
                if tokens:
                    stream.write(gdep.render([analyser.bundled().parse(d.text, tokens)]).encode())


COMMANDS = [data, convert, audit, parse]
