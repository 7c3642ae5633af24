"""The ports through which a core talks, a module for each way. Each wraps any architecture."""

from collections.abc import Callable
from typing import Protocol

from hwnet.base.ports import Pinout
from hwnet.base.signature import Signature
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.interfaces.axi_stream import AxiStream
from hwnet.rtl.interfaces.wires import Wires
from hwnet.rtl.schedule import Engine, Request


class Interface(Protocol):
    """Making one declares the circuit's inputs."""

    signature: Signature
    """The netlist's fields, in this interface's ports."""
    request: Request

    def connect(self, engine: Engine) -> None:
        """Declare and drive the circuit's outputs."""


INTERFACES: dict[str, Callable[[Circuit, Netlist, Pinout], Interface]] = {
    "wires": Wires,
    "axi-stream": AxiStream,
}
