"""What it means for a committee's core to be right, and a proof of it in three parts.

Each member is found among the core's gates and proved equal to its boxes. Each class's sum is then
followed through the counters that the hints list. Last, the label is proved right for any values of
those sums. Where a part fails, the whole is left to SAT.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Self

import numpy as np

from hwnet.base import bits
from hwnet.base.signature import Field
from hwnet.bundle.hints import SumHint
from hwnet.kinds.classifier.checks.counters import VoteSum, added, follow_counters
from hwnet.kinds.classifier.checks.packing import Packing
from hwnet.kinds.classifier.checks.stimuli import stimuli
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.committee import Committee, Comparison
from hwnet.kinds.classifier.definition.readout import Readout
from hwnet.verification.function import words_of
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Impossible, Transfer
from hwnet.verification.proof.graph import FALSE, Graph, Word, constant
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.simulation import Simulation
from hwnet.verification.proof.sweeping import CutPoints

_FEWEST_ROWS = 512
_MOST_ROWS = 4_096


def simulation_of(graph: Graph, x: Word, source: Classifier) -> Simulation:
    """On the classifier's stimuli, since random queries would seldom meet its boxes."""
    blocks = stimuli(source, 0)
    rows = [next(blocks)]
    while sum(map(len, rows)) < min(_MOST_ROWS, _FEWEST_ROWS + 4 * source.synapses):
        rows.append(next(blocks))
    flags = np.vstack([Packing(source.quantiser).flags(block) for block in rows])
    planes = bits.to_masks(bits.pack(np.ascontiguousarray(flags.T)))
    return Simulation(graph, len(flags), dict(zip((bit >> 1 for bit in x), planes, strict=True)))


def code_reaches(graph: Graph, word: Word, low: int, least: int) -> int:
    """Whether a code whose type starts at `low` is at least that."""
    return graph.at_least([*word[:-1], word[-1] ^ (low < 0)], least - low)


def member_literals(
    graph: Graph, committee: Committee, codes: Sequence[Word], spans: Sequence[tuple[int, int]]
) -> Word:
    @cache
    def holds(comparison: Comparison) -> int:
        feature, least = comparison
        return code_reaches(graph, codes[feature], spans[feature][0], least)

    return [
        graph.any(graph.all(holds(c) ^ (not value) for c, value in box) for box in member.products)
        for member in committee.members
    ]


def score_spans(committee: Committee) -> list[tuple[int, int]]:
    spans = [[bias, bias] for bias in committee.biases]
    for member in committee.members:
        for label, vote in member.votes:
            spans[label][vote > 0] += vote
    return [(low, high) for low, high in spans]


def _sums(committee: Committee, hints: Sequence[SumHint | None]) -> list[VoteSum]:
    votes: list[dict[int, int]] = [{} for _ in committee.biases]
    for index, member in enumerate(committee.members):
        for label, vote in member.votes:
            votes[label][index] = vote
    return list(map(VoteSum.of, votes, hints))


def _lows(committee: Committee, sums: Sequence[VoteSum]) -> list[int]:
    return [bias - total.deficit for bias, total in zip(committee.biases, sums, strict=True)]


