"""Bringing what a worker logs back to the process that gave it the work."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Generic, TypeVar

from hwnet.base.errors import HwnetError

Item = TypeVar("Item")
Result = TypeVar("Result")

_log = logging.getLogger("hwnet")


@dataclass(frozen=True)
class Logged(Generic[Result]):
    """An error travels as a value, since its records matter most."""

    outcome: Result | HwnetError
    records: list[logging.LogRecord]


def call_logged(function: Callable[[Item], Result], item: Item) -> Logged[Result]:
    """For the worker, which may run other items on other threads."""
    queue: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler, thread = QueueHandler(queue), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)
    _log.setLevel(logging.INFO)
    _log.addHandler(handler)
    outcome: Result | HwnetError
    try:
        outcome = function(item)
    except HwnetError as error:
        outcome = error
    finally:
        _log.removeHandler(handler)
    return Logged(outcome, [queue.get() for _ in range(queue.qsize())])


def replayed(calls: Iterable[Logged[Result]]) -> Iterator[Result]:
    for call in calls:
        for record in call.records:
            logging.getLogger(record.name).handle(record)
        if isinstance(call.outcome, HwnetError):
            raise call.outcome
        yield call.outcome
