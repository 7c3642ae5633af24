"""A trace as a value change dump, for a waveform viewer."""

import heapq
import io
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count, product
from typing import NamedTuple

import numpy as np
from vcd import VCDWriter

from hwnet.base.variable import Column, Variable

_TIMESCALES = {
    f"{size} {unit}": Fraction(size, 1000**place)
    for (place, unit), size in product(enumerate(["s", "ms", "us", "ns", "ps", "fs"]), [100, 10, 1])
}


class Wave(NamedTuple):
    scope: str
    variable: Variable
    values: Column


def dump(waves: list[Wave], tick: Fraction | None) -> str:
    """Without a tick, a step is drawn as a second. A scaled input is a real number in its units."""
    tick = tick or Fraction(1)
    timescale, unit = next((k, unit) for k, unit in _TIMESCALES.items() if tick % unit == 0)
    text, period = io.StringIO(), tick // unit
    writer = VCDWriter(text, timescale, date="", version="hwnet")
    signals = [
        writer.register_var(scope, name, *(("real", 64) if v.is_scaled else ("wire", v.width)))
        for (scope, v, _), name in zip(waves, _identifiers(waves), strict=True)
    ]
    for step, place in heapq.merge(*map(_changes, count(), waves)):
        _, variable, values = waves[place]
        raw = int(values[step])
        value = float(variable.amount(raw)) if variable.is_scaled else raw
        writer.change(signals[place], step * period, value)
    writer.close(len(waves[0].values) * period)
    return text.getvalue()


def _changes(place: int, wave: Wave) -> Iterator[tuple[int, int]]:
    steps = np.flatnonzero(wave.values[1:] != wave.values[:-1]) + 1
    return ((int(step), place) for step in (0, *steps))


def _identifiers(waves: Iterable[Wave]) -> Iterator[str]:
    """A space, a bracket or a `$` in a name would be read as part of the format."""
    taken = set()
    for scope, variable, _ in waves:
        name = plain = re.sub(r"\W", "_", variable.name)
        numbers = count(2)
        while (scope, name) in taken:
            name = f"{plain}_{next(numbers)}"
        taken.add((scope, name))
        yield name
