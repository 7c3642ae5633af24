"""Truth tables as logic. A table of few inputs maps to one LUT."""

from collections.abc import Sequence
from functools import cache

from hwnet.base import bits
from hwnet.rtl.cells import Cell, Op
from hwnet.rtl.circuit import Circuit


def mux(circuit: Circuit, condition: Cell, then: Cell, otherwise: Cell) -> Cell:
    """A multiplexer of one bit as gates, which fold constants and need no wire of their own."""
    if then is otherwise:
        return then
    taken, left = (
        circuit.all([condition, then]),
        circuit.all([circuit.invert(condition), otherwise]),
    )
    if then.op is Op.CONSTANT and then.value:
        left = otherwise
    elif otherwise.op is Op.CONSTANT and otherwise.value:
        taken = then
    return circuit.any([taken, left])


def from_truth_table(circuit: Circuit, inputs: Sequence[Cell], table: int) -> Cell:
    """Bit c of the table, where input k is bit k of c. Mappers find the LUT in this form best."""

    @cache
    def branch(count: int, part: int) -> Cell:
        if part in (0, bits.full_mask(1 << count)):
            return circuit.constant(part & 1)
        high, low = divmod(part, 1 << (1 << count - 1))
        return mux(circuit, inputs[count - 1], branch(count - 1, high), branch(count - 1, low))

    return branch(len(inputs), table)
