"""`hwnet.attach`."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Unpack

import onnx

from hwnet.api import repairing
from hwnet.api.sources import as_closure
from hwnet.base import bits
from hwnet.base.errors import InputError, LimitError, warn
from hwnet.base.files import PathLike, origin_of, refuse_overwriting, write_file
from hwnet.base.names import located
from hwnet.constraints.checks import trial
from hwnet.constraints.checks.repair import check_samples
from hwnet.constraints.components import variables_of
from hwnet.constraints.costs import Scale
from hwnet.constraints.labels import agreed_labels, attributes_of, read_labels
from hwnet.constraints.onnx.attach import Attachment, add_closure
from hwnet.constraints.onnx.host import external_tensors, open_host, serialised
from hwnet.constraints.onnx.host_scores import Scores, ending_of, find_scores
from hwnet.constraints.onnx.repair import add_repair
from hwnet.constraints.plan import Plan
from hwnet.kinds.closure.definition.context import Context
from hwnet.kinds.closure.definition.rules import Rules
from hwnet.kinds.closure.frontend import compile_source
from hwnet.kinds.logic.definition.program import Logic
from hwnet.kinds.reading import Reading, takes_reading
from hwnet.netlist.netlist import Netlist


@takes_reading
def attach(
    host: onnx.ModelProto | PathLike,
    source: Context | Rules | Logic | PathLike,
    labels: Iterable[str] | PathLike | None = None,
    out: PathLike | None = None,
    *,
    threshold: float | None = None,
    scores: str | None = None,
    ignore_unknown: bool = False,
    network: str = "auto",
    budget: int | None = None,
    order: str = "host",
    repair: bool = False,
    logits: bool = False,
    max_nodes: int | None = None,
    repair_method: str = "optimal",
    correct: str = "down",
    **reading: Unpack[Reading],
) -> onnx.ModelProto:
    """Put a source's closure, and if asked a repair, behind the scores of an ONNX model.

    The result is loaded and run before it is returned. The host's own outputs stay as they are.

    Parameters
    ----------
    host : onnx.ModelProto or path
        The model that scores the labels. It is not changed.
    source : Context, Rules or path
        What the labels must obey. For a repair it may also be a DIMACS file with any clauses, or
        a `.logic` program with one-bit inputs, but no context.
    labels : list of str or path, optional
        The names of the score columns, or a file with one on each line. By default they are the
        host's own class names, whose order counts in any case.
    out : path, optional
        Where to save the result.
    threshold : float, optional
        The least score of a present label. By default it is even odds: 0.5, or 0 for logits.
    scores : str, optional
        The host's output of scores, where several could be.
    ignore_unknown : bool
        Allow labels that the source lacks.
    network : {"auto", "negative", "positive", "rules"}
        The network of the closure. "auto" takes "negative", or "rules" past the budget.
    budget : int, optional
        The most rows of a context that is made from rules; 5,000 by default.
    order : {"host", "source"}
        The columns of `closure` and `corrected_scores`: the host's labels, or the source's
        attributes.
    repair : bool
        Add `repaired`, the most probable labels that break no constraint, and `violated`.
    logits : bool
        The scores are logits, and not probabilities.
    max_nodes : int, optional
        The budget of a repair's decision diagrams, 100,000 by default. Past it, only a hierarchy
        has an optimal repair in ONNX, and other constraints are a `LimitError`.
    repair_method : {"optimal", "greedy"}
        As for `Repairer`.
    correct : {"down", "up"}
        How `corrected_scores` respect a hierarchy: a child is capped at its lowest ancestor, or a
        parent is raised to its highest descendant.
    encoding, scale, sheet, pairs, drop_non_horn, part_of, first_match
        How a path is read, as for `read`. The labels have the same `encoding`.

    Returns
    -------
    onnx.ModelProto
        A copy of the host with the new outputs.

    Examples
    --------
    >>> import hwnet, onnx.parser
    >>> host = onnx.parser.parse_model('''<ir_version: 7, opset_import: ["": 13]>
    ...     host (float[N, 3] x) => (float[N, 3] p) { p = Sigmoid(x) }''')
    >>> labels = ["owl", "bird", "frog"]
    >>> model = hwnet.attach(host, "examples/animals.rules", labels, repair=True)
    >>> [output.name for output in model.graph.output]
    ['p', 'closure', 'conflict', 'corrected_scores', 'repaired', 'violated']
    """
    if order not in ("source", "host"):
        raise InputError(f"--order must be source or host, not {order!r}")
    if correct not in ("down", "up"):
        raise InputError(f"--correct must be down or up, not {correct!r}")
    if not repair and (max_nodes is not None or repair_method != "optimal"):
        raise InputError("--max-nodes and --repair-method apply only to --repair")
    refuse_overwriting(out, host, source, labels)
    threshold = repairing.least_score(threshold, logits)
    costs = Scale(threshold, logits) if repair else None
    operator: Context | Rules | None
    if repair:
        constraints, operator = repairing.as_constraints(source, reading)
    else:
        why = "--repair enforces a program's properties"
        constraints, operator = None, as_closure(source, reading, why, out)
    attributes = constraints.variables if constraints else operator.attributes if operator else ()

    given = None if labels is None else read_labels(labels, reading["encoding"])
    model, path = (
        (host, None) if isinstance(host, onnx.ModelProto) else (open_host(host, out), host)
    )
    with located(path):
        found = find_scores(model.graph, len(given.names) if given else None, scores)
    names = agreed_labels(given, found.classes)
    columns = attributes_of(names, attributes, operator.aliases if operator else {}, ignore_unknown)

    plan = None
    if constraints:
        origin = origin_of(source)
        plan = repairing.proved_plan(constraints, origin, max_nodes, repair_method, in_onnx=True)
    netlist = _netlist(operator, network, budget) if operator else None
    with located(path):
        layer = Attachment(model, found, names.names, threshold)
        if netlist:
            add_closure(
                layer, netlist, columns, _ancestors(operator), order == "host", correct == "down"
            )
        if plan and costs:
            add_repair(layer, plan, columns, costs)
            _check_repair(layer, plan, columns, costs)
        joined = layer.joined()
        content = serialised(joined)
        _try_out(model, content, found, len(columns), threshold, logits, repair)
    if out is not None:
        write_file(out, content)
    return joined


def _check_repair(
    layer: Attachment, plan: Plan, columns: Sequence[int | None], scale: Scale
) -> None:
    session = trial.session(serialised(layer.alone()))
    check_samples(
        lambda scores: session.run(["repaired", "violated"], {layer.scores: scores}),
        plan.constraints,
        variables_of(plan.greedy),
        columns,
        layer.dtype(scale.threshold),
        scale.logits,
    )


def _try_out(
    host: onnx.ModelProto,
    joined: bytes,
    scores: Scores,
    labels: int,
    threshold: float,
    logits: bool,
    repair: bool,
) -> None:
    """Run the new model, and refuse scores that are not what the options take them for."""
    ending, seen = ending_of(host.graph, scores), None
    if any(external_tensors(host)):
        warn("the new model was not tried, as the host's external weights are not loaded")
    else:
        is_linear = ending == "linear"
        seen = trial.try_out(serialised(host), joined, host.graph, scores.output, labels, is_linear)

    name = f"the scores {scores.output!r}"
    if ending == "log-probabilities" and (repair or threshold >= 0):
        raise InputError(f"{name} come from LogSoftmax; export the host with Softmax instead")
    if ending == "probabilities" and logits and (repair or not 0 < threshold < 1):
        raise InputError(f"{name} are probabilities, as the host's last layer shows; drop --logits")
    # No probability is compared with a threshold outside this range, so such a one is meant.
    if not logits and 0 < threshold < 1:
        advice = "if they are logits, say --logits, which makes --threshold a logit too"
        if seen is None and ending == "linear":
            raise InputError(f"{name} come from a linear layer without a sigmoid; {advice}")
        if seen is not None and not repairing.are_probabilities(seen):
            raise InputError(f"{name} go below 0 or above 1 in a trial run; {advice}")


def _netlist(source: Context | Rules, network: str, budget: int | None) -> Netlist:
    """In a runtime, one pass beats a loop wherever it exists."""
    if network == "auto":
        with suppress(LimitError):
            return compile_source(source, "negative", budget=budget)[0]
        network = "rules"
    return compile_source(source, network, budget=budget)[0]


def _ancestors(source: Context | Rules | None) -> list[list[int]] | None:
    """For a hierarchy, each attribute and all that it implies. Exclusions leave scores alone."""
    if not isinstance(source, Rules):
        return None
    links = [rule for rule in source.rules if not rule.contradiction]
    if any(len(rule.premise) != 1 for rule in links):
        return None
    hierarchy = Rules.from_indices(links, source.attributes)
    return [list(bits.members(hierarchy.close(1 << x)[0])) for x in range(len(source.attributes))]
