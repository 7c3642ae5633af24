"""Two programs or tables on the same inputs, for `diff`."""

from collections.abc import Iterator
from dataclasses import replace

from hwnet.base.errors import InputError
from hwnet.base.variable import Shown, Values, Variable, spell
from hwnet.kinds.logic.definition.function import LogicFunction, word_assumptions
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.table import MATCHED
from hwnet.kinds.logic.reasoning.meaning import Meaning, Words, declared, meaning_of, same_amount
from hwnet.kinds.logic.reasoning.search import LogicSearch
from hwnet.verification.proof.graph import FALSE, Graph, Word
from hwnet.verification.proof.limits import Deadline


class Pair:
    """Two sources on the inputs of either, which are matched by name.

    An input whose scale or codes have changed is `recoded`. Each side then has its own raw integer,
    and `typed` says that the two mean the same, and that one side has words for all codes.
    """

    def __init__(
        self, old: LogicFunction, new: LogicFunction, deadline: Deadline, notes: list[str]
    ) -> None:
        self.sources = old, new
        self._old = {variable.name: variable for variable in old.inputs}
        self.recoded: dict[str, Variable] = {}
        inputs = dict(self._old)
        for variable in new.inputs:
            name, earlier = variable.name, inputs.setdefault(variable.name, variable)
            if is_recoded(earlier, variable):
                self.recoded[name] = twin = replace(variable, name=f"{name}\n")
                inputs[twin.name] = twin
                notes.append(
                    f"{spell(name)} has another scale or other codes, so it is compared by "
                    "meaning, on the values that both types hold"
                )
            elif earlier.type != variable.type:
                low, high = max(earlier.low, variable.low), min(earlier.high, variable.high)
                inputs[name] = Variable(name, (high - low).bit_length(), low < 0)
                notes.append(
                    f"{spell(name)} was {earlier.type} and is {variable.type}, so only its values "
                    f"from {variable.text(low)} to {variable.text(high)} are compared"
                )
        self.search = search = LogicSearch(inputs.values(), deadline)
        self.meanings = [self.meaning(source, {}) for source in self.sources]

        graph, words = search.graph, search.words
        alike = []
        for name, twin in self.recoded.items():
            alike.append(_alike(graph, (inputs[name], words[name]), (twin, words[twin.name])))
            if search.example(alike[-1]) is None:
                raise InputError(f"the two types of {spell(name)} have no value in common")
        has_words = (declared(graph, s.inputs, dict(self.inputs(s))) for s in self.sources)
        self.assumed = self.typed = graph.all([*alike, graph.any(has_words)])
        if isinstance(old, Logic) and isinstance(new, Logic):
            self.assumed = graph.and_(self.typed, self._allowed_by_either(old, new, notes))
        else:
            _note_assumptions([word_assumptions(source) for source in self.sources], notes)
        if self.recoded and search.example(self.assumed) is None:
            raise InputError("no input that both types hold meets the assumptions of either side")

    def meaning(self, source: LogicFunction, fixed: Words) -> Meaning:
        """`fixed` gives values to names that rules conclude."""
        words = {**dict(self.inputs(source)), **fixed}
        if self.recoded and source is self.sources[1]:
            # The search's arithmetic knows inputs by name, and would take a twin for the old one.
            return meaning_of(self.search.graph, source, words)
        return self.search.meaning(source, words)

    def query_for(self, source: LogicFunction, query: Values) -> dict[str, int]:
        """One side's raw inputs, in a query that the search found."""
        return {v.name: query[self._key(source, v.name)] for v in source.inputs}

    def shown(self, query: Values) -> dict[str, Shown]:
        """In words and units that both sides read. A code without the same word stays a code."""
        old, new = (side.shown(self.query_for(side, query)) for side in self.sources)
        shown = old | new
        for variable in self.sources[1].inputs:
            if old.get(name := variable.name, new[name]) != new[name]:
                raw, earlier = query[self._key(self.sources[1], name)], self._old[name]
                in_hexadecimal = variable.has_numerals or earlier.has_numerals
                number = variable.number(raw)
                shown[name] = hex(int(number)) if in_hexadecimal else number
        return shown

    def _key(self, source: LogicFunction, name: str) -> str:
        is_twin = name in self.recoded and source is self.sources[1]
        return self.recoded[name].name if is_twin else name

    def _allowed_by_either(self, old: Logic, new: Logic, notes: list[str]) -> int:
        met = []
        for side, program, meaning in zip(("old", "new"), (old, new), self.meanings, strict=True):
            try:
                met.append(self.search.assumed(program.assumptions, meaning.assumptions))
            except InputError as error:
                cause = f"in line {error.line} of the {side} program, {error.cause}"
                raise InputError(cause) from None
        _note_assumptions([[each.text for each in p.assumptions] for p in (old, new)], notes)
        return self.search.graph.any(met)

    def inputs(self, source: LogicFunction) -> Iterator[tuple[str, Word]]:
        shared = {variable.name: variable for variable in self.search.inputs}
        for variable in source.inputs:
            key = self._key(source, variable.name)
            yield variable.name, _widened(self.search.words[key], shared[key], variable.width)

    def _outputs(self, name: str) -> list[tuple[Variable, Meaning]]:
        variables = (next(v for v in s.outputs if v.name == name) for s in self.sources)
        return list(zip(variables, self.meanings, strict=True))

    def differs(self, name: str) -> int:
        sides = self._outputs(name)
        if len({(variable.scale, variable.offset) for variable, _ in sides}) > 1:
            one, other = ((variable, meaning.outputs[name]) for variable, meaning in sides)
            return same_amount(self.search.graph, one, other) ^ 1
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


def is_recoded(old: Variable, new: Variable) -> bool:
    has_moved = any(new.codes.get(word, code) != code for word, code in old.codes.items())
    return has_moved or (old.scale, old.offset) != (new.scale, new.offset)


def _alike(graph: Graph, one: tuple[Variable, Word], other: tuple[Variable, Word]) -> int:
    (old, before), (new, after) = one, other
    if not (old.words and new.words):
        return same_amount(graph, one, other)
    return graph.any(
        graph.and_(graph.equals(before, code), graph.equals(after, new.codes[word]))
        for word, code in old.codes.items()
        if word in new.codes
    )


def _note_assumptions(sides: list[list[str]], notes: list[str]) -> None:
    texts = [" and ".join(f"`{text}`" for text in side) for side in sides]
    if all(texts):
        notes.append(f"only inputs that meet {', or '.join(dict.fromkeys(texts))} are compared")
    elif any(texts):
        notes.append(f"only one has {''.join(texts)}, so all inputs are compared")


def _by_word(graph: Graph, output: Variable, meaning: Meaning) -> dict[str, int]:
    (matched,), word = meaning.outputs[MATCHED], meaning.outputs[output.name]
    return {
        text: graph.and_(matched, graph.equals(word, number))
        for number, text in enumerate(output.words)
        if text
    }


def _widened(word: Word, variable: Variable, width: int) -> Word:
    return word + [word[-1] if variable.signed else FALSE] * (width - len(word))
