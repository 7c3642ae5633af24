"""Binary decision diagrams of a graph's literals, and the effort that may go into them."""

from collections.abc import Iterable, Sequence

from oxidd.bcdd import BCDDFunction, BCDDManager

from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline, Inconclusive

Diagram = BCDDFunction

_NODES = 1 << 20, 1 << 23
_GATES_BETWEEN_LOOKS = 16
_WORK_IN_FEW_NODES = 1_000_000


class Exhausted(Inconclusive):
    def __init__(self) -> None:
        super().__init__("too many timers and counts bear on it at once")


class Store:
    """Room for diagrams. A large one takes long to set up, and is only made for much work."""

    def __init__(self) -> None:
        self._managers: dict[int, BCDDManager] = {}

    def effort(self, work: float, deadline: Deadline) -> "Effort":
        nodes = _NODES[work > _WORK_IN_FEW_NODES]
        if nodes not in self._managers:
            self._managers[nodes] = BCDDManager(nodes, nodes // 2, 1)
        return Effort(self._managers[nodes], nodes, work, deadline)


class Effort:
    """Work counts the nodes that are made, so that what is given up is the same on any machine."""

    def __init__(self, manager: BCDDManager, room: int, work: float, deadline: Deadline) -> None:
        self.manager, self._room, self.left, self._deadline = manager, room, work, deadline
        self._collect_at = room // 4
        self._nodes = manager.num_inner_nodes()
        self.spend(0)

    def spend(self, work: int) -> None:
        """That much, and the nodes made since the last call."""
        self._deadline.check()
        nodes = self.manager.num_inner_nodes()
        self.left -= work + max(0, nodes - self._nodes)
        if self.left < 0:
            raise Exhausted
        if nodes > self._collect_at:
            nodes -= self.manager.gc()
            self._collect_at = nodes + self._room // 4
        self._nodes = nodes


class Diagrams:
    """Over some nodes of a graph, the first of which is tested first."""

    def __init__(self, graph: Graph, variables: Word, effort: Effort) -> None:
        manager = effort.manager
        manager.add_vars(max(0, len(variables) - manager.num_vars()))
        self.graph, self.variables, self.effort = graph, variables, effort
        self.true, self.false = manager.true(), manager.false()
        self.numbers = {literal >> 1: number for number, literal in enumerate(variables)}
        self._made = {node: manager.var(number) for node, number in self.numbers.items()}
        self._made[0] = self.false

    def of(self, literal: int) -> Diagram:
        if literal >> 1 not in self._made:
            for node in self.graph.cone([literal], self._made):
                if node not in self._made:
                    gate = self.graph.gates[node]
                    assert gate, "a variable has no place in the order"
                    self._made[node] = self.of(gate[0]) & self.of(gate[1])
                    if not len(self._made) % _GATES_BETWEEN_LOOKS:
                        self.effort.spend(_GATES_BETWEEN_LOOKS)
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
