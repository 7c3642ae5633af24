"""Rewriting a classifier's binary arithmetic as logic on levels, which SAT finds far easier.

Where a word is the least or greatest of two earlier ones, each shifted by a constant, "it reaches
c" is an AND or an OR of the same question about those two. The words are only hints: each step is
read off the complete truth table of the gates between them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hwnet.base import bits
from hwnet.base.bits import Booleans
from hwnet.verification.proof.claims import Impossible
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.simulation import Simulation

_WIDEST_WORD = 8
_MOST_GATES_BETWEEN_WORDS = 1000

Bits = tuple[int, ...]


def in_levels(
    graph: Graph, words: Iterable[Word], outputs: Word, deadline: Deadline
) -> tuple[Word, list[Impossible]]:
    """Literals that equal the outputs, and the lemmas that a word reaches its levels in order."""
    relevant = set(graph.cone(outputs)) - {0}
    usable = {
        tuple(word)
        for word in words
        if 1 < len(word) <= _WIDEST_WORD and any(bit >> 1 in relevant for bit in word)
    }
    holders: dict[int, list[Bits]] = defaultdict(list)
    levels: dict[Bits, Word] = {}  # for each bound, whether the word reaches it
    replaced: dict[int, int] = {}
    for word in sorted(usable, key=lambda word: (max(word), word)):
        deadline.check()
        bounds, reaches = range((1 << len(word)) + 1), None
        if found := _table(graph, word, holders):
            operands, table = found
            scales = [levels[operand] for operand in operands]
            boxes = [_as_box(graph, table >= bound, scales) for bound in bounds]
            if None not in boxes:
                reaches = [box for box in boxes if box is not None]
                for place, bit in enumerate(word):
                    if bit >> 1 and bit >> 1 not in holders:
                        replaced[bit >> 1] = _bit(graph, reaches, place) ^ bit & 1
        if reaches is None:
            rebuilt = graph.substituted(word, replaced)
            reaches = [graph.at_least(rebuilt, bound) for bound in bounds]
        levels[word] = reaches
        for bit in word:
            holders[bit >> 1].append(word)
    lemmas: list[Impossible] = [
        (higher, lower ^ 1) for scale in levels.values() for lower, higher in pairwise(scale)
    ]
    return graph.substituted(outputs, replaced), lemmas


def _table(
    graph: Graph, word: Sequence[int], holders: Mapping[int, list[Bits]]
) -> tuple[list[Bits], NDArray[np.uint8]] | None:
    """One or two earlier words that decide this one, and its value for all values of theirs."""
    between: set[int] = set()
    frontier: set[int] = set()
    waiting = [bit >> 1 for bit in word if bit > 1]
    while waiting:
        node = waiting.pop()
        if node in holders:
            frontier.add(node)
        elif node not in between:
            gate = graph.gates[node]
            if not gate or len(between) > _MOST_GATES_BETWEEN_WORDS:
                return None
            between.add(node)
            waiting += gate[0] >> 1, gate[1] >> 1
    operands: list[Bits] = []
    while frontier and len(operands) < 2:
        operands.append(
            Counter(w for n in sorted(frontier) for w in holders[n]).most_common(1)[0][0]
        )
        frontier -= {bit >> 1 for bit in operands[-1]}
    if frontier or not operands:
        return None

    grids = np.indices([1 << len(operand) for operand in operands])
    columns = {
        bit >> 1: (grid.ravel() >> place & 1) != bit & 1
        for operand, grid in zip(operands, grids, strict=True)
        for place, bit in enumerate(operand)
    }
    given = dict(zip(columns, bits.to_masks(bits.pack(np.array([*columns.values()]))), strict=True))
    runs = grids[0].size
    planes = bits.from_masks(Simulation(graph, runs, given).signatures(word), runs)
    places = np.arange(len(word), dtype=np.uint8)[:, None]
    table = np.bitwise_or.reduce(bits.unpack(planes, runs).astype(np.uint8) << places)
    return operands, table.reshape(grids[0].shape)


def _as_box(graph: Graph, region: Booleans, scales: list[Word]) -> int | None:
    """Whether the operands lie in the region, if that is a box or the outside of one."""
    for negated, inside in enumerate((region, ~region)):
        if not inside.any():
            return negated
        extents = [np.flatnonzero(side.any(axis=1)) for side in _sides(inside)]
        ends = [(int(extent[0]), int(extent[-1]) + 1) for extent in extents]
        if inside[tuple(slice(*pair) for pair in ends)].all():
            faces = zip(scales, ends, strict=True)
            return graph.all(graph.and_(s[low], s[high] ^ 1) for s, (low, high) in faces) ^ negated
    return None


def _bit(graph: Graph, reaches: Word, place: int) -> int:
    run = 1 << place
    starts = range(run, len(reaches) - 1, 2 * run)
    return graph.any(graph.and_(reaches[start], reaches[start + run] ^ 1) for start in starts)


def _sides(region: Booleans) -> list[Booleans]:
    return [region, region.T] if region.ndim == 2 else [region[:, None]]
