"""Reducing a context: the rows and columns without which the lattice stays the same."""

import numpy as np

from hwnet.base import bits, progress
from hwnet.kinds.closure.definition.context import Context


def distinct_rows(rows: bits.Words) -> bits.Integers:
    """The rising indices of the rows that equal no earlier row."""
    whole_row = np.dtype((np.void, 8 * rows.shape[1]))
    _, first = np.unique(np.ascontiguousarray(rows).view(whole_row), return_index=True)
    return np.sort(first)


def irreducible_rows(rows: bits.Words, width: int) -> bits.Integers:
    """The rising indices of the rows that are no intersection of other rows.

    Of equal rows the first counts. A full row is the intersection of no rows, so it is left out.

    >>> irreducible_rows(bits.from_masks([0b011, 0b110, 0b010, 0b011, 0b111], 3), 3).tolist()
    [0, 1]
    """
    distinct = distinct_rows(rows)
    sizes = np.bitwise_count(rows[distinct]).sum(axis=1, dtype=np.int64)
    # With the large rows first, the rows that can contain a given one are a prefix.
    by_falling_size = np.argsort(-sizes, kind="stable")
    candidates, sizes = distinct[by_falling_size], sizes[by_falling_size]
    larger_counts = np.searchsorted(-sizes, -sizes).tolist()
    masks = bits.to_masks(rows[candidates])
    columns = bits.to_masks(bits.transpose(rows[candidates], width))

    kept = np.zeros(len(masks), np.bool_)
    larger = 0
    with progress.task("reducing", len(masks)) as update:
        for index, mask in enumerate(masks):
            if larger_counts[index] == index:
                larger = bits.to_mask(kept[:index])
            kept[index] = not _is_intersection(mask, larger, masks, columns)
            if index % 1024 == 0:
                update(index)
    return np.sort(candidates[kept])


def _is_intersection(row: int, others: int, rows: list[int], columns: list[int]) -> bool:
    """Whether the row is the intersection of some of the rows whose indices are in `others`."""
    for attribute in bits.members(row):
        others &= columns[attribute]
        if not others:
            break
    surplus = bits.full_mask(len(columns)) ^ row
    while surplus:
        lacking = others ^ (others & columns[surplus.bit_length() - 1])
        if not lacking:
            return False
        surplus &= rows[lacking.bit_length() - 1]
    return True


def reduce(context: Context) -> Context:
    """The smallest part of the context whose concept lattice has the same shape.

    >>> reduce(Context([[1, 1, 0], [1, 0, 1], [1, 0, 0]], "abc", "pqr")).attributes
    ('q', 'r')
    """
    width = len(context.attributes)
    objects = irreducible_rows(context.rows, width)
    columns = bits.transpose(context.rows[objects], width)
    attributes = irreducible_rows(columns, len(objects))
    return Context.from_rows(
        bits.transpose(columns[attributes], len(objects)),
        [context.objects[index] for index in objects],
        [context.attributes[index] for index in attributes],
    )
