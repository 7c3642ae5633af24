"""Simulating the top of a core behind a bus, from the bus's pins."""

from functools import partial

from hwnet.verification.benches.job import Bench, Job, unwatched
from hwnet.verification.bus.master import Master
from hwnet.verification.bus.monitor import read_bus_trace
from hwnet.verification.load_port import first_image
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.specification import Specification
from hwnet.verification.subject import Subject
from hwnet.verification.verdict import Check, Counterexample

BUS_RULES = "keeps the rules of AXI4-Lite and its register map"

MOST_QUERIES = 64
# Each write to QUERY makes a core without a clock settle again, and noise starts further queries.
_RUNS_FOR_A_QUERY = 4


def affordable_queries(subject: Subject, queries: float) -> int:
    """For the cost of so many that are asked of the core alone."""
    words = len(subject.folder.manifest.register_map.query_addresses)
    return max(1, min(MOST_QUERIES, int(queries / (_RUNS_FOR_A_QUERY + words))))


def check_bus(
    subject: Subject,
    specification: Specification,
    plan: Plan,
    bench: Bench,
    count: int,
    seed: int,
    suspect: int | None = None,
) -> Findings:
    manifest, queries = subject.folder.manifest, plan.queries
    master = Master(manifest, seed)
    master.exercise(chosen := master.rng.sample(queries, min(count, len(queries))), suspect)
    image = first_image(subject.folder) if manifest.capacity else []
    read = partial(read_bus_trace, lambda query: specification.answers([query])[0], image)
    outcome = bench(Job(manifest, subject.sources, master.steps, seed, read=read), unwatched)
    check = Check(subject.language, BUS_RULES, len(chosen), int(bool(outcome.violation)))
    if not outcome.violation:
        return Findings([check], None)
    counterexample: Counterexample = {
        "target": subject.language,
        "check": BUS_RULES,
        "input": plan.describe(outcome.culprit or 0),
        "expected": "what the data sheet says",
        "got": outcome.violation,
    }
    return Findings([check], counterexample)
