"""Neurons one by one: a gate where the weights allow it, and adders otherwise."""

from collections.abc import Sequence

import numpy as np

from hwnet.base import bits
from hwnet.netlist.layers import Threshold
from hwnet.netlist.weights import synapses
from hwnet.rtl.cells import Cell
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.numbers import Number, threshold_gate

# From this fan-in on, a mask on the whole input is shorter and quicker to convert than a list.
_MASK_FAN_IN = 24
_MASK_WIDTH = 512


def lower_threshold(
    circuit: Circuit, layer: Threshold, inputs: Sequence[Cell], masks: bool
) -> list[Cell]:
    words = [
        circuit.concat(inputs[start : start + _MASK_WIDTH])
        for start in range(0, len(inputs) if masks else 0, _MASK_WIDTH)
    ]
    for word in words:
        circuit.name(word, f"{layer.input}_bits")
    neurons = []
    for (sources, weights), threshold in zip(
        synapses(layer.incoming), layer.thresholds.tolist(), strict=True
    ):
        # w·x = w + |w|·(not x) for w < 0, so every term can be made non-negative.
        inverted = weights < 0
        sizes = np.abs(weights.astype(np.int64))
        needed, total = threshold + int(sizes[inverted].sum()), int(sizes.sum())
        least = min(sizes.tolist(), default=0)
        all_needed = total - least < needed
        is_gate = 0 < needed <= total and (least >= needed or all_needed)
        if is_gate and masks and len(sources) >= max(_MASK_FAN_IN, len(inputs) // 32):
            # An OR is 0 on one pattern of its inputs only, and an AND is 1 on one only.
            ones = ~inverted if all_needed else inverted
            match = _matches(circuit, words, sources, sources[ones])
            neurons.append(circuit.invert(match, not all_needed))
        elif is_gate and inverted.all():
            gate = circuit.any if all_needed else circuit.all
            neurons.append(circuit.invert(gate(inputs[index] for index in sources)))
        else:
            terms = zip((Number(inputs[i]) for i in sources), weights.tolist(), strict=True)
            neurons.append(threshold_gate(circuit, terms, threshold))
    return neurons


def _matches(
    circuit: Circuit, words: Sequence[Cell], read: bits.Integers, ones: bits.Integers
) -> Cell:
    rows = np.zeros((2, _MASK_WIDTH * len(words)), np.bool_)
    rows[0, read] = rows[1, ones] = True
    masks, patterns = (bits.to_masks(bits.pack(row.reshape(-1, _MASK_WIDTH))) for row in rows)
    return circuit.all(
        circuit.equal(
            circuit.all([word, circuit.constant(mask, word.width)], word.width),
            circuit.constant(pattern, word.width),
        )
        for word, mask, pattern in zip(words, masks, patterns, strict=True)
    )
