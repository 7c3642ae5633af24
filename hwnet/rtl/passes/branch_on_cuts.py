"""A committee whose boxes are the leaves of one decision tree becomes that tree of multiplexers.

Only one box then holds at a time, so nothing needs adding up or comparing.
"""

from collections.abc import Sequence
from functools import partial

from hwnet.netlist.layers import Argmax, Compare, Lut, Sum
from hwnet.rtl.branching import Tree, cuts_of, decision_tree, lower_tree
from hwnet.rtl.ir import Fused, Steps, Values
from hwnet.rtl.numbers import Number


def branch_on_cuts(ir: Steps) -> Steps:
    for place in reversed(range(len(ir.steps))) if ir.goal.optimize else ():
        match ir.steps[place : place + 4]:
            case Compare() as holds, Lut() as members, Sum() as scores, Argmax(margin=0) as argmax:
                written = holds.output, members.output, scores.output
                is_chain = (members.input, scores.input, argmax.input) == written
                if not is_chain or not ir.read_from(place + 4).isdisjoint(written[1:]):
                    continue
                if (tree := _as_tree(holds, members, scores)) is not None:
                    text = f"{argmax.output}, {argmax.accepted} = tree({holds.output})"
                    lower = partial(_multiplexers, holds.output, tree, argmax)
                    ir = ir.fuse(place + 1, place + 4, Fused(text, holds.output, lower))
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


def _multiplexers(input: str, tree: Tree, argmax: Argmax, values: Values) -> None:
    circuit, inputs = values.circuit, values.bits[input]
    width = 1 + values.vectors[argmax.output].types[0].width
    with circuit.section("The decision tree"), circuit.scope("branch"):
        accepted, *label = found = lower_tree(circuit, tree, inputs, width)
        word = circuit.name(circuit.concat(label), f"{argmax.output}_index")
    values.settle(found, inputs)
    values.integers[argmax.output] = [Number(word)]
    values.write_bits(argmax.accepted, [accepted])
