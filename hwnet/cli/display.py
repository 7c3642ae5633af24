"""Results on standard output; notices and progress on standard error."""

import io
import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from hwnet.base import progress

_MOST_CHARACTERS_INDENTED = 1_000_000
SECONDS_TO_FIRST_LINE = 10.0


def prepare_streams() -> None:
    """Names may hold characters that the terminal's encoding lacks; that must not be a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def notice(message: str) -> None:
    print("hwnet:", *message.splitlines(), file=sys.stderr)


def each_warning_once() -> Callable[..., None]:
    """For `warnings.showwarning`. A command may read one source several times."""
    shown = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            notice(f"warning: {message}")

    return show


def print_json(result: Mapping[str, object]) -> None:
    """On one line if it is large, as a long trace is: indenting that would take gigabytes."""
    line = json.dumps(result)
    print(line if len(line) > _MOST_CHARACTERS_INDENTED else json.dumps(result, indent=2))


def progress_display() -> progress.Display:
    return _bar if sys.stderr.isatty() else _OccasionalLines()


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Update]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    text = TextColumn("{task.description} {task.fields[count]}", markup=False)
    console = Console(stderr=True)
    with Progress(
        text,
        BarColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(description, total=total, count="")
        yield lambda done: bar.update(task, completed=done, count=_count(done, total))


class _OccasionalLines:
    """For a log. Each line waits twice as long as the one before, and none comes twice."""

    def __init__(self) -> None:
        self._pause, self._shown = SECONDS_TO_FIRST_LINE, set[str]()

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[progress.Update]:
        last_line = time.monotonic()

        def update(done: int) -> None:
            nonlocal last_line
            if time.monotonic() - last_line >= self._pause:
                line = f"{description}: {_count(done, total)}"
                if line not in self._shown:
                    self._shown.add(line)
                    last_line, self._pause = time.monotonic(), 2 * self._pause
                    notice(line)

        yield update


def _count(done: int, total: int | None) -> str:
    return f"{done:,}" if total is None else f"{done:,} of {total:,}"
