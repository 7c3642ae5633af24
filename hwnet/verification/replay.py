"""Confirming in a simulator what a proof found, so that no refutation rests on the prover."""

from collections.abc import Sequence
from itertools import cycle, islice

from hwnet.verification import bus
from hwnet.verification.benches.job import Job, unwatched
from hwnet.verification.campaign import Campaign, judge_results, run_shard, violation_of
from hwnet.verification.effort import THOROUGH, Effort, affordable
from hwnet.verification.load_port import check_load_port
from hwnet.verification.plan import Plan
from hwnet.verification.script import Step
from hwnet.verification.specification import Specification
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.steps.simulation import simulate_steps
from hwnet.verification.stimuli import interleave
from hwnet.verification.subject import Subject
from hwnet.verification.verdict import Counterexample

# Enough for the bench to go through all of its patterns of idling and stalling.
_QUERIES_FOR_A_STREAM = 200
_QUERIES_FOR_LOADING = 2000


def replay(subject: Subject, plan: Plan, query: int | None) -> Counterexample | None:
    """A counterexample, if the query gives one alone, or else among other queries and resets."""
    count = affordable(THOROUGH, subject.seconds_each, _QUERIES_FOR_A_STREAM)
    if query is not None and (found := _ask(subject, plan, [query], repeats=0)):
        return found
    plan.draw(count)
    others = list(islice(cycle(plan.queries), count)) if subject.manifest.clocked else plan.queries
    queries = others if query is None else list(interleave(others, [query] * count))
    return _ask(subject, plan, queries, repeats=count)


def replay_steps(
    subject: Subject, plan: TracePlan, suspects: Sequence[int], effort: Effort = THOROUGH
) -> Counterexample | None:
    plan.suspects = suspects
    plan.draw(effort.stretches)
    return simulate_steps(subject, plan, subject.bench, effort.stretches, 0).counterexample


def replay_writes(subject: Subject, plan: Plan, suspect: int | None) -> Counterexample | None:
    count = affordable(THOROUGH, subject.seconds_each, _QUERIES_FOR_LOADING)
    return check_load_port(subject, plan, subject.bench, count, 0, suspect).counterexample


def replay_bus(
    subject: Subject, specification: Specification, plan: Plan, suspect: int | None
) -> Counterexample | None:
    count = bus.affordable_queries(subject, THOROUGH.worthwhile / subject.seconds_each)
    plan.draw(bus.MOST_QUERIES)
    return bus.check_bus(subject, specification, plan, subject.bench, count, 0, suspect)[1]


def replay_run(subject: Subject, plan: Plan, steps: Sequence[Step]) -> Counterexample | None:
    outcome = subject.bench(Job(subject.manifest, subject.sources, steps), unwatched)
    queries = [steps[step].query or 0 for step in outcome.answers]
    _, wrong = plan.judge(subject.language, queries, list(outcome.answers.values()))
    return wrong or violation_of(subject.language, outcome, plan)


def _ask(subject: Subject, plan: Plan, queries: list[int], repeats: int) -> Counterexample | None:
    manifest = subject.manifest
    results = run_shard(subject.bench, Campaign(manifest, subject.sources, queries, 0, repeats))
    return judge_results(subject.language, manifest, plan, queries, results).counterexample
