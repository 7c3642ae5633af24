"""Proving a synthesised netlist: the core equals the source, and the netlist equals the core."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from msgspec import structs

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.signature import runs
from hwnet.toolchain.programs import TimeLimitError
from hwnet.toolchain.yosys import YOSYS
from hwnet.verification import reading
from hwnet.verification.inspection import Inspection
from hwnet.verification.plan import Settings
from hwnet.verification.proof.claims import Failure, Transfer, miter_claims
from hwnet.verification.proof.correspondence import Correspondence, Side
from hwnet.verification.proof.export import Wanted, export
from hwnet.verification.proof.graph import FALSE, TRUE, Word, constant
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.sweeping import sat_sweep
from hwnet.verification.prove import prove_core, prove_subject
from hwnet.verification.replay import replay, replay_bus, replay_steps
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.subject import Subject
from hwnet.verification.synthesised.cells import flattened
from hwnet.verification.verdict import Counterexample, Proof

_METHOD = "a comparison of the netlist with the core"
_MOVED = (
    "the netlist's flip-flops are not those of the core: synthesis may have retimed or recoded "
    "them, so turn that off, or the netlist is of another build"
)


class _Flattened(reading.Reading):
    """Yosys wrote it, of a netlist that was checked."""

    is_plain = True

    def doubt(self) -> None:
        return None


def prove_netlist(name: str, text: str, inspection: Inspection) -> Proof:
    try:
        YOSYS.require()  # its first start does not count against the time limit
        proof = _verdict(_subject(name, text, inspection), inspection)
    except TimeLimitError:
        return Proof("unknown", _METHOD, reason=str(inspection.deadline.error))
    except ToolError as error:
        return Proof("unknown", _METHOD, reason=str(error))
    if proof.counterexample:
        return replace(proof, counterexample={**proof.counterexample, "file": name})
    return proof


def _subject(name: str, text: str, inspection: Inspection) -> Subject:
    manifest, subject = inspection.folder.manifest, Subject(inspection.folder, "verilog")
    modules = [manifest.top, *(PurePosixPath(x).stem for x in manifest.names_for("verilog"))]
    with progress.task("reading the netlist"):
        plain = flattened(name, text, manifest.top, modules, inspection.deadline.remaining())
    subject.sources = {"flattened.v": plain}
    subject.whole = subject.core = _Flattened(subject.sources, manifest.top)
    return subject


def _verdict(netlist: Subject, inspection: Inspection) -> Proof:
    manifest = inspection.folder.manifest
    if wrong := netlist.whole.wrong_port(manifest.ports):
        return Proof("refuted", "a reading of the ports", counterexample=dict(wrong))
    core = prove_core("verilog", inspection)
    reason = f"the netlist is compared with the folder's Verilog, whose verdict is {core.verdict}"
    if core:
        comparison = _Comparison(netlist, inspection)
        if comparison.is_equal():
            claim = "the netlist's outputs are always those of the core"
            start = ["flip-flops power up with their first values"] if manifest.clocked else []
            proof = replace(core, method=f"{core.method}, then {_METHOD}")
            return replace(
                proof, claims=[*core.claims, claim], assumptions=core.assumptions + start
            )
        if found := comparison.counterexample():
            return Proof(
                "refuted", f"{_METHOD}, then a replay on Icarus", counterexample=dict(found)
            )
        reason = _MOVED if manifest.clocked else "it may differ from the core"
    elif core.reason:
        reason += f": {core.reason}"
    if not manifest.bus:  # or synthesis has merged the core with it
        # The core's own argument can refute what no single query shows, such as a lost result.
        direct = prove_subject(netlist, inspection)
        if direct.counterexample or not manifest.clocked:
            return direct
    return Proof("unknown", _METHOD, reason=reason)


class _Comparison:
    def __init__(self, netlist: Subject, inspection: Inspection) -> None:
        self.netlist, self.inspection = netlist, inspection
        self.manifest, self.prover = (
            netlist.folder.manifest,
            Prover(inspection.pool, inspection.deadline),
        )
        self.machines = self._machine(netlist.folder.verilog), self._machine(netlist.sources)

    def _machine(self, verilog: Mapping[str, bytes]) -> Machine:
        whole, prover = structs.replace(self.manifest, core=None), self.prover
        exported = export(verilog, Wanted(whole), prover.deadline.remaining())
        if any(cell["type"] != "$dff" for cell in exported.cells.values()):
            raise Inconclusive("the core has a memory, and only netlists of flip-flops are proved")
        return Machine(exported, whole, prover.graph, prover.deadline, may_load=True)

    def _inputs(self, free: bool) -> dict[str, Word]:
        """Free or 0. A machine takes any reset as `rst`."""
        return {
            "rst" if self.manifest.clocked and name == self.manifest.pinout.reset_port else name: (
                self.prover.graph.variables(width) if free else constant(0, width)
            )
            for name, direction, width, _ in self.manifest.ports
            if direction == "input"
        }

    def is_equal(self) -> bool:
        inputs, deadline = self._inputs(free=True), self.prover.deadline
        first, second = (Side.from_power_up(machine, inputs) for machine in self.machines)
        core, netlist = Correspondence(self.prover.graph, first, second, deadline).outputs()
        return not self.prover.check(miter_claims(Transfer([], netlist), core))

    def counterexample(self) -> Counterexample | None:
        specification = self.inspection.specification
        plan = specification.plan(Settings())
        if self.manifest.bus:
            return replay_bus(self.netlist, specification, plan, None)
        if isinstance(plan, TracePlan):
            return replay_steps(self.netlist, plan, ())
        failure = self._other_answer()
        return replay(self.netlist, plan, failure.query) if failure else None

    def _other_answer(self) -> Failure | None:
        """A query to which they answer differently, if it is the first after power-up."""
        graph, manifest = self.prover.graph, self.manifest
        x, inputs = graph.variables(manifest.input_width), self._inputs(free=False)
        for run in runs(manifest.signature.inputs):
            inputs[run.port][run.lsb : run.lsb + run.width] = x[run.start : run.start + run.width]
        answers = []
        for machine in self.machines:
            state = machine.first_state()
            for cycle in range(manifest.latency + 1):
                offer = {"s_axis_tvalid": [FALSE if cycle else TRUE]} if manifest.clocked else {}
                outputs, state = machine.step(state, inputs | offer)
            answers.append(machine.answer(outputs))
        right, answer = answers
        answer = sat_sweep(graph, answer, right, self.prover.deadline)
        return self.prover.check(miter_claims(Transfer(x, answer), right))
