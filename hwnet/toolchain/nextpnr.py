"""The programs that place and route."""

from hwnet.toolchain.eda import EdaProgram

NEXTPNR_ECP5 = EdaProgram("nextpnr-ecp5", "synth --place", oldest=(0, 7))
NEXTPNR_ICE40 = EdaProgram("nextpnr-ice40", "synth --place --device ice40", oldest=(0, 7))
