"""The tied matrix of `tied` and `scan`, and the image through which it is loaded.

A word of an image holds an object's attributes, and above them a 1. A word of 0 is a free place.
"""

from hwnet.base import bits
from hwnet.base.errors import InputError, LimitError
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.patterns import Plane, as_plane


def tied_matrix(netlist: Netlist, arch: str) -> Plane:
    plane = as_plane(netlist.layers, netlist.outputs)
    if plane is None:
        raise InputError(
            f"--arch {arch} needs the tied weights of --network negative or positive, and cannot "
            f"run the {netlist.network} network; comb and pipelined run every one"
        )
    return plane


def memory_image(netlist: Netlist, plane: Plane, capacity: int | None) -> tuple[int, ...]:
    """The words for the network of a single context, filled up to the capacity."""
    if not _is_closure(netlist, plane):
        raise InputError("--loadable needs the network of a single context")
    everything = bits.full_mask(plane.rows.columns + 1)
    words = [everything ^ row for row in bits.to_masks(plane.rows.words)]
    if not plane.sums[1].inverted.any():
        words.append(everything)  # only a full row holds conflict at 0
    capacity = capacity or max(1, len(words))
    if len(words) > capacity:
        raise LimitError(f"{len(words):,} rows do not fit the core's --capacity of {capacity:,}")
    return (*words, *[0] * (capacity - len(words)))


def _is_closure(netlist: Netlist, plane: Plane) -> bool:
    outputs = tuple(gates.layer.output for gates in plane.sums)
    if len(outputs) != 2 or netlist.wired_outputs != outputs:
        return False
    shared, (_, reads, inverted) = plane.sums
    every_row_or_none = [len(plane.hidden.neurons) if inverted.all() else 0]
    return bool(shared.inverted.all()) and reads.fan_in.tolist() == every_row_or_none
