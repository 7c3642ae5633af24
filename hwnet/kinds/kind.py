"""What hwnet needs to know of a kind of source. Nothing else asks what kind it has.

Merely reading a file loads every kind, so a kind imports its compiler and its checks only in the
methods that use them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from hwnet.base.description import Description
from hwnet.base.errors import InputError
from hwnet.base.files import PathLike
from hwnet.kinds.reading import DEFAULTS, Reading

if TYPE_CHECKING:
    from hwnet.bundle.manifest import Manifest
    from hwnet.netlist.netlist import Netlist
    from hwnet.page.part import Part
    from hwnet.reasoning.subject import Subject
    from hwnet.verification.proof.limits import Deadline
    from hwnet.verification.specification import Specification

Source = TypeVar("Source")
Writer = Callable[[Source], bytes]
"""Gives the bytes of a file, the same each time."""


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


def extras_among(**options: bool) -> tuple[str, ...]:
    return tuple(name for name, wanted in options.items() if wanted)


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


class Kind(Protocol[Source]):
    """A kind inherits from this class, and needs to give only what has no default."""

    name: str
    """In the manifest, and in `KINDS`."""
    noun: str
    """In messages, such as "a classifier"."""
    source_type: type[Source]
    suffixes: tuple[str, ...]
    """Those of the files that it reads."""
    writers: Mapping[str, Writer[Source]]
    """By suffix."""
    pair_writers: Mapping[str, Writer[Source]] = {}
    """Those that `--write-pairs` chooses."""
    networks: tuple[str, ...] = ()
    """What `--network` may choose."""
    extras: tuple[str, ...] = ()
    run_flags: tuple[str, ...] | None = None
    """If `hwnet run` takes the inputs of counterexamples, what it needs to read a stored source."""

    def claims(self, suffix: str, reading: Reading) -> bool:
        """Whether the file is for its `read`. A later kind in `KINDS` is asked first."""
        return suffix in self.suffixes

    def read(self, path: PathLike, reading: Reading) -> object:
        """A user's file. Where kinds of one folder share a format, it may hold either."""

    def stored(self, source: Source) -> tuple[str, bytes]:
        """The suffix and the bytes of its copy in a build folder."""
        suffix, writer = next(iter(self.writers.items()))
        return suffix, writer(source)

    def restored(self, path: PathLike) -> object:
        """The source of which that file is the copy."""
        return self.read(path, DEFAULTS)

    def converted(self, source: Source, suffix: str, reduce: bool, budget: int | None) -> object:
        """What `convert` writes of it to a file with this suffix, perhaps as another kind."""
        if reduce:
            raise InputError(f"--reduce is not for {self.noun}")
        return source

    def counts(self, source: Source) -> Mapping[str, int]:
        """Its size, as `convert` reports it."""
        return {}

    def is_clocked(self, source: Source) -> bool:
        """Whether it has a state, and so a timing of its own."""
        return False

    def admit(self, source: Source, origin: PathLike | None, deadline: Deadline) -> None:
        """Raise if no new build is to be made of this source, which came from `origin`."""
        return

    def compile(self, source: Source, options: Options) -> Compilation:
        """The front end. The options have been checked against `networks` and `extras`."""

    def specification(self, source: Source, extras: Sequence[str]) -> Specification:
        """The stimuli and claims."""

    def facts(self, source: Source) -> Mapping[str, object]:
        """The manifest's fields that follow from the source alone. Each verdict checks them."""
        return {}

    def subject(self, source: Source) -> Subject:
        """What `run`, `check` and `diff` ask."""
        raise InputError(f"`run`, `check` and `diff` do not take {self.noun}")

    def describe(self, source: Source, manifest: Manifest) -> Description:
        return Description(f"A core for {self.noun}.")

    def page(self, source: Source, netlist: Netlist, manifest: Manifest) -> Part:
        from hwnet.page.part import Part

        return Part()

    def quick_networks(self, source: Source) -> tuple[str, ...]:
        """Those that a sweep may try without being asked."""
        return self.networks
