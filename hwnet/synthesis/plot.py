"""Area against throughput, a point for each core."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hwnet.base.errors import InputError

_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "png": {},
    "pdf": {"CreationDate": None},
}
_COLOURS = {
    "comb": "#0072b2",
    "pipelined": "#009e73",
    "tied": "#e69f00",
    "scan": "#d55e00",
    "recurrent": "#cc79a7",
    "serial": "#56b4e9",
}


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _METADATA:
        raise InputError("a plot must end in .svg, .png or .pdf", path)
    return kind


def plot(cores: Sequence[Mapping[str, Any]], title: str, lut: str, kind: str) -> bytes:
    """In results a second where all cores have been placed, and otherwise in results a cycle."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter

    timed = all(core["mhz"] for core in cores)
    figure = Figure(figsize=(8.5, 4.8), layout="constrained")
    axes = figure.subplots()
    for number, core in enumerate(cores, 1):
        point = (core["luts"], (core["mhz"] if timed else 1) / core["interval"])
        label = "{}  {}\n{flip_flops:,} flip-flops, {block_rams:,} block RAMs".format(
            number, core["options"].removeprefix("--arch "), **core
        )
        axes.plot(*point, "o", markersize=13, color=_COLOURS[core["arch"]], label=label)
        axes.annotate(str(number), point, ha="center", va="center_baseline", color="white")
    axes.set_yscale("log")
    axes.margins(0.12)
    axes.set_xlim(0, 1.1 * max(1, *(core["luts"] for core in cores)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    low, high = axes.get_ylim()
    if high < 10 * low:
        axes.set_yscale("linear")
        axes.set_ylim(0, 1.05 * high)
    unit = "Million results a second" if timed else "Results a cycle"
    axes.set(xlabel=f"Area ({lut})", ylabel=unit, title=title)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, labelspacing=1, fontsize=9)
    image = io.BytesIO()
    with rc_context({"svg.hashsalt": "hwnet", "svg.fonttype": "none"}):
        figure.savefig(image, format=kind, dpi=150, metadata=_METADATA[kind])
    return image.getvalue()
