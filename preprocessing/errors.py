"""The error that a user can mend."""


class InputError(Exception):
    """A fault in a user's file, option or set-up. The message says where it is, and why."""

    @classmethod
    def at(cls, file: object, line: int, cause: str) -> "InputError":
        return cls(f"{file}, line {line}: {cause}")


Faults = list[InputError] | None


def report(error: InputError, faults: Faults) -> None:
    """Raise `error`, unless the caller is collecting them in `faults`."""
    if faults is None:
        raise error
    faults.append(error)
