import numpy as np
import pytest

import hwnet
from hwnet.api.image import image
from tests.support.sources import answers_of, cross_table, every_input

NAMES = ["p", "q", "r"]


@pytest.fixture
def core(tmp_path):
    context = cross_table("XX.", "X.X", attributes=NAMES)
    hwnet.build(context, tmp_path / "out", arch="scan", loadable=True, capacity=4, verify=False)
    return tmp_path / "out"


def answers_from(words):
    """What the data sheet says that a core does with these words."""
    rows = [word & 7 for word in words if word >> 3]
    matching = [[row for row in rows if row & x == x] for x in range(8)]
    return [(int(np.bitwise_and.reduce([7, *found])), not found) for found in matching]


def test_the_cores_own_source_gives_its_own_image(cli, core, tmp_path):
    outcome = cli("image", core, core / "core.source.cxt", "-o", tmp_path / "again.hex")
    assert outcome.status == 0 and "2 of 4 places" in outcome.out
    assert (tmp_path / "again.hex").read_text() == (core / "core.hex").read_text() == "b\nd\n0\n0\n"


@pytest.mark.parametrize("rules", [[("r", "p")], [(["r", "q"], False)], [([], False)], []])
def test_rules_leave_the_other_attributes_free(core, rules):
    expected = answers_of(hwnet.Rules(rules, NAMES), every_input(3))
    assert answers_from(image(core, hwnet.Rules(rules))) == expected


def test_no_object_has_an_attribute_that_the_context_lacks(core):
    with pytest.warns(UserWarning, match="lacks the core's 'q'"):
        words = image(core, cross_table("X.", "XX", attributes=["r", "p"]))
    assert answers_from(words) == answers_of(cross_table("..X", "X.X"), every_input(3))


def test_a_context_without_objects(core):
    assert image(core, hwnet.Context(np.zeros((0, 3)), attributes=NAMES)) == [0] * 4


def test_refusals_leave_the_earlier_image(cli, core, tmp_path, examples):
    out, source = tmp_path / "new.hex", tmp_path / "new.cxt"
    out.write_text("earlier")
    small = tmp_path / "small"
    one_row = cross_table("XX.", attributes=NAMES)
    hwnet.build(one_row, small, arch="tied", loadable=True, verify=False)
    hwnet.build(cross_table("X"), tmp_path / "constant", verify=False)
    hwnet.write(cross_table("XX.", "X.X", attributes=NAMES), source)
    hwnet.write(cross_table("X", attributes=["P"]), tmp_path / "misspelt.cxt")
    for arguments, cause in [
        ((small, source, "-o", out), "new.cxt: 2 rows do not fit the core's --capacity of 1"),
        ((core, tmp_path / "misspelt.cxt", "-o", out), "no attribute 'P'; did you mean 'p'?"),
        ((core, examples / "pumps.sllp", "-o", out), "not a classifier"),
        ((tmp_path / "constant", source, "-o", out), "--loadable"),
        ((core, source, "-o", source), "would replace an input"),
        ((core, source, "-o", core / "core.hex"), "belongs to the build"),
    ]:
        outcome = cli("image", *arguments)
        assert outcome.status == 2 and cause in outcome.err
    assert out.read_text() == "earlier"


def test_an_image_does_not_replace_its_source(cli, core, tmp_path):
    source = tmp_path / "other.cxt"
    hwnet.write(cross_table("X..", attributes=NAMES), source)
    assert cli("image", core, source, "-o", source).status == 2 and hwnet.read(source).objects
