"""Single faults of a committee: a constant or a vote that is one off, or a box that is lost."""

import random
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from hwnet.base import progress
from hwnet.base.bits import Integers
from hwnet.kinds.classifier.checks.votes import Scores
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison, Interval, Member
from hwnet.kinds.classifier.definition.readout import Readout
from hwnet.kinds.classifier.definition.sllp import Decision
from hwnet.verification.plan import Tally
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.sat import may_be_satisfiable

_MOST_FAULTS = 100
_MOST_SYNAPSES_FOR_SAT = 1_500
_CONFLICTS_FOR_A_FAULT = 300

Fault = dict[int, Member | None]
"""What some members become."""


def committee_faults(
    source: Classifier, committee: Committee, codes: Integers, exhaustive: bool, seed: int
) -> Tally:
    faults, right = list(_faults(committee)), committee.decide(codes)
    chosen = random.Random(seed).sample(faults, min(_MOST_FAULTS, len(faults)))
    missed = []
    with progress.task("rating the vectors", len(chosen)) as update:
        for done, make in enumerate(chosen):
            if not _shows(committee, fault := make(), codes, right, source.readout):
                missed.append(fault)
            update(done)
    caught = len(chosen) - len(missed)
    changing = 0 if exhaustive else sum(_may_differ(source, committee, missed))
    return Tally(caught, caught + changing, len(codes), sampled=len(chosen) < len(faults))


def _faults(committee: Committee) -> Iterator[Callable[[], Fault]]:
    def without_box(index: int, lost: int) -> Fault:
        member = committee.members[index]
        boxes = member.boxes[:lost] + member.boxes[lost + 1 :]
        return {index: Member(boxes, member.votes) if boxes else None}

    def with_vote(index: int, label: int, vote: int) -> Fault:
        member = committee.members[index]
        return {index: Member(member.boxes, tuple((dict(member.votes) | {label: vote}).items()))}

    for index, member in enumerate(committee.members):
        yield from (partial(without_box, index, lost) for lost in range(len(member.boxes)))
        for label, vote in member.votes:
            yield from (partial(with_vote, index, label, vote + step) for step in (-1, 1))
    for comparison in committee.comparisons:
        yield from (partial(_moved, committee, comparison, step) for step in (-1, 1))


def _moved(committee: Committee, comparison: Comparison, step: int) -> Fault:
    def moved(interval: Interval) -> Interval:
        feature, low, high = interval
        if low is not None and (feature, low) == comparison:
            low += step
        if high is not None and (feature, high + 1) == comparison:
            high += step
        return Interval(feature, low, high)

    def holds_some(box: tuple[Interval, ...]) -> bool:
        return all(low is None or high is None or low <= high for _, low, high in box)

    fault: Fault = {}
    for index, member in enumerate(committee.members):
        if comparison in member.comparisons:
            boxes = tuple(filter(holds_some, (tuple(map(moved, box)) for box in member.boxes)))
            fault[index] = Member(boxes, member.votes) if boxes else None
    return fault


def _shows(
    committee: Committee, fault: Fault, codes: Integers, right: Decision, readout: Readout | None
) -> bool:
    def votes(members: Iterator[Member | None]) -> Integers:
        return (
            Committee(tuple(filter(None, members)), (0,) * len(committee.biases))
            .decide(codes)
            .scores
        )

    scores = right.scores + votes(iter(fault.values())) - votes(committee.members[i] for i in fault)
    if readout:
        return not np.array_equal(readout.values(scores), readout.values(right.scores))
    label, accepted, _ = committee.decision(scores)
    return not (np.array_equal(label, right.label) and np.array_equal(accepted, right.accepted))


def _may_differ(source: Classifier, committee: Committee, faults: list[Fault]) -> list[bool]:
    if not faults or source.synapses > _MOST_SYNAPSES_FOR_SAT:
        return [True] * len(faults)
    graph = Graph()
    codes = [graph.variables(width) for width in source.quantiser.widths]

    def decision(fault: Fault) -> Word:
        members = (fault.get(index, member) for index, member in enumerate(committee.members))
        changed = Committee(tuple(filter(None, members)), committee.biases, committee.margin)
        scores = Scores.by_definition(graph, changed, codes, source.quantiser.spans)
        return scores.value(source.readout) if source.readout else [*scores.wins(), scores.accepted]

    right = decision({})
    differences = [graph.unequal(right, decision(fault)) for fault in faults]
    return may_be_satisfiable(graph, differences, _CONFLICTS_FOR_A_FAULT)
