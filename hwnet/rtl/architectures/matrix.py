"""The tied matrix of `tied` and `scan`, and the port and the image through which it is loaded.

A word of an image holds an object's attributes, and above them a 1. A word of 0 is a free place.
"""

import numpy as np

from hwnet import bits
from hwnet.errors import InputError, LimitError
from hwnet.netlist.netlist import Netlist
from hwnet.rtl.cells import WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.recognise import Plane, as_plane


def tied_matrix(netlist: Netlist, arch: str) -> Plane:
    plane = as_plane(netlist.layers)
    if plane is None:
        others = "comb or pipelined" if netlist.quantiser else "comb, pipelined or recurrent"
        raise InputError(
            f"--arch {arch} needs the tied weights of --network negative or positive; "
            f"the {netlist.network} network runs as {others}"
        )
    return plane


def memory_image(plane: Plane, capacity: int | None) -> tuple[int, ...]:
    """The words for the network of a single context, filled up to the capacity."""
    width = plane.rows.columns
    _, conflict = plane.sums
    assert not plane.rest and conflict.reads.shape[0] == 1
    everything = bits.full_mask(width + 1)
    words = [everything ^ row for row in bits.to_masks(plane.rows.words)]
    if not np.any(conflict.inverted):
        words.append(everything)  # only a full row holds conflict at 0
    capacity = capacity or max(1, len(words))
    if len(words) > capacity:
        raise LimitError(f"{len(words):,} rows do not fit the core's --capacity of {capacity:,}")
    return (*words, *[0] * (capacity - len(words)))


def address_width(places: int) -> int:
    return max(1, (places - 1).bit_length())


def load_port(circuit: Circuit, capacity: int, attributes: int) -> WritePort:
    return WritePort(
        circuit.input("load_enable"),
        circuit.input("load_address", address_width(capacity)),
        circuit.input("load_data", attributes + 1),
    )
