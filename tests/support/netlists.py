"""Netlists that no source gives, and their values by plain Python."""

import random
from contextlib import suppress
from itertools import islice
from operator import mul
from typing import get_args

import numpy as np

from hwnet.base import bits
from hwnet.base.errors import InputError
from hwnet.base.quantiser import Quantiser
from hwnet.base.signature import Type
from hwnet.netlist.check import vectors_of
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
    Lut,
    Range,
    Sum,
    Threshold,
    Union,
)
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.structure import Form
from hwnet.netlist.weights import BinaryMatrix, IntegerMatrix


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


TYPES = [None, None, Type(1), Type(3), Type(4, True), Type(1, True), Type(12), Type(9, True)]
WIDE_TYPES = [Type(64), Type(64, True), Type(40)]


def random_netlist(seed):
    """Any layers in any order that the netlist's own check accepts, with any forms of output."""
    rng = random.Random(seed)
    manner = rng.choice(["bits", "bits", "integers", "integers", "wide", "codes"])
    count = rng.randint(1, 5)
    choices = {"integers": TYPES, "wide": TYPES + 2 * WIDE_TYPES}.get(manner)
    types = choices and tuple(rng.choice(choices) for _ in range(count))
    quantiser = Quantiser.identity(rng.randint(1, 4), count) if manner == "codes" else None
    inputs = tuple(rng.sample(["a", "in", "wire", "clk", "self_x", "A", "b c", "core"], count))

    def netlist(layers, outputs, forms):
        return Netlist(inputs, tuple(layers), tuple(outputs), "random", 0, quantiser, types, forms)

    layers, vectors = [], netlist([Join(("x",), "probe", (0,), ("p",))], ["probe"], {}).vectors
    vectors = {"x": vectors["x"]}
    for number in range(rng.randint(2, 7)):
        for _ in range(20):
            with suppress(InputError):
                added = rng.choice(_MAKERS)(rng, vectors, f"v{number}")
                vectors = vectors_of(added, vectors)
                layers += added
                break
    written = [name for name in vectors if name != "x"]
    outputs = dict.fromkeys([written[-1], *rng.sample(written, min(len(written), 3))])
    while True:
        forms = {name: rng.choice(get_args(Form)) for name in outputs}
        with suppress(InputError):
            return netlist(layers, outputs, forms | {"x": rng.choice(["row", "split"])})


def _source(rng, vectors, bits=False):
    names = [name for name, vector in vectors.items() if vector.is_bits or not bits] or ["x"]
    name = rng.choice(names + names[-1:])
    return name, vectors[name]


def _names(output, count):
    return tuple(f"{output} {index}" for index in range(count))


def _threshold(rng, vectors, output, source=None, count=None):
    source = source or _source(rng, vectors, bits=True)[0]
    count, width = count or rng.randint(1, 4), vectors[source].width
    numbers = np.random.default_rng(rng.getrandbits(32))
    values = numbers.choice([-9, -1, 0, 0, 1, 1, 2, 70], (count, width)).astype(np.int8)
    weights = rng.choice([IntegerMatrix(values), BinaryMatrix(bits.pack(values > 0), width, -1)])
    thresholds = weights.dense().astype(int) @ (numbers.random(width) < 0.5)
    return [Threshold(source, output, weights, thresholds, _names(output, count))]


def _plane(rng, vectors, output):
    source, vector = _source(rng, vectors, bits=True)
    count, hidden = rng.randint(1, 5), f"{output}_hidden"
    rows = [[m for m in range(vector.width) if rng.random() < 0.5] for _ in range(count)]
    weights = BinaryMatrix.from_lists(rows, vector.width, -1)
    zeros = np.zeros(max(count, vector.width), np.int64)
    return [
        Threshold(source, hidden, weights, zeros[:count], _names(hidden, count)),
        Threshold(
            hidden, output, weights, zeros[: vector.width], _names(output, vector.width), True
        ),
    ]


def _terms(rng, vector, count):
    weights = [-1, 1, 1, 2, -3, 100, *[2**62, -(2**70)] * (rng.random() < 0.15)]
    return tuple(
        tuple((rng.randrange(vector.width), rng.choice(weights)) for _ in range(rng.randint(0, 4)))
        for _ in range(count)
    )


def _compare(rng, vectors, output):
    (source, vector), count = _source(rng, vectors), rng.randint(1, 4)
    terms = _terms(rng, vector, count)
    points = [_value(rng, *span) for span in vector.spans]
    bounds = tuple(sum(w * points[at] for at, w in row) + rng.randint(0, 1) for row in terms)
    return [Compare(source, output, terms, bounds, _names(output, count))]


def _range(rng, vectors, output):
    (source, vector), count = _source(rng, vectors), rng.randint(1, 4)
    pair = tuple((rng.randrange(vector.width), weight) for weight in (1, -1))
    terms, ends = (*_terms(rng, vector, count - 1), pair), []
    for row in terms:
        sums = [sum(w * _value(rng, *vector.spans[at]) for at, w in row) for _ in "ab"]
        low, high = sorted(rng.choice([sums, sums, [0, 0], [-1, 1]]))
        ends.append(rng.choice([(low, high), (low, low), (None, low), (high, None)]))
    return [Range(source, output, terms, *zip(*ends, strict=True), _names(output, count))]


