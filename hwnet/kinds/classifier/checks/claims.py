"""What it means for an SLLP's core to be right, written straight from the definition.

Everything is said in terms of "τ reaches a level", which turns min into AND and max into OR. A
label is wrong exactly if, at the level of the highest τ, it is not the first class to reach it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple, Self

from hwnet.base.signature import Type
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from hwnet.verification.proof.claims import Impossible
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word, constant
from hwnet.verification.proof.limits import Deadline

# Beyond these, the level is a variable: one hard claim for a class instead of many easy ones.
_MOST_LEVELS = 1024
_MOST_LEVELS_TIMES_SYNAPSES = 2_000_000

Part = Neuron | Dendrite | Synapse


class Level(NamedTuple):
    """A number plus an unsigned word, which is empty for a fixed level."""

    offset: int
    word: tuple[int, ...] = ()

    def mirrored(self) -> Self:
        """1 - level, since -τ ≥ level exactly if not τ ≥ 1 - level."""
        inverted = tuple(bit ^ 1 for bit in self.word)
        return type(self)(2 - self.offset - (1 << len(self.word)), inverted)


def violations_of(
    graph: Graph, x: Word, answer: Sequence[Word], sllp: SLLP, bits: int, deadline: Deadline
) -> list[Impossible]:
    """`x` are the levels that the SLLP reads, and `answer` the output fields."""
    label, (accepted,), *scores = answer
    neurons, reaches, top = sllp.neurons, definition(graph, x, bits), (1 << bits) - 1
    fires = graph.any(reaches(neuron, Level(0)) for neuron in neurons)
    violations: list[Impossible] = [(accepted, fires ^ 1), (accepted ^ 1, fires)]
    violations.append((graph.at_least(label, len(neurons)),))

    chosen = [graph.equals(label, k) for k in range(len(neurons))]
    for level in _levels(graph, sllp, top):
        deadline.check()
        reached = [reaches(neuron, level) for neuron in neurons]
        above = level._replace(offset=level.offset + 1)
        is_highest = graph.any(reaches(neuron, above) for neuron in neurons) ^ 1
        earlier = FALSE
        for is_chosen, is_reached in zip(chosen, reached, strict=True):
            violations.append((is_highest, earlier ^ 1, is_reached, is_chosen ^ 1))
            earlier = graph.or_(earlier, is_reached)
    for neuron, word in zip(neurons, scores, strict=False):
        low, high = bounds_of(neuron, top)
        lowest = Type.holding(low, high).low
        unsigned = (*word[:-1], word[-1] ^ (lowest < 0))
        if high - low < min(_MOST_LEVELS, _MOST_LEVELS_TIMES_SYNAPSES // len(sllp.synapses)):
            for bound in range(low, high + 2):
                shown = graph.at_least(unsigned, bound - lowest)
                right = reaches(neuron, Level(bound))
                violations += (shown, right ^ 1), (shown ^ 1, right)
        else:
            violations.append((reaches(neuron, Level(lowest, unsigned)) ^ 1,))
            violations.append((reaches(neuron, Level(lowest + 1, unsigned)),))
    return violations


def level_words(graph: Graph, codes: Sequence[Word], source: Classifier) -> list[Word]:
    """What an SLLP reads of each code."""
    levels = list(codes)
    for feature, shift, start in source.windows:
        word, low = codes[feature], source.quantiser.spans[feature][0]
        upper, first = [*word[shift:-1], word[-1] ^ (low < 0)], start - (low >> shift)
        inside = graph.add(upper, constant(-first, source.bits))[: source.bits]
        reached, passed = (graph.at_least(upper, first + n) for n in (0, 1 << source.bits))
        levels[feature] = [graph.select(passed, TRUE, graph.and_(reached, bit)) for bit in inside]
    return levels


def differences(graph: Graph, source: Classifier, right: SLLP, others: Sequence[SLLP]) -> Word:
    """For each SLLP whose τ are within 1 of the source's: whether it decides otherwise."""
    x = graph.variables(source.bits * len(source.features))
    reaches = definition(graph, x, source.bits)
    low, high = _highest_tau(right, source.quantiser.top)

    def decision(sllp: SLLP) -> Word:
        levels = [
            [reaches(neuron, Level(level)) for neuron in sllp.neurons]
            for level in range(low - 1, high + 2)
        ]
        beaten = [
            graph.any(graph.and_(graph.any(reached), reached[k] ^ 1) for reached in levels)
            for k in range(len(sllp.neurons))
        ]
        # The first class that is not beaten wins, so the label says how long a run of them is.
        fires = graph.any(reaches(neuron, Level(0)) for neuron in sllp.neurons)
        return [*accumulate(beaten, graph.and_), fires]

    decided = decision(right)
    return [graph.unequal(decided, decision(other)) for other in others]


def definition(graph: Graph, x: Word, bits: int) -> Callable[[Part, Level], int]:
    @cache
    def code_plus(feature: int, word: tuple[int, ...]) -> Word:
        return graph.add(x[feature * bits : (feature + 1) * bits], word)

    @cache
    def code_reaches(feature: int, level: Level) -> int:
        """code ≥ offset + word exactly if code + ~word ≥ offset + the word's highest value."""
        total = code_plus(feature, tuple(bit ^ 1 for bit in level.word))
        return graph.at_least(total, level.offset + (1 << len(level.word)) - 1)

    known: dict[tuple[int, Level], int] = {}  # by identity, since hashing a part visits all of it

    def reaches(part: Part, level: Level) -> int:
        if (id(part), level) not in known:
            known[id(part), level] = work_out(part, level)
        return known[id(part), level]

    def work_out(part: Part, level: Level) -> int:
        level = level if part.excitatory else level.mirrored()
        if isinstance(part, Synapse):
            unsigned = code_reaches(part.feature, Level(level.offset - part.weight, level.word))
        else:
            combine = graph.any if _takes_max(part) else graph.all
            unsigned = combine(reaches(inner, level) for inner in _inner(part))
        return unsigned ^ (not part.excitatory)

    return reaches


def _levels(graph: Graph, sllp: SLLP, top: int) -> list[Level]:
    """They cover every value that the highest τ can have. One class needs none."""
    if len(sllp.neurons) == 1:
        return []
    low, high = _highest_tau(sllp, top)
    if high - low < min(_MOST_LEVELS, _MOST_LEVELS_TIMES_SYNAPSES // len(sllp.synapses)):
        return [Level(level) for level in range(high, low - 1, -1)]
    return [Level(low, tuple(graph.variables((high - low).bit_length())))]


def _highest_tau(sllp: SLLP, top: int) -> tuple[int, int]:
    bounds = [bounds_of(neuron, top) for neuron in sllp.neurons]
    low, high = map(max, zip(*bounds, strict=True))
    return low, high


def bounds_of(part: Part, top: int) -> tuple[int, int]:
    if isinstance(part, Synapse):
        low, high = part.weight, part.weight + top
    else:
        bounds = [bounds_of(inner, top) for inner in _inner(part)]
        low, high = map(max if _takes_max(part) else min, zip(*bounds, strict=True))
    return (low, high) if part.excitatory else (-high, -low)


def _inner(part: Neuron | Dendrite) -> Sequence[Part]:
    return part.dendrites if isinstance(part, Neuron) else part.synapses


def _takes_max(part: Neuron | Dendrite) -> bool:
    return isinstance(part, Neuron) and part.combine == "max"
