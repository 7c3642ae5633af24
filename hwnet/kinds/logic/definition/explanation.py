"""Why a program's names have their values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from hwnet.base.variable import Values, Variable, spell
from hwnet.kinds.logic.definition.conditions import (
    Condition,
    Count,
    Not,
    OffDelay,
    OnDelay,
    State,
    Tally,
    Temporal,
    Was,
    holds,
    names_in,
    operands_of,
    remembered,
)
from hwnet.kinds.logic.definition.function import Columns
from hwnet.kinds.logic.definition.statements import Statement


class _Program(Protocol):
    """What it takes of `Logic`, which imports this file."""

    @property
    def outputs(self) -> tuple[Variable, ...]: ...
    @property
    def rules_for(self) -> dict[str, list[Statement]]: ...
    @property
    def spellings(self) -> dict[Temporal, str]: ...
    def spelt(self, query: Values) -> str: ...


@dataclass(frozen=True)
class Moment:
    """One query, or one step of a trace. `values` has every name, as a batch of one."""

    program: _Program
    values: Columns
    state: State
    step: int = 0

    def reasons(self) -> list[str]:
        """For each output, and each inner name that decides it."""
        return self._lines([output.name for output in self.program.outputs], None)

    def changes(self, before: Moment | None) -> list[str]:
        """For each output that has changed, and each inner name that has changed it.

        Before step 0, every name is 0.
        """
        changed = {
            name
            for name in self.program.rules_for
            if self.values[name][0] != (before is not None and before.values[name][0])
        }
        outputs = [output.name for output in self.program.outputs if output.name in changed]
        return self._lines(outputs, changed, before)

    def _lines(
        self, names: list[str], changed: set[str] | None, before: Moment | None = None
    ) -> list[str]:
        lines, listed = [], set(names)
        followed = self.program.rules_for if changed is None else changed
        for name in names:  # a queue: inner names join it as they are cited
            value = int(self.values[name][0])
            rules = [r for r in self.program.rules_for[name] if self._holds(r.condition) == value]
            if changed is None:
                why = "this fires" if value else "no rule for it fires"
                lines.append(f"{spell(name)} is {value}, as {why}:")
            else:
                why = "this fires" if value else "this stops firing"
                lines.append(f"{spell(name)} becomes {value} at step {self.step}, as {why}:")
            if before and not value:
                rules = [rule for rule in rules if before._holds(rule.condition)]
            for rule in rules:
                cited = dict.fromkeys(self._deciding(rule.condition))
                lines += self._citation(rule, list(cited))
                new = [n for n in cited if isinstance(n, str) and n in followed and n not in listed]
                names += new
                listed.update(new)
        return lines

    def _citation(self, rule: Statement, cited: list[str | Temporal]) -> list[str]:
        facts = ", ".join(dict.fromkeys(map(self._fact, cited)))
        return [f"  {rule}", f"    with {facts}"] if facts else [f"  {rule}"]

    def _fact(self, cited: str | Temporal) -> str:
        if isinstance(cited, str):
            value = int(self.values[cited][0])
            return self.program.spelt({cited: value}) or f"{spell(cited)}={value}"
        text, count = f"`{self.program.spellings[cited]}`", int(self.state[cited][0])
        if isinstance(cited, Tally):
            return f"{text}={remembered(cited, self.values, 1, self.state)[0]}"
        fact = f"{text}={int(self._holds(cited))}"
        if isinstance(cited, OnDelay) and self._holds(cited.operand):
            return f"{fact} (running from step {self.step - count})"
        if isinstance(cited, OffDelay) and count and not self._holds(cited.operand):
            return f"{fact} (last true at step {self.step - count})"
        return fact

    def _holds(self, condition: Condition) -> bool:
        return bool(holds(condition, self.values, 1, self.state)[0])

    def _deciding(self, condition: Condition) -> Iterator[str | Temporal]:
        """Names and operators of time whose values alone give the condition its truth."""
        if isinstance(condition, Not):
            yield from self._deciding(condition.operand)
        elif isinstance(condition, Count):
            truths = [*map(self._holds, condition.operands)]
            enough = sum(truths) >= condition.low
            for operand, truth in zip(condition.operands, truths, strict=True):
                if condition.high is not None or truth == enough:
                    yield from self._deciding(operand)
        elif isinstance(condition, Temporal):
            yield condition
            for operand in () if isinstance(condition, Was) else operands_of(condition):
                yield from self._deciding(operand)
        else:
            yield from names_in(condition)
