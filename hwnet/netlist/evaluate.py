"""What each layer computes, for a batch of queries. Every vector is queries × width."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from typing import Any, assert_never

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hwnet.base.bits import Booleans, Integers
from hwnet.netlist.layers import (
    Advance,
    Argmax,
    Clip,
    Compare,
    Dendritic,
    Digit,
    FirstMatch,
    Fixpoint,
    Join,
    Layer,
    Lut,
    Range,
    Ranges,
    Sum,
    Terms,
    Threshold,
    Union,
)
from hwnet.netlist.weights import row_blocks

Batch = NDArray[Any]
"""Booleans, int64, or Python's own integers where int64 might overflow."""


def evaluate(layers: Iterable[Layer], given: Mapping[str, Batch]) -> dict[str, Batch]:
    vectors = dict(given)
    for layer in layers:
        match layer:
            case Threshold():
                result: Batch = _threshold(layer, vectors[layer.input])
            case Compare():
                result = _sums(layer.terms, [-n for n in layer.bounds], vectors[layer.input]) >= 0
            case Range():
                result = _range(layer, vectors[layer.input])
            case Lut():
                result = _lut(layer, vectors[layer.input])
            case FirstMatch():
                result, vectors[layer.matched], word = _first_match(layer, vectors[layer.input])
                if layer.neurons:
                    vectors[layer.result] = word
            case Advance():
                result = _advance(layer, vectors[layer.input])
            case Sum():
                result = _sums(layer.terms, layer.biases, vectors[layer.input])
            case Digit():
                picked = [vectors[layer.input][:, at] >> place & 1 for at, place in layer.picks]
                result = np.column_stack(picked).astype(np.bool_)
            case Join():
                result = np.hstack([vectors[name] for name in layer.inputs])[:, layer.picks]
            case Union():
                result = reduce(np.logical_or, [vectors[name] for name in layer.inputs])
            case Fixpoint():
                result = _fixpoint(layer, vectors)
            case Clip():
                shifted = vectors[layer.input].astype(np.int64) >> np.array(layer.shifts)
                result = (shifted - layer.starts).clip(0, layer.top)
            case Dendritic():
                result = _dendritic(layer, vectors[layer.input].astype(np.int64, copy=False))
            case Argmax():
                scores = vectors[layer.input]
                result = scores.argmax(axis=1, keepdims=True)
                least = int(scores.dtype == np.bool_)
                vectors[layer.accepted] = scores.max(axis=1, keepdims=True) >= least
                if layer.margin:
                    behind = scores.max(axis=1, keepdims=True) - scores.astype(np.int64)
                    vectors[layer.accepted] &= (behind < layer.margin).sum(1, keepdims=True) == 1
            case _:
                assert_never(layer)
        vectors[layer.output] = result
    return vectors


def _sums(terms: Terms, biases: Sequence[int], x: Batch) -> Batch:
    largest = max(1, -int(x.min(initial=0)), int(x.max(initial=0)))
    reach = max(sum(abs(weight) for _, weight in row) for row in terms) * largest
    exact: DTypeLike = np.int64 if reach + largest + max(map(abs, biases)) < 2**63 else object
    columns = (x.astype(np.int64) if x.dtype == np.bool_ else x).T.astype(exact, order="C")
    sums = np.empty((len(terms), len(x)), exact)
    for neuron, (row, bias) in enumerate(zip(terms, biases, strict=True)):
        sums[neuron] = sum((weight * columns[element] for element, weight in row), bias)
    return sums.T


def _within(values: Batch, low: int | None, high: int | None) -> Booleans:
    inside = np.ones(len(values), np.bool_) if low is None else values >= low
    return inside if high is None else inside & (values <= high)


def _range(layer: Range, x: Batch) -> Booleans:
    sums = _sums(layer.terms, [0] * len(layer.terms), x)
    return np.column_stack(list(map(_within, sums.T, layer.lows, layer.highs)))


def _lut(layer: Lut, x: Booleans) -> Booleans:
    columns, fires = np.ascontiguousarray(x.T), np.zeros((len(layer.covers), len(x)), np.bool_)
    for neuron, cover in zip(fires, layer.covers, strict=True):
        for cube in cover:
            neuron |= np.all([columns[element] == value for element, value in cube], axis=0)
    return fires.T


def _first_match(layer: FirstMatch, x: Batch) -> tuple[Integers, Booleans, Booleans]:
    columns = (x.astype(np.int64) if x.dtype == np.bool_ else x).T

    @cache
    def holds(element: int, ranges: Ranges) -> Batch:
        return np.asarray(np.any([_within(columns[element], *ends) for ends in ranges], axis=0))

    index, matched = np.zeros(len(x), np.int64), np.zeros(len(x), np.bool_)
    for number, row in enumerate(layer.rows):
        wins = ~matched & np.all([holds(*cell) for cell in row], axis=0)
        index[wins], matched[wins] = number, True
    places = range(len(layer.neurons))
    words = np.array([[word >> place & 1 for place in places] for word in layer.words], np.bool_)
    return index[:, None], matched[:, None], words[index] & matched[:, None]


def _advance(layer: Advance, x: Booleans) -> Booleans:
    loads, moves, word = x[:, :1], x[:, 1:2], x[:, 2:]
    flips = np.logical_and.accumulate(np.hstack([moves, word[:, :-1] == layer.upwards]), axis=1)
    start = [bool(layer.start >> place & 1) for place in range(len(layer.neurons))]
    return np.where(loads, start, word ^ flips)


def _threshold(layer: Threshold, x: Booleans) -> Booleans:
    # Floats get the fast matrix product, and float32 holds every integer up to 2**24 exactly.
    exact: DTypeLike = np.float32 if 128 * x.shape[1] <= 2**24 else np.float64
    inputs = x.astype(exact)
    fires = np.empty((len(x), len(layer.neurons)), np.bool_)
    for block in row_blocks(layer.incoming):
        sums = inputs @ layer.incoming.dense(block).astype(exact).T
        fires[:, block] = sums >= layer.thresholds[block]
    return fires


def _fixpoint(layer: Fixpoint, vectors: Mapping[str, Batch]) -> Booleans:
    state = vectors[layer.input]
    for _ in range(layer.bound):
        following = evaluate(layer.body, {**vectors, layer.state: state})[layer.body[-1].output]
        if np.array_equal(following, state):
            break
        state = following
    return state


def _dendritic(layer: Dendritic, codes: Integers) -> Integers:
    synapses = layer.synapse_signs * (codes[:, layer.synapse_features] + layer.synapse_weights)
    first_synapses = [group.start for group in layer.synapses_of_dendrites]
    dendrites = layer.dendrite_signs * np.minimum.reduceat(synapses, first_synapses, axis=1)
    first_dendrites = [group.start for group in layer.dendrites_of_neurons]
    greatest = np.maximum.reduceat(dendrites, first_dendrites, axis=1)
    least = np.minimum.reduceat(dendrites, first_dendrites, axis=1)
    tau: Integers = layer.neuron_signs * np.where(layer.takes_greatest, greatest, least)
    return tau
