"""The integer-weight netlist: what a source computes, with no word of clocks or gates."""
