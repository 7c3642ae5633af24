"""What a proof is made of."""

from typing import NamedTuple

from hwnet.verification.proof.graph import Word

Impossible = tuple[int, ...]
"""Literals that are never all true."""


class Claim(NamedTuple):
    """It holds if no values of the variables make all literals of `violation` true.

    Where some do, the value of `query` is an input worth replaying.
    """

    statement: str
    violation: Impossible
    query: Word


class Failure(NamedTuple):
    statement: str
    query: int


class Transfer(NamedTuple):
    """The answer that the core gives to the variables `x`: its output fields, end to end."""

    x: Word
    answer: Word


ANSWER_IS_RIGHT = "the answer equals the source's"


def miter_claims(transfer: Transfer, right: Word) -> list[Claim]:
    """That no bit of the answer is 1 where the right one is 0, or the other way round."""
    return [
        Claim(ANSWER_IS_RIGHT, (got ^ flip, wanted ^ flip ^ 1), transfer.x)
        for got, wanted in zip(transfer.answer, right, strict=True)
        if got != wanted
        for flip in (0, 1)
    ]
