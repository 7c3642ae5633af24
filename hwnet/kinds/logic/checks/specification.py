"""Programs and tables as `verify` and `prove` see them."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar, cast

import numpy as np

from hwnet.base import bits
from hwnet.base.errors import ToolError
from hwnet.base.signature import Field, pack
from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.base.variable import Values, unpacked
from hwnet.kinds.logic.checks import stimuli
from hwnet.kinds.logic.checks.reference import write_program, write_table
from hwnet.kinds.logic.definition.conditions import holds, leaves
from hwnet.kinds.logic.definition.function import FIRED, LogicFunction, word_assumptions
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.definition.table import DecisionTable
from hwnet.kinds.logic.reasoning.machine import Found
from hwnet.kinds.logic.reasoning.meaning import Meaning, meaning_of
from hwnet.kinds.logic.reasoning.program_check import Examination
from hwnet.kinds.logic.reasoning.trace_check import TraceExamination
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.function import FunctionPlan, FunctionSpecification, words_of
from hwnet.verification.onnx.fields import Slot
from hwnet.verification.plan import Answers, Findings, Plan, Settings
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Failure, Transfer, miter_claims
from hwnet.verification.proof.graph import Graph, Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.sweeping import sat_sweep
from hwnet.verification.reference import Reference
from hwnet.verification.runtime import run_onnx
from hwnet.verification.verdict import Check, Counterexample, Target

_Item = TypeVar("_Item")

_CELLS_AT_ONCE = 2**26
_MOST_CELLS_REPORTED = 200_000
_QUERIES_FOR_A_TEST = 40
_SECONDS_FOR_A_TEST = 1e-7
_SECONDS_FOR_PROPERTIES = 600


class _LogicSpecification(FunctionSpecification):
    def __init__(self, source: LogicFunction, fired: bool, tests: int) -> None:
        """`tests` counts the comparisons and names that the source reads."""
        self.source, self.rules = source, len(source.rule_names)
        self.inputs = [Field(v.name, v.width, v.signed) for v in source.inputs]
        self.outputs = [Field(v.name, v.width, v.signed) for v in source.outputs]
        self.outputs += [Field(FIRED, self.rules)] if fired else []
        self.has_fired = fired
        self.complete = max(self.complete, _QUERIES_FOR_A_TEST * tests)
        self.seconds_each = _SECONDS_FOR_A_TEST * tests

    @abstractmethod
    def targeted(self, rng: random.Random) -> Iterator[Values]: ...

    def shown_query(self, query: int) -> Mapping[str, object]:
        return self.source.shown(unpacked(self.source.inputs, query))

    def shown_answer(self, answer: int) -> Mapping[str, object]:
        raw = unpacked(self.source.outputs, answer)
        numbers = {v.name: v.number(raw[v.name]) for v in self.source.outputs}
        return {**super().shown_answer(answer), **numbers}

    def examples(self, rng: random.Random) -> Iterator[int]:
        for query in stimuli.then_varied(self.targeted(rng), self.source.inputs, rng):
            yield pack(self.inputs, (query[field.name] for field in self.inputs))

    def evaluate(self, rows: Sequence[Sequence[int]]) -> list[Sequence[int]]:
        results: list[Sequence[int]] = []
        for part in self._in_parts(rows):
            given = zip(self.source.inputs, zip(*part, strict=True), strict=True)
            inputs = {variable.name: np.array(values, variable.dtype) for variable, values in given}
            columns = [column.tolist() for column in self.source.evaluate(inputs).values()]
            if self.has_fired:
                columns.append(bits.to_masks(bits.pack(self.source.fired(inputs))))
            results += zip(*columns, strict=True)
        return results

    def formula(self, graph: Graph, inputs: Sequence[Word]) -> list[Word]:
        return self._words(self._meaning(graph, inputs))

    def tensors(self) -> tuple[list[Slot], list[Slot]]:
        variables = zip(self.source.inputs, self.inputs, strict=True)
        inputs = [Slot(v.name, None if v.notation == "bit" else f.type) for v, f in variables]
        fired = [Slot(FIRED, row_shape=(self.rules,))] if self.has_fired else []
        return inputs, [*map(Slot.of, self.outputs[: len(self.source.outputs)]), *fired]

    def onnx_answers(self, path: Path, queries: Sequence[int], state: int = 0) -> list[int]:
        """A plain input is bool and a typed one int64. So many bits of `state` follow both."""
        shapes: dict[str, tuple[int, ...]] = {output.name: () for output in self.source.outputs}
        answers = []
        shapes |= {FIRED: (self.rules,)} if self.has_fired else {}
        shapes |= {NEXT_STATE: (state,)} if state else {}
        fields = [*self.outputs, Field(NEXT_STATE, state)] if state else self.outputs
        width = sum(field.width for field in self.inputs)
        for part in self._in_parts(queries):
            given = self.source.columns([unpacked(self.source.inputs, query) for query in part])
            feeds = {
                v.name: given[v.name].astype(np.bool_ if v.notation == "bit" else np.int64)
                for v in self.source.inputs
            }
            if state:
                feeds[STATE] = bits.unpack(
                    bits.from_masks([x >> width for x in part], state), state
                )
            tensors = run_onnx(path, feeds, shapes)
            columns = [tensors[v.name].astype(v.dtype).tolist() for v in self.source.outputs]
            for variable, column in zip(self.source.outputs, columns, strict=True):
                if not variable.low <= min(column) <= max(column) <= variable.high:
                    raise ToolError(f"{path.name} gives {variable.name} a value outside its type")
            words = (name for name, shape in shapes.items() if shape)
            columns += (bits.to_masks(bits.pack(tensors[name] != 0)) for name in words)
            answers += [pack(fields, row) for row in zip(*columns, strict=True)]
        return answers

    def _in_parts(self, items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
        step = _CELLS_AT_ONCE // self.rules
        return (items[start : start + step] for start in range(0, len(items), step))

    def _meaning(self, graph: Graph, inputs: Sequence[Word]) -> Meaning:
        names = (field.name for field in self.inputs)
        return meaning_of(graph, self.source, dict(zip(names, inputs, strict=True)))

    def _words(self, meaning: Meaning) -> list[Word]:
        return [*meaning.outputs.values(), *([meaning.fired] if self.has_fired else [])]


class ProgramSpecification(_LogicSpecification):
    source: Logic

    def __init__(self, program: Logic, fired: bool) -> None:
        tests = sum(1 for rule in program.rules for _ in leaves(rule.condition))
        super().__init__(program, fired, tests)
        self._breaches: dict[Statement, Values | None] = {}
        self._traces: dict[Statement, Found | None] = {}
        self.tools = ("oxidd",) if program.has_time else ()

    def targeted(self, rng: random.Random) -> Iterator[Values]:
        return stimuli.program_queries(self.source, self._deciding_inputs, rng)

    @cached_property
    def _deciding_inputs(self) -> dict[int, Values]:
        return stimuli.deciding_inputs(self.source)

    def plan(self, settings: Settings) -> Plan:
        plan = super().plan(settings)
        is_timeless = self.source.properties and not self.source.has_time
        return _PropertyPlan(self, settings.seed) if is_timeless else plan

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        """What holds of the source holds of a core that equals it."""
        if failure := self._broken_property(prover):
            return failure
        graph, x = prover.graph, transfer.x
        right = [bit for word in self.formula(graph, words_of(self.inputs, x)) for bit in word]
        prover.methods.append("SAT sweeping")
        answer = sat_sweep(graph, transfer.answer, right, prover.deadline)
        return prover.check(miter_claims(Transfer(x, answer), right))

    def write_reference(self, model: Reference) -> None:
        write_program(model, self.source, self.has_fired)

    def shown_trace(self, found: Found) -> Counterexample:
        """A report and its page hold a long one only as its changes of the inputs."""
        return cast(Counterexample, found.described(self.source.shown, _MOST_CELLS_REPORTED))

    def breach_in_time(self, prover: Prover) -> Counterexample | None:
        program = self.source
        if not (program.has_time and program.properties):
            return None
        prover.methods.append("a search of all reachable states")
        try:
            if waiting := [claim for claim in program.properties if claim not in self._traces]:
                examination = TraceExamination(program, prover.deadline)
            for claim in program.properties:
                if claim in waiting:
                    self._traces[claim] = examination.breach(claim)
                if found := self._traces[claim]:
                    return {"property": claim.name, **self.shown_trace(found)}
        finally:
            prover.properties = list(self._verdicts())
        self._claim_properties(prover)
        if program.asynchronous:
            prover.assumptions.append("in the properties, an async input is its sampled value")
        return None

    def _broken_property(self, prover: Prover) -> Failure | None:
        if not self.source.properties or self.source.has_time:
            return None
        prover.methods.append("SAT")
        try:
            failure = self.first_breach(prover.deadline)
        finally:
            prover.properties = list(self._verdicts())
        if not failure:
            self._claim_properties(prover)
        return failure

    def _claim_properties(self, prover: Prover) -> None:
        prover.statements += map(str, self.source.properties)
        prover.assumptions += [f"for the properties, {each}" for each in self.source.assumptions]

    def _verdicts(self) -> Iterator[dict[str, object]]:
        program = self.source
        breaches = (*self._breaches.items(), *self._traces.items())
        decided = {claim: "refuted" if found else "proved" for claim, found in breaches}
        rows = [("property", each, decided.get(each, "unknown")) for each in program.properties]
        rows += [("assumption", each, "assumed") for each in program.assumptions]
        for kind, each, verdict in rows:
            described = {"name": each.name, "text": each.text, "line": each.line}
            yield {"kind": kind, **described, "verdict": verdict}

    def first_breach(self, deadline: Deadline) -> Failure | None:
        """The first broken property, with its query. Each is decided once."""
        if waiting := [claim for claim in self.source.properties if claim not in self._breaches]:
            try:
                examination = Examination(self.source, deadline)
                for claim in waiting:
                    self._breaches[claim] = examination.breach(claim)
            except TimeLimitError:
                if not any(self._breaches.values()):
                    raise
        for claim, query in self._breaches.items():
            if query:
                return Failure(str(claim), pack(self.inputs, query.values()))
        return None


class _PropertyPlan(FunctionPlan):
    """It also holds the outputs that the core gave against the properties."""

    specification: ProgramSpecification
    _undecided = False

    def draw(self, count: int) -> None:
        """A sample would miss a rare breach, so the solver's comes first."""
        super().draw(count)
        try:
            breach = self.specification.first_breach(Deadline.after(_SECONDS_FOR_PROPERTIES))
        except TimeLimitError:
            breach, self._undecided = None, True
        if breach:
            self.queries = list(dict.fromkeys([breach.query, *self.queries]))[: len(self.queries)]

    def judge(self, target: Target, queries: Sequence[int], answers: Answers) -> Findings:
        findings, program = super().judge(target, queries, answers), self.specification.source
        known = [
            (q, answer) for q, answer in zip(queries, answers, strict=False) if answer is not None
        ]
        values = program.model(program.columns([unpacked(program.inputs, q) for q, _ in known]))
        assumed = np.ones(len(known), np.bool_)
        for assumption in program.assumptions:
            assumed &= holds(assumption.condition, values, len(known), {})
        for place, output in enumerate(program.outputs):
            values[output.name] = np.array([answer >> place & 1 for _, answer in known], np.bool_)
        for claim in program.properties:
            broken = np.flatnonzero(assumed & ~holds(claim.condition, values, len(known), {}))
            if len(broken):
                query, answer = known[broken[0]]
                found = super().judge(target, [query], [answer]).counterexample or {
                    "target": target,
                    "check": claim.text,
                    "input": self.describe(query),
                    "got": self.specification.shown_answer(answer),
                }
                checks = [*findings.checks, Check(target, claim.text, len(known), len(broken))]
                return Findings(checks, {"property": claim.name, **found})
        if self._undecided and not findings.counterexample:
            raise ToolError(f"the properties were not decided in {_SECONDS_FOR_PROPERTIES} s")
        return findings


