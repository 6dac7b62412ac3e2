"""Checking the machine, rebuilding the bundled assets, and measuring speed."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

from bgru_attention import trained as linkers
from biorepro.cli import options
from cwblstm import trained as taggers
from preprocessing import assets, outputs
from preprocessing.errors import InputError
from theano_backend import engines
from theano_backend.errors import SetupError

_MODELS = taggers.MODELS.names + linkers.MODELS.names
_BENCHMARKS = ("bgru", "tagger", "commands", "analyser")
_pubmed = click.argument("pubmed", nargs=-1, required=True, type=options.EXISTING)
_out = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder [in a checkout, the bundled assets, which it replaces].",
)


@options.command()
@click.option("--device", type=click.Choice(["cpu", "gpu"]), help="The one to check.")
def doctor(device: str | None) -> None:
    """Check that this machine can run the models, and say how to mend what it lacks."""
    from experiments.cache import cache_folder
    from theano_backend.engines import requirements

    def scan() -> str:
        if failed:
            raise SetupError("not tried, since it needs all of the above")
        from theano_backend.selftest import check_scan

        return check_scan()

    if device:
        os.environ[engines.DEVICE_VARIABLE] = device
    checks = requirements.checks(engines.current()) | {"device": engines.device_name, "scan": scan}
    failed = False
    for name, check in checks.items():
        try:
            click.echo(f"ok      {name}: {check()}")
        except SetupError as error:
            failed = True
            click.echo(f"FAILED  {name}: {error}")
    click.echo(f"Back end: {engines.current().name}. Cache: {cache_folder()}")
    raise SystemExit(1 if failed else 0)


@click.group(cls=options.Group)
def build() -> None:
    """Rebuild a bundled asset. PUBMED is PubMed XML, `ID TAB text` lines or plain text."""


@contextmanager
def _staged(out: Path | None, force: bool) -> Iterator[Path]:
    """A folder to build in. Its files move to `out` together, once the build has succeeded."""
    target = out or assets.FOLDER
    outputs.check_writable(target)
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch)
        try:
            with outputs.folder(target, force or out is None) as folder:
                for made in sorted(Path(scratch).iterdir()):
                    folder.add(made.name, made.read_bytes())
        except InputError as error:
            kept = tempfile.mkdtemp(prefix="biorepro-")
            for made in Path(scratch).iterdir():
                made.rename(Path(kept, made.name))
            raise InputError(f"{error}. What was built is in {kept}") from None


@build.command()
@_out
@options.force
def analyser(out: Path | None, force: bool) -> None:
    """The taggers and the parser, from GDep's output."""
    from experiments.building import analyser as building
    from preprocessing.analyser import FILES

    with _staged(out, force) as folder:
        building.build(list(FILES), folder)


def _from_text(name: str, module: str, function: str, description: str) -> None:
    """Add a subcommand that builds an asset from PubMed text."""

    @build.command(name, help=description)
    @_pubmed
    @_out
    @options.force
    def command(pubmed: tuple[Path, ...], out: Path | None, force: bool) -> None:
        with _staged(out, force) as folder:
            getattr(import_module(f"experiments.building.{module}"), function)(pubmed, folder)


_from_text("sentences", "analyser", "build_splitter", "The sentence splitter.")
_from_text("word2vec", "embeddings", "build_paper1", "Paper 1's vectors, of all three kinds.")
_from_text("glove", "embeddings", "build_glove", "Paper 2's vectors.")
_from_text("subwords", "embeddings", "build_subwords", "The `tuned` preset's vectors.")


@build.command()
@click.argument("names", nargs=-1, type=click.Choice(_MODELS))
@click.option(
    "--pubmed",
    multiple=True,
    type=options.EXISTING,
    help="Unlabelled text, which each tagger's ensemble labels for it. It may be repeated.",
)
@_out
@options.force
def models(names: tuple[str, ...], pubmed: tuple[Path, ...], out: Path | None, force: bool) -> None:
    """The trained models that are named, or all of them."""
    from experiments.building import models as building

    if out is None:
        outputs.check_writable(taggers.MODELS.folder)
        building.build(names or _MODELS, pubmed, None)
        return
    with _staged(out, force) as folder:
        building.build(names or _MODELS, pubmed, folder)


@options.command("gpu-check")
@click.option("--rehearse", is_flag=True, help="Do the same on the CPU, with a small benchmark.")
def gpu_check(rehearse: bool) -> None:
    """Check that a GPU is used and gives Theano-PyMC's numbers, and time it against PyTorch."""
    os.environ[engines.DEVICE_VARIABLE] = "cpu" if rehearse else "gpu"
    os.environ[engines.BACKEND_VARIABLE] = "jax"
    engines.current()  # Before Python 3.12, this says what to install.
    from experiments.benchmarks.gpu import check

    for line in check.run():
        click.echo(line)


@options.command()
@click.argument("parts", nargs=-1, type=click.Choice(_BENCHMARKS))
def bench(parts: tuple[str, ...]) -> None:
    """Measure the models against PyTorch, `tag` against spaCy, and the analyser. Run it alone."""
    for part in parts or _BENCHMARKS:
        for line in import_module(f"experiments.benchmarks.{part}").run():
            click.echo(line)


COMMANDS = [doctor, build, gpu_check, bench]