class Scores:
    """The scores, as unsigned words from a common floor, and what follows from them."""

    def __init__(
        self, graph: Graph, sums: Sequence[Word], lows: Sequence[int], margin: int
    ) -> None:
        """A score is its sum plus its low."""
        self.graph, self.floor = graph, min(lows)
        raised = [
            graph.add(word, constant(low - self.floor, (low - self.floor).bit_length()))
            for word, low in zip(sums, lows, strict=True)
        ]
        width = max(map(len, raised))
        self.scores = [word + [FALSE] * (width - len(word)) for word in raised]
        self.accepted = graph.any(graph.at_least(word, -self.floor) for word in self.scores)
        if margin:
            bars = [graph.add(word, constant(margin, margin.bit_length())) for word in self.scores]
            self.accepted = graph.and_(
                self.accepted, graph.any(self._leads(k, bars) for k in range(len(bars)))
            )

    def _leads(self, label: int, bars: Sequence[Word]) -> int:
        """Whether its score reaches the bar of every other class."""
        score = self.scores[label] + [FALSE] * (len(bars[0]) - len(self.scores[label]))
        others = (bar for other, bar in enumerate(bars) if other != label)
        return self.graph.all(self.graph.greater(score, bar, or_equal=True) for bar in others)

    @classmethod
    def by_definition(
        cls,
        graph: Graph,
        committee: Committee,
        codes: Sequence[Word],
        spans: Sequence[tuple[int, int]],
    ) -> Self:
        fires = member_literals(graph, committee, codes, spans)
        sums = _sums(committee, [None] * len(committee.biases))
        words = [added(graph, total.bits(fires), total.most.bit_length()) for total in sums]
        return cls(graph, words, _lows(committee, sums), committee.margin)

    def beats(self, one: int, other: int) -> int:
        """By a higher score or, with an equal one, by coming first."""
        return self.graph.greater(self.scores[one], self.scores[other], or_equal=one < other)

    def wins(self) -> Word:
        labels = range(len(self.scores))
        return [self.graph.all(self.beats(k, j) for j in labels if j != k) for k in labels]

    def value(self, readout: Readout) -> Word:
        """A regressor's field, from its one score."""
        graph, (score,), width = self.graph, self.scores, readout.shift + readout.bits
        inside = graph.add(score, constant(self.floor, width))[readout.shift : width]
        reached, passed = (graph.at_least(score, end - self.floor) for end in (0, 1 << width))
        return [graph.or_(passed, graph.and_(reached, bit)) for bit in inside]

    def violations(self, answer: Sequence[Word], readout: Readout | None) -> Iterator[Impossible]:
        if readout:
            pairs = zip(answer[0], self.value(readout), strict=True)
            yield from ((self.graph.xor(*pair),) for pair in pairs)
            return
        graph, (label, (accepted,), *shown) = self.graph, answer
        yield (graph.xor(accepted, self.accepted),)
        yield (graph.at_least(label, len(self.scores)),)
        for chosen in range(len(self.scores)):
            is_chosen = graph.equals(label, chosen)
            others = (other for other in range(len(self.scores)) if other != chosen)
            yield from ((is_chosen, self.beats(other, chosen)) for other in others)
        for word, score in zip(shown, self.scores, strict=False):
            right = graph.add(score, constant(self.floor, len(word)))[: len(word)]
            yield (graph.unequal(word, right),)


def prove_committee(
    prover: Prover,
    transfer: Transfer,
    source: Classifier,
    committee: Committee,
    fields: tuple[Sequence[Field], Sequence[Field]],
) -> Failure | None:
    graph, (x, answer), (inputs, outputs) = prover.graph, transfer, fields
    codes, spans, hints = words_of(inputs, x), source.quantiser.spans, prover.hints().sums
    sums = _sums(committee, [hints.get(name) for name in source.classes])
    lows = _lows(committee, sums)

    def violations(words: Sequence[Word], answer: Word) -> Iterator[Impossible]:
        scores = Scores(graph, words, lows, committee.margin)
        return scores.violations(words_of(outputs, answer), source.readout)

    def any_of(found: Iterable[Impossible]) -> int:
        return graph.any(map(graph.all, found))

    simulation = simulation_of(graph, x, source)
    fires = member_literals(graph, committee, codes, spans)
    plain = [added(graph, total.bits(fires), total.most.bit_length()) for total in sums]
    wrong = any_of(violations(plain, answer))
    if simulation[wrong]:
        prover.methods.append("simulation")
        return Failure(ANSWER_IS_RIGHT, simulation.witness(wrong, x))

    cuts = CutPoints(simulation, answer, prover.deadline)
    words = follow_counters(cuts, sums, cuts.merge(fires, every_copy=True))
    answer, nodes = cuts.roots, sorted({bit >> 1 for word in words for bit in word} - {0})
    free = dict(zip(nodes, graph.variables(len(nodes)), strict=True))
    for_any_sums = graph.substituted(answer, free)
    variables = {node for node in graph.cone(for_any_sums) if graph.is_variable(2 * node)}
    if variables <= {bit >> 1 for bit in free.values()}:
        any_sums = [graph.substituted(word, free) for word in words]
        # An argmax need not be right for sums that the votes cannot reach.
        ranges = zip(any_sums, lows, score_spans(committee), strict=True)
        reachable = graph.all(
            graph.and_(graph.at_least(word, least - low), graph.at_least(word, most - low + 1) ^ 1)
            for word, low, (least, most) in ranges
        )
        claimed = ((reachable, *each) for each in violations(any_sums, for_any_sums))
        if prover.check([Claim(ANSWER_IS_RIGHT, each, []) for each in claimed]) is None:
            last = "saturation" if source.readout else "argmax"
            prover.methods.append(f"SAT on members, counters and {last} in turn")
            return None
    return prover.decide([Claim(ANSWER_IS_RIGHT, (any_of(violations(words, answer)),), x)])
