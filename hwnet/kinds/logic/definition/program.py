"""A logic program and its meaning."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.variable import Column, Values, Variable
from hwnet.kinds.logic.definition.conditions import (
    State,
    Temporal,
    holds,
    names_in,
    remembered,
    temporal_operators,
)
from hwnet.kinds.logic.definition.explanation import Moment
from hwnet.kinds.logic.definition.function import Columns, LogicFunction
from hwnet.kinds.logic.definition.statements import Statement, names_read
from hwnet.kinds.logic.definition.strata import Stratum, stratify


class Truths(NamedTuple):
    """At one step, a column for each name, and traces × statements for each kind of statement.

    For whole traces, each has the steps as a further first axis.
    """

    values: dict[str, Column]
    fired: Booleans
    properties: Booleans
    assumptions: Booleans


@dataclass(frozen=True, eq=False, repr=False)
class Logic(LogicFunction):
    """A `.logic` program, as `hwnet.read` and `hwnet.parse_logic` give it.

    An output or an inner name is true exactly when a rule for it fires, and a loop of rules, which
    `recursive` declares, has its least model.

    Attributes
    ----------
    inputs, outputs : tuple
        In the order of their declaration, each with `name`, `width` and `signed`.
    rules, properties, assumptions : tuple
        In file order, each with `name`, `line` and `text`.
    clocked : bool
        Whether a rule looks back in time, or an input is `async`.
    tick : Fraction or None
        The seconds that a step takes.
    asynchronous : tuple of str
        The names of the `async` inputs.

    Examples
    --------
    >>> import hwnet
    >>> hwnet.parse_logic("input a, b \\n output y \\n a and not b -> y")
    <Logic: 2 inputs, 1 outputs, 1 rules, 0 properties>
    """

    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    rules: tuple[Statement, ...]
    properties: tuple[Statement, ...]
    assumptions: tuple[Statement, ...]
    text: str
    tick: Fraction | None = None
    asynchronous: tuple[str, ...] = ()
    spellings: dict[Temporal, str] = field(init=False, default_factory=dict)
    strata: list[Stratum] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "strata", stratify(self.rules))

    @property
    def rule_names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    @property
    def unread_inputs(self) -> list[Variable]:
        read = names_read(each for each in self.statements if not each.is_implied)
        return [variable for variable in self.inputs if variable.name not in read]

    @property
    def statements(self) -> tuple[Statement, ...]:
        return *self.rules, *self.properties, *self.assumptions

    @cached_property
    def operators(self) -> dict[Temporal, Statement]:
        """Each that looks back, after those within it, with the first statement that has it.

        Those of the rules come first.
        """
        found: dict[Temporal, Statement] = {}
        for statement in self.statements:
            for operator in temporal_operators([statement.condition]):
                found.setdefault(operator, statement)
        return found

    @cached_property
    def clocked(self) -> bool:
        return bool(self.asynchronous) or any(own.conclusions for own in self.operators.values())

    @property
    def has_time(self) -> bool:
        """Whether it is judged on traces. Properties that look back give the core no clock."""
        return self.clocked or bool(self.operators)

    @cached_property
    def rules_for(self) -> dict[str, list[Statement]]:
        found = defaultdict(list)
        for rule in self.rules:
            for name in rule.conclusions:
                found[name].append(rule)
        return dict(found)

    def needed_for(self, names: Iterable[str]) -> set[str]:
        """The names, and all that they depend on."""
        needed = set(names)
        waiting = list(needed)
        while waiting:
            for rule in self.rules_for.get(waiting.pop(), ()):
                waiting += (new := set(names_in(rule.condition)) - needed)
                needed |= new
        return needed

    def core(self, fired: bool) -> "Logic":
        """Only the rules that hardware needs, so that no other adds a register or widens one."""
        needed = self.needed_for(self.rules_for if fired else (v.name for v in self.outputs))
        rules = tuple(rule for rule in self.rules if needed.intersection(rule.conclusions))
        return replace(self, rules=rules, properties=(), assumptions=())

    def start(self, count: int) -> State:
        """The state of so many traces before step 0."""
        return {operator: np.zeros(count, np.int64) for operator in self.operators}

    def step(self, inputs: Columns, state: State) -> tuple[Truths, State]:
        """One step of a batch of traces, and the state after it.

        An `async` input has the value that leaves its synchroniser.
        """
        values, count = self.model(inputs, state), self._count(inputs)
        kinds = self.rules, self.properties, self.assumptions
        truths = Truths(values, *(self._truth(kind, values, state) for kind in kinds))
        return truths, {each: remembered(each, values, count, state) for each in self.operators}

    def replay(self, inputs: Columns) -> Truths:
        """Whole traces from step 0. Each input is steps × traces, with at least one step."""
        length, count = inputs[self.inputs[0].name].shape
        state, steps = self.start(count), []
        for index in range(length):
            truths, state = self.step({name: rows[index] for name, rows in inputs.items()}, state)
            steps.append(truths)
        values, *kinds = zip(*steps, strict=True)
        stacked = {name: np.stack([each[name] for each in values]) for name in values[0]}
        return Truths(stacked, *map(np.stack, kinds))

    def model(self, inputs: Columns, state: State | None = None) -> dict[str, Column]:
        """The values of the inputs, the inner names and the outputs; without a state, at step 0."""
        values, count = dict(inputs), self._count(inputs)
        state = state or self.start(count)
        for stratum in self.strata:
            values |= {name: np.zeros(count, np.bool_) for name in stratum.names}
            for _ in stratum.names:
                before = [values[name] for name in stratum.names]
                for rule in (self.rules[index] for index in stratum.rules):
                    fires = holds(rule.condition, values, count, state)
                    for name in set(rule.conclusions).intersection(stratum.names):
                        values[name] = values[name] | fires
                if np.array_equal(before, [values[name] for name in stratum.names]):
                    break
        return values

    def evaluate(self, inputs: Columns) -> dict[str, Column]:
        values = self.model(inputs)
        return {output.name: values[output.name] for output in self.outputs}

    def fired(self, inputs: Columns) -> Booleans:
        return self.truth(self.rules, inputs)

    def truth(self, statements: Iterable[Statement], inputs: Columns) -> Booleans:
        """Queries × statements: whether the condition of each holds."""
        return self._truth(statements, self.model(inputs), self.start(self._count(inputs)))

    def _truth(self, statements: Iterable[Statement], values: Columns, state: State) -> Booleans:
        count = self._count(values)
        rows = [holds(statement.condition, values, count, state) for statement in statements]
        return np.array(rows, np.bool_).reshape(len(rows), count).T

    def explain(self, query: Values) -> list[str]:
        return Moment(self, self.model(self.columns([query])), self.start(1)).reasons()

    def _count(self, inputs: Columns) -> int:
        return len(inputs[self.inputs[0].name])

    def __repr__(self) -> str:
        return (
            f"<Logic: {len(self.inputs)} inputs, {len(self.outputs)} outputs, "
            f"{len(self.rules)} rules, {len(self.properties)} properties>"
        )
