"""Proofs that the Verilog on disk equals the source, for every input."""
