"""Leaves as whole numbers."""

import numpy as np

from hwnet.kinds.classifier.trees.ensemble import Ensemble, Split, Tree
from hwnet.kinds.classifier.trees.rounding import rounded

SPLITS = {node: Split(node, (0.5,), False, 2 * node + 1, 2 * node + 2) for node in range(3)}


def tree(leaves, rows=(1, 1, 1, 1)):
    return Tree(SPLITS, np.array([0, 0, 0, *leaves], float)[:, None], (1,), np.r_[0, 0, 0, rows])


def votes(*trees, bits=3):
    whole, exact = rounded(Ensemble(trees, np.zeros(2), ("no", "yes"), 3), bits)
    return [each.values[3:, 0].tolist() for each in whole.trees], exact


def test_one_wide_tree_saturates_and_does_not_round_the_others_away():
    usual = tree([0, 1, 2, 3.5])
    found, exact = votes(tree([0, 0, 500, 1000]), usual, usual)
    assert found[0] == [0, 0, 7, 7] and len(set(found[1])) == 4 and not exact


def test_with_enough_bits_nothing_saturates():
    usual = tree([0, 1, 2, 3.5])
    found, _ = votes(tree([0, 0, 500, 1000]), usual, usual, bits=16)
    assert np.allclose(np.array(found[0]) / 65.52, [0, 0, 500, 1000], atol=0.02)


def test_a_split_for_few_rows_is_dropped_unless_it_decides_them():
    slight, decisive = (tree([0, far, 2, 3.5], rows=(100, 1, 100, 100)) for far in (1, 3.5))
    found, _ = votes(tree([0, 0, 500, 1000]), slight, decisive)
    assert found[1][0] == found[1][1] and found[1][2] != found[1][3]
    assert found[2][1] - found[2][0] >= 3


def test_trees_of_one_width_keep_every_split():
    slight = tree([0, 1.1, 4, 7], rows=(1000, 1, 1000, 1000))
    assert votes(slight, slight) == ([[0, 1, 4, 7]] * 2, False)
    assert votes(tree([0, 1, 1, 0]), tree([0, 0, 7, 7])) == ([[0, 1, 1, 0], [0, 0, 7, 7]], True)
