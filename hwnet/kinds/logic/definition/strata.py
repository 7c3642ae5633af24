"""The order in which a program's names can be worked out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hwnet.base.errors import InputError
from hwnet.base.variable import spell
from hwnet.kinds.logic.definition import limits
from hwnet.kinds.logic.definition.conditions import Was, leaves, present_names, temporal_operators
from hwnet.kinds.logic.definition.statements import Statement

Reads = Mapping[str, Mapping[str, bool]]
"""For each concluded name, the concluded names that its rules read at the same step, and whether
only through `and`, `or` and `atleast`."""


class Stratum(NamedTuple):
    """One name, or the names of a loop, with the indices of the rules that conclude them.

    A loop starts with all of its names false. Each round that changes anything makes one more of
    them true, so as many rounds as it has names reach the least model.
    """

    names: tuple[str, ...]
    rules: tuple[int, ...]


class LoopError(InputError):
    """A loop that no `recursive` can give a meaning, with one of its rules and all its names."""

    rule: Statement
    names: set[str]


def stratify(rules: Sequence[Statement]) -> list[Stratum]:
    """Each stratum comes after all that it reads. Only `was` reads ahead of that order."""
    rules_for = defaultdict(list)
    for index, rule in enumerate(rules):
        for name in rule.conclusions:
            rules_for[name].append(index)
    reads: dict[str, dict[str, bool]] = {name: {} for name in rules_for}
    for rule in rules:
        for read, monotone in _concluded_names(rule, reads):
            for name in rule.conclusions:
                reads[name][read] = reads[name].get(read, True) and monotone

    strata, unrolled = [], 0
    for names in _components(reads):
        members = set(names)
        indices = sorted({index for name in names for index in rules_for[name]})
        for rule in (rules[index] for index in indices):
            for read, monotone in _concluded_names(rule, reads):
                if read in members and not monotone:
                    raise _negative_loop(rule, read, members, reads)
        if len(names) > 1:
            line = rules[indices[0]].line
            limits.LOOP_NAMES.check(len(names), line=line)
            unrolled += len(names) * sum(1 for i in indices for _ in leaves(rules[i].condition))
            limits.UNROLLED_OPERANDS.check(unrolled, line=line)
        strata.append(Stratum(tuple(names), tuple(indices)))
    return strata


def _concluded_names(rule: Statement, reads: Reads) -> Iterator[tuple[str, bool]]:
    return (read for read in present_names(rule.condition) if read[0] in reads)


def _components(reads: Reads) -> Iterator[list[str]]:
    """Tarjan's strongly connected components, without recursion, each after those that it reads."""
    lowest: dict[str, int] = {}
    stack: list[str] = []
    finished = len(reads)
    for root in reads:
        if root in lowest:
            continue
        lowest[root] = 0
        stack.append(root)
        path = [(root, 0, iter(reads[root]))]
        while path:
            name, place, successors = path[-1]
            for read in successors:
                if read not in lowest:
                    lowest[read] = len(stack)
                    path.append((read, len(stack), iter(reads[read])))
                    stack.append(read)
                    break
            else:
                path.pop()
                lowest[name] = min(lowest[other] for other in (name, *reads[name]))
                if lowest[name] == place:
                    yield stack[place:][::-1]
                    lowest |= dict.fromkeys(stack[place:], finished)
                    del stack[place:]


def _negative_loop(rule: Statement, negated: str, members: set[str], reads: Reads) -> InputError:
    """It spells a shortest loop through the rule, in the direction of the arrows."""
    concluded = next(name for name in rule.conclusions if name in members)
    leads_to = {negated: negated}
    queue = [negated]
    for name in queue:
        for read in reads[name]:
            if read not in leads_to:
                leads_to[read] = name
                queue.append(read)
    loop = [concluded]
    while loop[-1] != negated:
        loop.append(leads_to[loop[-1]])
    path = " -> ".join(map(spell, loop if len(loop) < 20 else [*loop[:9], "…", *loop[-9:]]))
    if all(isinstance(operator, Was) for operator in temporal_operators([rule.condition])):
        cause = f"a loop through `not`, `atmost` or `exactly` has no meaning: not {spell(negated)}"
    else:
        cause = f"only `was` breaks a loop, and this one has none: {spell(negated)}"
    error = LoopError(f"{cause} -> {path}", line=rule.line, column=rule.column)
    error.rule, error.names = rule, members
    return error
