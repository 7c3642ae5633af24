"""What hwnet needs to know of a kind of source. Nothing else asks what kind it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.bundle.manifest import Manifest
from hwnet.netlist.netlist import Netlist
from hwnet.page.part import Part
from hwnet.reasoning.subject import Subject
from hwnet.verification.proof.limits import Deadline
from hwnet.verification.specification import Specification


@dataclass(frozen=True)
class Options:
    """What a build asks of a front end."""

    network: str = "auto"
    optimize: bool = True
    budget: int | None = None
    loadable: bool = False
    extras: tuple[str, ...] = ()
    """Further outputs, each named as its option of `build`."""
    emit: tuple[str, ...] = ()
    """Further languages. A front end need not look at them."""


@dataclass(frozen=True)
class Candidate:
    """A network that `auto` weighed. `cost` is its wires once it is written out without a loop."""

    network: str
    neurons: int | None = None
    wires: int | None = None
    passes: int | None = None
    cost: int | None = None
    refused: str | None = None


@dataclass(frozen=True)
class Compilation:
    netlist: Netlist
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Optional fields of the manifest that depend on the network."""
    candidates: Sequence[Candidate] = ()


class Kind(Protocol):
    """A kind inherits from this class, and needs to give only what has no default."""

    name: str
    """In the manifest, and in `KINDS`."""
    noun: str
    """In messages, such as "a classifier"."""
    source_type: type
    suffixes: tuple[str, ...] = ()
    """Those of the files that only its own `read` knows."""
    networks: tuple[str, ...] = ()
    """What `--network` may choose."""
    extras: tuple[str, ...] = ()
    run_flags: tuple[str, ...] | None = None
    """If `hwnet run` takes the inputs of counterexamples, what it needs to read a stored source."""

    def admit(self, source: Any, origin: PathLike | None, deadline: Deadline) -> None:
        """Raise if no new build is to be made of this source, which came from `origin`."""
        return

    def compile(self, source: Any, options: Options) -> Compilation:
        """The front end. The options have been checked against `networks` and `extras`."""

    def specification(self, source: Any, extras: Sequence[str]) -> Specification:
        """The stimuli and claims."""

    def facts(self, source: Any) -> Mapping[str, object]:
        """The manifest's fields that follow from the source alone. Each verdict checks them."""
        return {}

    def subject(self, source: Any) -> Subject:
        """What `run`, `check` and `diff` ask."""
        raise InputError(f"`run`, `check` and `diff` do not take {self.noun}")

    def stored(self, source: Any) -> tuple[str, bytes]:
        """A suffix and reproducible bytes, from which `read` gives the same source."""

    def read(self, path: PathLike, encoding: str = "utf-8") -> Any:
        """A stored source, or a file with one of `suffixes`."""

    def describe(self, source: Any, manifest: Manifest) -> Description:
        return Description(f"A core for {self.noun}.")

    def page(self, source: Any, netlist: Netlist, manifest: Manifest) -> Part:
        return Part()

    def quick_networks(self, source: Any) -> tuple[str, ...]:
        """Those that a sweep may try without being asked."""
        return self.networks
