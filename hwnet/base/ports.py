"""The ports that follow from a signature. The compiler declares them, and the verifier checks."""

import hashlib
import json
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from hwnet.base.identifiers import port_names
from hwnet.base.registers import WORD_BITS, WORD_BYTES, RegisterMap
from hwnet.base.signature import Field, Signature

Direction = Literal["input", "output"]

Reset = Literal["sync-high", "sync-low", "async-high", "async-low"]

QUERY_PORT, RESULT_PORT, FLAG_PORT = "s_axis_tdata", "m_axis_tdata", "m_axis_tuser"
WRITE_PORT, READ_PORT = "s_axil_wdata", "s_axil_rdata"


class Port(NamedTuple):
    """`meaning` is empty where the fields in the port say it."""

    name: str
    direction: Direction
    width: int
    meaning: str = ""


class Pinout(NamedTuple):
    """The choices that add ports to a clocked core, or change one."""

    capacity: int | None = None
    tlast: bool = False
    tid: int = 0
    reset: str = "sync-high"
    id: int | None = None
    """The value of a bus's ID register."""
    has_divider: bool = False
    """Whether a clocked program takes its steps by itself."""

    @property
    def reset_port(self) -> str:
        return "rst_n" if self.reset.endswith("low") else "rst"

    @property
    def resets_at_once(self) -> bool:
        return self.reset.startswith("async")

    @property
    def sideband(self) -> dict[str, int]:
        """The width of each signal that travels beside a query, by its name after `s_axis_`."""
        return {
            name: width for name, width in (("tlast", int(self.tlast)), ("tid", self.tid)) if width
        }


def wire_ports(signature: Signature, pinout: Pinout | None = None) -> list[Port]:
    return [*_holding(signature.inputs, "input"), *_holding(signature.outputs, "output")]


def step_ports(signature: Signature, pinout: Pinout) -> list[Port]:
    step = Port("step", "input", 1, "a rising edge takes one step while this is 1")
    return [
        *_clock_and_reset(pinout, "clears the outputs, and goes back before step 0"),
        *([] if pinout.has_divider else [step]),
        *wire_ports(signature),
    ]


def names_beside_steps(wanted: Iterable[str]) -> list[str]:
    """The ports of a clocked program's fields. No option changes them.

    >>> names_beside_steps(["start", "step", "Clk"])
    ['start', 'step_2', 'Clk_2']
    """
    own = ["clk", "rst", "rst_n", "step"]
    return port_names([*own, *wanted])[len(own) :]


def stream_ports(signature: Signature, pinout: Pinout) -> list[Port]:
    """In the order of the module's list, on which a connection by position relies."""

    def padded(port: Port) -> Port:
        is_data = port.name in (QUERY_PORT, RESULT_PORT)
        return port._replace(width=-(-port.width // 8) * 8) if is_data else port

    sideband = pinout.sideband.items()
    return [
        *_clock_and_reset(pinout, "drops the queries under way"),
        *map(padded, _holding(signature.inputs, "input")),
        *(
            Port(f"s_axis_{name}", "input", width, "travels with the query")
            for name, width in sideband
        ),
        Port("s_axis_tvalid", "input", 1, "a query is offered"),
        Port("m_axis_tready", "input", 1, "the receiver takes the result"),
        *(load_ports(pinout.capacity, signature.input_width) if pinout.capacity else []),
        Port("s_axis_tready", "output", 1, "the core takes the query"),
        *map(padded, _holding(signature.outputs, "output")),
        *(
            Port(f"m_axis_{name}", "output", width, "that of the result's query")
            for name, width in sideband
        ),
        Port("m_axis_tvalid", "output", 1, "a result is offered"),
    ]


def register_map(signature: Signature, pinout: Pinout) -> RegisterMap:
    widths = signature.input_width, signature.output_width
    return RegisterMap(*widths, bool(pinout.capacity), pinout.id)


def core_id(source: bytes, signature: Signature) -> int:
    """From 1 to 2**31 - 1: an integer of VHDL, and not what a bus without a device reads."""
    sides = (signature.inputs, signature.outputs)
    fields = json.dumps([[[field.name, str(field.type)] for field in side] for side in sides])
    # Git may change the line endings of a folder's source.
    digest = hashlib.sha256(fields.encode() + source.replace(b"\r\n", b"\n")).digest()
    return int.from_bytes(digest, "big") % (2**31 - 1) + 1


def bus_ports(signature: Signature, pinout: Pinout) -> list[Port]:
    address = register_map(signature, pinout).address_width
    return [
        *_clock_and_reset(pinout, "drops a query under way, and clears all registers"),
        Port("s_axil_awaddr", "input", address, "in bytes; the two lowest bits are ignored"),
        Port("s_axil_awprot", "input", 3, "ignored"),
        Port("s_axil_awvalid", "input", 1, "a write's address is offered"),
        Port(WRITE_PORT, "input", WORD_BITS, "the word to write"),
        Port("s_axil_wstrb", "input", WORD_BYTES, "its bytes that count"),
        Port("s_axil_wvalid", "input", 1, "a write's data is offered"),
        Port("s_axil_bready", "input", 1, "the master takes a write's response"),
        Port("s_axil_araddr", "input", address, "in bytes; the two lowest bits are ignored"),
        Port("s_axil_arprot", "input", 3, "ignored"),
        Port("s_axil_arvalid", "input", 1, "a read's address is offered"),
        Port("s_axil_rready", "input", 1, "the master takes the word that was read"),
        Port("s_axil_awready", "output", 1, "the address is taken, once the data is there too"),
        Port("s_axil_wready", "output", 1, "the data is taken, in the same cycle"),
        Port("s_axil_bresp", "output", 2, "OKAY, or SLVERR for a write that is refused"),
        Port("s_axil_bvalid", "output", 1, "a write's response is offered"),
        Port("s_axil_arready", "output", 1, "the read's address is taken"),
        Port(READ_PORT, "output", WORD_BITS, "the word that was read"),
        Port("s_axil_rresp", "output", 2, "always OKAY"),
        Port("s_axil_rvalid", "output", 1, "that word is offered"),
    ]


PORTS: dict[str, Callable[[Signature, Pinout], list[Port]]] = {
    "wires": wire_ports,
    "steps": step_ports,
    "axi-stream": stream_ports,
    "axi-lite": bus_ports,
}
"""By interface. The verifier reads this too, so it is kept apart from the logic behind them."""


def load_ports(capacity: int, attributes: int) -> list[Port]:
    return [
        Port("load_enable", "input", 1, "write a word in this cycle"),
        Port("load_address", "input", address_width(capacity), f"0 to {capacity - 1}"),
        Port("load_data", "input", attributes + 1, "a line of a memory image"),
    ]


def address_width(places: int) -> int:
    return max(1, (places - 1).bit_length())


def _clock_and_reset(pinout: Pinout, effect: str) -> list[Port]:
    timing, level = pinout.reset.split("-")
    return [
        Port("clk", "input", 1, "everything happens on its rising edge"),
        Port(pinout.reset_port, "input", 1, f"{timing}hronous, active {level}; {effect}"),
    ]


def _holding(fields: Iterable[Field], direction: Direction) -> list[Port]:
    widths = {field.port: field.lsb + field.width for field in fields}
    return [Port(name, direction, width) for name, width in widths.items()]
