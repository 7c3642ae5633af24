"""Netlists with general integer weights, which no source gives."""

import numpy as np

from hwnet.netlist.layers import Threshold
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.weights import IntegerMatrix


def integer_network(seed, sizes=(7, 12, 5), most=127):
    """The netlist, and a function that computes its `y` and `conflict` with plain sums."""
    chance = np.random.default_rng(seed)

    def layer(source, name, inputs, neurons):
        scales = chance.choice([1, 2, 5, most], (neurons, 1))
        weights = chance.integers(-scales - (scales == 127), scales + 1, (neurons, inputs))
        weights *= chance.random(weights.shape) < chance.choice([0.3, 1], (neurons, 1))
        thresholds = weights @ (chance.random(inputs) < 0.5) + chance.integers(-1, 2, neurons)
        names = tuple(map(str, range(neurons)))
        return Threshold(source, name, IntegerMatrix(weights.astype(np.int8)), thresholds, names)

    inputs, hidden, outputs = sizes
    layers = (
        layer("x", "hidden", inputs, hidden),
        layer("hidden", "y", hidden, outputs),
        layer("hidden", "conflict", hidden, 1),
    )

    def fires(layer, x):
        return x.astype(int) @ layer.weights.values.astype(int).T >= layer.thresholds

    def reference(x):
        h = fires(layers[0], x)
        return fires(layers[1], h), fires(layers[2], h)[:, 0]

    names = tuple(f"i{index}" for index in range(inputs))
    return Netlist(names, layers, ("y", "conflict"), "integer", hidden), reference
