"""A `FirstMatch` as logic."""

from collections.abc import Sequence

from hwnet.netlist.layers import FirstMatch, Row
from hwnet.rtl.ir import Values
from hwnet.rtl.numbers import Number
from hwnet.rtl.priority.boxes import Box, common
from hwnet.rtl.priority.merging import first_fit
from hwnet.rtl.ranges import RangeTests, word_ranges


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
    hit, word = first_fit(circuit, fields, boxes, words, index_bits + len(layer.neurons), pipelined)
    with circuit.section("The answer"), circuit.scope(layer.output):
        values.integers[layer.output] = [Number(circuit.concat(word[:index_bits]))]
    values.write_bits(layer.matched, [hit])
    if layer.neurons:
        values.write_bits(layer.result, word[index_bits:])


def _box(row: Row, inputs: Sequence[Number]) -> Box:
    box = [word_ranges(number, None, None) for number in inputs]
    for field, ranges in row:
        allowed = tuple(part for ends in ranges for part in word_ranges(inputs[field], *ends))
        box[field] = common(box[field], allowed)
    return tuple(box)
