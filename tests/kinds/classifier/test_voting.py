from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split

import hwnet
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.definition.committee import Committee, Comparison
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.training import measuring, probabilities, voting
from hwnet.kinds.classifier.training.rows import Rows
from hwnet.kinds.classifier.training.voting import backfitting, kernels
from hwnet.kinds.classifier.training.voting.backfitting import Backfitting, Effort
from hwnet.kinds.classifier.training.voting.candidates import candidates
from hwnet.kinds.classifier.training.voting.images import Warping
from hwnet.kinds.classifier.training.voting.kernels import count_votes, refit, transposed
from hwnet.kinds.classifier.training.voting.loss import CrossEntropy, _drawn
from hwnet.kinds.classifier.training.voting.pool import pooled
from hwnet.kinds.classifier.training.voting.tables import boxes_of
from hwnet.toolchain.programs import TimeLimitError

comparisons = st.builds(Comparison, st.integers(0, 2), st.integers(1, 3))


@given(st.lists(comparisons | st.none(), min_size=6, max_size=6), st.binary(min_size=8, max_size=8))
def test_boxes_hold_exactly_where_the_table_does(inputs, table):
    table = int.from_bytes(table, signed=True)
    boxes = boxes_of(inputs, table)
    for x in product(range(4), repeat=3):
        cell = sum((x[c.feature] >= c.least) << k for k, c in enumerate(inputs) if c)
        inside = any(
            all((low or 0) <= x[f] <= (3 if high is None else high) for f, (low, high) in b.items())
            for b in boxes
        )
        assert inside == table >> cell & 1


def random_members(random, count=5000, columns=512):
    flags = random.random((count, columns)) < 0.5
    inputs, tables = random.integers(columns, size=(3, 6)), random.integers(-(2**63), 2**63, 3)
    return flags, np.packbits(flags, 1, bitorder="little").view(np.int64), inputs, tables


def firing(flags, inputs, table):
    return table >> flags[:, inputs] @ (1 << np.arange(len(inputs))) & 1


def test_votes_are_counted_on_packed_rows():
    flags, packed, inputs, tables = random_members(np.random.default_rng(0))
    votes = np.empty(5056, np.int16)
    count_votes(transposed(packed), inputs, tables, votes)
    assert (votes[:5000] == sum(map(firing, [flags] * 3, inputs, tables))).all()


@pytest.mark.parametrize("price", [0, 1e6])
def test_a_member_finds_the_input_that_it_lacks_unless_that_costs_too_much(price):
    flags, packed, inputs, tables = random_members(np.random.default_rng(0))
    inputs[0], tables[0] = [1, 2, 3, 4, 5, 6], 0
    wanted = (flags[:, 1] ^ flags[:, 2] ^ flags[:, 300]).astype(np.float32)
    odds, weights = np.ones((2, 5000), np.float32)
    uses, prices = np.bincount(inputs[0], minlength=512), np.zeros(512, np.float32)
    prices[300] = price
    refit(packed, odds, wanted, weights, 1.0, inputs, tables, np.array([[0, -1]]), uses, prices)
    fires = firing(flags, inputs[0], tables[0])
    assert (fires == wanted).all() == (price == 0)
    assert odds == pytest.approx(np.exp(fires))
    assert (uses == np.bincount(inputs[0], minlength=512)).all()


def test_short_integers_do_not_overflow_in_a_histogram():
    random = np.random.default_rng(0)
    flags, packed, *_ = random_members(random)
    cells, pulls = random.integers(2, size=5000, dtype=np.int16), random.lognormal(size=5000)
    sums, totals = np.empty((64, 512), np.float32), np.empty(64, np.float32)
    kernels._histogram(packed, cells, pulls.astype(np.float32), sums, totals)
    places = list(map(kernels._place, range(1, 512)))
    assert sums[1, places] == pytest.approx((pulls * cells) @ flags[:, 1:], rel=0.002)


def test_a_batch_stands_for_all_rows():
    random = np.random.default_rng(0)
    labels, votes = (
        random.integers(3, size=20_000),
        random.integers(9, size=(3, 20_000), dtype=np.int16),
    )
    loss = CrossEntropy(labels, np.ones(20_000, np.float32), 3, 0)
    loss.reset(votes, 9)
    after = random.integers(9, size=20_000, dtype=np.int16)
    loss.update(1, votes[1], after)
    votes[1] = after
    rows, odds, wanted, weights, step = loss.batch(1, 4000, random)
    powers = np.exp(step * (votes + np.sign(labels - np.arange(3)[:, None]) / 2))
    beliefs = powers[1] / powers.sum(axis=0)
    assert odds / (1 + odds) == pytest.approx(beliefs[rows], abs=0.02)
    errors = np.abs((labels == 1) - beliefs).sum()
    assert weights @ np.abs(wanted - beliefs[rows]) == pytest.approx(errors, rel=0.03)


