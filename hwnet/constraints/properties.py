"""The properties and assumptions of a `.logic` program, as constraints on its inputs."""

import math
from collections import Counter
from collections.abc import Iterable

from hwnet.base.errors import InputError
from hwnet.base.limits import Limit
from hwnet.constraints.definition import Clause, Constraint, Constraints, Gate
from hwnet.kinds.logic.definition.conditions import Condition, Count, Name, Not, Within, names_in
from hwnet.kinds.logic.definition.program import Logic

_TRUE = 2**62
# Some runtimes add integers in float32.
_TOTAL_WEIGHT = Limit(2**24, "as the sum of a comparison's factors, which a repair adds up,")

_Terms = Iterable[tuple[int, int]]
"""Pairs of a literal and its weight."""


def of_program(program: Logic) -> Constraints:
    """A constraint for each property and each assumption, in file order."""
    if program.has_time:
        raise InputError(
            "a repair judges each row by itself, so it takes no `async` and no look back in time",
            line=next((own.line for own in program.operators.values()), None),
        )
    for variable in program.inputs:
        if not (variable.is_bit and variable.is_boolean):
            raise InputError(
                f"a repair takes one-bit inputs, and {variable.name!r} is "
                + ("one of words" if variable.words else variable.full_type)
            )
    if not program.properties:
        raise InputError("a repair needs properties, such as 'never a and b', and there are none")
    statements = sorted((*program.properties, *program.assumptions), key=lambda own: own.line)
    names = tuple(variable.name for variable in program.inputs)
    gates = _Gates(names)
    needed = program.needed_for(name for own in statements for name in names_in(own.condition))
    for stratum in (own for own in program.strata if own.names[0] in needed):
        # A loop of rules starts false, and has its least model after a round for each name.
        gates.literals |= dict.fromkeys(stratum.names, -_TRUE)
        for _ in stratum.names:
            for name in stratum.names:
                reasons = (gates.of(rule.condition) for rule in program.rules_for[name])
                gates.literals[name] = gates.at_least(((reason, 1) for reason in reasons), 1)
    constraints = [
        Constraint(gates.clauses(gates.of(own.condition)), own.text, own.line) for own in statements
    ]
    return _without_unread_gates(names, constraints, gates.by_number)


class _Gates:
    """Equal gates are made once. `a or b` is the opposite of the gate `not a and not b`."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.literals = {name: number for number, name in enumerate(names, 1)}
        self.by_number: dict[int, Gate] = {}
        self._numbers: dict[Gate, int] = {}
        self._first = len(names) + 1

    def of(self, condition: Condition) -> int:
        match condition:
            case Name(name):
                return self.literals[name]
            case Not(operand):
                return -self.of(operand)
            case Count(operands, low, high):
                return self._between([(self.of(operand), 1) for operand in operands], low, high)
            case Within(terms):
                weighted = [(self.literals[variable.name], factor) for variable, factor in terms]
                return self._between(weighted, *condition.bounds)
        raise AssertionError(condition)

    def _between(self, terms: list[tuple[int, int]], low: int, high: int | None) -> int:
        too_many = -_TRUE if high is None else self.at_least(terms, high + 1)
        return self.at_least([(self.at_least(terms, low), 1), (-too_many, 1)], 2)

    def at_least(self, terms: _Terms, threshold: int) -> int:
        factors: Counter[int] = Counter()
        for literal, weight in terms:
            factors[abs(literal)] += weight if literal > 0 else -weight
            threshold -= weight if literal < 0 else 0
        threshold -= factors.pop(_TRUE, 0)
        threshold -= sum(min(factor, 0) for factor in factors.values())
        if threshold <= 0:
            return _TRUE
        weights = {
            number if factor > 0 else -number: min(abs(factor), threshold)
            for number, factor in sorted(factors.items())
            if factor
        }
        if sum(weights.values()) < threshold:
            return -_TRUE
        if min(weights.values()) == threshold:
            return -self._conjunction([-literal for literal in weights])
        if sum(weights.values()) - min(weights.values()) < threshold:
            return self._conjunction(list(weights))
        unit = math.gcd(*weights.values())
        scaled = tuple(weight // unit for weight in weights.values())
        _TOTAL_WEIGHT.check(sum(scaled))
        return self._number(Gate(tuple(weights), scaled, -(-threshold // unit)))

    def _conjunction(self, literals: list[int]) -> int:
        if len(literals) == 1:
            return literals[0]
        return self._number(Gate(tuple(literals), (1,) * len(literals), len(literals)))

    def _number(self, gate: Gate) -> int:
        number = self._numbers.setdefault(gate, self._first + len(self._numbers))
        self.by_number[number] = gate
        return number

    def clauses(self, literal: int) -> tuple[Clause, ...]:
        """`and` and `or` at the top need no gate, so that what is Horn is seen to be."""
        if abs(literal) == _TRUE:
            return () if literal > 0 else ((),)
        return tuple(
            tuple(-other for other in self._conjuncts(-part)) for part in self._conjuncts(literal)
        )

    def _conjuncts(self, literal: int) -> list[int]:
        found, waiting, seen = [], [literal], {literal}
        for part in waiting:
            gate = self.by_number.get(part)
            if gate and gate.threshold == sum(gate.weights):
                waiting += [other for other in gate.literals if other not in seen]
                seen.update(gate.literals)
            else:
                found.append(part)
        return found


def _without_unread_gates(
    names: tuple[str, ...], constraints: list[Constraint], gates: dict[int, Gate]
) -> Constraints:
    read = {abs(x) for own in constraints for clause in own.clauses for x in clause}
    for number in reversed(gates):
        if number in read:
            read.update(map(abs, gates[number].literals))
    kept = [number for number in gates if number in read]
    renamed = {old: new for new, old in enumerate((*range(1, len(names) + 1), *kept), 1)}

    def anew(literals: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(renamed[x] if x > 0 else -renamed[-x] for x in literals)

    return Constraints(
        names,
        tuple(own._replace(clauses=tuple(map(anew, own.clauses))) for own in constraints),
        tuple(gates[number]._replace(literals=anew(gates[number].literals)) for number in kept),
    )
