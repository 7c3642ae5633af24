import pickle
from contextlib import contextmanager
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.io.arff import loadarff
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.model_selection import ShuffleSplit, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from hwnet.base import progress
from hwnet.base.errors import HwnetWarning, InputError
from hwnet.kinds.classifier.estimator import SLLPClassifier
from hwnet.kinds.classifier.training import METHODS, polishing
from hwnet.kinds.classifier.training.polishing import ABSENT, polish
from hwnet.kinds.classifier.training.samples import Samples, sides
from hwnet.kinds.classifier.training.soft import SoftBoxes

pytestmark = pytest.mark.filterwarnings("ignore::hwnet.base.errors.HwnetWarning")

every_method = pytest.mark.parametrize("method", METHODS)
perceptrons = pytest.mark.parametrize("method", ["gradient", "merge", "eliminate"])
exact_methods = pytest.mark.parametrize("method", ["merge", "eliminate"])


@parametrize_with_checks([SLLPClassifier(method, max_synapses=None) for method in METHODS])
def test_scikit_learn_protocol(estimator, check, brief, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the check of the array API skips itself
    check(estimator)


def test_in_a_pipeline_and_cross_validation():
    pipeline = make_pipeline(StandardScaler(), SLLPClassifier(max_synapses=60, holdout=0))
    assert cross_val_score(pipeline, *load_wine(return_X_y=True), cv=2).mean() > 0.92


def test_digits():
    X, held, y, truth = train_test_split(*load_digits(return_X_y=True), random_state=0)
    estimator = SLLPClassifier(max_synapses=500, holdout=0).fit(X, y)
    assert estimator.score(held, truth) > 0.95
    assert estimator.decide(X).accepted.mean() >= 0.99


def test_a_chequerboard_is_not_blurred_away():
    X = np.random.default_rng(0).random((2000, 2))
    y = (X * 4).astype(int).sum(axis=1) % 2
    estimator = SLLPClassifier(max_synapses=200, holdout=0).fit(X[:1500], y[:1500])
    assert estimator.score(X[1500:], y[1500:]) > 0.9


def test_noisy_labels_are_not_learned_by_heart():
    random = np.random.default_rng(0)
    X = random.random((2400, 12))
    truth = X[:, 0] > 0.5
    noisy = truth ^ (random.random(len(X)) < 0.2)
    estimator = SLLPClassifier("gradient", holdout=0).fit(X[:400], noisy[:400])
    assert estimator.score(X[400:], truth[400:]) > 0.9


@exact_methods
@pytest.mark.parametrize("seed", range(3))
def test_each_class_accepts_its_own_rows_and_no_others(method, seed):
    random = np.random.default_rng(seed)
    X = np.unique(random.integers(8, size=(150, 3)), axis=0)
    y = random.integers(3, size=len(X))
    scores = SLLPClassifier(method, bits=3).fit(X, y).decide(X).scores
    assert ((scores >= 0) == np.eye(3, dtype=bool)[y]).all()


def test_merging_makes_one_box_of_a_cluster():
    X, y = [[0], [1], [2], [6], [7], [14], [15]], [0, 0, 0, 1, 1, 0, 0]
    estimator = SLLPClassifier("merge", bits=4).fit(X, y)
    fires = estimator.decide(np.arange(16)[:, None]).scores >= 0
    assert [np.flatnonzero(column).tolist() for column in fires.T] == [[0, 1, 2, 14, 15], [6, 7]]
    assert estimator.model_.dendrites == 3


def test_elimination_grows_a_hole_up_to_the_own_points():
    estimator = SLLPClassifier("eliminate", bits=4).fit(
        [[0], [2], [7], [13], [15]], [0, 0, 1, 0, 0]
    )
    fires = estimator.decide(np.arange(16)[:, None]).scores[:, 0] >= 0
    assert np.flatnonzero(fires).tolist() == [0, 1, 2, 13, 14, 15]


@perceptrons
@pytest.mark.parametrize("budget", [3, 4, 11, 25])
def test_the_budget_is_kept(method, budget, brief):
    X, y = load_iris(return_X_y=True)
    estimator = SLLPClassifier(method, max_synapses=budget).fit(X, y)
    assert estimator.model_.synapses <= budget
    assert budget < 11 or estimator.score(X, y) > 0.9


@exact_methods
def test_cutting_down_is_announced(method):
    with pytest.warns(HwnetWarning, match="cut down to at most 10"):
        SLLPClassifier(method, max_synapses=10).fit(*load_iris(return_X_y=True))


def test_the_seed_decides_the_model(brief):
    X, y = load_iris(return_X_y=True)
    first, again, other = (SLLPClassifier("gradient", random_state=s).fit(X, y) for s in (1, 1, 2))
    assert first.model_ == again.model_ != other.model_
    assert pickle.loads(pickle.dumps(first)).model_ == first.model_


@every_method
def test_identical_rows_take_the_most_frequent_label(method):
    X, y = [[1, 5]] * 4 + [[9, 5]] * 2, list("abbbcc")
    assert SLLPClassifier(method).fit(X, y).predict([[1, 5], [9, 5]]).tolist() == ["b", "c"]


@every_method
def test_constant_features_give_the_most_frequent_class(method, brief):
    estimator = SLLPClassifier(method).fit(np.ones((9, 2)), list("abbbbbbcc"))
    assert estimator.predict([[1, 1]]).tolist() == ["b"]


@every_method
@pytest.mark.parametrize("bits", [1, 16])
def test_the_extreme_widths(method, bits, brief):
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 6), [0, 1, 1, 0] * 6
    assert SLLPClassifier(method, bits).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({}, "aaa", "only one class, 'a'"),
        ({"method": "magic"}, "abc", "must be one of"),
        ({"bits": 0}, "abc", "from 1 to 16"),
        ({"max_synapses": 2}, "abc", "at least 3 synapses"),
        ({"max_synapses": 10**9}, "abc", "exceed the limit"),
        ({"max_luts": 10**9}, "abc", "exceed the limit"),
        ({"max_luts": 0}, "abc", "at least 1"),
        ({"max_luts": 9, "method": "merge"}, "abc", "only the vote method"),
        ({"max_luts": 9, "max_synapses": 9}, "abc", "not of synapses"),
        ({"max_luts": 9, "method": "gradient"}, "abc", "only the vote method"),
        ({"image_shape": (2, 2)}, "abc", "needs exactly 4 columns of numbers, and the table has 1"),
        ({"image_shape": 1}, "abc", "height, width"),
        ({"image_shape": (1, 1), "method": "merge"}, "abc", "only the vote method"),
        ({"holdout": 1}, "abc", "from 0 to 0.9"),
        ({"keep": ["x1"]}, "abc", "no column 'x1'"),
        ({"lut_size": 5}, "abc", "6 or 4"),
        ({"input_type": "u1"}, "abc", "'x0' holds 2, but u1 has only whole numbers from 0 to 1"),
        ({"input_type": "u25"}, "abc", "uN or sN"),
        ({"input_type": {"x1": "u4"}}, "abc", "no feature 'x1'"),
        ({"input_type": ["u4", "s4"]}, "abc", "two types"),
        ({"class_weight": "even"}, "abc", "'balanced' or a dictionary"),
        ({"class_weight": {"d": 2}}, "abc", "no such class"),
        ({"class_weight": {"a": -1}}, "abc", "positive"),
    ],
)
def test_impossible_requests(options, y, message):
    with pytest.raises(InputError, match=message):
        SLLPClassifier(**options).fit([[0], [1], [2]], list(y))