def _lut(rng, vectors, output, source=None):
    source, count = source or _source(rng, vectors, bits=True)[0], rng.randint(1, 4)

    def cube():
        width = vectors[source].width
        return tuple((rng.randrange(width), rng.random() < 0.5) for _ in range(rng.randint(0, 4)))

    covers = tuple(tuple(cube() for _ in range(rng.randint(0, 5))) for _ in range(count))
    return [Lut(source, output, covers, _names(output, count))]


def _committee(rng, vectors, output):
    (source, vector), holds, members = _source(rng, vectors), f"{output}_c", f"{output}_m"
    read = [rng.randrange(vector.width) for _ in range(9)]
    bounds = tuple(rng.randint(*vector.spans[at]) for at in read)
    layers = [Compare(source, holds, tuple(((at, 1),) for at in read), bounds, _names(holds, 9))]
    layers += _lut(rng, vectors_of(layers, vectors), members, holds)
    terms = _terms(rng, vectors_of(layers, vectors)[members], 3)
    layers.append(Sum(members, f"{output}_s", terms, (0, -2, 1), _names(output, 3)))
    return [*layers, Argmax(f"{output}_s", output, f"{output}_accepted")]


def _first_match(rng, vectors, output):
    (source, vector), count, width = _source(rng, vectors), rng.randint(1, 7), rng.randint(0, 3)

    def cell():
        at = rng.randrange(vector.width)
        a, b, c, d = sorted(_value(rng, *vector.spans[at]) for _ in range(4))
        return at, ((a, b), (c, d + 1)) if b + 1 < c else ((a, c),)

    rows = tuple(tuple(cell() for _ in range(rng.choice([0, 1, 2, 2, 3]))) for _ in range(count))
    words, names = tuple(rng.getrandbits(width) for _ in rows), _names(output, width)
    return [FirstMatch(source, output, f"{output}_hit", f"{output}_word", rows, words, names)]


def _advance(rng, vectors, output):
    (source, vector), width = _source(rng, vectors, bits=True), rng.randint(1, 4)
    picks, read = tuple(rng.randrange(vector.width) for _ in range(width + 2)), f"{output}_reads"
    return [
        Join((source,), read, picks, _names(read, width + 2)),
        Advance(read, output, rng.getrandbits(width), rng.random() < 0.5, _names(output, width)),
    ]


def _sum(rng, vectors, output):
    (source, vector), count = _source(rng, vectors), rng.randint(1, 4)
    biases = tuple(rng.choice([0, 0, -5, 9, 2**40]) for _ in range(count))
    return [Sum(source, output, _terms(rng, vector, count), biases, _names(output, count))]


def _join(rng, vectors, output):
    sources = tuple(_source(rng, vectors)[0] for _ in range(2))
    total = sum(vectors[name].width for name in sources)
    picks = tuple(rng.randrange(total) for _ in range(rng.randint(1, 4)))
    return [Join(sources, output, picks, _names(output, len(picks)))]


def _union(rng, vectors, output):
    return [Union(tuple(_source(rng, vectors, bits=True)[0] for _ in range(2)), output)]


def _fixpoint(rng, vectors, output):
    """Implications, or any body at all, with a bound that may cut either short."""
    source, vector = _source(rng, vectors, bits=True)
    state, rule, new, following = (f"{output}_{part}" for part in ("state", "rule", "new", "next"))
    width, names = vector.width, _names(output, vector.width)
    if rng.random() < 0.5:
        ands, ors = (
            BinaryMatrix.from_lists([[rng.randrange(width)] for _ in names], width) for _ in "ab"
        )
        body = [
            Threshold(state, rule, ands, ands.fan_in, names),
            Threshold(rule, new, ors.transposed, np.ones(width, np.int64), names),
            Union((state, new), following),
        ]
    else:
        inner = vectors | {state: vector}
        body = [Join((state, _source(rng, vectors, True)[0]), rule, (0, width), ("own", "outer"))]
        body += _threshold(rng, vectors_of(body, inner), following, rule, width)
    return [
        Fixpoint(source, output, state, tuple(body), rng.choice([width, rng.randint(0, width)]))
    ]


def _dendritic(rng, vectors, output):
    (source, vector), count = _source(rng, vectors), rng.randint(1, 3)
    numbers = np.random.default_rng(rng.getrandbits(32))
    neuron_sizes = numbers.integers(1, 3, count)
    dendrite_sizes = numbers.integers(1, 3, neuron_sizes.sum())
    synapses = dendrite_sizes.sum()
    layer = Dendritic(
        source,
        output,
        numbers.integers(vector.width, size=synapses),
        numbers.integers(-6, 4, synapses),
        numbers.choice([1, -1], synapses),
        dendrite_sizes,
        numbers.choice([1, -1], len(dendrite_sizes)),
        neuron_sizes,
        numbers.choice([1, -1], count),
        numbers.random(count) < 0.5,
        _names(output, count),
    )
    return [layer, Argmax(output, f"{output}_label", f"{output}_accepted")][: rng.randint(1, 2)]


