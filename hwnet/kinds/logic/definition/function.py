"""What programs and tables have in common: a function from inputs to outputs, made of rules."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hwnet.base.bits import Booleans
from hwnet.base.variable import Column, Shown, Values, Variable, spell

FIRED = "fired"
"""The further output that has a bit for each rule."""

Columns = Mapping[str, Column]


class LogicFunction(ABC):
    """`text` reads back as the same source, with every rule on the same line."""

    inputs: tuple[Variable, ...]
    outputs: tuple[Variable, ...]
    text: str

    @property
    @abstractmethod
    def rule_names(self) -> list[str]:
        """For each rule in file order, its label or else `line N`."""

    @property
    @abstractmethod
    def unread_inputs(self) -> list[Variable]: ...

    @abstractmethod
    def evaluate(self, inputs: Columns) -> dict[str, Column]:
        """The outputs for a batch of queries, by definition."""

    @abstractmethod
    def fired(self, inputs: Columns) -> Booleans:
        """Queries × rules."""

    @abstractmethod
    def explain(self, query: Values) -> list[str]:
        """Lines that say why each output has its value."""

    def shown(self, query: Values) -> dict[str, Shown]:
        """The values that the query has, in words and units."""
        return {v.name: v.shown(query[v.name]) for v in self.inputs if v.name in query}

    def spelt(self, query: Values) -> str:
        """The values that the query has, for a message."""
        given = (v for v in self.inputs if v.name in query)
        return " ".join(f"{spell(v.name)}={v.text(query[v.name])}" for v in given)

    def columns(self, queries: Sequence[Values]) -> dict[str, Column]:
        return {
            variable.name: np.array([query[variable.name] for query in queries], variable.dtype)
            for variable in self.inputs
        }

    def answer(self, query: Values) -> dict[str, int]:
        outputs = self.evaluate(self.columns([query]))
        return {name: int(column[0]) for name, column in outputs.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.text == other.text


def unread_input_warnings(source: LogicFunction) -> list[dict[str, Any]]:
    return [
        {
            "kind": "unread",
            "name": variable.name,
            "line": variable.line,
            "message": f"nothing reads the input {spell(variable.name)}",
        }
        for variable in source.unread_inputs
    ]


def word_assumption(variable: Variable) -> str:
    """That an input holds one of its words, as a program would say it."""
    return f"assume {spell(variable.name)} in ({', '.join(map(spell, variable.codes))})"


def word_assumptions(source: LogicFunction) -> list[str]:
    return [word_assumption(variable) for variable in source.inputs if variable.has_spare_codes]
