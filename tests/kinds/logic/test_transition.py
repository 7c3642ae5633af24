"""A program's step as gates, and long traces with jumps, against the independent monitor."""

from itertools import groupby

import hwnet
from hwnet.kinds.logic.definition.stretches import stretches
from hwnet.kinds.logic.reasoning.transition import rule_registers, step_of
from hwnet.verification.proof.graph import Graph, constant, value_of
from tests.support.clocked import random_clocked


def cases():
    for seed in range(40):
        case = random_clocked(seed, bits=2, properties=1)
        trace = case.trace(15, seed)
        trace = {
            name: [v for v in values for _ in range(1 + seed % 4)] for name, values in trace.items()
        }
        rows = [dict(zip(trace, row, strict=True)) for row in zip(*trace.values(), strict=True)]
        yield hwnet.parse_logic(case.text), rows, case.monitor(trace)


def test_the_gates_of_a_step_and_the_stretches_agree_with_the_monitor():
    for program, rows, expected in cases():
        registers = rule_registers(program)
        state = [constant(0, register.width) for register in registers]
        for step, row in enumerate(rows):
            words = {v.name: constant(row[v.name], v.width) for v in program.inputs}
            meaning, state = step_of(Graph(), program, words, state)
            assert meaning.outputs == {name: [bits[step]] for name, bits in expected.items()}
            assert all(value_of(w) <= r.limit for w, r in zip(state, registers, strict=True))

        held = [(row, len(list(same))) for row, same in groupby(rows)]
        played = list(stretches(program, held))
        for name, bits in expected.items():
            assert [
                each.truths.values[name][0] for each in played for _ in range(each.steps)
            ] == bits


def test_timers_on_one_condition_share_a_counter_that_no_property_widens():
    program = hwnet.parse_logic(
        "input a\noutput x, y\na for 3 -> x\n(a for 7) or was a or fall a -> y\nnever a for 99"
    )
    assert [(r.kind, r.width) for r in rule_registers(program)] == [("for", 3), ("was", 1)]