def test_a_border_in_a_long_tail_stays_where_it_is():
    x = np.random.default_rng(0).lognormal(0, 1.3, (2000, 1))
    estimator = SLLPClassifier("gradient", holdout=0).fit(x, x[:, 0] > 6)
    assert estimator.predict(x[x[:, 0] > 6]).sum() >= 150
    assert estimator.score(x, x[:, 0] > 6) > 0.99
    lines = estimator.model_.describe().splitlines()
    assert "  never" not in lines and len(set(lines) - {""}) == len(lines) - lines.count("") < 40


@pytest.mark.parametrize("method", ["gradient", "vote"])
def test_hypothyroid_as_well_as_a_small_tree(data, method, brief):
    X = pd.DataFrame(loadarff(data / "tables/hypothyroid.arff")[0])
    y = X.pop("Class") != b"negative"
    split = ShuffleSplit(1, test_size=0.4, random_state=0)
    ours, trees = (
        cross_val_score(model, table, y, cv=split, scoring="balanced_accuracy", error_score="raise")
        for model, table in (
            (SLLPClassifier(method, class_weight="balanced", holdout=0), X),
            (DecisionTreeClassifier(max_leaf_nodes=8, random_state=0), pd.get_dummies(X)),
        )
    )
    assert ours > trees - 0.01


@every_method
def test_a_frame_with_categories_and_gaps(method, brief):
    X = pd.DataFrame(
        {
            "load": pd.array([1, 2, 3, 20, 21, None, 22, 2] * 5, "Int64"),
            "kind": pd.Categorical(["a", "a", "a", "a", "a", "a", "a", None] * 5),
            "speed": [7.5] * 40,
        }
    )
    y = list("llmhhhhn") * 5
    estimator = SLLPClassifier(method).fit(X, y)
    assert estimator.model_.features == ("load", "kind=", "kind=a", "speed")
    right = estimator.predict(X.assign(speed=np.nan)) == y
    assert right[[0, 3, 5, 6, 7]].all()
    assert estimator.model_.predict(X) == estimator.predict(X).tolist()


