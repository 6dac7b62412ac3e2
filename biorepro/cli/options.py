"""The options that several commands share."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import click

from preprocessing import pipes
from preprocessing.formats.registry import PAIRED, READERS, WRITERS
from theano_backend import engines

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FORMATS = click.Choice([*READERS, *PAIRED])
NEW = click.Path(path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)


class Command(click.Command):
    """Refuses an option that is given twice, of which click would keep the last."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        _, _, given = self.make_parser(context).parse_args(list(arguments))
        for option, times in Counter(given).items():
            single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if single and times > 1:
                raise click.UsageError(f"{option.opts[0]} is given twice; give it once", context)
        return super().parse_args(context, arguments)


class Group(click.Group):
    command_class = Command


def command(name: str | None = None) -> Any:
    return click.command(name, cls=Command)


def refuse_together(flag: str, value: object, others: dict[str, object]) -> None:
    """If a flag has a value, none of the others may."""
    if value and (given := [name for name, other in others.items() if other]):
        raise click.UsageError(f"{given[0]} would have no effect with {flag}; leave one out")


def _parse_changes(_context: click.Context, _option: click.Parameter, pairs: list[str]) -> Any:
    from preprocessing import settings

    return settings.parse(pairs)


def _use_device(context: click.Context, _option: click.Parameter, chosen: str | None) -> None:
    if chosen:
        os.environ[engines.DEVICE_VARIABLE] = chosen
    if context.params.get("slurm"):  # Its GPUs are on other nodes.
        engines.device()
    else:
        engines.device_name()  # A GPU that is absent is reported before any work is done.


def out(
    kind: click.Path = NEW, what: str = "A file; for brat, standoff, ddi and i2b2, a folder"
) -> Any:
    return click.option(
        "--out",
        type=kind,
        callback=lambda _context, _option, path: None if path == pipes.STANDARD else path,
        help=f"{what} [standard output].",
    )


def to(default: str) -> Any:
    return click.option("--to", type=click.Choice(list(WRITERS)), help=f"The format [{default}].")


source = click.argument(
    "source", metavar="INPUT", type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
source_format = click.option(
    "--from",
    "form",
    type=FORMATS,
    help="The input's format [by each file's ending].",
)
skip_mismatches = click.option(
    "--skip-mismatches",
    is_flag=True,
    help="Count and leave out annotations whose offsets do not cover their text.",
)
force = click.option("--force", is_flag=True, help="Change existing files in the output folder.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_format = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "csv", "latex", "json"]),
    default="text",
    help="How to print tables.",
)
changes = click.option(
    "--set",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_changes,
    help="Change a setting, such as threshold=0.3. `biorepro settings` lists the keys.",
)
claims = click.option(
    "--claims", "extra_claims", type=EXISTING_FILE, help="Your own claims, to add to ours."
)
i2b2 = click.option(
    "--i2b2",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Your licensed copy of i2b2 2010, for the clinical task.",
)
vectors = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Your own word vectors: word2vec (text or .bin) or GloVe.",
)
device = click.option(
    "--device",
    type=click.Choice(["cpu", "gpu"]),
    expose_value=False,
    callback=_use_device,
    help="Where to compute [cpu].",
)
table_names = click.argument("names", metavar="NAME...", nargs=-1, required=True)
runs_at_a_time = click.option(
    "--jobs", type=click.IntRange(1), help="Runs at a time [one a core; under JAX, one]."
)
slurm = click.option(
    "--slurm", metavar="PARTITION", is_eager=True, help="Send the runs to this Slurm partition."
)
