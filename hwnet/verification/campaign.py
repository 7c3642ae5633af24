"""Simulating many queries: in shards, on either simulator, and judged by a plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from hwnet import progress
from hwnet.bundle.folder import BuildFolder
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.executor import Executor, InProcess
from hwnet.verification import effort, icarus, verilator
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.simulation import Answer, Job, Outcome
from hwnet.verification.verdict import Check

STREAM_RULES = "keeps the stream rules and its latency, with stalls and resets"

_SECONDS_FOR_A_SHARD = 10
_FEWEST_IN_A_SHARD = 8


class Simulator(NamedTuple):
    simulate: Callable[..., Outcome]
    seconds_each: Callable[[BuildFolder], float]


SIMULATORS = {
    "icarus": Simulator(icarus.simulate, effort.icarus_seconds),
    "verilator": Simulator(verilator.simulate, effort.verilator_seconds),
}


def run_campaign(folder: BuildFolder, simulator: Simulator, job: Job, pool: Executor) -> Outcome:
    """The shards do not depend on the executor, and so neither does the outcome."""
    total = len(job.queries)
    size = max(_FEWEST_IN_A_SHARD, int(_SECONDS_FOR_A_SHARD / simulator.seconds_each(folder)))
    count = 1 if job.waves else -(-total // size)
    shards = [
        replace(job, queries=job.queries[n * total // count : (n + 1) * total // count], seed=seed)
        for n, seed in enumerate(range(job.seed, job.seed + count))
    ]
    answers: list[Answer] = []
    with progress.task("simulating", total) as update:
        simulate = simulator.simulate
        if isinstance(pool, InProcess):
            simulate = partial(simulate, update=lambda done: update(len(answers) + done))
        for outcome in pool.map(simulate, shards):
            answers += outcome.answers
            update(len(answers))
            if outcome.violation:
                break
    return replace(outcome, answers=answers)


def judge_outcome(manifest: Manifest, plan: Plan, outcome: Outcome) -> Findings:
    """The outcome is that of the plan's first queries."""
    checks, counterexample = plan.judge("verilog", outcome.answers)
    if manifest.clocked:
        answered = len(outcome.answers)
        checks.append(Check("verilog", STREAM_RULES, answered, int(bool(outcome.violation))))
        if outcome.violation and not counterexample:
            counterexample = {
                "target": "verilog",
                "check": STREAM_RULES,
                "input": plan.describe(plan.queries[min(answered, len(plan.queries) - 1)]),
                "expected": "one result for each query",
                "got": outcome.violation,
            }
    return Findings(checks, counterexample)
