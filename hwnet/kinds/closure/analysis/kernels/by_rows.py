"""Frames of few objects and many columns, which hold most concepts of a sparse lattice.

With at most 128 attributes an intent is two words, `low` and `high`. Such a frame is turned back
into rows, since a cover's intent is then the intersection of a few of them, and a small branch
needs no frames at all.
"""

from hwnet.kinds.closure.analysis.kernels.frames import (
    ATTRIBUTES,
    BRANCH_COUNT,
    BRANCHES,
    CELLS,
    COLUMNS,
    FEW_OBJECTS,
    INTENT,
    OBJECTS,
    part,
)
from hwnet.kinds.closure.analysis.kernels.primitives import (
    LANES,
    Pointer,
    Vector,
    bit_count,
    bits_below,
    counting_from,
    equal,
    halves_with,
    helper,
    highest_bit,
    if_zero,
    intersection,
    less,
    load,
    lowest_bit,
    offset,
    plus,
    shift_down,
    spread,
    store,
    store_chosen,
    store_halves,
    union,
    without,
)

MOST_BRANCH_OBJECTS = 8
"""A branch is walked in one go, so its 2^n concepts must fit what is left of a slice."""
KEY_SHARERS = 16
"""So many attributes in a row have one key, doubled for each, so that a product sums them."""

_WIDTH = 128
_FEWEST_COLUMNS = 32
"""Up to here, the columns are quicker."""

# What is kept of each concept on the way down a branch. It has fewer objects than the one before.
_EXTENT, _OPEN_LOW, _OPEN_HIGH, _LEVEL = range(4)

