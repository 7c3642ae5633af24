"""Logic in which no word is wider than C's widest integer. Wider arithmetic becomes gates."""

from hwnet.rtl.cells import RELATIONS, Cell, Op, cone
from hwnet.rtl.circuit import Circuit

WIDEST = 64


def narrowed(circuit: Circuit, roots: list[Cell]) -> list[Cell]:
    """The roots must be narrow themselves."""
    narrow: dict[Cell, Cell] = {}
    wide: dict[Cell, list[Cell]] = {}
    for cell in cone(roots):
        with circuit.in_place_of(cell):
            if cell.width <= WIDEST and wide.keys().isdisjoint(cell.operands):
                operands = [narrow[x] for x in cell.operands]
                same = operands == list(cell.operands)
                narrow[cell] = cell if same else circuit.inherit(circuit.like(cell, operands), cell)
                continue
            words = [wide[x] if x in wide else circuit.bits(narrow[x]) for x in cell.operands]
            bits = _bits(circuit, cell, words)
            if cell.width > WIDEST:
                wide[cell] = bits
            else:
                narrow[cell] = circuit.inherit(circuit.concat(bits), cell)
    return [narrow[root] for root in roots]


def _bits(circuit: Circuit, cell: Cell, words: list[list[Cell]]) -> list[Cell]:
    match cell.op:
        case Op.CONSTANT:
            return [circuit.constant(cell.value >> place & 1) for place in range(cell.width)]
        case Op.NOT:
            return [*map(circuit.invert, words[0])]
        case Op.AND | Op.OR:
            gate = circuit.all if cell.op is Op.AND else circuit.any
            return [*map(gate, zip(*words, strict=True))]
        case Op.SLICE:
            return words[0][cell.value : cell.value + cell.width]
        case Op.CONCAT:
            return [bit for word in words for bit in word]
        case Op.SELECT:
            return [circuit.select(words[0][0], *pair) for pair in zip(*words[1:], strict=True)]
        case Op.ADD:
            return _ripple_carry_sum(circuit, words[0], words[1], circuit.constant(0))[:-1]
        case Op.COMPARE if RELATIONS[cell.value] == "==":
            return [circuit.all(circuit.equal(*pair) for pair in zip(*words, strict=True))]
        case Op.COMPARE:
            relation = RELATIONS[cell.value]
            greater, lesser = words if ">" in relation else reversed(words)
            inverted = [*map(circuit.invert, lesser)]
            return _ripple_carry_sum(circuit, greater, inverted, circuit.constant("=" in relation))[
                -1:
            ]
    raise AssertionError(f"{cell} is not logic")


def _ripple_carry_sum(
    circuit: Circuit, left: list[Cell], right: list[Cell], carry: Cell
) -> list[Cell]:
    """The bits of the sum, and last its carry."""
    total = []
    for a, b in zip(left, right, strict=True):
        alike = circuit.equal(a, b)
        total.append(circuit.equal(alike, carry))
        carry = circuit.select(alike, a, carry)
    return [*total, carry]
