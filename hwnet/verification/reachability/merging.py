"""One counter for those that move alike, as most do in two versions of a program."""

from collections import defaultdict
from dataclasses import replace

from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.sat import GraphSolver
from hwnet.verification.reachability.system import Counter, System, controls, in_order


def merged(system: System, goal: int, deadline: Deadline) -> tuple[System, int]:
    """A system and a goal with the same runs, up to the first step that meets the goal."""
    graph, classes = system.graph, _classes(system, goal, deadline)
    replaced: dict[int, int] = {}
    for members in classes:
        marks = _marks(members)
        replaced |= {mark >> 1: marks[n] for each in members for n, mark in each.marks.items()}
    leaders = [members[0] for members in classes]
    goal, assumed, *moved = graph.substituted([goal, system.assumed, *controls(leaders)], replaced)
    counters = [
        Counter(clear, advance, _marks(members), members[0].starts_full)
        for members, clear, advance in zip(classes, moved[::2], moved[1::2], strict=True)
    ]
    return replace(system, counters=counters, assumed=assumed), goal


def _marks(members: list[Counter]) -> dict[int, int]:
    return dict(sorted({n: mark for each in members for n, mark in each.marks.items()}.items()))


def _classes(system: System, goal: int, deadline: Deadline) -> list[list[Counter]]:
    """All that start alike are taken for equal, and split until induction proves that they are."""
    graph, counters = system.graph, system.influence([goal])
    keys: dict[Counter, tuple[int, ...]] = {each: (each.starts_full,) for each in counters}
    with GraphSolver() as solver:
        solver.encode_cone(graph, controls(counters))
        while True:
            classes = defaultdict(list)
            for each in counters:
                classes[keys[each]].append(each)
            given, apart = [system.assumed, goal ^ 1], []
            for members in classes.values():
                marks, first = _marks(members), [*controls(members[:1])]
                given.append(in_order(graph, marks.values()))
                for each in members:
                    given += (graph.xor(mark, marks[n]) ^ 1 for n, mark in each.marks.items())
                    apart.append(graph.unequal([*controls([each])], first))
            given.append(graph.any(apart))
            solver.encode_cone(graph, given)
            if not solver.solve([*map(solver.signed, given)], deadline.check):
                return list(classes.values())
            true = set(solver.model())
            for number, members in enumerate(classes.values()):
                for each in members:
                    keys[each] = number, *(solver.signed(x) in true for x in controls([each]))
