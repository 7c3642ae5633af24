"""Deciding a program's properties, and finding its idle rules."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from hwnet.base.variable import Values
from hwnet.kinds.logic.definition.function import unread_input_warnings
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.reasoning import idle
from hwnet.kinds.logic.reasoning.meaning import Meaning, program_meaning
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.kinds.logic.reasoning.trace_check import TraceExamination
from hwnet.reasoning.results import Findings
from hwnet.reasoning.search import plainest
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.limits import Deadline, Inconclusive


def check_program(program: Logic, deadline: Deadline) -> Findings:
    properties: list[dict[str, Any]] = [
        {"name": claim.name, "line": claim.line, "text": claim.text, "verdict": "unknown"}
        for claim in program.properties
    ]
    assumptions = [statement.text for statement in program.assumptions]
    warnings, reason = unread_input_warnings(program), None
    counterexample: dict[str, object] | None = None
    try:
        examination = (TraceExamination if program.has_time else Examination)(program, deadline)
        for entry, claim in zip(properties, program.properties, strict=True):
            try:
                found = examination.counterexample(claim)
            except (TimeLimitError, Inconclusive) as error:
                reason = reason or str(error)
                continue
            entry["verdict"] = "refuted" if found else "proved"
            if found:
                entry |= {key: value for key, value in found.items() if key != "trace"}
                counterexample = counterexample or {"property": claim.name, **found}
        warnings.extend(examination.warnings())
    except TimeLimitError as error:
        reason = reason or str(error)
        warnings.append({"kind": "undecided", "message": f"not every rule was examined: {error}"})

    if counterexample:
        return Findings("refuted", properties, assumptions, warnings, counterexample)
    if any(entry["verdict"] == "unknown" for entry in properties):
        return Findings("unknown", properties, assumptions, warnings, reason=reason)
    verdict: Literal["proved", "nothing to check"] = "proved" if properties else "nothing to check"
    return Findings(verdict, properties, assumptions, warnings)


class Examination:
    """Questions about a program, on the inputs that it assumes. There must be some."""

    def __init__(self, program: Logic, deadline: Deadline) -> None:
        self.program, self.search = program, LogicSearch(program.inputs, deadline)
        self.meaning = self.search.meaning(program)
        self.assumed = self.search.assumed(program.assumptions, self.meaning.assumptions)
        self._holds = dict(zip(program.properties, self.meaning.properties, strict=True))

    def breach(self, claim: Statement) -> dict[str, int] | None:
        """An input that breaks the property."""
        program = self.program

        def breaks(queries: list[Values]) -> Iterable[bool]:
            truth = program.truth([claim, *program.assumptions], program.columns(queries))
            return list(~truth[:, 0] & truth[:, 1:].all(axis=1))

        query = self.search.example(self.assumed, self._holds[claim] ^ 1)
        return None if query is None else plainest(query, breaks)

    def counterexample(self, claim: Statement) -> dict[str, object] | None:
        query = self.breach(claim)
        return {"input": self.program.shown(query)} if query else None

    def warnings(self) -> Iterator[idle.Finding]:
        program, search, graph = self.program, self.search, self.search.graph
        fires = {i: graph.and_(self.assumed, x) for i, x in idle.firing(program, self.meaning)}
        for index in search.never_true(fires, "looking for rules that never fire"):
            del fires[index]
            yield idle.idle_rule(program, index, "never fires")

        decisive = decisive_rules(program, search, self.meaning)
        matters = {index: graph.and_(self.assumed, decisive[index]) for index in fires}
        for index in search.never_true(matters, "looking for rules that never matter"):
            why = ": without it, every output is the same"
            yield idle.idle_rule(program, index, "never matters", why)

        premises = idle.premises(program, graph, self.meaning)
        reached = {index: graph.and_(self.assumed, premise) for index, premise in premises}
        for index in search.never_true(reached, "looking for premises that never hold"):
            yield idle.vacuous_property(program, index)


def decisive_rules(program: Logic, search: LogicSearch, meaning: Meaning) -> Word:
    """For each rule a literal that can be true on just the inputs where it changes an output."""
    # One copy of the program serves for all rules: a free word says which of them is left out.
    graph, count = search.graph, len(program.rules)
    choice = graph.variables(count.bit_length())
    kept = [graph.equals(choice, index) ^ 1 for index in range(count)]
    without = program_meaning(graph, program, search.words, kept).outputs
    changes = graph.any(
        graph.unequal(word, without[name]) for name, word in meaning.outputs.items()
    )
    return [
        graph.all([keep ^ 1, fires, changes])
        for keep, fires in zip(kept, meaning.fired, strict=True)
    ]