def _clip(rng, vectors, output):
    source, vector = _source(rng, vectors)
    shifts, starts = (tuple(rng.randint(low, 3) for _ in vector.names) for low in (0, -4))
    return [Clip(source, output, shifts, starts, rng.choice([1, 3, 15]))]


def _digit(rng, vectors, output):
    source, vector = _source(rng, vectors)
    elements = rng.choices(range(vector.width), k=3) if vector.width else []
    picks = tuple((at, rng.randrange(vector.types[at].width)) for at in elements)
    return [Digit(source, output, picks, tuple(f"{output}_{n}" for n in range(len(picks))))]


def _argmax(rng, vectors, output):
    return [Argmax(_source(rng, vectors)[0], output, f"{output}_accepted")]


_MAKERS = [_threshold, _plane, _compare, _sum, _join, _union, _fixpoint, _dendritic]
_MAKERS += [_digit, _clip, _argmax, _range, _lut, _first_match, _committee, _advance]


def _value(rng, low, high):
    return min(high, max(low, rng.choice([low, high, 0, 1, -1, rng.randint(low, high)])))


def random_rows(netlist, count, seed=0):
    rng, spans = random.Random(seed), netlist.vectors["x"].spans
    values = (lambda *span: _value(rng, *span), rng.randint)
    return [[rng.choice(values)(*span) for span in spans] for _ in range(count)]


def plain_values(layers, given):
    """Every vector for one query, in Python's own integers and straight from each definition."""
    values = dict(given)
    for layer in layers:
        x = values.get(getattr(layer, "input", None))
        match layer:
            case Threshold():
                rows = zip(layer.incoming.dense().tolist(), layer.thresholds.tolist(), strict=True)
                result = [int(sum(map(mul, row, x)) >= least) for row, least in rows]
            case Compare():
                rows = zip(layer.terms, layer.bounds, strict=True)
                result = [int(sum(w * x[at] for at, w in row) >= least) for row, least in rows]
            case Range():
                sums = [sum(w * x[at] for at, w in row) for row in layer.terms]
                rows = zip(layer.lows, sums, layer.highs, strict=True)
                result = [int((a is None or a <= n) and (b is None or n <= b)) for a, n, b in rows]
            case Lut():
                result = [
                    int(any(all(x[at] == value for at, value in cube) for cube in cover))
                    for cover in layer.covers
                ]
            case FirstMatch():
                found = [
                    number
                    for number, row in enumerate(layer.rows)
                    if all(any(a <= x[at] <= b for a, b in ranges) for at, ranges in row)
                ]
                result, word = found[:1] or [0], layer.words[found[0]] if found else 0
                values[layer.matched] = [int(bool(found))]
                values[layer.result] = [word >> place & 1 for place in range(len(layer.neurons))]
            case Advance():
                word = sum(bit << place for place, bit in enumerate(x[2:]))
                word = layer.start if x[0] else word + x[1] * (1 if layer.upwards else -1)
                result = [word >> place & 1 for place in range(len(layer.neurons))]
            case Sum():
                rows = zip(layer.terms, layer.biases, strict=True)
                result = [sum(w * x[at] for at, w in row) + bias for row, bias in rows]
            case Join():
                joined = [value for name in layer.inputs for value in values[name]]
                result = [joined[pick] for pick in layer.picks]
            case Union():
                parts = [values[name] for name in layer.inputs]
                result = [max(p[i % len(p)] for p in parts) for i in range(max(map(len, parts)))]
            case Fixpoint():
                result = x
                for _ in range(layer.bound):
                    inner = plain_values(layer.body, values | {layer.state: result})
                    result = inner[layer.body[-1].output]
            case Digit():
                result = [x[at] >> place & 1 for at, place in layer.picks]
            case Clip():
                rows = zip(x, layer.shifts, layer.starts, strict=True)
                result = [min(layer.top, max(0, (v >> shift) - start)) for v, shift, start in rows]
            case Dendritic():
                result = _plain_scores(layer, x)
            case Argmax():
                result = [x.index(max(x))]
                values[layer.accepted] = [int(max(x) >= (layer.input in values["bit vectors"]))]
        values[layer.output] = result
    return values


def _plain_scores(layer, x):
    wired = zip(layer.synapse_features, layer.synapse_weights, layer.synapse_signs, strict=True)
    synapses = iter([int(sign * (x[at] + weight)) for at, weight, sign in wired])
    sized = zip(layer.dendrite_sizes, layer.dendrite_signs, strict=True)
    dendrites = iter([int(sign) * min(islice(synapses, size)) for size, sign in sized])
    neurons = zip(layer.neuron_sizes, layer.neuron_signs, layer.takes_greatest, strict=True)
    return [int(s) * (max if most else min)(islice(dendrites, n)) for n, s, most in neurons]