@every_method
@pytest.mark.parametrize(
    ("options", "weights"),
    [({"class_weight": {1: 9}}, None), ({"class_weight": "balanced"}, None), ({}, [0.1, 0.1, 0.9])],
)
def test_weights_decide_a_doubtful_row(method, options, weights, brief):
    X, y = [[5], [5], [5]] * 10 + [[0]] * 40, [0, 0, 1] * 10 + [0] * 40
    weights = weights and weights * 10 + [0.5] * 40
    assert SLLPClassifier(method).fit(X, y).predict([[5]]) == 0
    weighted = SLLPClassifier(method, **options).fit(X, y, sample_weight=weights)
    assert weighted.predict([[5], [0]]).tolist() == [1, 0]


@every_method
def test_raw_inputs_are_their_own_codes(method, brief):
    random = np.random.default_rng(0)
    X = np.c_[random.integers(-900, -300, 300), random.integers(0, 9, 300), random.random(300)]
    y = (X[:, 0] > -600) & (X[:, 1] > 3)
    estimator = SLLPClassifier(method, input_type={"x0": "s12", "x1": "u24"}).fit(X, y)
    quantiser = estimator.model_.quantiser
    assert quantiser.widths == [12, 24, 6]
    assert (quantiser.codes(X)[:, :2] == X[:, :2]).all()
    assert estimator.score(X, y) > 0.93


def test_probabilities_are_near_the_true_ones(brief):
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, (2000, 1))
    chance = 1 / (1 + np.exp(-1.5 * x[:, 0]))
    estimator = SLLPClassifier(max_synapses=2).fit(x, random.random(2000) < chance)
    assert np.abs(estimator.predict_proba(x)[:, 1] - chance).mean() < 0.06


def test_names_reach_the_model():
    frame = pd.DataFrame({"width": [0, 1], "height": [1, 0]})
    model = SLLPClassifier("merge").fit(frame, [10, 9]).model_
    assert (model.features, model.classes) == (("width", "height"), ("9", "10"))


@perceptrons
def test_training_reports_progress(method, brief):
    seen = []

    @contextmanager
    def display(description, total):
        yield lambda done: seen.append(done / total)

    with progress.shown_on(display):
        SLLPClassifier(method, holdout=0).fit(*load_iris(return_X_y=True))
    assert seen == sorted(seen)
    assert 0.5 < seen[-1] <= 1


def test_polishing_moves_a_face_to_the_right_feature():
    codes = np.array(list(product(range(4), repeat=4)))
    labels = ((codes[:, 0] >= 2) & (codes[:, 1] <= 1)).astype(int)
    codes[:, 3] = 0
    # Class 0 is the constant 0. Class 1 has a face on feature 2 where it needs one on feature 1.
    biases = np.full((2, 8), ABSENT)
    biases[0, 3], biases[1, 0], biases[1, 6] = 0, -1, 3
    polished = polish(biases, np.array([0, 1]), Samples(codes, labels, 2, 3), budget=3)
    assert np.flatnonzero(polished[1] != ABSENT).tolist() == [0, 5]
    assert (polished != ABSENT).sum() == 3
    before, after = (
        ((sides(codes)[:, None] + b).min(axis=2).argmax(axis=1) == labels).mean()
        for b in (biases, polished)
    )
    assert before < 0.8 < 0.9 < after


def test_polishing_predicts_the_loss_of_every_new_face(monkeypatch):
    monkeypatch.setattr(polishing, "_NEGLIGIBLE", -1)
    random = np.random.default_rng(0)
    pool = Samples(random.integers(4, size=(200, 2)), random.integers(3, size=200), 3, 3)
    biases = np.array([[-1, ABSENT, ABSENT, 2], [ABSENT, -1, 2, 3], [0, -2, 3, 4], [-2, 0, 4, 4]])
    owners = np.array([0, 1, 1, 2])
    network = polishing._Network(biases, owners, pool)
    below = np.hstack([pool.codes <= code for code in range(3)]).astype(np.float32)
    changes, choices = polishing._View(network, 1)._tightenings(network.taus[1], below)
    for side, choice in np.ndindex(changes.shape):
        changed = biases.copy()
        changed[1, side] = min(changed[1, side], choices[side, choice])
        actual = polishing._Network(changed, owners, pool).loss() - network.loss()
        assert changes[side, choice] == pytest.approx(actual, abs=0.01)


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(0)
    present = random.random((5, 4)) < 0.7
    present[:, 0] = True
    boxes = SoftBoxes(random.normal(0, 0.2, (5, 4)), present, np.array([0, 0, 1, 2, 2]))
    sides, errors = random.uniform(-1, 1, (30, 4)), random.normal(size=(30, 3))
    before = boxes.forward(sides, 0.1, 1.0)
    derivatives = boxes.gradient(before, errors)
    for index in np.ndindex(5, 4):
        boxes.biases[index] += 1e-7
        change = ((boxes.forward(sides, 0.1, 1.0).scores - before.scores) * errors).sum()
        boxes.biases[index] -= 1e-7
        assert change / 1e-7 == pytest.approx(derivatives[index], abs=1e-4)
