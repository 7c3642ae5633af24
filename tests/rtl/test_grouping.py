"""Counters add up their bits, in few LUTs and levels."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hwnet.rtl.grouping import grouped, planned
from hwnet.targets.unlisted_counters import unlisted_counters


def assert_adds_up(columns, lut_size, planner=planned):
    groups, chance = grouped(columns, lut_size, planner), random.Random(0)
    for share in (0.1, 0.5, 0.9, 1):
        bits = [(chance.random() < share, column) for column in columns]
        total, unused = sum(bit << column for bit, column in bits), set(range(len(bits)))
        for inputs, outputs in groups:
            assert len(inputs) <= lut_size and unused >= set(inputs)
            part = sum(bits[number][0] << bits[number][1] for number in inputs)
            unused = unused - set(inputs) | set(range(len(bits), len(bits) + len(outputs)))
            bits += [(part >> column & 1, column) for column in outputs]
        left = [bits[number] for number in unused]
        assert len({column for _, column in left}) == len(left)
        assert sum(bit << column for bit, column in left) == total


@settings(max_examples=20)
@given(
    st.lists(st.integers(0, 5), max_size=30),
    st.sampled_from([4, 6]),
    st.sampled_from([planned, unlisted_counters]),
)
def test_any_bits_add_up(columns, lut_size, planner):
    assert_adds_up(columns, lut_size, planner)


def test_tall_columns_add_up():
    assert_adds_up([0] * 900 + [1] * 40 + [4] * 300, 6)


@pytest.mark.parametrize(("bits", "luts", "levels"), [(12, 10, 2), (22, 21, 3), (30, 26, 4)])
def test_a_count_has_the_fewest_levels_that_an_exhaustive_search_finds(bits, luts, levels):
    depths = [0] * bits
    for inputs, columns in grouped([0] * bits, 6):
        depths += [1 + max(depths[number] for number in inputs)] * len(columns)
    assert (len(depths) - bits, max(depths)) == (luts, levels)
