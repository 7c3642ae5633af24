"""A counterexample's trace on the command line: showing it, and saving it for `run`."""

import csv
import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

from hwnet.base import limits
from hwnet.base.files import write_file
from hwnet.base.names import counted
from hwnet.cli.display import notice
from hwnet.cli.options import option
from hwnet.cli.queries import printable
from hwnet.tables.spreadsheet import guarded

File = Annotated[
    Path | None, option("FILE.csv", "Save the counterexample, with a row for each step.")
]

_LINES_AT_EACH_END = 10


def lines(found: Mapping[str, Any]) -> Iterator[str]:
    """One for each change of the inputs. Those that are 0 go without saying."""
    held, steps = found["held"], counted(found["steps"], "step")
    if found["shortest"]:
        yield f"  at the end of this trace of {steps}, and of no shorter one:"
    else:
        yield f"  at the end of this trace of {steps}; a shorter one may do:"
    ends = accumulate(each["steps"] for each in held)
    for place, (each, end) in enumerate(zip(held, ends, strict=True)):
        if min(place, len(held) - 1 - place) < _LINES_AT_EACH_END:
            span = f"{end - each['steps']:,} to " if each["steps"] > 1 else ""
            given = [f"{printable(name)}={value}" for name, value in each["input"].items() if value]
            yield f"    {f'{span}{end - 1:,}':>22}  {' '.join(given) or 'all 0'}"
        elif place == _LINES_AT_EACH_END:
            yield f"    {'...':>22}"


def replay_line(source: Path, flags: Sequence[str], saved: Path | None) -> str:
    if not saved:
        return "  --trace FILE.csv saves it for `hwnet run`"
    return "  " + shlex.join(["hwnet", "run", str(source), *flags, f"--table={saved}", "--explain"])


def save(path: Path | None, counterexample: Mapping[str, Any] | None) -> Path | None:
    """The path, if it was written. A counterexample without time is one row."""
    if path is None:
        return None
    found = counterexample or {}
    if "held" not in found and not isinstance(found.get("input"), Mapping):
        notice(f"{path} is not written, as there is no trace")
        return None
    held = found.get("held") or [{"input": found["input"], "steps": 1}]
    if found.get("steps", 1) * len(held[0]["input"]) > limits.TABLE_CELLS.most:
        notice(f"{path} is not written: {found['steps']:,} steps are more than `run` would read")
        return None
    rows = [_row(list(each["input"].values())) * each["steps"] for each in held]
    write_file(path, "".join([_row(list(held[0]["input"])), *rows]))
    return path


def _row(cells: Sequence[object]) -> str:
    text = io.StringIO()
    texts = (guarded(cell) if isinstance(cell, str) else cell for cell in cells)
    csv.writer(text, lineterminator="\n").writerow(texts)
    return text.getvalue()
