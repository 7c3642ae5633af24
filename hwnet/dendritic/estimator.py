"""The dendritic classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hwnet.dendritic.classifier import Classifier
from hwnet.dendritic.sllp import Decision
from hwnet.dendritic.training import train


class SLLPClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A single-layer lattice perceptron: boxes over quantised features, with no multiplication.

    Parameters
    ----------
    method : {"gradient", "merge", "eliminate"}
        `gradient` is the most accurate for its size. The other two reproduce the training labels.
    bits : int
        The width of each feature's code, from 1 to 16.
    max_synapses : int or None
        The most synapses that the model may have. With None, `gradient` takes 50 for each class
        and at least 500, and the other methods as many as they need.
    random_state : int, RandomState or None
        The seed of `gradient`.

    Attributes
    ----------
    model_ : Classifier
        The fitted model, to save or to compile. Its class j is `classes_[j]`, as text.

    Examples
    --------
    >>> estimator = SLLPClassifier(method="merge").fit([[0.0], [0.1], [0.2]], ["A", "A", "B"])
    >>> estimator.predict([[0.1], [7.0]]).tolist()
    ['A', 'B']
    """

    model_: Classifier

    def __init__(
        self,
        method: str = "gradient",
        bits: int = 6,
        max_synapses: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.method = method
        self.bits = bits
        self.max_synapses = max_synapses
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        random = check_random_state(self.random_state)
        seeded = isinstance(self.random_state, int | np.integer)
        self.model_ = train(
            X,
            labels,
            getattr(self, "feature_names_in_", [f"x{index}" for index in range(X.shape[1])]),
            [str(name) for name in classes],
            method=self.method,
            bits=self.bits,
            max_synapses=self.max_synapses,
            seed=int(self.random_state if seeded else random.randint(2**31 - 1)),
        )
        self.classes_ = classes
        return self

    def decide(self, X: Any) -> Decision:
        """`label` (an index into `classes_`), `accepted` and `scores`, as the hardware has them."""
        check_is_fitted(self, "model_")
        return self.model_.decide(validate_data(self, X, reset=False))

    def predict(self, X: Any) -> Any:
        labels = self.decide(X).label
        return self.classes_[labels]

    def decision_function(self, X: Any) -> Any:
        """Each class's τ; with two classes, the second's less the first's."""
        scores = self.decide(X).scores.astype(np.float64)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores
