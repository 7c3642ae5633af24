"""A core's ports, as its manifest implies them."""

from typing import NamedTuple

from hwnet.bundle.manifest import Manifest


class Port(NamedTuple):
    name: str
    direction: str
    width: int
    meaning: str


def ports_of(manifest: Manifest) -> list[Port]:
    data, flag = manifest.output_names
    if manifest.classes:
        meanings = "the features' codes", "the index of the class", "1 if that class's neuron fires"
    else:
        meanings = "the given attributes", "all that follow", "1 if they cannot occur together"
    query, result, flagged = meanings
    if not manifest.clocked:
        return [
            Port("x", "input", manifest.input_width, query),
            Port(data, "output", manifest.output_width, result),
            Port(flag, "output", 1, flagged),
        ]
    query_width, result_width = (
        -(-width // 8) * 8 for width in (manifest.input_width, manifest.output_width)
    )
    ports = [
        Port("clk", "input", 1, "everything happens on its rising edge"),
        Port("rst", "input", 1, "synchronous, active high; drops the queries under way"),
        Port("s_axis_tdata", "input", query_width, f"x, {query}; padding is ignored"),
        Port("s_axis_tvalid", "input", 1, "a query is offered"),
        Port("s_axis_tready", "output", 1, "the core takes it"),
        Port("m_axis_tdata", "output", result_width, f"{data}, {result}; padding is 0"),
        Port("m_axis_tuser", "output", 1, f"{flag}, {flagged}"),
        Port("m_axis_tvalid", "output", 1, "a result is offered"),
        Port("m_axis_tready", "input", 1, "the receiver takes it"),
    ]
    if manifest.capacity:
        address_width = max(1, (manifest.capacity - 1).bit_length())
        ports += [
            Port("load_enable", "input", 1, "write a word in this cycle"),
            Port("load_address", "input", address_width, f"0 to {manifest.capacity - 1}"),
            Port("load_data", "input", manifest.input_width + 1, "a line of a memory image"),
        ]
    return ports
