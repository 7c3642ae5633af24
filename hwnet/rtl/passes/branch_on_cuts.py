"""A committee whose boxes are the leaves of one decision tree becomes that tree of multiplexers.

Only one box then holds at a time, so nothing needs adding up or comparing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwnet.netlist.layers import Argmax, Compare, Lut, Sum
from hwnet.rtl.branching import Tree, cuts_of, decision_tree, lower_tree
from hwnet.rtl.ir import Steps, Values
from hwnet.rtl.numbers import Number


def branch_on_cuts(ir: Steps) -> Steps:
    for place in reversed(range(len(ir.steps))) if ir.goal.optimize else ():
        match ir.steps[place : place + 4]:
            case Compare() as holds, Lut() as members, Sum() as scores, Argmax() as argmax:
                written = holds.output, members.output, scores.output
                is_chain = (members.input, scores.input, argmax.input) == written
                if not is_chain or not ir.read_from(place + 4).isdisjoint(written[1:]):
                    continue
                if (tree := _as_tree(holds, members, scores)) is not None:
                    before, after = ir.steps[: place + 1], ir.steps[place + 4 :]
                    ir = replace(ir, steps=(*before, Branches(holds.output, tree, argmax), *after))
    return ir


def _as_tree(holds: Compare, members: Lut, scores: Sum) -> Tree | None:
    if not (cuts := cuts_of(holds)):
        return None
    totals = [list(scores.biases) for _ in members.covers]
    for label, terms in enumerate(scores.terms):
        for member, vote in terms:
            totals[member][label] += vote
    answers = zip(members.covers, map(_answer, totals), strict=True)
    leaves = [(cube, answer) for cover, answer in answers for cube in cover]
    return decision_tree(leaves, _answer(scores.biases), cuts)


def _answer(scores: Sequence[int]) -> int:
    """`accepted` in bit 0, and the label above it."""
    return scores.index(max(scores)) << 1 | (max(scores) >= 0)


@dataclass(frozen=True)
class Branches:
    input: str
    tree: Tree
    argmax: Argmax

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.input,)

    def lower(self, values: Values) -> None:
        circuit, argmax, inputs = values.circuit, self.argmax, values.bits[self.input]
        width = 1 + values.vectors[argmax.output].types[0].width
        with circuit.section("The decision tree"), circuit.scope("branch"):
            accepted, *label = found = lower_tree(circuit, self.tree, inputs, width)
            word = circuit.name(circuit.concat(label), f"{argmax.output}_index")
        values.settle(found, inputs)
        values.integers[argmax.output] = [Number(word)]
        values.write_bits(argmax.accepted, [accepted])

    def __str__(self) -> str:
        return f"{self.argmax.output}, {self.argmax.accepted} = tree({self.input})"
