"""Imported models as Verilog and ONNX, against their own library."""

import numpy as np
import pytest

import hwnet
from hwnet import Classifier
from tests.kinds.classifier.trees.models import fitted, probes, run_onnx
from tests.support.hardware import simulate_ports


@pytest.mark.parametrize(
    ("name", "classes", "kind"),
    [
        ("tree", 3, "whole"),
        ("forest", 2, "whole"),
        ("xgboost", 3, "whole"),
        ("lightgbm", 2, "gaps"),
    ],
)
def test_the_core_and_its_onnx_file_answer_as_the_library(name, classes, kind, tmp_path):
    original = fitted(name, classes, kind)
    rows = probes(original, classes, kind, each=2)
    model = Classifier.from_trees(original, "s4" if kind == "whole" else None, 6)
    built = hwnet.build(model, tmp_path / "out", name="core", verify=name == "lightgbm")
    label, accepted, _, codes = run_onnx(built.path / "core.onnx", rows)

    widths = model.quantiser.widths
    starts = np.cumsum([0, *widths]).tolist()
    queries = [
        [
            sum(
                code % 2**width << start
                for code, width, start in zip(row, widths, starts, strict=False)
            )
        ]
        for row in codes.tolist()
    ]
    ports = {"x": starts[-1]}, {"label": (classes - 1).bit_length()}
    assert np.ravel(simulate_ports(built.path / "core.v", *ports, queries)).tolist() == list(label)

    ranked = np.sort(original.predict_proba(rows))
    sure = (ranked[:, -1] - ranked[:, -2] > 0.03) | (name == "tree")
    assert sure.mean() > 0.9 and accepted.all()
    assert (label == original.predict(rows))[sure].all()
    assert hwnet.prove(built.path).verdict == "proved"


def test_a_core_with_other_leaves_is_not_proved(tmp_path):
    original = fitted("xgboost", 2, "whole")
    for bits in (2, 4):
        hwnet.build(
            Classifier.from_trees(original, "s4", bits),
            tmp_path / f"b{bits}",
            name="core",
            verify=False,
        )
    (tmp_path / "b2/core.v").replace(tmp_path / "b4/core.v")
    assert hwnet.prove(tmp_path / "b4").verdict == "refuted"
