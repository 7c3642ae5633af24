"""A model whose tensors hold the fields of a query and of an answer."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple, Self

import numpy as np

from hwnet.base.signature import Field, Type
from hwnet.verification.onnx.operators import range_of
from hwnet.verification.onnx.reading import outputs_of, row_of
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Claim, Transfer
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.numbers import Arithmetic
from hwnet.verification.proof.prover import Prover

_INT64 = range_of(np.dtype(np.int64))


class Slot(NamedTuple):
    """A tensor that holds the next bits. It is bool if it has no `type`, and else int64."""

    name: str
    type: Type | None = None
    row_shape: tuple[int, ...] = ()

    @classmethod
    def of(cls, field: Field) -> Self:
        return cls(field.name, None if field.type == Type() else field.type)


def transfer_of(
    content: bytes, prover: Prover, inputs: Sequence[Slot], outputs: Sequence[Slot]
) -> tuple[Transfer, list[Claim]]:
    """With the claims that each output fits its field. An int64 holds the bits of a u64."""
    arithmetic, feeds = Arithmetic(prover.graph, prover.deadline), {}
    x: Word = []
    for slot in inputs:
        kind = slot.type or Type()
        words = [prover.graph.variables(kind.width) for _ in range(prod(slot.row_shape))]
        x += (bit for word in words for bit in word)
        numbers = [arithmetic.wrapped(arithmetic.of_word(w, kind.signed), _INT64) for w in words]
        feeds[slot.name] = row_of(numbers, np.int64 if slot.type else np.bool_, slot.row_shape)
    if any(slot.type and slot.type.width < _INT64.width for slot in inputs):
        prover.assumptions.append("each input of the ONNX file is a value of its field's type")

    results = outputs_of(content, arithmetic, feeds, {s.name: s.row_shape for s in outputs})
    answer, claims = [], []
    for slot in outputs:
        kind = slot.type or Type()
        held = _INT64 if kind.width == _INT64.width else kind
        for number in results[slot.name]:
            answer += arithmetic.word(number, kind.width)
            outside = arithmetic.outside(number, held.low, held.high)
            claims.append(Claim(ANSWER_IS_RIGHT, (outside,), x))
    return Transfer(x, answer), claims
