"""Running and comparing programs and tables."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from hwnet.base.errors import InputError
from hwnet.base.variable import Values, Variable, spell
from hwnet.kinds.logic.definition.function import LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import MATCHED, RULE, DecisionTable
from hwnet.kinds.logic.reasoning.meaning import Meaning
from hwnet.kinds.logic.reasoning.program_check import check_program
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.kinds.logic.reasoning.table_check import check_table
from hwnet.reasoning.results import Answer, Findings
from hwnet.reasoning.search import plainest
from hwnet.reasoning.subject import Query, Subject
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline


class _FunctionSubject(Subject):
    def __init__(self, source: LogicFunction) -> None:
        self.source = source
        self.inputs = [variable.name for variable in source.inputs]
        self.outputs = [variable.name for variable in source.outputs]
        self.bits = frozenset(v.name for v in source.inputs if v.notation == "bit")

    def checked(self, given: Query) -> Query:
        named = self.named(given)
        return {v.name: v.value(named.get(v.name, 0)) for v in self.source.inputs}

    def run(self, given: Query, explain: bool = False) -> Answer:
        return next(self.run_all([self.checked(given)], explain))

    def run_all(self, queries: Sequence[Query], explain: bool = False) -> Iterator[Answer]:
        source = self.source
        columns, rule_names = source.columns(queries), np.array(source.rule_names, object)
        results = source.evaluate(columns)
        for row, (query, firing) in enumerate(zip(queries, source.fired(columns), strict=True)):
            outputs = {name: int(column[row]) for name, column in results.items()}
            fired = rule_names[firing].tolist()
            # Where no row fits, 0 stands for no word.
            words = {v.name: v.words[outputs[v.name]] for v in source.outputs if v.words and fired}
            yield Answer(outputs, fired, words, source.explain(query) if explain else None)

    def layout(self, ignored: Collection[str]) -> dict[str, str]:
        """A stream or a bus packs the fields in order."""
        outputs = [output for output in self.source.outputs if output.name not in ignored]
        places = {}
        for role, variables in (("input", self.source.inputs), ("output", outputs)):
            start = 0
            for variable in variables:
                thing = f"the {role} {variable.name!r}"
                places[thing] = f"a {variable.type} at bit {start}"
                codes = ((code, word) for code, word in enumerate(variable.words) if word)
                places |= {f"{word!r} of {thing}": f"code {code}" for code, word in codes}
                start += variable.width
        return places

    def any_query(self, new: Self, deadline: Deadline) -> Query:
        pair = _Pair(self.source, new.source, deadline, [])
        return pair.search.example(pair.assumed) or {}

    def arguments(self, query: Query) -> list[str]:
        return self.source.arguments(query)


class ProgramSubject(_FunctionSubject):
    noun = "a program"
    source: Logic

    def check(self, deadline: Deadline) -> Findings:
        return check_program(self.source, deadline)

    def lost_properties(self, new: Self, deadline: Deadline) -> list[str]:
        """One that was deleted, or reworded so that it asks less.

        Both may hold of the rules as they are, so the names that drive outputs take any value.
        """
        old, programs = self.source, (self.source, new.source)
        if not old.properties:
            return []
        pair = _Pair(*programs, deadline, [])
        search = pair.search
        drivers = [p.needed_for(v.name for v in p.outputs) & p.rules_for.keys() for p in programs]
        free = {name: search.graph.variables(1) for name in sorted(drivers[0] & drivers[1])}
        before, after = (search.meaning(p, dict(pair.inputs(p)) | free) for p in programs)
        stated = search.graph.all(after.properties)
        old_texts, new_texts = ({claim.text for claim in p.properties} for p in programs)
        return [
            f"`{claim.note[1]}`"
            for claim, holds in zip(old.properties, before.properties, strict=True)
            if (claim.text not in new_texts and new_texts <= old_texts)
            or search.example(stated, holds ^ 1) is not None
        ]

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        programs = self.source, new.source
        pair = _Pair(*programs, deadline, notes)
        query = pair.search.example(pair.assumed, cases=[pair.differs(name) for name in outputs])

        def tell_apart(queries: list[Values]) -> Iterable[bool]:
            batches = [(program, program.columns(queries)) for program in programs]
            before, after = (program.evaluate(batch) for program, batch in batches)
            allowed = np.any([p.truth(p.assumptions, b).all(axis=1) for p, b in batches], axis=0)
            return list(allowed & np.any([before[name] != after[name] for name in outputs], axis=0))

        return None if query is None else plainest(query, tell_apart)


class TableSubject(_FunctionSubject):
    noun = "a decision table"
    source: DecisionTable

    def check(self, deadline: Deadline) -> Findings:
        return check_table(self.source, deadline)

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """A changed decision comes before a changed number, since any new row renumbers others."""
        pair = _Pair(self.source, new.source, deadline, notes)
        graph, (before, _) = pair.search.graph, pair.meanings
        cases = [*before.fired, before.outputs[MATCHED][0] ^ 1]
        decisions = graph.any(pair.decides_otherwise(name) for name in outputs if name != RULE)
        numbers = graph.any(map(pair.differs, outputs))
        if (query := pair.search.example(decisions, cases=cases)) is not None:
            return pair.search.example(decisions, numbers, cases=cases) or query
        if (query := pair.search.example(numbers, cases=cases)) is not None:
            notes.append(
                "the two decide alike on every input; only the numbers of rows or words differ"
            )
        return query


class _Pair:
    """Two sources on the inputs of either, which are matched by name."""

    def __init__(
        self, old: LogicFunction, new: LogicFunction, deadline: Deadline, notes: list[str]
    ) -> None:
        self.sources = old, new
        inputs = {variable.name: variable for variable in old.inputs}
        for variable in new.inputs:
            earlier = inputs.setdefault(variable.name, variable)
            if earlier.type != variable.type:
                low, high = max(earlier.low, variable.low), min(earlier.high, variable.high)
                inputs[variable.name] = Variable(variable.name, (high - low).bit_length(), low < 0)
                notes.append(
                    f"{spell(variable.name)} was {earlier.type} and is {variable.type}, so only "
                    f"its values from {low} to {high} are compared"
                )
        self.search = search = LogicSearch(inputs.values(), deadline)
        self.meanings = [search.meaning(s, dict(self.inputs(s))) for s in self.sources]

        self.assumed = TRUE
        if isinstance(old, Logic) and isinstance(new, Logic):
            self.assumed = self._allowed_by_either(old, new, notes)

    def _allowed_by_either(self, old: Logic, new: Logic, notes: list[str]) -> int:
        met, texts = [], []
        for side, program, meaning in zip(("old", "new"), (old, new), self.meanings, strict=True):
            try:
                met.append(self.search.assumed(program.assumptions, meaning.assumptions))
            except InputError as error:
                cause = f"in line {error.line} of the {side} program, {error.cause}"
                raise InputError(cause) from None
            texts.append(" and ".join(f"`{each.text}`" for each in program.assumptions))
        if all(texts):
            either = ", or ".join(dict.fromkeys(texts))
            notes.append(f"only inputs that meet {either} are compared")
        elif any(texts):
            notes.append(f"only one has {''.join(texts)}, so all inputs are compared")
        return self.search.graph.any(met)

    def inputs(self, source: LogicFunction) -> Iterator[tuple[str, Word]]:
        shared = {variable.name: variable for variable in self.search.inputs}
        for variable in source.inputs:
            word = self.search.words[variable.name]
            yield variable.name, _widened(word, shared[variable.name], variable.width)

    def _outputs(self, name: str) -> list[tuple[Variable, Meaning]]:
        variables = (next(v for v in s.outputs if v.name == name) for s in self.sources)
        return list(zip(variables, self.meanings, strict=True))

    def differs(self, name: str) -> int:
        sides = self._outputs(name)
        width = 1 + max(variable.width for variable, _ in sides)
        words = (_widened(meaning.outputs[name], variable, width) for variable, meaning in sides)
        return self.search.graph.unequal(*words)

    def decides_otherwise(self, name: str) -> int:
        """As `differs`, but words are matched by their spelling."""
        sides, graph = self._outputs(name), self.search.graph
        if not any(variable.words for variable, _ in sides):
            return self.differs(name)
        spelt = [_by_word(graph, variable, meaning) for variable, meaning in sides]
        words = dict.fromkeys([*spelt[0], *spelt[1]])
        return graph.any(graph.xor(*(side.get(word, FALSE) for side in spelt)) for word in words)


def _by_word(graph: Graph, output: Variable, meaning: Meaning) -> dict[str, int]:
    (matched,), word = meaning.outputs[MATCHED], meaning.outputs[output.name]
    return {
        text: graph.and_(matched, graph.equals(word, number))
        for number, text in enumerate(output.words)
        if text
    }


def _widened(word: Word, variable: Variable, width: int) -> Word:
    return word + [word[-1] if variable.signed else FALSE] * (width - len(word))
