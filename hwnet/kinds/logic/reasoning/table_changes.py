"""Every change of decision between two tables: the two rows, and the inputs that both win."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from hwnet.base import progress
from hwnet.base.variable import Shown, Variable
from hwnet.kinds.logic.definition.regions import Box, Region, overlap, remainder
from hwnet.kinds.logic.definition.table import MATCHED, RULE, DecisionTable, Row
from hwnet.kinds.logic.formats.cell_texts import cell_text
from hwnet.kinds.logic.reasoning.axes import Axis, axis_of
from hwnet.kinds.logic.reasoning.meaning import fitting_rows
from hwnet.reasoning.results import Change
from hwnet.reasoning.search import Search
from hwnet.verification.proof.limits import Deadline

_MOST_HOLES_TIDIED = 50


def changes_between(
    old: DecisionTable, new: DecisionTable, outputs: Collection[str], deadline: Deadline
) -> Iterator[Change]:
    """A row's number is a decision only in tables that have no `out` column."""
    decided = [name for name in outputs if name != RULE or not (old.results or new.results)]
    olds, news = ({v.name: v for v in table.inputs} for table in (old, new))
    axes = [axis_of(olds.get(name, v), v) for name, v in (olds | news).items()]
    before, after = (_Side(table, axes, decided) for table in (old, new))
    with progress.task("comparing rows", len(before.boxes)) as update:
        for first, box in enumerate(before.boxes):
            # Past a row with the same cells, none wins any of these inputs.
            last = after.places.get(box, len(after.boxes) - 1)
            for second in after.table.overlaps(box, last + 1).tolist():
                other = after.boxes[second]
                if (
                    before.decisions[first] == after.decisions[second]
                    or before.places.get(other, first) < first
                    or not (both := overlap(box, other))
                ):
                    continue
                deadline.check()
                region = remainder(both, before.above(first, both) + after.above(second, both))
                if region and (query := _example(region, before.table, deadline)):
                    yield _change(before, first, after, second, region, query)
            update(first + 1)


class _Side:
    """A table on the inputs of both, with a last row that stands for no match."""

    def __init__(
        self, source: DecisionTable, axes: Sequence[Axis], decided: Collection[str]
    ) -> None:
        self.source, self.axes = source, axes
        self.whole = tuple(axis.whole for axis in axes)
        self.rules: list[int | None] = []
        self.boxes: list[Box] = []
        named = {axis.variable.name: axis for axis in axes}
        for rule, row in enumerate(source.rows):
            cells = dict(zip(named, self.whole, strict=True))
            for variable, cell in zip(source.inputs, row.cells, strict=True):
                cells[variable.name] = named[variable.name].placed(variable, cell)
            if box := overlap(tuple(cells.values()), self.whole):
                self.rules.append(rule)
                self.boxes.append(box)
        self.rules.append(None)
        self.boxes.append(self.whole)
        self.places = {box: place for place, box in reversed(list(enumerate(self.boxes)))}
        self.decisions = [_decision(source, rule, decided) for rule in self.rules]
        self.table = _of_boxes(replace(source, inputs=tuple(a.variable for a in axes)), self.boxes)

    def above(self, place: int, box: Box) -> list[Box]:
        return [self.boxes[other] for other in self.table.overlaps(box, place)]

    def texts(self, decision: Mapping[str, Shown], names: Sequence[str]) -> dict[str, str]:
        outputs = {v.name: v for v in self.source.outputs}
        return {name: _output_text(outputs[name], decision[name]) for name in names}

    def spelt(self, box: Box, within: Box) -> dict[str, str]:
        """The cells that say more than those of `within`."""
        return {
            axis.variable.name: cell_text(axis.variable, cell, axis.whole)
            for axis, cell, outer in zip(self.axes, box, within, strict=True)
            if cell != outer
        }


def _of_boxes(table: DecisionTable, boxes: Sequence[Box]) -> DecisionTable:
    return replace(table, rows=tuple(Row(box, (), 0, "") for box in boxes))


def _decision(table: DecisionTable, rule: int | None, decided: Collection[str]) -> dict[str, Shown]:
    """Words count by their spelling. Where no row fits, 0 stands for no word."""
    values: dict[str, Shown] = {MATCHED: int(rule is not None), RULE: rule or 0}
    for place, result in enumerate(table.results):
        if rule is None:
            values[result.name] = "" if result.words else result.number(0)
        else:
            values[result.name] = result.shown(table.rows[rule].results[place])
    return {name: values[name] for name in decided}


def _output_text(output: Variable, value: Shown) -> str:
    return str(value) if output.words else output.text(output.value(value))


def _example(region: Region, table: DecisionTable, deadline: Deadline) -> dict[str, int] | None:
    names = [variable.name for variable in table.inputs]
    for corner in ([cell[0][0] for cell in region.box], [cell[-1][1] for cell in region.box]):
        point = tuple(((value, value),) for value in corner)
        if not any(overlap(point, hole) for hole in region.holes):
            return dict(zip(names, corner, strict=True))
    search = Search(table.inputs, deadline)
    boxes = _of_boxes(table, [region.box, *region.holes])
    inside, *holes = fitting_rows(search.graph, boxes, search.words)
    return search.example(inside, search.graph.any(holes) ^ 1)


def _change(
    before: _Side, first: int, after: _Side, second: int, region: Region, query: dict[str, int]
) -> Change:
    box, holes = region
    if len(holes) <= _MOST_HOLES_TIDIED:
        holes = [hole for hole in holes if sum(overlap(hole, other) == hole for other in holes) < 2]
    old_rule, new_rule = before.rules[first], after.rules[second]
    was, now = before.decisions[first], after.decisions[second]
    changed = [name for name in was if was[name] != now[name]]
    return {
        "old_rule": old_rule,
        "new_rule": new_rule,
        "old_row": None if old_rule is None else str(before.source.rows[old_rule]),
        "new_row": None if new_rule is None else str(after.source.rows[new_rule]),
        "old": before.texts(was, changed),
        "new": after.texts(now, changed),
        "region": before.spelt(box, before.whole),
        "exceptions": [before.spelt(hole, box) for hole in holes],
        "input": {v.name: shown(query[v.name]) for v, _, _, shown in before.axes},
    }
