"""The two forms on which passes work: steps before lowering, and logic after it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hwnet.netlist.check import Vector
from hwnet.netlist.layers import Layer, inputs_of
from hwnet.netlist.printing import describe
from hwnet.rtl.cells import RELATIONS, Cell, Op, cone
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.numbers import Number

_MOST_CELLS_SHOWN = 2000


class Goal(NamedTuple):
    optimize: bool = True
    pipelined: bool = False
    """Whether the logic will be cut into stages, which needs narrow gates."""
    lut_size: int = 4
    """The inputs of the LUTs that votes are counted with."""


Cut = tuple[int, int]
"""The comparison of a vector's element with the least value for which it holds."""


@dataclass
class Values:
    """The vectors that are lowered so far. One of bits is a list of one-bit cells."""

    circuit: Circuit
    vectors: Mapping[str, Vector]
    bits: dict[str, list[Cell]] = field(default_factory=dict)
    integers: dict[str, list[Number]] = field(default_factory=dict)
    settled: set[Cell] = field(default_factory=set)
    """Gates that are as small as they get, and that later passes leave alone."""
    cuts: dict[str, list[Cut]] = field(default_factory=dict)
    """For each vector whose bits are such comparisons."""
    wide: set[Cell] = field(default_factory=set)
    """Neurons of a `Lut` that take more than one LUT."""
    counted: set[str] = field(default_factory=set)
    """The vectors that counters add up."""

    def numbers(self, vector: str) -> list[Number]:
        return [*map(Number, self.bits[vector])] if vector in self.bits else self.integers[vector]

    def settle(self, roots: Iterable[Cell], inputs: Iterable[Cell]) -> None:
        """Keep later passes off the gates from the inputs to the roots."""
        boundary = set(inputs)
        boundary |= {cell.operands[0] for cell in boundary if cell.op is Op.NOT}
        self.settled.update(cone(roots, boundary))

    def write(self, vector: str, numbers: list[Number]) -> None:
        """Of either type, and without naming any cell."""
        if self.vectors[vector].is_bits:
            self.bits[vector] = [number.word for number in numbers]
        else:
            self.integers[vector] = numbers

    def write_bits(self, vector: str, cells: list[Cell]) -> None:
        for cell, element in zip(cells, self.vectors[vector].names, strict=True):
            self.circuit.name(cell, f"{vector}_{element}" if element != vector else vector)
        self.bits[vector] = cells


@dataclass(frozen=True)
class Fused:
    """Layers that a pass has joined, because it knows smaller logic for them together."""

    text: str
    input: str
    lower: Callable[[Values], None]
    """It adds each vector of the group that something outside it reads."""


Step = Layer | Fused


@dataclass(frozen=True)
class Steps:
    """`wanted` are the vectors that are read after the last step."""

    steps: tuple[Step, ...]
    vectors: Mapping[str, Vector]
    wanted: tuple[str, ...]
    goal: Goal

    def read_from(self, place: int) -> set[str]:
        """The vectors that the steps from there on read, and the wanted ones."""
        reads = ((s.input,) if isinstance(s, Fused) else inputs_of(s) for s in self.steps[place:])
        return set(self.wanted).union(*reads)

    def fuse(self, start: int, stop: int, step: Fused) -> "Steps":
        return replace(self, steps=(*self.steps[:start], step, *self.steps[stop:]))

    def lines(self) -> Iterator[str]:
        for step in self.steps:
            yield from [step.text] if isinstance(step, Fused) else describe([step], self.vectors)


@dataclass(frozen=True)
class Logic:
    """The cells from `inputs` to `roots`."""

    circuit: Circuit
    inputs: tuple[Cell, ...]
    roots: tuple[Cell, ...]
    settled: frozenset[Cell]
    goal: Goal

    def lines(self) -> Iterator[str]:
        cells = [*self.inputs, *cone(self.roots, set(self.inputs))]
        numbers = {cell: f"%{number}" for number, cell in enumerate(cells)}
        for place, cell in enumerate(cells[:_MOST_CELLS_SHOWN]):
            parts = [cell.op.name.lower(), *(numbers.get(x, "?") for x in cell.operands)]
            if cell.op in (Op.CONSTANT, Op.SLICE):
                parts.append(str(cell.value))
            elif cell.op is Op.COMPARE:
                parts.insert(2, RELATIONS[cell.value])
            text = "input" if place < len(self.inputs) else " ".join(parts)
            name = self.circuit.names.get(cell)
            yield f"{numbers[cell]}: u{cell.width} = {text}" + (f"  # {name!r}" if name else "")
        if len(cells) > _MOST_CELLS_SHOWN:
            yield f"... {len(cells) - _MOST_CELLS_SHOWN} more"
        yield f"outputs {' '.join(numbers[root] for root in self.roots)}"
