"""Simulating many queries: in shards, on any bench, and judged by a plan."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.bits import full_mask
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.executor import Executor, InProcess
from hwnet.verification.benches import icarus, verilator
from hwnet.verification.benches.job import Bench, Job, unwatched
from hwnet.verification.plan import Findings, Plan
from hwnet.verification.script import Script
from hwnet.verification.trace import Outcome
from hwnet.verification.verdict import Check, Counterexample, Target

STREAM_RULES = "keeps the stream rules and its latency, with stalls and resets"

_SECONDS_FOR_A_SHARD = 10
_FEWEST_IN_A_SHARD = 8
_WIDEST_UNSORTED = 1024


class Simulator(NamedTuple):
    name: str
    bench: Bench
    tools: tuple[str, ...]
    speed: float = 1
    """In multiples of Icarus's."""


SIMULATORS = {
    "icarus": Simulator("icarus", icarus.through_cocotb, ("iverilog", "cocotb")),
    "verilator": Simulator("verilator", verilator.simulate, ("verilator",), 200),
}
PLAIN_ICARUS = Simulator("icarus", icarus.plain, ("iverilog",))


class Campaign(NamedTuple):
    manifest: Manifest
    sources: Mapping[str, bytes]
    queries: Sequence[int]
    seed: int = 0
    repeats: int = 0
    """How many queries are asked again, to show state where there should be none.

    A clocked core gets so many resets among them. In one without a clock, each follows an extreme.
    """
    waves: bool = False


class Results(NamedTuple):
    answers: list[int | None]
    """To the first queries."""
    repeated: list[tuple[int, int | None]]
    """Queries that were asked again, with their answers then."""
    last: Outcome


def run_campaign(campaign: Campaign, bench: Bench, seconds_each: float, pool: Executor) -> Results:
    """The shards do not depend on the executor, and so neither do the results."""
    total = len(campaign.queries)
    size = max(_FEWEST_IN_A_SHARD, int(_SECONDS_FOR_A_SHARD / seconds_each))
    count = 1 if campaign.waves else -(-total // size)
    shards = [
        campaign._replace(
            queries=campaign.queries[n * total // count : (n + 1) * total // count],
            seed=campaign.seed + n,
            repeats=campaign.repeats if n == count - 1 else 0,
        )
        for n in range(count)
    ]
    answers: list[int | None] = []
    with progress.task("simulating", total) as update:
        run = partial(run_shard, bench)
        if isinstance(pool, InProcess):
            run = partial(run, update=lambda done: update(len(answers) + done))
        for results in pool.map(run, shards):
            answers += results.answers
            update(len(answers))
            if results.last.violation:
                break
    return results._replace(answers=answers)


def run_shard(bench: Bench, shard: Campaign, update: progress.Update = unwatched) -> Results:
    manifest, queries = shard.manifest, shard.queries
    script = Script(manifest, shard.seed)
    order = list(range(len(queries)))
    if not manifest.clocked and manifest.input_width > _WIDEST_UNSORTED:
        # Icarus pays a port's width for each bit that changes, so like queries go together.
        order.sort(key=lambda at: queries[at].bit_count())
    steps = script.ask([queries[at] for at in order])
    asked, last = [step for _, step in sorted(zip(order, steps, strict=True))], steps[-1]
    if manifest.clocked and shard.repeats:
        script.try_resets(queries, shard.repeats)
    elif shard.repeats:
        extremes = (0, full_mask(manifest.input_width))
        script.ask(
            x for query in queries[: shard.repeats] for end in extremes for x in (end, query)
        )
    job = Job(manifest, shard.sources, script.steps, shard.seed, shard.waves)
    outcome = bench(job, lambda step: update(min(len(queries), step * len(asked) // (last + 1))))
    answers = [outcome.answers[step] for step in takewhile(outcome.answers.__contains__, asked)]
    repeated = [
        (query, answer)
        for step, answer in outcome.answers.items()
        if step > last and (query := script.steps[step].query) is not None
    ]
    return Results(answers, repeated, outcome._replace(answers={}))


def judge_results(
    target: Target, manifest: Manifest, plan: Plan, queries: Sequence[int], results: Results
) -> Findings:
    again, later_answers = zip(*results.repeated, strict=True) if results.repeated else ((), ())
    _, changed = plan.judge(target, again, later_answers)
    checks, counterexample = plan.judge(target, queries, results.answers)
    if manifest.clocked:
        broken = violation_of(target, results.last, plan) or (None if counterexample else changed)
        checks.append(Check(target, STREAM_RULES, len(results.answers), int(bool(broken))))
        return Findings(checks, counterexample or (broken and broken | {"check": STREAM_RULES}))
    if changed and not counterexample:
        name = "answers the same after any other query"
        return Findings([*checks, Check(target, name, len(again), 1)], changed | {"check": name})
    return Findings(checks, counterexample)


def violation_of(target: Target, outcome: Outcome, plan: Plan) -> Counterexample | None:
    if not outcome.violation:
        return None
    return {
        "target": target,
        "check": STREAM_RULES,
        "input": plan.describe(outcome.culprit or 0),
        "expected": "one result for each query",
        "got": outcome.violation,
    }
