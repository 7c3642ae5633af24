"""`-v`, which the program and each of its commands take: the library's log on standard error."""

import functools
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from hwnet.cli.display import notice

_log = logging.getLogger("hwnet")


def _open_the_log(wanted: bool) -> None:
    if wanted:
        _log.setLevel(logging.INFO)


Verbose = Annotated[
    bool,
    typer.Option(
        "-v",
        "--verbose",
        callback=_open_the_log,
        help="Log the steps and the tools' command lines on standard error.",
    ),
]


def with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    """The command with one more option, which it need not know of."""

    @functools.wraps(command)
    def wrapped(*, verbose: bool, **arguments: object) -> None:
        command(**arguments)

    signature = inspect.signature(command)
    option = inspect.Parameter(
        "verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose
    )
    parameters = [*signature.parameters.values(), option]
    vars(wrapped)["__signature__"] = signature.replace(parameters=parameters)
    return wrapped


class _Notices(logging.Handler):
    """Unlike a `StreamHandler`, it follows `sys.stderr` while a progress bar replaces that."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


@contextmanager
def log_shown_if_asked() -> Iterator[None]:
    handler, level = _Notices(), _log.level
    _log.addHandler(handler)
    _log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        _log.setLevel(level)
        _log.removeHandler(handler)
