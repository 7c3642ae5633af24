"""Named integers of a fixed width: the inputs and outputs of programs and tables."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address
from itertools import accumulate
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from hwnet.base.errors import InputError

MAX_WIDTH = 64

KEYWORDS = frozenset(
    {"input", "output", "assume", "never", "always", "not", "and", "or", "in", "true", "false"}
    | {"atleast", "atmost", "exactly"}
)
BOOLEANS = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}
BARE_NAME = re.compile(r"[^\W\d]\w*")

_TYPE = re.compile(r"([us])([0-9]{1,4})")
# Spreadsheets and data frames may write 22 as 22.0, but 22.000 could be thousands.
_NUMBER = re.compile(r"([+-]?)(?:0x([0-9a-f]{1,40})|0b([01]{1,160})|([0-9]{1,50})(?:\.00?)?)")

Values = Mapping[str, int]
Column = NDArray[Any]
"""A variable's values for a batch of queries: uint64 for `u64`, else int64 or bool."""


@dataclass(frozen=True)
class Variable:
    """`notation` is how people write its values. `words[i]` is the word for i, or empty."""

    name: str
    width: int = 1
    signed: bool = False
    notation: Literal["bit", "number", "ipv4"] = "bit"
    words: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False)

    @classmethod
    def of_type(cls, name: str, spelling: str) -> Self:
        """
        >>> Variable.of_type("tilt", "s8").low
        -128
        """
        match = _TYPE.fullmatch(spelling.lower())
        if not match or not 1 <= int(match[2]) <= MAX_WIDTH:
            near = re.fullmatch(r"(u?)(?:int|i)([0-9]{1,2})(?:_t)?", spelling.lower())
            hint = f"; did you mean {near[1] or 's'}{near[2]}?" if near else ""
            raise InputError(
                f"{spelling[:40]!r} is no type: a type is uN or sN, N from 1 to {MAX_WIDTH}{hint}"
            )
        return cls(name, int(match[2]), match[1] == "s", "number")

    @classmethod
    def holding(cls, name: str, low: int, high: int, words: tuple[str, ...] = ()) -> Self:
        """The narrowest that holds 0 and every number from `low` to `high`."""
        width = max(high, ~low, 0).bit_length() + (low < 0)
        return cls(name, max(1, width), low < 0, "number", words)

    @property
    def low(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.width) - 1

    @property
    def type(self) -> str:
        return f"{'s' if self.signed else 'u'}{self.width}"

    @property
    def is_bit(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @property
    def dtype(self) -> np.dtype[np.integer]:
        return np.dtype(np.uint64 if self.high >> 63 else np.int64)

    def from_bits(self, pattern: int) -> int:
        """The value whose two's complement is the lowest bits of the pattern."""
        return ((pattern - self.low) & (1 << self.width) - 1) + self.low

    def value(self, given: object) -> int:
        """A value in range, from a number or from its text.

        >>> Variable("src", 32, notation="ipv4").value("10.0.0.1")
        167772161
        """
        number = self._parse(given.strip()) if isinstance(given, str) else given
        if not isinstance(number, int | np.integer | np.bool_):
            wanted = "an address such as 10.0.0.1" if self.notation == "ipv4" else "a whole number"
            raise InputError(f"{spell(self.name)} takes {wanted}, not {str(given)[:40]!r}")
        if not self.low <= int(number) <= self.high:
            raise InputError(
                f"{given} does not fit {spell(self.name)}, which takes {self.low} to {self.high}"
            )
        return int(number)

    def _parse(self, text: str) -> int | None:
        if self.notation == "ipv4" and text.count(".") == 3:
            try:
                return int(IPv4Address(text))
            except ValueError as error:
                raise InputError(f"not an address: {str(error)[:100]}") from None
        if self.width == 1 and text.lower() in BOOLEANS:
            return BOOLEANS[text.lower()]
        return whole_number(text)

    def text(self, value: int) -> str:
        return str(IPv4Address(value) if self.notation == "ipv4" else value)


def whole_number(text: str) -> int | None:
    """
    >>> whole_number("-0x10"), whole_number("007"), whole_number("1.5")
    (-16, 7, None)
    """
    match = _NUMBER.fullmatch(text.lower().replace("−", "-"))
    if not match:
        return None
    sign, hexadecimal, binary, decimal = match.groups()
    size = int(hexadecimal, 16) if hexadecimal else int(binary, 2) if binary else int(decimal)
    return -size if sign == "-" else size


def spell(name: str) -> str:
    """The name as a program writes it."""
    if BARE_NAME.fullmatch(name) and name not in KEYWORDS:
        return name
    return json.dumps(name, ensure_ascii=False)


def unpacked(variables: Sequence[Variable], word: int) -> dict[str, int]:
    """The values in a word that holds the variables in order, from bit 0."""
    places = accumulate((variable.width for variable in variables), initial=0)
    return {v.name: v.from_bits(word >> place) for v, place in zip(variables, places, strict=False)}
