"""What makes a step function a clocked program: its registers, synchronisers and tick."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated

from msgspec import Meta, Struct

from hwnet.base.errors import InputError
from hwnet.base.signature import Width

STATE, NEXT_STATE = "state", "next_state"
"""The tensors, in ONNX and in a netlist."""

Positive = Annotated[int, Meta(ge=1)]


class Register(Struct, frozen=True):
    name: str
    width: Width = 1


class Stepping(Struct, frozen=True):
    """The registers lie end to end in the state, each from its lowest bit, and start as 0."""

    registers: tuple[Register, ...]
    asynchronous: tuple[str, ...] = ()
    """The inputs that pass a synchroniser."""
    tick: tuple[Positive, Positive] | None = None
    """In seconds, as a numerator and a denominator."""


def state_width(registers: Iterable[Register]) -> int:
    """Neither a tensor nor an array of C may be empty, so there may be one bit that stays 0."""
    return max(1, sum(register.width for register in registers))


def cycles_in(tick: Fraction, mhz: float) -> int:
    """
    >>> cycles_in(Fraction(1, 1000), 12.5)
    12500
    """
    cycles = tick * round(mhz * 10**6)
    if cycles.denominator != 1:
        raise InputError(
            f"a tick would take {float(cycles):.12g} cycles at {mhz:.10g}MHz; choose a tick of "
            "whole cycles, or leave out --clock and drive the port `step` yourself"
        )
    return int(cycles)