def test_a_total_that_rounding_left_short_draws_no_negative_number_of_rows():
    powers, total = np.ones((2, 1000), np.float32)
    total[10:] = 0.95
    labels, weights = np.zeros(1000, np.int32), np.ones(1000, np.float32)
    powers[:10] = 0.5
    rows, *_ = _drawn(powers, total, labels, weights, 0, 10, 0.5)
    assert set(rows) >= set(range(9))


def test_stretches_of_many_rows_teach_a_rule_and_equal_members_merge():
    random = np.random.default_rng(0)
    codes = random.integers(2, size=(40_001, 8))
    labels, ones = codes[:, 0] | codes[:, 1], np.ones(len(codes), np.float32)
    comparisons = [Comparison(feature, 1) for feature in range(8)]
    rows = Rows(codes.astype(np.float32), labels, ones, 2, ones[:8])
    loss = CrossEntropy(rows.labels, ones, 2, 0)
    area = voting.Area(6, [(0, 1)] * 8)
    fit = Backfitting(pooled(rows, comparisons).bits, loss, comparisons, area, random)
    assert list(fit.rounds(12, Effort(20, 100)))[-1] == 20
    committee = fit.committee()
    assert (committee.decide(codes).label == labels).all()
    assert len({member.boxes for member in committee.members}) == len(committee.members)


def test_a_large_table_that_is_sorted_by_class_is_learned(brief, monkeypatch):
    monkeypatch.setattr(backfitting, "_SEEN_FOR_A_DRAWN", 1)
    codes = np.random.default_rng(0).integers(2, size=(100_000, 3))
    codes = codes[np.argsort(codes[:, 0] + codes[:, 1])]
    labels, ones = codes[:, 0] + codes[:, 1], np.ones(len(codes), np.float32)
    rows = Rows(codes.astype(np.float32), labels, ones, 3, ones[:3])
    committee = voting.vote_untried(rows, voting.Area(6, [(0, 1)] * 3), 30, None, 0)
    assert (committee.decide(codes[::1000]).label == labels[::1000]).all()


def luts_of(model, folder, size):
    built = hwnet.build(model, folder / "out", verify=False)
    return measuring.luts_of((built.path / "core.v").read_bytes(), size)


@pytest.mark.parametrize(("size", "has_yosys"), [(6, True), (4, True), (6, False)])
def test_a_core_fits_its_budget(size, has_yosys, brief, monkeypatch, tmp_path):
    X, y = load_digits(n_class=4, return_X_y=True)
    monkeypatch.setattr(voting, "BUDGETS", ())
    with monkeypatch.context() as patch:
        if not has_yosys:
            patch.setattr(type(measuring.YOSYS), "find", lambda _: None)
        estimator = SLLPClassifier(max_luts=70, lut_size=size).fit(X, y % 3)
    assert 35 < luts_of(estimator.model_, tmp_path, size) <= 70
    assert estimator.score(X, y % 3) > 0.9


def estimate(model):
    return voting.Area(6, model.quantiser.spans).committee(model.network)


@pytest.mark.parametrize("budget", [3, 150])
def test_a_measured_budget_holds_however_wrong_the_estimate_is(budget, brief, monkeypatch):
    monkeypatch.setattr(voting, "_LONG_TRAINING", 0)
    monkeypatch.setattr(measuring, "_FAR_WITHIN", 1000)
    monkeypatch.setattr(measuring, "verilog_of", lambda model: model)
    monkeypatch.setattr(measuring, "luts_of", lambda model, *_: round(3 * estimate(model)))
    model = SLLPClassifier(max_luts=budget).fit(*load_wine(return_X_y=True)).model_
    assert round(3 * estimate(model)) <= budget


def test_a_budget_holds_when_yosys_takes_too_long(brief, monkeypatch, tmp_path):
    X, y = load_digits(n_class=4, return_X_y=True)
    patient, luts = [], measuring.luts_of

    def stuck(verilog, size, seconds=60, hurried=False):
        if not hurried:
            patient.append(verilog)
            raise TimeLimitError("yosys was stopped")
        return luts(verilog, size, hurried=True)

    monkeypatch.setattr(voting, "BUDGETS", ())
    with monkeypatch.context() as patch:
        patch.setattr(measuring, "luts_of", stuck)
        model = SLLPClassifier(max_luts=70).fit(X, y % 3).model_
    assert len(patient) == 1
    assert 35 < luts_of(model, tmp_path, 6) <= 70 / 1.1


def test_digits_with_no_options_and_no_second_model(monkeypatch):
    monkeypatch.setattr(voting, "_JUDGED_ROWS", 1)
    monkeypatch.delattr(probabilities, "trial")
    X, held, y, truth = train_test_split(*load_digits(return_X_y=True), random_state=0)
    estimator = SLLPClassifier().fit(X, y)
    assert isinstance(estimator.model_.network, Committee)
    assert estimator.score(held, truth) > 0.95
    assert estimator.decide(held).accepted.all()
    assert 0.88 < estimator.predict_proba(held).max(axis=1).mean() < 0.995


