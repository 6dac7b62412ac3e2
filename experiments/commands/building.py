"""Checking the machine, rebuilding the bundled assets, and measuring speed."""

from pathlib import Path

import click

from experiments import commands
from preprocessing import assets

_pubmed = click.argument("pubmed", nargs=-1, required=True, type=commands.EXISTING)
_out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=assets.FOLDER,
    help="A folder [the bundled assets, which it replaces].",
)


@click.command()
def doctor() -> None:
    """Check that this machine can run the models, and say how to mend what it lacks."""
    from theano_backend import requirements
    from theano_backend.cache import cache_folder

    def scan() -> str:
        if failed:
            raise requirements.SetupError("not tried, since it needs all of the above")
        from theano_backend.selftest import check_scan

        return check_scan()

    failed = False
    for name, check in (requirements.CHECKS | {"scan": scan}).items():
        try:
            click.echo(f"ok      {name}: {check()}")
        except requirements.SetupError as error:
            failed = True
            click.echo(f"FAILED  {name}: {error}")
    click.echo(f"Back end: Theano-PyMC, on the CPU. Cache: {cache_folder()}")
    raise SystemExit(int(failed))


@click.group()
def build() -> None:
    """Rebuild a bundled asset. PUBMED is PubMed XML, `ID TAB text` lines or plain text."""


@build.command()
@_out
def analyser(out: Path) -> None:
    """The taggers and the parser, from GDep's output."""
    from experiments.building import analyser as building
    from preprocessing.analyser import FILES

    building.build(list(FILES), out)


@build.command()
@_pubmed
@_out
def sentences(pubmed: tuple[Path, ...], out: Path) -> None:
    """The sentence splitter."""
    from experiments.building.analyser import build_splitter

    build_splitter(pubmed, out)


@build.command()
@_pubmed
@_out
def word2vec(pubmed: tuple[Path, ...], out: Path) -> None:
    """Paper 1's vectors: skip-gram, domain-oriented and POS."""
    from experiments.building.embeddings import build_paper1

    build_paper1(pubmed, out)


@build.command()
@_pubmed
@_out
def glove(pubmed: tuple[Path, ...], out: Path) -> None:
    """Paper 2's vectors."""
    from experiments.building.embeddings import build_glove

    build_glove(pubmed, out)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["bgru", "tagger", "analyser"]))
def bench(parts: tuple[str, ...]) -> None:
    """Measure both models against PyTorch, and the analyser against GDep. Run nothing beside it."""
    from importlib import import_module

    for part in parts or ("bgru", "tagger", "analyser"):
        try:
            module = import_module(f"experiments.benchmarks.{part}")
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"{error.name} is missing; `make bench` installs it"
            ) from None
        for line in module.run():
            click.echo(line)


COMMANDS = [doctor, build, bench]
