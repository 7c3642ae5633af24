from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.definition.intervals import interval_rules, regions
from hwnet.kinds.classifier.definition.sllp import Dendrite, Neuron, Synapse
from tests.kinds.classifier.strategies import classifiers, plain_tau


def every_input(model):
    return list(product(range(2**model.bits), repeat=len(model.features)))


@given(classifiers())
def test_decisions_follow_the_definition(model):
    inputs = every_input(model)
    for x, label, accepted, scores in zip(inputs, *model.decide(inputs), strict=True):
        taus = [plain_tau(neuron, x) for neuron in model.network.neurons]
        assert (label, accepted, list(scores)) == (taus.index(max(taus)), max(taus) >= 0, taus)


@given(classifiers())
def test_regions_are_where_a_neuron_fires(model):
    for neuron in model.network.neurons:
        any_of, parts = regions(neuron, model.quantiser.top)
        for x in every_input(model):
            holds = [
                all(low <= x[f] <= high for f, (low, high) in part.bounds.items()) != part.hole
                for part in parts
            ]
            assert (any if any_of else all)(holds) == (plain_tau(neuron, x) >= 0)


@pytest.mark.parametrize("kind", [int, np.int64, np.uint8])
def test_a_hole_removes_exactly_its_values(kind):
    model = Classifier.from_boxes(
        {"in": [{"x": (kind(2), kind(9))}]}, holes={"in": [{"x": (kind(4), kind(6))}]}, bits=4
    )
    assert np.flatnonzero(model.decide(every_input(model)).accepted).tolist() == [2, 3, 7, 8, 9]
    assert {type(synapse.weight) for synapse in model.network.synapses} == {int}


def test_no_rows_give_no_decisions():
    model = Classifier.from_boxes({"a": [{"x": (1, 2)}], "b": [{"y": (1, 2)}]}, bits=2)
    assert [part.shape for part in model.decide(np.empty((0, 2)))] == [(0,), (0,), (0, 2)]


def test_a_frame_is_matched_by_name():
    model = Classifier.from_boxes({"a": [{"x": (3, 3)}], "b": [{"y": (3, 3)}]}, bits=2)
    assert model.predict(pd.DataFrame({"note": ["?"], "y": [3], "x": [0]})) == ["b"]
    with pytest.raises(InputError, match="no column 'x'"):
        model.predict(pd.DataFrame({"y": [3], "z": [0]}))


@pytest.mark.parametrize(
    ("boxes", "options", "message"),
    [
        ({"a": [{"x": (5, 3)}]}, {}, "is empty"),
        ({"a": [{"x": (0.5, 3)}]}, {}, "whole number"),
        ({"a": [{"x": 3}]}, {}, r"\(low, high\)"),
        ({"a": {"x": (1, 3)}}, {}, "list of boxes"),
        ({"a": [{"x": (None, None)}]}, {}, "at least one bound"),
        ({"a": []}, {}, "at least one box"),
        ({"a": [{"x": (0, 2**40)}]}, {}, "must lie within"),
        ({"a": [{"sped": (0, 1)}]}, {"features": ["speed"]}, "did you mean 'speed'"),
        ({"a": [{"x": (0, 1)}]}, {"holes": {"b": [{"x": (0, 0)}]}}, "exactly one box"),
        ({"a": [{"x": (0, 1)}]}, {"bits": 17}, "from 1 to 16"),
    ],
)
def test_faulty_boxes_are_refused(boxes, options, message):
    with pytest.raises(InputError, match=message):
        Classifier.from_boxes(boxes, **{"bits": 4, **options})


def test_rules_name_empty_and_full_boxes_and_keep_names_on_one_line():
    boxes = {"a\nb": [{"x": (20, 30)}], "c": [{"x": (20, 30)}, {"x": (2, 3)}, {"x": (-3, 99)}] * 2}
    model = Classifier.from_boxes(boxes, bits=4)
    assert interval_rules(model).splitlines() == [
        r"'a\nb' fires when any of these holds:",
        "  never",
        "c fires when any of these holds:",
        "  always",
    ]


def test_many_rows_are_decided_in_blocks():
    neuron = Neuron((Dendrite(tuple(Synapse(0, -weight) for weight in range(3000))),))
    codes = np.arange(1000)[:, None]
    assert (neuron.tau(codes) == codes[:, 0] - 2999).all()
