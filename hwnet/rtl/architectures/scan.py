"""The tied matrix in memory. Each row is read once, tested against the query, and accumulated.

A row in memory has a 1 for each sum that its term does not feed: for a context, the object's own
attributes. The accumulator starts as all ones and is ANDed with every row that has all of x.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hwnet.base import bits, limits
from hwnet.base.ports import address_width
from hwnet.netlist.netlist import Netlist
from hwnet.netlist.patterns import Plane
from hwnet.rtl.architectures.handshake import OneAtATime
from hwnet.rtl.architectures.matrix import memory_image, tied_matrix
from hwnet.rtl.cells import Cell, Memory, Op, Update, WritePort
from hwnet.rtl.circuit import Circuit
from hwnet.rtl.ir import Goal, Values
from hwnet.rtl.logic import answer_words
from hwnet.rtl.passes.merge_planes import write_sums
from hwnet.rtl.schedule import Engine, Request, Schedule

# MyHDL cannot print much wider constants.
_WIDEST_MEMORY = 4096
# Deeper memories become block RAM, whose output comes too late in the cycle for any logic.
_DEEPEST_IN_LUTS = 64


class _Lane(NamedTuple):
    """The bits of the row that a lane has just read, and whether it is in use."""

    row: list[Cell]
    in_use: Cell


class Scan:
    interface = "axi-stream"
    options = ("lanes", "loadable")
    networks = ("negative", "positive")

    def build(self, netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
        limits.CELLS.check((schedule.capacity or 0) * len(netlist.inputs))
        with request.circuit.scope("row"):
            return _build(netlist, schedule, request)


def _build(netlist: Netlist, schedule: Schedule, request: Request) -> Engine:
    plane = tied_matrix(netlist, schedule.arch)
    image = memory_image(netlist, plane, schedule.capacity) if schedule.loadable else ()
    count = schedule.lanes or 1
    steps = max(2, -(-(len(image) or len(plane.hidden.neurons)) // count))
    circuit, control = request.circuit, OneAtATime(request)

    with circuit.section("The address runs once through the memory"):
        query = circuit.delayed("query", Update(request.query, control.accept))
        reading = circuit.register("reading")
        address = circuit.register("address", address_width(steps))
        at_end = circuit.equal(address, circuit.constant(steps - 1, address.width))
        circuit.name(at_end, "at_last_address")
        last = circuit.name(circuit.all([reading, at_end]), "reading_last")
        circuit.set_and_clear(reading, control.accept, last, request.reset)
        following = circuit.add(address, circuit.constant(1), address.width)
        rewind = circuit.name(circuit.any([circuit.invert(reading), at_end]), "rewind")
        circuit.updates[address] = Update(circuit.name(following, "next_address"), clear=rewind)
        fetched = control.pulse_after("fetched", reading)
        fetched_last = control.pulse_after("fetched_last", last)
    with circuit.section("The rows"):
        if image:
            image += (0,) * (steps * count - len(image))
            lanes = _loaded_lanes(circuit, image, count, address, request.load_port(len(image)))
        else:
            lanes = _constant_lanes(circuit, plane, count, steps, address, schedule.optimize)
        buffered = steps > _DEEPEST_IN_LUTS
        if buffered:
            lanes = [_buffered(circuit, lane, number) for number, lane in enumerate(lanes)]
            fetched = control.pulse_after("buffered", fetched)
            fetched_last = control.pulse_after("buffered_last", fetched_last)
    with circuit.section("Forward: does the row have all of the query?"):
        tested_last = control.pulse_after("tested_last", fetched_last)
        hits = [_test(circuit, lane, number, query, fetched) for number, lane in enumerate(lanes)]
    with circuit.section("Backward: keep what all such rows share"):
        kept = _accumulate(circuit, lanes, hits, control)

    if image:
        answer = [kept]
    else:
        values = Values(circuit, netlist.vectors)
        with circuit.section("The result"):
            write_sums(plane, [circuit.invert(bit) for bit in circuit.bits(kept)], values)
        answer = answer_words(netlist, plane.rest, values, Goal(schedule.optimize))
    engine = control.finish(tested_last, answer, latency=steps + 3 + buffered)
    return engine._replace(image=image, facts={"lanes": count})


def _constant_lanes(
    circuit: Circuit, plane: Plane, count: int, steps: int, address: Cell, optimize: bool
) -> list[_Lane]:
    """A column that is constant in a lane, or equals another, takes no memory."""
    extended = plane.extended_rows
    lanes = []
    for number in range(count):
        fed = bits.transpose(extended.words[number::count], extended.columns)
        columns = [bits.full_mask(steps) ^ column for column in bits.to_masks(fed)]
        constants = {0: circuit.constant(0), bits.full_mask(steps): circuit.constant(1)}
        stored = [c for c in dict.fromkeys(columns) if c not in constants] if optimize else columns
        words = bits.to_masks(bits.transpose(bits.from_masks(stored, steps), steps))
        row = _read(circuit, f"rows_{number}", words, len(stored), address, None)
        if optimize:
            by_column = constants | dict(zip(stored, row, strict=True))
            row = [by_column[column] for column in columns]
        lanes.append(_Lane(row, circuit.constant(1)))
    return lanes


def _loaded_lanes(
    circuit: Circuit, image: Sequence[int], count: int, address: Cell, port: WritePort
) -> list[_Lane]:
    lane_bits = count.bit_length() - 1
    place = circuit.slice(port.address, lane_bits, address.width)
    lanes = []
    for number in range(count):
        enable = port.enable
        if lane_bits:
            lane = circuit.slice(port.address, 0, lane_bits)
            enable = circuit.all([enable, circuit.equal(lane, circuit.constant(number, lane_bits))])
        write = WritePort(enable, place, port.data)
        *row, in_use = _read(
            circuit, f"rows_{number}", image[number::count], port.data.width, address, write
        )
        lanes.append(_Lane([*row, circuit.constant(0)], in_use))
    return lanes


def _read(
    circuit: Circuit,
    name: str,
    words: Sequence[int],
    width: int,
    address: Cell,
    write: WritePort | None,
) -> list[Cell]:
    row = []
    for low in range(0, width, _WIDEST_MEMORY):
        part = min(_WIDEST_MEMORY, width - low)
        contents = [word >> low & bits.full_mask(part) for word in words]
        port = write and WritePort(
            write.enable, write.address, circuit.slice(write.data, low, part)
        )
        row += circuit.bits(circuit.read(Memory(name, part, contents, port), address))
    return row


def _buffered(circuit: Circuit, lane: _Lane, number: int) -> _Lane:
    """The same a cycle later."""
    cells = dict.fromkeys([*lane.row, lane.in_use])
    varying = [cell for cell in cells if cell.op is not Op.CONSTANT]
    if not varying:
        return lane
    register = circuit.delayed(f"buffer_{number}", Update(circuit.concat(varying)))
    later = dict(zip(varying, circuit.bits(register), strict=True))
    return _Lane([later.get(cell, cell) for cell in lane.row], later.get(lane.in_use, lane.in_use))


def _test(circuit: Circuit, lane: _Lane, number: int, query: Cell, fetched: Cell) -> Cell:
    has = circuit.concat(lane.row[: query.width])
    lacks = circuit.all([query, circuit.invert(has)], query.width)
    matches = circuit.equal(lacks, circuit.constant(0, query.width))
    return circuit.delayed(f"hit_{number}", Update(circuit.all([fetched, lane.in_use, matches])))


def _accumulate(
    circuit: Circuit, lanes: list[_Lane], hits: list[Cell], control: OneAtATime
) -> Cell:
    width = len(lanes[0].row)
    everything = circuit.constant(bits.full_mask(width), width)
    rows = [
        circuit.delayed(f"tested_{number}", Update(circuit.concat(lane.row)))
        for number, lane in enumerate(lanes)
    ]
    if len(lanes) > 1:
        rows = [circuit.select(hit, row, everything) for hit, row in zip(hits, rows, strict=True)]
    kept = circuit.register("kept", width)
    following = circuit.all([kept, *rows], width)
    enable = hits[0] if len(lanes) == 1 else None
    circuit.updates[kept] = Update(following, enable, control.accept, everything.value)
    return kept
