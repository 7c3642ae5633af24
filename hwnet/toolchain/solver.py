"""The package's one door to PySAT. A literal is a variable's number, negative if it is negated."""

import signal
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, Self

Clauses = Iterable[Sequence[int]]

_CONFLICTS_BETWEEN_CHECKS = 2000


class Solver:
    """An incremental SAT solver. Every call has a budget, so that no question runs unchecked."""

    def __init__(
        self, name: Literal["cadical195", "glucose4", "minisat-gh"] = "cadical195"
    ) -> None:
        from pysat import solvers  # slow to import

        self._solver = solvers.Solver(name)
        # CaDiCaL takes Ctrl-C itself. The others can leave it to Python, between two calls.
        self._leaves_signals = name != "cadical195"
        self.add_clause: Callable[[Sequence[int]], None] = self._solver.add_clause
        self.add_clauses: Callable[[Clauses], None] = self._solver.append_formula
        self.set_phases: Callable[[Iterable[int]], None] = self._solver.set_phases
        self.model: Callable[[], list[int]] = self._solver.get_model
        self.unsatisfiable_core: Callable[[], list[int]] = self._solver.get_core
        self.statistics: Callable[[], dict[str, int]] = self._solver.accum_stats

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._solver.delete()

    def solve(self, assumptions: Sequence[int], check: Callable[[], None]) -> bool:
        """`check` is called now and then, and ends the search by raising, as a deadline's does."""
        while True:
            check()
            answer = self.solve_within(assumptions, conflicts=_CONFLICTS_BETWEEN_CHECKS)
            if answer is not None:
                return answer

    def solve_within(
        self, assumptions: Sequence[int], *, conflicts: int = 0, propagations: int = 0
    ) -> bool | None:
        """None if the budget, of the one or the other, runs out first."""
        if propagations:
            self._solver.prop_budget(propagations)
        else:
            self._solver.conf_budget(conflicts)
        try:
            answer: bool | None = self._solver.solve_limited(assumptions, self._leaves_signals)
        except Exception as error:
            _pass_on_interrupt(error)
            raise
        return answer


def max_sat(variables: int, hard: Clauses, weights: Iterable[tuple[int, int]]) -> list[int]:
    """A model of the clauses in which the true literals weigh most. Each has a positive weight."""
    from pysat.examples.rc2 import RC2Stratified
    from pysat.formula import WCNF

    formula = WCNF()
    formula.hard, formula.nv = list(map(list, hard)), variables
    for literal, weight in weights:
        formula.append([literal], weight=weight)
    try:
        with RC2Stratified(formula) as solver:
            model: list[int] = solver.compute()
    except Exception as error:
        _pass_on_interrupt(error)
        raise
    return model


def _pass_on_interrupt(error: BaseException | None) -> None:
    """The solvers catch Ctrl-C themselves, and report it as an ordinary error."""
    if str(error) == "Caught keyboard interrupt":
        # They jump out of their own handler, which stays installed, with the signal blocked.
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        raise KeyboardInterrupt from None
