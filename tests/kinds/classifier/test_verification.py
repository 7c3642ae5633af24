"""Classifiers through `build` and `verify`, and faults that the verifier must find."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

import hwnet
from hwnet.kinds.classifier.antichain import antichain_classifier
from hwnet.kinds.classifier.checks.specification import ClassifierSpecification
from hwnet.kinds.classifier.definition.sllp import SLLP
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.formats.samples import read_samples
from hwnet.kinds.closure.analysis import pira
from hwnet.verification.plan import Settings
from tests.support.hardware import lint, simulate_comb
from tests.support.sources import every_input, random_context


def run_onnx(folder, x):
    session = onnxruntime.InferenceSession(folder / "core.onnx")
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"x": np.asarray(x, np.float32)}), strict=True))


def run_icarus(folder, model, codes):
    """Through a wrapper with the port names that the plain bench knows."""
    width, label = model.bits * len(model.features), max(1, (len(model.classes) - 1).bit_length())
    wrapper = folder.with_name("wrapper.v")
    wrapper.write_text(
        (folder / "core.v").read_text()
        + f"module wrapper(input [{width - 1}:0] x, output [{label - 1}:0] y, output conflict);\n"
        "core inner(.x(x), .label(y), .accepted(conflict));\nendmodule\n"
    )
    queries = [sum(int(code) << i * model.bits for i, code in enumerate(row)) for row in codes]
    return simulate_comb(wrapper, width, queries, label)


def agreed_answers(model, x, tmp_path):
    """`label` and `accepted`, once Python, the netlist, onnxruntime and Icarus agree on them."""
    folder = hwnet.build(model, tmp_path / "out", verify=False).path
    python = model.decide(x)
    for outputs in (hwnet.load(folder / "core.hwnet").run(x), run_onnx(folder, x)):
        assert (outputs["codes"] == model.quantiser.codes(x)).all()
        for name, values in python._asdict().items():
            assert (outputs[name] == values).all()
    answers = list(zip(python.label.tolist(), python.accepted.tolist(), strict=True))
    assert run_icarus(folder, model, model.quantiser.codes(x)) == answers
    lint(folder / "core.v")
    return python


@pytest.fixture(scope="module")
def pumps(examples):
    return hwnet.read(examples / "pumps.sllp")


@pytest.mark.parametrize("bits", [3, 8])
@pytest.mark.parametrize("method", ["gradient", "merge", "eliminate"])
def test_every_back_end_agrees_on_every_test_row(tmp_path, method, bits):
    X, held, y, truth = train_test_split(*load_iris(return_X_y=True), random_state=0)
    budget = 24 if method == "gradient" else None
    model = SLLPClassifier(method, bits, budget).fit(X, y).model_
    assert (agreed_answers(model, held, tmp_path).label == truth).mean() > 0.85


@pytest.mark.parametrize(
    ("low", "high", "bits"), [(3, 6, 4), (4, 4, 4), (10, 12, 4), (-3, 2, 4), (300, 900, 12)]
)
def test_a_box_accepts_exactly_its_values(tmp_path, low, high, bits):
    model = hwnet.Classifier.from_boxes({"in": [{"x": (low, high)}]}, bits=bits)
    accepted = agreed_answers(model, np.arange(2**bits)[:, None], tmp_path).accepted
    assert np.flatnonzero(accepted).tolist() == list(range(max(0, low), high + 1))


def test_the_type_of_a_bound_does_not_reach_the_verilog(tmp_path):
    texts = set()
    for kind in (int, np.int64, np.uint8):
        boxes = {"a": [{"x": (kind(0), kind(6))}], "b": [{"x": (kind(200), kind(255))}]}
        hwnet.build(hwnet.Classifier.from_boxes(boxes, bits=8), tmp_path / "out", verify=False)
        texts.add((tmp_path / "out" / "core.v").read_text())
    assert len(texts) == 1


def test_a_tenth_is_a_tenth_and_far_values_saturate(tmp_path):
    model = SLLPClassifier("merge").fit([[0.0], [0.1], [0.2]], ["A", "A", "B"]).model_
    x = [[0.1], [np.float32(0.1)], [-1e30], [-np.inf], [12.9], [1e30], [np.inf]]
    assert agreed_answers(model, np.array(x), tmp_path).label.tolist() == [0, 0, 0, 0, 1, 1, 1]
    with pytest.raises(hwnet.InputError, match="NaN"):
        model.decide([[np.nan]])
    assert run_onnx(tmp_path / "out", [[np.nan], [0.0]])["accepted"].tolist() == [False, True]
    assert run_onnx(tmp_path / "out", np.empty((0, 1)))["scores"].shape == (0, 2)


def test_the_antichain_core_fires_under_no_upper_cover_of_the_bottom(tmp_path):
    context = random_context(30, 9, 0.45)
    covers = [cover.intent for cover in pira.upper_covers(context, pira.bottom(context))]
    accepted = agreed_answers(antichain_classifier(context), every_input(9), tmp_path).accepted
    assert accepted.tolist() == [all(x & ~cover for cover in covers) for x in range(2**9)]


@pytest.mark.parametrize("optimize", [True, False])
def test_a_pipeline_passes_verification(tmp_path, optimize):
    model = SLLPClassifier("eliminate", bits=4).fit(*load_iris(return_X_y=True)).model_
    assert hwnet.build(model, tmp_path / "out", arch="pipelined", optimize=optimize).verification
    lint(tmp_path / "out" / "core.v")


def test_every_row_of_a_table_is_run(cli, examples, tmp_path, pumps):
    hwnet.build(pumps, tmp_path / "out", verify=False)
    options = ["--table", examples / "pumps.csv", "--vectors", 5, "--json"]
    result = json.loads(cli("verify", tmp_path / "out", *options).out)
    assert (result["verdict"], result["table_rows"]) == ("pass", 240)
    plan = ClassifierSpecification(pumps).plan(Settings(table=examples / "pumps.csv"))
    plan.draw(5)
    codes = pumps.quantiser.codes(read_samples(examples / "pumps.csv", pumps))
    planned = {tuple(plan.describe(query).values()) for query in plan.queries[: plan.required]}
    assert planned == set(map(tuple, codes.tolist()))
    assert result["checks"][0]["vectors"] == len(planned) > 200
    (tmp_path / "t.csv").write_text("vibration,kind\n1,piston\n")
    outcome = cli("verify", tmp_path / "out", "--table", tmp_path / "t.csv")
    assert (outcome.status, "no column 'temperature'" in outcome.err) == (2, True)


def with_a_weight_off_by_one(model):
    for n, neuron in enumerate(model.network.neurons):
        for d, dendrite in enumerate(neuron.dendrites):
            for s, synapse in enumerate(dendrite.synapses):
                for step in (-1, 1):
                    synapses, dendrites = list(dendrite.synapses), list(neuron.dendrites)
                    neurons = list(model.network.neurons)
                    synapses[s] = replace(synapse, weight=synapse.weight + step)
                    dendrites[d] = replace(dendrite, synapses=synapses)
                    neurons[n] = replace(neuron, dendrites=dendrites)
                    yield SLLP(neurons)


def planned_codes(model):
    plan = ClassifierSpecification(model).plan(Settings())
    plan.draw(plan.complete)
    return np.array([list(plan.describe(query).values()) for query in plan.queries])


def answers(sllp, codes):
    return np.array(sllp.decide(codes)[:2])


def test_the_stimuli_hold_faces_ties_and_extremes(pumps):
    codes = planned_codes(pumps)
    for synapse in pumps.network.synapses:
        near = np.clip(np.arange(-1, 2) - synapse.weight, 0, 63)
        assert np.isin(near, codes[:, synapse.feature]).all()
    ranked = np.sort(pumps.network.decide(codes).scores)
    assert (ranked[:, -1] == ranked[:, -2]).sum() > 100
    assert {(0,) * 5, (63,) * 5} <= set(map(tuple, codes.tolist()))


@pytest.mark.parametrize("kind", ["boxes", "antichain"])
def test_the_stimuli_expose_every_weight_that_is_off_by_one(kind, pumps):
    model = pumps if kind == "boxes" else antichain_classifier(random_context(8, 24, 0.6))
    codes = planned_codes(model)
    right = answers(model.network, codes)
    assert all((answers(sllp, codes) != right).any() for sllp in with_a_weight_off_by_one(model))


def test_verilog_with_a_wrong_weight_fails(cli, tmp_path, pumps):
    wrong = replace(pumps, network=list(with_a_weight_off_by_one(pumps))[9])
    hwnet.build(pumps, tmp_path / "out", verify=False)
    hwnet.build(wrong, tmp_path / "wrong", verify=False)
    (tmp_path / "out" / "core.v").write_bytes((tmp_path / "wrong" / "core.v").read_bytes())
    outcome = cli("verify", tmp_path / "out", "--json")
    found = json.loads(outcome.out)["counterexample"]
    assert (outcome.status, found["target"]) == (1, "verilog")
    for model, key in ((pumps, "expected"), (wrong, "got")):
        decision = model.network.decide([list(found["input"].values())])
        assert getattr(decision, found["output"])[0] == found[key]


def nudge_the_scales(graph):
    scales = next(tensor for tensor in graph.initializer if tensor.name.startswith("scales"))
    nudged = np.nextafter(numpy_helper.to_array(scales), np.float32(np.inf))
    scales.CopyFrom(numpy_helper.from_array(nudged, scales.name))


def skip_the_upper_clip(graph):
    next(node for node in graph.node if node.op_type == "Min").input.pop()


def let_the_last_class_win_ties(graph):
    argmax = next(node for node in graph.node if node.op_type == "ArgMax")
    argmax.attribute.append(onnx.helper.make_attribute("select_last_index", 1))


def overlook_nan(graph):
    node = next(node for node in graph.node if node.op_type == "And")
    node.input[1] = node.input[0]


@pytest.mark.parametrize(
    ("fault", "output"),
    [
        (nudge_the_scales, "codes"),
        (skip_the_upper_clip, "codes"),
        (let_the_last_class_win_ties, "label"),
        (overlook_nan, "accepted"),
    ],
)
def test_a_faulty_onnx_file_fails(cli, tmp_path, pumps, fault, output):
    path = hwnet.build(pumps, tmp_path / "out", verify=False).path / "core.onnx"
    model = onnx.load(path)
    fault(model.graph)
    onnx.save(model, path)
    outcome = cli("verify", tmp_path / "out", "--vectors", 300)
    assert outcome.status == 1
    assert ["output", output] in [line.split() for line in outcome.out.splitlines()]
