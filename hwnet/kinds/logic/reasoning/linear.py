"""Ruling out a goal by linear arithmetic, where SAT would have to work through adders.

Each bound of a comparison becomes a free variable. SAT chooses which of them hold, and a linear
program finds those of its choice that contradict each other, until no choice is left.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition.conditions import Within
from hwnet.kinds.logic.reasoning.meaning import Words
from hwnet.toolchain.executor import InProcess
from hwnet.verification.proof.claims import Claim, Impossible
from hwnet.verification.proof.graph import TRUE, Graph
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import first_failure

_MOST_ROUNDS = 500
_LARGEST_DENOMINATOR = 10**6


class _Bound(NamedTuple):
    """`Σ factor · input ≥ least`."""

    terms: tuple[tuple[Variable, int], ...]
    least: int

    @property
    def opposite(self) -> "_Bound":
        return _Bound(tuple((variable, -factor) for variable, factor in self.terms), 1 - self.least)


def ruled_out(
    graph: Graph,
    goal: Impossible,
    comparisons: Mapping[Within, int],
    words: Words,
    deadline: Deadline,
) -> bool:
    """True only if no input makes all literals of the goal true. False says nothing."""
    # A bit in a sum may also be read as a condition.
    summed_bits = {v for within in comparisons for v, _ in within.terms if v.is_bit}
    atoms = {Within(((v, 1),), 1, None): words[v.name][0] for v in summed_bits if words[v.name]}
    atoms |= comparisons
    by_node = {literal >> 1: within for within, literal in atoms.items() if literal > TRUE}

    bounds: dict[int, _Bound] = {}
    replaced = {}
    for node in filter(by_node.__contains__, graph.cone(goal, by_node)):
        sides = _bounds_of(by_node[node])
        variables = graph.variables(len(sides))
        bounds |= zip(variables, sides, strict=True)
        replaced[node] = graph.all(variables) ^ atoms[by_node[node]] & 1
    claim = Claim("", tuple(graph.substituted(goal, replaced)), list(bounds))

    contradictions: list[Impossible] = []
    for _ in range(_MOST_ROUNDS):
        choice = first_failure(graph, [claim], InProcess(), deadline, contradictions)
        if choice is None:
            return True
        chosen = {}
        for place, (variable, bound) in enumerate(bounds.items()):
            holds = choice.query >> place & 1
            chosen[variable if holds else variable ^ 1] = bound if holds else bound.opposite
        weights = _contradiction(list(chosen.values()))
        if not weights:
            break
        contradictions.append(tuple(x for x, weight in zip(chosen, weights, strict=True) if weight))
    return False


def _bounds_of(within: Within) -> list[_Bound]:
    """They all hold just where it does. Whole numbers let a common factor round them inwards."""
    step = gcd(*(factor for _, factor in within.terms))
    terms = tuple((variable, factor // step) for variable, factor in within.terms)
    bounds = []
    if within.low is not None:
        bounds.append(_Bound(terms, -(-within.low // step)))
    if within.high is not None:
        bounds.append(_Bound(terms, within.high // step + 1).opposite)
    return bounds


def _contradiction(bounds: Sequence[_Bound]) -> list[int] | None:
    """Weights under which the bounds add up to one that no input meets (Farkas' lemma).

    Floating point only proposes them. Whole numbers decide.
    """
    from scipy.optimize import linprog  # slow to import

    inputs = {variable.name: variable for bound in bounds for variable, _ in bound.terms}
    if not inputs:
        return None
    # The last column is a slack that all bounds share, and the least slack is sought.
    columns = {name: column for column, name in enumerate(inputs)}
    matrix = np.zeros((len(bounds), len(inputs) + 1))
    matrix[:, -1] = 1
    for row, bound in enumerate(bounds):
        for variable, factor in bound.terms:
            matrix[row, columns[variable.name]] = factor
    result = linprog(
        [0] * len(inputs) + [1],
        A_ub=-matrix,
        b_ub=[-float(bound.least) for bound in bounds],
        bounds=[*((float(v.low), float(v.high)) for v in inputs.values()), (None, None)],
    )
    if not result.success:
        return None
    duals = np.abs(result.ineqlin.marginals)
    shares = [Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) for x in duals / duals.max()]
    scale = lcm(*(share.denominator for share in shares))
    weights = [int(share * scale) for share in shares]

    factors: Counter[str] = Counter()
    for weight, bound in zip(weights, bounds, strict=True):
        factors.update({variable.name: weight * factor for variable, factor in bound.terms})
    total = Within(tuple((inputs[name], factor) for name, factor in factors.items()), None, None)
    least = sum(weight * bound.least for weight, bound in zip(weights, bounds, strict=True))
    return weights if total.reach[1] < least else None
