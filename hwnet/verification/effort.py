"""How many vectors to try. Costs are estimated from sizes, so that a report is reproducible."""

from typing import NamedTuple

from hwnet.bundle.folder import BuildFolder
from hwnet.fca.rules import Rules


class Effort(NamedTuple):
    """Seconds that are always worth spending on a file, and those that only `fewest` exceed."""

    worthwhile: float
    most: float
    fewest: int
    most_concepts: int
    rates_coverage: bool


QUICK = Effort(worthwhile=0.2, most=2.0, fewest=1, most_concepts=5000, rates_coverage=False)
THOROUGH = Effort(worthwhile=1.0, most=20.0, fewest=4, most_concepts=300_000, rates_coverage=True)


def icarus_seconds(folder: BuildFolder) -> float:
    """For one query, measured on Icarus 11."""
    manifest = folder.manifest
    bench = 4e-4 if manifest.clocked else 5e-5
    # Each bit of a port that changes is sent on with the whole port.
    bench += 1e-9 * manifest.input_width**2
    if manifest.arch == "scan":
        bits = (manifest.lanes or 1) * manifest.input_width
        return bench + manifest.latency * (1e-5 + 1e-7 * bits)
    logic = sum(map(len, folder.verilog.values())) * (1e-8 if manifest.optimized else 3e-8)
    return bench + logic * (4 if manifest.arch in ("recurrent", "pipelined") else 1)


def verilator_seconds(folder: BuildFolder) -> float:
    """For one query, without the build."""
    return onnx_seconds(folder) + icarus_seconds(folder) / 200


def onnx_seconds(folder: BuildFolder) -> float:
    """For one query, most of which goes to the oracle."""
    manifest = folder.manifest
    weights = (manifest.hidden or 0) * len(manifest.inputs) + 100 * (manifest.synapses or 0)
    chaining = 0.0
    if isinstance(folder.source, Rules):
        chaining = 3e-7 * sum(1 + len(rule.premise) for rule in folder.source.rules)
    return 2e-5 + 6e-7 * len(manifest.inputs) + 1e-10 * weights + chaining


def vector_count(effort: Effort, seconds_each: float, wanted: int, inputs: int) -> int:
    """`wanted` is the size of a complete targeted test, and `inputs` the width of `x`."""
    count = affordable(effort, seconds_each, wanted)
    return 1 << inputs if 1 << inputs <= max(count, effort.worthwhile / seconds_each) else count


def affordable(effort: Effort, seconds_each: float, wanted: int) -> int:
    return max(effort.fewest, min(wanted, int(effort.most / seconds_each)))
