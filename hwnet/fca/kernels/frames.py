"""A concept's frame: the columns that divide its extent, with that extent's objects alone.

A frame is a run of words: a header, the intent, four lists with an entry for each column, and the
cells, a line for every 64 objects. Lists and lines are padded to whole vectors (the stride), lines
with zeros. `words` is the length of an intent.
"""

from hwnet.fca.kernels.primitives import (
    LANES,
    Pointer,
    bit_count,
    equal,
    helper,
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
)

# The header. LENGTH is that of the whole frame, and PARENT the distance back to the one before.
LENGTH, PARENT, COLUMNS, LINES, BRANCH_COUNT, FINGERPRINT, INTENT = range(7)
# The lists. BRANCHES holds the columns that the walk has yet to follow.
ATTRIBUTES, KEYS, SUPPORTS, BRANCHES, CELLS = range(5)


@helper
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@helper
def part(frame: Pointer, words: int, which: int) -> Pointer:
    return offset(frame, padded(INTENT + words) + which * padded(frame[COLUMNS]))


@helper
def lines_of(cells: Pointer, stride: int, lines: int, column: int, places: Pointer) -> int:
    """Lists where the lines start in which the column has objects, and counts them."""
    count = 0
    for line in range(lines):
        places[count] = line * stride
        count += cells[line * stride + column] != 0
    return count


@helper
def project(
    parent: Pointer, branch: int, child: Pointer, words: int, min_support: int, scratch: Pointer
) -> int:
    """Builds the frame of a branch. Returns how many of its columns come before the branch's.

    Columns that are full there join the intent, and those below `min_support` are dropped.
    """
    columns, stride = parent[COLUMNS], padded(parent[COLUMNS])
    attributes, keys = part(parent, words, ATTRIBUTES), part(parent, words, KEYS)
    cells = part(parent, words, CELLS)
    supports, sources, places = scratch, offset(scratch, stride), offset(scratch, 2 * stride)
    line_count = lines_of(cells, stride, parent[LINES], branch, places)
    size = part(parent, words, SUPPORTS)[branch]

    for start in range(0, padded(INTENT + words), LANES):
        store(child, start, load(parent, start))
    fingerprint, count, earlier = parent[FINGERPRINT], 0, 0
    for block in range(0, columns, 64):
        full = frequent = 0
        for start in range(block, min(block + 64, columns), LANES):
            support = spread(0)
            for line in range(line_count):
                mask = spread(cells[places[line] + branch])
                support = plus(support, shared_bits(load(cells, places[line] + start), mask))
            store(supports, start, support)
            full |= equal(support, spread(size)) << (start - block)
            frequent |= less(spread(min_support - 1), support) << (start - block)
        dividing = frequent & ~full
        while full:
            column = block + lowest_bit(full)
            full &= full - 1
            child[INTENT + (attributes[column] >> 6)] |= 1 << (attributes[column] & 63)
            fingerprint += keys[column]
        while dividing:
            sources[count] = column = block + lowest_bit(dividing)
            dividing &= dividing - 1
            count += 1
            earlier += column < branch

    child[COLUMNS], child[LINES], child[FINGERPRINT] = count, (size + 63) >> 6, fingerprint
    child[PARENT] = parent[LENGTH]
    child[LENGTH] = padded(INTENT + words) + (CELLS + child[LINES]) * padded(count)
    own_stride = padded(count)
    lists, line_out = part(child, words, ATTRIBUTES), part(child, words, CELLS)
    for column in range(count):
        source = sources[column]
        lists[ATTRIBUTES * own_stride + column] = attributes[source]
        lists[KEYS * own_stride + column] = keys[source]
        lists[SUPPORTS * own_stride + column] = supports[source]

    if count:
        _squeeze_lines(cells, places, line_count, branch, sources, count, line_out)
    return earlier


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
