"""The inner loops of backfitting, on comparisons packed 64 to a word.

A member is its `inputs`, which are indices of comparisons, and its truth table: bit c of that word
says whether it fires where input k has the value of bit k of c. Words are signed, because numba
turns mixed signs into floats.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from hwnet.base.bits import Integers
from hwnet.kinds.classifier.training.rows import Floats

Counts = NDArray[np.int16]

WORDS_IN_A_BLOCK = 4
"""A row has whole blocks of words."""
_WORDS_AT_ONCE = 64
_USUAL_PULL = 128
_LARGEST_SUM = 2**15 - 1


_Kernel = TypeVar("_Kernel", bound=Callable[..., object])


def kernel(function: _Kernel) -> _Kernel:
    options = {"error_model": "numpy", "nogil": True, "fastmath": {"reassoc", "nsz"}}
    compiled: _Kernel
    try:
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        compiled = numba.njit(function, **options)
    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def _add_where(_: object, sums: object, start: object, word: object, value: object) -> object:
    """`sums[start + i] += value` for each set bit i of the word, in a few masked vector adds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, first, mask, addend = arguments
        shorts, index = ir.VectorType(ir.IntType(16), 64), ir.IntType(32)
        data = context.make_array(signature.args[0])(context, builder, array).data
        place = builder.bitcast(builder.gep(data, [first]), shorts.as_pointer())
        single = builder.insert_element(shorts(ir.Undefined), addend, index(0))
        spread = builder.shuffle_vector(single, single, ir.VectorType(index, 64)([0] * 64))
        flags = builder.bitcast(mask, ir.VectorType(ir.IntType(1), 64))
        added = builder.and_(builder.sext(flags, shorts), spread)
        builder.store(builder.add(builder.load(place, align=2), added), place, align=2)

    return types.void(sums, types.int64, types.int64, types.int16), emit


@intrinsic  # type: ignore[untyped-decorator]
def _add_block(
    _: object, sums: object, rows: object, row: object, word: object, value: object
) -> object:
    """As `_add_where` for four words of a row, and twice as fast, as sums stand at `_place`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shorts, index = ir.VectorType(ir.IntType(16), 16), ir.IntType(64)
        totals, bits = (
            context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 1)
        )
        row, word, addend = arguments[2:]
        first = builder.add(builder.mul(row, builder.extract_value(bits.shape, 1)), word)
        block = builder.bitcast(builder.gep(bits.data, [first]), shorts.as_pointer())
        lanes = builder.load(block, align=8)
        start = builder.gep(totals.data, [builder.mul(word, index(64))])
        single = builder.insert_element(shorts(ir.Undefined), addend, index(0))
        spread = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), 16)([0] * 16))
        for bit in range(16):
            place = builder.gep(builder.bitcast(start, shorts.as_pointer()), [index(bit)])
            mask = builder.ashr(builder.shl(lanes, shorts([15 - bit] * 16)), shorts([15] * 16))
            added = builder.add(builder.load(place, align=2), builder.and_(mask, spread))
            builder.store(added, place, align=2)

    return types.void(sums, rows, types.int64, types.int64, types.int16), emit


@kernel
def _place(comparison: int) -> int:
    """Each block of 256 sums is a square of 16 by 16, transposed."""
    return comparison & ~255 | (comparison & 15) << 4 | comparison >> 4 & 15


@kernel
def transposed(bits: Integers) -> Integers:
    """From words of each row's comparisons to planes: words of each comparison's rows."""
    planes = np.empty((64 * bits.shape[1], (len(bits) + 63) // 64), np.int64)
    square = np.empty(64, np.int64)
    for block in range(planes.shape[1]):
        for word in range(bits.shape[1]):
            for row in range(64):
                square[row] = bits[64 * block + row, word] if 64 * block + row < len(bits) else 0
            half, mask = 32, 2**32 - 1
            while half:
                for start in range(0, 64, 2 * half):
                    for low in range(start, start + half):
                        swapped = (square[low] >> half ^ square[low + half]) & mask
                        square[low] ^= swapped << half
                        square[low + half] ^= swapped
                half >>= 1
                mask ^= mask << half
            for bit in range(64):
                planes[64 * word + bit, block] = square[bit]
    return planes


@kernel
def count_votes(planes: Integers, inputs: Integers, tables: Integers, votes: Counts) -> None:
    """For each row, how many members fire. `planes` has the rows' bits for each comparison."""
    size = inputs.shape[1]
    branches = np.empty((1 << size - 1, _WORDS_AT_ONCE), np.int64)
    votes[:] = 0
    for first in range(0, planes.shape[1], _WORDS_AT_ONCE):
        words = min(_WORDS_AT_ONCE, planes.shape[1] - first)
        for member in range(len(tables)):
            selects = planes[inputs[member, size - 1], first : first + words]
            for cell in range(1 << size - 1):
                if_0 = -(tables[member] >> cell & 1)
                differs = if_0 ^ -(tables[member] >> (cell | 1 << size - 1) & 1)
                for word in range(words):
                    branches[cell, word] = if_0 ^ differs & selects[word]
            for k in range(size - 2, -1, -1):
                selects = planes[inputs[member, k], first : first + words]
                for cell in range(1 << k):
                    low, high = branches[cell], branches[cell + (1 << k)]
                    for word in range(words):
                        low[word] ^= (low[word] ^ high[word]) & selects[word]
            for word in range(words):
                _add_where(votes, (first + word) * 64, branches[0, word], np.int16(1))


