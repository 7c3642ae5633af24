"""Asking the prover's solver for an input of some kind, and making that input plain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from hwnet import progress
from hwnet.errors import InputError
from hwnet.logic.conditions import Within
from hwnet.logic.function import LogicFunction, Values, unpacked
from hwnet.logic.statements import Statement
from hwnet.logic.variable import Variable
from hwnet.reasoning.linear import ruled_out
from hwnet.toolchain.executor import InProcess
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.claims import Claim
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.logic_meaning import Meaning, Words, meaning_of
from hwnet.verification.proof.sat import first_failure, may_be_satisfiable

_SECONDS_BEFORE_ARITHMETIC = 0.2
_CONFLICTS_FOR_A_WARNING = 20_000
_LITERALS_BETWEEN_LOOKS = 256
_ROUNDS_OF_ZEROING = 8
_INPUTS_IN_A_ROUND = 256


class Search:
    """A graph with a word of variables for each input."""

    def __init__(self, inputs: Iterable[Variable], deadline: Deadline) -> None:
        self.graph, self.inputs, self.deadline = Graph(), list(inputs), deadline
        self.words = {v.name: self.graph.variables(v.width) for v in self.inputs}
        self._bits = [bit for word in self.words.values() for bit in word]
        self._comparisons: dict[Within, int] = {}

    def meaning(self, source: LogicFunction, words: Words | None = None) -> Meaning:
        """`words` may be wider than the search's own, but have the same values."""
        meaning = meaning_of(self.graph, source, words or self.words)
        self._comparisons |= meaning.comparisons
        return meaning

    def example(self, *literals: int, cases: Sequence[int] | None = None) -> dict[str, int] | None:
        """An input that makes all literals true, and one of the cases. These are tried in turn."""
        goals = [literals] if cases is None else [(case, *literals) for case in cases]
        if any(len(within.terms) > 1 for within in self._comparisons):
            # Most questions are easy. A hard one is mostly so for the adders of its sums.
            seconds = min(_SECONDS_BEFORE_ARITHMETIC, self.deadline.remaining())
            with suppress(TimeLimitError):
                return self._solved(goals, Deadline.after(seconds))
            known = self._comparisons, self.words, self.deadline
            goals = [goal for goal in goals if not ruled_out(self.graph, goal, *known)]
        return self._solved(goals, self.deadline)

    def _solved(self, goals: list[tuple[int, ...]], deadline: Deadline) -> dict[str, int] | None:
        claims = [Claim("", goal, self._bits) for goal in goals]
        failure = first_failure(self.graph, claims, InProcess(), deadline)
        return None if failure is None else unpacked(self.inputs, failure.query)

    def never_true(self, literals: Mapping[int, int], task: str) -> Iterator[int]:
        """The keys of those literals that a modest effort shows to be false on every input."""
        keys = list(literals)
        with progress.task(task, len(keys)) as update:
            for start in range(0, len(keys), _LITERALS_BETWEEN_LOOKS):
                self.deadline.check()
                part = keys[start : start + _LITERALS_BETWEEN_LOOKS]
                asked = [literals[key] for key in part]
                found = may_be_satisfiable(self.graph, asked, _CONFLICTS_FOR_A_WARNING)
                yield from (key for key, possible in zip(part, found, strict=True) if not possible)
                update(start + len(part))

    def assumed(self, statements: Sequence[Statement], literals: Word) -> int:
        """The conjunction of assumptions. If no input meets them, anything would be proved."""
        together = self.graph.all(literals)
        if literals and self.example(together) is None:
            so_far = accumulate(literals, self.graph.both)
            first = next(index for index, met in enumerate(so_far) if self.example(met) is None)
            alone = self.example(literals[first]) is None
            fault = statements[first]
            raise InputError(
                f"no input meets `{fault.text}`{' and the assumptions above it' * (not alone)}, "
                "so nothing can be judged",
                line=fault.line,
                column=fault.column,
            )
        return together


def plainest(query: Values, serves: Callable[[list[Values]], Iterable[bool]]) -> dict[str, int]:
    """The query with zeros for inputs that do not matter to its purpose.

    `serves` judges a batch by the source's definition, and so also confirms what the solver found.
    """
    assert all(serves([query])), "the solver and the interpreter disagree"
    for _ in range(_ROUNDS_OF_ZEROING):
        names = [name for name, value in query.items() if value][:_INPUTS_IN_A_ROUND]
        alone = serves([{**query, name: 0} for name in names])
        spare = [name for name, fine in zip(names, alone, strict=True) if fine]
        if not spare:
            break
        together: list[Values] = [
            {**query, **dict.fromkeys(spare[:count], 0)} for count in range(len(spare), 0, -1)
        ]
        query = next(tried for tried, fine in zip(together, serves(together), strict=True) if fine)
    return dict(query)
