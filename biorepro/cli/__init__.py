"""The `biorepro` command. Each subcommand imports what it needs when it runs, to start quickly."""

import atexit
import errno
import gc
from typing import Any

import click

from biorepro.cli import archives, building, checking, corpora, scoring, tables, tagging, training
from preprocessing.errors import InputError
from preprocessing.messages import printable
from theano_backend.errors import SetupError

# Packages that an installation may lack.
_MISSING = {
    "gensim": "it does not install on Python 3.14 or later, so use an earlier one for this",
    "submitit": 'run `pip install ".[slurm]"` in the checkout',
} | dict.fromkeys(("torch", "torchcrf"), "`make bench` and `make gpu-check` install it")
_NO_ROOM = "free some space there, and run this again"
_REMEDIES = {errno.ENOSPC: _NO_ROOM, errno.EDQUOT: _NO_ROOM, errno.EROFS: "write somewhere else"}


class _Commands(click.Group):
    """Shows a fault that the user can mend as one message, without a traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (InputError, SetupError) as error:
            message = str(error)
        except ModuleNotFoundError as error:
            package = str(error.name).partition(".")[0]
            if package not in _MISSING:
                raise
            message = f"{package} is missing; {_MISSING[package]}"
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            remedy = f"; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else ""
            message = f"{where}{error.strerror or error}{remedy}"
        raise click.ClickException(printable(message))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="biorepro")
def main() -> None:
    """Reproduce two biomedical NLP papers, and check their claims."""
    # Imports and graphs make many objects that live to the end. Searching them for cycles, as
    # they are made and again at exit, takes an eighth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


for module in (archives, building, checking, corpora, scoring, tables, tagging, training):
    for command in module.COMMANDS:
        main.add_command(command)
