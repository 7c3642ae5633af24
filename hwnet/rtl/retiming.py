"""Moving pipeline registers to where the logic is narrowest, without making any stage slower.

Each boundary between two stages in turn becomes a minimum cut of the cells in those two stages.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hwnet.rtl.cells import Cell, oldest_first

_MOST_SWEEPS = 12
_UNCUTTABLE = 2**28
_BEFORE, _AFTER = 0, 1


@dataclass(frozen=True)
class Timing:
    """The logic without its wiring, oldest cell first. Delays are in LUTs."""

    delay: dict[Cell, int]
    """From a register to the cell's output."""
    reads: dict[Cell, dict[Cell, int]]
    """For each cell, its operands and the delay from each, which is 0 within one LUT."""
    results: Sequence[Cell]

    def arrival(self, cell: Cell, same_stage: dict[Cell, int]) -> int:
        reads = self.reads[cell].items()
        return max([self.delay[cell], *(same_stage[c] + d for c, d in reads if c in same_stage)])


def register_bits(timing: Timing, stage_of: dict[Cell, int], stages: int) -> int:
    last_use = stage_of | dict.fromkeys(timing.results, stages)
    for cell, operands in timing.reads.items():
        for operand in operands:
            last_use[operand] = max(last_use[operand], stage_of[cell])
    return sum(cell.width * (last_use[cell] - stage) for cell, stage in stage_of.items())


def retime(timing: Timing, stage_of: dict[Cell, int], stages: int, period: int) -> dict[Cell, int]:
    """`stage_of` must have no stage slower than the period already."""
    cutter = _Cutter(timing, stage_of, stages, period)
    counts = [register_bits(timing, stage_of, stages)]
    for sweep in range(_MOST_SWEEPS):
        # Among equal cuts, cells drift the way of the sweep, which opens new choices.
        forward = sweep % 3 < 2
        for stage in range(stages - 1)[:: 1 if forward else -1]:
            cutter.cut_after(stage, late=forward)
        counts.append(register_bits(timing, cutter.stage_of, stages))
        if len(counts) > 3 and counts[-4] == counts[-1]:
            break
    return cutter.stage_of


class _Cutter:
    def __init__(self, timing: Timing, stage_of: dict[Cell, int], stages: int, period: int) -> None:
        self.timing = timing
        self.period = period
        self.stage_of = dict(stage_of)
        self.results = set(timing.results)
        self.members: list[list[Cell]] = [[] for _ in range(stages)]
        self.users: dict[Cell, list[Cell]] = defaultdict(list)
        for cell, operands in timing.reads.items():
            self.members[stage_of[cell]].append(cell)
            for operand in operands:
                self.users[operand].append(cell)

    def cut_after(self, stage: int, late: bool) -> None:
        cells = oldest_first(self.members[stage] + self.members[stage + 1])
        node = {cell: number for number, cell in enumerate(cells, _AFTER + 1)}
        edges = [(start, end, _UNCUTTABLE) for start, end in self._constraints(node)]
        read = dict.fromkeys([*cells, *(c for cell in cells for c in self.timing.reads[cell])])
        # A register is one edge, from its cell to a node from which all of the users hang.
        for register, cell in enumerate(read, _AFTER + 1 + len(cells)):
            edges.append((node.get(cell, _BEFORE), register, cell.width))
            ends = {
                node.get(user, _AFTER) for user in self.users[cell] if self.stage_of[user] >= stage
            }
            ends |= {_AFTER} if cell in self.results else set()
            edges += [(register, end, _UNCUTTABLE) for end in ends]
        before = _source_side(edges, _AFTER + 1 + len(cells) + len(read), smallest=late)
        self.members[stage : stage + 2] = [[], []]
        for cell in cells:
            self.stage_of[cell] = stage + (node[cell] not in before)
            self.members[self.stage_of[cell]].append(cell)

    def _constraints(self, node: dict[Cell, int]) -> Iterable[tuple[int, int]]:
        """Pairs of nodes of which the second must be before the cut if the first is."""
        timing = self.timing
        arrivals: dict[Cell, int] = {}
        for cell in node:
            arrivals[cell] = timing.arrival(cell, arrivals)
            if arrivals[cell] > self.period:
                yield node[cell], _AFTER
        remaining = dict.fromkeys(node, 0)
        for cell in reversed(node):
            if not cell.operands or timing.delay[cell] + remaining[cell] > self.period:
                yield _BEFORE, node[cell]
            for operand, delay in timing.reads[cell].items():
                if operand in node:
                    remaining[operand] = max(remaining[operand], remaining[cell] + delay)
                    yield node[cell], node[operand]


def _source_side(edges: list[tuple[int, int, int]], nodes: int, smallest: bool) -> set[int]:
    """Of a minimum cut between the first two nodes."""
    from scipy.sparse import csgraph, csr_array  # slow to import, and only pipelines need it

    starts, ends, capacities = np.array(edges, np.int32).reshape(-1, 3).T
    network = csr_array((capacities, (starts, ends)), shape=(nodes, nodes))
    unsaturated = network - csgraph.maximum_flow(network, _BEFORE, _AFTER).flow > 0
    graph, start = (unsaturated, _BEFORE) if smallest else (unsaturated.T, _AFTER)
    reached = set(csgraph.breadth_first_order(graph, start, return_predecessors=False).tolist())
    return reached if smallest else set(range(nodes)) - reached
