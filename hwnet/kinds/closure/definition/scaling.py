"""Conceptual scaling: from a many-valued table to a context (Ganter and Wille, 1999, 1.3).

Every scale gives each cell a number, NaN where it is missing, and each attribute an interval.
"""

import math
import shlex
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hwnet.base import bits, limits
from hwnet.base.bits import Floats
from hwnet.base.errors import InputError, LimitError
from hwnet.kinds.closure.definition.scales import Scale, Scales
from hwnet.tables import cells

if TYPE_CHECKING:
    from pandas import DataFrame

_NumberReader = Callable[["DataFrame", str], Floats]

_CELLS_PER_BLOCK = 1 << 20


class Scaled(NamedTuple):
    """The parts of a context."""

    rows: bits.Words
    objects: list[str]
    attributes: list[str]


class _Attribute(NamedTuple):
    name: str
    low: float
    high: float


def scale_table(
    frame: "DataFrame",
    scales: Scales,
    objects: Iterable[object],
    numbers: _NumberReader | None = None,
) -> Scaled:
    """Scale a DataFrame whose columns have distinct strings as names.

    `numbers` reads a column as numbers, where cells are not simply spelt with a decimal point.
    """
    limits.OBJECTS.check(len(frame))
    keys: list[Floats] = []
    attributes: list[_Attribute] = []
    key_of: list[int] = []
    for name in frame.columns:
        scale = scales.get(name) or scales.get(None) or Scale("boolean")
        if scale.kind == "skip":
            continue
        column = _Column(frame, name, numbers)
        if scale.kind == "names":
            objects = [column.values[code] for code in column.codes]
            continue
        key, derived = column.scaled(scale)
        key_of += [len(keys)] * len(derived)
        keys.append(key)
        attributes += derived
        if len(attributes) > limits.ATTRIBUTES.most:
            raise LimitError(
                f"column {name!r} takes the attributes past the limit of "
                f"{limits.ATTRIBUTES.most:,}; give it bins:N or skip with --scale"
            )
    limits.CELLS.check(len(frame) * len(attributes))
    rows = np.zeros((len(frame), bits.word_count(len(attributes))), np.uint64)
    if attributes:
        _, low, high = zip(*attributes, strict=True)
        lows, highs, choice = np.array(low), np.array(high), np.array(key_of)
        block = max(1, _CELLS_PER_BLOCK // len(attributes))
        for start in range(0, len(frame), block):
            part = np.column_stack([key[start : start + block] for key in keys])[:, choice]
            rows[start : start + block] = bits.pack((part >= lows) & (part <= highs))
    return Scaled(rows, list(map(str, objects)), [attribute.name for attribute in attributes])


class _Column:
    """A column as its distinct values in text, and for each row the index of its value."""

    def __init__(self, frame: "DataFrame", name: str, numbers: _NumberReader | None) -> None:
        self._frame = frame
        self._name = name
        self._read_numbers = numbers
        codes, uniques = frame[name].factorize()
        texts = [_text(value) for value in uniques.to_numpy()] + [""]  # the code -1 is missing
        self.values = list(dict.fromkeys(texts))
        position = {value: index for index, value in enumerate(self.values)}
        self.codes = np.array([position[text] for text in texts])[codes]

    def scaled(self, scale: Scale) -> tuple[Floats, list[_Attribute]]:
        name = self._name
        if scale.kind == "boolean":
            return self._booleans(), [_Attribute(name, 1, 1)]
        if scale.kind == "nominal":
            values = sorted(self._categories(scale.levels), key=_natural_order)
            ranks = enumerate(values)
            return self._ranks(values), [_Attribute(f"{name}={v}", i, i) for i, v in ranks]
        if scale.kind == "dichotomic":
            return self._dichotomy()
        if scale.kind in _BINNINGS:
            key = self._numbers()
            return key, _BINNINGS[scale.kind](name, key[~np.isnan(key)], scale.levels)
        key, levels = self._ordered(scale.levels)
        attributes = []
        if scale.kind != "atleast":
            attributes += [_Attribute(f"{name}<={text}", -math.inf, at) for text, at in levels]
        if scale.kind in ("atleast", "interordinal"):
            attributes += [_Attribute(f"{name}>={text}", at, math.inf) for text, at in levels]
        return key, attributes

    def _categories(self, stated: tuple[str, ...]) -> list[str]:
        """What looks like a gap or a slip of typing is a value only if it is declared as one."""
        frame, name = self._frame, self._name
        if name in frame.attrs.get("nominal", ()) or frame[name].dtype == "category":
            return list(filter(None, self.values))
        values = [v for v in self.values if v in stated or not cells.is_gap_among_words(v)]
        if (pair := cells.lookalikes(values)) and set(pair).isdisjoint(stated):
            option = shlex.quote(f"{name}=nominal:{pair[1]}")
            advice = f"spell them alike, or keep all such values apart with --scale {option}"
            raise self._fault(pair[1], f"and also {pair[0][:40]!r}; {advice}")
        return values

    def _dichotomy(self) -> tuple[Floats, list[_Attribute]]:
        name = self._name
        present = [value for value in self.values if value.casefold() not in cells.MISSING]
        marks = cells.Marks()
        try:
            truth = {value: marks[value] for value in present}
        except KeyError:
            if len(present) > 2:
                pair = " and ".join(map(repr, present[:2]))
                raise self._fault(present[2], f"a third value beside {pair}; use nominal") from None
            present.sort(key=_natural_order)
            ranks = enumerate(present)
            return self._ranks(present), [_Attribute(f"{name}={v}", i, i) for i, v in ranks]
        if all(truth.values()):  # Where nothing else says no, an empty cell does.
            truth[""] = False
        key = self._by_row([truth.get(value, math.nan) for value in self.values])
        return key, [_Attribute(name, 1, 1), _Attribute(f"not {name}", 0, 0)]

    def _ordered(self, stated: tuple[str, ...]) -> tuple[Floats, list[tuple[str, float]]]:
        thresholds = [cells.number(level) for level in stated]
        dtype = self._frame[self._name].dtype
        if stated and all(at is not None and not math.isnan(at) for at in thresholds):
            return self._numbers(), [(_text(at), float(at or 0)) for at in thresholds]
        order = list(stated or (map(_text, dtype.categories) if _is_ordered(dtype) else ()))
        if order:
            for value in self.values:
                if value not in order and value.casefold() not in cells.MISSING:
                    raise self._fault(value, f"which is not among its levels {', '.join(order)}")
            return self._ranks(order), [(level, rank) for rank, level in enumerate(order)]
        key = self._numbers()
        return key, [(_text(at), at) for at in np.unique(key[~np.isnan(key)])]

    def _ranks(self, order: list[str]) -> Floats:
        rank = {value: index for index, value in enumerate(order)}
        return self._by_row([rank.get(value, math.nan) for value in self.values])

    def _booleans(self) -> Floats:
        marks = cells.Marks()
        try:
            return self._by_row([marks[value] for value in self.values])
        except KeyError as error:
            raise self._fault(error.args[0], cells.not_a_mark(self._name)) from None

    def _numbers(self) -> Floats:
        advice = "give it another --scale, such as nominal or ordinal:low,mid,high"
        if self._read_numbers:
            try:
                return self._read_numbers(self._frame, self._name)
            except InputError as error:
                raise InputError(f"{error.cause}; or {advice}", error.path, error.line) from None
        read = [cells.number(value) for value in self.values]
        if None in read:
            raise self._fault(self.values[read.index(None)], f"which is not a number; {advice}")
        return self._by_row(read)

    def _by_row(self, by_value: Sequence[float | None]) -> Floats:
        return np.asarray(np.array(by_value, float)[self.codes])

    def _fault(self, value: str, cause: str) -> InputError:
        path = self._frame.attrs.get("path")
        row = np.argmax(self.codes == self.values.index(value))
        line = int(self._frame.index[row]) if path else None
        return InputError(f"column {self._name!r} holds {value[:40]!r}, {cause}", path, line)


def _is_ordered(dtype: object) -> bool:
    return bool(getattr(dtype, "ordered", False))


def _equal_bins(name: str, values: Floats, levels: tuple[str, ...]) -> list[_Attribute]:
    """The edges are rounded, and apply just as the names spell them."""
    if not len(values):
        return []
    low, high, count = float(values.min()), float(values.max()), int(levels[0])
    width = high / count - low / count
    digits = 2 - math.floor(math.log10(width)) if width else 0
    inner = (round(low + width * step, digits) for step in range(1, count))
    return _bins(name, [low, *sorted({edge for edge in inner if low < edge < high})], high)


def _quantile_bins(name: str, values: Floats, levels: tuple[str, ...]) -> list[_Attribute]:
    """Each bin starts at a value that occurs, as near to its quantile as equal values allow."""
    if not len(values):
        return []
    distinct, counts = np.unique(values, return_counts=True)
    before = np.cumsum(counts) - counts
    wanted = np.arange(int(levels[0])) * len(values) / int(levels[0])
    nearest = np.searchsorted((before[:-1] + before[1:]) / 2, wanted, side="right")
    return _bins(name, distinct[np.unique(nearest)].tolist(), float(distinct[-1]))


def _given_bins(name: str, values: Floats, levels: tuple[str, ...]) -> list[_Attribute]:
    """The two open ends are bins too, if a value falls there."""
    edges = list(map(float, levels))
    first, last = edges[0], edges[-1]
    below = _Attribute(f"{name}<{_text(first)}", -math.inf, math.nextafter(first, -math.inf))
    above = _Attribute(f"{name}>={_text(last)}", last, math.inf)
    return [
        *([below] if (values < first).any() else []),
        *_bins(name, edges, last)[:-1],
        *([above] if (values >= last).any() else []),
    ]


_BINNINGS = {"bins": _equal_bins, "quantiles": _quantile_bins, "edges": _given_bins}


def _bins(name: str, starts: list[float], end: float) -> list[_Attribute]:
    """Only the last bin holds its upper edge."""
    attributes = [
        _Attribute(f"{_text(left)}<={name}<{_text(right)}", left, math.nextafter(right, -math.inf))
        for left, right in pairwise(starts)
    ]
    return [*attributes, _Attribute(f"{_text(starts[-1])}<={name}<={_text(end)}", starts[-1], end)]


def _text(value: object) -> str:
    if isinstance(value, float | np.floating):
        return str(value + 0).removesuffix(".0")
    return str(value).strip()


def _natural_order(value: str) -> tuple[float, str]:
    """Numbers by size, and then words."""
    number = cells.number(value)
    return (math.inf if number is None or math.isnan(number) else number), value
