"""What it means for a closure core to be right, written straight from the source."""

from hwnet.base import bits
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Impossible, Transfer
from hwnet.verification.proof.graph import TRUE, Graph, Word


def context_claims(graph: Graph, transfer: Transfer, context: Context) -> list[Claim]:
    """An attribute is in the closure unless an object that has all of x lacks it."""
    x, everything = transfer.x, bits.full_mask(len(transfer.x))
    matches = {
        row: graph.all(x[attribute] ^ 1 for attribute in bits.members(everything ^ row))
        for row in context.row_masks
    }
    violations = []
    # No row has the bit after the last attribute, which makes that output `conflict`.
    for place, output in enumerate(transfer.answer):
        lacks = graph.any(match for row, match in matches.items() if not row >> place & 1)
        violations += [(output, lacks), (output ^ 1, lacks ^ 1)]
    return [Claim(ANSWER_IS_RIGHT, violation, x) for violation in violations]


def rule_claims(graph: Graph, transfer: Transfer, rules: Rules) -> list[Claim]:
    """y is the least model of the rules that holds x or, with `conflict`, there is none.

    Stated so, the specification needs no chaining, and no bound on its steps.
    """
    x, (*y, conflict) = transfer
    violations: list[Impossible] = [(given, found ^ 1) for given, found in zip(x, y, strict=True)]
    violations += [(conflict, found ^ 1) for found in y]
    violations += [(conflict ^ 1, broken) for broken in _broken(graph, rules, y)]

    other = [graph.or_(*pair) for pair in zip(x, graph.variables(len(x)), strict=True)]
    is_model = graph.any(_broken(graph, rules, other)) ^ 1
    violations.append((is_model, conflict))
    violations += [(is_model, found, held ^ 1) for found, held in zip(y, other, strict=True)]
    return [Claim(ANSWER_IS_RIGHT, violation, x) for violation in violations]


def _broken(graph: Graph, rules: Rules, held: Word) -> list[int]:
    return [
        graph.and_(
            graph.all(held[attribute] for attribute in premise),
            TRUE if contradiction else graph.all(held[attribute] for attribute in conclusion) ^ 1,
        )
        for premise, conclusion, contradiction in rules.rules
    ]
