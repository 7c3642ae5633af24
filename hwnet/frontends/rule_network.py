"""Rule sets as the recurrent T_P network (Hölldobler and Kalinke), a hidden neuron for each rule.

The ⊥ rules stand behind the loop and fire in one last pass. Inside it, they would make every
attribute depend on every other and the bound on the steps useless.
"""

from collections.abc import Sequence

import numpy as np

from hwnet import limits
from hwnet.fca.rules import Rules
from hwnet.frontends.context_network import conflict_sets_everything, never
from hwnet.netlist.layers import Fixpoint, Layer, Threshold, Union
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.recurrence import IndexLists, settling_order
from hwnet.netlist.weights import BinaryMatrix


def rule_network(rules: Rules) -> Netlist:
    width = len(rules.attributes)
    limits.CELLS.check(len(rules.rules) * width)
    definite = [index for index, rule in enumerate(rules.rules) if not rule.contradiction]
    denials = [index for index, rule in enumerate(rules.rules) if rule.contradiction]

    conclusions = BinaryMatrix.from_lists([rules.rules[i].conclusion for i in definite], width)
    any_one = np.ones(width, np.int64)
    body = (
        _premises(rules, definite, "state", "rule"),
        Threshold("rule", "derived", conclusions.transposed, any_one, rules.attributes),
        Union(("state", "derived"), "next_state"),
    )
    cycles = settling_order(*implications_of(rules))
    bound = max((cycle.settled_after for cycle in cycles), default=0)
    layers: list[Layer] = [Fixpoint(INPUT, "closed" if denials else "y", "state", body, bound)]
    if denials:
        layers.append(_premises(rules, denials, "closed", "violated"))
        layers += conflict_sets_everything("closed", "violated", len(denials))
    else:
        layers.append(never("conflict", "y", width))
    return Netlist(rules.attributes, tuple(layers), ("y", "conflict"), "rules", len(rules.rules))


def implications_of(rules: Rules) -> tuple[IndexLists, IndexLists, int]:
    premises = [rule.premise for rule in rules.rules]
    return premises, [rule.conclusion for rule in rules.rules], len(rules.attributes)


def _premises(rules: Rules, chosen: Sequence[int], input: str, output: str) -> Threshold:
    premises = [rules.rules[index].premise for index in chosen]
    weights = BinaryMatrix.from_lists(premises, len(rules.attributes))
    return Threshold(input, output, weights, weights.fan_in, tuple(str(i + 1) for i in chosen))
