"""`NAME.hints.json`: the cut points at which a proof may divide a core. Nothing rests on them."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from hwnet.base.errors import InputError
from hwnet.base.files import read_bytes


class Addend(Struct, frozen=True, array_like=True):
    """Whether a member fires, or the opposite, as a bit that is worth 2 to the power `column`."""

    member: int
    column: int
    inverted: bool


class Counter(Struct, frozen=True, array_like=True):
    """A counter or an adder of any size. It makes a bit for each column from `start` to `stop`.

    A sum's addends are numbered from 0, and the bits that its counters make follow them in order.
    """

    inputs: list[int]
    start: int
    stop: int


class SumHint(Struct, frozen=True):
    addends: list[Addend]
    counters: list[Counter]


class Hints(Struct, frozen=True):
    format: Literal[1] = 1
    sums: dict[str, SumHint] = {}
    """By the name of the class whose votes they add up."""
    c_sums: dict[str, SumHint] | None = None
    """Those of the C, which has the counters of `comb` whatever the core has."""

    def encoded(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def read_hints(path: Path) -> Hints | None:
    """None if the file is absent, damaged or of another format."""
    try:
        return msgspec.json.decode(read_bytes(path), type=Hints)
    except (InputError, ValueError, RecursionError):
        return None
