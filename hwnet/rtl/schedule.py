"""What users ask of a core, and what they get."""

from dataclasses import dataclass

from hwnet.errors import InputError
from hwnet.rtl.circuit import Circuit

ARCHITECTURES = ("comb", "tied", "pipelined", "scan", "recurrent")

_MOST = {"stages": 1000, "lanes": 1024, "capacity": 5_000_000}


@dataclass(frozen=True)
class Schedule:
    arch: str = "comb"
    optimize: bool = True
    stages: int | None = None
    lanes: int | None = None
    loadable: bool = False
    capacity: int | None = None

    def __post_init__(self) -> None:
        if self.arch not in ARCHITECTURES:
            raise InputError(f"--arch must be one of {', '.join(ARCHITECTURES)}, not {self.arch!r}")
        for option, most in _MOST.items():
            value = getattr(self, option)
            if value is not None and (type(value) is not int or not 1 <= value <= most):
                raise InputError(
                    f"--{option} must be a whole number from 1 to {most:,}, not {value!r}"
                )
        needs = (
            (self.stages, self.arch == "pipelined", "--stages needs --arch pipelined"),
            (self.lanes, self.arch == "scan", "--lanes needs --arch scan"),
            (self.loadable, self.arch in ("scan", "tied"), "--loadable needs --arch scan or tied"),
            (self.capacity, self.loadable, "--capacity needs --loadable"),
            (
                self.loadable,
                (self.lanes or 1).bit_count() == 1,
                "with --loadable, --lanes must be a power of two",
            ),
        )
        for given, satisfied, message in needs:
            if given and not satisfied:
                raise InputError(message)


@dataclass(frozen=True)
class Core:
    """`latency` counts rising edges from the one that takes a query to the first that can take its
    result, and `interval` those from one query to the next, both at worst."""

    circuit: Circuit
    latency: int
    interval: int
    image: tuple[int, ...] = ()
    """The words that a loadable core starts with, by address."""
