"""A fault of the machine, as opposed to one of the input."""


class SetupError(Exception):
    """The machine lacks something. The message names the remedy."""
