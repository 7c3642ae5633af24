"""A column of categories or labels, whose values people spell in more than one way."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.base.errors import warn
from hwnet.tables import cells

_DECIMAL = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]{1,3})?")
_NO_DECIMALS = re.compile(r"([+-]?[0-9]+)[.,]0{1,2}")
_INTERVAL = re.compile(r"[(\[][^,]+, [^,]+[)\]]")
"""From `pandas.cut`, whose whole bounds turn into floats beside a gap."""
_SHORT_WORDS = ("no", "ok", "on")


class Categories(NamedTuple):
    names: list[str]
    """Numbers by their value, before all other text, so that class 10 follows class 9."""
    codes: Integers
    """Each row's index into `names`."""

    @classmethod
    def of(cls, texts: NDArray[np.object_]) -> Self:
        def order(name: str) -> tuple[bool, Decimal, str]:
            number = _number(name)
            return number is None, number or Decimal(), name

        names = sorted(pd.unique(texts), key=order)
        return cls(names, pd.Index(names, dtype=object).get_indexer(texts).astype(np.int64))

    def merged(self, column: str) -> Self:
        """With `Vane` and `vane`, or `2` and `2.0`, as one value in its most frequent spelling."""
        usual: dict[str, str] = {}
        for code in np.argsort(-np.bincount(self.codes), kind="stable"):
            usual.setdefault(_plain(self.names[code]), self.names[code].strip())
        names = [usual[_plain(name)] for name in self.names]
        for written, name in zip(self.names, names, strict=True):
            if written.strip() != name:
                warn(f"in column {column!r}, {written[:40]!r} is read as {name[:40]!r}")
                break
        return self.of(np.array(names, object)[self.codes])

    def among(self, known: Sequence[str]) -> Integers:
        """Each row's index into `known`: the same text, or the only one like it. Otherwise -1."""
        exact = {name: index for index, name in enumerate(known)}
        alike: dict[str | Decimal, int] = {}
        for name, index in exact.items():
            alike[_loose(name)] = -1 if _loose(name) in alike else index
        found = [exact.get(name, alike.get(_loose(name), -1)) for name in self.names]
        return np.array(found, np.int64)[self.codes]


def _number(name: str) -> Decimal | None:
    """Exactly, since a float would merge long codes."""
    text = cells.folded(name)
    return Decimal(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None


def _plain(name: str) -> str:
    """The same for mere slips. Codes such as `mW` and `MW`, or `3.1` and `3.10`, stay apart."""
    name = name.strip()
    if whole := _NO_DECIMALS.fullmatch(name):
        return whole[1]
    is_word = sum(map(str.isalpha, name)) > 2 or name.lower() in _SHORT_WORDS
    return cells.folded(name) if is_word else name


def _loose(name: str) -> str | Decimal:
    if (number := _number(name)) is not None:
        return number
    if _INTERVAL.fullmatch(name):
        return re.sub(r"\.0\b", "", name)
    return "" if cells.folded(name) in cells.MISSING else cells.folded(name)
