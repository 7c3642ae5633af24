"""The inner loops of backfitting, on comparisons packed 64 to a word.

A member is its `inputs`, which are indices of comparisons, and its truth table: bit c of that word
says whether it fires where input k has the value of bit k of c. Words are signed, because numba
turns mixed signs into floats.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Array = Any

_WORDS_AT_ONCE = 64


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    options = {"error_model": "numpy", "nogil": True}
    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        compiled = numba.njit(function, **options)
    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def _add_where(_: Any, sums: Any, start: Any, word: Any, value: Any) -> Any:
    """`sums[start + i] += value` for each set bit i of the word, in a few masked vector adds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, first, mask, addend = arguments
        floats, index = ir.VectorType(ir.FloatType(), 64), ir.IntType(32)
        data = context.make_array(signature.args[0])(context, builder, array).data
        place = builder.bitcast(builder.gep(data, [first]), floats.as_pointer())
        single = builder.insert_element(floats(ir.Undefined), addend, index(0))
        spread = builder.shuffle_vector(single, single, ir.VectorType(index, 64)([0] * 64))
        before = builder.load(place, align=4)
        flags = builder.bitcast(mask, ir.VectorType(ir.IntType(1), 64))
        builder.store(builder.select(flags, builder.fadd(before, spread), before), place, align=4)

    return types.void(sums, types.int64, types.int64, types.float32), emit


@_compiled
def count_votes(planes: Array, inputs: Array, tables: Array, votes: Array) -> None:
    """For each row, how many members fire. `planes` has the rows' bits for each comparison."""
    size = inputs.shape[1]
    branches = np.empty((1 << size, _WORDS_AT_ONCE), np.int64)
    votes[:] = 0
    for first in range(0, planes.shape[1], _WORDS_AT_ONCE):
        words = min(_WORDS_AT_ONCE, planes.shape[1] - first)
        for member in range(len(tables)):
            for cell in range(1 << size):
                branches[cell] = -(tables[member] >> cell & 1)
            for k in range(size - 1, -1, -1):
                selects = planes[inputs[member, k], first : first + words]
                for cell in range(1 << k):
                    low, high = branches[cell], branches[cell + (1 << k)]
                    for word in range(words):
                        low[word] ^= (low[word] ^ high[word]) & selects[word]
            for word in range(words):
                _add_where(votes, (first + word) * 64, branches[0, word], np.float32(1))


@_compiled
def refit(
    rows: Array,
    odds: Array,
    wanted: Array,
    weights: Array,
    inputs: Array,
    tables: Array,
    turns: Array,
    step: float,
    uses: Array,
    prices: Array,
) -> None:
    """Let members of one class, in turn, swap one input and take their best truth table.

    `odds` are each row's odds for the class, and a vote multiplies them by `exp(step)`. A turn is
    a member and the input that it must give up, or -1 to leave that to it. A comparison that no
    member `uses` must earn its price.
    """
    count, size = len(rows), inputs.shape[1]
    cells = np.empty(count, np.uint8)
    pulls = np.empty(count, np.float32)
    sums = np.empty((1 << size, rows.shape[1] * 64), np.float32)
    totals = np.empty(1 << size, np.float32)
    one, up, half_up = np.float32(1), np.float32(np.exp(step)), np.float32(np.exp(step / 2))
    down = one / up
    for member, forced in turns:
        cells[:] = 0
        for k in range(size):
            word, bit = inputs[member, k] >> 6, inputs[member, k] & 63
            for row in range(count):
                cells[row] |= (rows[row, word] >> bit & 1) << k
        table = tables[member]
        for row in range(count):
            odds[row] *= down if table >> cells[row] & 1 else one
            # The gradient half way is all but the exact gain of a whole vote.
            halfway = odds[row] * half_up
            pulls[row] = weights[row] * (wanted[row] - halfway / (one + halfway))
        _histogram(rows, cells, pulls, sums, totals)
        k, chosen = _best_swap(sums, totals, inputs[member], forced, uses, prices)
        uses[inputs[member, k]] -= 1
        uses[chosen] += 1
        inputs[member, k] = chosen
        table = 0
        for low in range(1 << size):
            if not low >> k & 1:
                high = low | 1 << k
                where_true = sums[low, chosen] + sums[high, chosen]
                table |= np.int64(where_true > 0) << high
                table |= np.int64(totals[low] + totals[high] > where_true) << low
        tables[member] = table
        word, bit = chosen >> 6, chosen & 63
        for row in range(count):
            cell = cells[row] & ~(1 << k) | (rows[row, word] >> bit & 1) << k
            odds[row] *= up if table >> cell & 1 else one


@_compiled
def _histogram(rows: Array, cells: Array, pulls: Array, sums: Array, totals: Array) -> None:
    """The pulls in each cell: in all, and where each comparison holds."""
    # In the order of their cells, the rows add to sums that are in the fastest cache.
    starts = np.zeros(len(totals) + 1, np.int64)
    for cell in cells:
        starts[cell + 1] += 1
    for cell in range(len(totals)):
        starts[cell + 1] += starts[cell]
    order = np.empty(len(rows), np.uint32)
    for row in range(len(rows)):
        order[starts[cells[row]]] = row
        starts[cells[row]] += 1
    sums[:] = 0
    totals[:] = 0
    for turn in order:
        cell, pull = np.int64(cells[turn]), pulls[turn]
        totals[cell] += pull
        for word in range(rows.shape[1]):
            _add_where(sums, cell * sums.shape[1] + word * 64, rows[turn, word], pull)


@_compiled
def _best_swap(
    sums: Array, totals: Array, inputs: Array, forced: int, uses: Array, prices: Array
) -> tuple[int, int]:
    """Which input to replace, and by what. The best table fires on the cells that pull upwards."""
    gains = np.empty(len(prices), np.float32)
    zero = np.float32(0)
    best, best_input, best_comparison = -np.inf, 0, inputs[0]
    for k in range(len(inputs)):
        if forced >= 0 and k != forced:
            continue
        gains[:] = 0
        for cell in range(len(totals)):
            if not cell >> k & 1:
                low, high = sums[cell], sums[cell | 1 << k]
                total = totals[cell] + totals[cell | 1 << k]
                for comparison in range(len(gains)):
                    where_true = low[comparison] + high[comparison]
                    gains[comparison] += max(where_true, zero) + max(total - where_true, zero)
        old = inputs[k]
        refund = prices[old] if uses[old] == 1 else zero
        for comparison in range(len(gains)):
            if comparison == old:
                gain = -np.inf if forced >= 0 else gains[old]
            else:
                gain = (
                    gains[comparison] + refund - (zero if uses[comparison] else prices[comparison])
                )
            if gain > best:
                best, best_input, best_comparison = gain, k, comparison
    return best_input, best_comparison
