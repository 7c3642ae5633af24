"""Confirming on Icarus what a proof found, so that a refutation does not rest on the prover."""

from itertools import cycle, islice
from typing import Any

from hwnet.bundle.folder import BuildFolder
from hwnet.verification import icarus
from hwnet.verification.campaign import judge_outcome
from hwnet.verification.effort import THOROUGH, affordable, icarus_seconds
from hwnet.verification.simulation import Job
from hwnet.verification.stimuli import interleave
from hwnet.verification.verify import plan_for

# Enough for the bench to go through all of its patterns of idling and stalling.
_QUERIES_FOR_A_STREAM = 200


def replay(folder: BuildFolder, query: int | None) -> dict[str, Any] | None:
    """A counterexample, if the query gives one alone, or else in a stream of other queries."""
    plan = plan_for(folder, seed=0, most_concepts=0)
    attempts = [] if query is None else [[query]]
    if folder.manifest.clocked or query is None:
        count = affordable(THOROUGH, icarus_seconds(folder), _QUERIES_FOR_A_STREAM)
        plan.draw(count)
        others = list(islice(cycle(plan.queries), count))
        attempts.append(others if query is None else list(interleave(others, [query] * count)))
    for queries in attempts:
        plan.queries = queries
        outcome = icarus.simulate(Job(folder.manifest, folder.verilog, queries, seed=0))
        if counterexample := judge_outcome(folder.manifest, plan, outcome).counterexample:
            return counterexample
    return None
