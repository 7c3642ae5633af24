"""Hosts as exporters really write them."""

import itertools

import numpy as np
import onnx
import onnx.parser
import pytest
from onnx import helper, numpy_helper
from skl2onnx import to_onnx
from skl2onnx.common.data_types import FloatTensorType
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import hwnet
from hwnet.constraints.onnx import host as host_module
from tests.support.hosts import passing_on, run

ANIMALS = hwnet.Rules([("owl", "bird"), ("frog", "amphibian")])
FREE = hwnet.Rules([], "abc")
X = np.random.default_rng(0).normal(size=(40, 3)).astype("f")
PLAIN = {"zipmap": False}


def parsed(text, opset=13, ir=7, more=""):
    return onnx.parser.parse_model(f'<ir_version: {ir}, opset_import: ["": {opset}{more}]> {text}')


def frog_or_owl(model, options=PLAIN, **settings):
    fitted = model.fit(X, np.where(X[:, 0] > 0, "owl", "frog"))
    return to_onnx(fitted, X[:1], options=options, **settings)


def closure_of_an_owl(model):
    return set(np.array(ANIMALS.attributes)[run(model, np.array([[2, 0, 0]], "f"))["closure"][0]])


def by_source(host, *labels):
    return hwnet.attach(host, ANIMALS, *labels, order="source")


@pytest.mark.parametrize("options", [None, PLAIN])
@pytest.mark.parametrize(
    "model",
    [LogisticRegression(), GaussianNB(), KNeighborsClassifier(), OneVsRestClassifier(GaussianNB())],
)
def test_the_hosts_own_class_names_count(model, options):
    host = frog_or_owl(model, options)
    assert closure_of_an_owl(by_source(host)) == {"owl", "bird"}
    with pytest.warns(hwnet.HwnetWarning, match="the host's order counts"):
        assert closure_of_an_owl(by_source(host, ["owl", "frog"])) == {"owl", "bird"}


def test_other_labels_rename_the_classes_unless_they_contradict_them():
    host = frog_or_owl(LogisticRegression())
    assert closure_of_an_owl(by_source(host, ["amphibian", "bird"])) == {"bird"}
    with pytest.raises(
        hwnet.InputError, match="'owl' is given for column 1, but is the host's class 2"
    ):
        hwnet.attach(host, ANIMALS, ["owl", "amphibian"])
    numbered = to_onnx(LogisticRegression().fit(X, (X[:, 0] > 0).astype(int)), X[:1])
    model = hwnet.attach(numbered, hwnet.Rules([], "12"), ["1", "2"])
    assert run(model, np.array([[2, 0, 0]], "f"))["closure"].tolist() == [[False, True]]


def test_the_command_needs_labels_only_for_a_host_without_names(cli, tmp_path):
    hwnet.write(ANIMALS, tmp_path / "a.rules")
    arguments = [
        "attach",
        tmp_path / "host.onnx",
        tmp_path / "a.rules",
        "-o",
        tmp_path / "out.onnx",
    ]
    onnx.save(passing_on(2), tmp_path / "host.onnx")
    assert "list them with --labels" in cli(*arguments).err
    onnx.save(frog_or_owl(LogisticRegression()), tmp_path / "host.onnx")
    assert cli(*arguments, "--order", "source").status == 0
    assert closure_of_an_owl(onnx.load(tmp_path / "out.onnx")) == {"owl", "bird"}


@pytest.mark.parametrize(
    ("model", "constant"),
    [
        (DecisionTreeClassifier(random_state=0), None),
        (KNeighborsClassifier(3), None),
        *itertools.product(
            [
                RandomForestClassifier(3, random_state=0),
                MultiOutputClassifier(DecisionTreeClassifier(random_state=0)),
            ],
            [None, 0, 1],
        ),
    ],
)
def test_a_classifier_for_each_label_even_a_constant_one(model, constant):
    present = (X > 0).astype(int)
    if constant is not None:
        present[:, 1] = constant
    host = to_onnx(model.fit(X, present), X[:1], options=PLAIN)
    attached = hwnet.attach(host, FREE, list("abc"))
    assert np.array_equal(run(attached, X)["closure"], model.predict(X))


