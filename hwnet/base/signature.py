"""The named, typed inputs and outputs of a core, and their packing into words.

A query is one whole number that holds the input fields in order, from bit 0. An answer holds the
output fields in the same way. Neither depends on the ports through which a build carries them.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, NamedTuple, Self

from msgspec import Meta, Struct, structs

Width = Annotated[int, Meta(ge=1, le=2**24)]


class Type(Struct, frozen=True):
    """A whole number of `width` bits, unsigned or in two's complement."""

    width: Width = 1
    signed: bool = False

    @classmethod
    def holding(cls, low: int, high: int) -> Self:
        """The narrowest type for the numbers from `low` to `high`.

        >>> str(Type.holding(0, 5)), str(Type.holding(-4, 3)), str(Type.holding(0, 0))
        ('u3', 's3', 'u1')
        """
        if low >= 0:
            return cls(max(1, high.bit_length()))
        return cls(1 + max(~low, high).bit_length(), True)

    @property
    def low(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.width) - 1

    def __str__(self) -> str:
        return f"{'s' if self.signed else 'u'}{self.width}"


class Field(Struct, frozen=True):
    """One value. It lies in the Verilog port `port`, from bit `lsb` upwards."""

    name: str
    width: Width = 1
    signed: bool = False
    port: str = ""
    lsb: Annotated[int, Meta(ge=0)] = 0

    @property
    def type(self) -> Type:
        return Type(self.width, self.signed)


class Signature(Struct, frozen=True, dict=True):
    """The fields of a core, in order. Two fields may have one name."""

    inputs: tuple[Field, ...]
    outputs: tuple[Field, ...]

    @cached_property
    def input_width(self) -> int:
        return sum(field.width for field in self.inputs)

    @cached_property
    def output_width(self) -> int:
        return sum(field.width for field in self.outputs)

    def place_of(self, field: Field) -> str:
        """As Verilog selects it."""
        if field.width == 1 and self._field_counts[field.port] == 1 and "tdata" not in field.port:
            return field.port
        high = f"{field.lsb + field.width - 1}:" if field.width > 1 else ""
        return f"{field.port}[{high}{field.lsb}]"

    @cached_property
    def _field_counts(self) -> Counter[str]:
        return Counter(field.port for field in self.inputs + self.outputs)


class Run(NamedTuple):
    """Bits that are neighbours in a port, from `lsb`, and in a query or answer, from `start`."""

    port: str
    lsb: int
    start: int
    width: int


def placed(fields: Iterable[Field], ports: Iterable[str]) -> tuple[Field, ...]:
    """Each field in its port, directly above the earlier ones there."""
    filled: Counter[str] = Counter()
    result = []
    for field, port in zip(fields, ports, strict=False):
        result.append(structs.replace(field, port=port, lsb=filled[port]))
        filled[port] += field.width
    return tuple(result)


def runs(fields: Iterable[Field]) -> list[Run]:
    found: list[Run] = []
    start = 0
    for field in fields:
        last = found[-1] if found else None
        if last and (last.port, last.lsb + last.width) == (field.port, field.lsb):
            found[-1] = last._replace(width=last.width + field.width)
        else:
            found.append(Run(field.port, field.lsb, start, field.width))
        start += field.width
    return found


def pack(fields: Sequence[Field], values: Iterable[int]) -> int:
    """A query or an answer from a value for each field.

    >>> bin(pack([Field("a"), Field("b", 3, signed=True)], [1, -2]))
    '0b1101'
    """
    word = start = 0
    for field, value in zip(fields, values, strict=True):
        word |= (int(value) & (1 << field.width) - 1) << start
        start += field.width
    return word


def unpack(fields: Sequence[Field], word: int) -> list[int]:
    """The value of each field.

    >>> unpack([Field("a"), Field("b", 3, signed=True)], 0b1101)
    [1, -2]
    """
    values = []
    for field in fields:
        value = word & (1 << field.width) - 1
        values.append(value - (value >> field.width - 1 << field.width) if field.signed else value)
        word >>= field.width
    return values
