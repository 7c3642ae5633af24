"""The bits and counters in which operators of time remember, each as small as it can be."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple, assert_never

from hwnet.kinds.logic.definition.conditions import (
    Condition,
    Not,
    OffDelay,
    OnDelay,
    Rise,
    Since,
    Tally,
    Temporal,
    Was,
    horizon,
)

_Key = tuple[Literal["was", "since", "for", "within", "count"], tuple[Condition, ...]]


class Register(NamedTuple):
    """It is 0 before step 0, and never above its limit. With the operands A and B, it becomes:

    was     A. `rise A` reads the register of `was not A`, and `fall A` that of `was A`
    since   whether `A since B` holds
    for     one more with A, and else 0. `A for T` is A, with the register at T or more
    within  the limit with A, and else one less. `A within T` is A, or the register above limit - T
    count   0 with B, and else one more with A. Comparisons read this new value
    """

    kind: Literal["was", "since", "for", "within", "count"]
    operands: tuple[Condition, ...]
    limit: int
    operators: tuple[Temporal, ...]

    @property
    def width(self) -> int:
        return self.limit.bit_length()


def registers_of(operators: Iterable[Temporal]) -> list[Register]:
    """In the order of first use. An operator with nothing to remember, as `A for 0`, has none."""
    sharing: dict[_Key, list[Temporal]] = defaultdict(list)
    for operator in dict.fromkeys(operators):
        if horizon(operator) > 0:
            sharing[_key(operator)].append(operator)
    return [
        Register(*key, max(map(horizon, users)), tuple(users)) for key, users in sharing.items()
    ]


def _key(operator: Temporal) -> _Key:
    match operator:
        case Was(operand) | Rise(Not(operand)):
            return "was", (operand,)
        case Rise(operand):
            return "was", (Not(operand),)
        case Since(operand, start):
            return "since", (operand, start)
        case OnDelay(operand):
            return "for", (operand,)
        case OffDelay(operand):
            return "within", (operand,)
        case Tally(operand, reset):
            return "count", (operand, reset)
        case _:
            assert_never(operator)
