import json

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hwnet
from hwnet.backends.onnx.model import onnx_model
from tests.support.netlists import integer_network
from tests.support.sources import closure_of, contexts, every_input, random_context, rule_sets


def run(netlist, x):
    model = onnx_model(netlist, "core")
    onnx.checker.check_model(model, full_check=True)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(["y", "conflict"], {"x": x})


def assert_equal(got, expected):
    for found, wanted in zip(got, expected, strict=True):
        assert found.dtype == bool and np.array_equal(found, wanted)


@settings(max_examples=120)
@given(st.one_of(contexts(), rule_sets()), st.sampled_from(["negative", "positive", "rules"]))
def test_every_network_is_the_closure(source, network):
    x = every_input(len(source.attributes))
    assert_equal(run(hwnet.compile(source, network), x), closure_of(source, x))


@pytest.mark.parametrize("seed", range(8))
def test_general_weights(seed):
    netlist, reference = integer_network(seed)
    assert_equal(run(netlist, every_input(7)), reference(every_input(7)))


@pytest.mark.parametrize("network", ["negative", "positive", "rules"])
@pytest.mark.parametrize("rows", [0, 1, 6])
def test_the_batch_size_is_free(network, rows):
    context = random_context(9, 6, 0.5)
    x = np.eye(6, dtype=bool)[:rows]
    y, conflict = run(hwnet.compile(context, network), x)
    assert (y.shape, conflict.shape) == ((rows, 6), (rows,))
    assert_equal((y, conflict), closure_of(context, x))


@pytest.mark.parametrize("network", ["negative", "positive"])
def test_sums_far_beyond_a_byte_do_not_wrap(network):
    context = random_context(700, 300, 0.02)
    x = np.vstack([context.incidence[:50], np.eye(300, dtype=bool)[:50], np.ones((1, 300), bool)])
    assert_equal(run(hwnet.compile(context, network), x), closure_of(context, x))


@pytest.mark.parametrize("network", ["negative", "positive", "rules"])
def test_a_sparse_network_stays_sparse(network):
    tree = hwnet.Rules([(f"n{i}", f"n{(i - 1) // 8}") for i in range(1, 1500)])
    netlist = hwnet.compile(tree, network)
    assert onnx_model(netlist, "core").ByteSize() < 1500**2 / 10
    x = np.random.default_rng(0).random((20, 1500)) < 0.002
    y = x.copy()
    for (child,), (parent,), _ in reversed(tree.rules):
        y[:, parent] |= y[:, child]
    assert_equal(run(netlist, x), (y, np.zeros(20, bool)))


def test_versions_names_and_one_int8_matrix():
    context = hwnet.Context(np.eye(40, dtype=bool), attributes=[f"größe {i}" for i in range(40)])
    model = onnx_model(hwnet.compile(context), "core")
    assert (model.ir_version, model.opset_import[0].version) == (7, 13)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    assert tuple(json.loads(metadata["inputs"])) == context.attributes
    matrices = [tensor for tensor in model.graph.initializer if np.prod(tensor.dims) >= 40 * 40]
    assert [tensor.data_type for tensor in matrices] == [onnx.TensorProto.INT8]
