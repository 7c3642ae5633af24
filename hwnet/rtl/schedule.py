"""What users ask of a core, and what architectures and interfaces give one another."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, get_args

from hwnet.base.errors import InputError
from hwnet.base.ports import Pinout, Reset
from hwnet.base.signature import Signature
from hwnet.rtl.cells import Cell, WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.stages import LUTS_PER_STAGE

_MOST = {"stages": 1000, "lanes": 1024, "capacity": 5_000_000, "tid": 64}


@dataclass(frozen=True)
class Schedule:
    arch: str = "comb"
    optimize: bool = True
    stages: int | None = None
    lanes: int | None = None
    loadable: bool = False
    capacity: int | None = None
    tlast: bool = False
    tid: int | None = None
    reset: str = "sync-high"
    bus: str | None = None
    depth: int = LUTS_PER_STAGE
    """Of a pipeline's stages in LUTs, unless their number is given."""
    mhz: float | None = None
    """The clock's rate, from which a clocked program makes its tick."""

    @property
    def pinout(self) -> Pinout:
        """Without the capacity, which the architecture settles."""
        return Pinout(None, bool(self.tlast), self.tid or 0, self.reset)

    def __post_init__(self) -> None:
        for option, most in _MOST.items():
            value = getattr(self, option)
            if value is not None and (type(value) is not int or not 1 <= value <= most):
                raise InputError(
                    f"--{option} must be a whole number from 1 to {most:,}, not {value!r}"
                )
        if self.reset not in get_args(Reset):
            choices = ", ".join(get_args(Reset))
            raise InputError(f"--reset must be one of {choices}, not {self.reset!r}")
        if self.bus not in (None, "axi-lite"):
            raise InputError(f"--bus must be axi-lite, not {self.bus!r}")
        if self.bus and (beside := next(iter(self.pinout.sideband), None)):
            raise InputError(f"--{beside} belongs to a stream, and does not go with --bus")
        if self.capacity and not self.loadable:
            raise InputError("--capacity needs --loadable")
        if self.loadable and (self.lanes or 1).bit_count() != 1:
            raise InputError("with --loadable, --lanes must be a power of two")


class Request(NamedTuple):
    """What an interface gives an architecture. A query is taken where valid meets ready."""

    circuit: Circuit
    fields: list[Cell]
    """A word for each input field."""
    query_valid: Cell
    result_ready: Cell
    reset: Cell
    load_port: Callable[[int], WritePort]
    """The write port for so many places."""
    sideband: Cell | None = None
    """Bits that must come back with the query's result."""

    @property
    def query(self) -> Cell:
        return self.circuit.concat(self.fields)


class Engine(NamedTuple):
    """What an architecture gives an interface.

    `latency` counts rising edges from the one that takes a query to the first that can take its
    result, and `interval` those from one query to the next, both at worst.
    """

    answer: list[Cell]
    """Words that hold the output fields, end to end."""
    query_ready: Cell
    result_valid: Cell
    latency: int
    interval: int
    sideband: Cell | None = None
    image: tuple[int, ...] = ()
    """The words that a loadable core starts with, by address."""
    facts: Mapping[str, Any] = {}
    """Fields of the manifest."""
    depth: int | None = None
    """The LUTs between two registers, where the architecture knows."""


@dataclass(frozen=True)
class Core:
    circuit: Circuit
    interface: str
    signature: Signature
    latency: int
    interval: int
    image: tuple[int, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    depth: int | None = None
    registers: Circuit | None = None
    """Those between the core and a bus, if there is one."""
