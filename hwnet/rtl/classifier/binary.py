"""Minima and maxima of binary words.

min(u + a, v + b) with a ≤ b is a + min(u, v + (b - a)), and that minimum is at most u. So no
word is ever wider than a code, whatever the weights; operands with equal constants need no adder;
and negation, which turns max into min, only inverts the word.
"""

from collections.abc import Sequence

from hwnet.base.bits import full_mask
from hwnet.base.errors import LimitError
from hwnet.base.signature import Type
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Score, Term
from hwnet.rtl.numbers import Number, negated, zero_extended

MOST_SYNAPSES = 30_000


def scores(circuit: Circuit, model: Model, codes: Sequence[Cell]) -> list[Number]:
    if model.synapses > MOST_SYNAPSES:
        raise LimitError(
            f"{model.synapses:,} synapses of {model.bits} bits are too many to write out as logic; "
            f"train with --max-synapses {MOST_SYNAPSES} or less, or with fewer --bits"
        )
    return [_score(circuit, score, codes) for score in model.scores]


def argmax(circuit: Circuit, numbers: Sequence[Number]) -> tuple[Cell, Cell]:
    """The index of the first greatest number, and whether that number is at least 0."""
    losses = [negated(circuit, number) for number in zero_extended(circuit, numbers)]
    width = Type.holding(0, len(losses) - 1).width
    labels = [circuit.constant(index, width) for index in range(len(losses))]
    least, label = _first_least(circuit, losses, labels)
    word, offset = negated(circuit, least)
    if not 0 < -offset <= full_mask(word.width):
        return label, circuit.constant(offset >= 0)
    return label, circuit.at_least(word, circuit.constant(-offset, word.width))


def _score(circuit: Circuit, score: Score, codes: Sequence[Cell]) -> Number:
    with circuit.section(f"Class {score.name}"):
        terms = []
        for number, term in enumerate(score.terms, 1):
            with circuit.scope(f"{score.name}_dendrite{number}"):
                terms.append(_negated_if(score.greatest, circuit, _term(circuit, term, codes)))
        with circuit.scope(f"{score.name}_dendrites"):
            tau = _negated_if(score.greatest, circuit, _least(circuit, terms))
    shift = f"{'minus' if tau.offset > 0 else 'plus'}_{abs(tau.offset)}"
    circuit.name(tau.word, f"tau_{score.name}_{shift}")
    return tau


def _term(circuit: Circuit, term: Term, codes: Sequence[Cell]) -> Number:
    synapses = [
        Number(circuit.invert(codes[feature], falling), bias)
        for (feature, falling), bias in term.biases.items()
    ]
    return _negated_if(term.hole, circuit, _least(circuit, synapses))


def _negated_if(condition: bool, circuit: Circuit, number: Number) -> Number:
    return negated(circuit, number) if condition else number


def _least(circuit: Circuit, numbers: Sequence[Number]) -> Number:
    """A balanced tree over the numbers in the order of their constants, so that equals meet."""
    ordered = sorted(numbers, key=lambda number: number.offset)
    return _first_least(circuit, ordered, [circuit.constant(0)] * len(ordered))[0]


def _first_least(
    circuit: Circuit, numbers: Sequence[Number], labels: Sequence[Cell]
) -> tuple[Number, Cell]:
    if len(numbers) == 1:
        return numbers[0], labels[0]
    half, width = len(numbers) // 2, numbers[0].word.width
    left, left_label = _first_least(circuit, numbers[:half], labels[:half])
    right, right_label = _first_least(circuit, numbers[half:], labels[half:])
    gap = right.offset - left.offset
    if gap >= full_mask(width):
        return left, left_label
    if gap < -full_mask(width):
        return right, right_label
    words = _raised(circuit, left.word, -gap), _raised(circuit, right.word, gap)
    keeps = circuit.at_least(words[1], words[0])
    word = circuit.select(keeps, *(circuit.slice(word, 0, width) for word in words))
    least = Number(word, min(left.offset, right.offset))
    return least, circuit.select(keeps, left_label, right_label)


def _raised(circuit: Circuit, word: Cell, amount: int) -> Cell:
    if amount <= 0:
        return word
    return circuit.add(word, circuit.constant(amount, word.width), word.width + 1)
