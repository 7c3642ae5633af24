"""Simulating the Verilog and running the ONNX file, as they are on disk, against the source."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from hwnet import bits
from hwnet.bundle.folder import BuildFolder
from hwnet.dendritic.classifier import Classifier
from hwnet.errors import InputError, ToolError
from hwnet.fca.context import Context
from hwnet.files import write_file
from hwnet.toolchain.executor import Executor, InProcess
from hwnet.verification.campaign import SIMULATORS, Simulator, judge_outcome, run_campaign
from hwnet.verification.classifier_plan import ClassifierPlan
from hwnet.verification.closure_plan import ClosurePlan
from hwnet.verification.coverage import fault_coverage
from hwnet.verification.effort import QUICK, Effort, onnx_seconds, vector_count
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.simulation import Job
from hwnet.verification.verdict import Check, Verification

MOST_VECTORS = 10_000_000

_MOST_LOADED_ROWS = 200


def plan_for(
    folder: BuildFolder,
    seed: int,
    most_concepts: int,
    table: Path | None = None,
    encoding: str = "utf-8",
) -> Plan:
    """With `most_concepts` 0, the lattice is not consulted."""
    if isinstance(folder.source, Classifier):
        return ClassifierPlan(folder.source, seed, table, encoding)
    if table:
        raise InputError("--table is for classifiers; this is a closure core", folder.path)
    return ClosurePlan(folder.source, seed, most_concepts)


def verify_folder(
    folder: BuildFolder,
    effort: Effort,
    *,
    simulator: str = "icarus",
    vectors: int | None = None,
    seed: int = 0,
    waves: bool = False,
    table: Path | None = None,
    encoding: str = "utf-8",
    pool: Executor | None = None,
) -> Verification:
    if vectors is not None and not 1 <= vectors <= MOST_VECTORS:
        raise InputError(f"--vectors must be from 1 to {MOST_VECTORS:,}, not {vectors}")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be from 0 to {2**32 - 1:,}, not {seed}")
    if simulator not in SIMULATORS:
        raise InputError(f"--simulator must be {' or '.join(SIMULATORS)}, not {simulator!r}")
    manifest, tool = folder.manifest, SIMULATORS[simulator]
    plan = plan_for(folder, seed, effort.most_concepts, table, encoding)
    simulated, inferred = (
        max(plan.required, vectors or vector_count(effort, each, plan.wanted, manifest.input_width))
        for each in (tool.seconds_each(folder), onnx_seconds(folder))
    )
    plan.draw(max(simulated, inferred))

    job = Job(manifest, folder.verilog, plan.queries[:simulated], seed, waves=waves)
    steps: list[Callable[[], Findings]] = [partial(_simulate, folder, plan, tool, job, pool)]
    if manifest.capacity:
        steps.append(partial(_simulate_reloaded, folder, tool, seed, pool))
    steps.append(partial(plan.check_onnx, folder.file("onnx")))

    findings, reasons = [], []
    for step in steps:
        try:
            findings.append(step())
        except ToolError as error:
            reasons.append(str(error))
    checks = [check for found in findings for check in found.checks]
    counterexample = next(
        (found.counterexample for found in findings if found.counterexample), None
    )
    details = {"simulator": simulator, "seed": seed, **plan.details}
    reason = "; ".join(dict.fromkeys(reasons)) or None
    if counterexample or reason:
        verdict: Literal["fail", "unknown"] = "fail" if counterexample else "unknown"
        return Verification(verdict, checks, counterexample, reason, details)
    if effort.rates_coverage and (coverage := fault_coverage(folder, job.queries, seed)):
        details["fault_coverage"] = coverage
    return Verification("pass", checks, details=details)


def _simulate(
    folder: BuildFolder, plan: Plan, tool: Simulator, job: Job, pool: Executor | None
) -> Findings:
    outcome = run_campaign(folder, tool, job, pool or InProcess())
    if outcome.waves:
        write_file(folder.waves, outcome.waves)
    return judge_outcome(folder.manifest, plan, outcome)


def _simulate_reloaded(
    folder: BuildFolder, tool: Simulator, seed: int, pool: Executor | None
) -> Findings:
    """Load a random context, with free places among its rows, through the write port."""
    manifest, chance = folder.manifest, random.Random(seed)
    assert manifest.capacity
    width = len(manifest.inputs)
    places = chance.sample(range(manifest.capacity), min(_MOST_LOADED_ROWS, manifest.capacity))
    rows = [chance.getrandbits(width) for _ in places[len(places) // 4 :]]
    image = [0] * manifest.capacity
    for place, row in zip(places, rows, strict=False):
        image[place] = row | 1 << width
    context = Context.from_rows(bits.from_masks(rows, width), map(str, rows), manifest.inputs)
    plan = ClosurePlan(context, seed, QUICK.most_concepts // 10)
    plan.draw(vector_count(QUICK, tool.seconds_each(folder), width + 2 * len(rows), width))
    checks, counterexample = _simulate(
        folder, plan, tool, Job(manifest, folder.verilog, plan.queries, seed, image), pool
    )
    name = "answers for a random context that is loaded into it"
    check = Check("verilog", name, checks[0].vectors, max(c.mismatches for c in checks))
    return Findings([check], counterexample and counterexample | {"check": name})
