"""A program's step from state to state, as literals of a graph."""

from collections.abc import Sequence
from dataclasses import replace

from hwnet.kinds.logic.definition.conditions import Temporal
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.registers import Register, registers_of
from hwnet.kinds.logic.reasoning.meaning import Meaning, Words, program_meaning
from hwnet.verification.proof.graph import TRUE, Graph, Word, constant
from hwnet.verification.reachability.system import counted_on


def rule_registers(program: Logic) -> list[Register]:
    """Those that the rules need. A property's timers add nothing to a core."""
    return registers_of(each for each, own in program.operators.items() if own.conclusions)


def step_of(
    graph: Graph, program: Logic, inputs: Words, state: Sequence[Word]
) -> tuple[Meaning, list[Word]]:
    """The rules' meaning, and the next state, in which `rule_registers` have a word each."""
    registers = list(zip(rule_registers(program), state, strict=True))
    stored = {each: pair for pair in registers for each in pair[0].operators}

    def past(operator: Temporal, steps: int) -> int:
        register, word = stored[operator]
        if register.kind == "within":
            return graph.at_least(word, register.limit - steps + 1) ^ 1
        return graph.at_least(word, steps)

    rules = replace(program, properties=(), assumptions=())
    meaning = program_meaning(graph, rules, inputs, [TRUE] * len(program.rules), past)
    following = []
    for register, word in registers:
        clear, advance = controls_of(register, meaning)
        if register.kind == "within":
            less = graph.add(word, [graph.any(word)] * len(word))[:-1]
            following.append(graph.select_word(clear, constant(register.limit, len(word)), less))
        elif register.kind in ("was", "since"):
            following.append([clear ^ 1])
        else:
            following.append(counted_on(graph, word, clear, advance, register.limit))
    return meaning, following


def controls_of(register: Register, meaning: Meaning) -> tuple[int, int]:
    """When the steps that it has counted go back to 0, and when else it counts one more."""
    holds, first = meaning.holds, register.operands[0]
    assert holds is not None
    match register.kind:
        case "since":
            return holds(register.operators[0]) ^ 1, TRUE
        case "within":
            return holds(first), TRUE
        case "count":
            return holds(register.operands[1]), holds(first)
    return holds(first) ^ 1, TRUE
