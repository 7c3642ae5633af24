"""What it means for a closure core to be right, written straight from the source."""

from hwnet.base import bits
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Impossible, Transfer
from hwnet.verification.proof.graph import TRUE, Graph, Word


def closure_literals(graph: Graph, x: Word, context: Context) -> Word:
    """An attribute is in the closure unless an object that has all of x lacks it."""
    everything = bits.full_mask(len(x))
    matches = {
        row: graph.all(x[attribute] ^ 1 for attribute in bits.members(everything ^ row))
        for row in context.row_masks
    }
    # No row has the bit after the last attribute, which makes that output `conflict`.
    return [
        graph.any(match for row, match in matches.items() if not row >> place & 1) ^ 1
        for place in range(len(x) + 1)
    ]


def rule_claims(graph: Graph, transfer: Transfer, rules: Rules) -> list[Claim]:
    """y is the least model of the rules that holds x or, with `conflict`, there is none.

    Stated so, the specification needs no chaining, and no bound on its steps.
    """
    x, (*y, conflict) = transfer
    violations: list[Impossible] = [(given, found ^ 1) for given, found in zip(x, y, strict=True)]
    violations += [(conflict, found ^ 1) for found in y]
    violations += [(conflict ^ 1, broken) for broken in broken_rules(graph, rules, y)]

    other = [graph.or_(*pair) for pair in zip(x, graph.variables(len(x)), strict=True)]
    is_model = graph.any(broken_rules(graph, rules, other)) ^ 1
    violations.append((is_model, conflict))
    violations += [(is_model, found, held ^ 1) for found, held in zip(y, other, strict=True)]
    return [Claim(ANSWER_IS_RIGHT, violation, x) for violation in violations]


def broken_rules(graph: Graph, rules: Rules, held: Word) -> list[int]:
    return [
        graph.and_(
            graph.all(held[attribute] for attribute in premise),
            TRUE if contradiction else graph.all(held[attribute] for attribute in conclusion) ^ 1,
        )
        for premise, conclusion, contradiction in rules.rules
    ]
