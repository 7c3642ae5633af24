"""Comparing a closure core with its context, as sums of products.

An attribute is missing from the closure of x exactly if x lies inside some row that lacks it. So
the negation of each output is a sum with one product for each such row. However the gates are
shared or factored, multiplying them out gives about as many products, which SAT would not find.
"""

from collections import Counter
from functools import cache, reduce
from operator import or_

from hwnet.base import bits, progress
from hwnet.kinds.closure.checks.products import Products, Undecided, multiplied
from hwnet.kinds.closure.definition.context import Context
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Failure, Transfer
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.limits import Deadline

_ALWAYS: Products = frozenset([0])
_PRODUCTS_FOR_A_ROW = 8
_PRODUCTS_ALWAYS_ALLOWED = 5000


def compare_with_rows(
    graph: Graph, transfer: Transfer, context: Context, deadline: Deadline
) -> Failure | None:
    """Check each product against the closure, and that together they cover every row.

    None means that the core is right. Raises Undecided where the sums grow too large.
    """
    width, rows = len(transfer.x), set(context.row_masks)
    most = _PRODUCTS_ALWAYS_ALLOWED + _PRODUCTS_FOR_A_ROW * len(rows)
    missing = [literal ^ 1 for literal in transfer.answer]
    sums = _Expansion(graph, transfer.x, missing, most, deadline).sums()
    everything, everyone = bits.full_mask(width), bits.full_mask(len(context.objects))

    @cache
    def lacking(x: int) -> int:
        """The outputs that must be 0 on x. The last is `conflict`."""
        closed, conflict = (x, False) if x in rows else context.close(x)
        return (everything ^ closed) | (not conflict) << width

    @cache
    def objects_inside(product: int) -> int:
        columns = (context.column_masks[attribute] for attribute in bits.members(product))
        return everyone ^ reduce(or_, columns, 0)

    for output, (products, column) in enumerate(zip(sums, [*context.column_masks, 0], strict=True)):
        covered = column
        for product in products:
            deadline.check()
            # The largest x on which the product can be true. What that lacks, a smaller one lacks.
            x = everything & ~product
            if not lacking(x) >> output & 1:
                return Failure(ANSWER_IS_RIGHT, x)
            # One that only forbids attributes holds on all parts of a row that it holds on.
            if product <= everything:
                covered |= objects_inside(product)
        if covered != everyone:
            if max(products, default=0) > everything:
                raise Undecided
            return Failure(
                ANSWER_IS_RIGHT, context.row_masks[next(bits.members(everyone ^ covered))]
            )
    return None


class _Expansion:
    """Multiplies the gates below some roots out into sums of products.

    A product is a mask. With n variables, bit i stands for "variable i is 0" and bit n + i for
    "variable i is 1". Nested ANDs, or nested ORs, are flattened into one gate first.
    """

    def __init__(self, graph: Graph, x: Word, roots: Word, most: int, deadline: Deadline) -> None:
        self.gates, self.roots, self.most, self.deadline = graph.gates, roots, most, deadline
        cone = graph.cone(roots)
        others = {2 * node for node in cone if graph.is_variable(2 * node)}.difference(x)
        variables = [*x, *sorted(others)]
        self.count = len(variables)
        self.known: dict[int, Products] = {FALSE: frozenset(), TRUE: _ALWAYS}
        for place, variable in enumerate(variables):
            self.known[variable ^ 1] = frozenset([1 << place])
            self.known[variable] = frozenset([1 << self.count + place])
        self.users = Counter(operand >> 1 for node in cone for operand in self.gates[node] or ())
        self.users.update(root >> 1 for root in roots)

    def sums(self) -> list[Products]:
        parts: dict[int, Word] = {}
        waiting = list(self.roots)
        while waiting:
            literal = waiting.pop()
            if literal not in parts and literal not in self.known:
                parts[literal] = self._parts(literal)
                waiting += parts[literal]
        readers = Counter(part for listed in (self.roots, *parts.values()) for part in listed)
        with progress.task("multiplying out", len(parts)) as update:
            for done, literal in enumerate(sorted(parts)):
                self.deadline.check()
                operands = [self.known[part] for part in parts[literal]]
                self.known[literal] = (self._sum if literal & 1 else self._product)(operands)
                for part in parts[literal]:
                    readers[part] -= 1
                    if not readers[part]:
                        del self.known[part]
                if not done % 1024:
                    update(done)
        return [self.known[root] for root in self.roots]

    def _parts(self, literal: int) -> Word:
        """The operands of an AND or, for a negated one, of the OR that it equals."""
        leaves, waiting = [], list(self.gates[literal >> 1] or ())
        while waiting:
            operand = waiting.pop()
            gate = self.gates[operand >> 1]
            if gate and not operand & 1 and self.users[operand >> 1] == 1:
                waiting += gate
            else:
                leaves.append(operand ^ literal & 1)
        return leaves

    def _sum(self, operands: list[Products]) -> Products:
        products = frozenset[int]().union(*operands)
        if len(products) > self.most:
            raise Undecided
        return products

    def _product(self, operands: list[Products]) -> Products:
        products = _ALWAYS
        for operand in sorted(operands, key=len):
            products = multiplied(products, operand, self.most, self.deadline)
        return frozenset(product for product in products if not product & product >> self.count)
