"""The smallest logic that we can find for a plane of terms and sums."""

from collections.abc import Sequence

from hwnet.base import bits
from hwnet.netlist.patterns import Plane
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.back_and_forth import sums_of
from hwnet.rtl.optimise.covering import fewest_luts
from hwnet.rtl.optimise.factoring import factored
from hwnet.rtl.optimise.sharing import lut_estimate, share_gates

# Clustering compares all pairs of columns, and the order of the terms is a square table of bits.
_MOST_COLUMNS_TO_FACTOR = 256
_MOST_TERMS_TO_ORDER = 20_000


def smallest_sums(circuit: Circuit, plane: Plane, inputs: list[Cell]) -> list[Cell]:
    """Either a gate for each term with shared logic on both sides, or the factored rows."""
    attempts = []
    if sums := _factored_sums(circuit, plane, inputs):
        # Each term would take a LUT of its own, and at least a third of one in the sums.
        if 3 * lut_estimate(circuit, sums, inputs) < 4 * len(plane.hidden.neurons):
            return sums
        attempts.append(sums)
    attempts.insert(0, shared_sums(circuit, plane, shared_terms(circuit, plane, inputs)))
    return min(attempts, key=lambda sums: lut_estimate(circuit, sums, inputs))


def _factored_sums(circuit: Circuit, plane: Plane, inputs: list[Cell]) -> list[Cell] | None:
    """None where there are too few products among the rows to pay."""
    rows = plane.extended_rows
    terms, columns = rows.shape
    if terms < 2 * columns or columns > _MOST_COLUMNS_TO_FACTOR:
        return None
    formula, root = factored(rows.words, columns)
    if len(formula.nodes) > 2 * terms:
        return None
    with circuit.section("The rows as unions and products: forward through them, then back"):
        symbols = [circuit.invert(x) for x in inputs]
        symbols += [circuit.constant(1)] * (columns - len(inputs))
        with circuit.scope("rows"):
            return share_gates(circuit, sums_of(circuit, formula, root, symbols), inputs)


def shared_terms(circuit: Circuit, plane: Plane, inputs: list[Cell]) -> list[Cell]:
    with circuit.scope(plane.hidden.input):
        terms = [circuit.invert(gate) for gate in _ors(circuit, plane.rows.words, inputs)]
    for term, name in zip(terms, plane.hidden.neurons, strict=True):
        neuron = circuit.invert(term, plane.hidden_is_inverted)
        circuit.name(neuron, f"{plane.hidden.output}_{name}")
    return terms


def shared_sums(circuit: Circuit, plane: Plane, terms: list[Cell]) -> list[Cell]:
    """The terms must be those of some input: a sum skips a term that implies another of its own."""
    with circuit.scope(plane.hidden.output):
        return _ors(circuit, plane.columns, terms, _implying(plane))


def _ors(
    circuit: Circuit, sets: bits.Words, signals: list[Cell], implying: Sequence[int] | None = None
) -> list[Cell]:
    lists = [row.nonzero()[0].tolist() for row in bits.unpack(sets, len(signals))]
    grouped = fewest_luts(lists, len(signals), implying)
    cells = list(signals)
    for members in grouped.groups:
        cells.append(circuit.any(cells[member] for member in members))
    return [circuit.any(cells[member] for member in members) for members in grouped.sets]


def _implying(plane: Plane) -> list[int] | None:
    """A term is implied by those that read all of its inputs, and more."""
    rows = bits.to_masks(plane.rows.words)
    if len(rows) > _MOST_TERMS_TO_ORDER or len(set(rows)) < len(rows):
        return None
    readers = bits.to_masks(plane.rows.transposed.words)
    implying = []
    for row in rows:
        terms = bits.full_mask(len(rows))
        for signal in bits.members(row):
            terms &= readers[signal]
        implying.append(terms)
    return implying