# The workspace. By attribute: its objects, and the same in half words.
_COLUMNS, _HALVES = 0, _WIDTH
# By object: its row, and that row's fingerprint.
_LOWS, _HIGHS, _FINGERPRINTS, _COVER_LOWS = (3 * _WIDTH // 2 + at * FEW_OBJECTS for at in range(4))
# The intents of a frame's covers, and the way down a branch.
_COVER_HIGHS, _PATH = _COVER_LOWS + _WIDTH, _COVER_LOWS + 2 * _WIDTH
WORKSPACE_WORDS = _PATH + _LEVEL * MOST_BRANCH_OBJECTS


@helper
def suits_rows(frame: Pointer, words: int) -> bool:
    return words <= 2 and frame[OBJECTS] <= FEW_OBJECTS and frame[COLUMNS] > _FEWEST_COLUMNS


@helper
def make_rows(frame: Pointer, words: int, space: Pointer, keys: Pointer) -> int:
    """Fills the workspace, and returns the mask of the objects that have any of the columns."""
    cells, attributes = part(frame, words, CELLS), part(frame, words, ATTRIBUTES)
    for start in range(0, _WIDTH, LANES):
        store(space, _COLUMNS + start, spread(0))
    objects = 0
    for column in range(frame[COLUMNS]):
        space[_COLUMNS + attributes[column]] = cells[column]
        objects |= cells[column]
    for start in range(0, _WIDTH, LANES):
        store_halves(space, _HALVES + start // 2, load(space, _COLUMNS + start))
    low, high = frame[INTENT], frame[INTENT + 1] if words > 1 else 0
    for row in range(highest_bit(objects) + 1):
        space[_LOWS + row] = low | halves_with(space, _HALVES, 1 << row)
        space[_HIGHS + row] = high | halves_with(space, _HALVES + _WIDTH // 4, 1 << row)
    for row in range(FEW_OBJECTS):
        space[_FINGERPRINTS + row] = _fingerprint(keys, space[_LOWS + row], space[_HIGHS + row])
    return objects


@helper
def _fingerprint(keys: Pointer, low: int, high: int) -> int:
    fingerprint, sharers = 0, (1 << KEY_SHARERS) - 1
    for start in range(0, 64, KEY_SHARERS):
        fingerprint += keys[start // KEY_SHARERS] * (shift_down(low, start) & sharers)
        fingerprint += keys[(64 + start) // KEY_SHARERS] * (shift_down(high, start) & sharers)
    return fingerprint


@helper
def _disjoint(lows: Vector, highs: Vector, other_lows: Vector, other_highs: Vector) -> int:
    shared = union(intersection(lows, other_lows), intersection(highs, other_highs))
    lanes: int = equal(shared, spread(0))
    return lanes


@helper
def covers_by_rows(
    frame: Pointer, words: int, earlier: int, covers: Pointer, space: Pointer, keys: Pointer
) -> int:
    """As `find_covers`, and leaves the frame's rows in the workspace."""
    row_count = highest_bit(make_rows(frame, words, space, keys)) + 1
    cells, attributes = part(frame, words, CELLS), part(frame, words, ATTRIBUTES)
    count, branches = frame[COLUMNS], part(frame, words, BRANCHES)
    old_lows, old_highs = spread(frame[INTENT]), spread(frame[INTENT + 1] if words > 1 else 0)
    degree = branch_count = 0
    for start in range(0, count, LANES):
        # For each column, what its objects share, and what any other object has.
        columns = load(cells, start)
        lows = highs = spread(-1)
        outside_lows = outside_highs = spread(0)
        for row in range(row_count):
            has_row = intersection(columns, spread(1 << row))
            row_low, row_high = spread(space[_LOWS + row]), spread(space[_HIGHS + row])
            lows = if_zero(has_row, lows, intersection(lows, row_low))
            highs = if_zero(has_row, highs, intersection(highs, row_high))
            outside_lows = if_zero(has_row, union(outside_lows, row_low), outside_lows)
            outside_highs = if_zero(has_row, union(outside_highs, row_high), outside_highs)
        new_lows, new_highs = without(lows, old_lows), without(highs, old_highs)
        own = load(attributes, start)
        before_lows, before_highs = bits_below(own), bits_below(plus(own, spread(-64)))
        numbers = counting_from(start)
        fresh = _disjoint(new_lows, new_highs, before_lows, before_highs)
        fresh &= less(numbers, spread(count))
        maximal = fresh & _disjoint(new_lows, new_highs, outside_lows, outside_highs)
        later = fresh & ~less(numbers, spread(earlier))
        store_chosen(lows, maximal, offset(space, _COVER_LOWS + degree))
        store_chosen(highs, maximal, offset(space, _COVER_HIGHS + degree))
        store_chosen(numbers, later, offset(branches, branch_count))
        degree, branch_count = degree + bit_count(maximal), branch_count + bit_count(later)
    frame[BRANCH_COUNT] = branch_count
    for cover in range(degree):
        covers[cover] = _fingerprint(keys, space[_COVER_LOWS + cover], space[_COVER_HIGHS + cover])
    return degree


@helper
def _split(space: Pointer, objects: int, left: int, right: int) -> tuple[int, int, int, int]:
    """Of some objects: what all in `left` share, and what any in `right` has."""
    shared_low = shared_high = -1
    any_low = any_high = 0
    while objects:
        row = lowest_bit(objects)
        low, high = space[_LOWS + row], space[_HIGHS + row]
        not_left, is_right = (left >> row & 1) - 1, -(right >> row & 1)
        shared_low, shared_high = shared_low & (low | not_left), shared_high & (high | not_left)
        any_low, any_high = any_low | low & is_right, any_high | high & is_right
        objects &= objects - 1
    return shared_low, shared_high, any_low, any_high


@helper
def _first(low: int, high: int) -> tuple[int, int]:
    """The set of just the first attribute, if there is one."""
    return low & -low, 0 if low else high & -high


@helper
def _covers_of_two(
    space: Pointer, extent: int, low: int, high: int, covers: Pointer
) -> tuple[int, int, int]:
    """As `_covers`, for the commonest extent: each row is a cover, if it adds an attribute."""
    own_low, own_high = _first(low, high)
    one, other = lowest_bit(extent), highest_bit(extent)
    swap = (one ^ other) * (space[_LOWS + one] & own_low | space[_HIGHS + one] & own_high == 0)
    one, other = one ^ swap, other ^ swap
    next_low, next_high = _first(low & space[_LOWS + other], high & space[_HIGHS + other])
    covers[0], covers[1] = space[_FINGERPRINTS + one], space[_FINGERPRINTS + other]
    degree = (low | high != 0) + (next_low | next_high != 0)
    return degree, own_low | next_low, own_high | next_high


@helper
def _covers(
    space: Pointer,
    keys: Pointer,
    extent: int,
    low: int,
    high: int,
    min_support: int,
    covers: Pointer,
) -> tuple[int, int, int]:
    """Given the attributes that divide an extent: its number of covers, and the fresh ones."""
    degree = fresh_low = fresh_high = 0
    while low | high:
        own_low, own_high = _first(low, high)
        objects = space[_COLUMNS + lowest_bit(own_low | own_high) + 64 * (low == 0)] & extent
        cover_low, cover_high, outside_low, outside_high = _split(space, extent, objects, ~objects)
        low, high = low & outside_low, high & outside_high
        if bit_count(objects) >= min_support:
            fresh_low, fresh_high = fresh_low | own_low, fresh_high | own_high
            covers[degree] = _fingerprint(keys, cover_low, cover_high)
            degree += (cover_low & low | cover_high & high) == 0
    return degree, fresh_low, fresh_high


@helper
def walk_branch(
    space: Pointer,
    keys: Pointer,
    words: int,
    attribute: int,
    min_support: int,
    bottom_fingerprint: int,
    intents: Pointer,
    fingerprints: Pointer,
    degrees: Pointer,
    covers: Pointer,
) -> tuple[int, int]:
    """Writes all concepts of the attribute's branch in order, with their covers. Counts both."""
    extent = space[_COLUMNS + attribute]
    depth = number = cover_count = 0
    while True:
        intent_low, intent_high, low, high = _split(space, extent, -1, -1)
        # An intent of one word gets its low half last.
        intents[number * words + words - 1], intents[number * words] = intent_high, intent_low
        fingerprints[number] = fingerprint = _fingerprint(keys, intent_low, intent_high)

        low, high, own_covers = low ^ intent_low, high ^ intent_high, offset(covers, cover_count)
        if bit_count(extent) == 2 and min_support <= 1:
            degree, low, high = _covers_of_two(space, extent, low, high, own_covers)
        else:
            degree, low, high = _covers(space, keys, extent, low, high, min_support, own_covers)
        if degree == 0 and min_support == 0 and fingerprint != bottom_fingerprint:
            own_covers[0], degree = bottom_fingerprint, 1
        degrees[number] = degree
        number, cover_count = number + 1, cover_count + degree

        later, is_high = -1 << (attribute & 63), -(attribute >> 6)
        level = offset(space, _PATH + depth * _LEVEL)
        level[_EXTENT] = extent
        level[_OPEN_LOW], level[_OPEN_HIGH] = low & later & ~is_high, high & (later | ~is_high)
        while level[_OPEN_LOW] | level[_OPEN_HIGH] == 0:
            if depth == 0:
                return number, cover_count
            depth, level = depth - 1, offset(level, -_LEVEL)
        half = level[_OPEN_HIGH] != 0
        attribute = highest_bit(level[_OPEN_LOW + half])
        level[_OPEN_LOW + half] ^= 1 << attribute
        attribute, depth = attribute + 64 * half, depth + 1
        extent = level[_EXTENT] & space[_COLUMNS + attribute]