def test_noise_is_not_learned_and_buys_no_luts(monkeypatch):
    monkeypatch.setattr(type(measuring.YOSYS), "find", lambda _: None)
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 10))
    truth = X[:, :3].sum(axis=1) > 0
    noisy = truth ^ (random.random(len(X)) < 0.2)
    for budget in None, 2000:
        estimator = SLLPClassifier(max_luts=budget).fit(X[:500], noisy[:500])
        assert estimator.score(X[500:], truth[500:]) > 0.85
        assert len(estimator.model_.network.members) < 400


def test_a_warp_moves_an_image_a_little_and_keeps_its_channels_apart():
    image = np.zeros((20, 30, 2), np.float32)
    image[5:10, 18:24, 1] = 200
    quantiser = Quantiser(8, (-5.0, 0.0) * 600, (2.0, 0.5) * 600)
    positions = quantiser.positions(image.reshape(1, -1)).astype(np.float32)
    rows = Rows(positions, np.array([0]), np.ones(1), 1, np.ones(1200))
    copies = np.vstack(
        [p for p, *_ in Warping(20, 30, quantiser, 1)(rows, 2000, np.random.default_rng(0))]
    )
    flat, square = copies.reshape(-1, 20, 30, 2).transpose(3, 0, 1, 2)
    assert flat == pytest.approx(10, abs=1e-3)
    centres = (
        np.tensordot(square, np.indices((20, 30)), [(1, 2), (1, 2)]) / square.sum((1, 2))[:, None]
    )
    assert centres.mean(axis=0) == pytest.approx([7, 20.5], abs=1)
    assert 0.3 < centres.std(axis=0).min() < centres.std(axis=0).max() < 2


def test_a_warp_of_a_large_image_makes_few_faint_pixels():
    image = np.zeros((28, 28), np.float32)
    image[6:22, 12:15] = 255
    rows = Rows(image.reshape(1, -1), np.array([0]), np.ones(1), 1, np.ones(784))
    warping = Warping(28, 28, Quantiser.identity(8, 784), 1)
    copies = np.vstack([p for p, *_ in warping(rows, 1000, np.random.default_rng(0))])
    assert np.mean(copies >= 4) == pytest.approx(np.mean(image >= 4), rel=0.15)


def test_among_many_features_a_comparison_takes_one_lut_where_one_will_do():
    """Pixels are dark or bright, and the last feature uses only its lowest bits."""
    random = np.random.default_rng(0)
    codes = random.integers(1, 256, (300, 400)) * (random.random((300, 400)) < 0.5)
    codes[:, -1] = random.integers(3, size=300)
    ones = np.ones(400, np.float32)
    rows = Rows(codes.astype(np.float32), random.integers(2, size=300), ones[:300], 2, ones)
    found = candidates(rows, voting.Area(6, [(0, 255)] * 400), [])
    assert {least for feature, least in found if least % 4 and feature < 399} == set()
    assert {least for feature, least in found if feature == 399} == {1, 2}


def test_held_out_images_are_never_warped(brief, monkeypatch):
    """With random labels, a copy of a held-out image would give its label away."""
    monkeypatch.setattr(voting, "_FEWEST_COPIES", 6000)
    X, y = load_digits(return_X_y=True)[0][:200], np.random.default_rng(0).integers(2, size=200)
    curve = SLLPClassifier(image_shape=(8, 8)).fit(X, y).curve_
    assert len(curve) > 1
    assert max(accuracy for *_, accuracy in curve) < 0.75


def test_a_few_boxes_are_found_where_they_suffice(brief):
    X = np.random.default_rng(0).integers(-2048, 2048, (3000, 4))
    y = np.where(X[:, 0] >= 512, 2, (X[:, 1] < -1024) & (X[:, 2] >= 0))
    model = SLLPClassifier(max_luts=500, input_type="s12", holdout=0).fit(X, y).model_
    assert len(model.network.comparisons) == 3
    assert (model.decide(X).label == y).all()


def test_a_noisy_rule_of_two_comparisons_is_learned_as_that_rule():
    random = np.random.default_rng(0)
    X = random.integers(64, size=(600, 4))
    y = ((X[:, 0] >= 24) & (X[:, 1] < 40)) ^ (random.random(600) < 0.03)
    assert len(SLLPClassifier(input_type="u6").fit(X, y).model_.network.comparisons) == 2


def test_the_seed_decides_the_committee(brief):
    X, y = load_digits(n_class=3, return_X_y=True)
    first, again, other = (
        SLLPClassifier(random_state=seed, holdout=0).fit(X, y).model_ for seed in (1, 1, 2)
    )
    assert first == again != other
