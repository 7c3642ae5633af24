"""Simulating a clocked program's core along traces, with stalls and resets."""

import random
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.names import counted
from hwnet.bundle.manifest import Manifest
from hwnet.verification.benches.job import Bench, Job
from hwnet.verification.plan import Findings
from hwnet.verification.script import Step, buses
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.steps.specification import Run
from hwnet.verification.steps.waveform import Mark, Waveform
from hwnet.verification.subject import Subject
from hwnet.verification.trace import Outcome
from hwnet.verification.verdict import Check, Counterexample

EQUALS = "equals the source in every cycle, with stalls and resets"

_CYCLES_FOR_A_STRETCH = 30
_MOST_CYCLES_TO_CONFIRM = 500_000
_STEPS_AFTER_A_RESET = 3
_CYCLES_SHOWN = 6


class _Mismatch(NamedTuple):
    mark: Mark
    counterexample: Counterexample


def simulate_steps(
    subject: Subject, plan: TracePlan, bench: Bench, count: int, seed: int, waves: bool = False
) -> Findings:
    """The time that it takes goes with `count`, for which the plan was drawn."""
    manifest, specification, target = subject.manifest, plan.specification, subject.language
    period = specification.cycles_per_step(manifest) or 1
    speed = min(1, subject.speed)
    text = b"\n".join(subject.sources.values()).decode("latin-1")
    counters = set(re.findall(r"(?m)^\s*(?:reg\s*\[.*?\]|signal|(?=\w+ = Signal))\s*(\w+)", text))
    spare = int(count * _CYCLES_FOR_A_STRETCH * speed)
    waveform = Waveform(manifest, specification.asynchronous, spare, counters, seed)
    for run in _with_resets(plan.runs, count, random.Random(seed)):
        waveform.play(run)
    if not waveform.steps_taken:
        raise ToolError(f"a step is too long to simulate, and the {subject.title} has no divider")
    wrong = _first_mismatch(subject, plan, bench, waveform, waves)
    if wrong and wrong.mark.has_skipped:
        # It must not be the bench's own doing, as it could be if a counter was rewritten.
        run = _first_steps(wrong.mark.run, wrong.mark.steps + 1)
        wrong.counterexample["skipped"] = "the bench set counters forward, in place of waiting"
        if sum(stretch.steps for stretch in run) * period <= _MOST_CYCLES_TO_CONFIRM * speed:
            waited = Waveform(manifest, specification.asynchronous, 2**63, (), seed)
            waited.play(run)
            wrong = _first_mismatch(subject, plan, bench, waited, waves) or wrong
    checks = [Check(target, EQUALS, waveform.steps_taken, int(bool(wrong)))]
    if wrong:
        return Findings(checks, wrong.counterexample)
    manners = {True: "waited for", False: "skipped to", None: "not reached"}
    plan.timers[target] = {x: manners[waveform.ends.get(x)] for x in specification.timers}
    if specification.timers:
        name = f"reaches the end of {len(waveform.ends)} of "
        name += counted(len(specification.timers), "timer")
        if skipped := sum(not has_waited for has_waited in waveform.ends.values()):
            name += f", {skipped} only by setting counters forward"
        checks.append(Check(target, name, waveform.steps_taken, 0))
    return Findings(checks, None)


def _with_resets(runs: Sequence[Run], count: int, rng: random.Random) -> Iterator[Run]:
    """A reset parts each two. What it fails to clear must be set before it, and show after it."""
    setting: dict[int, Run] = {}
    for run in runs:
        short = sum(1 for _ in takewhile(lambda stretch: stretch.steps == 1, run))
        yield from (_first_steps(run, rng.randint(1, short + 1)), run)
        for length, stretch in enumerate(run, 1):
            for register, value in enumerate(stretch.after):
                if value and (register not in setting or length < len(setting[register])):
                    setting[register] = run[:length]
    for _ in range(min(len(runs), 1 + count // (1 + sum(map(len, setting.values()))))):
        for run in setting.values():
            yield from (run, _first_steps(rng.choice(runs), _STEPS_AFTER_A_RESET))


def _first_steps(run: Run, steps: int) -> Run:
    kept = []
    for stretch in run:
        if (count := min(steps, stretch.steps)) > 0:
            moving = zip(stretch.before, stretch.strides, strict=True)
            after = tuple(value + count * stride for value, stride in moving)
            kept.append(stretch._replace(steps=count, after=after))
        steps -= stretch.steps
    return kept


def _first_mismatch(
    subject: Subject, plan: TracePlan, bench: Bench, waveform: Waveform, waves: bool
) -> _Mismatch | None:
    steps, marks = list(waveform.script()), waveform.marks
    job = Job(subject.manifest, subject.sources, steps, 0, waves, _changes, waveform.skips)
    with progress.task("simulating", len(steps)) as update:
        outcome = bench(job, update)
    if outcome.waves:
        subject.folder.write(subject.folder.waves, outcome.waves)
    starts, got = [mark.cycle for mark in marks], None
    for cycle in sorted({*starts, *outcome.answers}):
        got, mark = outcome.answers.get(cycle, got), marks[bisect_right(starts, cycle) - 1]
        if starts[0] <= cycle <= waveform.now and got != mark.answer:
            shown = plan.specification.shown_answer
            found: Counterexample = {"target": subject.language, "check": EQUALS}
            found |= plan.shown_run(mark.run, _steps_by(cycle, mark, marks, subject.manifest))
            found |= {"expected": shown(mark.answer), "got": None if got is None else shown(got)}
            found |= {"cycle": cycle, "last_edges": _last_edges(subject.manifest, steps, cycle)}
            return _Mismatch(mark, found)
    return None


def _steps_by(cycle: int, mark: Mark, marks: Sequence[Mark], manifest: Manifest) -> int:
    """Inside a stretch the steps come at an even pace, up to the next mark."""
    following = marks[min(marks.index(mark) + 1, len(marks) - 1)]
    if following.steps <= mark.steps + 1 or following.has_skipped:
        return mark.steps
    return mark.steps + (cycle - mark.cycle) // (manifest.cycles_per_step or 1)


def _changes(manifest: Manifest, steps: Sequence[Step], lines: Iterable[str]) -> Outcome:
    """The outputs by the cycles in which they changed."""
    (_, bus), changes = buses(manifest), dict[int, int | None]()
    for _, cycle, _, _, has_changed, response in map(str.split, lines):
        if has_changed != "0":
            changes[int(cycle)] = None
            with suppress(ValueError):
                changes[int(cycle)] = bus.gather(int(response, 16)) if has_changed == "1" else None
    return Outcome(changes)


def _last_edges(manifest: Manifest, steps: Sequence[Step], cycle: int) -> dict[str, list[int]]:
    """The pins before a mismatch, since a trace shows neither stalls nor resets."""
    (bus, _), words = buses(manifest), list[int]()
    for step in steps:
        words += [step.stimulus] * min(step.cycles, max(0, cycle), _CYCLES_SHOWN)
        cycle -= step.cycles
    return {x.name: [bus.value(word, x.name) for word in words[-_CYCLES_SHOWN:]] for x in bus.ports}
