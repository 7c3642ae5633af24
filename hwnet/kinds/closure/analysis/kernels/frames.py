"""A concept's frame: the columns that divide its extent, with that extent's objects alone.

A frame is a run of words: a header, the intent, three lists with an entry for each column, and the
cells, a line for every 64 objects. Lists and lines are padded to whole vectors (the stride), lines
with zeros. `words` is the length of an intent.
"""

from hwnet.kinds.closure.analysis.kernels.primitives import (
    LANES,
    Pointer,
    Vector,
    bit_count,
    counting_from,
    equal,
    helper,
    intersection,
    less,
    load,
    lowest_bit,
    offset,
    plus,
    shared_bits,
    shift_down,
    spread,
    squeeze,
    store,
    store_chosen,
)

# The header. LENGTH is that of the whole frame, and PARENT the distance back to the one before.
LENGTH, PARENT, COLUMNS, OBJECTS, BRANCH_COUNT, FINGERPRINT, INTENT = range(7)
# The lists. BRANCHES holds the columns that the walk has yet to follow.
ATTRIBUTES, KEYS, BRANCHES, CELLS = range(4)

FEW_OBJECTS = 32
"""So few objects always stand in the low half of their line."""


@helper
def line_count_of(frame: Pointer) -> int:
    objects: int = frame[OBJECTS]
    return (objects + 63) >> 6


@helper
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@helper
def part(frame: Pointer, words: int, which: int) -> Pointer:
    return offset(frame, padded(INTENT + words) + which * padded(frame[COLUMNS]))


@helper
def lines_of(
    cells: Pointer, stride: int, lines: int, column: int, places: Pointer
) -> tuple[int, int]:
    """Lists where the lines start in which the column has objects. Counts both."""
    line_count = object_count = 0
    for line in range(lines):
        places[line_count] = line * stride
        line_count += cells[line * stride + column] != 0
        object_count += bit_count(cells[line * stride + column])
    return line_count, object_count


@helper
def project(
    parent: Pointer, branch: int, child: Pointer, words: int, min_support: int, scratch: Pointer
) -> int:
    """Builds the frame of a branch. Returns how many of its columns come before the branch's.

    Columns that are full there join the intent, and those below `min_support` are dropped. Up to a
    vector's length of words after the frame is spoilt.
    """
    columns, stride = parent[COLUMNS], padded(parent[COLUMNS])
    attributes, keys = part(parent, words, ATTRIBUTES), part(parent, words, KEYS)
    cells = part(parent, words, CELLS)
    kept, sources, places = scratch, offset(scratch, stride), offset(scratch, 2 * stride + LANES)
    line_count, size = 1, bit_count(cells[branch])
    places[0] = 0
    if parent[OBJECTS] > 64:
        line_count, size = lines_of(cells, stride, line_count_of(parent), branch, places)

    for start in range(0, padded(INTENT + words), LANES):
        store(child, start, load(parent, start))
    fingerprint, count, earlier = parent[FINGERPRINT], 0, 0
    first_line = offset(cells, places[0])
    first_mask = spread(first_line[branch])
    for block in range(0, columns, 64):
        full = dividing = 0
        for start in range(block, min(block + 64, columns), LANES):
            support = shared_bits(load(first_line, start), first_mask)
            for line in range(1, line_count):
                mask = spread(cells[places[line] + branch])
                support = plus(support, shared_bits(load(cells, places[line] + start), mask))
            full_lanes = equal(support, spread(size))
            kept[start >> 3] = kept_lanes = less(spread(min_support - 1), support) & ~full_lanes
            full |= full_lanes << (start - block)
            dividing |= kept_lanes << (start - block)
        count += bit_count(dividing)
        before_branch = -1 if branch >= block + 64 else ~(-1 << max(branch - block, 0))
        earlier += bit_count(dividing & before_branch)
        while full:
            column = block + lowest_bit(full)
            full &= full - 1
            child[INTENT + (attributes[column] >> 6)] |= 1 << (attributes[column] & 63)
            fingerprint += keys[column]

    child[COLUMNS], child[OBJECTS], child[FINGERPRINT] = count, size, fingerprint
    child[PARENT] = parent[LENGTH]
    child[LENGTH] = padded(INTENT + words) + (CELLS + line_count_of(child)) * padded(count)
    if count:
        _copy_kept(attributes, spread(-1), columns, kept, part(child, words, ATTRIBUTES))
        _copy_kept(keys, spread(-1), columns, kept, part(child, words, KEYS))
        target = part(child, words, CELLS)
        # A single line cannot get shorter, so its gaps can stay unless its objects are few.
        if line_count == 1 and (size > FEW_OBJECTS or shift_down(first_line[branch], 32) == 0):
            _copy_kept(first_line, first_mask, columns, kept, target)
            store(target, count, spread(0))
        else:
            _list_kept(columns, kept, sources)
            _squeeze_lines(cells, places, line_count, branch, sources, count, target)
    return earlier


@helper
def _copy_kept(source: Pointer, mask: Vector, columns: int, kept: Pointer, target: Pointer) -> None:
    """`kept` has a word of flags for each vector of columns."""
    for start in range(0, columns, LANES):
        store_chosen(intersection(load(source, start), mask), kept[start >> 3], target)
        target = offset(target, bit_count(kept[start >> 3]))


@helper
def _list_kept(columns: int, kept: Pointer, target: Pointer) -> None:
    for start in range(0, columns, LANES):
        store_chosen(counting_from(start), kept[start >> 3], target)
        target = offset(target, bit_count(kept[start >> 3]))


@helper
def _squeeze_lines(
    cells: Pointer,
    places: Pointer,
    line_count: int,
    branch: int,
    sources: Pointer,
    count: int,
    target: Pointer,
) -> None:
    """Copies the branch's objects alone, in the source columns alone. Padding becomes zero."""
    stride, filled = padded(count), 0
    for line in range(line_count):
        source = offset(cells, places[line])
        mask = source[branch]
        if filled == 0:
            store(target, stride - LANES, spread(0))
            for column in range(count):
                target[column] = squeeze(source[sources[column]], mask)
        elif filled + bit_count(mask) <= 64:
            for column in range(count):
                target[column] |= squeeze(source[sources[column]], mask) << filled
        else:
            store(target, 2 * stride - LANES, spread(0))
            for column in range(count):
                objects = squeeze(source[sources[column]], mask)
                target[column] |= objects << filled
                target[stride + column] = shift_down(objects, 64 - filled)
        filled += bit_count(mask)
        target = offset(target, stride * (filled >> 6))
        filled &= 63
