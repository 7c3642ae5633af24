"""The ONNX files on runtimes other than the installed onnxruntime: OpenVINO, and an old release."""

import os
import subprocess
import sys

import numpy as np
import pytest

import hwnet
from hwnet.backends.onnx.model import onnx_model
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.definition.sllp import SLLP, Dendrite, Neuron, Synapse
from tests.constraints.oracle import broken, random_clauses, save
from tests.support.hosts import passing_on
from tests.support.netlists import integer_network
from tests.support.sources import closure_of, cross_table, every_input, random_context
from tests.support.tools import missing

OLD_RUNTIME = """
import sys, numpy, onnxruntime
assert tuple(map(int, onnxruntime.__version__.split(".")[:2])) <= (1, 17), onnxruntime.__version__
session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
x = numpy.load(sys.argv[2])
names = [output.name for output in session.get_outputs()]
numpy.savez(sys.argv[3], **dict(zip(names, session.run(None, {"x": x}))))
"""


@pytest.fixture
def old_onnxruntime(tmp_path):
    python = os.environ.get("HWNET_OLD_ORT_PYTHON")
    if not python:
        missing("HWNET_OLD_ORT_PYTHON does not name a Python with onnxruntime 1.17")

    def run(model, x):
        paths = [tmp_path / name for name in ("core.onnx", "x.npy", "outputs.npz")]
        paths[0].write_bytes(model)
        np.save(paths[1], x)
        subprocess.run([python, "-I", "-c", OLD_RUNTIME, *paths], check=True)
        with np.load(paths[2]) as outputs:
            return dict(outputs)

    return run


@pytest.fixture
def openvino(monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino_telemetry", None)  # it would report each import
    from openvino import Core

    def run(model, x):
        # On some processors the default is a 16-bit float, which is not the file's arithmetic.
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
        core = Core()
        outputs = core.compile_model(core.read_model(model), "CPU", settings)({"x": x})
        return {name: value for port, value in outputs.items() for name in port.get_names()}

    return run


@pytest.fixture(params=["openvino", "old_onnxruntime"])
def check(request):
    run = request.getfixturevalue(request.param)

    def check(netlist, x, **expected):
        outputs = run(onnx_model(netlist, "core").SerializeToString(), x)
        for name, wanted in expected.items():
            np.testing.assert_array_equal(outputs[name], wanted, name)

    return check


def closure_sources():
    rules = [("a", "b"), ("b", "c"), (["c", "d"], "a"), (["b", "e"], False), (["f", "g"], False)]
    return {
        "context": random_context(12, 8, 0.5),
        "full row": cross_table("XXX", "X..", ".X."),
        "no objects": hwnet.Context(np.zeros((0, 2), bool)),
        "rules": hwnet.Rules(rules),
        "tree": hwnet.Rules([(f"n{i}", f"n{(i - 1) // 8}") for i in range(1, 1500)]),
    }


@pytest.mark.parametrize("network", ["negative", "positive", "rules"])
@pytest.mark.parametrize("name", closure_sources())
def test_closure_networks(check, name, network):
    source = closure_sources()[name]
    width = len(source.attributes)
    if width < 10:
        x = every_input(width)
        y, conflict = closure_of(source, x)
    else:
        x = np.random.default_rng(0).random((20, width)) < 0.002
        y, conflict = x.copy(), np.zeros(len(x), bool)
        for (child,), (parent,), _ in reversed(source.rules):
            y[:, parent] |= y[:, child]
    check(hwnet.compile(source, network), x, y=y, conflict=conflict)


@pytest.mark.parametrize("network", ["negative", "positive"])
def test_sums_far_beyond_a_byte(check, network):
    context = random_context(700, 300, 0.02)
    x = np.vstack([context.incidence[:50], np.eye(300, dtype=bool)[:50], np.ones((1, 300), bool)])
    y, conflict = closure_of(context, x)
    check(hwnet.compile(context, network), x, y=y, conflict=conflict)


def test_general_weights(check):
    netlist, reference = integer_network(0)
    y, conflict = reference(every_input(7))
    check(netlist, every_input(7), y=y, conflict=conflict)


@pytest.mark.parametrize("bits", [3, 8, 16])
def test_classifiers(check, bits):
    random, top = np.random.default_rng(bits), 2**bits - 1

    def dendrite():
        synapses = [
            Synapse(random.integers(3), -random.integers(top + 1), random.random() < 0.5)
            for _ in range(random.integers(1, 5))
        ]
        return Dendrite(synapses, random.random() < 0.7)

    forms = [("max", True), ("min", True), ("max", False), ("max", True)]
    sllp = SLLP([Neuron([dendrite() for _ in range(3)], *form) for form in forms])
    quantiser = Quantiser(bits, (0.0, -1.3, 7.0), (1.0, top / 3.7, 0.1))
    model = hwnet.Classifier(sllp, quantiser, ("a", "b", "c"), ("p", "q", "r", "s"))
    # Half of these lie on the border between two codes.
    positions = random.integers(-4, 2 * top + 5, (500, 3)) / 2
    x = (positions / quantiser.scales + quantiser.offsets).astype(np.float32)
    x[:3, 0] = [1e30, -np.inf, np.inf]
    codes = quantiser.codes(x)
    check(hwnet.compile(model), x, codes=codes, **sllp.decide(codes)._asdict())


def test_a_classifier_does_not_accept_nan(check):
    model = hwnet.Classifier.from_boxes({"all": [{"x": (0, 15), "y": (0, 15)}]}, bits=4)
    x = np.array([[1, 2], [np.nan, 2], [1, np.nan]], np.float32)
    check(hwnet.compile(model), x, accepted=[True, False, False])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("runtime", ["openvino", "old_onnxruntime"])
@pytest.mark.parametrize("kind", ["optimal", "greedy", "cut", "counts"])
def test_a_repair(request, tmp_path, runtime, kind):
    clauses = [*random_clauses(1, 30, 40, horn=kind == "greedy"), [31, 32]]
    if kind == "cut":
        clauses = [[-child, child // step] for child in range(3, 33) for step in (2, 3)]
    source, names = save(tmp_path / "a.cnf", 32, clauses), [str(n) for n in range(1, 33)]
    if kind == "counts":
        clauses, names = [[-1, -2, -3]], list("abcd")
        source = hwnet.parse_logic(
            "input a, b, c, d\nalways atmost(2, a, b, c) and 3*d + a < 2*b + 2"
        )
    options = {"greedy": {"repair_method": "greedy"}, "cut": {"max_nodes": 0}}.get(kind, {})
    host = passing_on(len(names), opset=11 if options else 13, name="x")
    model = hwnet.attach(host, source, names, repair=True, **options)
    random = np.random.default_rng(0)
    x = random.random((60, len(names)), np.float32)
    x[40:, ::2] = random.choice([0, 1, 0.5, np.nan, np.inf, -np.inf], x[40:, ::2].shape)

    outputs = request.getfixturevalue(runtime)(model.SerializeToString(), x)
    expected = hwnet.repair(x, source, names, **options)
    assert np.array_equal(outputs["violated"], expected.violated)
    assert not broken(clauses, outputs["repaired"]).any()
    # OpenVINO computes in float32, so it may settle a tie the other way.
    rows = slice(40 if runtime == "openvino" else None)
    assert np.array_equal(outputs["repaired"][rows], expected.repaired[rows])
