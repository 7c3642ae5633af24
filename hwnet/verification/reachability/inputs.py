"""Values of the inputs for which comparisons come out as wanted."""

from collections.abc import Iterable
from itertools import combinations, product

from hwnet.base import bits
from hwnet.verification.proof.claims import Impossible
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.reachability.system import System

_CONFLICTS_FOR_A_HINT = 100
_MOST_PAIRS = 5000


class Inputs:
    """The diagrams take a comparison for a free bit, apart from what `impossible` has by then."""

    def __init__(self, system: System, solver: GraphSolver, deadline: Deadline) -> None:
        self._system, self._solver, self._deadline = system, solver, deadline
        self._places = {bit >> 1: place for place, bit in enumerate(system.inputs)}
        self._known: dict[tuple[int, ...], int] = {}
        self.impossible: set[Impossible] = set()
        nodes = sorted(system.comparisons)
        solver.encode_cone(system.graph, [*system.inputs, *(2 * node for node in nodes)])
        masks = {node: self.mask([2 * node]) for node in nodes}
        related = (pair for pair in combinations(nodes, 2) if masks[pair[0]] & masks[pair[1]])
        for _, (a, b) in zip(range(_MOST_PAIRS), related, strict=False):
            deadline.check()
            pairs = product((2 * a, 2 * a + 1), (2 * b, 2 * b + 1))
            self.impossible.update(x for x in pairs if solver.refutes(x, _CONFLICTS_FOR_A_HINT))

    def mask(self, literals: Iterable[int]) -> int:
        """The input bits that they read."""
        nodes = self._system.graph.cone(literals)
        return bits.mask_of(self._places[node] for node in nodes if node in self._places)

    def meeting(self, literals: tuple[int, ...]) -> int | None:
        """Low values that make all literals true. If there are none, `impossible` says why."""
        if literals not in self._known:
            solver = self._solver
            wanted = [*map(solver.signed, literals)]
            if not solver.solve(wanted, self._deadline.check):
                core = set(solver.unsatisfiable_core() or wanted)
                self.impossible.add(tuple(x for x in literals if solver.signed(x) in core))
                return None
            model, ones = set(solver.model()), 0
            for place in sorted(bits.members(self.mask(literals)), reverse=True):
                bit = solver.signed(self._system.inputs[place])
                if bit in model:
                    if not solver.solve_within([*wanted, -bit], conflicts=_CONFLICTS_FOR_A_HINT):
                        ones |= 1 << place
                        wanted.append(bit)
                        continue
                    model = set(solver.model())
                wanted.append(-bit)
            self._known[literals] = ones
        return self._known[literals]
