"""Lemmas that let SAT reason about the numbers in a classifier as it does about levels.

Where a word is the least or greatest of two earlier ones, each shifted by a constant, "it reaches
c" is an AND or an OR of the same question about those two. The words are only hints: each lemma is
read off the complete truth table of the gates between them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hwnet.verification.proof.claims import Impossible
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.limits import Deadline

_WIDEST_WORD = 8
_MOST_GATES_BETWEEN_WORDS = 1000


def threshold_lemmas(
    graph: Graph, words: Iterable[Word], outputs: Word, deadline: Deadline
) -> list[Impossible]:
    relevant = {0, *graph.cone(outputs)}
    usable = {
        tuple(word)
        for word in words
        if 1 < len(word) <= _WIDEST_WORD and any(bit >> 1 in relevant for bit in word if bit > 1)
    }
    holders: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    lemmas: list[Impossible] = []
    for word in sorted(usable, key=lambda word: (max(word), word)):
        deadline.check()
        reaches = [graph.at_least(word, bound) for bound in range(1 << len(word))]
        if found := _table(graph, word, holders):
            lemmas += _lemmas(graph, reaches, *found)
        lemmas += [(reaches[bound], reaches[bound - 1] ^ 1) for bound in range(2, len(reaches))]
        for bit in word:
            holders[bit >> 1].append(word)
    return lemmas


def _table(
    graph: Graph, word: Sequence[int], holders: Mapping[int, list[tuple[int, ...]]]
) -> tuple[list[tuple[int, ...]], NDArray[Any]] | None:
    """One or two earlier words that decide this one, and its value for all values of theirs."""
    between, frontier = set(), set()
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
    operands: list[tuple[int, ...]] = []
    while frontier and len(operands) < 2:
        operands.append(
            Counter(w for n in sorted(frontier) for w in holders[n]).most_common(1)[0][0]
        )
        frontier -= {bit >> 1 for bit in operands[-1]}
    if frontier or not operands:
        return None

    grids = np.indices([1 << len(operand) for operand in operands])
    values = {
        bit >> 1: (grid >> place & 1) != bit & 1
        for operand, grid in zip(operands, grids, strict=True)
        for place, bit in enumerate(operand)
    }
    values[0] = np.zeros(grids[0].shape, np.bool_)

    def value(literal: int) -> Any:
        return ~values[literal >> 1] if literal & 1 else values[literal >> 1]

    for node in sorted(between):
        a, b = graph.gates[node] or ()
        values[node] = value(a) & value(b)
    return operands, sum(value(bit).astype(np.uint8) << place for place, bit in enumerate(word))


def _lemmas(
    graph: Graph, reaches: Word, operands: list[tuple[int, ...]], table: NDArray[Any]
) -> Iterator[Impossible]:
    for bound in range(1, len(reaches)):
        for literal, region in (
            (reaches[bound], table >= bound),
            (reaches[bound] ^ 1, table < bound),
        ):
            if not region.any():
                yield (literal,)
                break
            extents = [np.flatnonzero(side.any(axis=1)) for side in _sides(region)]
            ends = [(int(extent[0]), int(extent[-1]) + 1) for extent in extents]
            if region[tuple(slice(*pair) for pair in ends)].all():
                faces = [
                    face
                    for operand, (low, high) in zip(operands, ends, strict=True)
                    for face in (graph.at_least(operand, low), graph.at_least(operand, high) ^ 1)
                ]
                yield (literal ^ 1, *faces)
                yield from ((literal, face ^ 1) for face in faces)
                break


def _sides(region: NDArray[Any]) -> list[NDArray[Any]]:
    return [region, region.T] if region.ndim == 2 else [region[:, None]]
