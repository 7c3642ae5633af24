import warnings

import numpy as np
import onnx
import pytest
from hypothesis import given
from onnx import helper
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neural_network import MLPClassifier

import hwnet
from tests.support.hosts import passing_on, run
from tests.support.sources import closure_of, cross_table, every_input, rule_sets

RULES = "owl -> bird\nbird -> animal\nfrog -> animal\nbird, frog -> false\n"
LABELS = ["frog", "owl", "bird", "animal"]


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "a.rules").write_text(RULES)
    return hwnet.read(tmp_path / "a.rules")


@pytest.mark.parametrize("network", ["auto", "positive", "rules"])
@pytest.mark.parametrize("opset, ir", [(11, 6), (13, 7), (18, 8), (21, 10)])
def test_scores_are_thresholded_and_then_closed(rules, network, opset, ir):
    host = passing_on(4, opset, ir)
    model = hwnet.attach(host, rules, LABELS, network=network, order="source", correct="up")
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, model.opset_import) == (ir, host.opset_import)
    scores = np.array([[0.1, 0.9, 0.2, 0.1], [0.3, 0.3, 0.3, 0.9], [0.6, 0.1, 0.8, 0.9]], "f")
    outputs = run(model, scores)
    names = np.array(rules.attributes)
    assert [set(names[row]) for row in outputs["closure"][:2]] == [
        {"owl", "bird", "animal"},
        {"animal"},
    ]
    assert outputs["conflict"].tolist() == [False, False, True]
    assert np.array_equal(outputs["scores"], scores)
    assert np.allclose(outputs["corrected_scores"][0], [0.9, 0.9, 0.9, 0.1])
    assert run(model, scores[:0])["corrected_scores"].shape == (0, 4)
    assert len(host.graph.output) == 1


def test_an_old_host_is_raised_to_the_oldest_usable_opset(rules):
    with pytest.warns(UserWarning, match="raised from 7 to 11"):
        model = hwnet.attach(passing_on(4, 7, 3), rules, LABELS)
    assert run(model, np.array([[0, 1, 0, 0]], "f"))["closure"].sum() == 3


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_threshold_is_included_and_nan_is_absent(rules, dtype):
    host = passing_on(2, element=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
    model = hwnet.attach(host, rules, ["owl", "frog"], threshold=0.25)
    scores = np.array([[0.25, np.nan], [np.nextafter(dtype(0.25), dtype(0)), 0]], dtype)
    assert run(model, scores)["closure"].sum(axis=1).tolist() == [1, 0]


@given(rule_sets())
def test_any_rules_in_any_column_order(source):
    x = every_input(len(source.attributes))
    model = hwnet.attach(passing_on(x.shape[1]), source, source.attributes[::-1])
    outputs = run(model, x[:, ::-1].astype("f"))
    y, conflict = closure_of(source, x)
    assert np.array_equal(outputs["closure"], y[:, ::-1]) and np.array_equal(
        outputs["conflict"], conflict
    )


@pytest.mark.parametrize("opset", [11, 18])
def test_no_label_outscores_its_ancestors_in_a_large_taxonomy(opset):
    links = [(f"n{i}", f"n{(i - 1) // 30}") for i in range(1, 400)] + [("n399", "n7")]
    taxonomy = hwnet.Rules(links)
    scores = np.random.default_rng(0).normal(size=(5, 400)).astype("f")
    raised, capped = scores.copy(), scores.copy()
    for _ in range(8):
        for (child,), (parent,), _ in taxonomy.rules:
            raised[:, parent] = np.maximum(raised[:, parent], raised[:, child])
            capped[:, child] = np.minimum(capped[:, parent], capped[:, child])
    for options, expected in (({}, capped), ({"correct": "up"}, raised)):
        model = hwnet.attach(passing_on(400, opset, 8), taxonomy, taxonomy.attributes, **options)
        outputs = run(model, scores)
        assert np.array_equal(outputs["corrected_scores"], expected)
        assert np.array_equal(outputs["closure"], raised >= 0.5)


def test_an_ancestor_without_a_score_caps_nothing():
    chain = hwnet.Rules([("a", "b"), ("b", "c"), ("c", "d"), ("e", "d")])
    model = hwnet.attach(passing_on(2), chain, ["c", "a"], order="source")
    corrected = run(model, np.array([[0.25, 1], [1, 0.5]], "f"))["corrected_scores"]
    assert corrected.tolist() == [[0.25] * 4 + [-np.inf], [0.5, 0.5, 1, 1, -np.inf]]
    with pytest.raises(hwnet.InputError, match="down or up"):
        hwnet.attach(passing_on(2), chain, ["c", "a"], correct="both")


def test_only_hierarchies_get_corrected_scores():
    for source in (hwnet.Rules([(("a", "b"), "c")]), cross_table("XX.", attributes="abc")):
        assert "corrected_scores" not in run(
            hwnet.attach(passing_on(3), source, ["a", "b", "c"]), np.eye(3, dtype="f")
        )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["multi-label", "multi-output", "one label"])
