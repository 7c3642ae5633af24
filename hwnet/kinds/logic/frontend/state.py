"""A clocked program's registers: the gates that read them, and the layers that advance them."""

from collections.abc import Callable, Iterator

from hwnet.base import stepping
from hwnet.base.stepping import NEXT_STATE, STATE
from hwnet.kinds.logic.definition.conditions import (
    Condition,
    Name,
    Not,
    OffDelay,
    OnDelay,
    Rise,
    Since,
    Tally,
    Temporal,
    Was,
)
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.logic.definition.registers import Register, registers_of
from hwnet.kinds.logic.frontend.levels import Element, Gate, Literal, Signal
from hwnet.netlist.layers import Advance, Join, Layer
from hwnet.netlist.structure import state_names

_ROLES = {"was": "before", "since": "latch", "for": "timer", "within": "timer", "count": "count"}
_BITS = "next_bits"
_TRUE = Literal(Gate((), 0, "true"))


class State:
    def __init__(self, program: Logic, literal: Callable[[Condition, str], Literal]) -> None:
        self._program, self._literal = program, literal
        self._registers = registers_of(program.operators)
        self._places = {x: n for n, own in enumerate(self._registers) for x in own.operators}
        self.stepping = stepping.Stepping(
            tuple(stepping.Register(self._name(own), own.width) for own in self._registers),
            program.asynchronous,
            program.tick.as_integer_ratio() if program.tick else None,
        )
        self.names = state_names(self.stepping)
        bits = (Element(STATE, place, name) for place, name in enumerate(self.names))
        self._words = [[next(bits) for _ in range(own.width)] for own in self._registers]
        self._known: dict[Condition, Literal] = {}

    def holds(self, condition: Condition, rule: str) -> Literal:
        """An operator of time, or an operand of one. No loop of rules passes through either."""
        if condition not in self._known:
            make = self._operator if isinstance(condition, Temporal) else self._literal
            self._known[condition] = make(condition, rule)
        return self._known[condition]

    def wanted(self) -> dict[str, list[tuple[str, Signal]]]:
        """The vectors that `layers` read. Every rule must have been worked out."""
        vectors: dict[str, list[tuple[str, Signal]]] = {}
        for place, (register, word) in enumerate(zip(self._registers, self._words, strict=True)):
            name = self.stepping.registers[place].name
            if register.kind in ("was", "since"):
                kept = register.operators[0] if register.kind == "since" else register.operands[0]
                gate = Gate.counting([self.holds(kept, name)], 1, f"{name}_next")
                vectors.setdefault(_BITS, []).append((gate.name, gate))
            else:
                read: list[Signal] = [*self._controls(register, name), *word]
                vectors[f"counter{place}_reads"] = [(signal.name, signal) for signal in read]
        return vectors

    def layers(self) -> Iterator[Layer]:
        if not self._registers:
            yield Join((STATE,), NEXT_STATE, (0,), self.names)
            return
        count = sum(own.kind in ("was", "since") for own in self._registers)
        vectors, bits, picks = [_BITS] if count else [], iter(range(count)), []
        for place, (register, word) in enumerate(zip(self._registers, self._words, strict=True)):
            if register.kind in ("was", "since"):
                picks.append(next(bits))
                continue
            vector, upwards = f"counter{place}", register.kind != "within"
            names, start = tuple(bit.name for bit in word), 0 if upwards else register.limit
            yield Advance(f"{vector}_reads", vector, start, upwards, names)
            vectors.append(vector)
            picks += range(count, count := count + len(word))
        yield Join(tuple(vectors), NEXT_STATE, tuple(picks), self.names)

    def _operator(self, operator: Condition, rule: str) -> Literal:
        assert isinstance(operator, Temporal)
        if isinstance(operator, Was):
            return self._reaches(operator, 1)
        now = self.holds(operator.operand, rule)
        match operator:
            case Rise():
                return _all([now, self._reaches(operator, 1)], f"{rule}_edge")
            case OnDelay(_, steps):
                return _all([now, self._reaches(operator, steps)], f"{rule}_for_{steps}")
            case OffDelay(_, 0):
                return now
            case OffDelay(_, steps):
                left = self._registers[self._places[operator]].limit - steps + 1
                return _any([now, self._reaches(operator, left)], f"{rule}_within_{steps}")
            case Since(_, start):
                kept = _all([now, self._reaches(operator, 1)], f"{rule}_kept")
                return _any([self.holds(start, rule), kept], f"{rule}_since")
            case Tally(_, _, low, None):
                return self._tallied(operator, low, rule)
            case Tally(_, _, low, int(high)):
                ends = self._tallied(operator, low, rule), self._tallied(operator, high + 1, rule)
                return _all([ends[0], _not(ends[1])], f"{rule}_counted")
        raise AssertionError(operator)

    def _tallied(self, tally: Tally, least: int, rule: str) -> Literal:
        if least <= 0:
            return _TRUE
        name, counts = f"{rule}_counted_{least}", self.holds(tally.operand, rule)
        just_now = _all([counts, self._reaches(tally, least - 1)], f"{name}_now")
        enough = _any([self._reaches(tally, least), just_now], f"{name}_so_far")
        return _all([_not(self.holds(tally.reset, rule)), enough], name)

    def _reaches(self, operator: Temporal, least: int) -> Literal:
        """Whether the operator's register is at least so high."""
        if least <= 0:
            return _TRUE
        place = self._places[operator]
        word, name = self._words[place], self.stepping.registers[place].name
        if len(word) == 1 and least == 1:
            return Literal(word[0])
        if least == self._registers[place].limit:  # it is never higher, so its ones suffice
            return _all([Literal(x) for i, x in enumerate(word) if least >> i & 1], f"{name}_full")
        return Literal(Gate(((x, 1 << i) for i, x in enumerate(word)), least, f"{name}_ge_{least}"))

    def _controls(self, register: Register, name: str) -> tuple[Gate, Gate]:
        """When a counter starts again, and when else it moves."""
        first, operator = self.holds(register.operands[0], name), register.operators[0]
        if register.kind == "within":
            loads, moves = first, [self._reaches(operator, 1)]
        else:
            loads, moves = _not(first), [_not(self._reaches(operator, register.limit))]
            if register.kind == "count":
                loads, moves = self.holds(register.operands[1], name), [first, *moves]
        return (
            Gate.counting([loads], 1, f"{name}_starts"),
            Gate.counting(moves, len(moves), f"{name}_runs"),
        )

    def _name(self, register: Register) -> str:
        match register:
            case Register("was", (Name(name),)):
                return f"was_{name}"
            case Register("was", (Not(Name(name)),)):
                return f"was_not_{name}"
        rule = self._program.operators[register.operators[0]]
        is_alone = len(self._program.rules_for[rule.conclusions[0]]) == 1
        stem = rule.label if rule.label and not is_alone else rule.conclusions[0]
        return f"{stem}_{_ROLES[register.kind]}"


def _all(literals: list[Literal], name: str) -> Literal:
    return Literal(Gate.counting(literals, len(literals), name))


def _any(literals: list[Literal], name: str) -> Literal:
    return Literal(Gate.counting(literals, 1, name))


def _not(literal: Literal) -> Literal:
    return Literal(literal.signal, not literal.negated)
