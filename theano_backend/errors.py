"""A fault of the machine, as opposed to one of the input."""


class SetupError(Exception):
    """The machine lacks something. The message names the remedy."""

    def __str__(self) -> str:
        return str(self.args[0])  # On its way up through Theano, it gains a graph as an argument.
