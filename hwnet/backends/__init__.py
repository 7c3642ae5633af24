"""Circuits as Verilog, through MyHDL, and netlists as ONNX."""
