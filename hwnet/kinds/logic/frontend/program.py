"""A program as threshold neurons: one for each comparison, operator, rule and concluded name."""

from collections import defaultdict
from math import gcd
from typing import NamedTuple, assert_never

from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.kinds.logic.definition.conditions import (
    Bit,
    Condition,
    Count,
    Name,
    Not,
    OffDelay,
    OnDelay,
    Rise,
    Since,
    Tally,
    Was,
    Within,
    names_in,
)
from hwnet.kinds.logic.definition.function import FIRED
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.statements import Statement
from hwnet.kinds.logic.definition.strata import Stratum
from hwnet.kinds.logic.frontend.interface import input_types
from hwnet.kinds.logic.frontend.levels import Element, Gate, Literal, Loop, Signal, in_levels
from hwnet.kinds.logic.frontend.state import State
from hwnet.netlist.layers import Digit, Range
from hwnet.netlist.netlist import INPUT, Netlist
from hwnet.netlist.structure import Form

_TESTS, _BITS, _OUTPUTS = "test", "bit", "outputs"
_RELATIONS: dict[tuple[int | None, int | None], str] = {
    (0, 0): "_eq_",
    (0, None): "_ge_",
    (1, None): "_gt_",
    (None, 0): "_le_",
    (None, -1): "_lt_",
}


def program_network(program: Logic, fired: bool) -> Netlist:
    core, outputs = program.core(fired), [output.name for output in program.outputs]
    builder, needed = _Builder(core), core.needed_for(core.rules_for if fired else outputs)
    for stratum in core.strata:
        if stratum.names[0] in needed:
            builder.add(stratum)
    wanted = {_OUTPUTS: [(name, builder.signals[name]) for name in outputs]}
    forms: dict[str, Form] = {INPUT: "split", _OUTPUTS: "split"}
    if fired:
        wanted[FIRED] = [(rule.name, builder.rule(rule)) for rule in program.rules]
        forms[FIRED] = "word"
    state, results = builder.state, tuple(wanted)
    if program.clocked:
        wanted |= state.wanted()
        forms[NEXT_STATE], results = "software", (*results, NEXT_STATE)
    comparisons: list[Range | Digit] = [*builder.comparisons(), *builder.digits()]
    widths = {INPUT: len(program.inputs), STATE: len(state.names)}
    widths |= {layer.output: len(layer.neurons) for layer in comparisons}
    return Netlist(
        tuple(variable.name for variable in program.inputs),
        (*comparisons, *in_levels(wanted, widths), *(state.layers() if program.clocked else ())),
        results,
        "logic",
        len(program.rules),
        types=input_types(program),
        forms=forms,
        stepping=state.stepping if program.clocked else None,
    )


class _Test(NamedTuple):
    """`low ≤ Σ factor · input ≤ high`, with inputs by their places. None is an open end."""

    terms: tuple[tuple[int, int], ...]
    low: int | None
    high: int | None

    @property
    def negated(self) -> "_Test":
        """The same test, on the negative of the sum."""
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return _Test(tuple((place, -factor) for place, factor in self.terms), low, high)

    def name(self, inputs: list[str]) -> str:
        terms, low, high = self
        if [factor for _, factor in terms] == [1, -1] and (low, high) in _RELATIONS:
            return _RELATIONS[low, high].join(inputs[place] for place, _ in terms)
        if low is None or high is None:
            ends = f"le_{high}" if low is None else f"ge_{low}"
        else:
            ends = f"is_{low}" if low == high else f"in_{low}_to_{high}"
        return "_".join([*(inputs[place] for place, _ in terms[:3]), ends.replace("-", "minus")])


