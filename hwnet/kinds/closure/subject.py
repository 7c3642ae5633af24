"""Running and comparing contexts and rule sets."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import Self

from hwnet.base import bits
from hwnet.base.variable import Variable
from hwnet.kinds.closure.checks.claims import broken_rules, closure_literals
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats.rule_syntax import rule_text, spell, spell_all
from hwnet.reasoning.results import Answer
from hwnet.reasoning.search import Search
from hwnet.reasoning.subject import Query, Subject
from hwnet.tables import cells
from hwnet.verification.proof.limits import Deadline

_OBJECTS_SHOWN = 20


class ClosureSubject(Subject):
    noun = "a context or rule set"
    can_ignore = False

    def __init__(self, source: Context | Rules) -> None:
        self.source, self.inputs = source, source.attributes
        self.flag = "conflict"
        while self.flag in self.inputs:
            self.flag += "_"
        self.outputs = [*self.inputs, self.flag]
        self.bits = frozenset(self.inputs)

    def checked(self, given: Query) -> Query:
        return {name: Variable(name).value(value) for name, value in self.named(given).items()}

    def typed_as(self, name: str, column: Sequence[str]) -> Callable[[str], str]:
        return _digit_for

    def run(self, given: Query, explain: bool = False) -> Answer:
        source = self.source
        query = source.mask_of(name for name, value in given.items() if value)
        closed, conflict = source.close(query)
        outputs = {name: closed >> place & 1 for place, name in enumerate(self.inputs)}
        outputs[self.flag] = int(conflict)
        if isinstance(source, Context):
            return Answer(
                outputs, explanation=[_objects_that_fit(source, query)] if explain else None
            )
        firing = set(source.firings(set(bits.members(query))))
        places = [index for index, rule in enumerate(source.rules) if rule in firing]
        fired = [f"line {source.lines[i]}" if source.lines else f"rule {i + 1}" for i in places]
        if not explain:
            return Answer(outputs, fired)
        spellings = list(map(spell, self.inputs))
        texts = (rule_text(source.rules[index], spellings) for index in places)
        why = [f"{name}: {text}" for name, text in zip(fired, texts, strict=True)]
        return Answer(outputs, fired, explanation=why)

    def arguments(self, query: Query) -> list[str]:
        return [f"{name}=1" for name in self.inputs if query[name]]

    def distinguish(
        self, new: Self, outputs: Collection[str], deadline: Deadline, notes: list[str]
    ) -> Query | None:
        """Two closures are equal if their closed sets are, and that takes few queries to tell.

        A context's closed sets are closed in the other if its rows are. A rule set's rules hold
        in the other if its premises close alike. Only whether a context has every model of some
        rules as an intent takes a search.
        """
        names = list(dict.fromkeys([*self.inputs, *new.inputs]))
        shared = set(self.inputs).intersection(new.inputs)

        def closed(side: ClosureSubject, held: frozenset[str]) -> tuple[set[str], bool]:
            attributes, conflict = side.source.closure(held & shared)
            return shared.intersection(attributes), conflict

        def candidates() -> Iterator[frozenset[str]]:
            before, after = self._generators(), new._generators()
            common = before.keys() & after.keys()
            yield from (held for key, held in (before | after).items() if key not in common)
            if type(self.source) is not type(new.source) and len(shared) == len(names):
                yield from _model_that_is_no_intent(self.source, new.source, deadline)

        for held in candidates():
            deadline.check()
            if closed(self, held) != closed(new, held):
                return {name: int(name in held and name in shared) for name in names}
        return None

    def _generators(self) -> dict[object, frozenset[str]]:
        """For each row its attributes, or for each rule its premise."""
        source = self.source
        if isinstance(source, Context):
            rows = (frozenset(source.names_of(row)) for row in dict.fromkeys(source.row_masks))
            return {row: row for row in rows}
        found: dict[object, frozenset[str]] = {}
        for rule in source.rules:
            premise, conclusion = (frozenset(self.inputs[i] for i in side) for side in rule[:2])
            found[premise, conclusion] = premise
        return found


def _objects_that_fit(context: Context, query: int) -> str:
    objects = [context.objects[index] for index in bits.members(context.extent(query))]
    shown = spell_all(objects[:_OBJECTS_SHOWN]) + (", …" if objects[_OBJECTS_SHOWN:] else "")
    return f"the objects that fit ({len(objects):,}): {shown}".rstrip(": ")


@lru_cache
def _digit_for(cell: str) -> str:
    """Queries may be a cross table."""
    return str(int(cells.Marks()[cell])) if cells.is_mark(cell) else cell


def _model_that_is_no_intent(
    first: Context | Rules, second: Context | Rules, deadline: Deadline
) -> Iterator[frozenset[str]]:
    context, rules = (first, second) if isinstance(first, Context) else (second, first)
    assert isinstance(context, Context) and isinstance(rules, Rules)
    search = Search(map(Variable, context.attributes), deadline)
    graph = search.graph
    x, held = ([search.words[name][0] for name in side.attributes] for side in (context, rules))
    is_model = graph.any(broken_rules(graph, rules, held)) ^ 1
    *closed, conflict = closure_literals(graph, x, context)
    follows = [graph.and_(bit ^ 1, found) for bit, found in zip(x, closed, strict=True)]
    if query := search.example(is_model, cases=[*follows, conflict]):
        yield frozenset(name for name, value in query.items() if value)
