"""Rule sets as the recurrent T_P network (Hölldobler and Kalinke), a hidden neuron for each rule.

The ⊥ rules stand behind the loop and fire in one last pass. Inside it, they would make every
attribute depend on every other and the bound on the steps useless.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from hwnet.base import limits
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell
from hwnet.kinds.closure.frontend.context_network import (
    closure_netlist,
    conflict_sets_everything,
    never,
)
from hwnet.netlist.layers import Fixpoint, Layer, Notes, Threshold, Union
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.recurrence import IndexLists, settling_order
from hwnet.netlist.weights import BinaryMatrix


def rule_network(rules: Rules) -> Netlist:
    width = len(rules.attributes)
    limits.CELLS.check(len(rules.rules) * width)
    definite = [index for index, rule in enumerate(rules.rules) if not rule.contradiction]
    denials = [index for index, rule in enumerate(rules.rules) if rule.contradiction]

    notes = rule_notes(rules)
    conclusions = BinaryMatrix.from_lists([rules.rules[i].conclusion for i in definite], width)
    any_one = np.ones(width, np.int64)
    body = (
        _premises(rules, notes, definite, "state", "rule"),
        Threshold("rule", "derived", conclusions.transposed, any_one, rules.attributes),
        Union(("state", "derived"), "next_state"),
    )
    cycles = settling_order(*implications_of(rules))
    bound = max((cycle.settled_after for cycle in cycles), default=0)
    layers: list[Layer] = [Fixpoint(INPUT, "closed" if denials else "y", "state", body, bound)]
    if denials:
        layers.append(_premises(rules, notes, denials, "closed", "violated"))
        layers += conflict_sets_everything("closed", "violated", len(denials))
    else:
        layers.append(never("conflict", "y", width))
    return closure_netlist(rules.attributes, layers, "rules", len(rules.rules))


def rule_notes(rules: Rules) -> Notes:
    spellings = [*map(spell, rules.attributes)]
    word, numbers = ("line", rules.lines) if rules.lines else ("rule", count(1))
    return tuple(
        (f"{word} {number}", rule_text(rule, spellings))
        for number, rule in zip(numbers, rules.rules, strict=False)
    )


def implications_of(rules: Rules) -> tuple[IndexLists, IndexLists, int]:
    premises = [rule.premise for rule in rules.rules]
    return premises, [rule.conclusion for rule in rules.rules], len(rules.attributes)


def _premises(
    rules: Rules, notes: Notes, chosen: Sequence[int], input: str, output: str
) -> Threshold:
    premises = [rules.rules[index].premise for index in chosen]
    weights = BinaryMatrix.from_lists(premises, len(rules.attributes))
    names, own = tuple(str(i + 1) for i in chosen), tuple(notes[i] for i in chosen)
    return Threshold(input, output, weights, weights.fan_in, names, notes=own)
