"""A `FirstMatch` as logic."""

from collections.abc import Sequence

from hwnet.netlist.layers import FirstMatch, Row
from hwnet.rtl.cells import Op
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Values
from hwnet.rtl.numbers import Number
from hwnet.rtl.optimise.groups import LUT_INPUTS
from hwnet.rtl.priority.blocks import Block, Rows
from hwnet.rtl.priority.boxes import Box, common, not_inside_earlier
from hwnet.rtl.ranges import RangeTests, word_ranges

# The index within a block fits one LUT, from which any other bit of the word follows.
_ROWS_IN_A_BLOCK = 16
# A short table has too few signals to tell many rows apart cheaply.
_ROWS_IN_A_SHORT_TABLE, _ROWS_IN_ITS_BLOCKS = 20, 4
# A chain takes the fewest LUTs, but in a pipeline every block would wait for it in registers.
_BLOCKS_IN_A_CHAIN = 64
_BLOCKS_IN_A_STAGE = 4


def lower_first_match(layer: FirstMatch, values: Values, pipelined: bool) -> None:
    circuit, inputs = values.circuit, values.numbers(layer.input)
    index_bits = values.vectors[layer.output].types[0].width
    words = [word << index_bits | row for row, word in enumerate(layer.words)]
    with circuit.section("The cells of the table"):
        fields = [
            RangeTests(circuit, number.word, name, len(words), pipelined)
            for number, name in zip(inputs, values.vectors[layer.input].names, strict=True)
        ]
    boxes = {index: box for index, row in enumerate(layer.rows) if all(box := _box(row, inputs))}
    listed, width = list(boxes.items()), index_bits + len(layer.neurons)
    if boxes:
        live = dict(listed[place] for place in not_inside_earlier(list(boxes.values())))
        is_short = len(words) <= _ROWS_IN_A_SHORT_TABLE
        _, hit, word = _first_fit(Rows(circuit, fields, live, words, width, is_short), pipelined)
    else:
        hit, word = circuit.constant(0), [circuit.constant(0)] * width
    with circuit.section("The answer"), circuit.scope(layer.output):
        values.integers[layer.output] = [Number(circuit.concat(word[:index_bits]))]
    values.write_bits(layer.matched, [hit])
    if layer.neurons:
        values.write_bits(layer.result, word[index_bits:])


def _box(row: Row, inputs: Sequence[Number]) -> Box:
    # A row that a constant misses must go, as the blocks take a constant test to hold.
    box = [
        ((x.word.value,) * 2,) if x.word.op is Op.CONSTANT else word_ranges(x, None, None)
        for x in inputs
    ]
    for field, ranges in row:
        allowed = tuple(part for ends in ranges for part in word_ranges(inputs[field], *ends))
        box[field] = common(box[field], allowed)
    return tuple(box)


def _first_fit(rows: Rows, pipelined: bool) -> Block:
    """Whether any box holds the query, and the word of the first that does, or else 0."""
    circuit, count = rows.circuit, len(rows.words)
    with circuit.section("The cells of the table"):
        for box in rows.boxes.values():
            for field, ranges in zip(rows.fields, box, strict=True):
                field.within(ranges)
    step = _ROWS_IN_ITS_BLOCKS if rows.is_short else _ROWS_IN_A_BLOCK
    blocks = [block for start in range(0, count, step) for block in rows.blocks(start, step)]
    size = _BLOCKS_IN_A_STAGE if pipelined else _BLOCKS_IN_A_CHAIN
    with circuit.section("The first block of rows that fits"):
        while len(blocks) > size:
            groups = (blocks[start : start + size] for start in range(0, len(blocks), size))
            blocks = [_merged(circuit, group, zero_on_a_miss=False) for group in groups]
        return _merged(circuit, blocks, zero_on_a_miss=True)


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
