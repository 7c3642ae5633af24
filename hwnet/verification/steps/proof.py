"""A clocked program's core against a model of every cycle, which is made of the source's step."""

from collections.abc import Mapping

from hwnet.base import bits
from hwnet.base.signature import runs
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.claims import Claim, Failure
from hwnet.verification.proof.correspondence import Correspondence, Side
from hwnet.verification.proof.graph import FALSE, TRUE, Graph, Word
from hwnet.verification.proof.machine import Machine
from hwnet.verification.proof.prover import Prover
from hwnet.verification.steps.specification import STAYS_IN_RANGE, StepSpecification

_FOLLOWS = "from a reset on, the outputs are always the source's after the last step"

Ports = Mapping[str, Word]


def prove_steps(
    machine: Machine, manifest: Manifest, specification: StepSpecification, prover: Prover
) -> tuple[Failure | None, list[int]]:
    """With a failure come the queries on which registers were seen to part."""
    graph, model = prover.graph, _Model(prover.graph, manifest, specification)
    prover.methods.append("induction over corresponding registers")
    prover.statements[0] = _FOLLOWS
    if model.cycles and manifest.clock:
        rate = f"{manifest.clock.mhz:g} MHz"
        prover.statements.append(f"a step takes {model.cycles:,} cycles, which is a tick at {rate}")
    if model.late:
        prover.statements.append("each async input is sampled as it was two edges earlier")
    prover.assumptions.append(f"the core has been reset{' for two cycles' if model.late else ''}")

    # Any state, one edge that fills half of each synchroniser, and then an edge of the reset.
    model_start, core_start = graph.variables(model.width), machine.any_state({})
    for ports in (model.any_ports(), {**model.any_ports(), "rst": [TRUE]}):
        model_start = model.cycle(model_start, ports)[1]
        core_start = machine.step(core_start, ports).state

    ports, state, core_state = (
        model.any_ports(),
        graph.variables(model.width),
        machine.any_state({}),
    )
    (right, following), cycle = model.cycle(state, ports), machine.step(core_state, ports)
    in_range, query = model.in_range(state), model.sampled(state, ports)
    bounded = (model.in_range(model_start) ^ 1,), (in_range, model.in_range(following) ^ 1)
    if failure := prover.check([Claim(STAYS_IN_RANGE, violation, query) for violation in bounded]):
        return failure, []
    correspondence = Correspondence(
        graph,
        Side(state, model_start, following, right),
        Side(core_state, core_start, cycle.state, machine.answer(cycle.outputs)),
        prover.deadline,
        in_range,
        query,
    )
    pairs = list(zip(*correspondence.outputs(), strict=True))
    given = correspondence.invariant
    failure = prover.check([Claim(_FOLLOWS, (given, graph.xor(*pair)), []) for pair in pairs])
    return failure, correspondence.witnesses


class _Model:
    """Its state is both stages of the synchronisers, the divider, the outputs and the registers."""

    def __init__(self, graph: Graph, manifest: Manifest, specification: StepSpecification) -> None:
        self._graph, self._manifest, self._specification = graph, manifest, specification
        self.cycles = specification.cycles_per_step(manifest)
        self.late = list(bits.members(specification.asynchronous))
        self._last = (self.cycles or 1) - 1
        self._widths = [len(self.late), len(self.late), self._last.bit_length()]
        self._widths += [manifest.output_width, *specification.widths]
        self.width = sum(self._widths)

    def any_ports(self) -> dict[str, Word]:
        """A machine takes any reset as `rst`, active high."""
        return {
            "rst" if name == "rst_n" else name: self._graph.variables(width)
            for name, direction, width, _ in self._manifest.ports
            if direction == "input"
        }

    def sampled(self, state: Word, ports: Ports) -> Word:
        query = self._pins(ports)
        for place, bit in zip(self.late, self._words(state)[1], strict=True):
            query[place] = bit
        return query

    def in_range(self, state: Word) -> int:
        graph, (_, _, divider, _, *registers) = self._graph, self._words(state)
        has_passed = graph.at_least(divider, self._last + 1)
        return graph.and_(has_passed ^ 1, self._specification.in_range(graph, registers))

    def cycle(self, state: Word, ports: Ports) -> tuple[Word, Word]:
        """The outputs before a rising edge, and the state after it."""
        graph, (first_stage, _, divider, shown, *registers) = self._graph, self._words(state)
        (reset,), pins = ports["rst"], self._pins(ports)
        step = graph.equals(divider, self._last) if self.cycles else ports["step"][0]
        answer, following = self._specification.step(graph, self.sampled(state, ports), registers)
        counted = graph.add(divider, [TRUE])[: len(divider)]
        after = graph.select_word(step, [FALSE] * len(divider), counted)
        for new, old in zip([answer, *following], [shown, *registers], strict=True):
            after += graph.select_word(step, new, old)
        if self._manifest.pinout.resets_at_once:
            shown = [graph.and_(reset ^ 1, bit) for bit in shown]
        synchronisers = [pins[place] for place in self.late] + first_stage
        return shown, synchronisers + [graph.and_(reset ^ 1, bit) for bit in after]

    def _pins(self, ports: Ports) -> Word:
        found = runs(self._manifest.signature.inputs)
        return [bit for run in found for bit in ports[run.port][run.lsb : run.lsb + run.width]]

    def _words(self, state: Word) -> list[Word]:
        remaining = iter(state)
        return [[next(remaining) for _ in range(width)] for width in self._widths]
