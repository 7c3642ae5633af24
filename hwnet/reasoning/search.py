"""Asking the prover's solver for an input of some kind, and making that input plain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hwnet.base import progress
from hwnet.base.variable import Values, Variable, unpacked
from hwnet.toolchain.executor import InProcess
from hwnet.verification.proof.claims import Claim
from hwnet.verification.proof.graph import Graph
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import first_failure, may_be_satisfiable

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

    def example(self, *literals: int, cases: Sequence[int] | None = None) -> dict[str, int] | None:
        """An input that makes all literals true, and one of the cases. These are tried in turn."""
        goals = [literals] if cases is None else [(case, *literals) for case in cases]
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
