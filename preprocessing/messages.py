"""Messages for a terminal, in which a user's text stays text."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A terminal would obey these.
_silent = False


def silence() -> None:
    """Say nothing more. Our workers read what their parent has read, and would repeat it."""
    global _silent
    _silent = True


def printable(text: str) -> str:
    """Return `text` with a space for each control character but tabs and line feeds."""
    return _CONTROL.sub(" ", text)


def say(message: str) -> None:
    """Print a line on standard error."""
    if not _silent:
        print(printable(message), file=sys.stderr, flush=True)
