"""From a core to a verdict: export, claims, their decision, and the replay of a failure."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from hwnet.base import progress
from hwnet.base.errors import ToolError
from hwnet.base.signature import runs
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.programs import TimeLimitError
from hwnet.toolchain.yosys import YOSYS
from hwnet.verification.effort import QUICK, THOROUGH
from hwnet.verification.inspection import Inspection
from hwnet.verification.load_port import first_image
from hwnet.verification.plan import Settings
from hwnet.verification.proof import loading
from hwnet.verification.proof.bus import KEEPS_THE_MAP, bus_claims
from hwnet.verification.proof.claims import Failure, Transfer
from hwnet.verification.proof.export import Wanted, export
from hwnet.verification.proof.graph import Word
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.prover import Prover
from hwnet.verification.proof.search import run_from_reset
from hwnet.verification.proof.streams import StreamArgument
from hwnet.verification.replay import replay, replay_bus, replay_run, replay_steps, replay_writes
from hwnet.verification.specification import Specification
from hwnet.verification.steps.plan import TracePlan
from hwnet.verification.steps.proof import prove_steps
from hwnet.verification.steps.specification import StepSpecification
from hwnet.verification.subject import Subject
from hwnet.verification.verdict import Counterexample, Proof

_SECONDS_TO_SEARCH = 60
_RESET = "the core has been reset"
_CAREFUL_WRITES = "words are written to places that exist, between queries"


def prove_core(language: str, inspection: Inspection) -> Proof:
    return prove_subject(Subject(inspection.folder, language), inspection)


def prove_subject(subject: Subject, inspection: Inspection) -> Proof:
    try:
        YOSYS.require()  # its first start does not count against the time limit
    except ToolError as error:
        return Proof("unknown", "none", reason=str(error))
    prover = Prover(inspection.pool, inspection.deadline, hints=inspection.hints)
    proof = _Attempt(subject, inspection.specification, prover).verdict()
    for entry in prover.properties:
        # What holds of the source is known of a core only once that equals it.
        if entry["verdict"] == "proved" and not proof:
            entry["verdict"] = "unknown"
    return replace(proof, properties=prover.properties)


class _Attempt:
    def __init__(self, subject: Subject, specification: Specification, prover: Prover) -> None:
        self.subject, self.manifest = subject, subject.manifest
        self.specification, self.prover = specification, prover
        self._searchable: Machine | None = None
        self._suspects: list[int] = []

    @property
    def method(self) -> str:
        return ", then ".join(dict.fromkeys(self.prover.methods)) or "none"

    def verdict(self) -> Proof:
        prover, reading = self.prover, self.subject.whole
        with progress.task(f"checking the {self.subject.title}"):
            if wrong := self.subject.wrong_port():
                return Proof("refuted", "a reading of the ports", counterexample=dict(wrong))
            doubt = reading.doubt()
        if doubt:
            return self._refuted(None, doubt)
        try:
            if breach := self.specification.breach_in_time(prover):
                return Proof("refuted", self.method, counterexample=dict(breach))
            verilog = reading.for_yosys(prover.deadline.remaining())
            failure = self._first_failure(verilog) or self._failure_of_the_bus(verilog)
        except TimeLimitError:
            return Proof("unknown", self.method, reason=str(prover.deadline.error))
        except ToolError as error:
            return self._refuted(None, str(error))
        if failure:
            doubt = f"could not show that {failure.statement}"
            if self.subject.language != "verilog":
                doubt += f", in the {self.subject.title}"
            return self._refuted(failure, doubt)
        statements = list(dict.fromkeys(prover.statements))
        proof = Proof("proved", self.method, statements, prover.assumptions + reading.assumptions)
        if reading.is_plain:
            return proof
        # A proof knows only 0 and 1, and what hwnet does not write itself may let an X through.
        return self._refuted(None, "the proof holds for 0 and 1", otherwise=proof)

    def _machine(self, verilog: Mapping[str, bytes], manifest: Manifest, words: bool) -> Machine:
        deadline = self.prover.deadline
        with progress.task(f"reading the {self.subject.title}"):
            wanted = Wanted(manifest, words, self.subject.spelled)
            exported = export(verilog, wanted, deadline.remaining())
        return Machine(exported, manifest, self.prover.graph, deadline)

    def _failure_of_the_bus(self, verilog: Mapping[str, bytes]) -> Failure | None:
        manifest, prover = self.subject.folder.manifest, self.prover
        if not manifest.bus:
            return None
        prover.methods.append("induction against a model of the registers")
        prover.assumptions[:] = [
            x for x in prover.assumptions if x not in (_RESET, _CAREFUL_WRITES)
        ]
        prover.assumptions.insert(0, _RESET)
        return prover.check(bus_claims(self._machine(verilog, manifest, False), manifest))

    def _first_failure(self, verilog: Mapping[str, bytes]) -> Failure | None:
        manifest, prover = self.manifest, self.prover
        machine = self._machine(verilog, manifest, self.specification.wants_words)
        prover.words, prover.cycles = machine.words, machine.cycles
        if isinstance(self.specification, StepSpecification):
            failure, self._suspects = prove_steps(machine, manifest, self.specification, prover)
            return failure
        if manifest.clocked:
            return self._clocked(machine)
        x = prover.graph.variables(manifest.input_width)
        inputs: dict[str, Word] = {}
        for run in runs(manifest.signature.inputs):
            inputs.setdefault(run.port, []).extend(x[run.start : run.start + run.width])
        answer = machine.answer(machine.step([], inputs).outputs)
        return self.specification.prove(prover, Transfer(x, answer))

    def _clocked(self, machine: Machine) -> Failure | None:
        prover, port = self.prover, None
        prover.methods.append("induction over the stream's states, with the latency unrolled")
        prover.assumptions.append(_RESET)
        if self.manifest.capacity and len(machine.stored) <= loading.MOST_FLIP_FLOPS:
            port = loading.LoadPort(machine, self.manifest, first_image(self.subject.folder))
            if failure := port.prove_writes(prover):
                return failure
            prover.assumptions.append(_CAREFUL_WRITES)
        if port and port.can_free_contents:
            port.free_contents()
        elif self.manifest.capacity:
            port = None
            prover.assumptions.append("the core has its first contents; it is too large for more")

        stream = StreamArgument(machine, self.manifest)
        if failure := prover.check(stream.claims):
            self._searchable = Machine(machine.core, self.manifest, prover.graph, prover.deadline)
            return failure
        if port is None:
            return self.specification.prove(prover, stream.transfer)
        failure = self.specification.prove(prover, port.with_first_contents(stream.transfer))
        return failure or port.prove_any_contents(prover, stream.transfer)

    def _refuted(
        self, failure: Failure | None, doubt: str, otherwise: Proof | None = None
    ) -> Proof:
        """Only what a simulator confirms. An inductive claim can fail where no run leads."""
        simulator = self.subject.simulator
        try:
            counterexample = next(filter(None, (run() for run in self._replays(failure))), None)
        except ToolError as error:
            return Proof("unknown", self.method, reason=f"{doubt}; a replay failed: {error}")
        if counterexample:
            self.prover.methods.append(f"a replay on {simulator}")
            reason = None if failure or otherwise else doubt
            return Proof("refuted", self.method, counterexample=dict(counterexample), reason=reason)
        reason = f"{doubt}; {simulator} showed no fault"
        if failure and self.subject.sources.keys() & self.subject.folder.edited:
            reason += (
                ". The core was edited, and may be right in a way that the proof cannot follow"
            )
        return otherwise or Proof("unknown", self.method, reason=reason)

    def _replays(self, failure: Failure | None) -> Iterator[Callable[[], Counterexample | None]]:
        subject, plan = self.subject, self.specification.plan(Settings())
        if isinstance(plan, TracePlan):
            for effort in (QUICK, THOROUGH) if failure else (QUICK,):
                yield partial(replay_steps, subject, plan, self._suspects, effort)
            return
        statement, query = failure or (None, None)
        if statement == KEEPS_THE_MAP:
            yield partial(replay_bus, subject, self.specification, plan, query)
            return
        if statement in (loading.WRITES_ONE_PLACE, loading.STARTS_AS_IMAGE):
            yield partial(replay_writes, subject, plan, query)
            query = None
        yield partial(replay, subject, plan, query)
        if self.manifest.capacity:
            yield partial(replay_writes, subject, plan, None)
        if subject.folder.manifest.bus:
            yield partial(replay_bus, subject, self.specification, plan, None)
        if self._searchable:
            seconds = min(_SECONDS_TO_SEARCH, self.prover.deadline.remaining())
            if steps := run_from_reset(self._searchable, self.manifest, Deadline.after(seconds)):
                self.prover.methods.append("a search from reset")
                yield partial(replay_run, subject, plan, steps)
