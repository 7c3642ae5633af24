"""PIRA on the columns: every concept, from the top downwards, with its lower covers.

The walk is depth first, on a stack of frames. It meets each concept once, in lectic order, and its
branches need to know nothing of one another.
"""

from hwnet.base.bits import Integers
from hwnet.kinds.closure.analysis.kernels import by_rows
from hwnet.kinds.closure.analysis.kernels.covers import find_covers
from hwnet.kinds.closure.analysis.kernels.frames import (
    ATTRIBUTES,
    BRANCH_COUNT,
    BRANCHES,
    CELLS,
    COLUMNS,
    FINGERPRINT,
    INTENT,
    LENGTH,
    PARENT,
    part,
    project,
)
from hwnet.kinds.closure.analysis.kernels.primitives import LANES, bit_count, flat, kernel, offset


@kernel
def descend(
    stack: Integers,
    top: int,
    scratch_array: Integers,
    keys: Integers,
    min_support: int,
    bottom_fingerprint: int,
    most_work: int,
    intents: Integers,
    fingerprints: Integers,
    degrees: Integers,
    covers: Integers,
) -> tuple[int, int, int]:
    """Walks on from the frame at `top` until the work is done or one of the arrays is full.

    Returns the new top, which is negative at the end, and the numbers of concepts and covers.
    """
    words, space = intents.shape[1], flat(scratch_array)
    scratch = offset(space, by_rows.WORKSPACE_WORDS)
    with_rows = -1  # the frame whose rows are in the workspace
    concept_count = cover_count = work = 0
    while top >= 0 and work < most_work and concept_count < len(degrees):
        parent = offset(flat(stack), top)
        if parent[BRANCH_COUNT] == 0:
            top -= parent[PARENT]
            continue
        stack_is_full = top + 2 * parent[LENGTH] + LANES > len(stack)
        if stack_is_full or cover_count + parent[COLUMNS] > len(covers):
            break
        parent[BRANCH_COUNT] -= 1
        branch = part(parent, words, BRANCHES)[parent[BRANCH_COUNT]]
        if by_rows.suits_rows(parent, words):
            size = bit_count(part(parent, words, CELLS)[branch])
            if (
                size <= by_rows.MOST_BRANCH_OBJECTS
                and concept_count + (1 << size) <= len(degrees)
                and cover_count + (parent[COLUMNS] << size) <= len(covers)
            ):
                if with_rows != top:
                    by_rows.make_rows(parent, words, space, flat(keys))
                    with_rows = top
                new_concepts, new_covers = by_rows.walk_branch(
                    space,
                    flat(keys),
                    words,
                    part(parent, words, ATTRIBUTES)[branch],
                    min_support,
                    bottom_fingerprint,
                    offset(flat(intents), concept_count * words),
                    offset(flat(fingerprints), concept_count),
                    offset(flat(degrees), concept_count),
                    offset(flat(covers), cover_count),
                )
                concept_count, cover_count = concept_count + new_concepts, cover_count + new_covers
                continue
        top += parent[LENGTH]
        frame = offset(parent, parent[LENGTH])
        earlier = project(parent, branch, frame, words, max(min_support, 1), scratch)

        count, own_covers = frame[COLUMNS], offset(flat(covers), cover_count)
        if by_rows.suits_rows(frame, words):
            degree = by_rows.covers_by_rows(frame, words, earlier, own_covers, space, flat(keys))
            with_rows = top
        else:
            degree = find_covers(frame, words, earlier, own_covers, scratch)
        work += parent[LENGTH] + count * frame[LENGTH] // LANES
        # The walk never reaches a bottom concept that has no objects.
        if count == 0 and min_support == 0 and frame[FINGERPRINT] != bottom_fingerprint:
            own_covers[0], degree = bottom_fingerprint, 1

        for word in range(words):
            flat(intents)[concept_count * words + word] = frame[INTENT + word]
        flat(fingerprints)[concept_count] = frame[FINGERPRINT]
        flat(degrees)[concept_count] = degree
        concept_count += 1
        cover_count += degree
    return top, concept_count, cover_count
