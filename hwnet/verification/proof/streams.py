"""Claims that together show a clocked core right on every run, however long.

An invariant here is a set of flip-flops with fixed values; all others may hold anything. It is
found by trial and then checked like the rest, so a wrong guess can only make a claim fail.
"""

from collections.abc import Mapping
from typing import NamedTuple

from hwnet.base import progress
from hwnet.base.ports import QUERY_PORT
from hwnet.bundle.manifest import Manifest
from hwnet.verification.proof.claims import Claim, Transfer
from hwnet.verification.proof.graph import FALSE, TRUE, Word, constant
from hwnet.verification.proof.limits import Inconclusive
from hwnet.verification.proof.machine import Machine, State

Invariant = Mapping[int, int]


class _Seen(NamedTuple):
    """The ports in one cycle, and the next state. `result` is the answer, sideband and padding."""

    ready: int
    valid: int
    result: Word
    state: State


class StreamArgument:
    """`claims` are the stream rules. If they hold, each result is `transfer` of its query."""

    def __init__(self, machine: Machine, manifest: Manifest) -> None:
        self.machine, self.graph, self.manifest = machine, machine.graph, manifest
        self.claims: list[Claim] = []
        self.tdata = self.graph.variables(machine.width(QUERY_PORT))
        self.x = self.tdata[: manifest.input_width]
        beside = manifest.pinout.sideband
        self.sideband = {f"s_axis_{name}": self.graph.variables(beside[name]) for name in beside}
        if not manifest.latency:
            raise Inconclusive("the manifest gives a clocked core a latency of 0")
        self.after_reset = self._step(machine.any_state({}), rst=TRUE).state
        result = self._pipeline() if manifest.interval == 1 else self._one_at_a_time()
        sent = [bit for word in self.sideband.values() for bit in word]
        answer, rest = result[: manifest.output_width], result[manifest.output_width :]
        if sent:
            self._same(
                "tlast and tid are those of the result's query", TRUE, sent, rest[: len(sent)]
            )
        padding = rest[len(sent) :]
        self._never("the output's padding is 0", self.graph.any(padding))
        self._during_a_reset()
        self.transfer = Transfer(self.x, answer)

    def _during_a_reset(self) -> None:
        state, (offered, taken) = self.machine.any_state({}), self.graph.variables(2)
        running, reset = (
            self._step(state, self.tdata, rst=level, s_axis_tvalid=offered, m_axis_tready=taken)
            for level in (FALSE, TRUE)
        )
        statement = "a reset makes no result"
        self._never(statement, reset.valid, running.valid ^ 1)
        self._same(statement, reset.valid, reset.result, running.result)
        if self.manifest.pinout.resets_at_once:
            self._never("a reset withdraws a result at once", reset.valid)
        # Manifests that name no reset are of cores that may be ready during one.
        if self.manifest.reset:
            self._never("s_axis_tready is 0 during a reset", reset.ready)

    def _one_at_a_time(self) -> Word:
        """Idle, then busy for at most the latency, then holding the result, then idle again."""
        idle = self._kept(_constants(self.after_reset), s_axis_tvalid=FALSE)
        start = self.machine.any_state(idle)
        waiting = self._step(start)
        self._never("an idle core is ready", waiting.ready ^ 1)
        self._never("an idle core shows no result", waiting.valid)

        state = self._step(start, self.tdata, s_axis_tvalid=TRUE).state
        shown: list[tuple[int, State]] = []
        valid = FALSE
        with progress.task("unrolling", self.manifest.latency) as update:
            for cycle in range(1, self.manifest.latency + 1):
                seen = self._before_delivery(state)
                self._never("a busy core takes no query", seen.ready)
                if seen.valid != FALSE:
                    shown.append((seen.valid, state))
                valid, state = seen.valid, seen.state
                update(cycle)
        self._never("the result comes within the latency", valid ^ 1)

        holding = self._kept(self._when_holding(idle, shown), m_axis_tready=FALSE)
        for is_shown, reached in shown:
            self._never(
                "a core keeps its state while a result waits",
                is_shown,
                self._breaks(holding, reached),
            )
        # The reached state adds nothing to the proof, but its counterexamples name their query.
        for _, reached in shown[-1:]:
            self._holds([holding.get(index, bit) for index, bit in enumerate(reached)], idle)
        self._holds(self.machine.any_state(holding), idle)
        return seen.result

    def _before_delivery(self, state: State) -> _Seen:
        """The receiver does as it likes, but for taking a result. That case is `_holds`."""
        seen = self._step(state)
        if seen.valid == FALSE:
            return seen
        (takes,) = self.graph.variables(1)
        limited = self._step(state, m_axis_tready=self.graph.and_(takes, seen.valid ^ 1))
        statement = "m_axis_tvalid changes only at a clock edge"
        self._never(statement, self.graph.xor(seen.valid, limited.valid))
        return limited

    def _when_holding(self, idle: Invariant, shown: list[tuple[int, State]]) -> Invariant:
        """A guess: the controller's flip-flops, and any others that are constant by then."""
        if len(shown) < 2:
            return _constants(shown[0][1]) if shown else {}
        state = [idle.get(index, FALSE) for index in range(len(self.after_reset))]
        zeros = constant(0, len(self.tdata))
        for cycle in range(self.manifest.latency):
            state = self._step(
                state, zeros, s_axis_tvalid=int(not cycle), m_axis_tready=FALSE
            ).state
        return {index: bit for index, bit in _constants(state).items() if index in idle}

    def _holds(self, state: State, idle: Invariant) -> None:
        seen, stalled = self._step(state), self._step(state, m_axis_tready=FALSE)
        later, taken = self._step(stalled.state), self._step(state, m_axis_tready=TRUE)
        self._never("m_axis_tvalid holds until the result is taken", seen.valid ^ 1)
        self._never("a core with a result takes no query", seen.ready)
        for other in (self._step(state), later):
            self._same("a result is stable until it is taken", TRUE, seen.result, other.result)
        self._never("the core is idle once its result is taken", self._breaks(idle, taken.state))

    def _pipeline(self) -> Word:
        """A stall only repeats a cycle, and without stalls the core is a delay line."""
        moving = self._kept(_constants(self.after_reset), m_axis_tready=TRUE)
        start = self.machine.any_state(moving)
        seen = self._step(start)
        self._never("the core is ready unless it was stalled", seen.ready ^ 1)
        # With `valid` fixed, most of the claims come down to equal literals.
        if self.graph.is_variable(seen.valid) and (flip_flop := seen.valid & ~1) in start:
            for value in (FALSE, TRUE):
                self._stalls([value if bit == flip_flop else bit for bit in start])
        else:
            self._stalls(start)

        state = self.after_reset
        for _ in range(self.manifest.latency):
            _, valid, _, state = self._step(state, m_axis_tready=TRUE)
            self._never("no result follows a reset", valid)
        for offered in (FALSE, TRUE):
            state = self._step(start, self.tdata, s_axis_tvalid=offered, m_axis_tready=TRUE).state
            for _ in range(self.manifest.latency):
                _, valid, result, state = self._step(state, m_axis_tready=TRUE)
            self._never("each query gives one result, after the latency", valid ^ offered)
        return result

    def _stalls(self, state: State) -> None:
        (offered,) = self.graph.variables(1)
        taken, refused = (
            self._step(state, self.tdata, s_axis_tvalid=offered, m_axis_tready=takes)
            for takes in (TRUE, FALSE)
        )
        valid, any_inputs = taken.valid, self._step(state)
        statement = "a result changes only at a clock edge"
        self._same(statement, TRUE, [valid, *taken.result], [any_inputs.valid, *any_inputs.result])
        self._same(
            "m_axis_tready is ignored without a result", valid ^ 1, taken.state, refused.state
        )

        waiting = self._step(refused.state)
        self._never("a stalled core takes no query", valid, waiting.ready)
        self._never("m_axis_tvalid holds until the result is taken", valid, waiting.valid ^ 1)
        self._same("a result is stable until it is taken", valid, taken.result, waiting.result)
        for takes, expected in ((FALSE, refused.state), (TRUE, taken.state)):
            following = self._step(refused.state, m_axis_tready=takes).state
            self._same("a stall loses nothing that is under way", valid, following, expected)

    def _kept(self, guess: Invariant, **inputs: int) -> Invariant:
        """The largest part of the guess that a cycle with these inputs is plainly seen to keep."""
        while True:
            state = self._step(self.machine.any_state(guess), None, **inputs).state
            kept = {index: bit for index, bit in guess.items() if state[index] == bit}
            if len(kept) == len(guess):
                return kept
            guess = kept

    def _step(self, state: State, tdata: Word | None = None, **controls: int) -> _Seen:
        inputs = {name: [bit] for name, bit in ({"rst": FALSE} | controls).items()}
        outputs, state = self.machine.step(
            state, inputs | ({QUERY_PORT: tdata, **self.sideband} if tdata else {})
        )
        result = self.machine.answer(outputs) + self.machine.sideband(outputs)
        result += self.machine.padding(outputs)
        return _Seen(outputs["s_axis_tready"][0], outputs["m_axis_tvalid"][0], result, state)

    def _breaks(self, invariant: Invariant, state: State) -> int:
        return self.graph.any(state[index] ^ bit for index, bit in invariant.items())

    def _same(self, statement: str, condition: int, first: Word, second: Word) -> None:
        if condition != FALSE:
            self._never(statement, condition, self.graph.unequal(first, second))

    def _never(self, statement: str, *violation: int) -> None:
        self.claims.append(Claim(statement, violation, self.x))


def _constants(state: State) -> Invariant:
    return {index: bit for index, bit in enumerate(state) if bit <= TRUE}
