"""Sharing between the AND and OR gates of any logic."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from hwnet.rtl.cells import Cell, Op, cone, is_gate
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.naming import BitPatterns
from hwnet.rtl.optimise.covering import fewest_luts, luts_for


def share_gates(
    circuit: Circuit, roots: Sequence[Cell], inputs: Iterable[Cell], settled: Container[Cell] = ()
) -> list[Cell]:
    """New roots with the same values, in which gates, but for the settled, share their inputs."""
    logic = _logic(roots, inputs)
    gates = _as_ors(circuit, logic, roots, settled)
    literals = list(dict.fromkeys(literal for reads in gates.values() for literal in reads))
    numbers = {literal: number for number, literal in enumerate(literals)}
    grouped = fewest_luts([[numbers[x] for x in reads] for reads in gates.values()], len(literals))
    members_of = dict(zip(gates, grouped.sets, strict=True))

    rebuilt: dict[Cell, Cell] = {}
    groups: dict[int, Cell] = {}
    patterns = BitPatterns(circuit)

    def value(member: int) -> Cell:
        if member >= len(literals):
            return groups[member]
        literal = literals[member]
        if literal.op is Op.NOT and literal.operands[0] in rebuilt:
            return circuit.invert(rebuilt[literal.operands[0]])
        return rebuilt.get(literal, literal)

    def gate(members: list[int]) -> Cell:
        reads = [*map(value, members)]
        return patterns.clause(reads, lambda: _or(circuit, reads))

    def with_its_groups(members: list[int]) -> Cell:
        missing = set()
        pending = list(members)
        while pending:
            member = pending.pop()
            if member >= len(literals) and member not in groups and member not in missing:
                missing.add(member)
                pending += grouped.groups[member - len(literals)]
        for member in sorted(missing):
            groups[member] = gate(grouped.groups[member - len(literals)])
        return gate(members)

    for cell in logic:
        if cell in members_of:
            with circuit.in_place_of(cell):
                rebuilt[cell] = circuit.invert(with_its_groups(members_of[cell]), cell.op is Op.AND)
        elif (cell in settled or not is_gate(cell)) and any(x in rebuilt for x in cell.operands):
            with circuit.in_place_of(cell):
                rebuilt[cell] = circuit.like(cell, [rebuilt.get(x, x) for x in cell.operands])
        if cell in rebuilt:
            circuit.inherit(rebuilt[cell], cell)
    return [rebuilt.get(root, root) for root in roots]


def lut_estimate(circuit: Circuit, roots: Sequence[Cell], inputs: Iterable[Cell]) -> int:
    """About how many four-input LUTs the gates take."""
    logic = _logic(roots, inputs)
    uses = _uses(logic, roots)
    # A gate with one user merges into that user's tree; each tree rounds up to whole LUTs.
    sizes: dict[Cell, int] = {}
    luts = 0
    for cell in filter(is_gate, logic):
        inner = (sizes.get(_plain(operand), 0) for operand in cell.operands)
        size = len(cell.operands) - 1 + sum(inner)
        if uses[cell] == 1:
            sizes[cell] = size
        else:
            luts += luts_for(size + 1)
    return luts


def _logic(roots: Sequence[Cell], inputs: Iterable[Cell]) -> list[Cell]:
    return cone(roots, {cell for literal in inputs for cell in (literal, _plain(literal))})


def _as_ors(
    circuit: Circuit, logic: list[Cell], roots: Sequence[Cell], settled: Container[Cell]
) -> dict[Cell, list[Cell]]:
    """Each gate as an OR of literals, by De Morgan, with nameless single-use ORs merged in."""
    uses = _uses(logic, roots)
    named = {_plain(cell) for cell in logic if cell in circuit.names or cell in circuit.notes}
    gates: dict[Cell, list[Cell]] = {}
    for cell in (cell for cell in logic if is_gate(cell) and cell not in settled):
        reads: list[Cell] = []
        for operand in cell.operands:
            literal = circuit.invert(operand, cell.op is Op.AND)
            inner = _plain(literal)
            is_or = (inner.op is Op.OR) == (inner is literal)
            if inner in gates and is_or and uses[inner] == 1 and inner not in named:
                reads += gates.pop(inner)
            else:
                reads.append(literal)
        gates[cell] = list(dict.fromkeys(reads))
    return gates


def _uses(logic: list[Cell], roots: Sequence[Cell]) -> Counter[Cell]:
    """Counted through inverters. A root, or an operand of anything but a gate, counts twice."""
    uses = Counter(map(_plain, [*roots, *roots]))
    for cell in logic:
        if cell.op is not Op.NOT:
            uses.update(map(_plain, cell.operands * (1 if is_gate(cell) else 2)))
    return uses


def _plain(literal: Cell) -> Cell:
    return literal.operands[0] if literal.op is Op.NOT else literal


def _or(circuit: Circuit, literals: list[Cell]) -> Cell:
    if all(literal.op is Op.NOT and literal not in circuit.names for literal in literals):
        return circuit.invert(circuit.all(map(circuit.invert, literals)))
    return circuit.any(literals)
