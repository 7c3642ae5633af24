"""Simulating a core, as it is on disk, against the source."""

from collections.abc import Iterator

from hwnet.base.errors import ToolError
from hwnet.verification import bus
from hwnet.verification.campaign import Campaign, judge_results, run_campaign
from hwnet.verification.inspection import Inspection
from hwnet.verification.load_port import check_load_port
from hwnet.verification.plan import Findings
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.steps.simulation import simulate_steps
from hwnet.verification.subject import Subject
from hwnet.verification.verdict import Check

# The shares of the budget for queries that are asked again, for the load port and for a bus.
_FOR_REPEATS, _FOR_LOADING, _FOR_A_BUS = 0.02, 0.1, 0.1
_MOST_REPEATS = 1024


def simulate_core(language: str, inspection: Inspection) -> Iterator[Findings]:
    folder, plan, seed = inspection.folder, inspection.plan, inspection.settings.seed
    subject = Subject(folder, language)
    if wrong := subject.wrong_port():
        yield Findings([Check(language, wrong["check"], 0, 1)], wrong)
        return
    manifest, waves = subject.manifest, False
    bench, seconds_each = subject.bench, subject.seconds_each
    if language == "verilog":  # the choice of a simulator, and waveforms, are for it alone
        bench, seconds_each = inspection.simulator.bench, inspection.verilog_seconds
        waves = inspection.waves
    if isinstance(plan, TracePlan):
        count = inspection.vectors or inspection.effort.stretches
        yield simulate_steps(subject, plan, bench, count, seed, waves)
        return
    affordable = inspection.effort.most / seconds_each
    repeats = max(1, min(_MOST_REPEATS, int(_FOR_REPEATS * affordable)))
    queries = inspection.queries_at(seconds_each)
    campaign = Campaign(manifest, subject.sources, queries, seed, repeats, waves)
    results = run_campaign(campaign, bench, seconds_each, inspection.pool)
    if results.last.waves:
        folder.write(folder.waves, results.last.waves)
    yield judge_results(language, manifest, plan, queries, results)
    if manifest.capacity:
        count = min(4 * _MOST_REPEATS, int(_FOR_LOADING * affordable))
        yield check_load_port(subject, plan, bench, count, seed)
    if folder.manifest.bus:
        count = bus.affordable_queries(subject, _FOR_A_BUS * affordable)
        yield bus.check_bus(subject, inspection.specification, plan, bench, count, seed)
    if not manifest.clocked and (state := subject.core.state()):
        raise ToolError(f"the core should keep no state, but {state}")
