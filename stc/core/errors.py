"""Errors that the command line prints as one message, with no traceback."""

from collections.abc import Collection


class StcError(Exception):
    """A file could not be read or a job could not be finished."""

    exit_code = 1


class UsageError(StcError):
    """The call itself is wrong: an option, a recipe or an output folder."""

    exit_code = 2


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"The {name} is one of {', '.join(choices)}, not {value!r}")
