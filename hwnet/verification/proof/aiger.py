"""Binary AIGER files without latches (fmv.jku.at/aiger). Anything incomplete is refused."""

import io
import re
from typing import NamedTuple

import numpy as np

from hwnet.base.errors import ToolError


class Aiger(NamedTuple):
    """Nodes 1 to `inputs` are the inputs, and the gates follow. `names` maps "i0" or "o3"."""

    inputs: int
    outputs: list[int]
    gates: list[tuple[int, int]]
    names: dict[str, str]


def parse_aiger(content: bytes) -> Aiger:
    try:
        return _parse(io.BytesIO(content))
    except ValueError:
        raise ToolError("Yosys's export of the core is empty or damaged") from None


def _parse(file: io.BytesIO) -> Aiger:
    magic, *counts = file.readline().split()
    nodes, inputs, latches, output_count, gate_count = map(int, counts)
    if magic != b"aig" or latches or not output_count or nodes != inputs + gate_count:
        raise ValueError
    lines = [file.readline() for _ in range(output_count)]
    outputs = list(map(int, lines))
    if not lines[-1].endswith(b"\n") or not 0 <= min(outputs) <= max(outputs) <= 2 * nodes + 1:
        raise ValueError

    # A gate is two differences, each in groups of seven bits; the last group has its top bit clear.
    rest = file.read()
    octets = np.frombuffer(rest, np.uint8)
    ends = np.flatnonzero(octets < 128)[: 2 * gate_count] + 1
    if len(ends) < 2 * gate_count:
        raise ValueError
    starts, length = np.concatenate([[0], ends])[:-1], int(ends.max(initial=0))
    shifts = 7 * (np.arange(length) - np.repeat(starts, ends - starts))
    groups = (octets[:length] & 127).astype(np.int64) << shifts
    differences = np.add.reduceat(groups, starts)
    first = 2 * np.arange(inputs + 1, nodes + 1) - differences[::2]
    second = first - differences[1::2]
    if (differences[::2] <= 0).any() or (second < 0).any():
        raise ValueError
    gates = list(zip(first.tolist(), second.tolist(), strict=True))
    names = re.findall(r"^([io]\d+) (.*)\n", rest[length:].decode(errors="replace"), re.MULTILINE)
    return Aiger(inputs, outputs, gates, dict(names))
