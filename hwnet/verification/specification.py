"""What a source means, as far as `verify` and `prove` need to know it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from hwnet.base.errors import InputError
from hwnet.base.signature import Field
from hwnet.verification.onnx.fields import Slot, transfer_of
from hwnet.verification.plan import Plan, Settings, Tally
from hwnet.verification.proof.claims import Failure, Transfer
from hwnet.verification.proof.prover import Prover
from hwnet.verification.reference import Reference
from hwnet.verification.verdict import Counterexample


class Specification(ABC):
    """Written from the source's definition, with no code of the compiler.

    A field's `port` is the one that holds it in a core without a clock. A field that names none
    has a port of its own name.
    """

    inputs: Sequence[Field]
    outputs: Sequence[Field]
    flag: int | None = None
    """The index of the output that a stream carries beside its data."""
    seconds_each = 0.0
    """What an answer costs, by definition and in ONNX, beyond the handling of its bits."""
    tools: tuple[str, ...] = ()
    """The packages on which its own proofs rest, beside the SAT solver."""
    wants_words = False
    """Whether `prove` is to fill `Prover.words`, which slows the export."""

    @abstractmethod
    def answers(self, queries: Sequence[int]) -> list[int]: ...

    @abstractmethod
    def examples(self, rng: random.Random) -> Iterator[int]:
        """Telling queries without end, for the test bench that goes with a core."""

    @abstractmethod
    def plan(self, settings: Settings) -> Plan: ...

    @abstractmethod
    def prove(self, prover: Prover, transfer: Transfer) -> Failure | None:
        """None means that the transfer is the source's function."""

    def tensors(self) -> tuple[list[Slot], list[Slot]]:
        """The inputs and the outputs of the ONNX file."""
        return [*map(Slot.of, self.inputs)], [*map(Slot.of, self.outputs)]

    def prove_onnx(self, prover: Prover, content: bytes) -> Failure | None:
        transfer, fits = transfer_of(content, prover, *self.tensors())
        return self.prove(prover, transfer) or prover.check(fits)

    def write_reference(self, model: Reference) -> None:
        """Say what the source means, and assert its properties."""
        raise InputError("--emit sby has no reference model for this kind of source")

    def reference(self) -> Reference:
        self.write_reference(model := Reference(self.inputs, self.outputs))
        return model

    def breach_in_time(self, prover: Prover) -> Counterexample | None:
        """A trace that breaks a property of the source. None means that all such ones hold."""
        return None

    def fault_coverage(self, queries: Sequence[int], seed: int, optimized: bool) -> Tally | None:
        """Of the single wrong weights that change the function, those that the queries catch."""
        return None
