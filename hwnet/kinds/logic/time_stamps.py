"""A trace's time stamps set nothing, but show where its rows are not one tick apart."""

import re
import warnings
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.errors import InputError
from hwnet.kinds.logic.formats.durations import UNITS, duration_text
from hwnet.reasoning.batch import in_row
from hwnet.tables.columns import category_texts

_UNITS = {"ns": Fraction(1, 10**9), **UNITS, "sec": Fraction(1), "seconds": Fraction(1)}
_HEADING = re.compile(
    rf"(?:t|time|time[ _]?stamp|date[ _]?time|elapsed)[ _/(\[]*(?P<unit>{'|'.join(_UNITS)})?[)\]]?",
    re.IGNORECASE,
)
_DRIFT = 0.02

Seconds = NDArray[np.float64]


def check_time_stamps(table: pd.DataFrame, others: Iterable[str], tick: Fraction) -> None:
    """`others` are the columns that set no input. Stamps without a unit may be in any."""
    for column in others:
        if heading := _HEADING.fullmatch(str(column).strip()):
            readings = _readings(pd.Series(category_texts(table[column])), heading["unit"], tick)
            strays = [_first_stray(seconds, float(tick)) for seconds in readings]
            if strays and all(strays):
                cause = (
                    f"by {column!r} the rows are not a tick of {duration_text(tick)} apart; give a "
                    "row for each tick, or delete that column to take each row as a step"
                )
                raise in_row(InputError(cause), table, table.index[max(strays)])


def _readings(cells: pd.Series, unit: str | None, tick: Fraction) -> list[Seconds]:
    """The times since the first row, in each way to read them."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").to_numpy(float)
    if np.isfinite(numbers).all():
        units = [_UNITS[unit.lower()]] if unit else {*_UNITS.values(), tick}
        return [(numbers - numbers[0]) * float(each) for each in units]
    times = pd.to_timedelta(cells, errors="coerce")
    if times.isna().any():
        with warnings.catch_warnings(action="ignore"):  # of formats that pandas has to guess
            times = pd.to_datetime(cells, errors="coerce", utc=True)
    return [] if times.isna().any() else [(times - times[0]).dt.total_seconds().to_numpy()]


def _first_stray(seconds: Seconds, tick: float) -> int:
    """The first row that is off by more than jitter, drift and a coarse clock explain, or 0."""
    steps, due = np.diff(seconds), tick * np.arange(len(seconds))
    is_coarse = not steps.all()
    grain = float(steps[steps > 0].min(initial=np.inf)) if is_coarse else 0
    jumps = np.abs(np.diff(seconds - due, prepend=0)) > max(0.9 * tick, grain)
    drifts = np.abs(seconds - due) > max(tick, grain) + _DRIFT * due
    return int(np.argmax(jumps | drifts))
