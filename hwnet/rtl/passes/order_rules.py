"""A loop of rules becomes forward chaining, in the order in which attributes settle.

Monotone rules reach the same fixed point in any order, so only rules in a cycle are repeated.
"""

from collections import defaultdict
from functools import partial

from hwnet.netlist.layers import Fixpoint
from hwnet.netlist.patterns import Implications, as_implications
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Fused, Steps, Values


def order_rules(ir: Steps) -> Steps:
    for place, loop in enumerate(ir.steps) if ir.goal.optimize else ():
        if isinstance(loop, Fixpoint) and (rules := as_implications(loop)):
            text = f"{loop.output} = chain({loop.input}, {len(rules.premises)} rules)"
            ir = ir.fuse(place, place + 1, Fused(text, loop.input, partial(_lower, loop, rules)))
    return ir


def _lower(loop: Fixpoint, rules: Implications, values: Values) -> None:
    with values.circuit.section(f"Layer {loop.output}"), values.circuit.scope(loop.output):
        closed = _chain(values.circuit, rules, values.bits[loop.input])
    values.write_bits(loop.output, closed)


def _chain(circuit: Circuit, implications: Implications, given: list[Cell]) -> list[Cell]:
    layer, premises = implications.rules, implications.premises
    rules_for = defaultdict(list)
    for rule, conclusion in enumerate(implications.conclusions):
        for attribute in conclusion:
            if attribute not in premises[rule]:
                rules_for[attribute].append(rule)
    state = list(given)

    def fires(rule: int) -> Cell:
        gate = circuit.all(state[attribute] for attribute in premises[rule])
        if len(premises[rule]) > 1:
            circuit.name(gate, f"{layer.output}_{layer.neurons[rule]}")
        return gate

    for cycle in implications.cycles:
        rules = sorted({rule for attribute in cycle.attributes for rule in rules_for[attribute]})
        for _ in cycle.attributes:
            fired = {rule: fires(rule) for rule in rules}
            for attribute in cycle.attributes:
                causes = [fired[rule] for rule in rules_for[attribute]]
                state[attribute] = circuit.any([given[attribute], *causes])
                for rule in rules_for[attribute] if layer.notes else ():
                    # A rule with one premise has no gate of its own.
                    own = fired[rule] if len(premises[rule]) > 1 else state[attribute]
                    circuit.note(own, layer.notes[rule])
    return state
