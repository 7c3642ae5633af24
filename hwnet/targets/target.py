"""What a target is, and what its functions are given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hwnet.backends.constants import Constants
from hwnet.base.description import Description
from hwnet.bundle.manifest import Manifest
from hwnet.bundle.vectors import queries_for, trace_for, vector_count
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.schedule import Core
from hwnet.verification.effort import logic_bytes
from hwnet.verification.inspection import Inspection, Judge
from hwnet.verification.plan import Findings
from hwnet.verification.side_files import compare_text
from hwnet.verification.specification import Specification


class Outline(NamedTuple):
    """As much of a build as decides the names of its files."""

    name: str
    core: Core
    emit: Sequence[str]
    source_suffix: str
    netlist: Netlist


@dataclass(frozen=True)
class Product:
    """All that the compiler made of a source."""

    manifest: Manifest
    description: Description
    core: Core
    verilog: Mapping[str, bytes]
    """Written early, since a clock target is met by placing it."""
    netlist: Netlist
    specification: Specification
    stored_source: bytes

    @cached_property
    def bench_queries(self) -> list[int]:
        if self.manifest.stepped:
            return trace_for(self.specification, self.manifest.input_width)
        count = vector_count(self.manifest, sum(map(logic_bytes, self.verilog.values())))
        return queries_for(self.specification, self.manifest.input_width, count)


@dataclass(frozen=True, kw_only=True)
class Target(Judge):
    names: Callable[[Outline], str | list[str] | None]
    """Its entry in the manifest's `files`, or None in a build that lacks it."""
    write: Callable[[Product], Mapping[str, str | bytes]]
    on_request: bool = False
    """Whether it is written only if `--emit` names its role."""


Texts = Callable[[Manifest, Description], Mapping[str, str]]
"""Files that follow from these two alone, so that a judge can write them anew."""


def compare_texts(role: str, texts: Texts, inspection: Inspection) -> Iterator[Findings]:
    for name, fresh in texts(inspection.folder.manifest, inspection.description).items():
        yield compare_text(role, name, fresh, inspection)


def constants_of(manifest: Manifest, description: Description) -> Constants:
    registers = manifest.register_map if manifest.bus else None
    return Constants(manifest.top, manifest.signature, description, registers)
