"""Deciding the properties of a program with time, for all traces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.errors import InputError
from hwnet.kinds.logic.definition.program import Logic, Truths
from hwnet.kinds.logic.definition.statements import Statement, names_read
from hwnet.kinds.logic.definition.stretches import Trace, stretches
from hwnet.kinds.logic.reasoning import idle
from hwnet.kinds.logic.reasoning.machine import Found, Machine
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.verification.proof.graph import FALSE, TRUE
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.reachability.search import Reachability

_FOR_EVER = 1 << 52
_MOST_WAYS_ON = 64
_STRETCHES_REPLAYED_LATE = 10_000


class Ending(NamedTuple):
    """By the definition: a trace's last step, and whether every step met the assumptions."""

    truths: Truths
    is_assumed: bool


def ending_of(
    program: Logic,
    claims: Sequence[Statement],
    names: Iterable[str],
    trace: Trace,
    deadline: Deadline,
) -> Ending:
    """Only for these properties and names, as a blinker elsewhere would prevent every jump."""
    needed = program.needed_for([*names, *names_read([*claims, *program.assumptions])])
    rules = tuple(rule for rule in program.rules if needed.intersection(rule.conclusions))
    part = replace(program, rules=rules, properties=tuple(claims))
    last, is_assumed = None, True
    for count, (last, _, _) in enumerate(stretches(part, trace)):
        is_assumed = is_assumed and (not part.assumptions or bool(last.assumptions.all()))
        if count > _STRETCHES_REPLAYED_LATE:
            deadline.check()
    assert last
    return Ending(last, is_assumed)


class TraceExamination:
    """A property must hold at each step up to which the assumptions have held.

    That includes a trace that no input can continue. But some trace must go on for ever.
    """

    def __init__(self, program: Logic, deadline: Deadline) -> None:
        self.program, self._deadline = program, deadline
        self._search = search = LogicSearch(program.inputs, deadline)
        search.assumed(program.assumptions, search.meaning(program).assumptions)
        self._machine = Machine(search)
        meaning, graph = self._machine.add(program, search.words), search.graph
        assumed = graph.all(meaning.assumptions)
        is_late = self._machine.has_failed(FALSE, _FOR_EVER)
        self._system = self._machine.system(assumed)
        self._breaches = [graph.and_(assumed, holds ^ 1) for holds in meaning.properties]
        self._firing = {i: graph.and_(assumed, x) for i, x in idle.firing(program, meaning)}
        premises = idle.premises(program, graph, meaning)
        self._premises = {index: graph.and_(assumed, premise) for index, premise in premises}
        literals = zip(program.assumptions, meaning.assumptions, strict=True)
        self._look_back = [each for each, literal in literals if self._system.read_by([literal])]
        self._has_dead_end = bool(self._look_back) and self._reaches_dead_end(is_late)

    @cached_property
    def _reachability(self) -> Reachability:
        goals = [*self._breaches, *self._firing.values(), *self._premises.values()]
        return Reachability(self._system, goals, self._deadline)

    def breach(self, claim: Statement, shortest: bool = True) -> Found | None:
        """None is a proof. What is not decided raises `TimeLimitError` or `Inconclusive`."""
        index = self.program.properties.index(claim)
        if not (witness := self._reachability.witness(self._breaches[index], shortest)):
            return None
        found = self._machine.found(witness)
        truths, is_assumed = ending_of(self.program, [claim], [], found.trace, self._deadline)
        assert is_assumed and not truths.properties.item(), "search and definition disagree"
        return found

    def counterexample(self, claim: Statement) -> dict[str, object] | None:
        found = self.breach(claim)
        return found.described(self.program.shown) if found else None

    def warnings(self) -> Iterator[idle.Finding]:
        program = self.program
        if self._has_dead_end:
            message = (
                f"some traces reach a step at which no input meets {self._culprit}; what they "
                "would do from there on is not judged"
            )
            yield {"kind": "dead end", "line": self._look_back[0].line, "message": message}
        asked = [(x, idle.idle_rule(program, i, "never fires")) for i, x in self._firing.items()]
        asked += [(x, idle.vacuous_property(program, i)) for i, x in self._premises.items()]
        with progress.task("looking for rules that never fire", len(asked)) as update:
            for done, (goal, warning) in enumerate(asked, 1):
                if (is_met := self._reachability.is_met(goal)) is None:
                    message = f"it was not settled whether {warning['message']}"
                    yield {**warning, "kind": "undecided", "message": message}
                elif not is_met:
                    yield warning
                update(done)

    @property
    def _culprit(self) -> str:
        others = " and the other assumptions" if self.program.assumptions[1:] else ""
        return f"`{self._look_back[0].text}`{others}"

    def _reaches_dead_end(self, is_late: int) -> bool:
        """Whether some trace is known to. If all do, any property would hold from then on."""
        stuck = self._stuck()
        search = Reachability(self._system, [stuck or FALSE], self._deadline)
        is_met = None if stuck is None else search.is_met(stuck)
        if is_met is not False and search.is_met(is_late) is False:
            cause = f"every trace reaches a step at which no input meets {self._culprit}"
            first = self._look_back[0]
            raise InputError(f"{cause}, so nothing can be judged", None, first.line, first.column)
        return bool(is_met)

    def _stuck(self) -> int | None:
        """That no input meets the assumptions: none of a few that between them suit all states."""
        search, assumed, stuck = self._search, self._system.assumed, TRUE
        for _ in range(_MOST_WAYS_ON):
            if (query := search.example(stuck, assumed)) is None:
                return stuck
            values = {
                bit >> 1: query[name] >> place & 1
                for name, word in search.words.items()
                for place, bit in enumerate(word)
            }
            stuck = search.graph.and_(stuck, search.graph.substituted([assumed], values)[0] ^ 1)
        return None
