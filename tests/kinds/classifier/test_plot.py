from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from hwnet.base.errors import InputError
from hwnet.kinds.classifier.classifier import Classifier
from hwnet.kinds.classifier.page.plot import boxes_image, boxes_svg


def test_names_stay_text_and_the_picture_is_reproducible():
    names = ["<script>alert(1)</script>", r"$\nonsense$", "_hidden", "大小"]
    boxes = {names[2]: [{names[0]: (1, 3)}], names[3]: [{names[1]: (2, None)}]}
    model = Classifier.from_boxes(boxes, bits=3)
    svg = boxes_svg(model)
    assert set(names) <= set(ElementTree.fromstring(svg).itertext())
    assert "<script" not in svg
    assert svg == boxes_svg(model)


def test_boxes_and_holes_lie_where_they_are(monkeypatch):
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
    model = Classifier.from_boxes(
        {"a": [{"x": (2, 9), "y": (4, 6), "z": (1, 1)}]},
        holes={"a": [{"x": (None, 3), "y": (5, 5)}]},
        bits=4,
    )
    boxes_image(model, "png", ["y", "x"])
    assert [patch.get_bbox().extents.tolist() for patch in figures[0].axes[0].patches] == [
        [3.5, 1.5, 6.5, 9.5],
        [4.5, 1.5, 5.5, 3.5],
    ]


def test_one_feature_with_samples():
    model = Classifier.from_boxes({"a": [{"x": (1, 3)}], "b": [{"x": (5, 6)}]}, bits=3)
    assert boxes_image(model, "png", samples=[[1], [6]]).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("format", "features", "message"),
    [("gif", [], "must end in"), ("svg", ["X"], "did you mean 'x'"), ("svg", ["x", "x"], "two")],
)
def test_faulty_requests(format, features, message):
    with pytest.raises(InputError, match=message):
        boxes_image(Classifier.from_boxes({"a": [{"x": (1, 3)}]}, bits=3), format, features)
