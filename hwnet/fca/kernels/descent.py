"""PIRA on the columns: every concept, from the top downwards, with its lower covers.

Each concept has a frame: the columns that divide its extent, cut down to that extent and squeezed
together. The maximal ones among them are the extents of its lower covers, so the antichain
neuron's test is made for all pairs of columns, eight at a time. The walk goes on to each column
that lies inside no earlier one (Kuznetsov's Close-by-One). It therefore meets each concept once,
in lectic order, and its branches need to know nothing of one another.

A cover is reported by its fingerprint, the sum of a random key for each attribute of its intent.

A frame is a run of words: a header, the intent, four lists with an entry for each column, and the
cells, one line for every 64 objects. Lists and lines are padded to whole vectors (the stride).
"""

from typing import Any

from hwnet.fca.kernels.primitives import (
    LANES,
    Pointer,
    bit_count,
    complement,
    equal,
    flat,
    helper,
    if_full,
    intersection,
    kernel,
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
    union,
)

# The header. LENGTH is that of the whole frame, and PARENT the distance back to the one before.
LENGTH, PARENT, COLUMNS, LINES, BRANCH_COUNT, FINGERPRINT, INTENT = range(7)
# The lists. BRANCHES holds the columns that the walk has yet to follow.
ATTRIBUTES, KEYS, SUPPORTS, BRANCHES, CELLS = range(5)

_MOST_CELLS_FOR_ALL_PAIRS = 4096
"""What fits the first-level cache. Larger frames are better served by tests that stop early."""


@helper
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@helper
def _part(frame: Pointer, words: int, which: int) -> Pointer:
    return offset(frame, padded(INTENT + words) + which * padded(frame[COLUMNS]))


@helper
def _lines_of(cells: Pointer, stride: int, lines: int, column: int, places: Pointer) -> int:
    """Lists where the lines start in which the column has objects, and counts them."""
    count = 0
    for line in range(lines):
        places[count] = line * stride
        count += cells[line * stride + column] != 0
    return count


@helper
def _project(
    parent: Pointer, branch: int, child: Pointer, words: int, min_support: int, scratch: Pointer
) -> int:
    """Builds the frame of a branch. Returns how many of its columns come before the branch's."""
    columns, stride = parent[COLUMNS], padded(parent[COLUMNS])
    attributes, keys = _part(parent, words, ATTRIBUTES), _part(parent, words, KEYS)
    cells = _part(parent, words, CELLS)
    supports, sources, places = scratch, offset(scratch, stride), offset(scratch, 2 * stride)
    line_count = _lines_of(cells, stride, parent[LINES], branch, places)
    size = _part(parent, words, SUPPORTS)[branch]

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
    lists, line_out = _part(child, words, ATTRIBUTES), _part(child, words, CELLS)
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


@helper
def _compare_all_pairs(frame: Pointer, words: int, summary: Pointer) -> None:
    """For each column, over those that contain it: the sum of their keys, the OR of their
    supports (its own exactly when it is maximal), and the first one's attribute.
    """
    count, stride = frame[COLUMNS], padded(frame[COLUMNS])
    attributes, keys = _part(frame, words, ATTRIBUTES), _part(frame, words, KEYS)
    supports, cells = _part(frame, words, SUPPORTS), _part(frame, words, CELLS)
    end = frame[LINES] * stride
    for start in range(0, count, LANES):
        key_sum, supports_or, first = spread(0), spread(0), spread(0)
        gaps = complement(load(cells, start))
        for other in range((count - 1) & -4, -1, -4):
            a, b = union(gaps, spread(cells[other])), union(gaps, spread(cells[other + 1]))
            c, d = union(gaps, spread(cells[other + 2])), union(gaps, spread(cells[other + 3]))
            place = stride
            while place < end:
                more_gaps, others = complement(load(cells, place + start)), place + other
                a = intersection(a, union(more_gaps, spread(cells[others])))
                b = intersection(b, union(more_gaps, spread(cells[others + 1])))
                c = intersection(c, union(more_gaps, spread(cells[others + 2])))
                d = intersection(d, union(more_gaps, spread(cells[others + 3])))
                place += stride
            for column, inside in ((other + 3, d), (other + 2, c), (other + 1, b), (other, a)):
                key_sum = if_full(inside, plus(key_sum, spread(keys[column])), key_sum)
                supports_or = if_full(
                    inside, union(supports_or, spread(supports[column])), supports_or
                )
                first = if_full(inside, spread(attributes[column]), first)
        store(summary, start, key_sum)
        store(summary, stride + start, supports_or)
        store(summary, 2 * stride + start, first)


