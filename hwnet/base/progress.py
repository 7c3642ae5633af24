"""Progress of long work. The library is silent unless a display is installed, as the CLI does."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Update = Callable[[int], None]
"""Takes how much of the task is done so far."""

Display = Callable[[str, int | None], AbstractContextManager[Update]]

_log = logging.getLogger(__name__)
_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(description: str, total: int | None = None) -> AbstractContextManager[Update]:
    """Use as `with task("simulating", count) as update: ... update(done)`."""
    _log.info("%s", description)
    display = _display.get()
    return display(description, total) if display else nullcontext(lambda done: None)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
