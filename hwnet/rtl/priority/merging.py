"""From the blocks of a table to its answer."""

from collections.abc import Mapping, Sequence

from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.optimise.groups import LUT_INPUTS
from hwnet.rtl.priority.blocks import Block, Rows
from hwnet.rtl.priority.boxes import Box, not_inside_earlier
from hwnet.rtl.ranges import RangeTests

# The index within a block fits one LUT, from which any other bit of the word follows.
_ROWS_IN_A_BLOCK = 16
# A short table has too few signals to tell many rows apart cheaply.
_ROWS_IN_A_SHORT_TABLE, _ROWS_IN_ITS_BLOCKS = 20, 4
# A chain takes the fewest LUTs, but in a pipeline every block would wait for it in registers.
_BLOCKS_IN_A_CHAIN = 64
_BLOCKS_IN_A_STAGE = 4


def first_fit(
    circuit: Circuit,
    fields: Sequence[RangeTests],
    boxes: Mapping[int, Box],
    words: Sequence[int],
    width: int,
    pipelined: bool,
) -> tuple[Cell, list[Cell]]:
    """Whether any box holds the query, and the word of the first that does, or else 0.

    The lowest bits of each word must be its index.
    """
    if not boxes:
        return circuit.constant(0), [circuit.constant(0)] * width
    listed = list(boxes.items())
    live = dict(listed[place] for place in not_inside_earlier(list(boxes.values())))
    with circuit.section("The cells of the table"):
        for box in live.values():
            for field, ranges in zip(fields, box, strict=True):
                field.within(ranges)
    is_short = len(words) <= _ROWS_IN_A_SHORT_TABLE
    rows = Rows(circuit, fields, live, words, width, is_short)
    step = _ROWS_IN_ITS_BLOCKS if is_short else _ROWS_IN_A_BLOCK
    blocks = [block for start in range(0, len(words), step) for block in rows.blocks(start, step)]
    size = _BLOCKS_IN_A_STAGE if pipelined else _BLOCKS_IN_A_CHAIN
    with circuit.section("The first block of rows that fits"):
        while len(blocks) > size:
            groups = (blocks[start : start + size] for start in range(0, len(blocks), size))
            blocks = [_merged(circuit, group, zero_on_a_miss=False) for group in groups]
        _, hit, word = _merged(circuit, blocks, zero_on_a_miss=True)
    return hit, word


def _merged(circuit: Circuit, blocks: Sequence[Block], zero_on_a_miss: bool) -> Block:
    name = f"{blocks[0].name.partition('_to_')[0]}_to_{blocks[-1].name.partition('_to_')[2]}"
    with circuit.scope(name):
        firsts, taken = [], circuit.constant(0)
        for start in range(0, len(blocks), LUT_INPUTS - 1):
            hits = [block.hit for block in blocks[start : start + LUT_INPUTS - 1]]
            for place, hit in enumerate(hits):
                needed = [hit] if zero_on_a_miss or start + place < len(blocks) - 1 else []
                firsts.append(circuit.all([*needed, *map(circuit.invert, [taken, *hits[:place]])]))
            taken = circuit.any([taken, *hits])
        for block, first in zip(blocks, firsts, strict=True):
            circuit.name(first, f"{block.name}_win")
        word = [
            choices[0]
            if len(set(choices)) == 1 and not zero_on_a_miss
            else circuit.any(map(circuit.all, zip(firsts, choices, strict=True)))
            for choices in zip(*(block.word for block in blocks), strict=True)
        ]
    return Block(name, circuit.name(taken, f"{name}_fit"), word)
