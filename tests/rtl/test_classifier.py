"""Both circuits of a classifier, as emitted Verilog on Icarus, against plain Python."""

from importlib import import_module
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings

import hwnet
from hwnet.rtl.cells import Op, cone
from hwnet.rtl.classifier import binary
from hwnet.rtl.classifier.terms import Model
from hwnet.rtl.classifier.thermometer import literal_count
from tests.kinds.classifier.strategies import classifiers, plain_tau
from tests.support.hardware import emit, lint, lowered, simulate_ports

both_circuits = pytest.mark.parametrize("form", ["binary", "thermometer"])
levels = import_module("hwnet.rtl.passes.compare_levels")


def assert_classifies(source, form, folder, inputs=None):
    with patch.object(levels, "uses_thermometer", return_value=form == "thermometer"):
        path = emit(hwnet.compile(source), folder)
    inputs = inputs or list(product(range(2**source.bits), repeat=len(source.features)))
    queries = [[sum(code << i * source.bits for i, code in enumerate(x))] for x in inputs]
    scores = [[plain_tau(neuron, x) for neuron in source.network.neurons] for x in inputs]
    expected = [[taus.index(max(taus)), max(taus) >= 0] for taus in scores]
    outputs = {"label": max(1, (len(source.classes) - 1).bit_length()), "accepted": 1}
    ports = {"x": source.bits * len(source.features)}
    assert simulate_ports(path, ports, outputs, queries) == expected
    return path


def model_of(source):
    layer = hwnet.compile(source).layers[0]
    return Model.of(layer, source.features, [0] * len(source.features), source.bits)


def random_boxes(classes, bits, features=3, seed=0):
    random = np.random.default_rng(seed)

    def box():
        ends = np.sort(random.integers(2**bits, size=(features, 2)))
        return {f"f{index}": tuple(pair) for index, pair in enumerate(ends)}

    return hwnet.Classifier.from_boxes({f"{c}": [box(), box()] for c in range(classes)}, bits=bits)


def operations(source, optimize=True):
    _, roots, inputs = lowered(hwnet.compile(source), optimize)
    return cone(roots, set(inputs))


@both_circuits
@settings(max_examples=30)
@given(classifiers(most_features=2, most_classes=5))
def test_any_sllp_on_every_input(tmp_path, form, source):
    assert_classifies(source, form, tmp_path)


@both_circuits
def test_many_classes_lint_clean(tmp_path, form):
    lint(assert_classifies(random_boxes(11, bits=3), form, tmp_path))


@both_circuits
def test_weights_far_beyond_the_codes(tmp_path, form):
    boxes = {"a": [{"x": (2**20 - 3, None)}], "b": [{"y": (2**20, None)}], "c": [{"x": (-9, -1)}]}
    for count in (2, 3):
        source = hwnet.Classifier.from_boxes(dict([*boxes.items()][:count]), bits=3)
        lint(assert_classifies(source, form, tmp_path))


def test_sixteen_bits_need_no_wider_words(tmp_path):
    source = random_boxes(3, bits=16)
    inputs = np.random.default_rng(0).integers(2**16, size=(500, 3)).tolist()
    assert_classifies(source, "binary", tmp_path, [*inputs, *product([0, 2**16 - 1], repeat=3)])
    assert max(cell.width for cell in operations(source) if cell.op is Op.SELECT) == 16


def test_few_bits_or_one_class_need_no_arithmetic():
    arithmetic = {Op.ADD, Op.COMPARE, Op.SELECT}
    for source in (random_boxes(5, bits=2), random_boxes(1, bits=12)):
        assert not arithmetic & {cell.op for cell in operations(source)}
    assert arithmetic <= {cell.op for cell in operations(random_boxes(5, bits=10))}


def test_only_deciding_levels_are_built():
    # a is 5 to 20 and b is -8 to 7, so no level below 6 or above 8 tells them apart.
    boxes = {"a": [{"x": (-5, None)}], "b": [{"y": (8, None)}]}
    model = model_of(hwnet.Classifier.from_boxes(boxes, bits=4))
    assert model.deciding_levels == range(6, 9)


@given(classifiers())
def test_literals_are_counted_exactly(source):
    """Against each dendrite's values on all codes, which the count knows only by their range."""
    model, top = model_of(source), 2**source.bits - 1
    codes = np.array(list(product(range(top + 1), repeat=len(source.features))))
    count = 0
    for neuron in source.network.neurons:
        for dendrite in neuron.dendrites:
            sides = {}
            for synapse in dendrite.synapses:
                values = (codes[:, synapse.feature] + synapse.weight) * (2 * synapse.excitatory - 1)
                key = synapse.feature, synapse.excitatory
                sides[key] = np.minimum(values, sides.get(key, values))
            least, is_hole = (
                np.min(list(sides.values()), axis=0),
                dendrite.excitatory != neuron.excitatory,
            )
            for level in {0, *model.deciding_levels}:
                bound = 1 - level if is_hole else level
                if least.min() < bound <= least.max():
                    count += sum(values.min() < bound for values in sides.values())
    assert literal_count(model) == count


def test_too_large_a_model_is_refused(monkeypatch):
    monkeypatch.setattr(binary, "MOST_SYNAPSES", 10)
    monkeypatch.setattr(levels, "MOST_LITERALS", 100)
    with pytest.raises(hwnet.LimitError, match="--max-synapses 10"):
        operations(random_boxes(3, bits=8))
