"""The closure of a context or of rules, by definition."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hwnet.base.errors import InputError
from hwnet.base.signature import Field
from hwnet.kinds.closure.checks import stimuli
from hwnet.kinds.closure.checks.claims import closure_literals, rule_claims
from hwnet.kinds.closure.checks.context_faults import context_faults
from hwnet.kinds.closure.checks.normal_form import compare_with_rows
from hwnet.kinds.closure.checks.plan import ClosurePlan
from hwnet.kinds.closure.checks.products import Undecided
from hwnet.kinds.closure.checks.reference import write_context, write_rules
from hwnet.kinds.closure.checks.rule_faults import rule_faults
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.verification.onnx.fields import Slot
from hwnet.verification.plan import Plan, Settings, Tally
from hwnet.verification.proof.claims import Failure, Transfer, miter_claims
from hwnet.verification.proof.prover import Prover
from hwnet.verification.reference import Reference
from hwnet.verification.specification import Specification


class _ClosureSpecification(Specification):
    def __init__(self, source: Context | Rules) -> None:
        self.source = source
        self.inputs = [Field(name, port="x") for name in source.attributes]
        self.outputs = [*(Field(name, port="y") for name in source.attributes), Field("conflict")]
        self.flag = len(source.attributes)

    def answers(self, queries: Sequence[int]) -> list[int]:
        closures = map(self.source.close, queries)
        return [closed | conflict << len(self.inputs) for closed, conflict in closures]

    def examples(self, rng: random.Random) -> Iterator[int]:
        return stimuli.examples(self.source, rng)

    def tensors(self) -> tuple[list[Slot], list[Slot]]:
        row = (len(self.inputs),)
        return [Slot("x", row_shape=row)], [Slot("y", row_shape=row), Slot("conflict")]

    def plan(self, settings: Settings) -> Plan:
        if settings.table:
            raise InputError("--table is for classifiers; this is a closure core")
        return ClosurePlan(self.source, settings.seed, settings.most_concepts)


class ContextSpecification(_ClosureSpecification):
    source: Context

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        with suppress(Undecided):
            failure = compare_with_rows(prover.graph, transfer, self.source, prover.deadline)
            prover.methods.append("sums of products")
            return failure
        right = closure_literals(prover.graph, transfer.x, self.source)
        return prover.decide(miter_claims(transfer, right))

    def write_reference(self, model: Reference) -> None:
        write_context(model, self.source)

    def fault_coverage(self, queries: Sequence[int], seed: int, optimized: bool) -> Tally | None:
        return context_faults(self.source, queries, reduced=optimized)


class RulesSpecification(_ClosureSpecification):
    source: Rules

    def __init__(self, source: Rules) -> None:
        super().__init__(source)
        self.seconds_each = 3e-7 * sum(1 + len(rule.premise) for rule in source.rules)

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        return prover.decide(rule_claims(prover.graph, transfer, self.source))

    def write_reference(self, model: Reference) -> None:
        write_rules(model, self.source)

    def fault_coverage(self, queries: Sequence[int], seed: int, optimized: bool) -> Tally | None:
        return rule_faults(self.source, queries, seed)
