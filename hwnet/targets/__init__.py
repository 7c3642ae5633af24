"""The targets: one entry for each thing that a build writes, with the way in which it is judged."""

from hwnet.targets import companions, hardware, hints, second_opinion, software
from hwnet.targets.target import Target

_DESCRIBED = (
    hardware.VERILOG,
    hardware.VHDL,
    hardware.MYHDL,
    hardware.IMAGE,
    software.ONNX,
    software.C,
    software.DRIVER,
    companions.SOURCE,
    second_opinion.REFERENCE,
    second_opinion.SBY,
    software.NETLIST,
    hints.HINTS,
    companions.CONSTANTS,
    companions.VECTORS,
    companions.TESTBENCH,
    companions.CONSTRAINTS,
    companions.FUSESOC,
)
TARGETS: dict[str, Target] = {
    target.role: target for target in (*_DESCRIBED, companions.datasheet(_DESCRIBED))
}
"""In the order in which they are judged, so that a wrong answer is reported before its echoes."""
