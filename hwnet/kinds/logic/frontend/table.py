"""A decision table as one layer that finds the first matching row, and its results as numbers."""

from hwnet.base import bits
from hwnet.kinds.logic.definition.function import FIRED
from hwnet.kinds.logic.definition.table import MATCHED, RULE, DecisionTable
from hwnet.kinds.logic.frontend.interface import input_types
from hwnet.netlist.layers import FirstMatch, Layer, Sum
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.structure import Form
from hwnet.netlist.threshold_form import winner_decoder

_RESULTS = "results"


def table_network(table: DecisionTable, fired: bool) -> Netlist:
    first_match = _first_match(table)
    layers: list[Layer] = [first_match]
    forms: dict[str, Form] = {MATCHED: "scalar", RULE: "scalar"}
    if fired:
        layers += winner_decoder(first_match, "winner", FIRED)
    if table.results:
        layers.append(_results(table, first_match.result))
        forms[_RESULTS] = "split"
    if fired:
        forms[FIRED] = "word"
    return Netlist(
        tuple(variable.name for variable in table.inputs),
        tuple(layers),
        tuple(forms),
        "table",
        len(table.rows),
        types=input_types(table),
        forms={INPUT: "split", **forms},
    )


def _first_match(table: DecisionTable) -> FirstMatch:
    everything = [((variable.low, variable.high),) for variable in table.inputs]
    rows = tuple(
        tuple((place, cell) for place, cell in enumerate(row.cells) if cell != everything[place])
        for row in table.rows
    )
    words, names = [0] * len(rows), list[str]()
    for column, result in enumerate(table.results):
        for index, row in enumerate(table.rows):
            words[index] |= (row.results[column] & bits.full_mask(result.width)) << len(names)
        names += (f"{result.name}_bit{place}" for place in range(result.width))
    notes = tuple((f"row {index}", row.text) for index, row in enumerate(table.rows))
    return FirstMatch(INPUT, RULE, MATCHED, "result", rows, tuple(words), tuple(names), notes)


def _results(table: DecisionTable, word: str) -> Sum:
    sums, start = [], 0
    for result in table.results:
        weights = [1 << place for place in range(result.width)]
        weights[-1] *= -1 if result.signed else 1
        sums.append(tuple(enumerate(weights, start)))
        start += result.width
    columns = tuple(result.name for result in table.results)
    return Sum(word, _RESULTS, tuple(sums), (0,) * len(sums), columns)
