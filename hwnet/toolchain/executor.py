"""Work that splits, run in this process, on local processes or on a Dask cluster.

No disk is shared: an item holds all that its function needs, and both must be picklable.
"""

import logging
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

from hwnet.base.errors import InputError, ToolError
from hwnet.toolchain.worker_log import call_logged, replayed

_log = logging.getLogger(__name__)

MOST_JOBS = 1024

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 60

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Protocol):
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in the order of the items, each as soon as it is there.

        The function's errors are raised here. Read the results inside the `with` block: leaving
        it cancels what is unfinished.
        """


class InProcess:
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items)


@contextmanager
def executor(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """`jobs` is a number of local processes, and `scheduler` the address of a Dask scheduler."""
    if jobs is not None and scheduler is not None:
        raise InputError("give --jobs or --scheduler, not both")
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {MOST_JOBS:,}, not {jobs}")
    with ExitStack() as stack:
        if scheduler is not None:
            yield _Cluster(stack.enter_context(_connect(scheduler)))
        elif jobs and jobs > 1:
            yield _Processes(jobs, stack)
        else:
            yield InProcess()


class _Processes:
    """joblib's workers, unlike the standard library's, do not run the user's script again."""

    def __init__(self, jobs: int, stack: ExitStack) -> None:
        self._jobs = jobs
        self._stack = stack

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        listed = list(items)
        if len(listed) < 2:
            return map(function, listed)
        if _log.isEnabledFor(logging.INFO):
            return replayed(self._start(partial(call_logged, function), listed))
        return self._start(function, listed)

    def _start(self, function: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        return self._stack.enter_context(closing(self._results(function, items)))

    def _results(
        self, function: Callable[[Item], Result], items: list[Item]
    ) -> Generator[Result, None, None]:
        from concurrent.futures import BrokenExecutor

        from joblib import Parallel, delayed

        parallel = Parallel(self._jobs, "loky", return_as="generator", batch_size=1)
        results = parallel(map(delayed(function), items))
        try:
            for result in results:  # noqa: UP028 - `yield from` would close it, with a warning
                yield result
        except BrokenExecutor:
            raise ToolError("a worker process died, perhaps for lack of memory") from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                results.close()


class _Cluster:
    """The scheduler gives the work of a lost worker to another."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if _log.isEnabledFor(logging.INFO):
            return replayed(self._start(partial(call_logged, function), items))
        return self._start(function, items)

    def _start(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        # Dask would look inside a dataclass or a list for tasks of its own, but not inside a call.
        with warnings.catch_warnings(action="ignore"):  # that the items are large
            futures = [self._client.submit(_call(function, item), pure=False) for item in items]
        return (self._result(future) for future in futures)

    def _result(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            while not future.done():
                self._require_a_worker()
                with suppress(TimeoutError):
                    return future.result(timeout=1)
            return future.result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise ToolError(f"the Dask cluster did not finish the work: {error}") from None

    def _require_a_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise ToolError(
                f"the Dask cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} s"
            ) from None


def _call(function: Callable[[Item], Result], item: Item) -> Callable[[], Result]:
    def hwnet_task() -> Result:
        return function(item)

    return hwnet_task


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ToolError("--scheduler needs Dask: `pip install distributed`") from None
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {address!r} is not an address: {error}") from None
    except OSError:
        raise ToolError(f"no Dask scheduler answers at {address}") from None
