"""Joining a closure or a repair to a host's ONNX model."""
