"""A bounded search for a real run from reset that breaks a stream rule or changes an answer.

An inductive claim can fail in a state that no run reaches. A run that is found here is replayed on
Icarus, so nothing rests on this module but the chance to refute.
"""

from typing import NamedTuple

from hwnet.base.bits import full_mask
from hwnet.base.ports import QUERY_PORT
from hwnet.bundle.manifest import Manifest
from hwnet.toolchain.executor import InProcess
from hwnet.toolchain.programs import TimeLimitError
from hwnet.verification.proof.claims import Claim
from hwnet.verification.proof.graph import FALSE, TRUE, Word, constant
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.proof.machine import Machine, State
from hwnet.verification.proof.sat import first_failure
from hwnet.verification.script import ALWAYS_STALLS, NEVER_STALLS, Script, Step

_MOST_GATES = 1_500_000
_SPARE_CYCLES = 24
_SIDEBAND = ("s_axis_tlast", "s_axis_tid")


class _Inputs(NamedTuple):
    reset: int
    offered: int
    takes: int
    data: Word


class _Seen(NamedTuple):
    ready: int
    valid: int
    result: Word
    state: State


def run_from_reset(machine: Machine, manifest: Manifest, deadline: Deadline) -> list[Step] | None:
    graph, width = machine.graph, machine.width(QUERY_PORT)
    stored = sum(len(memory.first_words) * len(memory.data) for memory in machine.memories)
    affordable = _MOST_GATES // (len(machine.core.logic.gates) + 3 * stored + 4 * width)
    machine.reads_any_address = True
    try:
        resetting = _Inputs(TRUE, FALSE, FALSE, constant(0, width))
        state = _step(machine, machine.first_state(), resetting).state
        monitor = _Monitor(machine, manifest, state)
        claims: list[Claim] = []
        chosen: Word = []
        for _ in range(min(affordable, 3 * manifest.latency + _SPARE_CYCLES)):
            reset, offered, takes, *data = variables = graph.variables(3 + width)
            chosen = chosen + variables
            inputs = _Inputs(reset, offered, takes, data)
            seen = _step(machine, state, inputs)
            claims.append(Claim("", monitor.broken(inputs, seen), chosen))
            state = seen.state
        failure = first_failure(graph, claims, InProcess(), deadline)
    except TimeLimitError:
        return None
    return _as_steps(manifest, failure.query, width, len(claims)) if failure else None


def _step(machine: Machine, state: State, inputs: _Inputs) -> _Seen:
    controls = {"rst": inputs.reset, "s_axis_tvalid": inputs.offered, "m_axis_tready": inputs.takes}
    ports = {name: [bit] for name, bit in controls.items()} | {QUERY_PORT: inputs.data}
    ports |= {
        name: constant(0, machine.width(name)) for name in _SIDEBAND if name in machine.core.inputs
    }
    outputs, state = machine.step(state, ports)
    result = machine.answer(outputs) + machine.padding(outputs)
    return _Seen(outputs["s_axis_tready"][0], outputs["m_axis_tvalid"][0], result, state)


def _as_steps(manifest: Manifest, chosen: int, width: int, cycles: int) -> list[Step]:
    script = Script(manifest, 0)
    for cycle in range(cycles):
        inputs = chosen >> cycle * (3 + width)
        data, takes = inputs >> 3 & full_mask(width), NEVER_STALLS if inputs & 4 else ALWAYS_STALLS
        query = data & full_mask(manifest.input_width) if inputs & 2 else None
        script.cycle(
            query, takes, rst=inputs & 1, **dict.fromkeys(_SIDEBAND, 0), **{QUERY_PORT: data}
        )
    return script.steps


class _Monitor:
    """The stream rules as logic. One query, `x`, must always get the result that it gets alone."""

    def __init__(self, machine: Machine, manifest: Manifest, state: State) -> None:
        self.graph, self.manifest = machine.graph, manifest
        self.x = self.graph.variables(manifest.input_width)
        self.expected = self._alone(machine, state)
        places = manifest.latency + 1 if manifest.interval == 1 else 2
        self.waiting, self.is_x = constant(0, places), constant(0, places)
        """A queue of the queries under way, the oldest first."""
        self.silent = constant(0, manifest.latency)
        self.refused = constant(0, manifest.interval + 2)
        """Whether there was no result, or no ready, in each of so many cycles up to now."""
        self.held, self.held_result = FALSE, self.expected
        self.pending, self.pending_data = FALSE, constant(0, machine.width(QUERY_PORT))
        self.legal = TRUE

    def _alone(self, machine: Machine, state: State) -> Word:
        data = self.x + constant(0, machine.width(QUERY_PORT) - len(self.x))
        for cycle in range(self.manifest.latency + 1):
            _, _, result, state = _step(machine, state, _Inputs(FALSE, int(not cycle), FALSE, data))
        answer = result[: self.manifest.output_width]
        return answer + constant(0, len(result) - len(answer))

    def broken(self, inputs: _Inputs, seen: _Seen) -> tuple[int, int]:
        graph, running = self.graph, inputs.reset ^ 1
        and_, some = graph.and_, self.waiting[0]
        withdrawn = graph.or_(inputs.offered ^ 1, graph.unequal(inputs.data, self.pending_data))
        self.legal = and_(self.legal, graph.all([self.pending, running, withdrawn]) ^ 1)
        self.silent = self._counted(self.silent, graph.all([running, some, seen.valid ^ 1]))
        self.pending = graph.all([running, inputs.offered, seen.ready ^ 1])
        self.refused = self._counted(self.refused, and_(self.pending, some ^ 1))
        changed = graph.or_(seen.valid ^ 1, graph.unequal(seen.result, self.held_result))
        faults = [
            and_(seen.valid, some ^ 1),
            graph.all([seen.valid, self.is_x[0], graph.unequal(seen.result, self.expected)]),
            graph.all([running, self.held, changed]),
            and_(inputs.reset, seen.ready) if self.manifest.reset else FALSE,
            self.silent[-1],
            self.refused[-1],
        ]
        self.held = graph.all([running, seen.valid, inputs.takes ^ 1])
        self.held_result = seen.result
        self.pending_data = inputs.data
        self._move_queue(inputs, seen)
        return self.legal, graph.any(faults)

    def _counted(self, flags: Word, again: int) -> Word:
        return [self.graph.and_(again, earlier) for earlier in [TRUE, *flags[:-1]]]

    def _move_queue(self, inputs: _Inputs, seen: _Seen) -> None:
        graph = self.graph
        leaves = graph.and_(seen.valid, inputs.takes)
        enters = graph.and_(inputs.offered, seen.ready)
        waiting = graph.select_word(leaves, [*self.waiting[1:], FALSE], self.waiting)
        is_x = graph.select_word(leaves, [*self.is_x[1:], FALSE], self.is_x)
        matches = graph.unequal(inputs.data[: len(self.x)], self.x) ^ 1
        for place, before in enumerate([TRUE, *waiting[:-1]]):
            lands = graph.all([enters, before, waiting[place] ^ 1])
            self.waiting[place] = graph.and_(inputs.reset ^ 1, graph.or_(waiting[place], lands))
            marked = graph.or_(is_x[place], graph.and_(lands, matches))
            self.is_x[place] = graph.and_(inputs.reset ^ 1, marked)
