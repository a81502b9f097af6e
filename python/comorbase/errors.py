"""Errors that are told to the user as a plain message, each with the command's exit code."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in the study, the files or the command. The message names the place and the remedy."""

    exit_code = 2


class AlreadyRunning(UserError):
    """Another refresh holds this warehouse."""

    exit_code = 3


class WarehouseBusy(UserError):
    """Another program has the warehouse open in a way that prevents the work."""

    exit_code = 4


class SourceChanged(UserError):
    """A source went missing or shrank sharply since the last refresh."""

    exit_code = 5


class OutOfResources(UserError):
    """The disk or the memory ran out."""

    exit_code = 6


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, with a leading space, or nothing."""
    by_lower = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f' Did you mean "{by_lower[close[0]]}"?' if close else ""