def test_what_is_no_model_of_labels_is_refused():
    three = (X > 0).astype(int) + (X > 1)
    for model in (DecisionTreeClassifier(), MultiOutputClassifier(GaussianNB())):
        with pytest.raises(hwnet.InputError, match="absent or present"):
            hwnet.attach(to_onnx(model.fit(X, three), X[:1], options=PLAIN), FREE, list("abc"))
    broken = to_onnx(DecisionTreeClassifier().fit(X, (X > 0).astype(int)), X[:1])
    with pytest.raises(hwnet.InputError, match="'zipmap': False"):
        hwnet.attach(broken, FREE, list("abc"))


@pytest.mark.parametrize("shape", [["N", 3, 1, 1], ["N", 1, 3], [-1, -1], [1, 3], ["N", "L"]])
def test_shapes_of_scores(shape):
    host = passing_on(3)
    for value in (*host.graph.input, *host.graph.output):
        value.CopyFrom(helper.make_tensor_value_info(value.name, onnx.TensorProto.FLOAT, shape))
    x = np.reshape([0.9, 0.1, 0.6], [size if size in (1, 3) else -1 for size in [1, *shape[1:]]])
    outputs = run(hwnet.attach(host, FREE, list("abc")), x.astype("f"))
    assert outputs["closure"].tolist() == [[True, False, True]]


@pytest.mark.parametrize("model", [DecisionTreeClassifier(random_state=0), KNeighborsClassifier(3)])
def test_two_labels_with_a_fixed_batch_are_not_taken_for_two_rows(model):
    model.fit(X, (X[:, :2] > 0).astype(int))
    host = to_onnx(model, initial_types=[("X", FloatTensorType([1, 3]))], options=PLAIN)
    attached = hwnet.attach(host, FREE, list("ab"))
    assert np.array_equal(run(attached, X[:1])["closure"], model.predict(X[:1]))


