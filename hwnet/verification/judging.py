"""The verdict on a whole folder, from those on its files."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from hwnet.base.errors import ToolError
from hwnet.bundle.manifest import MANIFEST
from hwnet.toolchain.survey import versions
from hwnet.verification.effort import QUICK
from hwnet.verification.inspection import Inspection, Judge, OnlyTested, Test
from hwnet.verification.plan import Findings
from hwnet.verification.side_files import mismatch
from hwnet.verification.verdict import Check, Proof, Verification

_FROM_BEST_TO_WORST = ("pass", "tested", "proved", "unknown", "fail", "refuted")


@dataclass
class _Record:
    inspection: Inspection
    passed: str
    failed: str
    findings: list[Findings] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    def compare(self, judge: Judge) -> None:
        if not judge.compare:
            return
        folder = self.inspection.folder
        for name in folder.manifest.names_for(judge.role):
            if not (folder.path / name).is_file():
                self._add(judge, mismatch(judge.role, name, "is there", "a file", "none"))
                return
        self.run(judge, judge.compare)

    def run(self, judge: Judge, test: Test) -> None:
        try:
            for found in test(self.inspection):
                self._add(judge, found)
        except ToolError as error:
            self.reasons.append(str(error))
            self.note(judge, "unknown")

    def note(self, judge: Judge, verdict: str, culprit: str | None = None) -> None:
        names = self.inspection.folder.manifest.names_for(judge.role)
        if judge.role == "source":  # with which the manifest is compared
            names = [*names, MANIFEST]
        for name in [culprit] if culprit else names:
            earlier = self.files.get(name, verdict)
            self.files[name] = max(earlier, verdict, key=_FROM_BEST_TO_WORST.index)

    def _add(self, judge: Judge, found: Findings) -> None:
        self.findings.append(found)
        if found.counterexample:
            self.note(judge, self.failed, found.counterexample.get("file"))
        else:
            self.note(judge, self.passed)

    @property
    def checks(self) -> list[Check]:
        return [check for found in self.findings for check in found.checks]

    @property
    def counterexample(self) -> dict[str, object] | None:
        return next((dict(x.counterexample) for x in self.findings if x.counterexample), None)

    @property
    def reason(self) -> str | None:
        return "; ".join(dict.fromkeys(self.reasons)) or None

    def not_judged(self, judges: list[Judge]) -> list[str]:
        folder, roles = self.inspection.folder, {judge.role for judge in judges}
        foreign = [role for role in folder.manifest.files if role not in roles]
        names = [name for role in foreign for name in folder.manifest.names_for(role)]
        return sorted({*names, *folder.hardware_files()} - self.files.keys())


def verify_folder(inspection: Inspection, all_judges: Iterable[Judge]) -> Verification:
    folder, effort, seed = inspection.folder, inspection.effort, inspection.settings.seed
    judges = [judge for judge in all_judges if judge.role in folder.manifest.files]
    hashes, plan, record = folder.hashes(), inspection.plan, _Record(inspection, "pass", "fail")
    for judge in judges:
        record.compare(judge)
        is_settled = record.counterexample or record.reason
        if judge.test and not (judge.only_if_thorough and (effort is QUICK or is_settled)):
            record.run(judge, judge.test)
    details = {"simulator": inspection.simulator.name, "seed": seed, **plan.details}
    if effort.rates_coverage and not (record.counterexample or record.reason):
        queries = inspection.queries_at(inspection.verilog_seconds)
        tally = inspection.specification.fault_coverage(queries, seed, folder.manifest.optimized)
        if tally:
            share = tally.caught / tally.faults if tally.faults else 1.0
            details["fault_coverage"] = {"share": share, **tally._asdict()}
    return Verification(
        "fail" if record.counterexample else "unknown" if record.reason else "pass",
        record.checks,
        record.counterexample,
        record.reason,
        details,
        hashes,
        record.files,
        record.not_judged(judges),
        versions(chain(inspection.simulator.tools, *(judge.tested_with for judge in judges))),
        quick=effort is QUICK,
    )


def prove_folder(inspection: Inspection, all_judges: Iterable[Judge]) -> Proof:
    folder, record = inspection.folder, _Record(inspection, "tested", "refuted")
    judges = [judge for judge in all_judges if judge.role in folder.manifest.files]
    hashes, proofs, unproved = folder.hashes(), dict[Judge, Proof](), list[str]()
    tools = [tool for judge in judges for tool in judge.proved_with]
    tools += inspection.specification.tools
    for judge in judges:
        if judge.prove and all(proof.verdict != "refuted" for proof in proofs.values()):
            try:
                proofs[judge] = judge.prove(inspection)
                record.note(judge, proofs[judge].verdict)
            except OnlyTested as assumption:
                assert judge.test
                record.run(judge, judge.test)
                unproved.append(str(assumption))
    for judge in judges:
        record.compare(judge)
        is_edited = not set(folder.manifest.names_for(judge.role)).isdisjoint(folder.edited)
        if judge.test and is_edited and not judge.prove and not record.counterexample:
            record.run(judge, judge.test)
            tools += judge.tested_with
    proof = _together(proofs, unproved)
    if record.counterexample and proof.verdict != "refuted":
        method, counterexample = "a comparison with the source", record.counterexample
        proof = Proof("refuted", method, counterexample=counterexample, properties=proof.properties)
    elif record.reason and proof:
        proof = Proof("unknown", proof.method, reason=record.reason, properties=proof.properties)
    proof = replace(proof, hashes=hashes, files=record.files, tools=versions(tools))
    return replace(proof, not_judged=record.not_judged(judges))


def _together(proofs: dict[Judge, Proof], unproved: list[str]) -> Proof:
    worst = max(proofs.values(), key=lambda proof: _FROM_BEST_TO_WORST.index(proof.verdict))
    cores = {judge.title: proof for judge, proof in proofs.items() if not judge.is_model}
    if not worst:
        return replace(worst, properties=worst.properties or next(iter(cores.values())).properties)
    claims = [x for x in worst.claims if all(x in proof.claims for proof in cores.values())]
    if len(cores) > 1:
        claims.append(f"all of this holds for the {' and for the '.join(cores)}")
    assumptions = dict.fromkeys(chain(*(proof.assumptions for proof in proofs.values()), unproved))
    return replace(worst, claims=claims, assumptions=list(assumptions))
