"""Contexts and rules as netlists, and the choice between the networks that they can have."""

from hwnet.base.errors import InputError, LimitError
from hwnet.kinds.closure.analysis.basis import basis_with_conflicts
from hwnet.kinds.closure.analysis.smallest_context import component_contexts, context_with_conflicts
from hwnet.kinds.closure.definition.closure import NETWORKS
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.frontend.context_network import context_network, joined_network
from hwnet.kinds.closure.frontend.rule_network import implications_of, rule_network
from hwnet.kinds.kind import Candidate
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.recurrence import unrolled_wires


def compile_source(
    source: Context | Rules, network: str = "auto", optimize: bool = True, budget: int | None = None
) -> tuple[Netlist, list[Candidate]]:
    """The netlist and, where `auto` had a choice, what it compared."""
    if network not in ("auto", *NETWORKS):
        raise InputError(f"--network must be one of auto, {', '.join(NETWORKS)}, not {network!r}")
    if not source.attributes:
        raise InputError("there are no attributes, so there is nothing to compute")
    if network == "rules":
        return rule_network(
            source if isinstance(source, Rules) else basis_with_conflicts(source)
        ), []
    if isinstance(source, Context):
        return context_network(source, network.replace("auto", "negative"), optimize), []
    if network == "auto":
        return _cheaper(source, budget)
    return _one_pass(source, network, budget), []


def as_context(source: Context | Rules, budget: int | None) -> Context:
    if isinstance(source, Context):
        return source
    return context_with_conflicts(source, budget)


def _one_pass(rules: Rules, network: str, budget: int | None) -> Netlist:
    components = component_contexts(rules, budget)
    return joined_network(components, rules.attributes, network)


def _cheaper(rules: Rules, budget: int | None) -> tuple[Netlist, list[Candidate]]:
    recurrent = rule_network(rules)
    # Each ⊥ rule feeds `conflict`, and that feeds an OR for every attribute.
    denials = sum(rule.contradiction for rule in rules.rules)
    recurrent_cost = unrolled_wires(*implications_of(rules))
    recurrent_cost += denials + 2 * len(rules.attributes) if denials else 0
    weighed = [_candidate(recurrent, recurrent_cost)]
    try:
        one_pass = _one_pass(rules, "negative", budget)
    except LimitError as error:
        return recurrent, [Candidate("negative", refused=error.cause), *weighed]
    joined = "closed" in one_pass.vectors
    one_pass_cost = one_pass.wires + (2 * len(rules.attributes) if joined else 0)
    chosen = one_pass if one_pass_cost <= recurrent_cost else recurrent
    return chosen, [_candidate(one_pass, one_pass_cost), *weighed]


def _candidate(netlist: Netlist, cost: int) -> Candidate:
    return Candidate(netlist.network, netlist.hidden, netlist.wires, netlist.passes, cost)
