"""Errors that the command line prints as one message, with no traceback."""


class StcError(Exception):
    """A file could not be read or a job could not be finished."""

    exit_code = 1


class UsageError(StcError):
    """The call itself is wrong: an option, a recipe or an output folder."""

    exit_code = 2
