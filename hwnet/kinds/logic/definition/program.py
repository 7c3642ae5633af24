"""A logic program and its meaning."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.variable import Column, Values, Variable, spell
from hwnet.kinds.logic.definition.conditions import Condition, Count, Not, holds, names_in
from hwnet.kinds.logic.definition.function import Columns, LogicFunction
from hwnet.kinds.logic.definition.statements import Statement, names_read
from hwnet.kinds.logic.definition.strata import Stratum, stratify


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
    strata: list[Stratum] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "strata", stratify(self.rules))

    @property
    def rule_names(self) -> list[str]:
        return [rule.name for rule in self.rules]

    @property
    def unread_inputs(self) -> list[Variable]:
        read = names_read((*self.rules, *self.properties, *self.assumptions))
        return [variable for variable in self.inputs if variable.name not in read]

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

    def model(self, inputs: Columns) -> dict[str, Column]:
        """The values of the inputs, the inner names and the outputs."""
        values, count = dict(inputs), self._count(inputs)
        for stratum in self.strata:
            values |= {name: np.zeros(count, np.bool_) for name in stratum.names}
            for _ in stratum.names:
                before = [values[name] for name in stratum.names]
                for rule in (self.rules[index] for index in stratum.rules):
                    fires = holds(rule.condition, values, count)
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
        values, count = self.model(inputs), self._count(inputs)
        rows = [holds(statement.condition, values, count) for statement in statements]
        return np.array(rows, np.bool_).reshape(len(rows), count).T

    def explain(self, query: Values) -> list[str]:
        values = self.model(self.columns([query]))
        lines, names = [], [output.name for output in self.outputs]
        listed = set(names)
        for name in names:  # a queue: inner names join it as they are cited
            value = int(values[name][0])
            lines.append(
                f"{spell(name)} is {value}, as "
                + ("this fires:" if value else "no rule for it fires:")
            )
            for rule in self.rules_for[name]:
                if holds(rule.condition, values, 1)[0] == value:
                    cited = dict.fromkeys(_deciding_names(rule.condition, values))
                    lines.append(f"  {rule}")
                    if cited:
                        shown = (f"{spell(other)}={int(values[other][0])}" for other in cited)
                        lines.append(f"    with {', '.join(shown)}")
                    names += [n for n in cited if n in self.rules_for and n not in listed]
                    listed.update(cited)
        return lines

    def _count(self, inputs: Columns) -> int:
        return len(inputs[self.inputs[0].name])

    def __repr__(self) -> str:
        return (
            f"<Logic: {len(self.inputs)} inputs, {len(self.outputs)} outputs, "
            f"{len(self.rules)} rules, {len(self.properties)} properties>"
        )


def _deciding_names(condition: Condition, values: Columns) -> Iterator[str]:
    """Names whose values alone give the condition the truth that it has in one query."""
    if isinstance(condition, Not):
        yield from _deciding_names(condition.operand, values)
    elif isinstance(condition, Count):
        truths = [bool(holds(operand, values, 1)[0]) for operand in condition.operands]
        enough = sum(truths) >= condition.low
        for operand, truth in zip(condition.operands, truths, strict=True):
            if condition.high is not None or truth == enough:
                yield from _deciding_names(operand, values)
    else:
        yield from names_in(condition)
