"""Comparing two programs over all traces."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from hwnet.base.errors import InputError
from hwnet.base.variable import spell
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.formats.durations import duration_text
from hwnet.kinds.logic.reasoning.machine import Machine
from hwnet.kinds.logic.reasoning.meaning import Words
from hwnet.kinds.logic.reasoning.pair import Pair
from hwnet.kinds.logic.reasoning.trace_check import TraceExamination, ending_of
from hwnet.verification.proof.graph import TRUE
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.reachability.merging import merged
from hwnet.verification.reachability.search import Reachability, Witness


def retimed(old: Logic, new: Logic) -> Iterator[str]:
    """What makes two cores differ in time, though they may agree step by step."""
    if old.clocked and new.clocked and old.tick != new.tick:
        before, after = (duration_text(p.tick) if p.tick else "not given" for p in (old, new))
        yield f"the tick was {before} and is {after}"
    shared = {variable.name for variable in new.inputs}
    for name in (variable.name for variable in old.inputs if variable.name in shared):
        if (name in old.asynchronous) != (name in new.asynchronous):
            side = "old" if name in old.asynchronous else "new"
            yield f"{spell(name)} is async in the {side} one only"


class TracePair:
    """`free` gives values to names that rules conclude, which may then change at any step."""

    def __init__(self, old: Logic, new: Logic, pair: Pair, free: Words) -> None:
        self._programs, self._pair, self._graph = (old, new), pair, pair.search.graph
        self._machine = machine = Machine(pair.search)
        machine.inputs += (bit for word in free.values() for bit in word)
        machine.comparisons.append(pair.typed)
        self.meanings = [machine.add(p, {**dict(pair.inputs(p)), **free}) for p in (old, new)]

    def witness(self, assumed: int, goal: int, shortest: bool = False) -> Witness | None:
        deadline, assumed = self._pair.search.deadline, self._graph.and_(self._pair.typed, assumed)
        system = self._machine.system(assumed)
        system, goal = merged(system, self._graph.and_(assumed, goal), deadline)
        return Reachability(system, [goal], deadline).witness(goal, shortest)

    def counterexample(self, outputs: Collection[str], or_any: bool) -> dict[str, object] | None:
        """A trace that either allows, and that tells these outputs apart at its end."""
        graph, pair, (before, after) = self._graph, self._pair, self.meanings
        for side, program in zip(("old", "new"), self._programs, strict=True):
            _refuse_ending(side, program, pair.search.deadline)
        met = [graph.all(meaning.assumptions) for meaning in self.meanings]
        assumed = met[0]
        if met[0] != met[1]:
            assumed = graph.any(graph.and_(x, self._machine.has_failed(x) ^ 1) for x in met)
        differs = graph.any(graph.unequal(before.outputs[n], after.outputs[n]) for n in outputs)
        apart = self.witness(TRUE if TRUE in met else assumed, differs, shortest=True)
        if not (witness := apart or (or_any and self.witness(assumed, TRUE, shortest=True))):
            return None

        found = self._machine.found(witness)
        endings = []
        for program in self._programs:
            trace = [(pair.query_for(program, query), steps) for query, steps in found.trace]
            names = (output.name for output in program.outputs)
            endings.append(ending_of(program, [], names, trace, pair.search.deadline))
        old, new = (
            {output.name: int(ending.truths.values[output.name][0]) for output in program.outputs}
            for program, ending in zip(self._programs, endings, strict=True)
        )
        is_apart = any(old[name] != new[name] for name in outputs) if apart else old != new
        assert is_apart and any(each.is_assumed for each in endings), "the replay disagrees"
        return {**found.described(pair.shown), "old": old, "new": new}


def _refuse_ending(side: str, program: Logic, deadline: Deadline) -> None:
    try:
        if program.assumptions:
            TraceExamination(replace(program, properties=()), deadline)
    except InputError as error:
        raise InputError(f"in line {error.line} of the {side} program, {error.cause}") from None
