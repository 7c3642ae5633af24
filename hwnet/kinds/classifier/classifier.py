"""The classifier as users hold it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError, did_you_mean
from hwnet.base.quantiser import Quantiser
from hwnet.kinds.classifier.definition.committee import Committee
from hwnet.kinds.classifier.definition.explanation import account, explanations
from hwnet.kinds.classifier.definition.model import Model
from hwnet.kinds.classifier.definition.sllp import SLLP, Box, Decision, Neuron, blocks
from hwnet.kinds.classifier.features.types import InputTypes

NamedBox = Mapping[str, tuple[int | None, int | None]]


class Classifier(Model):
    """A classifier or a regressor, as a `.sllp` file holds it and as hardware computes it.

    `hwnet.read`, `SLLPClassifier.model_`, `from_trees` and `from_boxes` give one. `hwnet.write`,
    `compile` and `build` take it.

    Attributes
    ----------
    features : tuple of str
        The names of the inputs, in order. A category is an input named `COLUMN=VALUE`.
    classes : tuple of str
        The names of the classes, in the order of `label`. A regressor has that of its quantity.
    readout : Readout or None
        Of a regressor: the `bits`, `scale` and `offset` of the core's field `value`.
    bits : int
        The width of a feature's code, unless the feature has a type of its own.
    dendrites, synapses : int
        The numbers of boxes, and of their bounds.

    Examples
    --------
    >>> import hwnet
    >>> hwnet.read("examples/pumps.sllp").predict([[1.5, 52, 4.9, 1, 0]])
    ['healthy']
    """

    @classmethod
    def from_boxes(
        cls,
        boxes: Mapping[str, Iterable[NamedBox]],
        *,
        bits: int,
        features: Sequence[str] | None = None,
        holes: Mapping[str, Iterable[NamedBox]] | None = None,
    ) -> Self:
        """A classifier written by hand, whose inputs are unsigned integers of `bits` bits.

        Parameters
        ----------
        boxes : mapping
            For each class, the boxes whose union it accepts. A box maps features to
            `(low, high)`, both included, with None for an open end.
        bits : int
            The width of every input.
        features : sequence of str, optional
            The order of the inputs, which is otherwise that of first appearance.
        holes : mapping, optional
            For classes with exactly one box, the boxes to cut out of it.

        Returns
        -------
        Classifier

        Examples
        --------
        >>> model = Classifier.from_boxes(
        ...     {"low": [{"x": (None, 6)}], "high": [{"x": (10, 12)}]},
        ...     holes={"low": [{"x": (4, 4)}]},
        ...     bits=4,
        ... )
        >>> model.decide([[3], [4], [11]]).accepted.tolist()
        [True, False, True]
        >>> model.predict([[3], [9]])
        ['low', 'high']
        """
        kept = {name: list(group) for name, group in boxes.items()}
        cut = {name: list(group) for name, group in (holes or {}).items()}
        if features is None:
            groups = (*kept.values(), *cut.values())
            features = list({name: None for group in groups for box in group for name in box})
        indices = {name: index for index, name in enumerate(features)}

        def indexed(box: NamedBox) -> Box:
            if not isinstance(box, Mapping):
                raise InputError(f"a class has a list of boxes like {{'x': (3, 6)}}, not {box!r}")
            for name, ends in box.items():
                if name not in indices:
                    hint = did_you_mean(str(name), map(str, indices))
                    raise InputError(f"there is no feature {name!r}{hint}")
                if not hasattr(ends, "__len__") or len(ends) != 2:
                    raise InputError(f"the bounds of {name!r} must be (low, high), not {ends!r}")
            return {indices[name]: ends for name, ends in box.items()}

        for name in cut:
            if len(kept.get(name, ())) != 1:
                raise InputError(f"class {name!r} has holes, so it needs exactly one box")
        neurons = tuple(
            Neuron.with_holes(indexed(group[0]), map(indexed, cut[name]))
            if name in cut
            else Neuron.union(map(indexed, group))
            for name, group in kept.items()
        )
        quantiser = Quantiser.identity(bits, len(features))
        return cls(SLLP(neurons), quantiser, tuple(features), tuple(kept))

    @classmethod
    def from_trees(
        cls,
        model: object,
        input_type: InputTypes | None = None,
        leaf_bits: int | None = None,
        X: ArrayLike | None = None,
        missing: float | str | None = None,
    ) -> Self:
        """A decision tree, a forest or boosted trees as a classifier. No split moves.

        Parameters
        ----------
        model : estimator, Booster, ModelProto or path
            A fitted classifier or regressor of scikit-learn, XGBoost or LightGBM, or an ONNX-ML
            tree ensemble; a file of any of the last three; or a scikit-learn pipeline that ends in
            trees. To fit a budget of LUTs, give it to `hwnet.convert`.
        input_type : str, list of str or dict, optional
            Columns that the core takes as raw integers: a type such as `"u4"` for all,
            `"COLUMN=TYPE"` for one, a list of these, or a dictionary from columns to types.
        leaf_bits : int, optional
            The width to which an ensemble's leaves are rounded. By default 8: fewer if they lose
            nothing, and more if that keeps 99.5% of the original's labels on `X`. A single tree's
            labels are always exact. A regressor takes enough for an error of 1% of its range.
        X : array-like or DataFrame, optional
            Rows like those that the core will see. A lower agreement on them is a warning.
        missing : float or "none", optional
            The number that stood for a gap in training, where the model does not record it: such
            as -999, 0 for a sparse matrix, or NaN if no number did. `"none"` says that no value is
            ever missing, which saves logic.

        Returns
        -------
        Classifier

        Examples
        --------
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> tree = DecisionTreeClassifier().fit([[2], [5], [12]], ["cold", "cold", "hot"])
        >>> Classifier.from_trees(tree, input_type="u4").predict([[8], [9]])
        ['cold', 'hot']
        """
        from hwnet.kinds.classifier.trees.importing import Importer, announced
        from hwnet.kinds.classifier.trees.reading import read_ensemble

        importer = Importer(read_ensemble(model, X), input_type, X, missing)
        return cls(**vars(announced(importer.imported(leaf_bits))))

    @property
    def bits(self) -> int:
        """The width of each feature's code."""
        return self.quantiser.bits

    @property
    def dendrites(self) -> int:
        """The number of boxes."""
        if isinstance(self.network, SLLP):
            return len(self.network.dendrites)
        return sum(len(member.boxes) for member in self.network.members)

    @property
    def synapses(self) -> int:
        """The number of bounds in all boxes."""
        if isinstance(self.network, SLLP):
            return len(self.network.synapses)
        return sum(len(box) for member in self.network.members for box in member.products)

    def decide(self, samples: ArrayLike) -> Decision:
        """Classify rows exactly as the core does.

        Parameters
        ----------
        samples : array-like or DataFrame
            Raw rows. An array's columns are in the order of `features`; a DataFrame's are matched
            by name.

        Returns
        -------
        Decision
            `label` (an index into `classes`), `accepted` and `scores`, each with a row per sample.
            A row with a category that training never saw is not accepted.

        Examples
        --------
        >>> model = Classifier.from_boxes({"a": [{"x": (0, 3)}], "b": [{"x": (9, 12)}]}, bits=4)
        >>> model.decide([[8]]).scores.tolist()
        [[-5, -1]]
        """
        values, unknown = self._without_unknown_categories(samples)
        parts = (self.decide_codes(self.quantiser.codes(values[b])) for b in blocks(*values.shape))
        label, accepted, scores = map(np.concatenate, zip(*parts, strict=True))
        return Decision(label, accepted & ~unknown, scores)

    def decide_despite_gaps(self, values: NDArray[np.number]) -> Decision:
        """As the ONNX file decides: a NaN without a code gets the lowest, and is not accepted."""
        filled, gaps = self.without_gaps(values)
        label, accepted, scores = self.decide(filled)
        return Decision(label, accepted & ~gaps, scores)

    def without_gaps(self, values: NDArray[np.number]) -> tuple[NDArray[np.number], Booleans]:
        """The rows with -inf for each NaN that has no code, and which rows had one."""
        return _lowest_for_gaps(values, ~self.takes_gaps)

    def _without_unknown_categories(self, rows: ArrayLike) -> tuple[NDArray[np.number], Booleans]:
        derived = np.isin(range(len(self.features)), [one.feature for one in self.indicators])
        return _lowest_for_gaps(self.values(rows), derived & ~self.takes_gaps)

    def values(self, samples: ArrayLike) -> NDArray[np.floating]:
        """Raw rows as an array, with a column for each feature."""
        named = any(isinstance(name, str) for name in getattr(samples, "columns", ()))
        if named and hasattr(samples, "rename"):
            # pandas is slow to import.
            from hwnet.kinds.classifier.features.preparation import values_of

            samples = values_of(samples.rename(columns=str), self)
        values = self.quantiser.floats(samples)
        if values.ndim != 2 or values.shape[1] != len(self.features):
            raise InputError(
                f"expected rows of {len(self.features)} features, not an array of {values.shape}"
            )
        return values

    def predict(self, samples: ArrayLike) -> list[str] | list[float]:
        """The name of each row's class or, of a regressor, each row's prediction.

        Parameters
        ----------
        samples : array-like or DataFrame
            As for `decide`.

        Returns
        -------
        list of str, or of float

        Examples
        --------
        >>> model = Classifier.from_boxes({"a": [{"x": (0, 3)}], "b": [{"x": (9, 12)}]}, bits=4)
        >>> model.predict([[2], [8]])
        ['a', 'b']
        """
        decision = self.decide(samples)
        if self.readout:
            return list(map(float, self.readout.predictions(decision.scores)))
        return [self.classes[label] for label in decision.label]

    def explain(self, samples: ArrayLike) -> list[str]:
        """Why each row gets its label: every class's score, and the conditions that make it.

        Parameters
        ----------
        samples : array-like or DataFrame
            As for `decide`.

        Returns
        -------
        list of str
            Some lines for each row, as `hwnet predict --explain` prints them.

        Examples
        --------
        >>> model = Classifier.from_boxes({"a": [{"x": (0, 3)}], "b": [{"x": (9, 12)}]}, bits=4)
        >>> print(model.explain([[8]])[0])
        b has the highest score
          b scores -1
            by its rule 9 <= x <= 12
            as x is 1 step below its lower bound
          a scores -5
            by its rule x <= 3
            as x is 5 steps above its upper bound
        """
        values, _ = self._without_unknown_categories(samples)
        return explanations(self, self.quantiser.codes(values))

    def describe(self) -> str:
        """The whole model in the table's own terms, from which every label follows.

        Returns
        -------
        str
            What `hwnet show` prints.

        Examples
        --------
        >>> print(Classifier.from_boxes({"safe": [{"x": (2, 9)}]}, bits=4).describe())
        safe fires when any of these holds:
          2 <= x <= 9
        """
        return account(self)

    def __str__(self) -> str:
        least, most = min(self.quantiser.widths), max(self.quantiser.widths)
        width = (f"{least} to " if least < most else "") + _count(most, "bit")
        parts = [
            f"a value of {_count(self.readout.bits, 'bit')}"
            if self.readout
            else _count(len(self.classes), "class", "classes"),
            f"{_count(len(self.features), 'feature')} of {width}",
        ]
        if isinstance(self.network, Committee):
            parts.append(_count(len(self.network.members), "member"))
        return ", ".join(
            [*parts, _count(self.dendrites, "dendrite"), _count(self.synapses, "synapse")]
        )

    def __repr__(self) -> str:
        return f"<Classifier of {self}>"


def _lowest_for_gaps(
    values: NDArray[np.number], features: Booleans
) -> tuple[NDArray[np.number], Booleans]:
    gaps = np.isnan(values) & features
    return np.where(gaps, -np.inf, values) if gaps.any() else values, np.asarray(gaps.any(axis=1))


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
