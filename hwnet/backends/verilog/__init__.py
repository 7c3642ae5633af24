"""Circuits as Verilog, by way of generated MyHDL source."""
