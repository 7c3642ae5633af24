"""τ as one wire for each level l, saying `τ ≥ l`. Min is then AND, and max is OR.

A synapse at a level is a comparison of a code with a constant, which all synapses on that feature
share. Only the levels that can decide are built, so a single class needs level 0 alone.
"""

from collections.abc import Iterator, Sequence

from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Score, Side, Term
from hwnet.rtl.numbers import constant_comparator, priority_encoder


def literal_count(model: Model) -> int:
    """The inputs of all dendrites' gates, without building them."""
    levels = model.deciding_levels
    spans = [levels] if 0 in levels else [levels, range(1)]
    count = 0
    for term in model.terms:
        for span in spans:
            first, last = max(span.start, term.low + 1), min(span.stop - 1, term.high)
            if term.hole:
                first, last = 1 - last, 1 - first
            count += sum(max(0, last - max(first - 1, bias)) for bias in term.biases.values())
    return count


class Thermometer:
    def __init__(self, circuit: Circuit, model: Model, codes: Sequence[Cell]) -> None:
        self.circuit, self.model, self.codes = circuit, model, codes
        self._comparisons: dict[tuple[int, int], Cell] = {}

    def answer(self) -> tuple[Cell, Cell]:
        """`label` and `accepted`."""
        reached = self.levels()
        with self.circuit.section("The first class with the highest score"):
            # Some class always leads, so the last one needs no test.
            leads = [*self._leads(reached)[:-1], self.circuit.constant(1)]
            with self.circuit.scope("first_leader"):
                return priority_encoder(self.circuit, leads)[1], self.circuit.any(reached[0])

    def levels(self) -> dict[int, list[Cell]]:
        """For each level that matters, whether each class reaches it."""
        return {
            level: [
                self.circuit.name(
                    self._reaches(score, level),
                    f"tau_{score.name}_ge_{'minus' if level < 0 else ''}{abs(level)}",
                )
                for score in self.model.scores
            ]
            for level in sorted({0, *self.model.deciding_levels})
        }

    def _leads(self, reached: dict[int, list[Cell]]) -> list[Cell]:
        """A class leads if it reaches every level that any class reaches."""
        circuit = self.circuit
        columns = [reached[level] for level in self.model.deciding_levels]
        with circuit.scope("level_reached_by"):
            unreached = [circuit.invert(circuit.any(column)) for column in columns]
        leads = []
        for index, score in enumerate(self.model.scores):
            pairs = zip(columns, unreached, strict=True)
            with circuit.scope(f"leads_{score.name}"):
                lead = circuit.all(circuit.any([row[index], nobody]) for row, nobody in pairs)
            leads.append(circuit.name(lead, f"leads_{score.name}"))
        return leads

    def _reaches(self, score: Score, level: int) -> Cell:
        circuit = self.circuit
        terms = (
            circuit.invert(circuit.all(self._literals(term, level)), term.hole)
            if term.low < level <= term.high
            else circuit.constant(level <= term.low)
            for term in score.terms
        )
        with circuit.section("Scores against levels"), circuit.scope(f"{score.name}_dendrite"):
            return circuit.any(terms) if score.greatest else circuit.all(terms)

    def _literals(self, term: Term, level: int) -> Iterator[Cell]:
        # A hole reaches l unless the least of its synapses reaches 1 - l.
        least = 1 - level if term.hole else level
        for side, bias in term.biases.items():
            if least > bias:
                yield self._side_reaches(side, least - bias)

    def _side_reaches(self, side: Side, threshold: int) -> Cell:
        if side.falling:
            threshold = self.model.top + 1 - threshold
        key = side.feature, threshold
        if key not in self._comparisons:
            self._comparisons[key] = self._compare(*key)
        return self.circuit.invert(self._comparisons[key], side.falling)

    def _compare(self, feature: int, threshold: int) -> Cell:
        circuit, name = self.circuit, self.model.inputs[feature]
        with circuit.scope(f"x_{name}"):
            reaches = constant_comparator(circuit, circuit.bits(self.codes[feature]), threshold)
        return circuit.name(reaches, f"x_{name}_ge_{threshold}")
