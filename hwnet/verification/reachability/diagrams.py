"""Binary decision diagrams of a graph's literals, and the effort that may go into them."""

import math
from collections.abc import Iterable, Sequence

from oxidd.bcdd import BCDDFunction, BCDDManager

from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline, Inconclusive

Diagram = BCDDFunction

MOST_NODES = 1 << 24
_CACHE_ENTRIES = 1 << 19
_NODES_BEFORE_COLLECTING = 1 << 20


def new_manager() -> BCDDManager:
    return BCDDManager(MOST_NODES, _CACHE_ENTRIES, 1)


class Effort:
    """Work counts the nodes of diagrams, so that what is given up is the same on every machine."""

    def __init__(self, deadline: Deadline, work: float = math.inf) -> None:
        self._deadline, self._left = deadline, work

    def spend(self, work: int = 0) -> None:
        self._deadline.check()
        self._left -= work
        if self._left < 0:
            raise Inconclusive("too many timers and counts bear on it at once")


class Diagrams:
    """Over some nodes of a graph, the first of which is tested first."""

    def __init__(self, manager: BCDDManager, graph: Graph, variables: Word, effort: Effort) -> None:
        manager.add_vars(max(0, len(variables) - manager.num_vars()))
        self.graph, self.variables, self.effort = graph, variables, effort
        self.true, self.false = manager.true(), manager.false()
        self.numbers = {literal >> 1: number for number, literal in enumerate(variables)}
        self._made = {node: manager.var(number) for node, number in self.numbers.items()}
        self._made[0] = self.false
        self._manager, self._collect_at = manager, _NODES_BEFORE_COLLECTING

    def spend(self, work: int = 0) -> None:
        self.effort.spend(work)
        if self._manager.approx_num_inner_nodes() > self._collect_at:
            self._manager.gc()
            self._collect_at = _NODES_BEFORE_COLLECTING + 3 * self._manager.num_inner_nodes() // 2

    def of(self, literal: int) -> Diagram:
        if literal >> 1 not in self._made:
            for node in self.graph.cone([literal], self._made):
                if node not in self._made:
                    gate = self.graph.gates[node]
                    assert gate, "a variable has no place in the order"
                    self._made[node] = self.of(gate[0]) & self.of(gate[1])
                    self.effort.spend(1)
        return ~self._made[literal >> 1] if literal & 1 else self._made[literal >> 1]

    def cube(self, literals: Iterable[int]) -> Diagram:
        """That all of these variables have their sign."""
        cube = self.true
        for literal in sorted(literals, key=lambda each: -self.numbers[each >> 1]):
            cube &= self.of(literal)
        return cube

    def least(self, diagram: Diagram, word: Sequence[int]) -> tuple[Diagram, int]:
        """The part in which a word has its least value, and that value."""
        value = 0
        for bit in reversed(word):
            lower = diagram & self.of(bit ^ 1)
            diagram, value = (lower, 2 * value) if lower.satisfiable() else (diagram, 2 * value + 1)
        return diagram, value

    def picked(self, diagram: Diagram) -> list[int]:
        """Literals that make it true, the opposites of `variables` where there is a choice."""
        literals = []
        while branches := diagram.cofactors():
            literal = self.variables[diagram.node_var() or 0] ^ 1
            first, second = branches[::-1] if literal & 1 else branches
            diagram, literal = (first, literal) if first.satisfiable() else (second, literal ^ 1)
            literals.append(literal)
        return literals

    def as_gates(self, diagram: Diagram) -> int:
        made, waiting = {self.true: TRUE, self.false: FALSE}, [diagram]
        while waiting:
            top = waiting.pop()
            if top not in made and (branches := top.cofactors()):
                high, low = branches
                if high in made and low in made:
                    variable = self.variables[top.node_var() or 0] & ~1
                    made[top] = self.graph.select(variable, made[high], made[low])
                else:
                    waiting += [top, high, low]
        return made[diagram]
