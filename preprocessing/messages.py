"""Messages for a terminal, in which a user's text stays text."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # A terminal would obey these.


def printable(text: str) -> str:
    """Return `text` with a space for each control character but tabs and line feeds."""
    return _CONTROL.sub(" ", text)


def say(message: str) -> None:
    """Print a line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)
