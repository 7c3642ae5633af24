"""Finding a table's shadowed rows, and an input that no row covers."""

import random
from collections.abc import Iterator
from typing import Any

from hwnet.kinds.logic.definition.function import unread_input_warnings
from hwnet.kinds.logic.definition.table import DecisionTable, Row
from hwnet.kinds.logic.reasoning.meaning import fitting_rows
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.reasoning.results import Findings
from hwnet.reasoning.search import plainest
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline

_SAMPLES_OF_A_ROW = 3
_LINES_NAMED = 5


def check_table(table: DecisionTable, deadline: Deadline) -> Findings:
    warnings = unread_input_warnings(table)
    try:
        if (gap := uncovered_input(table, deadline)) is not None:
            message = f"no row covers some inputs, such as {table.spelt(gap)}"
            warnings.append({"kind": "uncovered", "message": message, "input": gap})
        warnings.extend(_shadowed_rows(table, LogicSearch(table.inputs, deadline)))
    except TimeLimitError as error:
        return Findings("unknown", [], [], warnings, reason=str(error))
    return Findings("proved", [], [], warnings)


def uncovered_input(table: DecisionTable, deadline: Deadline) -> dict[str, int] | None:
    if table.rows[-1].cells == tuple(((v.low, v.high),) for v in table.inputs):
        return None
    search = LogicSearch(table.inputs, deadline)
    gap = search.example(search.graph.any(fitting_rows(search.graph, table, search.words)) ^ 1)
    return gap and plainest(gap, lambda queries: list(table.winners(table.columns(queries)) < 0))


def _shadowed_rows(table: DecisionTable, search: LogicSearch) -> Iterator[dict[str, Any]]:
    graph = search.graph
    fits = fitting_rows(graph, table, search.words)

    def shadowed(row: Row, earlier: list[Row]) -> dict[str, Any]:
        lines = ", ".join(str(other.line) for other in earlier[:_LINES_NAMED])
        more = f" and {len(earlier) - _LINES_NAMED:,} more" if earlier[_LINES_NAMED:] else ""
        cover = f"lines {lines}{more} together take" if earlier[1:] else f"line {lines} takes"
        message = f"this row is shadowed and can never fire: {cover} all of its inputs"
        if any(other.results != row.results for other in earlier):
            message += ", some with other results" if earlier[1:] else ", with other results"
        return {
            "kind": "shadowed",
            "rule": f"line {row.line}",
            "line": row.line,
            "message": message,
        }

    found, doubtful = {}, {}
    for index in _rows_that_win_no_sample(table):
        search.deadline.check()
        overlapping = table.earlier_overlaps(index).tolist()
        row, earlier = table.rows[index], [table.rows[other] for other in overlapping]
        if cover := next((other for other in earlier if _contains(other, row)), None):
            found[index] = [cover]
        else:
            doubtful[index] = graph.and_(fits[index], graph.any(fits[i] for i in overlapping) ^ 1)
    for index in search.never_true(doubtful, "looking for shadowed rows"):
        earlier = [table.rows[other] for other in table.earlier_overlaps(index)]
        found[index] = [other for other in earlier if _meets(other, table.rows[index])]
    yield from (shadowed(table.rows[index], found[index]) for index in sorted(found))


def _rows_that_win_no_sample(table: DecisionTable) -> list[int]:
    draw = random.Random(0)
    names = [variable.name for variable in table.inputs]
    samples = [
        {
            name: draw.randint(*draw.choice(cell))
            for name, cell in zip(names, row.cells, strict=True)
        }
        for row in table.rows * _SAMPLES_OF_A_ROW
    ]
    winners = table.winners(table.columns(samples)).tolist()
    return sorted(set(range(len(table.rows))).difference(winners))


def _contains(outer: Row, inner: Row) -> bool:
    return all(
        any(start <= low and high <= end for start, end in wide)
        for wide, narrow in zip(outer.cells, inner.cells, strict=True)
        for low, high in narrow
    )


def _meets(first: Row, second: Row) -> bool:
    return all(
        any(start <= high and low <= end for start, end in one for low, high in other)
        for one, other in zip(first.cells, second.cells, strict=True)
    )
