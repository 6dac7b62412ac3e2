"""Fetching, converting, auditing and parsing corpora."""

import re
from pathlib import Path

import click

from experiments import commands

_INPUT = click.argument("source", metavar="INPUT", type=commands.EXISTING)


@click.command()
def data() -> None:
    """Download every corpus. The folder that it prints serves as a mirror on another machine."""
    from experiments import downloads

    for name in downloads.sources():
        downloads.fetch(name)
    click.echo(downloads.data_folder())


@click.command()
@_INPUT
@click.option("--to", "form", type=commands.CORPUS_FORMATS, required=True)
@click.option(
    "--out", type=commands.NEW, help="A file, or a folder for brat, standoff, ddi and i2b2."
)
def convert(source: Path, form: str, out: Path | None) -> None:
    """Convert a corpus: a file, a folder or a zip."""
    from preprocessing.formats import reading

    commands.protect(source, out)
    commands.write_documents(reading.read(source), form, out)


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
@click.argument(
    "source", metavar="INPUT", type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option("--pretokenized", is_flag=True, help="A sentence a line, split on spaces.")
@click.option("--out", type=commands.NEW_FILE)
def parse(source: Path, pretokenized: bool, out: Path | None) -> None:
    """Analyse text, and write GDep's eight columns. INPUT may be - for standard input."""
    from experiments.progress import track
    from preprocessing import analyser, files
    from preprocessing.formats import gdep, reading, writing
    from preprocessing.tokens import gdep_tokens, sentence_tokens

    commands.protect(source, out)
    with writing.output(out) as stream:
        if pretokenized:
            texts = (
                [files.read_input()]
                if str(source) == "-"
                else map(files.read_text, files.walk(source))
            )
            lines = (line for text in texts for line in re.split(r"[\r\n]", text) if line.strip())
            sentences = (
                (line, [m.span() for m in re.finditer(r"[^ \t]+", line)]) for line in lines
            )
        else:
            documents = reading.read_or_input(source)
            sentences = ((d.text, s) for d in documents for s in sentence_tokens(d, gdep_tokens))
        for text, tokens in track(sentences, "Sentences parsed", quiet=out is None):
            stream.write(gdep.render([analyser.bundled().parse(text, tokens)]).encode())


COMMANDS = [data, convert, audit, parse]
