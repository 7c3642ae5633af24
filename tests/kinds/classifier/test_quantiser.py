import numpy as np
import pytest

from hwnet.base.errors import InputError
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.training.calibration import fit_quantiser


def fitted(values, bits):
    return fit_quantiser(values, np.zeros(len(values), int), bits)


def test_rare_classes_keep_their_own_codes():
    values, labels = np.r_[np.linspace(0, 1, 200), 50, 90][:, None], np.r_[[0] * 200, 1, 2]
    assert fit_quantiser(values, labels, 6).codes([[50], [90]]).ravel().tolist() == [35, 63]


def test_far_values_saturate():
    quantiser = fitted(np.array([[1.0], [2.0]]), 4)
    far = [[-np.inf], [-1e300], [-3e38], [3e38], [1e300], [np.inf]]
    assert quantiser.codes(far).ravel().tolist() == [0, 0, 0, 15, 15, 15]


def test_nan_is_an_error():
    with pytest.raises(InputError, match="feature 1 of row 0 is NaN"):
        Quantiser.identity(4, 2).codes([[1, np.nan]])


def test_halves_go_to_the_even_code():
    assert Quantiser.identity(4, 3).codes([[0.5, 1.5, 2.5]]).tolist() == [[0, 2, 2]]


def test_float64_and_float32_give_one_code():
    values = np.random.default_rng(0).normal(size=(20_000, 2))
    quantiser = fitted(values, 16)
    assert (quantiser.codes(values) == quantiser.codes(values.astype(np.float32))).all()


@pytest.mark.parametrize("ends", [(-3e38, 3e38), (-1e300, 1e300), (0, 1e-44), (7, 7), (1e-9, 2e-9)])
def test_any_range_can_be_fitted(ends):
    values = np.array(ends, float)[:, None]
    low, high = fitted(values, 6).codes(values).ravel()
    assert low == 0
    assert high == (0 if ends in [(7, 7), (0, 1e-44)] else 63)


def test_one_wild_value_leaves_the_others_their_codes():
    values = np.r_[np.linspace(0, 1, 200), 1e6][:, None]
    assert len(np.unique(fitted(values, 6).codes(values))) > 40


def test_a_rare_flag_is_no_outlier():
    values = np.r_[np.zeros(200), 1][:, None]
    assert fitted(values, 6).codes([[0], [1]]).ravel().tolist() == [0, 63]


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_unsigned_words_give_their_top_bits(bits):
    words = np.c_[np.arange(256), np.arange(256)[::-1], np.arange(256) // 9]
    assert (fitted(words, bits).codes(words) == words >> (8 - bits)).all()


@pytest.mark.parametrize("scale", [0.0, -1.0, np.inf, np.nan, 1e-42])
def test_unusable_scales_are_refused(scale):
    with pytest.raises(InputError, match="finite and positive"):
        Quantiser(4, (0.0,), (scale,))
