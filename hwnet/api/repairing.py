"""`hwnet.repair` and `hwnet.Repairer`: the repair of `attach`, on NumPy arrays."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from hwnet.api.sources import as_source
from hwnet.base.bits import Booleans
from hwnet.base.errors import InputError, LimitError
from hwnet.base.files import PathLike, as_path, origin_of
from hwnet.base.names import located
from hwnet.constraints import properties, sources
from hwnet.constraints.checks.diagrams import check_diagrams
from hwnet.constraints.components import variables_of
from hwnet.constraints.costs import Scale
from hwnet.constraints.definition import Constraints
from hwnet.constraints.labels import Labels, attributes_of, read_labels
from hwnet.constraints.onnx.repair.arrays import ArrayRepair
from hwnet.constraints.plan import DEFAULT_MAX_NODES, Plan, plan_repair
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.formats import dimacs
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.reading import Reading, takes_reading

_USE_PYTHON = "in Python, hwnet.repair(scores, source, labels) is optimal at any size"
_LARGEST_THRESHOLD = 1e30


class Repaired(NamedTuple):
    """The result of a repair.

    Attributes
    ----------
    repaired : numpy.ndarray of bool, shape (rows, labels)
        The most probable label set that breaks no constraint, in the order of the scores.
    violated : numpy.ndarray of bool, shape (rows, constraints)
        Which constraints the thresholded scores break.
    """

    repaired: Booleans
    violated: Booleans


class Repairer:
    """Constraints, compiled once, that repair any number of batches of scores.

    Call it with scores, rows × labels or a single row. It returns what `repair` does.

    Parameters
    ----------
    source : Rules, Logic or path
        The constraints: rules, a taxonomy, a DIMACS file with any clauses, or the properties of a
        `.logic` program with one-bit inputs.
    labels : list of str or path, optional
        The names of the score columns, or a file with one on each line. By default they are the
        source's attributes, in its order.
    threshold : float, optional
        The least score of a present label. By default it is even odds: 0.5, or 0 for logits.
    logits : bool
        The scores are logits, and not probabilities.
    ignore_unknown : bool
        Only threshold a label that the source lacks. Otherwise it is an error.
    max_nodes : int, optional
        The budget of the decision diagrams, 100,000 by default. Past it the result is the same,
        but comes from a minimum cut or a solver, which is slower.
    repair_method : {"optimal", "greedy"}
        "greedy" keeps each label, by falling score, that brings no conflict with Horn rules.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`. The labels have the same `encoding`.

    Attributes
    ----------
    labels, constraints : tuple of str
        What the columns of `repaired` and of `violated` stand for.
    method : {"optimal", "greedy"}
        "greedy" if any label is repaired greedily.
    nodes : int
        The size of the decision diagrams.

    Examples
    --------
    >>> import hwnet
    >>> repairer = hwnet.Repairer("examples/animals.rules", ["owl", "bird", "frog"])
    >>> repairer.method
    'optimal'
    >>> repairer([[0.9, 0.4, 0.6]]).repaired.tolist()
    [[True, True, False]]
    """

    @takes_reading
    def __init__(
        self,
        source: Rules | Logic | PathLike,
        labels: Iterable[str] | PathLike | None = None,
        *,
        threshold: float | None = None,
        logits: bool = False,
        ignore_unknown: bool = False,
        max_nodes: int | None = None,
        repair_method: str = "optimal",
        **reading: Unpack[Reading],
    ) -> None:
        self._scale = Scale(least_score(threshold, logits), logits)
        constraints, rules = as_constraints(source, reading)
        known = constraints.variables
        names = Labels(list(known)) if labels is None else read_labels(labels, reading["encoding"])
        columns = attributes_of(names, known, rules.aliases if rules else {}, ignore_unknown)
        plan = proved_plan(constraints, origin_of(source), max_nodes, repair_method, in_onnx=False)
        self._repair = ArrayRepair(plan, columns, self._scale)
        self.labels = tuple(names.names)
        self.constraints = tuple(constraint.text for constraint in constraints.constraints)
        self.method, self.nodes = plan.method, plan.nodes

    def __call__(self, scores: ArrayLike) -> Repaired:
        named = _column_names(scores)
        pairs = zip(named, self.labels, strict=False)
        if any(name != label and name in self.labels for name, label in pairs):
            raise InputError("the table's columns are the labels in another order; pass `labels`")
        try:
            matrix = np.asarray(scores)
            is_short = matrix.dtype in (np.float16, np.float32)
            matrix = matrix.astype(np.float32 if is_short else np.float64, copy=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"the scores must be a matrix of numbers: {error}") from None
        if matrix.ndim not in (1, 2) or matrix.shape[-1] != len(self.labels):
            raise InputError(f"expected rows of {len(self.labels)} scores, not {matrix.shape}")
        if not self._scale.logits and not are_probabilities(matrix):
            raise InputError(
                "some scores are below 0 or above 1; if they are logits, pass logits=True"
            )
        results = self._repair(np.atleast_2d(matrix))
        return Repaired(*(result[0] if matrix.ndim == 1 else result for result in results))


@takes_reading
def repair(
    scores: ArrayLike,
    source: Rules | Logic | PathLike,
    labels: Iterable[str] | PathLike | None = None,
    *,
    threshold: float | None = None,
    logits: bool = False,
    ignore_unknown: bool = False,
    max_nodes: int | None = None,
    repair_method: str = "optimal",
    **reading: Unpack[Reading],
) -> Repaired:
    """The most probable labels that break no constraint, for each row of scores.

    It compiles the constraints at each call. For many batches, make a `Repairer`.

    Parameters
    ----------
    scores : array or DataFrame, shape (rows, labels) or (labels,)
        Each label's probability, or its logit.
    source : Rules, Logic or path
        The constraints, as for `Repairer`.
    labels : list of str or path, optional
        The names of the score columns. By default they are a DataFrame's own, or else the
        source's attributes.
    threshold, logits, ignore_unknown, max_nodes, repair_method
        As for `Repairer`.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`.

    Returns
    -------
    Repaired
        The arrays `repaired` and `violated`.

    Examples
    --------
    >>> import hwnet
    >>> rules = hwnet.Rules([("owl", "bird"), (["bird", "frog"], False)])
    >>> hwnet.repair([0.6, 0.4, 0.9], rules, ["owl", "bird", "frog"])
    Repaired(repaired=array([False, False,  True]), violated=array([ True, False]))
    """
    return Repairer(
        source,
        _column_names(scores) or None if labels is None else labels,
        threshold=threshold,
        logits=logits,
        ignore_unknown=ignore_unknown,
        max_nodes=max_nodes,
        repair_method=repair_method,
        **reading,
    )(scores)


def _column_names(scores: object) -> list[str]:
    """Those of a DataFrame, or of one row of it."""
    names = getattr(scores, "columns", scores.keys() if hasattr(scores, "keys") else ())
    return [name for name in names if isinstance(name, str)]


def least_score(threshold: float | None, logits: bool) -> float:
    if threshold is None:
        return 0.0 if logits else 0.5
    if not isinstance(threshold, Real) or not abs(threshold) <= _LARGEST_THRESHOLD:
        raise InputError(f"--threshold must be a finite number, not {threshold!r}")
    return float(threshold)


def are_probabilities(scores: ArrayLike) -> bool:
    values = np.asarray(scores, np.float64)
    # Exporters round, so that a probability can be a little outside.
    return not (np.abs(values[np.isfinite(values)] - 0.5) > 0.501).any()


def as_constraints(given: object, reading: Reading) -> tuple[Constraints, Rules | None]:
    """And the same as rules, if they have a closure. DIMACS clauses need not be Horn here."""
    path = origin_of(given)
    is_plain = not any(value for name, value in reading.items() if name != "encoding")
    with located(path):
        if path and is_plain and as_path(path).suffix.lower() in dimacs.SUFFIXES:
            cnf = dimacs.read_cnf(path, reading["encoding"])
            return sources.of_cnf(cnf), None if cnf.not_horn else cnf.rules()
        if path:
            given = as_source(path, reading)
        if isinstance(given, Logic):
            return properties.of_program(given), None
        if isinstance(given, Rules):
            return sources.of_rules(given), given
        advice = "; `hwnet convert` writes a context's rules" if isinstance(given, Context) else ""
        raise InputError(f"a repair needs rules, a taxonomy, clauses or properties{advice}")


def proved_plan(
    constraints: Constraints,
    path: PathLike | None,
    max_nodes: int | None,
    method: str,
    in_onnx: bool,
) -> Plan:
    if max_nodes is not None and not (isinstance(max_nodes, Integral) and max_nodes >= 0):
        raise InputError(f"--max-nodes must be a whole number, 0 or more, not {max_nodes!r}")
    if method not in ("optimal", "greedy"):
        raise InputError(f"--repair-method must be optimal or greedy, not {method!r}")
    budget, greedily = DEFAULT_MAX_NODES if max_nodes is None else max_nodes, method == "greedy"
    with located(path):
        plan = plan_repair(constraints, budget, greedily)
        if in_onnx and plan.too_wide:
            raise LimitError(_why_too_wide(plan, budget, greedily))
        others = variables_of(plan.hierarchies + plan.too_wide + plan.greedy)
        try:
            check_diagrams(constraints, plan.diagrams, others)
        except LimitError:
            if in_onnx:
                raise LimitError(f"the diagram is too hard to prove right; {_USE_PYTHON}") from None
            return plan_repair(constraints, 0, greedily)
    return plan


def _why_too_wide(plan: Plan, budget: int, greedily: bool) -> str:
    """Only advice that is known to work."""
    ways = [_USE_PYTHON]
    if budget < DEFAULT_MAX_NODES and not plan_repair(plan.constraints, greedily=greedily).too_wide:
        ways.insert(0, f"--max-nodes {DEFAULT_MAX_NODES} is enough")
    if all(part.is_horn for part in plan.too_wide):
        ways.append("--repair-method greedy gives valid labels in ONNX, but not the most probable")
    first, *linked = plan.too_wide[0].variables
    return (
        f"{plan.constraints.variables[first]!r} and the {len(linked):,} labels linked to it have "
        f"no decision diagram within {budget:,} nodes, which an optimal repair in ONNX needs; "
        + "; ".join(ways)
    )
