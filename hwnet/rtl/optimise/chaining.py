"""Forward chaining as logic, in the order in which attributes settle.

Monotone rules reach the same fixed point in any order, so only rules in a cycle are repeated.
"""

from collections import defaultdict

from hwnet.netlist.recurrence import settling_order
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.recognise import Implications


def chain(circuit: Circuit, implications: Implications, given: list[Cell]) -> list[Cell]:
    premises, conclusions = implications.premises, implications.conclusions
    rules_for = defaultdict(list)
    for rule, conclusion in enumerate(conclusions):
        for attribute in conclusion:
            if attribute not in premises[rule]:
                rules_for[attribute].append(rule)
    state = list(given)

    def fires(rule: int) -> Cell:
        gate = circuit.all(state[attribute] for attribute in premises[rule])
        name = f"{implications.rules.output}_{implications.rules.neurons[rule]}"
        return circuit.name(gate, name) if len(premises[rule]) > 1 else gate

    for cycle in settling_order(premises, conclusions, len(given)):
        rules = sorted({rule for attribute in cycle.attributes for rule in rules_for[attribute]})
        for _ in cycle.attributes:
            fired = {rule: fires(rule) for rule in rules}
            for attribute in cycle.attributes:
                causes = [fired[rule] for rule in rules_for[attribute]]
                state[attribute] = circuit.any([given[attribute], *causes])
    return state
