import json
import re
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.optimize import isotonic_regression

from hwnet.base.errors import InputError, LimitError
from hwnet.kinds import formats
from hwnet.kinds.closure.analysis import concept_table
from hwnet.kinds.closure.analysis.diagram import dot, json_text, svg
from hwnet.kinds.closure.analysis.diagram.labels import reduced_labels
from hwnet.kinds.closure.analysis.diagram.layout import _nearest_rising
from hwnet.kinds.closure.analysis.lattice import concept_lattice
from hwnet.kinds.closure.definition.context import Context
from tests.kinds.closure.analysis import lattice_oracle as oracle
from tests.support.paths import FIXTURES

AWKWARD = ["<script>", '"]; a -> b', "=1+1", "&amp;", "back\\N\\", "größe", "]]>", "", " "]


def awkward_lattice():
    names = [*AWKWARD, "two\nlines", "nul\0"]
    return concept_lattice(Context(np.eye(len(names)), names, names))


def texts(drawing):
    return [element.text for element in ElementTree.fromstring(drawing).findall(".//{*}text")]


def geometry(drawing):
    """Node centres, edges as pairs of points, and label boxes, as a viewer would place them."""
    root = ElementTree.fromstring(drawing)
    centres, boxes = [], []
    for group in root.findall("{*}g[@class='concept']"):
        x, y = map(float, re.findall(r"[-\d.]+", group.get("transform")))
        centres.append((x, y))
        boxes.append((x - 7, y - 7, x + 7, y + 7))
        for box in group.findall("{*}rect"):
            left, top, width, height = (float(box.get(k)) for k in ("x", "y", "width", "height"))
            boxes.append((x + left, y + top, x + left + width, y + top + height))
    lines = [
        tuple((float(line.get(f"x{end}")), float(line.get(f"y{end}"))) for end in "12")
        for line in root.findall(".//{*}line")
    ]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= int(root.get("width"))
        assert 0 <= top < bottom <= int(root.get("height"))
    return centres, lines, boxes


def check_drawing(lattice):
    centres, lines, boxes = geometry(svg(lattice))
    assert len(centres) == len(lattice)
    np.testing.assert_allclose(
        np.reshape(lines, (-1, 2, 2)), np.array(centres)[lattice.edges], atol=0.11
    )
    assert all(lower[1] > upper[1] for lower, upper in lines)
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    return centres, lines


@settings(max_examples=15)
@given(oracle.contexts(6, 5))
def test_edges_point_upwards_and_nothing_overlaps(context):
    check_drawing(concept_lattice(context))


@pytest.mark.parametrize("name", ["livingbeings_en", "animals_en", "driveconcepts_en", "tealady"])
def test_no_edge_runs_through_another_node(data, name):
    centres, lines = check_drawing(concept_lattice(formats.read(data / f"contexts/{name}.cxt")))
    for (x1, y1), (x2, y2) in lines:
        for x, y in centres:
            if y2 + 1 < y < y1 - 1:
                area = abs((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1))
                assert area / np.hypot(x2 - x1, y2 - y1) > 7


def test_a_planar_lattice_is_drawn_without_crossings():
    intervals = np.hstack([np.tri(6), np.tri(6).T])
    shuffled = np.random.default_rng(1).permutation(intervals, axis=0)[
        :, [3, 9, 0, 7, 5, 11, 1, 8, 2, 10, 4, 6]
    ]
    _, lines = check_drawing(concept_lattice(Context(shuffled)))
    for (a, b), (c, d) in combinations(lines, 2):
        assert a[1] != c[1] or (a[0] - c[0]) * (b[0] - d[0]) >= 0


@given(oracle.contexts())
def test_reduced_labels_give_back_every_concept(context):
    lattice = concept_lattice(context)
    labels = reduced_labels(lattice)
    for concept in lattice:
        above = [c.index for c in lattice if set(c.intent) <= set(concept.intent)]
        below = [c.index for c in lattice if set(c.intent) >= set(concept.intent)]
        assert sorted(n for at in above for n in labels[at].attributes) == sorted(concept.intent)
        assert sorted(n for at in below for n in labels[at].objects) == sorted(concept.extent)


def test_names_stay_text_in_svg():
    drawing = svg(awkward_lattice())
    assert {*AWKWARD[:-2], "two lines", "nul "} <= set(texts(drawing))
    assert "<script" not in drawing


def test_names_stay_text_in_graphviz():
    lattice = awkward_lattice()
    run = subprocess.run(["dot", "-Tsvg"], input=dot(lattice).encode(), capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
    assert {*AWKWARD[:-2], "two lines"} <= set(texts(run.stdout))
    assert run.stdout.count(b'class="node"') == len(lattice)
    assert run.stdout.count(b'class="edge"') == len(lattice.edges)


def test_json_holds_every_concept_exactly():
    lattice = awkward_lattice()
    stored = json.loads(json_text(lattice))
    assert [(c["extent"], c["intent"]) for c in stored["concepts"]] == [
        (list(concept.extent), list(concept.intent)) for concept in lattice
    ]
    assert stored["edges"] == lattice.edges.tolist()


def test_json_is_still_version_1_and_adds_the_places_of_the_drawing():
    lattice = concept_lattice(Context([[1, 1, 0], [1, 0, 1]], "ab", "pqr"))
    stored = json.loads(json_text(lattice))
    places = [(concept.pop("x"), concept.pop("y")) for concept in stored["concepts"]]
    assert places == geometry(svg(lattice))[0]
    assert stored == json.loads((FIXTURES / "lattice-v1.json").read_text())


def test_an_iceberg_shows_supports():
    lattice = concept_lattice(oracle.all_but_diagonal(4), min_support=3)
    check_drawing(lattice)
    assert sorted(texts(svg(lattice))) == ["3 (75%)"] * 4 + ["4 (100%)", "m0", "m1", "m2", "m3"]


def test_many_names_are_counted_not_listed():
    lattice = concept_lattice(Context(np.ones((5000, 1))))
    assert texts(svg(lattice))[-2:] == ["g6", "+ 4,993 more"]


def test_saving_and_the_notebook_give_the_same_drawing(tmp_path):
    lattice = concept_lattice(oracle.all_but_diagonal(3))
    lattice.save(tmp_path / "cube.SVG")
    assert (tmp_path / "cube.SVG").read_text() == lattice._repr_svg_()
    with pytest.raises(InputError, match=r"\.svg, .*\.dot or \.json"):
        lattice.save(tmp_path / "cube.png")


def test_a_lattice_too_large_gets_a_message(monkeypatch):
    lattice = concept_lattice(oracle.all_but_diagonal(10))
    assert lattice._repr_svg_() is None
    with pytest.raises(LimitError, match=r"too large to draw.*--min-support"):
        svg(lattice)
    monkeypatch.setattr(concept_table, "MOST_NAMES", 10_000)
    with pytest.raises(LimitError, match="10,000 names"):
        json_text(lattice)
    monkeypatch.setattr(concept_table, "MOST_CONCEPTS", 1000)
    with pytest.raises(LimitError, match="1,000 concepts"):
        dot(lattice)


def test_nodes_of_a_level_are_placed_by_isotonic_regression():
    random = np.random.default_rng(0)
    for length in range(1, 40):
        values = random.normal(size=length).round(1)
        assert _nearest_rising(values) == pytest.approx(isotonic_regression(values).x)
