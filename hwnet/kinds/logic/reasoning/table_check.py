"""Finding a table's shadowed rows, and an input that no row covers."""

import random
from collections.abc import Iterator
from typing import Any

from hwnet.base.variable import Values
from hwnet.kinds.logic.definition.function import unread_input_warnings, word_assumptions
from hwnet.kinds.logic.definition.regions import overlap
from hwnet.kinds.logic.definition.table import DecisionTable, Row
from hwnet.kinds.logic.reasoning.meaning import declared, fitting_rows
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.reasoning.results import Findings
from hwnet.reasoning.search import plainest
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.limits import Deadline

_SAMPLES_OF_A_ROW = 3
_LINES_NAMED = 5


def check_table(table: DecisionTable, deadline: Deadline) -> Findings:
    warnings, assumptions = unread_input_warnings(table), word_assumptions(table)
    try:
        if (gap := uncovered_input(table, deadline)) is not None:
            message = f"no row covers some inputs, such as {table.spelt(gap)}"
            warnings.append({"kind": "uncovered", "message": message, "input": table.shown(gap)})
        warnings.extend(_shadowed_rows(table, LogicSearch(table.inputs, deadline)))
    except TimeLimitError as error:
        return Findings("unknown", [], assumptions, warnings, reason=str(error))
    return Findings("proved", [], assumptions, warnings)


def uncovered_input(table: DecisionTable, deadline: Deadline) -> dict[str, int] | None:
    if table.rows[-1].cells == tuple(((v.low, v.high),) for v in table.inputs):
        return None
    search = LogicSearch(table.inputs, deadline)
    graph, words = search.graph, search.words
    covered = graph.any(fitting_rows(graph, table, words))

    def are_gaps(queries: list[Values]) -> list[bool]:
        pairs = zip(queries, table.winners(table.columns(queries)), strict=True)
        return [winner < 0 and _is_declared(table, query) for query, winner in pairs]

    gap = search.example(declared(graph, table.inputs, words), covered ^ 1)
    return gap and plainest(gap, are_gaps)


def _is_declared(table: DecisionTable, query: Values) -> bool:
    return all(v.word(query[v.name]) for v in table.inputs if v.words)


def _shadowed_rows(table: DecisionTable, search: LogicSearch) -> Iterator[dict[str, Any]]:
    graph = search.graph
    assumed = declared(graph, table.inputs, search.words)
    fits = [graph.and_(assumed, row) for row in fitting_rows(graph, table, search.words)]

    def shadowed(row: Row, earlier: list[Row]) -> dict[str, Any]:
        lines = ", ".join(str(other.line) for other in earlier[:_LINES_NAMED])
        more = f" and {len(earlier) - _LINES_NAMED:,} more" if earlier[_LINES_NAMED:] else ""
        cover = f"lines {lines}{more} together take" if earlier[1:] else f"line {lines} takes"
        message = f"this row is shadowed and can never fire: {cover} all of its inputs"
        if not earlier:
            message = "this row fits only codes that are no words"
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
        overlapping = table.overlaps(table.rows[index].cells, index).tolist()
        row, earlier = table.rows[index], [table.rows[other] for other in overlapping]
        if cover := next((o for o in earlier if overlap(o.cells, row.cells) == row.cells), None):
            found[index] = [cover]
        else:
            doubtful[index] = graph.and_(fits[index], graph.any(fits[i] for i in overlapping) ^ 1)
    for index in search.never_true(doubtful, "looking for shadowed rows"):
        cells = table.rows[index].cells
        earlier = [table.rows[other] for other in table.overlaps(cells, index)]
        found[index] = [other for other in earlier if overlap(other.cells, cells)]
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
    samples = [sample for sample in samples if _is_declared(table, sample)]
    winners = table.winners(table.columns(samples)).tolist()
    return sorted(set(range(len(table.rows))).difference(winners))
