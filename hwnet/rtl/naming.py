"""A name for any cell, made from what it reads or from what it is a part of."""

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
