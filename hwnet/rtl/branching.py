"""Finding the decision tree whose leaves some boxes are, and that tree as multiplexers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hwnet.netlist.layers import Compare, Cube
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Cut
from hwnet.rtl.tables import mux

_DEEPEST = 200

Span = tuple[float, float]
"""From the first, and below the second."""


class _Leaf(NamedTuple):
    spans: dict[int, Span]
    answer: int


class _Split(NamedTuple):
    comparison: int
    below: "_Split | int"
    above: "_Split | int"


Tree = _Split | int


def cuts_of(layer: Compare) -> list[Cut] | None:
    """None unless each neuron compares a single element with a constant."""
    if any(len(terms) != 1 or terms[0][1] != 1 for terms in layer.terms):
        return None
    return [(terms[0][0], bound) for terms, bound in zip(layer.terms, layer.bounds, strict=True)]


def decision_tree(
    answers: Sequence[tuple[Cube, int]], otherwise: int, cuts: Sequence[Cut]
) -> Tree | None:
    """The tree that gives each cube's answer on it, if the cubes are the leaves of one."""
    leaves = [_Leaf(_spans(cube, cuts), answer) for cube, answer in answers]
    if any(low >= high for leaf in leaves for low, high in leaf.spans.values()):
        return None
    comparisons = {cuts[element]: element for cube, _ in answers for element, _ in cube}
    return _grown(leaves, {}, otherwise, comparisons, _DEEPEST)


def lower_tree(circuit: Circuit, tree: Tree, holds: Sequence[Cell], width: int) -> list[Cell]:
    """The bits of the tree's answer, from those of the comparisons."""
    if isinstance(tree, int):
        return [circuit.constant(tree >> place & 1) for place in range(width)]
    above, below = (lower_tree(circuit, side, holds, width) for side in (tree.above, tree.below))
    return [mux(circuit, holds[tree.comparison], *pair) for pair in zip(above, below, strict=True)]


def _spans(cube: Cube, cuts: Sequence[Cut]) -> dict[int, Span]:
    spans: dict[int, Span] = {}
    for comparison, holds in cube:
        feature, least = cuts[comparison]
        low, high = spans.get(feature, (-math.inf, math.inf))
        spans[feature] = (max(low, least), high) if holds else (low, min(high, least))
    return spans


def _grown(
    leaves: list[_Leaf],
    known: dict[int, Span],
    otherwise: int,
    comparisons: dict[tuple[int, int], int],
    depth: int,
) -> Tree | None:
    """The tree within the known spans, or None where no cut parts the leaves."""
    everything = -math.inf, math.inf
    open_cuts = dict.fromkeys(
        (feature, int(end))
        for leaf in leaves
        for feature, span in leaf.spans.items()
        for end in span
        if known.get(feature, everything)[0] < end < known.get(feature, everything)[1]
    )
    if not leaves or (len(leaves) == 1 and not open_cuts):
        return leaves[0].answer if leaves else otherwise

    def sides(cut: tuple[int, int]) -> tuple[list[_Leaf], list[_Leaf]] | None:
        parts: tuple[list[_Leaf], list[_Leaf]] = [], []
        for leaf in leaves:
            low, high = leaf.spans.get(cut[0], everything)
            if low < cut[1] < high:
                return None
            parts[low >= cut[1]].append(leaf)
        return parts

    clean = [(cut, parts) for cut in open_cuts if (parts := sides(cut))]
    if not clean or not depth:
        return None
    (feature, least), parts = max(clean, key=lambda entry: min(map(len, entry[1])))
    low, high = known.get(feature, everything)
    below, above = (
        _grown(part, known | {feature: span}, otherwise, comparisons, depth - 1)
        for part, span in zip(parts, ((low, least), (least, high)), strict=True)
    )
    if below is None or above is None:
        return None
    return below if below == above else _Split(comparisons[feature, least], below, above)
