"""The error that a user can mend."""


class InputError(Exception):
    """A fault in a user's file, option or set-up. The message says where it is, and why."""

    @classmethod
    def at(cls, file: object, line: int, cause: str) -> "InputError":
        return cls(f"{file}, line {line}: {cause}")
