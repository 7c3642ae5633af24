"""Fault coverage: of the single wrong weights that change the function, those that vectors catch.

It is worked out from the source and the vectors, and needs no simulation.
"""

from collections.abc import Sequence
from typing import Any

from hwnet.bundle.folder import BuildFolder
from hwnet.dendritic.classifier import Classifier
from hwnet.fca.context import Context
from hwnet.verification.coverage.classifiers import classifier_faults
from hwnet.verification.coverage.contexts import context_faults
from hwnet.verification.coverage.rules import rule_faults


def fault_coverage(folder: BuildFolder, queries: Sequence[int], seed: int) -> dict[str, Any] | None:
    """None where the source is too large to rate."""
    source = folder.source
    if isinstance(source, Classifier):
        tally = classifier_faults(source, queries, seed)
    elif isinstance(source, Context):
        tally = context_faults(source, queries, reduced=folder.manifest.optimized)
    else:
        tally = rule_faults(source, queries, seed)
    if tally is None:
        return None
    return {"share": tally.caught / tally.faults if tally.faults else 1.0, **tally._asdict()}
