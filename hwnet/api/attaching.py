"""`hwnet.attach`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from numbers import Real
from typing import Any

import onnx

from hwnet import bits
from hwnet.api.sources import as_source
from hwnet.backends.onnx.attach import attach_closure
from hwnet.backends.onnx.host import open_host
from hwnet.dendritic.classifier import Classifier
from hwnet.errors import InputError, LimitError
from hwnet.fca.context import Context
from hwnet.fca.rules import Rules
from hwnet.files import PathLike, read_text, write_file
from hwnet.frontends import compile_source
from hwnet.netlist.netlist import Netlist

_LARGEST_THRESHOLD = 1e30


def attach(
    host: onnx.ModelProto | PathLike,
    source: Any,
    labels: Iterable[str] | PathLike,
    out: PathLike | None = None,
    *,
    threshold: float = 0.5,
    scores: str | None = None,
    ignore_unknown: bool = False,
    network: str = "auto",
    budget: int | None = None,
    encoding: str = "utf-8",
) -> onnx.ModelProto:
    """A copy of the host with the source's closure behind its scores, saved to `out` if given.

    `labels` names the host's score columns, as a list or as a file with one name on each line.
    A label is present when its score is at least `threshold`.
    """
    operator = as_source(source)
    if isinstance(operator, Classifier):
        raise InputError("a closure needs a context or rules, but this source is a classifier")
    if not isinstance(threshold, Real) or not abs(threshold) <= _LARGEST_THRESHOLD:
        raise InputError(f"--threshold must be a finite number, not {threshold!r}")
    columns = _columns(operator, labels, ignore_unknown, encoding)
    model, path = (host, None) if isinstance(host, onnx.ModelProto) else (open_host(host), host)
    netlist = _netlist(operator, network, budget)
    try:
        joined = attach_closure(model, netlist, columns, threshold, scores, _descendants(operator))
    except InputError as error:
        raise InputError(error.cause, path) from None
    if out is not None:
        write_file(out, joined.SerializeToString(deterministic=True))
    return joined


def _columns(
    source: Context | Rules, labels: Iterable[str] | PathLike, ignore_unknown: bool, encoding: str
) -> list[int | None]:
    path = None
    if isinstance(labels, str | os.PathLike):
        path, labels = labels, [x.strip() for x in read_text(labels, encoding).rstrip().split("\n")]
    columns: list[int | None] = []
    seen = set()
    for number, label in enumerate(map(str, labels), 1):
        line = number if path else None
        if path and not label:
            raise InputError("an empty line; each line must name one score column", path, line)
        try:
            attribute = source.index_of(label)
        except InputError as error:
            if not ignore_unknown:
                cause = f"{error.cause} (--ignore-unknown skips such labels)"
                raise InputError(cause, path, line) from None
            columns.append(None)
            continue
        if attribute in seen:
            raise InputError(f"the label {label!r} is given twice", path, line)
        seen.add(attribute)
        columns.append(attribute)
    if not seen:
        raise InputError("no label names an attribute of the source", path)
    return columns


def _netlist(source: Context | Rules, network: str, budget: int | None) -> Netlist:
    """In a runtime, one pass beats a loop wherever it exists."""
    if network == "auto":
        with suppress(LimitError):
            return compile_source(source, "negative", budget=budget)[0]
        network = "rules"
    return compile_source(source, network, budget=budget)[0]


def _descendants(source: Context | Rules) -> list[list[int]] | None:
    """For a hierarchy, each attribute and all that imply it. Exclusions leave scores alone."""
    if not isinstance(source, Rules):
        return None
    links = [rule for rule in source.rules if not rule.contradiction]
    if any(len(rule.premise) != 1 for rule in links):
        return None
    hierarchy = Rules.from_indices(links, source.attributes)
    descendants: list[list[int]] = [[] for _ in source.attributes]
    for attribute in range(len(source.attributes)):
        for ancestor in bits.members(hierarchy.close(1 << attribute)[0]):
            descendants[ancestor].append(attribute)
    return descendants
