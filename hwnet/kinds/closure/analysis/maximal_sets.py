"""For each attribute, the maximal closed sets that omit it: the meet-irreducible closed sets.

Such a set is given by its gap, the mask of the attributes that it omits. Both methods return a
dictionary from each gap to the first attribute for which its set is maximal.
"""

from collections.abc import Iterator
from graphlib import TopologicalSorter

from hwnet.base import bits, progress
from hwnet.base.errors import LimitError
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.toolchain.solver import Solver

Gaps = dict[int, int]

_CONFLICTS_PER_ROW = 100
_STEPS_PER_ROW = 4000
_LEAST_ROWS_OF_WORK = 1000
_CONFLICTS_PER_CALL = 5000
_GROUP_WIDTH = 16


class Budget:
    """What a search may still spend: rows, and the solver's conflicts and steps in proportion."""

    def __init__(self, rows: int) -> None:
        self.rows = rows
        self.rows_found = 0
        self._conflicts = _CONFLICTS_PER_ROW * max(rows, _LEAST_ROWS_OF_WORK)
        self._steps = _STEPS_PER_ROW * max(rows, _LEAST_ROWS_OF_WORK)

    def spend_row(self) -> None:
        self.rows_found += 1
        if self.rows_found > self.rows:
            raise LimitError(
                f"the smallest context of these rules has more than the budget of {self.rows:,} "
                "rows; raise --budget"
            )

    def spend_work(self, conflicts: int, steps: int) -> None:
        self._conflicts -= conflicts
        self._steps -= steps
        if min(self._conflicts, self._steps) < 0:
            raise LimitError(
                "the search for the smallest context of these rules needs more solver work than "
                f"a budget of {self.rows:,} allows ({self.rows_found:,} rows so far); "
                "raise --budget"
            )


def is_hierarchy(rules: Rules) -> bool:
    return all(len(rule.premise) == 1 for rule in rules.rules)


def gaps_of_hierarchy(rules: Rules) -> Gaps:
    """With single premises, the one maximal set without m omits just what implies m or ⊥."""
    from scipy.sparse import coo_array, csgraph

    width = falsum = len(rules.attributes)
    edges = [
        (rule.premise[0], target)
        for rule in rules.rules
        for target in ([falsum] if rule.contradiction else rule.conclusion)
    ]
    graph = coo_array(([True] * len(edges), tuple(zip(*edges, strict=True))), (width + 1,) * 2)
    count, labels = csgraph.connected_components(graph, connection="strong")
    class_of: list[int] = labels.tolist()
    implying = [0] * count
    for attribute in range(width):
        implying[class_of[attribute]] |= 1 << attribute
    below: dict[int, set[int]] = {label: set() for label in range(count)}
    for source, target in edges:
        if class_of[source] != class_of[target]:
            below[class_of[target]].add(class_of[source])
    for label in TopologicalSorter(below).static_order():
        for lower in below[label]:
            implying[label] |= implying[lower]
    gaps: Gaps = {}
    for attribute in range(width):
        gaps.setdefault(implying[class_of[attribute]] | implying[class_of[falsum]], attribute)
    return gaps


def gaps_by_search(rules: Rules, budget: Budget, update: progress.Update) -> Gaps:
    """Ask one incremental SAT solver for closed sets that lie inside no row found so far."""
    gaps: Gaps = {}
    with Solver("minisat-gh") as solver:
        search = _Search(solver, rules, budget)
        for attribute in range(len(rules.attributes)):
            for gap in search.new_gaps(attribute):
                budget.spend_row()
                gaps[gap] = attribute
                update(budget.rows_found)
            update(budget.rows_found)
    return gaps


class _Search:
    """Variable i + 1 says that attribute i is in the set."""

    def __init__(self, solver: Solver, rules: Rules, budget: Budget) -> None:
        self._solver = solver
        self._budget = budget
        self._width = self._last_variable = len(rules.attributes)
        self._escapes: dict[int, list[int]] = {}
        self._any_of: dict[int, int] = {}
        self._spent = (0, 0)
        for premise, conclusion, contradiction in rules.rules:
            unmet = [-1 - attribute for attribute in premise]
            # The set of all attributes is never wanted, so to conclude it is to conclude ⊥.
            if contradiction or len({*premise, *conclusion}) == self._width:
                solver.add_clause(unmet)
            else:
                solver.add_clauses([*unmet, attribute + 1] for attribute in conclusion)
        # Deciding for presence makes nearly every first answer maximal already.
        solver.set_phases(range(1, self._width + 1))

    def new_gaps(self, attribute: int) -> Iterator[int]:
        active = self._new_variable()
        question = [active, -1 - attribute]
        known = [escape for gap, escape in self._escapes.items() if gap >> attribute & 1]
        self._budget.spend_work(0, len(self._escapes) + sum(map(len, known)))
        self._solver.add_clauses([-active, *escape] for escape in known)
        while self._satisfiable(question):
            while True:
                model = self._solver.model()[: self._width]
                gap = bits.mask_of(-1 - literal for literal in model if literal < 0)
                escape = self._escape(gap)
                self._solver.add_clause([-active, *escape])
                if not self._satisfiable(question + [literal for literal in model if literal > 0]):
                    break
            self._escapes[gap] = escape
            yield gap
        self._solver.add_clause([-active])

    def _escape(self, gap: int) -> list[int]:
        """A clause for "has an attribute of the gap".

        Rows share a variable for each pattern in a group of attributes. The short clauses that
        result make the search about twice as fast.
        """
        clause = []
        while gap:
            start = next(bits.members(gap)) // _GROUP_WIDTH * _GROUP_WIDTH
            pattern = gap & bits.full_mask(_GROUP_WIDTH) << start
            gap ^= pattern
            if pattern.bit_count() == 1:
                self._any_of[pattern] = pattern.bit_length()
            elif pattern not in self._any_of:
                variable = self._any_of[pattern] = self._new_variable()
                self._solver.add_clause([-variable, *(1 + bit for bit in bits.members(pattern))])
            clause.append(self._any_of[pattern])
        return clause

    def _new_variable(self) -> int:
        self._last_variable += 1
        return self._last_variable

    def _satisfiable(self, assumptions: list[int]) -> bool:
        while True:
            # Short calls keep Ctrl-C and the budget prompt.
            answer = self._solver.solve_within(assumptions, conflicts=_CONFLICTS_PER_CALL)
            totals = self._solver.statistics()
            before, self._spent = self._spent, (totals["conflicts"], totals["propagations"])
            self._budget.spend_work(self._spent[0] - before[0], self._spent[1] - before[1])
            if answer is not None:
                return answer
