"""τ as a binary word plus a constant that exists only at compile time.

min(u + a, v + b) with a ≤ b is a + min(u, v + (b - a)), and that minimum is at most u. So no
word is ever wider than a code, whatever the weights; operands with equal constants need no adder;
and negation, which turns max into min, only inverts the word.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Score, Term


class _Value(NamedTuple):
    word: Cell
    offset: int


def lower_binary(circuit: Circuit, model: Model, x: Cell) -> tuple[Cell, Cell]:
    """`label` and `accepted`."""
    logic = _Logic(circuit, model, x)
    losses = [logic.negated(logic.score(score)) for score in model.scores]
    with circuit.section("The first class with the highest score"):
        labels = [circuit.constant(index, model.label_width) for index in range(len(losses))]
        least, label = logic.first_least(losses, labels)
        word, offset = logic.negated(least)
        if not 0 < -offset <= model.top:
            return label, circuit.constant(offset >= 0)
        return label, circuit.at_least(word, circuit.constant(-offset, model.bits))


def score_words(circuit: Circuit, model: Model, x: Cell) -> list[Cell]:
    """Each class's τ, less a constant of its own."""
    return [_Logic(circuit, model, x).score(score).word for score in model.scores]


class _Logic:
    def __init__(self, circuit: Circuit, model: Model, x: Cell) -> None:
        self.circuit, self.model, self.x = circuit, model, x

    def score(self, score: Score) -> _Value:
        with self.circuit.section(f"Class {score.name}"):
            terms = [self.negated(self._term(term), score.greatest) for term in score.terms]
            tau = self.negated(self._least(terms), score.greatest)
            shift = f"{'minus' if tau.offset > 0 else 'plus'}_{abs(tau.offset)}"
            self.circuit.name(tau.word, f"tau_{score.name}_{shift}")
        return tau

    def _term(self, term: Term) -> _Value:
        circuit, bits = self.circuit, self.model.bits
        synapses = [
            _Value(circuit.invert(circuit.slice(self.x, feature * bits, bits), falling), bias)
            for (feature, falling), bias in term.biases.items()
        ]
        return self.negated(self._least(synapses), term.hole)

    def negated(self, value: _Value, wanted: bool = True) -> _Value:
        if not wanted:
            return value
        return _Value(self.circuit.invert(value.word), -value.offset - self.model.top)

    def _least(self, values: Sequence[_Value]) -> _Value:
        """A balanced tree over the values in the order of their constants, so that equals meet."""
        ordered = sorted(values, key=lambda value: value.offset)
        no_labels = [self.circuit.constant(0)] * len(ordered)
        return self.first_least(ordered, no_labels)[0]

    def first_least(self, values: Sequence[_Value], labels: Sequence[Cell]) -> tuple[_Value, Cell]:
        if len(values) == 1:
            return values[0], labels[0]
        circuit, half = self.circuit, len(values) // 2
        left, left_label = self.first_least(values[:half], labels[:half])
        right, right_label = self.first_least(values[half:], labels[half:])
        gap = right.offset - left.offset
        if gap >= self.model.top:
            return left, left_label
        if gap < -self.model.top:
            return right, right_label
        words = self._raised(left.word, -gap), self._raised(right.word, gap)
        keeps = circuit.at_least(words[1], words[0])
        word = circuit.select(keeps, *(circuit.slice(word, 0, self.model.bits) for word in words))
        least = _Value(word, min(left.offset, right.offset))
        return least, circuit.select(keeps, left_label, right_label)

    def _raised(self, word: Cell, amount: int) -> Cell:
        if amount <= 0:
            return word
        return self.circuit.add(word, self.circuit.constant(amount, word.width), word.width + 1)
