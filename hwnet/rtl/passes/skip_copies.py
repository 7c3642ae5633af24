"""Layers that only copy a vector are bypassed, so that later passes see what reads what."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import cast

from hwnet.netlist.check import Vector, body_vectors
from hwnet.netlist.layers import Argmax, FirstMatch, Fixpoint, Join, Layer, Union, inputs_of
from hwnet.netlist.threshold_form import wires_of
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Goal, Steps, Values
from hwnet.rtl.lowering import lower
from hwnet.rtl.numbers import Number

_MOST_WIRES_OF_A_COPY = 4
"""For each element. A `Range` with both ends has that many."""


def skip_copies(ir: Steps) -> Steps:
    """As the first pass, it meets only layers."""
    layers, copies = _bypassed(cast(Sequence[Layer], ir.steps), ir.vectors, {}, ir.wanted)
    steps = (*layers, *copies)
    return ir if steps == ir.steps else replace(ir, steps=steps)


def _bypassed(
    layers: Sequence[Layer],
    vectors: Mapping[str, Vector],
    outer: Mapping[str, str],
    wanted: Collection[str],
) -> tuple[list[Layer], list[Layer]]:
    """The layers that do something, and the copies that write a wanted vector."""
    originals, kept, copies = dict(outer), list[Layer](), list[Layer]()
    for given in layers:
        layer = _reading(given, originals, vectors)
        if original := _original(layer, vectors):
            originals[layer.output] = original
            if layer.output in wanted:
                copies.append(layer)
        else:
            kept.append(layer)
    return kept, copies


def _reading(layer: Layer, originals: Mapping[str, str], vectors: Mapping[str, Vector]) -> Layer:
    """The same layer, reading the original in place of each copy."""
    if isinstance(layer, Join | Union):
        return replace(layer, inputs=tuple(originals.get(name, name) for name in layer.inputs))
    if isinstance(layer, Fixpoint):
        inner = {**vectors, **body_vectors(layer, vectors)}
        body, copies = _bypassed(layer.body, inner, originals, [layer.body[-1].output])
        if not (body and copies and inputs_of(copies[0]) == (body[-1].output,)):
            body += copies
        layer = replace(layer, body=tuple(body))
    return replace(layer, input=originals[layer.input]) if layer.input in originals else layer


def _original(layer: Layer, vectors: Mapping[str, Vector]) -> str | None:
    """The input that the layer copies. Lowering it by itself then gives back that input's words."""
    if isinstance(layer, Argmax | FirstMatch | Fixpoint):
        return None
    result, read = vectors[layer.output], inputs_of(layer)
    shape = result.width, result.integers
    alike = [name for name in read if (vectors[name].width, vectors[name].integers) == shape]
    if not alike or not result.width or wires_of(layer) > _MOST_WIRES_OF_A_COPY * result.width:
        return None
    values = Values(Circuit(), vectors)
    for name in read:
        numbers = [
            Number(values.circuit.input(name, max(1, (high - low).bit_length())), low)
            for low, high in vectors[name].spans
        ]
        values.write(name, numbers)
    lower([layer], values, Goal())
    return next((x for x in alike if values.numbers(x) == values.numbers(layer.output)), None)