class TableSpecification(_LogicSpecification):
    source: DecisionTable

    def __init__(self, table: DecisionTable, fired: bool) -> None:
        super().__init__(table, fired, sum(len(cell) for row in table.rows for cell in row.cells))

    def targeted(self, rng: random.Random) -> Iterator[Values]:
        return stimuli.table_queries(self.source, rng)

    def write_reference(self, model: Reference) -> None:
        write_table(model, self.source, self.has_fired)

    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        """A claim for each row: where it wins, nearly all of the core's signals follow at once."""
        graph, x, table = prover.graph, transfer.x, self.source
        only = "only for the table's coverage, not for this proof"
        prover.assumptions += [f"{only}, {each}" for each in word_assumptions(table)]
        wins = self._meaning(graph, words_of(self.inputs, x)).fired
        fields = self.outputs[: len(table.outputs)]
        width = sum(field.width for field in fields)
        answer, fired = transfer.answer[:width], transfer.answer[width:]
        cases = [(graph.any(wins) ^ 1, 0)]
        for index, (row, won) in enumerate(zip(table.rows, wins, strict=True)):
            cases.append((won, pack(fields, (1, index, *row.results))))
        claims = [
            Claim(ANSWER_IS_RIGHT, (case, graph.equals(answer, right) ^ 1), x)
            for case, right in cases
        ]
        if self.has_fired:
            # Once `matched` and `rule` are right, they are the shorter way to say who wins.
            named = answer[: 1 + fields[1].width]
            decoded = [graph.equals(named, 2 * i + 1) for i in range(len(wins))]
            claims += miter_claims(Transfer(x, fired), decoded)
        return prover.decide(claims)