class _Builder:
    def __init__(self, program: Logic) -> None:
        self.program = program
        self._tests: dict[_Test, tuple[_Test, Element]] = {}
        self._bits: dict[tuple[int, int], Element] = {}
        self.places = {variable.name: place for place, variable in enumerate(program.inputs)}
        self.signals: dict[str, Signal] = {n: Element(INPUT, p, n) for n, p in self.places.items()}
        self._rules: dict[int, Gate] = {}
        self._loops = 0
        self.state = State(program, self._literal)

    def comparisons(self) -> list[Range]:
        if not self._tests:
            return []
        terms, lows, highs = zip(*(test for test, _ in self._tests.values()), strict=True)
        names = tuple(element.name for _, element in self._tests.values())
        return [Range(INPUT, _TESTS, terms, lows, highs, names)]

    def digits(self) -> list[Digit]:
        names = tuple(element.name for element in self._bits.values())
        return [Digit(INPUT, _BITS, tuple(self._bits), names)] if names else []

    def add(self, stratum: Stratum) -> None:
        """In a loop the rules read its state. A name that only reads itself finds that false."""
        names, loop = stratum.names, None
        if len(names) > 1:
            self._loops += 1
            loop = Loop(f"loop{self._loops}", names)
            self.signals |= zip(names, loop.state, strict=True)
        else:
            self.signals[names[0]] = Gate((), 1, "false")
        reasons = defaultdict(list)
        for rule in (self.program.rules[index] for index in stratum.rules):
            is_final = set(names).isdisjoint(names_in(rule.condition))
            gate = self.rule(rule) if is_final else self._rule(rule)
            for name in rule.conclusions:
                reasons[name].append(gate)
        following = [
            Gate.counting(map(Literal, gates), 1, name) if gates[1:] else gates[0]
            for name, gates in ((name, reasons[name]) for name in names)
        ]
        self.signals |= zip(names, loop.closed(following) if loop else following, strict=True)

    def rule(self, rule: Statement) -> Gate:
        """Whether it fires, once all that it reads is worked out."""
        if id(rule) not in self._rules:
            self._rules[id(rule)] = self._rule(rule)
        return self._rules[id(rule)]

    def _rule(self, rule: Statement) -> Gate:
        is_alone = len(self.program.rules_for[rule.conclusions[0]]) == 1
        name = rule.conclusions[0] if is_alone else rule.label or f"line_{rule.line}"
        condition = rule.condition
        if not isinstance(condition, Count) or condition.high is not None:
            condition = Count((condition,), 1)
        operands = [self._literal(operand, name) for operand in condition.operands]
        return Gate.counting(operands, condition.low, name, rule.note)

    def _literal(self, condition: Condition, rule: str) -> Literal:
        match condition:
            case Name(name):
                return Literal(self.signals[name])
            case Bit(variable, place):
                element = Element(_BITS, len(self._bits), f"{variable.name}_{place}")
                return Literal(self._bits.setdefault((self.places[variable.name], place), element))
            case Not(operand):
                signal, negated = self._literal(operand, rule)
                return Literal(signal, not negated)
            case Count(operands, low, high):
                votes = [self._literal(operand, rule) for operand in operands]
                role = "any" if low == 1 else "all" if low == len(votes) else f"atleast_{low}"
                enough = Literal(Gate.counting(votes, low, f"{rule}_{role}"))
                if high is None:
                    return enough
                too_many = Gate.counting(votes, high + 1, f"{rule}_atleast_{high + 1}")
                return Literal(Gate.counting([enough, Literal(too_many, True)], 2, f"{rule}_count"))
            case Within():
                return Literal(self._comparison(condition))
            case Was() | Rise() | OnDelay() | OffDelay() | Since() | Tally():
                return self.state.holds(condition, rule)
            case _:
                assert_never(condition)

    def _comparison(self, within: Within) -> Signal:
        """Scaled to the smallest factors, the first positive, so that equal sums are shared."""
        (low, high), (least, most) = within.bounds, within.reach
        scale = gcd(*(factor for _, factor in within.terms)) or 1
        low, high, least, most = -(-low // scale), high // scale, least // scale, most // scale
        if low > high or (low, high) == (least, most):
            return Gate((), int(low > high), "false" if low > high else "true")
        terms = tuple((self.places[v.name], factor // scale) for v, factor in within.terms)
        written = _Test(terms, None if low == least else low, None if high == most else high)
        normal = written._replace(terms=tuple(sorted(terms)))
        normal = normal if normal.terms[0][1] > 0 else normal.negated
        if normal not in self._tests:
            # One input against another stays the way round that it was written.
            is_pair = [factor for _, factor in terms] == [1, -1]
            test = written if is_pair and (written.low, written.high) in _RELATIONS else normal
            name = test.name(list(self.places))
            self._tests[normal] = test, Element(_TESTS, len(self._tests), name)
        return self._tests[normal][1]
