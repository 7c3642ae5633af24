"""τ as one wire for each level l, saying `τ ≥ l`. Min is then AND, and max is OR.

A synapse at a level is a comparison of a code with a constant, which all synapses on that feature
share. Only the levels that can decide are built, so a single class needs level 0 alone.
"""

from collections.abc import Iterator, Sequence

from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.classifier.terms import Model, Score, Side, Term
from hwnet.rtl.optimise.sharing import share_gates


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
    def __init__(self, circuit: Circuit, model: Model, x: Cell) -> None:
        self.circuit, self.model, self.x = circuit, model, x
        self._comparisons: dict[tuple[int, int], Cell] = {}

    def answer(self) -> tuple[Cell, Cell]:
        """`label` and `accepted`."""
        reached = self.levels()
        # Some class always leads, so the last one needs no test.
        leads = [*self._leads(reached)[:-1], self.circuit.constant(1)]
        label = self.circuit.concat(self._first(leads, self.model.label_width)[1])
        label, accepted = self.shared([label, self.circuit.any(reached[0])])
        return label, accepted

    def levels(self) -> dict[int, list[Cell]]:
        """For each level that matters, whether each class reaches it."""
        return {
            level: [
                self.circuit.name(
                    self._reaches(score, level),
                    f"tau_{score.name}_ge_{'minus' * (level < 0)}{abs(level)}",
                )
                for score in self.model.scores
            ]
            for level in sorted({0, *self.model.deciding_levels})
        }

    def shared(self, roots: Sequence[Cell]) -> list[Cell]:
        """The same values, with the gates of all dendrites and levels sharing common inputs."""
        with self.circuit.section("Codes against constants, scores against levels, and the leader"):
            return share_gates(self.circuit, roots, [self.x])

    def _leads(self, reached: dict[int, list[Cell]]) -> list[Cell]:
        """A class leads if it reaches every level that any class reaches."""
        circuit = self.circuit
        columns = [reached[level] for level in self.model.deciding_levels]
        unreached = [circuit.invert(circuit.any(column)) for column in columns]
        leads = []
        for index, score in enumerate(self.model.scores):
            pairs = zip(columns, unreached, strict=True)
            lead = circuit.all(circuit.any([column[index], nobody]) for column, nobody in pairs)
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
        """As gates, which synthesis can merge with their users, as it cannot a comparator."""
        circuit, bits = self.circuit, self.model.bits
        result = circuit.constant(1)
        for place in range(bits):
            pair = [circuit.slice(self.x, feature * bits + place), result]
            result = circuit.all(pair) if threshold >> place & 1 else circuit.any(pair)
        return circuit.name(result, f"x_{self.model.inputs[feature]}_ge_{threshold}")

    def _first(self, flags: list[Cell], width: int) -> tuple[Cell, list[Cell]]:
        """Whether any flag is 1, and the bits of the first one's index."""
        circuit = self.circuit
        if width == 0:
            return flags[0], []
        half = 1 << width - 1
        early, index = self._first(flags[:half], width - 1)
        if len(flags) <= half:
            return early, [*index, circuit.constant(0)]
        late, later_index = self._first(flags[half:], width - 1)
        not_early = circuit.invert(early)
        chosen = [
            circuit.any([circuit.all([early, one]), circuit.all([not_early, other])])
            for one, other in zip(index, later_index, strict=True)
        ]
        return circuit.any([early, late]), [*chosen, not_early]
