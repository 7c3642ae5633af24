"""Constraints on Boolean variables, as plain data, and what they mean.

A literal is a variable's number, from 1, or its negative, as in DIMACS. The gates are numbered on
from the variables.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans

Clause = tuple[int, ...]


class Gate(NamedTuple):
    """True when the weights of the true literals sum to the threshold or more.

    It reads variables and earlier gates. Weights are positive, and 0 < threshold ≤ their sum.
    """

    literals: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int


class Constraint(NamedTuple):
    """One statement of the user's. It holds when each of its clauses has a true literal."""

    clauses: tuple[Clause, ...]
    text: str
    line: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}" if self.line else self.text


@dataclass(frozen=True)
class Constraints:
    variables: tuple[str, ...]
    constraints: tuple[Constraint, ...]
    gates: tuple[Gate, ...] = ()

    @cached_property
    def clauses(self) -> list[Clause]:
        """All that must hold, without repeats and without what is always true."""
        distinct = (set(clause) for constraint in self.constraints for clause in constraint.clauses)
        needed = (own for own in distinct if not any(-literal in own for literal in own))
        return list(dict.fromkeys(tuple(sorted(own, key=abs)) for own in needed))

    def violated(self, values: Booleans) -> Booleans:
        """Rows × constraints, from rows × variables."""
        truth = dict(enumerate(np.ascontiguousarray(values.T), 1))
        truth |= {-number: ~row for number, row in truth.items()}
        for number, gate in enumerate(self.gates, len(self.variables) + 1):
            total = np.dot(gate.weights, [truth[literal] for literal in gate.literals])
            truth[number], truth[-number] = total >= gate.threshold, total < gate.threshold
        broken = np.zeros((len(self.constraints), len(values)), np.bool_)
        for row, constraint in zip(broken, self.constraints, strict=True):
            for clause in constraint.clauses:
                row |= np.all([truth[-literal] for literal in clause], axis=0)
        return broken.T