@helper
def _compare_until_refuted(frame: Pointer, words: int, summary: Pointer) -> None:
    """The same summary, from only as many lines as it takes to tell two columns apart."""
    count, stride = frame[COLUMNS], padded(frame[COLUMNS])
    keys, supports = _part(frame, words, KEYS), _part(frame, words, SUPPORTS)
    cells, places = _part(frame, words, CELLS), offset(summary, 3 * stride)
    for column in range(count):
        line_count = _lines_of(cells, stride, frame[LINES], column, places)
        key_sum, supports_or, first = 0, 0, count
        for start in range(0, count, LANES):
            containing = (1 << LANES) - 1
            for line in range(line_count):
                own = spread(cells[places[line] + column])
                containing &= equal(intersection(own, load(cells, places[line] + start)), own)
                if not containing:
                    break
            while containing:
                other = start + lowest_bit(containing)
                containing &= containing - 1
                key_sum += keys[other]
                supports_or, first = supports_or | supports[other], min(first, other)
        summary[column] = key_sum
        summary[stride + column] = supports_or
        summary[2 * stride + column] = _part(frame, words, ATTRIBUTES)[first]


@kernel
def descend(
    stack: Any,
    top: int,
    scratch_array: Any,
    min_support: int,
    bottom_fingerprint: int,
    most_work: int,
    intents: Any,
    fingerprints: Any,
    degrees: Any,
    covers: Any,
) -> tuple[int, int, int]:
    """Walks on from the frame at `top` until the work is done or one of the arrays is full.

    Returns the new top, which is negative at the end, and the numbers of concepts and covers.
    """
    words, scratch = intents.shape[1], flat(scratch_array)
    concept_count = cover_count = work = 0
    while top >= 0 and work < most_work and concept_count < len(degrees):
        parent = offset(flat(stack), top)
        if parent[BRANCH_COUNT] == 0:
            top -= parent[PARENT]
            continue
        if top + 2 * parent[LENGTH] > len(stack) or cover_count + parent[COLUMNS] > len(covers):
            break
        parent[BRANCH_COUNT] -= 1
        branch = _part(parent, words, BRANCHES)[parent[BRANCH_COUNT]]
        top += parent[LENGTH]
        frame = offset(parent, parent[LENGTH])
        earlier = _project(parent, branch, frame, words, max(min_support, 1), scratch)

        count, stride = frame[COLUMNS], padded(frame[COLUMNS])
        if frame[LINES] * stride <= _MOST_CELLS_FOR_ALL_PAIRS:
            _compare_all_pairs(frame, words, scratch)
        else:
            _compare_until_refuted(frame, words, scratch)
        work += parent[LENGTH] + count * frame[LENGTH] // LANES

        supports, branches = _part(frame, words, SUPPORTS), _part(frame, words, BRANCHES)
        attributes = _part(frame, words, ATTRIBUTES)
        own_covers, degree, branch_count = offset(flat(covers), cover_count), 0, 0
        for column in range(count - 1, -1, -1):
            own_covers[degree] = frame[FINGERPRINT] + scratch[column]
            is_maximal = scratch[stride + column] == supports[column]
            degree += is_maximal & (scratch[2 * stride + column] == attributes[column])
        for column in range(earlier, count):
            branches[branch_count] = column
            branch_count += scratch[2 * stride + column] == attributes[column]
        frame[BRANCH_COUNT] = branch_count
        if count == 0 and min_support == 0 and frame[FINGERPRINT] != bottom_fingerprint:
            own_covers[0], degree = bottom_fingerprint, 1

        for word in range(words):
            flat(intents)[concept_count * words + word] = frame[INTENT + word]
        flat(fingerprints)[concept_count] = frame[FINGERPRINT]
        flat(degrees)[concept_count] = degree
        concept_count += 1
        cover_count += degree
    return top, concept_count, cover_count
