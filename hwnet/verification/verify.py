"""Simulating the Verilog and running the ONNX file, as they are on disk, against the source."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hwnet import bits
from hwnet.bundle.folder import BuildFolder
from hwnet.dendritic.classifier import Classifier
from hwnet.errors import InputError, ToolError
from hwnet.fca.context import Context
from hwnet.files import write_file
from hwnet.verification import icarus
from hwnet.verification.classifier_plan import ClassifierPlan
from hwnet.verification.closure_plan import ClosurePlan
from hwnet.verification.effort import QUICK, Effort, icarus_seconds, onnx_seconds, vector_count
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.simulation import Job
from hwnet.verification.verdict import Check, Verification

MOST_VECTORS = 10_000_000

_MOST_LOADED_ROWS = 200


def verify_folder(
    folder: BuildFolder,
    effort: Effort,
    *,
    vectors: int | None = None,
    seed: int = 0,
    waves: bool = False,
    table: Path | None = None,
    encoding: str = "utf-8",
) -> Verification:
    if vectors is not None and not 1 <= vectors <= MOST_VECTORS:
        raise InputError(f"--vectors must be from 1 to {MOST_VECTORS:,}, not {vectors}")
    plan: Plan
    if isinstance(folder.source, Classifier):
        plan = ClassifierPlan(folder.source, seed, table, encoding)
    elif table:
        raise InputError("--table is for classifiers; this is a closure core", folder.path)
    else:
        plan = ClosurePlan(folder.source, seed, effort.most_concepts)
    simulated, inferred = (
        vectors or vector_count(effort, cost(folder), plan.wanted, folder.manifest.input_width)
        for cost in (icarus_seconds, onnx_seconds)
    )
    plan.draw(max(simulated, inferred))

    job = Job(folder.manifest, folder.verilog, plan.queries[:simulated], seed, waves=waves)
    steps: list[Callable[[], Findings]] = [partial(_simulate, folder, plan, job)]
    if folder.manifest.capacity:
        steps.append(partial(_simulate_reloaded, folder, seed))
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
    details = {"simulator": "icarus", "seed": seed, **plan.details}
    reason = "; ".join(dict.fromkeys(reasons)) or None
    if counterexample:
        return Verification("fail", checks, counterexample, reason, details)
    return Verification("unknown" if reason else "pass", checks, None, reason, details)


def _simulate(folder: BuildFolder, plan: Plan, job: Job) -> Findings:
    outcome = icarus.simulate(job)
    if outcome.waves:
        write_file(folder.waves, outcome.waves)
    checks, counterexample = plan.judge("verilog", outcome.answers)
    if job.manifest.clocked:
        name = "keeps the stream rules and its latency, with stalls and resets"
        checks.append(Check("verilog", name, len(outcome.answers), int(bool(outcome.violation))))
        if outcome.violation and not counterexample:
            query = job.queries[min(len(outcome.answers), len(job.queries) - 1)]
            counterexample = {
                "target": "verilog",
                "check": name,
                "input": plan.describe(query),
                "expected": "one result for each query",
                "got": outcome.violation,
            }
    return Findings(checks, counterexample)


def _simulate_reloaded(folder: BuildFolder, seed: int) -> Findings:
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
    plan.draw(vector_count(QUICK, icarus_seconds(folder), width + 2 * len(rows), width))
    checks, counterexample = _simulate(
        folder, plan, Job(manifest, folder.verilog, plan.queries, seed, image)
    )
    name = "answers for a random context that is loaded into it"
    check = Check("verilog", name, checks[0].vectors, max(c.mismatches for c in checks))
    return Findings([check], counterexample and counterexample | {"check": name})
