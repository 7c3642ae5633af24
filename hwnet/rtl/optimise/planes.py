"""The smallest logic that we can find for a plane of terms and sums."""

from hwnet import bits
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.sharing import share_gates
from hwnet.rtl.recognise import Plane


def smallest_sums(circuit: Circuit, plane: Plane, inputs: list[Cell]) -> list[Cell]:
    return shared_sums(circuit, plane, shared_terms(circuit, plane, inputs))


def shared_terms(circuit: Circuit, plane: Plane, inputs: list[Cell]) -> list[Cell]:
    ors = [
        circuit.any(inputs[m] for m in bits.members(row)) for row in bits.to_masks(plane.rows.words)
    ]
    terms = [circuit.invert(x) for x in share_gates(circuit, ors, inputs)]
    for term, name in zip(terms, plane.hidden.neurons, strict=True):
        circuit.name(
            circuit.invert(term, plane.hidden_is_inverted), f"{plane.hidden.output}_{name}"
        )
    return terms


def shared_sums(circuit: Circuit, plane: Plane, terms: list[Cell]) -> list[Cell]:
    ors = [circuit.any(terms[g] for g in bits.members(c)) for c in bits.to_masks(plane.columns)]
    return share_gates(circuit, ors, terms)
