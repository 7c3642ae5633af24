"""The antichain neuron on a frame: its maximal columns are the extents of the lower covers.

A column is fresh if it lies inside no earlier one. Only a fresh column can stand for a cover, and
only a fresh one after the column that led to this frame is a branch (Kuznetsov's Close-by-One).
A cover is reported by its fingerprint: the sum of a random key for each attribute of its intent.
"""

from hwnet.kinds.closure.analysis.kernels.frames import (
    BRANCH_COUNT,
    BRANCHES,
    CELLS,
    COLUMNS,
    FINGERPRINT,
    KEYS,
    line_count_of,
    lines_of,
    padded,
    part,
)
from hwnet.kinds.closure.analysis.kernels.primitives import (
    LANES,
    Pointer,
    bit_count,
    equal,
    helper,
    if_zero,
    load,
    lowest_bit,
    offset,
    plus,
    shift_down,
    spread,
    total,
    union,
    without,
)

_MOST_CELLS_FOR_LEARNING = 4096
"""What fits the first-level cache. Larger frames are better served by tests that stop early."""


@helper
def find_covers(frame: Pointer, words: int, earlier: int, covers: Pointer, scratch: Pointer) -> int:
    """Lists the frame's branches, and writes and counts the fingerprints of its covers."""
    if line_count_of(frame) * frame[COLUMNS] <= _MOST_CELLS_FOR_LEARNING:
        degree = _by_learning(frame, words, earlier, covers, scratch)
    else:
        degree = _by_refuting(frame, words, earlier, covers, scratch)
    return degree


@helper
def _by_learning(frame: Pointer, words: int, earlier: int, covers: Pointer, fresh: Pointer) -> int:
    """Learns each fresh column in turn: its dendrite tests all the others, eight at a time."""
    count, stride = frame[COLUMNS], padded(frame[COLUMNS])
    keys, branches = part(frame, words, KEYS), part(frame, words, BRANCHES)
    cells, end = part(frame, words, CELLS), line_count_of(frame) * stride
    degree = branch_count = 0
    for block in range(0, count, 64):
        fresh[block >> 6] = shift_down(-1, max(0, block + 64 - count))
    for own_block in range(0, count, 64):
        while fresh[own_block >> 6]:
            column = own_block + lowest_bit(fresh[own_block >> 6])
            key_sum, larger = spread(0), 0
            for block in range(own_block, count, 64):
                inside = around = 0  # the columns that it contains, and that contain it
                for start in range(block, min(block + 64, count), LANES):
                    own, others = spread(cells[column]), load(cells, start)
                    missing, extra = without(own, others), without(others, own)
                    place = stride
                    while place < end:
                        own, others = spread(cells[place + column]), load(cells, place + start)
                        missing = union(missing, without(own, others))
                        extra = union(extra, without(others, own))
                        place += stride
                    key_sum = if_zero(missing, plus(key_sum, load(keys, start)), key_sum)
                    around |= equal(missing, spread(0)) << (start - block)
                    inside |= equal(extra, spread(0)) << (start - block)
                fresh[block >> 6] &= ~inside
                larger |= around & ~inside
            # Writing always and counting sometimes spares the processor a guess.
            covers[degree] = frame[FINGERPRINT] + total(key_sum)
            degree += larger == 0
            branches[branch_count] = column
            branch_count += column >= earlier
    frame[BRANCH_COUNT] = branch_count
    return degree


@helper
def _by_refuting(
    frame: Pointer, words: int, earlier: int, covers: Pointer, scratch: Pointer
) -> int:
    """Looks at only as many lines as it takes to see that a column is not inside others."""
    count, stride = frame[COLUMNS], padded(frame[COLUMNS])
    keys, branches = part(frame, words, KEYS), part(frame, words, BRANCHES)
    cells, supports, places = part(frame, words, CELLS), scratch, offset(scratch, stride)
    for column in range(count):
        supports[column] = 0
    for line in range(line_count_of(frame)):
        for column in range(count):
            supports[column] += bit_count(cells[line * stride + column])
    degree = branch_count = 0
    for column in range(count):
        line_count, _ = lines_of(cells, stride, line_count_of(frame), column, places)
        key_sum, is_maximal, is_fresh = 0, True, True
        for start in range(0, count, LANES):
            around = (1 << LANES) - 1
            for line in range(line_count):
                own = spread(cells[places[line] + column])
                around &= equal(without(own, load(cells, places[line] + start)), spread(0))
                if not around:
                    break
            while around:
                other = start + lowest_bit(around)
                around &= around - 1
                key_sum += keys[other]
                is_maximal &= supports[other] == supports[column]
                is_fresh &= other >= column
            if not is_fresh:
                break
        covers[degree] = frame[FINGERPRINT] + key_sum
        degree += is_fresh and is_maximal
        branches[branch_count] = column
        branch_count += is_fresh and column >= earlier
    frame[BRANCH_COUNT] = branch_count
    return degree
