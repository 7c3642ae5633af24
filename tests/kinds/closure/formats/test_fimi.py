import numpy as np
import pytest

from hwnet.base.errors import HwnetWarning, InputError
from hwnet.kinds import formats
from hwnet.kinds.closure.definition.context import Context


def test_items_are_attributes_in_numeric_order(read):
    context = read("a.dat", "# comment\n10 2 \r\n0\t2  2\n\n\n")
    assert context == Context([[0, 1, 1], [1, 1, 0]], attributes=["0", "2", "10"])


def test_an_empty_line_is_an_object(read):
    with pytest.warns(HwnetWarning, match=":2: an empty line"):
        assert read("a.dat", "1\n\n2\n").row_masks == [1, 0, 2]


@pytest.mark.parametrize("line", ["1 -1", "1,2", "1 a", "1.5", "1 ２", "9" * 30])
def test_anything_but_item_numbers_is_refused(refusal, line):
    assert refusal("a.dat", f"1 2\n{line}\n3\n").line == 2


def test_items_that_appear_late_in_a_long_file(tmp_path):
    incidence = np.random.default_rng(0).random((2500, 70)) < 0.5
    incidence[:1500, :9] = False
    formats.write(Context(incidence), tmp_path / "a.dat")
    assert np.array_equal(formats.read(tmp_path / "a.dat").incidence, incidence)


def test_what_the_format_cannot_hold_is_refused(tmp_path):
    path = tmp_path / "a.dat"
    with pytest.raises(InputError, match="'8', which no object has"):
        formats.write(Context([[1, 0, 1]], attributes=["7", "8", "9"]), path)
    with pytest.raises(InputError, match="cannot end with an object"):
        formats.write(Context([[1], [0]]), path)
    assert not path.exists()
    with pytest.raises(InputError, match="without crosses"):
        formats.write(Context([[0]]), path)