def test_a_wrong_width_that_the_host_does_not_state_is_an_error(tmp_path):
    host = parsed(
        """g (float[N, T, 2] x) => (float[N, L] p) {
            n = Constant<value = int64[2] {1, 2}>()  m = ReduceMax<axes = [1], keepdims = 0>(x)
            p = Tile(m, n) }"""
    )
    with pytest.raises(hwnet.InputError, match=r"shape \(3, 4\), not batch × 3 labels"):
        hwnet.attach(host, FREE, list("abc"), tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.filterwarnings("ignore:the host's opset")
@pytest.mark.parametrize("opset", [9, 10])
def test_the_default_domain_imported_twice(opset):
    host = frog_or_owl(LogisticRegression(), target_opset=opset)
    host.opset_import.append(helper.make_opsetid("", opset))
    assert closure_of_an_owl(by_source(host)) == {"owl", "bird"}


@pytest.mark.filterwarnings("ignore:the host's opset")
def test_a_local_function_at_opset_10():
    host = parsed(
        """g (float[N, 3] x) => (float[N, 3] p) { p = local.squash(x) }
        <domain: "local", opset_import: ["": 10]> squash (a) => (b) { b = Sigmoid(a) }""",
        10,
        8,
        ', "local": 1',
    )
    assert np.array_equal(run(hwnet.attach(host, FREE, list("abc")), X)["closure"], X >= 0)


RESIZING = """g (float[N, 1, 2, 2] x) => (float[N, 16] p) {
    s = Constant<value = float[4] {1, 1, 2, 2}>()
    r = Resize<mode = "linear">(x, s)  p = Flatten(r) }"""


@pytest.mark.filterwarnings("ignore:the host's opset")
@pytest.mark.parametrize("mode", [None, "half_pixel"])
def test_raising_the_opset_never_changes_the_hosts_outputs(monkeypatch, mode):
    """The converter forgets how Resize worked, as before onnx 1.24, or gets it wrong."""
    convert = host_module.version_converter.convert_version

    def careless(model, opset):
        raised = convert(model, opset)
        node = next(node for node in raised.graph.node if node.op_type == "Resize")
        del node.attribute[:]
        node.attribute.append(helper.make_attribute("mode", "linear"))
        if mode:
            node.attribute.append(helper.make_attribute("coordinate_transformation_mode", mode))
        return raised

    monkeypatch.setattr(host_module.version_converter, "convert_version", careless)
    host, source = parsed(RESIZING, 10, 5), hwnet.Rules([], range(16))
    x = X[:4].reshape(3, 1, 2, 2)
    if mode:
        with pytest.raises(hwnet.InputError, match="output 'p' would change"):
            hwnet.attach(host, source, source.attributes)
    else:
        attached = hwnet.attach(host, source, source.attributes)
        assert np.array_equal(run(attached, x)["p"], run(host, x)["p"])


def linear(opset=13, ir=7):
    inputs = "float[N, 3] x" + ", float[3, 3] w" * (ir == 3)
    host = parsed(f"g ({inputs}) => (float[N, 3] p) {{ p = MatMul(x, w) }}", opset, ir)
    host.graph.initializer.append(numpy_helper.from_array(np.eye(3, dtype="f"), "w"))
    return host


@pytest.mark.filterwarnings("ignore:the host's opset")
def test_the_weights_of_ir_version_3_stay_constants():
    model = hwnet.attach(linear(8, 3), FREE, list("abc"), logits=True)
    assert [value.name for value in model.graph.input] == ["x"]
    assert np.array_equal(run(model, X)["closure"], X >= 0)


def test_external_weights(tmp_path):
    path, weights = tmp_path / "host.onnx", tmp_path / "w.bin"
    onnx.save(linear(), path, save_as_external_data=True, location="w.bin", size_threshold=0)
    assert np.array_equal(
        run(hwnet.attach(path, FREE, list("abc"), logits=True), X)["closure"], X >= 0
    )
    with pytest.raises(hwnet.InputError, match="would replace an input"):
        hwnet.attach(path, FREE, list("abc"), weights, logits=True)

    unloaded = onnx.load(path, load_external_data=False)
    with pytest.warns(hwnet.HwnetWarning, match="was not tried"):
        onnx.save(hwnet.attach(unloaded, FREE, list("abc"), logits=True), tmp_path / "beside.onnx")
    assert np.array_equal(run(onnx.load(tmp_path / "beside.onnx"), X)["closure"], X >= 0)

    weights.write_bytes(b"short")
    with pytest.raises(hwnet.InputError, match="external weights"):
        hwnet.attach(path, FREE, list("abc"))
    for entry in unloaded.graph.initializer[0].external_data:
        entry.value = "2200000000" if entry.key == "length" else entry.value
    path.write_bytes(unloaded.SerializeToString())
    with pytest.raises(hwnet.LimitError, match="more than the 2 GiB"):
        hwnet.attach(path, FREE, list("abc"))
    weights.unlink()
    with pytest.raises(hwnet.InputError, match=r"weights are in 'w\.bin', which is missing"):
        hwnet.attach(path, FREE, list("abc"))


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("p = custom.Mystery(x)", "was not tried"),
        ("i = Constant<value = int64[1] {7}>()  p = Gather(x, i)", "was not run"),
    ],
)
def test_a_host_that_cannot_be_tried_gets_a_warning(body, warning):
    host = parsed(f"g (float[N, 3] x) => (float[M, 3] p) {{ {body} }}", more=', "custom": 1')
    with pytest.warns(hwnet.HwnetWarning, match=warning):
        assert len(hwnet.attach(host, FREE, list("abc")).graph.output) == 4


def test_a_random_host_is_not_taken_for_a_changed_one():
    host = parsed("g (float[N, 3] x) => (float[N, 3] p) { p = RandomUniformLike(x) }")
    outputs = run(hwnet.attach(host, FREE, list("abc")), X)
    assert np.array_equal(outputs["closure"], outputs["p"] >= 0.5)


@pytest.mark.parametrize("repair", [False, True])
@pytest.mark.parametrize(
    ("body", "logits", "message"),
    [
        ("p = MatMul(x, w)", False, "say --logits"),
        ("p = Neg(x)", False, "in a trial run"),
        ("y = custom.Mystery(x)  z = MatMul(y, w)  p = Add(z, x)", False, "linear layer"),
        ("y = MatMul(x, w)  z = Sigmoid(y)  p = Identity(z)", True, "drop --logits"),
        ("p = LogSoftmax(x)", False, "with Softmax instead"),
    ],
)
@pytest.mark.filterwarnings("ignore:the new model was not tried")
def test_scores_on_another_scale_are_refused(body, logits, message, repair):
    weights = "w = Constant<value = float[3, 3] {1, 0, 0, 0, 1, 0, 0, 0, 1}>()"
    graph = f"g (float[N, 3] x) => (float[N, 3] p) {{ {weights} {body} }}"
    with pytest.raises(hwnet.InputError, match=message):
        hwnet.attach(
            parsed(graph, more=', "custom": 1'), FREE, list("abc"), logits=logits, repair=repair
        )
