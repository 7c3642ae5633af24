"""Multiplying sums of products, without the products that a smaller one absorbs."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

from hwnet.base import bits
from hwnet.verification.proof.limits import Deadline

Products = frozenset[int]
"""A product is a mask of the literals that it needs."""

_TRIES_FOR_A_PRODUCT = 64


class Undecided(Exception):
    """The logic does not multiply out to a sum of about the expected size."""


def multiplied(first: Products, second: Products, most: int, deadline: Deadline) -> Products:
    if not (len(first) > 1 and len(second) > 1 and _support(first) & _support(second)):
        if len(first) * len(second) > most:
            raise Undecided
        return frozenset(a | b for a in first for b in second)

    # A factor often repeats a part of the other. Grouped by the rest, that shows without a search.
    narrow, wide = sorted((first, second), key=lambda products: _support(products).bit_count())
    shared = _support(narrow)
    groups = defaultdict(set)
    for product in wide:
        groups[product & ~shared].add(product & shared)
    kept = _Absorbing(rest | b for rest, parts in groups.items() for b in parts & narrow)
    tries = _TRIES_FOR_A_PRODUCT * most
    for rest in sorted(groups, key=int.bit_count):
        deadline.check()
        candidates: set[int] = set()
        for b in narrow - groups[rest]:
            tries -= 1
            if not kept.absorbs(rest | b):
                candidates.update(rest | b | a for a in groups[rest])
                tries -= len(groups[rest])
            if tries < 0:
                raise Undecided
        for product in sorted(candidates, key=int.bit_count):
            if not kept.absorbs(product):
                kept.add(product)
            if len(kept.products) > most:
                raise Undecided
    return frozenset(kept.products)


def _support(products: Products) -> int:
    return reduce(or_, products, 0)


class _Absorbing:
    """Products with an index: for each literal, the mask of the products that need it."""

    def __init__(self, products: Iterable[int]) -> None:
        self.products = list(products)
        self._support = reduce(or_, self.products, 0)
        width = self._support.bit_length()
        columns = bits.to_masks(bits.transpose(bits.from_masks(self.products, width), width))
        self._needing = defaultdict(int, enumerate(columns))

    def add(self, product: int) -> None:
        for literal in bits.members(product):
            self._needing[literal] |= 1 << len(self.products)
        self._support |= product
        self.products.append(product)

    def absorbs(self, product: int) -> bool:
        needing_more = 0
        for literal in bits.members(self._support & ~product):
            needing_more |= self._needing[literal]
        return needing_more.bit_count() < len(self.products)
