"""What a kind of source tells people about its core, for the header, data sheet and page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hwnet.base.ports import QUERY_PORT, RESULT_PORT, Port
from hwnet.base.registers import RegisterMap
from hwnet.base.signature import Signature

_PADDING = {QUERY_PORT: "; padding is ignored", RESULT_PORT: "; padding is 0"}


class Scale(NamedTuple):
    """A field stands for its raw integer times `scale`, plus `offset`. Both are exact decimals."""

    scale: str
    offset: str

    def __str__(self) -> str:
        offset = f" + {self.offset}".replace("+ -", "- ") if self.offset != "0" else ""
        return f"raw * {self.scale}{offset}"


@dataclass(frozen=True)
class Description:
    """Only `remarks`, `legends` and the lines may hold users' text, and every writer quotes it."""

    summary: str
    """One or two sentences. Code stands between backticks."""
    size: str = ""
    """A few words for the command line."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What a port holds, by the port's name."""
    notes: Sequence[str] = ()
    """Sentences above the bit map."""
    remarks: Sequence[str] = ()
    """One for each input field, or none."""
    legends: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a field that is an index, the name of each value."""
    scales: Mapping[str, Scale] = field(default_factory=dict)
    """By the field's name."""
    listing: Sequence[tuple[str, str]] = ()
    """The source's rules, each with its place: "line 3", "rule 3" or "row 3"."""
    properties: Sequence[tuple[str, str]] = ()
    """The source's assumptions and properties, in the same form."""
    annotations: Sequence[tuple[str, str]] = ()
    """What the author remarks on some rules, in the same form."""


def explained(ports: Iterable[Port], signature: Signature, description: Description) -> list[Port]:
    """The ports, each with a meaning."""
    holders = {field.port for field in signature.inputs + signature.outputs}
    return [
        port._replace(
            meaning=description.meanings.get(port.name, "see the bit map")
            + _PADDING.get(port.name, "")
        )
        if port.name in holders and not port.meaning
        else port
        for port in ports
    ]


def explained_registers(registers: RegisterMap) -> list[tuple[str, str, str, str]]:
    """The offsets, the name, the access and the meaning of each."""
    packed = "bits, from bit 0 of the first word"
    meanings = {
        "status": (
            "read",
            "bit 0: BUSY. Bit 1: DONE, from the end of a query until the next starts",
        ),
        "control": ("write", "bit 0: START a query"),
        "load": (
            "write",
            "stores QUERY as the row at the place in bits 30 to 0, or frees the place if bit 31 "
            "is 0. It takes only whole words, and places that exist",
        ),
        "id": ("read", f"{registers.id or 0:#010x}, a hash of the source and the signature"),
        "query": ("write", f"the query's {registers.query_bits:,} {packed}. It keeps its value"),
        "result": ("read", f"the last result's {registers.result_bits:,} {packed}"),
    }
    last = {"query": registers.query_addresses[-1], "result": registers.result_addresses[-1]}
    return [
        (
            " to ".join(f"{x:#04x}" for x in dict.fromkeys([offset, last.get(name, offset)])),
            name.upper(),
            *meanings[name],
        )
        for name, offset in registers.offsets.items()
    ]
