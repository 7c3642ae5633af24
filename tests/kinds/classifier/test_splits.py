"""Which rows are set aside."""

import numpy as np
import pytest

from hwnet.kinds.classifier.training.holdout import held_out_rows, rows_recur


@pytest.mark.parametrize("seed", range(6))
def test_every_class_keeps_a_row_to_learn_from(seed):
    """The only row of class 2 equals one of class 0."""
    values, labels = np.array([[0], [1], [2], [3], [4], [5], [0]]), np.array([0, 0, 0, 1, 1, 1, 2])
    held = held_out_rows(values, labels, 0.9, seed)
    assert set(labels[~held]) == {0, 1, 2} and held[3:6].sum() == 2


def test_only_a_few_combinations_of_a_few_levels_count_as_recurring():
    def recurs(shape, times):
        return rows_recur(np.tile(np.indices(shape).reshape(len(shape), -1).T, (times, 1)))

    assert recurs((16, 16), 4) and recurs((19,), 4)
    assert not (recurs((16, 16), 3) or recurs((16, 16, 2), 4) or recurs((17, 2), 4))
