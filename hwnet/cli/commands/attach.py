import json
from pathlib import Path
from typing import Annotated, Unpack

import typer

import hwnet
from hwnet.base.names import counted
from hwnet.cli import options
from hwnet.cli.display import print_json
from hwnet.cli.options import argument, flag, option, output
from hwnet.kinds.reading import Reading


def attach(
    host: Annotated[Path, argument("HOST.onnx", "The model to extend.")],
    source: options.Source,
    out: Annotated[Path, output("OUT.onnx", "The new model.")],
    labels: Annotated[
        Path | None,
        option(
            "FILE", "The names of the score columns, one a line. [default: the host's class names]"
        ),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="The least score of a present label. [default: 0.5, or 0 with --logits]"),
    ] = None,
    scores: Annotated[
        str | None, option("OUTPUT", "The host's output of scores, if several could be.")
    ] = None,
    ignore_unknown: Annotated[
        bool, flag("--ignore-unknown", "Allow labels that the source does not know.")
    ] = False,
    network: Annotated[
        str,
        option(
            "auto|negative|positive|rules",
            "auto takes negative, or rules if that exceeds the budget.",
        ),
    ] = "auto",
    budget: options.Budget = None,
    as_json: options.Json = False,
    order: Annotated[
        str, option("host|source", "The columns of closure and corrected_scores.")
    ] = "host",
    correct: Annotated[
        str, option("down|up", "In corrected_scores, cap each child, or raise each parent.")
    ] = "down",
    repair: Annotated[
        bool, flag("--repair", "Add the most probable labels that break no constraint.")
    ] = False,
    repair_method: Annotated[
        str,
        option(
            "optimal|greedy", "greedy fits Horn rules of any size, but is not the most probable."
        ),
    ] = "optimal",
    logits: Annotated[bool, flag("--logits", "The scores are logits.")] = False,
    max_nodes: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="The budget of a repair's diagrams. [default: 100000]"
        ),
    ] = None,
    **reading: Unpack[Reading],
) -> None:
    """Append a source's closure, or a repair, to the scores of an ONNX model.

    \b
    Example:
      hwnet attach model.onnx examples/animals.rules -o safe.onnx --labels labels.txt --repair
    """
    model = hwnet.attach(
        host,
        source,
        labels,
        out,
        threshold=threshold,
        scores=scores,
        ignore_unknown=ignore_unknown,
        network=network,
        budget=budget,
        order=order,
        correct=correct,
        repair=repair,
        logits=logits,
        max_nodes=max_nodes,
        repair_method=repair_method,
        **reading,
    )
    outputs = [output.name for output in model.graph.output]
    result: dict[str, object] = {"outputs": outputs}
    lines = [f"Wrote {out} with the outputs {', '.join(outputs)}"]
    if repair:
        result["repair"], line = _account(
            {entry.key: entry.value for entry in model.metadata_props}
        )
        lines.append(line)
    if as_json:
        print_json(result)
    else:
        print(*lines, sep="\n")


def _account(metadata: dict[str, str]) -> tuple[dict[str, object], str]:
    labels, constraints = (
        len(json.loads(metadata[f"repair_{key}"])) for key in ("labels", "constraints")
    )
    method, nodes = metadata["repair_method"], int(metadata["repair_nodes"])
    facts: dict[str, object] = {"method": method, "constraints": constraints, "nodes": nodes}
    means = [f"a decision diagram of {nodes:,} nodes"] if nodes else []
    if cut := int(metadata.get("repair_cut_size", 0)):
        means.append(f"a minimum cut over {cut:,} attributes")
    how = f"optimal, by {' and '.join(means)}"
    if method == "greedy":
        facts["greedy_labels"] = greedy = len(json.loads(metadata["repair_greedy_labels"]))
        how = f"greedy for {greedy:,} of {labels:,} labels"
    return facts, f"Repair of {counted(constraints, 'constraint')}: {how}"
