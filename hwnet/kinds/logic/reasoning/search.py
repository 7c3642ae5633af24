"""A search among the inputs of programs and tables."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate

from hwnet.base.errors import InputError
from hwnet.base.variable import Variable
from hwnet.kinds.logic.definition.conditions import Within
from hwnet.kinds.logic.definition.function import LogicFunction
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.reasoning.linear import ruled_out
from hwnet.kinds.logic.reasoning.meaning import Meaning, Words, meaning_of
from hwnet.reasoning.search import Search
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.limits import Deadline

_SECONDS_BEFORE_ARITHMETIC = 0.2


class LogicSearch(Search):
    def __init__(self, inputs: Iterable[Variable], deadline: Deadline) -> None:
        super().__init__(inputs, deadline)
        self._comparisons: dict[Within, int] = {}

    def meaning(self, source: LogicFunction, words: Words | None = None) -> Meaning:
        """`words` may be wider than the search's own, but have the same values."""
        meaning = meaning_of(self.graph, source, words or self.words)
        self._comparisons |= meaning.comparisons
        return meaning

    def assumed(self, statements: Sequence[Statement], literals: Word) -> int:
        """The conjunction of assumptions. If no input meets them, anything would be proved."""
        together = self.graph.all(literals)
        if literals and self.example(together) is None:
            so_far = accumulate(literals, self.graph.and_)
            first = next(index for index, met in enumerate(so_far) if self.example(met) is None)
            alone = self.example(literals[first]) is None
            fault = statements[first]
            others = "" if alone else " and the assumptions above it"
            cause = f"no input meets `{fault.text}`{others}, so nothing can be judged"
            raise InputError(cause, line=fault.line, column=fault.column)
        return together

    def _solved(self, goals: list[tuple[int, ...]], deadline: Deadline) -> dict[str, int] | None:
        if any(len(within.terms) > 1 for within in self._comparisons):
            # Most questions are easy. A hard one is mostly so for the adders of its sums.
            seconds = min(_SECONDS_BEFORE_ARITHMETIC, deadline.remaining())
            with suppress(TimeLimitError):
                return super()._solved(goals, Deadline.after(seconds))
            known = self._comparisons, self.words, deadline
            goals = [goal for goal in goals if not ruled_out(self.graph, goal, *known)]
        return super()._solved(goals, deadline)
