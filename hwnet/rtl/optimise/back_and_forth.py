"""Both layers from one formula of the rows: a forward pass through it, and a backward pass.

Forward, a symbol is true if its input is 0, a product is an AND and a union an OR. The root is then
true if some term is. Backward, a node is needed if a true term can be made with its help, provided
that it is true itself. A symbol that is needed and true lies in a true term, which is its sum.
As in reverse-mode differentiation, all sums together cost about as much as the root alone.
"""

from collections import defaultdict
from collections.abc import Sequence

from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.factoring import Formula


def sums_of(circuit: Circuit, formula: Formula, root: int, symbols: Sequence[Cell]) -> list[Cell]:
    """For each symbol, whether some set of the family holds it and holds only true symbols."""
    values = list(symbols)
    for is_union, parts in formula.nodes:
        values.append((circuit.any if is_union else circuit.all)(values[part] for part in parts))

    # A true product has only true parts, so what it passes down needs no further check.
    used_by: dict[int, list[Cell]] = defaultdict(list)
    needed_by: dict[int, list[Cell]] = defaultdict(list, {root: [circuit.constant(1)]})

    def used(number: int) -> Cell:
        needed = circuit.all([circuit.any(needed_by[number]), values[number]])
        return circuit.any([*used_by[number], needed])

    for number in reversed(range(formula.symbols, len(values))):
        is_union, parts = formula.nodes[number - formula.symbols]
        if number in used_by or number in needed_by:
            passed = circuit.any(used_by[number] + needed_by[number]) if is_union else used(number)
            for part in parts:
                (needed_by if is_union else used_by)[part].append(passed)
    return [used(symbol) for symbol in range(formula.symbols)]
