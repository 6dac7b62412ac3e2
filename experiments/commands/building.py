"""Checking the machine, rebuilding the bundled assets, and measuring speed."""

import os
from pathlib import Path

import click

from experiments import commands
from preprocessing import assets
from theano_backend import device
from theano_backend.errors import SetupError

_pubmed = click.argument("pubmed", nargs=-1, required=True, type=commands.EXISTING)
_out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=assets.FOLDER,
    help="A folder [the bundled assets, which it replaces].",
)


@click.command()
@click.option("--device", "chosen", type=click.Choice(["cpu", "gpu"]), help="The one to check.")
def doctor(chosen: str | None) -> None:
    """Check that this machine can run the models, and say how to mend what it lacks."""
    from theano_backend import requirements
    from theano_backend.cache import cache_folder

    def scan() -> str:
        if failed:
            raise SetupError("not tried, since it needs all of the above")
        from theano_backend.selftest import check_scan

        return check_scan()

    os.environ[device.VARIABLE] = chosen or os.environ.get(device.VARIABLE, "cpu")
    failed = False
    for name, check in (requirements.CHECKS | {"device": device.name, "scan": scan}).items():
        try:
            click.echo(f"ok      {name}: {check()}")
        except SetupError as error:
            failed = True
            click.echo(f"FAILED  {name}: {error}")
    click.echo(f"Back end: {device.BACKEND}. Cache: {cache_folder()}")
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


@build.command()
@_pubmed
@_out
def subwords(pubmed: tuple[Path, ...], out: Path) -> None:
    """The `tuned` preset's vectors."""
    from experiments.building.embeddings import build_subwords

    build_subwords(pubmed, out)


@build.command()
@click.argument("names", nargs=-1, type=click.Choice(assets.TAGGERS + assets.LINKERS))
@_out
def models(names: tuple[str, ...], out: Path) -> None:
    """The trained models that are named, or all of them."""
    from experiments.building import models as building

    building.build(names or assets.TAGGERS + assets.LINKERS, out)


@click.command("gpu-check")
@click.option("--rehearse", is_flag=True, help="Do the same on the CPU, with a small benchmark.")
def gpu_check(rehearse: bool) -> None:
    """Check that a GPU is used and gives Theano-PyMC's numbers, and time it against PyTorch."""
    if not device.JAX:
        raise SetupError("this needs Python 3.12 or later; `make gpu-check` sets that up")
    os.environ[device.VARIABLE] = "cpu" if rehearse else "gpu"
    from experiments.gpu import check

    for line in check.run():
        click.echo(line)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(["bgru", "tagger", "analyser"]))
def bench(parts: tuple[str, ...]) -> None:
    """Measure both models against PyTorch, and the analyser against GDep. Run nothing beside it."""
    from importlib import import_module

    for part in parts or ("bgru", "tagger", "analyser"):
        for line in import_module(f"experiments.benchmarks.{part}").run():
            click.echo(line)


COMMANDS = [doctor, build, gpu_check, bench]