def test_behind_a_scikit_learn_model(rules, kind):
    x = np.random.default_rng(0).normal(size=(120, 4)).astype("f")
    present = (x > 0.3).astype(int)
    if kind == "multi-label":
        fitted = MLPClassifier((8,), solver="lbfgs", max_iter=30, random_state=0).fit(x, present)
    elif kind == "multi-output":
        fitted = MultiOutputClassifier(LogisticRegression()).fit(x, present)
    else:
        fitted = LogisticRegression().fit(x, x.argmax(axis=1))
    host = to_onnx(fitted, x[:1], options=None if kind == "one label" else {"zipmap": False})
    before, after = run(host, x), run(hwnet.attach(host, rules, LABELS, order="source"), x)

    np.testing.assert_equal({name: after[name] for name in before}, before)
    probabilities = np.array(fitted.predict_proba(x))
    if kind == "multi-output":
        probabilities = probabilities[:, :, 1].T
    y, conflict = closure_of(rules, probabilities[:, [*map(LABELS.index, rules.attributes)]] >= 0.5)
    assert np.array_equal(after["closure"], y) and np.array_equal(after["conflict"], conflict)
    assert 0 < y.mean() < 1


@pytest.fixture
def attach(cli, tmp_path, rules):
    def call(labels, *options, host=None):
        (tmp_path / "host.onnx").write_bytes(host or passing_on(4).SerializeToString())
        (tmp_path / "labels.txt").write_bytes(labels.encode())
        files = [tmp_path / name for name in ("host.onnx", "a.rules", "out.onnx", "labels.txt")]
        return cli("attach", *files[:2], "-o", files[2], "--labels", files[3], *options)

    return call


def test_the_command_reads_labels_as_windows_saves_them(attach, tmp_path):
    assert attach("\ufefffrog \r\nowl\r\nbird\r\nanimal\r\n\r\n", "--threshold", 0.8).status == 0
    outputs = run(onnx.load(tmp_path / "out.onnx"), np.array([[0.9, 0.7, 0, 0]], "f"))
    assert outputs["closure"].tolist() == [[True, False, False, True]]


@pytest.mark.parametrize(
    "labels, cause",
    [
        (
            "frog\nOwl\nbird\nanimal",
            "labels.txt:2: there is no attribute 'Owl'; did you mean 'owl'?",
        ),
        ("frog\nowl\nowl\nanimal", "labels.txt:3: the label 'owl' is given twice"),
        ("frog\n\nowl\nanimal", "labels.txt:2: an empty line"),
        ("frog\nowl", "host.onnx: 2 labels are given, but of score columns 'scores' has 4"),
    ],
)
def test_bad_labels_get_one_line(attach, tmp_path, labels, cause):
    outcome = attach(labels)
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1
    assert not (tmp_path / "out.onnx").exists()


def test_unknown_labels_can_be_skipped(attach, tmp_path):
    assert attach("background\nowl\ncar\nfrog", "--ignore-unknown", "--order", "source").status == 0
    outputs = run(onnx.load(tmp_path / "out.onnx"), np.array([[1, 0, 1, 1]], "f"))
    assert outputs["closure"].tolist() == [[False, False, True, True]]


def test_bad_hosts_get_one_line(attach):
    labels = "\n".join(LABELS)
    two = passing_on(4, outputs=("logits", "scores")).SerializeToString()
    assert "name one with --scores" in attach(labels, host=two).err
    assert attach(labels, "--scores", "scores", host=two).status == 0
    assert "not an ONNX model" in attach(labels, host=b"hello, world").err
    clash = passing_on(4, outputs=("closure",)).SerializeToString()
    assert "named 'closure' already" in attach(labels, host=clash).err
    assert "finite" in attach(labels, "--threshold", "nan").err


def test_the_hosts_order_leaves_out_what_the_host_does_not_score():
    warnings.simplefilter("error")
    source = hwnet.Rules([("a", "b"), ("d", "c")])
    scores = np.array([[0.2, 0.9, 0.1], [0.7, 0.1, 0.4]], "f")
    model = hwnet.attach(passing_on(3), source, ["c", "a", "b"], correct="up")
    outputs = run(model, scores)
    assert np.array_equal(
        outputs["corrected_scores"], np.array([[0.2, 0.9, 0.9], [0.7, 0.1, 0.4]], "f")
    )
    assert outputs["closure"].tolist() == [[False, True, True], [True, False, False]]
    assert model.metadata_props[0].value == '["c", "a", "b"]'

    with pytest.raises(hwnet.InputError, match="source or host"):
        hwnet.attach(passing_on(4), source, source.attributes, order="rules")


def test_the_advice_on_an_unknown_label_keeps_it(attach, tmp_path):
    labels = "car\nowl\nfrog\nbird"
    assert "--ignore-unknown allows" in attach(labels).err
    assert attach(labels, "--ignore-unknown", "--correct", "up").err == ""
    scores = np.array([[0.75, 1, 0, 0], [0.25, 1, 0, 0], [0, 1, 1, 0]], "f")
    outputs = run(onnx.load(tmp_path / "out.onnx"), scores)
    assert outputs["closure"].tolist() == [[1, 1, 0, 1], [0, 1, 0, 1], [1, 1, 1, 1]]
    assert outputs["corrected_scores"][:2].tolist() == [[0.75, 1, 0, 1], [0.25, 1, 0, 1]]


@pytest.mark.parametrize("name", ["host.onnx", "a.rules", "labels.txt", "link.onnx"])
def test_no_input_is_overwritten(attach, tmp_path, name):
    (tmp_path / "link.onnx").symlink_to("host.onnx")
    assert attach("\n".join(LABELS)).status == 0
    before = (tmp_path / name).read_bytes()
    outcome = attach("\n".join(LABELS), "-o", tmp_path / name)
    assert outcome.status == 2 and "would replace an input" in outcome.err
    assert (tmp_path / name).read_bytes() == before
