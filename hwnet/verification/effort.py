"""How many vectors to try. Costs are estimated from sizes, so that a report is reproducible."""

import re
from typing import NamedTuple

from hwnet.bundle.folder import BuildFolder


class Effort(NamedTuple):
    """A budget for each of the two files, in estimated seconds."""

    worthwhile: float
    """Every input is tried if that takes no longer, even where fewer vectors would do."""
    most: float
    """The targeted vectors are cut to this."""
    fewest: int
    """So many vectors run however long they take."""
    most_concepts: int
    rates_coverage: bool
    stretches: int
    """Of a clocked program's traces. Each is some steps with the same inputs."""


QUICK = Effort(
    worthwhile=0.2, most=2.0, fewest=1, most_concepts=5000, rates_coverage=False, stretches=500
)
THOROUGH = Effort(
    worthwhile=1.0, most=20.0, fewest=4, most_concepts=300_000, rates_coverage=True, stretches=4000
)


def logic_bytes(verilog: bytes) -> int:
    """The size without comments and with names cut short, since a simulator pays for neither."""
    return len(re.sub(rb"//.*|(?<![\w'])([A-Za-z]\w{6})\w+", rb"\1", verilog))


def icarus_seconds(folder: BuildFolder) -> float:
    """For one query, measured on Icarus 11."""
    manifest = folder.manifest.inner
    bench = 4e-4 if manifest.clocked else 5e-5
    # Each bit of a port that changes is sent on with the whole port.
    bench += 1e-9 * manifest.input_width**2
    if manifest.lanes:
        return bench + manifest.latency * (1e-5 + 1e-7 * manifest.lanes * manifest.input_width)
    logic = sum(map(logic_bytes, folder.verilog.values())) * (
        1.13e-8 if manifest.optimized else 3.3e-8
    )
    # Logic between many registers settles several times for each query.
    settles_often = manifest.clocked and (manifest.interval == 1 or manifest.network == "rules")
    return bench + logic * (4 if settles_often else 1)


def oracle_seconds(folder: BuildFolder, seconds_each: float) -> float:
    """For one query through the ONNX file and the definition."""
    manifest = folder.manifest
    weights = (manifest.hidden or 0) * len(manifest.inputs)
    return 2e-5 + 6e-7 * len(manifest.inputs) + 1e-10 * weights + seconds_each


def vector_count(effort: Effort, seconds_each: float, complete: int, inputs: int) -> int:
    """`complete` is the size of a complete targeted test, and `inputs` the width of a query."""
    count = affordable(effort, seconds_each, complete)
    return 1 << inputs if 1 << inputs <= max(count, effort.worthwhile / seconds_each) else count


def affordable(effort: Effort, seconds_each: float, complete: int) -> int:
    return max(effort.fewest, min(complete, int(effort.most / seconds_each)))
