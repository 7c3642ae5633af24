"""The vectors of the Verilog test bench. The answers come from the source's own definition."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from hwnet.base.bits import full_mask
from hwnet.base.signature import Run, runs
from hwnet.bundle.manifest import Manifest

_FEWEST, _MOST = 4, 512
_MOST_BITS = 2**20
# Each takes Icarus a few seconds.
_MOST_VERILOG_BYTES_EVALUATED = 10**8
_MOST_MEMORY_BITS_READ = 3 * 10**7
_BITS_LIKE_ONE_CYCLE = 100


class Definition(Protocol):
    def answers(self, queries: Sequence[int]) -> list[int]: ...

    def examples(self, rng: random.Random) -> Iterator[int]: ...


class Column(NamedTuple):
    """A run of the signature, and the bit of a vector at which its hex digits end."""

    run: Run
    at: int

    @property
    def digits(self) -> int:
        return -(-self.run.width // 4)


class Layout(NamedTuple):
    """A vector is a 1, which is bit `mark`, and then the input and the output columns."""

    inputs: list[Column]
    outputs: list[Column]
    mark: int


def layout_of(manifest: Manifest) -> Layout:
    inputs, outputs = runs(manifest.signature.inputs), runs(manifest.signature.outputs)
    columns, at = [], 0
    for run in reversed(inputs + outputs):
        columns.append(Column(run, at))
        at += 4 * columns[-1].digits
    columns.reverse()
    return Layout(columns[: len(inputs)], columns[len(inputs) :], at)


def vector_count(manifest: Manifest, verilog_bytes: int) -> int:
    if manifest.lanes:
        each_cycle = _BITS_LIKE_ONE_CYCLE + manifest.lanes * manifest.input_width
        affordable = _MOST_MEMORY_BITS_READ // (manifest.latency * each_cycle)
    else:
        affordable = _MOST_VERILOG_BYTES_EVALUATED // verilog_bytes
    return max(_FEWEST, min(_MOST, affordable, _MOST_BITS // manifest.input_width))


def queries_for(definition: Definition, width: int, most: int) -> list[int]:
    """Every input if there are no more than `most`, and otherwise the source's examples."""
    if 1 << width <= most:
        return list(range(1 << width))
    return list(dict.fromkeys(islice(definition.examples(random.Random(0)), 4 * most)))[:most]


def trace_for(definition: Definition, width: int) -> list[int]:
    """A clocked program's examples follow one another, and so they may repeat."""
    steps = max(_FEWEST, min(_MOST // 2, _MOST_BITS // width))
    return list(islice(definition.examples(random.Random(0)), steps))


def vectors_text(queries: Sequence[int], answers: Sequence[int], layout: Layout) -> str:
    """As `$readmemh` reads it. The leading 1 shows the bench that a line was really read."""

    def digits(word: int, columns: list[Column]) -> Iterator[str]:
        for column in columns:
            yield f"{word >> column.run.start & full_mask(column.run.width):0{column.digits}x}"

    lines = [
        "_".join(["1", *digits(query, layout.inputs), *digits(answer, layout.outputs)])
        for query, answer in zip(queries, answers, strict=True)
    ]
    ports = (column.run.port for column in layout.inputs + layout.outputs)
    return "\n".join([f"// 1, {', '.join(ports)}", *lines, ""])


def queries_in(lines: Sequence[str], layout: Layout) -> list[int]:
    """Raises ValueError for a line that is not a vector."""
    return [
        sum(
            (int(line, 16) >> column.at & full_mask(column.run.width)) << column.run.start
            for column in layout.inputs
        )
        for line in lines
    ]
