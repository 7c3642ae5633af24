"""Boosted trees from treelite, which reads them for several libraries."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from hwnet.base.errors import HwnetError, InputError, ToolError
from hwnet.kinds.classifier.trees.ensemble import (
    QUANTITY,
    Ensemble,
    Precision,
    Split,
    Tree,
    among,
    beyond,
    from_on,
)

_NUMERICAL, _CATEGORICAL = 1, 2
_LESS, _AT_MOST = 2, 3


@contextmanager
def treelite() -> Iterator[Any]:
    """The library, with whatever goes wrong in reading a model as one line."""
    try:
        library = import_module("treelite")
    except ImportError:
        raise ToolError(
            """boosted trees need an extra; in hwnet's clone, run pip install ".[trees]\""""
        ) from None
    try:
        yield library
    except HwnetError:
        raise
    except (
        library.TreeliteError,
        NotImplementedError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = re.sub(r"^\[[\d:]+\] \S+ ", "", str(error)).partition("\n")[0][:200]
        cause = f"it lacks {cause}" if isinstance(error, KeyError) else cause
        raise InputError(f"cannot read the model: {cause}") from None


def is_regression(objective: str, classifying: Sequence[str], regressing: Sequence[str]) -> bool:
    if objective not in (*classifying, *regressing):
        raise InputError(
            f"the objective {objective} is not supported, as ranking and links such as Poisson's "
            f"are not; hwnet takes {', '.join([*classifying, *regressing])}"
        )
    return objective in regressing


def ensemble_of(model: Any, regresses: bool, dtype: Precision = np.float32) -> Ensemble:
    """From treelite's model. A classifier's single score is that of the second class against 0."""
    header = model.get_header_accessor().get_field
    base = header("base_scores").astype(np.float64)[: header("num_class")[0]]
    coded: set[int] = set()
    trees = []
    for index, label in enumerate(header("class_id").tolist()):
        classes = (1,) if len(base) == 1 else (label,) if label >= 0 else tuple(range(len(base)))
        field = model.get_tree_accessor(index).get_field
        trees.append(_tree(field, (0,) if regresses else classes, dtype))
        coded.update(field("split_index")[field("node_type") == _CATEGORICAL].tolist())
    if regresses and header("average_tree_output")[0]:
        trees = [tree._replace(values=tree.values / len(trees)) for tree in trees]
    base = np.append(0.0, base) if len(base) == 1 and not regresses else base
    labels = QUANTITY if regresses else list(map(str, range(len(base))))
    return Ensemble(
        trees,
        base,
        labels,
        model.num_feature,
        dtype=dtype,
        coded=frozenset(coded),
        regresses=regresses,
    )


def _tree(field: Any, classes: tuple[int, ...], dtype: Precision) -> Tree:
    kinds, listed = field("node_type"), field("category_list").tolist()
    names = "split_index", "threshold", "cmp", "default_left", "cleft", "cright"
    splits = {}
    for node, (column, threshold, test, missing_left, left, right) in enumerate(
        zip(*(field(name).tolist() for name in names), strict=True)
    ):
        if kinds[node] == _NUMERICAL:
            edges = {_LESS: from_on, _AT_MOST: beyond}[test](threshold, dtype)
            splits[node] = Split(column, edges, not missing_left, left, right)
        elif kinds[node] == _CATEGORICAL:
            chosen = set(
                listed[field("category_list_begin")[node] : field("category_list_end")[node]]
            )
            inside, outside = (
                (right, left) if field("category_list_right_child")[node] else (left, right)
            )
            missing_inside = inside == (left if missing_left else right)
            splits[node] = Split(column, among(chosen), missing_inside, outside, inside)
    values = np.zeros((len(kinds), len(classes)))
    leaves = np.flatnonzero(kinds == 0)
    if len(classes) == 1:
        values[leaves, 0] = field("leaf_value")[leaves]
    else:
        starts = field("leaf_vector_begin")[leaves].astype(np.int64)
        values[leaves] = field("leaf_vector")[starts[:, None] + np.arange(len(classes))]
    told = (field(name) for name in ("sum_hess", "data_count"))
    weights = next(
        (w for w in told if len(w) == len(kinds) and w[leaves].any()), np.ones(len(kinds))
    )
    return Tree(splits, values, classes, weights.astype(np.float64))
