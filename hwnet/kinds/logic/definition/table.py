"""A decision table and its meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwnet.base.bits import Booleans, Integers
from hwnet.base.variable import Column, Values, Variable
from hwnet.kinds.logic.definition.function import Columns, LogicFunction

MATCHED, RULE = "matched", "rule"

_OTHER_ROWS_SHOWN = 5

Cell = tuple[tuple[int, int], ...]
"""Ranges with both ends included. They rise, and neither overlap nor touch."""


class Row(NamedTuple):
    """A cell for each input, and a number for each `out` column."""

    cells: tuple[Cell, ...]
    results: tuple[int, ...]
    line: int
    text: str
    remark: str = ""

    def __str__(self) -> str:
        return f"line {self.line}: {self.text}"


def heading_of(result: Variable) -> str:
    """The heading that declares the codes of an `out` column's words."""
    codes = (f"{word}={code}" for word, code in result.codes.items())
    return f"{result.name}:out:{'|'.join(codes)}"


@dataclass(frozen=True, eq=False, repr=False)
class DecisionTable(LogicFunction):
    """A table whose first fitting row wins, as `hwnet.read(..., first_match=True)` gives it.

    Attributes
    ----------
    inputs, outputs : tuple
        Each has `name`, `width` and `signed`. The outputs are `matched`, `rule` and the `out`
        columns; one of words lists them, by their numbers, as `words`, with "" for a gap.
    rows : tuple
        Each has `line`, `text` and the `remark` in its `note` columns.
    undeclared : tuple
        The `out` columns whose heading gives their words no codes, which `build` needs.

    Examples
    --------
    >>> import hwnet
    >>> table = hwnet.parse_table("port:u16,action:out:deny=0|permit=1 \\n 22|23,deny \\n *,permit")
    >>> table.outputs[-1].words
    ('deny', 'permit')
    """

    inputs: tuple[Variable, ...]
    results: tuple[Variable, ...]
    rows: tuple[Row, ...]
    text: str
    undeclared: tuple[Variable, ...]

    @cached_property
    def outputs(self) -> tuple[Variable, ...]:  # type: ignore[override]
        return Variable(MATCHED), Variable.holding(RULE, 0, len(self.rows) - 1), *self.results

    @property
    def rule_names(self) -> list[str]:
        return [f"line {row.line}" for row in self.rows]

    @property
    def unread_inputs(self) -> list[Variable]:
        return [
            variable
            for place, variable in enumerate(self.inputs)
            if all(row.cells[place] == ((variable.low, variable.high),) for row in self.rows)
        ]

    def fitting(self, row: Row, inputs: Columns) -> Integers:
        """The queries that fit the row, by index."""
        left = None
        for variable, cell in zip(self.inputs, row.cells, strict=True):
            column = inputs[variable.name] if left is None else inputs[variable.name][left]
            fits = np.zeros(len(column), np.bool_)
            for low, high in cell:
                fits |= (column >= low) & (column <= high)
            left = np.flatnonzero(fits) if left is None else left[fits]
            if not len(left):
                break
        assert left is not None
        return left

    def winners(self, inputs: Columns) -> Integers:
        """For each query the first row that fits, or -1."""
        winners = np.full(len(inputs[self.inputs[0].name]), -1)
        for index in reversed(range(len(self.rows))):
            winners[self.fitting(self.rows[index], inputs)] = index
        return winners

    def evaluate(self, inputs: Columns) -> dict[str, Column]:
        winners = self.winners(inputs)
        outputs = {MATCHED: winners >= 0, RULE: np.maximum(winners, 0)}
        for place, result in enumerate(self.results):
            values = np.array([*(row.results[place] for row in self.rows), 0], result.dtype)
            outputs[result.name] = values[winners]
        return outputs

    def fired(self, inputs: Columns) -> Booleans:
        """Only the winning row fires."""
        fired: Booleans = self.winners(inputs)[:, None] == np.arange(len(self.rows))
        return fired

    def explain(self, query: Values) -> list[str]:
        inputs = self.columns([query])
        fitting = [row for row in self.rows if len(self.fitting(row, inputs))]
        if not fitting:
            return [f"no row fits {self.spelt(query)}, so every output is 0"]
        lines = ["the first row that fits:", f"  {fitting[0]}"]
        if later := fitting[1:]:
            lines.append(f"later rows that fit too ({len(later):,}):")
            lines += [f"  {row}" for row in later[:_OTHER_ROWS_SHOWN]]
        return [*lines, "  …"] if later[_OTHER_ROWS_SHOWN:] else lines

    def overlaps(self, cells: Sequence[Cell], count: int) -> Integers:
        """Those of the first rows that may share a query with these cells, and all that do."""
        overlap = np.ones(count, np.bool_)
        for (lows, highs), cell in zip(self._hulls, cells, strict=True):
            overlap &= (lows[:count] <= cell[-1][1]) & (highs[:count] >= cell[0][0])
        return np.flatnonzero(overlap)

    @cached_property
    def _hulls(self) -> list[tuple[Column, Column]]:
        return [
            (
                np.array([row.cells[place][0][0] for row in self.rows], variable.dtype),
                np.array([row.cells[place][-1][1] for row in self.rows], variable.dtype),
            )
            for place, variable in enumerate(self.inputs)
        ]

    def __repr__(self) -> str:
        return f"<DecisionTable: {len(self.rows)} rows on {len(self.inputs)} inputs>"
