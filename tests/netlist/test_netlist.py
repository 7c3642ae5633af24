import numpy as np
import pytest

import hwnet
from hwnet.netlist.layers import Threshold, Union
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.weights import BinaryMatrix
from tests.support.netlists import integer_network
from tests.support.sources import cross_table, every_input

PQR = cross_table("XX.", "X.X", attributes="pqr")


@pytest.mark.parametrize("seed", range(5))
def test_general_weights_are_summed(seed):
    netlist, reference = integer_network(seed)
    outputs = netlist.run(every_input(7))
    y, conflict = reference(every_input(7))
    assert np.array_equal(outputs["y"], y) and np.array_equal(outputs["conflict"], conflict)


def test_a_single_row_and_an_empty_batch():
    netlist = hwnet.compile(PQR)
    assert netlist.run([0, 1, 0])["y"].tolist() == [True, True, False]
    assert netlist.run(np.zeros((0, 3), bool))["y"].shape == (0, 3)


@pytest.mark.parametrize("x", [[[0, 1]], [[0, 2, 0]], [["a", "b", "c"]], [[1, 0, 1], [1]], 1])
def test_bad_queries_are_refused(x):
    with pytest.raises(hwnet.InputError, match="x "):
        hwnet.compile(PQR).run(x)


def test_the_print_shows_every_inequality():
    assert str(hwnet.compile(PQR, "positive")).splitlines() == [
        "<Netlist positive: 3 inputs, 2 hidden, 6 wires>",
        "hidden = threshold(x)",
        "  g0: r >= 1",
        "  g1: q >= 1",
        "y = threshold(hidden, weights transposed)",
        "  p: 0 >= 0",
        "  q: g1 >= 1",
        "  r: g0 >= 1",
        "conflict = threshold(hidden)",
        "  conflict: g0 + g1 >= 2",
    ]


def test_the_print_of_loops_and_dendrites(examples):
    rules = str(hwnet.compile(examples / "animals.rules", "rules"))
    assert "closed = fixpoint(state from x, bound 1)" in rules and "y = closed | conflict" in rules
    boxes = hwnet.Classifier.from_boxes({"a": [{"v": (3, 6)}]}, bits=4)
    assert "  a: max(min(v - 3, 6 - v))" in str(hwnet.compile(boxes))


@pytest.mark.parametrize(
    "layers, cause",
    [
        ((Union(("z",), "y"),), "read before"),
        ((Union(("x",), "y"), Union(("x",), "y")), "written twice"),
        (
            (Threshold("x", "y", BinaryMatrix.from_lists([[0]], 3), np.ones(1), ("n",)),),
            "do not fit",
        ),
        ((Union(("x",), "z"),), "never written"),
    ],
)
def test_layers_must_fit_together(layers, cause):
    with pytest.raises(hwnet.InputError, match=cause):
        Netlist(("a", "b"), layers, ("y",), "test", 0)
