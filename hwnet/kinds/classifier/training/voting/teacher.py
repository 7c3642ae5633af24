"""A model that is stronger than any small committee, to label copies. Nothing of it is stored."""

import warnings

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import rbf_kernel

from hwnet.kinds.classifier.definition.sllp import blocks
from hwnet.kinds.classifier.training.rows import Floats, Rows

_TREES = 48
_MOST_ROWS_OF_A_TREE = 10_000
_MOST_CENTRES = 3_000
_FEWEST_TUNING_ROWS = 300
_GAMMAS = (0.1, 0.4, 1.6, 6.4)
_RIDGES = np.array([0.003, 0.03, 0.3, 1, 3, 10], np.float32)
_FLOOR = 0.03
_RELEVANCE = 0.25


class Teacher:
    """A random forest for sharp borders, stacked with kernel ridge regression for smooth ones.

    Both tell how they do on rows that they have not seen, out of bag and by leaving one out. Those
    answers fit the stack.
    """

    def __init__(self, rows: Rows, random: np.random.Generator) -> None:
        self._classes, self._seen = rows.classes, np.unique(rows.labels)
        rows = rows.only(random.permutation(len(rows)))
        wanted = (rows.labels[:, None] == self._seen).astype(np.float32)
        # What a class weighs on average shifts the beliefs, and is kept out of the fit.
        self._costs = rows.weights @ wanted / wanted.sum(axis=0)
        weights = rows.weights / (wanted @ self._costs)
        self._forest = RandomForestClassifier(
            _TREES,
            max_features=max(0.15, len(rows.scales) ** -0.5),
            max_samples=min(len(rows), _MOST_ROWS_OF_A_TREE),
            oob_score=lambda *_: 0,
            random_state=random.integers(2**31),
        )
        with warnings.catch_warnings(action="ignore"):  # of rows that were in every bag
            self._forest.fit(rows.codes, rows.labels, weights if np.ptp(weights) > 1e-3 else None)

        # The kernel's distances count most along the features that the forest found useful.
        deviations = np.maximum(rows.positions.std(axis=0) * rows.scales, 0.15) / rows.scales
        deviations = np.where(np.ptp(rows.codes, axis=0) == 1, 1, deviations)
        self._mean = rows.positions.mean(axis=0)
        self._scales = (self._forest.feature_importances_**_RELEVANCE / deviations).astype(
            np.float32
        )
        self._scales /= np.sqrt(2 * self._points(rows.positions).var(axis=0).sum()) or 1
        self._centres = self._points(rows.positions[:_MOST_CENTRES])
        wanted, self._prior = wanted[:_MOST_CENTRES], wanted.mean(axis=0)
        self._gamma, ridge = _tuned(self._centres, wanted - self._prior)
        kernel = rbf_kernel(self._centres, gamma=self._gamma)
        kernel.flat[:: len(kernel) + 1] += ridge
        root = lapack.strtri(lapack.spotrf(kernel, lower=True)[0], lower=True)[0]
        self._dual = root.T @ (root @ (wanted - self._prior))
        left_out = wanted - self._dual / np.square(root).sum(axis=0)[:, None]

        opinions = self._opinions(self._forest.oob_decision_function_[:_MOST_CENTRES], left_out)
        self._trust = _stacked(opinions, wanted * weights[:_MOST_CENTRES, None])

    def beliefs(self, positions: Floats) -> Floats:
        """Rows × classes: the probabilities, as the weights of the classes shift them."""
        points = self._points(positions)
        parts = blocks(len(points), 4 * len(self._centres))
        smooth = [
            rbf_kernel(points[part], self._centres, self._gamma) @ self._dual for part in parts
        ]
        opinions = self._opinions(
            self._forest.predict_proba(positions), np.vstack(smooth) + self._prior
        )
        beliefs = np.zeros((len(points), self._classes), np.float32)
        beliefs[:, self._seen] = softmax(opinions @ self._trust + np.log(self._costs), axis=1)
        return beliefs

    def _points(self, positions: Floats) -> Floats:
        points: Floats = (positions - self._mean) * self._scales
        return points

    def _opinions(self, forest: Floats, smooth: Floats) -> Floats:
        prior = np.broadcast_to(np.log(self._prior), smooth.shape)
        return np.stack([np.log(forest + _FLOOR), 4 * smooth, prior], axis=2, dtype=np.float32)


def _tuned(points: Floats, targets: Floats) -> tuple[float, float]:
    """The kernel's gamma and the ridge with the least leave-one-out error, on some of the rows."""
    count = max(_FEWEST_TUNING_ROWS, len(points) // 3)
    points, targets, errors = points[:count], targets[:count], {}
    for gamma in _GAMMAS:
        values, vectors = np.linalg.eigh(rbf_kernel(points, gamma=gamma))
        projected, squares = vectors.T @ targets, np.square(vectors)
        for ridge in _RIDGES:
            inverse = 1 / (values + ridge)[:, None]
            residuals = vectors @ (projected * inverse) / (squares @ inverse)
            errors[gamma, float(ridge)] = np.square(residuals).sum()
    return min(errors, key=errors.__getitem__)


def _stacked(opinions: Floats, wanted: Floats) -> Floats:
    """The weights of a multinomial logistic regression, drawn a little towards equal trust."""
    usual = np.array([0.5, 0.5, 0])

    def loss(trust: Floats) -> tuple[float, Floats]:
        beliefs = softmax(opinions @ trust, axis=1)
        errors = beliefs * wanted.sum(axis=1, keepdims=True) - wanted
        value = -(wanted * np.log(beliefs + 1e-30)).sum() + 4 * np.square(trust - usual).sum()
        return float(value), np.tensordot(errors, opinions) + 8 * (trust - usual)

    bounds = [(0, None), (0, None), (None, None)]
    return np.asarray(minimize(loss, usual, jac=True, bounds=bounds).x, np.float32)
