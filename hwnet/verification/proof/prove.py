"""From a build folder to a verdict: export, claims, their decision, and the replay of a failure."""

from contextlib import suppress
from typing import Any

from hwnet import progress
from hwnet.bundle.folder import BuildFolder
from hwnet.dendritic.classifier import Classifier
from hwnet.errors import ToolError
from hwnet.fca.context import Context
from hwnet.formats import Source
from hwnet.toolchain.executor import Executor
from hwnet.toolchain.programs import TimeLimitError
from hwnet.toolchain.yosys import YOSYS
from hwnet.verification.proof.claims import ANSWER_IS_RIGHT, Failure, Impossible, Transfer
from hwnet.verification.proof.classifier_claims import classifier_claims
from hwnet.verification.proof.closure_claims import context_claims, rule_claims
from hwnet.verification.proof.export import export
from hwnet.verification.proof.graph import Graph
from hwnet.verification.proof.limits import Deadline, Inconclusive
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.normal_form import compare_with_rows
from hwnet.verification.proof.products import Undecided
from hwnet.verification.proof.replay import replay
from hwnet.verification.proof.sat import first_failure
from hwnet.verification.proof.streams import StreamArgument
from hwnet.verification.proof.thresholds import in_levels
from hwnet.verification.verdict import Proof


def prove_folder(folder: BuildFolder, seconds: float, pool: Executor) -> Proof:
    attempt = _Attempt(folder, pool)
    try:
        YOSYS.require()  # its first start does not count against the time limit
        try:
            failure = attempt.run(Deadline.after(seconds))
        except TimeLimitError:
            raise Deadline.after(seconds).error from None
        except Inconclusive as error:
            return attempt.refuted(None, str(error))
    except ToolError as error:
        return Proof("unknown", attempt.method, reason=str(error))
    if failure:
        return attempt.refuted(failure.query, f"could not show that {failure.statement}")
    return Proof("proved", attempt.method, list(attempt.statements), _assumptions(folder))


class _Attempt:
    def __init__(self, folder: BuildFolder, pool: Executor) -> None:
        self.source: Source = folder.source
        self.folder, self.pool, self.graph = folder, pool, Graph()
        self.statements = {ANSWER_IS_RIGHT: None}
        self._methods: list[str] = []

    @property
    def method(self) -> str:
        return ", then ".join(self._methods) or "none"

    def run(self, deadline: Deadline) -> Failure | None:
        manifest, graph = self.folder.manifest, self.graph
        with progress.task("reading the Verilog"):
            core = export(
                self.folder.verilog, manifest.top, deadline.remaining(), bool(manifest.bits)
            )
        machine = Machine(core, manifest, graph, deadline)
        if not manifest.clocked:
            x = graph.variables(manifest.input_width)
            outputs = machine.step([], x=x).outputs
            data, (flag,) = (outputs[name] for name in manifest.output_names)
            return self._compare(machine, Transfer(x, data, flag), deadline)
        self._methods.append("induction over the stream's states, with the latency unrolled")
        stream = StreamArgument(machine, manifest)
        self.statements |= dict.fromkeys(claim.statement for claim in stream.claims)
        failure = first_failure(graph, stream.claims, self.pool, deadline)
        return failure or self._compare(machine, stream.transfer, deadline)

    def _compare(self, machine: Machine, transfer: Transfer, deadline: Deadline) -> Failure | None:
        if isinstance(self.source, Context):
            with suppress(Undecided):
                failure = compare_with_rows(self.graph, transfer, self.source, deadline)
                self._methods.append("sums of products")
                return failure
        self._methods.append("SAT")
        source, graph = self.source, self.graph
        lemmas: list[Impossible] = []
        if isinstance(source, Classifier):
            if machine.words:
                x, outputs = transfer.x, [*transfer.data, transfer.flag]
                codes = [x[low : low + source.bits] for low in range(0, len(x), source.bits)]
                outputs, lemmas = in_levels(graph, codes + machine.words, outputs, deadline)
                transfer = Transfer(x, outputs[:-1], outputs[-1])
            claims = classifier_claims(graph, transfer, source, deadline)
        elif isinstance(source, Context):
            claims = context_claims(graph, transfer, source)
        else:
            claims = rule_claims(graph, transfer, source)
        return first_failure(graph, claims, self.pool, deadline, lemmas)

    def refuted(self, query: int | None, doubt: str) -> Proof:
        """Only what Icarus confirms. An inductive claim can fail in a state that no run reaches."""
        counterexample: dict[str, Any] | None = None
        try:
            counterexample, outcome = replay(self.folder, query), "Icarus showed no fault"
        except ToolError as error:
            outcome = f"a replay was not possible: {error}"
        if counterexample:
            self._methods.append("a replay on Icarus")
            return Proof("refuted", self.method, counterexample=counterexample)
        return Proof("unknown", self.method, reason=f"{doubt}, but {outcome}")


def _assumptions(folder: BuildFolder) -> list[str]:
    reset = ["the core has been reset"] if folder.manifest.clocked else []
    idle = ["the load port is idle, so the core has its first contents"]
    return reset + idle * bool(folder.manifest.capacity)
