"""The FPGA families: how Yosys maps to each, what its cells count as, and the parts to place on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hwnet.base.errors import InputError, LimitError
from hwnet.toolchain.eda import EdaProgram
from hwnet.toolchain.nextpnr import NEXTPNR_ECP5, NEXTPNR_ICE40

# Routing fails or crawls on a part that is fuller than this.
_USABLE_LOGIC = 0.9


class Area(NamedTuple):
    """`luts` includes those that serve in carry chains and as small memories."""

    luts: int
    flip_flops: int
    block_rams: int


class Part(NamedTuple):
    name: str
    flags: str
    logic_cells: int
    block_rams: int


@dataclass(frozen=True)
class Device:
    """The weights say how much of a resource a cell takes, by patterns of the cell's type.

    A stage is estimated to take `register_ns`, and `lut_ns` for each LUT4 on its longest path.
    """

    name: str
    lut: str
    register_ns: float
    lut_ns: float
    synthesis: str
    weights: tuple[Mapping[str, int], Mapping[str, int], Mapping[str, int]]
    placer: EdaProgram | None = None
    parts: tuple[Part, ...] = ()

    def area(self, cells: Mapping[str, int]) -> Area:
        def total(weights: Mapping[str, int]) -> int:
            return sum(
                weight * count
                for pattern, weight in weights.items()
                for cell, count in cells.items()
                if re.fullmatch(pattern, cell)
            )

        return Area(*map(total, self.weights))

    def smallest_part(self, area: Area) -> Part:
        for part in self.parts:
            room = _USABLE_LOGIC * part.logic_cells
            if max(area.luts, area.flip_flops) <= room and area.block_rams <= part.block_rams:
                return part
        raise LimitError(
            f"{area.luts:,} LUTs, {area.flip_flops:,} flip-flops and {area.block_rams:,} block "
            f"RAMs, with the registers at the ports, are too much to place on the {part.name}"
        )


_ECP5 = Device(
    "ecp5",
    "LUT4",
    1.9,
    1.2,
    "synth_ecp5 -nowidelut",
    ({"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6}, {"TRELLIS_FF": 1}, {"P?DPW?16KD": 1}),
    NEXTPNR_ECP5,
    tuple(
        Part(f"LFE5U-{size}F-6", f"--{size}k --speed 6 --package CABGA381", cells, rams)
        for size, cells, rams in ((25, 24_288, 56), (45, 43_848, 108), (85, 83_640, 208))
    ),
)
_ICE40 = Device(
    "ice40",
    "LUT4",
    2.0,
    1.4,
    "synth_ice40",
    ({"SB_LUT4": 1}, {"SB_DFF.*": 1}, {"SB_RAM40_4K.*": 1}),
    NEXTPNR_ICE40,
    (Part("iCE40HX8K", "--hx8k --package ct256", 7680, 32),),
)
_XILINX = Device(
    "xilinx",
    "LUT6",
    1.2,
    0.7,
    "synth_xilinx -flatten -noiopad -noclkbuf",
    (
        {
            r"LUT\d|INV|SRLC?\d+E|RAM(32|64)X1S": 1,
            "RAM(32|64)X1D|RAM128X1S": 2,
            "RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
        },
        {"FD.E(_1)?": 1},
        {"RAMB18E1": 1, "RAMB36E1": 2},
    ),
)
DEVICES = {device.name: device for device in (_ECP5, _ICE40, _XILINX)}


def device_named(name: str, place: bool) -> Device:
    if name not in DEVICES:
        raise InputError(f"--device must be one of {', '.join(DEVICES)}, not {name!r}")
    if place and not DEVICES[name].placer:
        raise InputError(f"--place needs --device ecp5 or ice40; {name} has only the area")
    return DEVICES[name]
