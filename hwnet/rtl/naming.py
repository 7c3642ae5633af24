"""A name for any cell, made from what it reads or from what it is a part of."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hwnet.rtl.cells import RELATIONS, Cell, Op
from hwnet.rtl.circuit import Circuit

_LONGEST_JOINED = 40
_ROLES = {
    Op.AND: "all",
    Op.OR: "any",
    Op.ADD: "sum",
    Op.SELECT: "pick",
    Op.CONCAT: "bits",
    Op.CONSTANT: "constant",
}
RELATION_NAMES = dict(zip(RELATIONS, ("equal", "ge", "gt", "le", "lt"), strict=True))


def name_of(circuit: Circuit, cell: Cell) -> str:
    if name := _given(circuit, cell):
        return name
    if cell.op is Op.NOT:
        return f"not_{name_of(circuit, cell.operands[0])}"
    if cell.op is Op.SLICE:
        part = f"bit{cell.value}" if cell.width == 1 else "high" if cell.value else "low"
        return f"{name_of(circuit, cell.operands[0])}_{part}"
    if cell.op in (Op.AND, Op.OR) and len(cell.operands) <= 3:
        parts = [_given(circuit, operand) for operand in cell.operands]
        joined = f"_{cell.op.name.lower()}_".join(parts)
        if all(parts) and len(joined) <= _LONGEST_JOINED:
            return joined
    if cell.op is Op.COMPARE:
        return f"{cell.scope}_{RELATION_NAMES[RELATIONS[cell.value]]}"
    return f"{cell.scope}_{_ROLES[cell.op]}"


def _given(circuit: Circuit, cell: Cell) -> str:
    name = circuit.names.get(cell) or circuit.input_names.get(cell)
    if not name and cell.op is Op.NOT and (inner := _given(circuit, cell.operands[0])):
        return f"not_{inner}"
    return name or ""


class _Pattern(NamedTuple):
    word: Cell
    mask: int
    value: int


class BitPatterns:
    """Names gates that test some bits of one word after those bits, as in `port_15_12_b_any`.

    Many rows of a table share such a gate, so its name must not depend on which row came first.
    """

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._differs: dict[Cell, _Pattern] = {}

    def clause(self, literals: Sequence[Cell], make: Callable[[], Cell]) -> Cell:
        """The OR of the literals, which `make` builds."""
        parts = [part for literal in literals if (part := self._pattern(literal))]
        if len(parts) < len(literals) or len({part.word for part in parts}) != 1:
            return make()
        word, mask, value = parts[0]
        for part in parts:
            mask, value = mask | part.mask, value | part.value
        low, high = (mask & -mask).bit_length() - 1, mask.bit_length() - 1
        stem = f"{name_of(self._circuit, word)}_{high}_{low}_{value >> low:x}"
        if mask.bit_count() <= high - low:
            stem += f"_mask_{mask >> low:x}"
        with self._circuit.scope(stem):
            gate = make()
        self._differs[gate] = _Pattern(word, mask, value)
        return gate

    def _pattern(self, literal: Cell) -> _Pattern | None:
        """That from which the word differs exactly where the literal is 1."""
        bit = literal.operands[0] if literal.op is Op.NOT else literal
        if bit.op is not Op.SLICE or bit in self._circuit.names:
            return self._differs.get(literal)
        return _Pattern(bit.operands[0], 1 << bit.value, (bit is not literal) << bit.value)
