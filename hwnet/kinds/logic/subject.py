"""Running and comparing programs and tables."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.base.variable import Values
from hwnet.kinds.logic.definition.function import LogicFunction
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import MATCHED, RULE, DecisionTable
from hwnet.kinds.logic.formats.retyped import without_percent
from hwnet.kinds.logic.reasoning.pair import Pair
from hwnet.kinds.logic.reasoning.program_check import check_program
from hwnet.kinds.logic.reasoning.table_changes import changes_between
from hwnet.kinds.logic.reasoning.table_check import check_table
from hwnet.kinds.logic.reasoning.trace_difference import TracePair, retimed
from hwnet.reasoning.results import Answer, Answers, Change, Findings
from hwnet.reasoning.search import plainest
from hwnet.reasoning.subject import Query, Subject
from hwnet.verification.proof.limits import Deadline

if TYPE_CHECKING:
    from pandas import DataFrame


class _FunctionSubject(Subject):
    reads_percent = True

    def __init__(self, source: LogicFunction) -> None:
        self.source = source
        self.inputs = [variable.name for variable in source.inputs]
        self.outputs = [variable.name for variable in source.outputs]
        self.bits = frozenset(v.name for v in source.inputs if v.notation == "bit")

    def checked(self, given: Query) -> Query:
        named = self.named(given)
        return {
            v.name: v.value(named[v.name]) if v.name in named else v.zero
            for v in self.source.inputs
        }

    def typed_as(self, name: str, column: Sequence[str]) -> Callable[[str], str]:
        return without_percent(self.source.inputs[self.inputs.index(name)], column)

    def run(self, given: Query, explain: bool = False) -> Answer:
        return next(self.run_all([given], explain))

    def replayed(self, query: Query) -> Answer:
        return self.run(self.checked({name: query[name] for name in self.inputs}))

    def run_all(self, queries: Sequence[Query], explain: bool = False) -> Iterator[Answer]:
        source = self.source
        columns, rule_names = source.columns(queries), np.array(source.rule_names, object)
        results = source.evaluate(columns)
        for row, (query, firing) in enumerate(zip(queries, source.fired(columns), strict=True)):
            raw = [(v, int(results[v.name][row])) for v in source.outputs]
            outputs = {v.name: v.number(value) for v, value in raw}
            fired = rule_names[firing].tolist()
            # Where no row fits, 0 stands for no word.
            words = {v.name: v.word(value) for v, value in raw if v.words and fired}
            yield Answer(outputs, fired, words, source.explain(query) if explain else None)

    def layout(self, ignored: Collection[str]) -> dict[str, str]:
        """A stream or a bus packs the fields in order."""
        outputs = [output for output in self.source.outputs if output.name not in ignored]
        places = {}
        for role, variables in (("input", self.source.inputs), ("output", outputs)):
            start = 0
            for variable in variables:
                thing = f"the {role} {variable.name!r}"
                places[thing] = f"a {variable.full_type} at bit {start}"
                for word, code in variable.codes.items():
                    places[f"{word!r} of {thing}"] = f"code {code}"
                    if role == "input":
                        places[f"code {code} of {thing}"] = repr(word)
                start += variable.width
        return places

    def any_query(self, new: Self, deadline: Deadline) -> Query:
        pair = Pair(self.source, new.source, deadline, [])
        query = pair.search.example(pair.assumed)
        return pair.shown(query) if query else {}

    def arguments(self, query: Query) -> list[str]:
        """Single bits that are 0 go without saying."""
        given = (v for v in self.source.inputs if v.notation != "bit" or query[v.name])
        return [f"{v.name}={v.text(v.value(query[v.name]))}" for v in given]


class ProgramSubject(_FunctionSubject):
    noun = "a program"
    source: Logic

    def __init__(self, source: Logic) -> None:
        super().__init__(source)
        self.has_time = source.has_time

    def run(self, given: Query, explain: bool = False) -> Answer:
        if self.source.clocked:
            raise InputError(
                "a clocked program answers a trace, not one query; give --table FILE, with a row "
                "for each step and a column for each input"
            )
        return super().run(given, explain)

    def replay(self, table: "DataFrame", explain: bool, vcd: PathLike | None) -> Answers:
        from hwnet.kinds.logic.replay import replay
        from hwnet.kinds.logic.time_stamps import check_time_stamps
        from hwnet.reasoning.batch import input_columns, trace_in  # pandas is slow to import

        table = table.rename(columns=str)
        trace = trace_in(table, self, self.source.inputs)
        if self.source.tick:
            known = {*input_columns(table, self), *self.outputs}
            check_time_stamps(table, (c for c in table.columns if c not in known), self.source.tick)
        return replay(self.source, trace, explain, vcd)

    def check(self, deadline: Deadline) -> Findings:
        return check_program(self.source, deadline)

    def lost_properties(self, new: Self, deadline: Deadline) -> list[str]:
        """One that was deleted, or reworded so that it asks less.

        Both may hold of the rules as they are, so the names that drive outputs take any value.
        """
        old, programs = self.source, (self.source, new.source)
        if not old.properties:
            return []
        pair = Pair(*programs, deadline, [])
        search = pair.search
        drivers = [p.needed_for(v.name for v in p.outputs) & p.rules_for.keys() for p in programs]
        free = {name: search.graph.variables(1) for name in sorted(drivers[0] & drivers[1])}
        timed = TracePair(*programs, pair, free) if self.has_time or new.has_time else None
        before, after = timed.meanings if timed else (pair.meaning(p, free) for p in programs)
        stated = search.graph.all(after.properties)
        example = timed.witness if timed else partial(search.example, pair.typed)
        old_texts, new_texts = ({claim.text for claim in p.properties} for p in programs)
        return [
            f"`{claim.note[1]}`"
            for claim, holds in zip(old.properties, before.properties, strict=True)
            if (claim.text not in new_texts and new_texts <= old_texts)
            or example(stated, holds ^ 1) is not None
        ]

    def retimed(self, new: Self) -> list[str]:
        return list(retimed(self.source, new.source))

    def counterexample(
        self,
        new: Self,
        outputs: Collection[str],
        or_any: bool,
        deadline: Deadline,
        notes: list[str],
    ) -> dict[str, object] | None:
        if not (self.has_time or new.has_time):
            return super().counterexample(new, outputs, or_any, deadline, notes)
        programs = self.source, new.source
        if self.source.clocked != new.source.clocked:
            side = "new" if new.source.clocked else "old"
            notes.append(f"only the {side} one is clocked, so their cores have other ports")
        pair = Pair(*programs, deadline, notes)
        return TracePair(*programs, pair, {}).counterexample(outputs, or_any)

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        programs = self.source, new.source
        pair = Pair(*programs, deadline, notes)
        query = pair.search.example(pair.assumed, cases=[pair.differs(name) for name in outputs])

        def tell_apart(queries: list[Values]) -> Iterable[bool]:
            batches = [(p, p.columns([pair.query_for(p, q) for q in queries])) for p in programs]
            before, after = (program.evaluate(batch) for program, batch in batches)
            allowed = np.any([p.truth(p.assumptions, b).all(axis=1) for p, b in batches], axis=0)
            return list(allowed & np.any([before[name] != after[name] for name in outputs], axis=0))

        if query is None:
            return None
        # A recoded input's two raw integers cannot be set to 0 one at a time.
        return pair.shown(query if pair.recoded else plainest(query, tell_apart))


class TableSubject(_FunctionSubject):
    noun = "a decision table"
    source: DecisionTable

    def check(self, deadline: Deadline) -> Findings:
        return check_table(self.source, deadline)

    def changes(self, new: Self, outputs: Collection[str], deadline: Deadline) -> list[Change]:
        return list(changes_between(self.source, new.source, outputs, deadline))

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """A changed decision comes before a changed number, since any new row renumbers others."""
        pair = Pair(self.source, new.source, deadline, notes)
        graph, (before, _) = pair.search.graph, pair.meanings
        cases = [*before.fired, before.outputs[MATCHED][0] ^ 1]
        decisions = graph.any(pair.decides_otherwise(name) for name in outputs if name != RULE)
        numbers = graph.any(map(pair.differs, outputs))
        example = partial(pair.search.example, pair.assumed, cases=cases)
        if (query := example(decisions)) is not None:
            return pair.shown(example(decisions, numbers) or query)
        if (query := example(numbers)) is None:
            return None
        notes.append(
            "the two decide alike on every input; only the numbers of rows or words differ"
        )
        return pair.shown(query)
