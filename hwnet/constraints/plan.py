"""How each component of the constraints is repaired: by a diagram, a cut or a solver."""

from dataclasses import dataclass

from hwnet.base import progress
from hwnet.base.errors import InputError
from hwnet.constraints.components import Component, components
from hwnet.constraints.definition import Constraints
from hwnet.constraints.diagram import Diagram, sifted
from hwnet.constraints.orders import candidate_orders
from hwnet.constraints.sat import contradiction
from hwnet.constraints.search import diagram_in_order

DEFAULT_MAX_NODES = 100_000

# A search meets more states than the diagram has nodes in the end.
_STATES_PER_NODE = 2
_NARROW = 4


@dataclass(frozen=True)
class Plan:
    """Each variable is in one diagram, or else in one of the components.

    `hierarchies` get a minimum cut. What is `too_wide` needs a solver, and so cannot be in ONNX.
    """

    constraints: Constraints
    diagrams: list[Diagram]
    hierarchies: list[Component]
    too_wide: list[Component]
    greedy: list[Component]

    @property
    def method(self) -> str:
        return "greedy" if self.greedy else "optimal"

    @property
    def nodes(self) -> int:
        return sum(diagram.nodes for diagram in self.diagrams)


def plan_repair(
    constraints: Constraints, max_nodes: int = DEFAULT_MAX_NODES, greedily: bool = False
) -> Plan:
    if culprits := contradiction(constraints):
        listed = "; ".join(map(str, culprits))
        raise InputError(f"no set of labels satisfies these constraints together: {listed}")
    plan = Plan(constraints, [], [], [], [])
    # A hierarchy can do without a diagram, so it draws on the budget last.
    parts = sorted(components(constraints), key=lambda own: (own.is_hierarchy, len(own.variables)))
    left = max_nodes
    with progress.task("making the decision diagrams", len(parts)) as update:
        for done, part in enumerate(parts, 1):
            # A long search is not worth it for a hierarchy, nor after one that was in vain.
            only_narrow = part.is_hierarchy or plan.too_wide
            most = min(left, 10 * _NARROW * len(part.variables)) if only_narrow else left
            if greedily and part.is_horn:
                plan.greedy.append(part)
            elif diagram := _small_diagram(part, most):
                plan.diagrams.append(diagram)
                left -= diagram.nodes
            else:
                (plan.hierarchies if part.is_hierarchy else plan.too_wide).append(part)
            update(done)
    if greedily and constraints.clauses and not any(part.clauses for part in plan.greedy):
        raise InputError("only Horn rules have a greedy repair; leave out --repair-method greedy")
    return plan


def _small_diagram(part: Component, most: int) -> Diagram | None:
    count = len(part.variables)
    if count > most:
        return None
    best = None
    for order in candidate_orders(part):
        states = _STATES_PER_NODE * min(most, 5 * best.nodes if best else most)
        diagram = diagram_in_order(part, order, states)
        if diagram and (not best or diagram.nodes < best.nodes):
            best = diagram
        if best and best.nodes <= 2 * count:
            break
    if best and best.nodes > min(most, _NARROW * count):
        best = sifted(best)
    return best if best and best.nodes <= most else None