@kernel
def refit(
    rows: Integers,
    odds: Floats,
    wanted: Floats,
    weights: Floats,
    step: float,
    inputs: Integers,
    tables: Integers,
    turns: Integers,
    uses: Integers,
    prices: Floats,
) -> None:
    """Let members of one sum, in turn, swap one input and take their best truth table.

    `odds`, `wanted`, `weights` and `step` are the loss's, and only `_pulls` and `_cast` read them.
    A turn is a member and the input that it must give up, or -1 to leave that to it. A comparison
    that no member `uses` must earn its price.
    """
    size, planes = inputs.shape[1], transposed(rows)
    # Comparison 0 stands for no input. The histogram has it in every row, to count them all.
    rows[:, 0] |= 1
    cells = np.empty(64 * planes.shape[1], np.int16)
    pulls = np.empty(len(rows), np.float32)
    sums = np.empty((1 << size, rows.shape[1] * 64), np.float32)
    totals = np.empty(1 << size, np.float32)
    for member, forced in turns:
        _find_cells(planes, inputs[member], cells)
        _cast(odds, tables[member], cells, -step)
        _pulls(odds, wanted, weights, step, pulls)
        _histogram(rows, cells, pulls, sums, totals)
        k, chosen = _best_swap(sums, totals, inputs[member], forced, uses, prices)
        uses[inputs[member, k]] -= 1
        uses[chosen] += 1
        inputs[member, k] = chosen
        table = 0
        for low in range(1 << size):
            if not low >> k & 1:
                high = low | 1 << k
                where_true = sums[low, _place(chosen)] + sums[high, _place(chosen)]
                table |= int(where_true > 0) << high
                table |= int(totals[low] + totals[high] > where_true) << low
        tables[member] = table
        _find_cells(planes, inputs[member], cells)
        _cast(odds, tables[member], cells, step)


@kernel
def _cast(odds: Floats, table: int, cells: Counts, step: float) -> None:
    """A vote multiplies the odds by `exp(step)`."""
    factor = np.float32(np.exp(step))
    for row in range(len(odds)):
        odds[row] *= factor if table >> (cells[row] & 63) & 1 else np.float32(1)


@kernel
def _pulls(odds: Floats, wanted: Floats, weights: Floats, step: float, pulls: Floats) -> None:
    """What a vote would gain on each row. The gradient half way is all but that exact gain."""
    half_up = np.float32(np.exp(step / 2))
    for row in range(len(odds)):
        halfway = odds[row] * half_up
        pulls[row] = weights[row] * (wanted[row] - halfway / (np.float32(1) + halfway))


@kernel
def _find_cells(planes: Integers, inputs: Integers, cells: Counts) -> None:
    cells[:] = 0
    for k in range(len(inputs)):
        for word in range(planes.shape[1]):
            _add_where(cells, 64 * word, planes[inputs[k], word], np.int16(1 << k))


@kernel
def _histogram(rows: Integers, cells: Counts, pulls: Floats, sums: Floats, totals: Floats) -> None:
    """The pulls in each cell: in all, and where each comparison holds.

    They are added as short integers, of which a vector holds twice as many as of floats.
    """
    mean = np.float32(1e-20)
    for row in range(len(rows)):
        mean += abs(pulls[row])
    scale = np.float32(_USUAL_PULL * len(rows) / mean)
    # In the order of their cells, the rows add to sums that are in the fastest cache.
    ends = np.zeros(len(totals) + 1, np.uint32)
    for row in range(len(rows)):
        ends[np.uint32(cells[row] + 1)] += 1
    for cell in range(len(totals)):
        ends[cell + 1] += ends[cell]
    order = np.empty(len(rows), np.uint32)
    for row in range(len(rows)):
        own = np.uint32(cells[row])
        order[ends[own]] = row
        ends[own] += 1
    short = np.empty(sums.shape[1], np.int16)
    unit, place = np.float32(1) / scale, 0
    sums[:] = 0
    for cell in range(len(totals)):
        while place < ends[cell]:
            short[:] = 0
            room = _LARGEST_SUM
            while place < ends[cell]:
                drawn = order[np.uint32(place)]
                pull = int(min(max(np.rint(pulls[drawn] * scale), -_LARGEST_SUM), _LARGEST_SUM))
                room -= abs(pull)
                if room < 0:
                    break
                for word in range(0, rows.shape[1], WORDS_IN_A_BLOCK):
                    _add_block(short, rows, drawn, word, np.int16(pull))
                place += 1
            for comparison in range(len(short)):
                sums[cell, comparison] += np.float32(short[comparison]) * unit
        totals[cell], sums[cell, 0] = sums[cell, 0], 0


@kernel
def _best_swap(
    sums: Floats, totals: Floats, inputs: Integers, forced: int, uses: Integers, prices: Floats
) -> tuple[int, int]:
    """Which input to replace, and by what. The best table fires on the cells that pull upwards."""
    gains = np.empty(sums.shape[1], np.float32)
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
        for comparison in range(len(prices)):
            gain = gains[np.uint32(_place(comparison))]
            if comparison != old:
                gain += refund - (zero if uses[comparison] else prices[comparison])
            elif forced >= 0:
                continue
            if gain > best:
                best, best_input, best_comparison = gain, k, comparison
    return best_input, best_comparison
