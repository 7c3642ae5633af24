"""A truth table over comparisons as a short union of boxes."""

from collections.abc import Sequence
from itertools import permutations

from hwnet.kinds.classifier.definition.committee import Comparison, box_of
from hwnet.kinds.classifier.definition.sllp import Box

Cube = dict[int, bool]
"""The values that some of the inputs must have."""


def boxes_of(inputs: Sequence[Comparison | None], table: int) -> list[Box]:
    """Bit c of the table is its value where input k is bit k of c. None is an input that is 0.

    >>> boxes_of([Comparison(0, 3), Comparison(0, 8)], 0b0010)
    [{0: (3, 7)}]
    """
    cells = range(1 << len(inputs))
    where = [sum(1 << cell for cell in cells if cell >> k & 1) for k in range(len(inputs))]
    everywhere = (1 << len(cells)) - 1
    impossible = 0
    for k, comparison in enumerate(inputs):
        impossible |= 0 if comparison else where[k]
    for (j, lower), (k, higher) in permutations(enumerate(inputs), 2):
        if lower and higher and lower.feature == higher.feature and lower.least <= higher.least:
            impossible |= where[k] & ~where[j]

    def cover(least: int, most: int, k: int) -> tuple[list[Cube], int]:
        """Minato's irredundant cubes of some function between the two, and that function."""
        if not least or most == everywhere:
            return ([{}], everywhere) if least else ([], 0)

        def halves(function: int) -> tuple[int, int]:
            low, high = function & ~where[k], function & where[k]
            return low | low << (1 << k), high | high >> (1 << k)

        (least_0, least_1), (most_0, most_1) = halves(least), halves(most)
        cubes_0, held_0 = cover(least_0 & ~most_1, most_0, k - 1)
        cubes_1, held_1 = cover(least_1 & ~most_0, most_1, k - 1)
        cubes, held = cover(least_0 & ~held_0 | least_1 & ~held_1, most_0 & most_1, k - 1)
        cubes += [cube | {k: False} for cube in cubes_0] + [cube | {k: True} for cube in cubes_1]
        return cubes, held | held_0 & ~where[k] | held_1 & where[k]

    cubes, _ = cover(
        table & everywhere & ~impossible, table & everywhere | impossible, len(inputs) - 1
    )
    return [box_of([(c, value) for k, value in cube.items() if (c := inputs[k])]) for cube in cubes]
