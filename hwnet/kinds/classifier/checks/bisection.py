"""A short proof for a core that tries one level after another.

First, each try shows which τ reach its level, whatever that level is. Then the τ are free numbers,
of which only this much is known, and the rest of the core must pick the first greatest. The wires
that are taken for a level and its outcome are only hints: both steps are proved.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from hwnet.kinds.classifier.checks.claims import Level, bounds_of, definition, violations_of
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Impossible
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.sat import first_failure


class Try(NamedTuple):
    """In one cycle, `reached` is said to show which τ reach `lowest` plus the word `level`."""

    lowest: int
    level: Word
    reached: Word


def tries_of(
    graph: Graph, cycles: Iterable[Mapping[str, Word]], answer: Word, classes: int
) -> list[Try]:
    """From the named wires of those cycles that the answer depends on."""
    relevant, tries = set(graph.cone(answer)), {}
    for wires in cycles:
        if wires.get("deciding") == [FALSE]:
            continue
        reached = wires.get("reached", [])
        nodes = {bit >> 1 for bit in reached} - {0}
        for name, word in wires.items():
            shift = re.fullmatch(r"level_(plus|minus)_(\d{1,18})", name)
            if shift and len(reached) == classes and (not nodes or nodes & relevant):
                lowest = int(shift[2]) if shift[1] == "minus" else -int(shift[2])
                tries[*word, *reached] = Try(lowest, word, reached)
    return list(tries.values())


def follows_from_tries(
    prover: Prover, tries: Sequence[Try], x: Word, answer: Sequence[Word], sllp: SLLP, bits: int
) -> bool:
    """True proves the label and `accepted` right. False shows nothing."""
    if len(answer) > 2:  # scores, of which the tries say too little
        return False
    graph, neurons = prover.graph, sllp.neurons
    reaches = definition(graph, x, bits)
    violations: list[Impossible] = []
    for lowest, word, reached in tries:
        free = _freed(graph, word)
        level = Level(lowest, tuple(graph.substituted(word, free)))
        for neuron, shown in zip(neurons, graph.substituted(reached, free), strict=True):
            right = reaches(neuron, level)
            violations += (shown, right ^ 1), (shown ^ 1, right)

    # No τ is further above its least value than a code is, so each is like a single synapse.
    taus = graph.variables(bits * len(neurons))
    stand_ins = SLLP(
        tuple(
            Neuron((Dendrite((Synapse(index, bounds_of(neuron, (1 << bits) - 1)[0]),)),))
            for index, neuron in enumerate(neurons)
        )
    )
    free = _freed(graph, chain(*(each.reached for each in tries)))
    known = [
        (Level(lowest, tuple(graph.substituted(word, free))), graph.substituted(reached, free))
        for lowest, word, reached in tries
    ]
    # A core leaves out levels that cannot decide. Why they cannot shows at the ends of its search.
    start, stop = tries[0].lowest, tries[0].lowest + (1 << len(tries[0].level))
    for end in map(Level, (start, start + 1, stop - 1, stop, 0)):
        known.append((end, [reaches(neuron, end) for neuron in neurons]))
    stand_in_reaches = definition(graph, taus, bits)
    agrees = graph.all(
        graph.xor(stand_in_reaches(neuron, level), bit) ^ 1
        for level, reached in known
        for neuron, bit in zip(stand_ins.neurons, reached, strict=True)
    )
    picked = [graph.substituted(word, free) for word in answer]
    wrong = violations_of(graph, taus, picked, stand_ins, bits, prover.deadline)
    for part in (violations, [(agrees, *each) for each in wrong]):
        claims = [Claim(ANSWER_IS_RIGHT, each, []) for each in part]
        if first_failure(graph, claims, prover.pool, prover.deadline):
            return False
    return True


def _freed(graph: Graph, literals: Iterable[int]) -> dict[int, int]:
    """A new variable for each of their nodes. What holds for any values holds for the real ones."""
    nodes = sorted({bit >> 1 for bit in literals} - {0})
    return dict(zip(nodes, graph.variables(len(nodes)), strict=True))
