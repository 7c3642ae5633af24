"""Groups of variables that no constraint links to the others."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hwnet.constraints.definition import Clause, Constraint, Constraints, Gate
from hwnet.kinds.closure.definition.rules import Rule


class Component(NamedTuple):
    """`variables` holds the indices in the whole. Clauses and gates number them anew, from 1."""

    variables: list[int]
    clauses: list[Clause]
    gates: list[Gate]

    @property
    def is_horn(self) -> bool:
        return not self.gates and all(sum(x > 0 for x in clause) <= 1 for clause in self.clauses)

    @property
    def is_hierarchy(self) -> bool:
        """Whether each clause fixes a variable, or says that one variable implies another."""
        return self.is_horn and all(
            len(c) == 1 or (len(c) == 2 and max(c) > 0) for c in self.clauses
        )

    def constraints(self) -> Constraints:
        whole = Constraint(tuple(self.clauses), "")
        return Constraints(tuple(map(str, self.variables)), (whole,), tuple(self.gates))

    def links(self) -> list[list[int]]:
        """For each clause and gate, the numbers that it ties together."""
        numbered = enumerate(self.gates, len(self.variables) + 1)
        tied = (*self.clauses, *((number, *gate.literals) for number, gate in numbered))
        return [list(dict.fromkeys(map(abs, literals))) for literals in tied]


def variables_of(parts: list[Component]) -> list[int]:
    return sorted(variable for part in parts for variable in part.variables)


def horn_rules(parts: list[Component]) -> list[Rule]:
    """The clauses as rules on the places in `variables_of(parts)`."""
    place_of = {variable: place for place, variable in enumerate(variables_of(parts))}
    rules = []
    for part in parts:
        for clause in part.clauses:
            premise = tuple(place_of[part.variables[-x - 1]] for x in clause if x < 0)
            conclusion = tuple(place_of[part.variables[x - 1]] for x in clause if x > 0)
            rules.append(Rule(premise, conclusion, not conclusion))
    return rules


def components(constraints: Constraints) -> list[Component]:
    """By first variable. No clause may be empty."""
    count = len(constraints.variables)
    whole = Component(list(range(count)), constraints.clauses, list(constraints.gates))
    size = count + len(whole.gates) + 1
    pairs = np.array([(0, 0), *((link[0], other) for link in whole.links() for other in link[1:])])
    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(size, size))
    group_of = connected_components(graph, directed=False)[1].tolist()

    groups: dict[int, Component] = defaultdict(lambda: Component([], [], []))
    local: dict[int, int] = {}
    for number in range(1, size):
        group = groups[group_of[number]]
        if number <= count:
            group.variables.append(number - 1)
        else:
            gate = whole.gates[number - count - 1]
            group.gates.append(gate._replace(literals=tuple(local[x] for x in gate.literals)))
        local[number] = len(group.variables) + len(group.gates)
        local[-number] = -local[number]
    for clause in whole.clauses:
        groups[group_of[abs(clause[0])]].clauses.append(tuple(local[x] for x in clause))
    return list(groups.values())
