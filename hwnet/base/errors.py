"""What users can get wrong, as exceptions. Our own mistakes are assertions."""

import difflib
import os
import warnings
from collections.abc import Iterable


class HwnetError(Exception):
    """The base of every error that hwnet raises on purpose. Its text is one line."""

    exit_status = 2


class InputError(HwnetError, ValueError):
    """Bad input, located as `file:line:column: cause` as far as the place is known."""

    def __init__(
        self,
        cause: str,
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        place = ":".join(str(part) for part in (path, line, column) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.path = path
        self.line = line
        self.column = column


class LimitError(InputError):
    """Input past a stated limit or budget. The message says how to get further."""


class ToolError(HwnetError):
    """An outside program is missing or failed."""

    exit_status = 3


class MismatchError(HwnetError):
    """A core that was just built failed its own verification or its clock, and was not kept."""

    exit_status = 1


class HwnetWarning(UserWarning):
    """Something that the user should know, and that does not stop the work."""


def warn(message: str) -> None:
    warnings.warn(message, HwnetWarning, stacklevel=3)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near.

    >>> did_you_mean("mamal", ["bird", "mammal"])
    "; did you mean 'mammal'?"
    """
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
